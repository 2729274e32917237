/* Every method, and their description in OpenRPC. */
#include "methods/methods.h"

static json_t *describe(const th_method *method)
{
    static const char *const callers[] = {[TH_PLAYERS] = "players",
                                          [TH_ANYBODY] = "anybody",
                                          [TH_ADMINS] = "admins",
                                          [TH_MODERATORS] = "moderators"};

    return json_pack("{ss ss s[{ss}] ss so s{ss s{ss}}}", "name", method->name, "summary",
                     method->summary, "tags", "name", callers[method->access], "paramStructure",
                     "by-name", "params",
                     th_describe_params(method->params, method->target != TH_NO_GAME), "result",
                     "name", "result", "schema", "type", "object");
}

static bool discover(th_call *call)
{
    json_t *methods = json_array();

    for (const th_method *const *table = th_method_tables; *table; table++) {
        for (const th_method *method = *table; method->name; method++)
            json_array_append_new(methods, describe(method));
    }
    return th_reply(call, json_pack("{ss s{ss ss ss} so}", "openrpc", "1.2.6", "info", "title",
                                    "turnhost", "version", PACKAGE_VERSION, "description",
                                    "A method's tag says who may call it. turnhost-protocol(7) has "
                                    "the results, the notifications and the refusals.",
                                    "methods", methods));
}

static const th_method own_methods[] = {
    {"rpc.discover", discover, TH_ANYBODY, .place = TH_ON_WORKER, .diskless = true,
     .summary = "This document."},
    {0},
};

const th_method *const th_method_tables[] = {th_auth_methods,
                                             th_lobby_methods,
                                             th_invite_methods,
                                             th_play_methods,
                                             th_proposal_methods,
                                             th_steer_methods,
                                             th_match_methods,
                                             th_standings_methods,
                                             th_profile_methods,
                                             th_mail_methods,
                                             th_moderation_methods,
                                             th_save_methods,
                                             th_server_methods,
                                             th_account_methods,
                                             th_tournament_methods,
                                             th_push_methods,
                                             th_identity_methods,
                                             own_methods,
                                             NULL};
