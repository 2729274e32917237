/* An account's address, what it wants to hear of, and a new password by mail. */
#include "accounts/email.h"
#include "accounts/players.h"
#include "accounts/tokens.h"
#include "base/address.h"
#include "methods/methods.h"

static bool has_mail(th_call *call)
{
    return call->config->mail.relay ||
           th_call_fail(call, TH_FORBIDDEN, "This server sends no mail; ask its admin.");
}

static char *given_address(const th_call *call)
{
    const char *address = th_get_text(call->params, "address");

    return address ? g_strstrip(g_strdup(address)) : NULL;
}

static bool store_address(th_call *call, th_player *player, const char *hash G_GNUC_UNUSED)
{
    g_autofree char *address = given_address(call);

    if (th_player_is_guest(player))
        return th_call_fail(call, TH_FORBIDDEN,
                            "Mail is for accounts; auth.register gives your name one.");
    if (!address) {
        th_email_remove(call->db, player);
        return true;
    }
    th_call_wake_outbox(call);
    return th_email_ask_to_confirm(call->db, player->id, address, call->who->address,
                                   call->now.wall_ms, th_call_error(call));
}

static bool set_address(th_call *call)
{
    g_autofree char *address = given_address(call);

    if (address && !has_mail(call))
        return false;
    if (address && !th_is_email(address))
        return th_fail_parameter(th_call_error(call), "address",
                                 "must be as in ann@example.org, in ASCII.");
    return th_call_confirm_caller(call, store_address);
}

static bool confirm(th_call *call)
{
    g_auto(th_player) player = {0};

    return th_email_confirm(call->db, th_get_text(call->params, "code"), call->now.wall_ms, &player,
                            th_call_error(call)) &&
           th_reply(call, json_pack("{ss}", "player", player.name));
}

static bool choose(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!th_players_read_caller(call->db, call->who->player, &player, th_call_error(call)))
        return false;
    if (!player.email)
        return th_call_fail(call, TH_CONFLICT, "Add an address and confirm it first.");
    for (int kind = 0; kind < TH_NEWS_KINDS; kind++) {
        const json_t *given = json_object_get(call->params, th_news_names[kind]);

        if (given)
            player.mail_kinds = json_is_true(given) ? player.mail_kinds | 1 << kind
                                                    : player.mail_kinds & ~(1 << kind);
    }
    th_db_put_player(call->db, &player);
    return th_reply(call, th_player_describe_mail(&player));
}

static bool unsubscribe(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!th_db_player_by_unsubscribe(call->db, th_get_text(call->params, "code"), &player))
        return th_call_fail(call, TH_NOT_FOUND,
                            "That link is for an address that no account has any more.");
    player.mail_kinds = 0;
    th_db_put_player(call->db, &player);
    return true;
}

static bool forgot(th_call *call)
{
    th_call_wake_outbox(call);
    return has_mail(call) &&
           th_email_send_reset(call->db, th_get_text(call->params, "name"), call->who->address,
                               call->now.wall_ms, th_call_error(call));
}

static bool find_reset(th_call *call, th_player *player)
{
    return th_email_find_reset(call->db, th_get_text(call->params, "code"), call->now.wall_ms,
                               player, th_call_error(call));
}

static bool store_password(th_call *call, th_player *player, const char *hash)
{
    if (!find_reset(call, player))
        return false;
    th_tokens_change_password(call->db, player, hash, NULL);
    th_call_sign_out(call, player->id, NULL, TH_ENDED_BY_PASSWORD);
    th_call_log(call, "%s chose a new password, by mail", player->name);
    return th_reply(call, json_pack("{ss}", "player", player->name));
}

static bool reset(th_call *call)
{
    g_auto(th_player) player = {0};

    return find_reset(call, &player) &&
           th_call_hash(call, th_get_text(call->params, "password"), store_password);
}

#define CODE                                                                                       \
    {                                                                                              \
        "code", .min = 1, .max = 128                                                               \
    }

const th_method th_mail_methods[] = {
    {"account.email", set_address, .place = TH_IN_READ,
     .params = {{"password", .optional = true, .max = TH_MAX_PASSWORD},
                {"address", .optional = true, .max = 2 * (int64_t)TH_MAX_EMAIL}},
     .summary = "Asks an address to confirm itself, or removes one's address."},
    {"account.mail", choose, .place = TH_IN_COMMIT,
     .params = {{"turn", TH_P_BOOLEAN, true},
                {"deadline", TH_P_BOOLEAN, true},
                {"lapse", TH_P_BOOLEAN, true},
                {"invitation", TH_P_BOOLEAN, true},
                {"result", TH_P_BOOLEAN, true}},
     .summary = "Chooses what one is mailed about."},
    {"auth.confirm", confirm, TH_ANYBODY, .place = TH_IN_COMMIT, .params = {CODE},
     .summary = "Confirms an address."},
    {"auth.unsubscribe", unsubscribe, TH_ANYBODY, .place = TH_IN_COMMIT, .params = {CODE},
     .summary = "Ends all mail about games."},
    {"auth.forgot", forgot, TH_ANYBODY, .place = TH_IN_COMMIT,
     .params = {{"name", .min = 1, .max = TH_MAX_EMAIL}},
     .summary = "Has a link for a new password mailed."},
    {"auth.reset", reset, TH_ANYBODY, .place = TH_IN_READ,
     .params = {CODE, TH_NEW_PASSWORD("password")},
     .summary = "Sets a new password by such a link's code."},
    {0},
};
