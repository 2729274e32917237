/* Who is connected, on any node; and notifications for a player rather than for a game's followers.
 * Those are hints: what they tell of is in the store, for a client that has missed one. But a
 * seeker has no reason to look, so seekers.c carries theirs. */
#include "protocol/notifications.h"
#include "rpc/remote.h"

static void send_to_peers(th_server *server, th_frame frame)
{
    if (server->cluster)
        th_cluster_send_to_all(server->cluster, frame);
}

bool th_server_is_online(const th_server *server, int64_t player)
{
    GHashTableIter peers;
    void *players;

    if (g_hash_table_contains(server->online, &player) || !server->remote)
        return g_hash_table_contains(server->online, &player);
    g_hash_table_iter_init(&peers, server->remote->online);
    while (g_hash_table_iter_next(&peers, NULL, &players)) {
        if (g_hash_table_contains(players, &player))
            return true;
    }
    return false;
}

static void count(th_server *server, int64_t player, int change)
{
    int before = GPOINTER_TO_INT(g_hash_table_lookup(server->online, &player));

    if (before + change > 0)
        g_hash_table_insert(server->online, g_memdup2(&player, sizeof player),
                            GINT_TO_POINTER(before + change));
    else
        g_hash_table_remove(server->online, &player);
    if (before == 0 || before + change == 0)
        send_to_peers(server, (th_frame){before ? TH_FRAME_OFFLINE : TH_FRAME_ONLINE, player});
    if (!th_server_is_online(server, player))
        th_pairer_lose(server, player);
}

void th_session_update_presence(th_session *session)
{
    int64_t before = session->present_as;
    const GString *notice = session->server->stop_notice;

    session->present_as =
        session->is_internal || session->one_shot || session->detached ? 0 : session->who->player;
    if (before && before != session->present_as)
        count(session->server, before, -1);
    if (session->present_as && before != session->present_as)
        count(session->server, session->present_as, 1);
    if (session->present_as && !before && notice)
        th_session_tell(&session->subscriber, notice->str, notice->len, NULL);
}

void th_presence_link(th_server *server, int64_t peer)
{
    GHashTableIter online;
    void *player;

    g_hash_table_insert(server->remote->online, g_memdup2(&peer, sizeof peer),
                        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL));
    g_hash_table_iter_init(&online, server->online);
    while (g_hash_table_iter_next(&online, &player, NULL))
        th_cluster_send(server->cluster, peer, (th_frame){TH_FRAME_ONLINE, *(int64_t *)player});
    th_pairer_wake(server, 0);
}

void th_presence_lose(th_server *server, int64_t peer)
{
    g_hash_table_remove(server->remote->online, &peer);
}

void th_presence_tell(th_server *server, int64_t player, const char *line, size_t length)
{
    th_share *share =
        player ? th_shares_get(server->shares, player, NULL, th_server_steady_ms(server)) : NULL;

    for (const GList *link = share ? share->sessions.head : server->sessions.head; link;
         link = link->next) {
        th_session *session = link->data;
        if (session->present_as)
            th_session_tell(&session->subscriber, line, length, NULL);
    }
    g_clear_pointer(&share, th_share_unref);
}

void th_presence_receive(th_server *server, int64_t peer, th_frame frame)
{
    GHashTable *players = g_hash_table_lookup(server->remote->online, &peer);
    int64_t player = frame.channel;

    if (frame.kind == TH_FRAME_ONLINE)
        g_hash_table_add(players, g_memdup2(&player, sizeof player));
    else if (frame.kind == TH_FRAME_OFFLINE && g_hash_table_remove(players, &player) &&
             !th_server_is_online(server, player))
        th_pairer_lose(server, player);
    else if (frame.kind == TH_FRAME_TELL)
        th_presence_tell(server, player, frame.bytes, frame.length);
    else if (frame.kind == TH_FRAME_SEEKS)
        th_pairer_wake(server, player);
}

void th_server_tell(th_server *server, int64_t player, const char *method, json_t *params)
{
    g_autoptr(GString) line = g_string_new(NULL);

    th_write_notification(line, method, params);
    th_presence_tell(server, player, line->str, line->len);
    if (server->cluster && g_str_has_prefix(method, "match."))
        th_seekers_tell(server, player, line->str);
    else
        send_to_peers(server, (th_frame){TH_FRAME_TELL, player, line->str, line->len});
}

void th_server_give_notice(th_server *server, int64_t ms)
{
    GString *line = server->stop_notice = g_string_new(NULL);

    th_write_notification(line, "server.notice",
                          json_pack("{ss sI}", "text",
                                    "The server is about to stop. Your games are kept.", "stops_at",
                                    (json_int_t)th_runtime_now(server->runtime).wall_ms + ms));
    th_presence_tell(server, 0, line->str, line->len);
}

void th_call_tell(th_call *call, int64_t player, const char *method, json_t *params)
{
    if (!call->to_tell)
        call->to_tell = json_array();
    json_array_append_new(call->to_tell, json_pack("{sI ss so}", "player", (json_int_t)player,
                                                   "method", method, "params", params));
}

void th_call_tell_players(th_call *call)
{
    size_t index;
    json_t *one;

    json_array_foreach(call->to_tell, index, one) {
        th_server_tell(call->server, th_get_integer(one, "player"), th_get_text(one, "method"),
                       json_incref(json_object_get(one, "params")));
    }
}
