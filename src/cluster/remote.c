/* Joins the server to its cluster. */
#include "cluster/remote.h"

static bool on_frame(void *server, int64_t peer, th_frame frame)
{
    if (frame.kind >= TH_FRAME_ONLINE) {
        th_presence_receive(server, peer, frame);
        return true;
    }
    return frame.kind == TH_FRAME_OUTPUT ? th_channels_receive(server, peer, frame)
                                         : th_relays_receive(server, peer, frame);
}

static void on_linked(void *server, int64_t peer)
{
    th_presence_link(server, peer);
}

static void on_unlinked(void *server, int64_t peer)
{
    th_channels_lose(server, peer);
    th_forward_lose(server, peer);
    th_relays_lose(server, peer);
    th_presence_lose(server, peer);
    /* It may have been in the middle of some. */
    th_updater_wake(((th_server *)server)->updater);
}

static void on_notice(void *server, const char *body)
{
    json_auto_t *notice = json_loads(body, 0, NULL);

    th_server_take_notice(server, notice);
    th_seekers_take(server, body);
}

static void on_changed(void *context)
{
    th_server *server = context;
    bool has_chores = th_runtime_holds(server->runtime, TH_CHORES_SHARD);

    if (has_chores && !server->remote->has_chores) {
        th_matchmaker_wake(server->matchmaker, 0);
        th_director_wake(server->director);
    }
    server->remote->has_chores = has_chores;
    th_seekers_store(server);
    th_follows_place(server);
    for (th_call *call; (call = th_queue_pop(&server->remote->parked));)
        th_enqueue(&server->remote->ready, &call->forwarding.in_ready, call);
}

static th_cluster_load report_load(void *context)
{
    const th_server *server = context;
    const th_call *oldest = th_queue_first(&server->remote->open);

    return (th_cluster_load){server->sessions.length,
                             oldest ? oldest->forwarding.number : server->remote->last_call + 1,
                             json_array_size(server->remote->unstored_news) > 0};
}

static void unfollow_all(th_session *session)
{
    th_follows_clear(session);
    th_channels_close(session);
}

static const th_router router = {
    th_forward_route,     th_forward_pick_shard,    th_call_forward,       th_forward_forget,
    th_forward_wake,      th_notices_await,         th_follows_orphan,     unfollow_all,
    th_presence_announce, th_presence_is_elsewhere, th_presence_tell_peers};

void th_remote_open(th_server *server, const th_environment *environment)
{
    server->router = &router;
    server->remote = g_new(th_remote, 1);
    *server->remote = (th_remote){
        .routes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .calls = g_hash_table_new(g_int64_hash, g_int64_equal),
        .next_shard = th_shard_of(th_store_process(environment->store)),
        .channels = g_hash_table_new(g_int64_hash, g_int64_equal),
        .relays = th_relays_new(),
        .unstored_news = json_array(),
        .online = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
                                        (GDestroyNotify)g_hash_table_unref),
    };
    server->cluster =
        th_cluster_new(environment, server->runtime,
                       (th_cluster_handler){on_frame, on_linked, on_unlinked, on_notice, on_changed,
                                            report_load, server});
}

void th_remote_pass(th_server *server)
{
    th_forward_pass(server);
    th_notices_pass(server);
    th_relays_pass(server);
}

bool th_remote_has_work(const th_server *server)
{
    const th_remote *remote = server->remote;

    return remote->ready.head || remote->finished.head;
}

void th_remote_close(th_server *server)
{
    server->remote->is_closed = true;
    th_cluster_close(server->cluster);
    on_changed(server);
}

void th_remote_free(th_server *server)
{
    g_autofree th_remote *remote = server->remote;

    th_cluster_free(server->cluster);
    g_hash_table_unref(remote->routes);
    g_hash_table_unref(remote->calls);
    g_hash_table_unref(remote->channels);
    g_hash_table_unref(remote->relays);
    g_hash_table_unref(remote->online);
    json_decref(remote->unstored_news);
}
