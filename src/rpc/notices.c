/* Changes to a player that their sessions on every node must follow. */
#include "base/json.h"
#include "rpc/remote.h"

#define PATIENCE_MS 1000

/* Takes notice. */
static void announce(th_call *call, json_t *notice)
{
    g_autofree char *body = th_json_text(notice);

    if (call->server->cluster)
        call->notice = th_db_add_notice(call->db, body);
    json_decref(notice);
}

void th_call_announce_sign_out(th_call *call, int64_t player, const char *token, th_ended_by why)
{
    announce(call, json_pack("{ss sI ss? si}", "kind", "sign_out", "player", (json_int_t)player,
                             "token", token, "why", why));
}

void th_call_announce_player(th_call *call, const th_player *player)
{
    announce(call, json_pack("{ss sI ss sb sb}", "kind", "player", "player", (json_int_t)player->id,
                             "name", player->name, "admin", player->admin, "moderator",
                             player->moderator));
}

void th_call_announce_address_ban(th_call *call, const char *network)
{
    announce(call, json_pack("{ss ss}", "kind", "address", "network", network));
}

void th_notices_take(void *server, const char *body)
{
    json_auto_t *notice = json_loads(body, 0, NULL);
    const char *kind = th_get_text(notice, "kind");
    th_player player = {th_get_integer(notice, "player"), (char *)th_get_text(notice, "name"),
                        .admin = th_get_boolean(notice, "admin"),
                        .moderator = th_get_boolean(notice, "moderator")};
    int64_t why = th_get_integer(notice, "why");

    if (g_strcmp0(kind, "sign_out") == 0 && why >= 0 && why <= TH_ENDED_BY_DELETION)
        th_server_sign_out(server, player.id, th_get_text(notice, "token"), (th_ended_by)why);
    else if (g_strcmp0(kind, "player") == 0)
        th_server_refresh_player(server, &player);
    else if (g_strcmp0(kind, "address") == 0 && th_get_text(notice, "network"))
        th_server_sign_out_network(server, th_get_text(notice, "network"));
}

void th_notices_await(th_call *call)
{
    th_cluster_refresh(call->server->cluster, true);
    call->now = th_runtime_now(call->server->runtime);
    g_queue_push_tail(&call->server->remote->announcing, call);
}

void th_notices_pass(th_server *server)
{
    GQueue *calls = &server->remote->announcing;

    for (th_call *call; (call = g_queue_peek_head(calls)) &&
                        (th_cluster_has_seen(server->cluster, call->notice) ||
                         th_server_steady_ms(server) - call->now.steady_ms >= PATIENCE_MS);) {
        call->notice = 0;
        th_call_resume(g_queue_pop_head(calls));
    }
}
