/* A player's own account: seeing it, blocking others, taking a copy, and deleting it. */
#include "accounts/export.h"
#include "accounts/players.h"
#include "lobby/results.h"
#include "lobby/standings.h"
#include "methods/methods.h"

static bool read_caller(th_call *call, th_player *player)
{
    return th_players_read_caller(call->db, call->who->player, player, th_call_error(call));
}

static bool show(th_call *call)
{
    g_auto(th_player) player = {0};

    return read_caller(call, &player) &&
           th_reply(call,
                    th_player_describe_account(call->db, call->config, &player, call->now.wall_ms));
}

bool th_call_block(th_call *call, int64_t other, bool on)
{
    th_call_await_updates(call, call->who->player);
    th_call_await_updates(call, other);
    return th_player_block(call->db, call->who->player, other, on, th_call_error(call));
}

static bool block(th_call *call)
{
    g_auto(th_player) other = {0};

    return th_players_find(call->db, th_get_text(call->params, "player"), call->now.wall_ms, &other,
                           th_call_error(call)) &&
           th_call_block(call, other.id, th_get_boolean(call->params, "on"));
}

bool th_call_export_player(th_call *call, const th_player *player)
{
    json_t *page =
        json_pack("{so so}", "account",
                  th_player_describe_account(call->db, call->config, player, call->now.wall_ms),
                  "standings", th_standings_of_player(call->db, call->config, player->id, false));

    if (!json_object_get(call->params, "after"))
        json_object_update_new(
            page, json_pack("{so so}", "old_standings",
                            th_standings_of_player(call->db, call->config, player->id, true),
                            "tournaments", th_tournaments_of_player(call->db, player->id)));
    json_object_update_new(
        page, th_export_page(call->db, player->id, th_get_text(call->params, "after")));
    return th_reply(call, page);
}

static bool export_own(th_call *call)
{
    g_auto(th_player) player = {0};

    return read_caller(call, &player) && th_call_export_player(call, &player);
}

bool th_call_delete_player(th_call *call, const th_player *player)
{
    th_db_delete_player(call->db, player->id);
    th_db_add_updates(call->db, player->id, TH_UPDATE_DELETION);
    if (call->who->player == player->id)
        th_call_sign_in(call, NULL, NULL);
    th_call_sign_out(call, player->id, NULL, TH_ENDED_BY_DELETION);
    th_call_await_updates(call, player->id);
    return true;
}

static bool delete_proved(th_call *call, th_player *player, const char *hash G_GNUC_UNUSED)
{
    th_call_log(call, "%s deleted their account", player->name);
    return th_call_delete_player(call, player);
}

static bool delete_own(th_call *call)
{
    return th_call_confirm_caller(call, delete_proved);
}

const th_method th_profile_methods[] = {
    {"account.show", show, .place = TH_IN_READ,
     .summary = "One's address, choices of mail, blocks and recent sign-ins."},
    {"account.export", export_own, .place = TH_IN_READ, .reads_standings = true,
     .params = {{"after", .optional = true, .min = 2, .max = 64}},
     .summary = "A page of all that the server has about oneself."},
    {"account.delete", delete_own, .place = TH_IN_READ,
     .params = {{"password", .optional = true, .max = TH_MAX_PASSWORD}},
     .summary = "Deletes one's account, name and chat, for good."},
    {"player.block", block, .place = TH_IN_COMMIT, .params = {{"player"}, {"on", TH_P_BOOLEAN}},
     .summary = "Keeps a player from being paired with oneself, or addressing one."},
    {0},
};
