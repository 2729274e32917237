/* Seeking a game. lobby/matchmaker.h finds it. */
#include "accounts/players.h"
#include "cluster/remote.h"
#include "lobby/admission.h"
#include "lobby/guests.h"
#include "lobby/parties.h"
#include "lobby/scoring.h"
#include "methods/methods.h"
#include "store/lobby.h"

static bool wake_matchmaker(th_call *call)
{
    th_server *server = call->server;

    th_matchmaker_wake(server->matchmaker, call->who->player);
    if (server->cluster)
        th_cluster_send_to_all(server->cluster, (th_frame){TH_FRAME_SEEKS, call->who->player});
    return true;
}

/* The player's other connections may be waiting for that seek. */
static void tell_of_end(th_call *call, const char *preset, const char *reason)
{
    th_call_tell(call, call->who->player, "match.ended",
                 json_pack("{ss ss}", "preset", preset, "reason", reason));
}

static bool store_seek(th_call *call)
{
    const char *preset = th_get_text(call->params, "preset");
    th_seek seek = {call->who->player,
                    true,
                    preset,
                    call->now.steady_ms,
                    th_standing_of(call->db, preset, call->who->player).mu,
                    call->state,
                    th_get_boolean(call->params, "bots")};
    g_autofree char *before = th_db_sought_preset(call->db, call->who->player);

    if (before && !g_str_equal(before, preset))
        tell_of_end(call, before, "replaced");
    th_db_put_seek(call->db, &seek);

    int64_t held_until_ms = th_db_held_until_ms(call->db, call->who->player);
    if (held_until_ms > call->now.wall_ms)
        th_reply(call, json_pack("{sI}", "paired_from", (json_int_t)held_until_ms));
    return th_call_then(call, TH_ON_LOOP, wake_matchmaker);
}

/* Makes the party's name the call's state. */
static bool find_party(th_call *call, const json_t *preset, const json_t *names)
{
    guint size = (guint)json_array_size(names) + 1;
    g_autoptr(GArray) players = g_array_new(FALSE, FALSE, sizeof(int64_t));
    th_error *error = th_call_error(call);

    if (size > TH_MAX_PARTY)
        return th_call_fail(call, TH_TOO_LARGE, "At most %d can seek together.", TH_MAX_PARTY);
    if (!th_parties_fit(preset, &size, 1, NULL))
        return th_fail_parameter(error, "with",
                                 "names more partners than that preset's teams have.");
    g_array_append_val(players, call->who->player);
    for (size_t i = 0; i < json_array_size(names); i++) {
        int64_t partner = th_guests_find(call->batch, preset, call->who->player,
                                         json_string_value(json_array_get(names, i)), error);
        if (!partner)
            return false;
        for (guint j = 0; j < players->len; j++) {
            if (g_array_index(players, int64_t, j) == partner)
                return th_fail_parameter(error, "with", "must name other players, each once.");
        }
        g_array_append_val(players, partner);
    }
    th_call_keep(call, th_party_name(players), g_free);
    return true;
}

static bool seek(th_call *call)
{
    const json_t *preset = th_call_find_preset(call);
    th_error *error = th_call_error(call);
    int64_t player = call->who->player;

    if (!preset || !th_admission_may_make(preset, true, error) ||
        !th_admission_may_rate(call->db, preset, player, error) ||
        !th_admission_is_eligible(call->db, preset, player, call->now.wall_ms, error))
        return false;
    if (th_get_integer(preset, "seats") == 0)
        return th_call_fail(call, TH_CONFLICT, "That preset has no seats for players.");
    if (json_object_get(call->params, "with") &&
        !find_party(call, preset, json_object_get(call->params, "with")))
        return false;
    return th_admission_has_room(call->batch, player, 0, error) &&
           th_call_then(call, TH_IN_COMMIT, store_seek);
}

static bool cancel(th_call *call)
{
    const char *meant = th_get_text(call->params, "preset");
    g_autofree char *preset = th_db_sought_preset(call->db, call->who->player);
    bool has_ended = preset && (!meant || g_str_equal(meant, preset)) &&
                     th_db_end_seek(call->db, call->who->player, INT64_MAX);

    if (has_ended)
        tell_of_end(call, preset, th_get_boolean(call->params, "leaving") ? "left" : "cancelled");
    return th_reply(call, json_pack("{sb}", "cancelled", has_ended));
}

const th_method th_match_methods[] = {
    {"match.seek", seek, .place = TH_IN_READ, .reads_standings = true,
     .params = {{"preset"}, {"with", TH_P_NAMES, true}, {"bots", TH_P_BOOLEAN, true}},
     .summary = "Asks to be paired for a game of a preset."},
    {"match.cancel", cancel, .place = TH_IN_COMMIT,
     .params = {{"preset", .optional = true}, {"leaving", TH_P_BOOLEAN, true}},
     .summary = "Ends one's seek."},
    {0},
};
