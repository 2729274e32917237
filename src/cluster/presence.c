/* Who is connected to the other nodes, and notifications for them. Those are hints: what they tell
 * of is in the store, for a client that has missed one. But a seeker has no reason to look, so
 * seekers.c carries theirs. */
#include "cluster/remote.h"

bool th_presence_is_elsewhere(const th_server *server, int64_t player)
{
    GHashTableIter peers;
    void *players;

    g_hash_table_iter_init(&peers, server->remote->online);
    while (g_hash_table_iter_next(&peers, NULL, &players)) {
        if (g_hash_table_contains(players, &player))
            return true;
    }
    return false;
}

void th_presence_announce(th_server *server, int64_t player, bool is_online)
{
    th_cluster_send_to_all(server->cluster,
                           (th_frame){is_online ? TH_FRAME_ONLINE : TH_FRAME_OFFLINE, player});
}

void th_presence_tell_peers(th_server *server, int64_t player, const char *method,
                            const GString *line)
{
    if (g_str_has_prefix(method, "match."))
        th_seekers_tell(server, player, line->str);
    else
        th_cluster_send_to_all(server->cluster,
                               (th_frame){TH_FRAME_TELL, player, line->str, line->len});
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
    th_matchmaker_wake(server->matchmaker, 0);
}

void th_presence_lose(th_server *server, int64_t peer)
{
    g_hash_table_remove(server->remote->online, &peer);
}

void th_presence_receive(th_server *server, int64_t peer, th_frame frame)
{
    GHashTable *players = g_hash_table_lookup(server->remote->online, &peer);
    int64_t player = frame.channel;

    if (frame.kind == TH_FRAME_ONLINE)
        g_hash_table_add(players, g_memdup2(&player, sizeof player));
    else if (frame.kind == TH_FRAME_OFFLINE && g_hash_table_remove(players, &player) &&
             !th_server_is_online(server, player))
        th_matchmaker_lose(server->matchmaker, player);
    else if (frame.kind == TH_FRAME_TELL)
        th_presence_tell(server, player, frame.bytes, frame.length);
    else if (frame.kind == TH_FRAME_SEEKS)
        th_matchmaker_wake(server->matchmaker, player);
    else if (frame.kind == TH_FRAME_REVIEWS)
        th_director_wake(server->director);
}
