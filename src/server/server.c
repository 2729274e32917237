#include "server/server.h"
#include "base/buffer.h"
#include "cluster/remote.h"
#include "lobby/scoring.h"
#include "methods/methods.h"
#include "protocol/messages.h"
#include "runtime/shards.h"

/* A pass sends notifications to so many sessions for each that it answers, and then to as many as
 * it can in a slice of time: one crowded game must not hold up the others. */
#define SENDS_PER_ANSWER 4
#define SLICE_US 500

#define HASHER_NICENESS 19
#define FETCHERS 16
#define PROVIDER_CALLS_PER_MINUTE 120
#define TURNED_AWAY_WAIT_MS 5000

/* A disk or a database that takes longer over a commit is as good as gone. */
#define HUNG_COMMIT_MS 10000

static int64_t charge_for_game(void *context, int64_t player, size_t bytes)
{
    th_server *server = context;
    int64_t now_ms = th_server_steady_ms(server);
    th_share *share = th_shares_get(server->shares, player, NULL, now_ms);

    th_share_charge(share, th_server_limits(server), 0, bytes, now_ms);

    int64_t wait_ms = th_share_autopilot_wait_ms(share, th_server_limits(server), now_ms);
    th_share_unref(share);
    return wait_ms;
}

static th_presence find_player(void *context, int64_t player)
{
    const th_server *server = context;

    if (th_server_is_online(server, player))
        return TH_IS_ONLINE;
    return !server->cluster || th_cluster_is_whole(server->cluster) ? TH_IS_OFFLINE
                                                                    : TH_MAY_BE_ONLINE;
}

static void tell_player(void *server, int64_t player, const char *method, json_t *params)
{
    th_server_tell(server, player, method, params);
}

th_server *th_server_new(const th_environment *environment, th_error *error)
{
    th_server *server = g_new0(th_server, 1);
    th_runtime *runtime = th_runtime_new(
        environment, (th_runtime_hooks){charge_for_game, th_standings_update, server}, error);

    if (!runtime) {
        g_free(server);
        return NULL;
    }
    *server = (th_server){
        .runtime = runtime,
        .log = environment->log,
        .methods = g_hash_table_new(g_str_hash, g_str_equal),
        .shares = th_shares_new(),
        .hasher = {th_pool_new(environment->executor, (th_pool_options){1, HASHER_NICENESS})},
        .fetcher = {th_pool_new(environment->executor, (th_pool_options){FETCHERS})},
        .openid = th_openid_new(),
        .wake_ms = TH_NEVER,
        .online = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .tasks = g_hash_table_new(g_str_hash, g_str_equal),
        .matchmaker = th_matchmaker_new(
            runtime, (th_matchmaker_hooks){find_player, tell_player, th_task_make_match, server}),
        .director = th_director_new(runtime, environment->log,
                                    (th_director_hooks){tell_player, th_task_send_order, server}),
        .updater = th_updater_new(runtime, th_task_update_game, server),
        .scratch = g_string_new(NULL),
        .spare_texts = th_output_spares_new(),
        .listeners = json_array(),
        .started_ms = th_runtime_now(runtime).wall_ms,
        .one_shot_requests = th_buckets_new((th_rate){0}),
        .signups = th_buckets_new((th_rate){0}),
        .provider_calls = th_buckets_new((th_rate){PROVIDER_CALLS_PER_MINUTE, TH_MINUTE_MS}),
        .chat = th_buckets_new((th_rate){0}),
        .game_guesses = th_buckets_new((th_rate){0}),
        .complaints = th_buckets_new((th_rate){1, TH_MINUTE_MS}),
        .guesses = th_guesses_new(),
    };
    for (const th_method *const *table = th_method_tables; *table; table++) {
        for (const th_method *method = *table; method->name; method++)
            g_hash_table_insert(server->methods, (char *)method->name, (th_method *)method);
    }
    for (const th_method *task = th_task_methods; task->name; task++)
        g_hash_table_insert(server->tasks, (char *)task->name, (th_method *)task);
    if (th_store_is_shared(environment->store))
        th_remote_open(server, environment);
    return server;
}

static bool has_work(const th_server *server)
{
    return server->ready.head || server->answered.head || server->finished_tasks.head ||
           (server->remote && th_remote_has_work(server));
}

void th_server_free(th_server *server)
{
    th_buckets *buckets[] = {server->one_shot_requests, server->signups,
                             server->provider_calls,    server->chat,
                             server->game_guesses,      server->complaints};

    g_assert(server->sessions.length == 0);
    if (server->remote)
        th_remote_close(server);
    th_runtime_close(server->runtime);
    th_aside_free(&server->hasher);
    th_openid_stop(server->openid);
    th_aside_free(&server->fetcher);
    th_openid_free(server->openid);
    do {
        th_director_release(server->director);
        while (server->ready.head)
            th_session_advance(server->ready.head->data);
        while (server->answered.head)
            th_session_flush(server->answered.head->data);
        if (server->remote)
            th_remote_pass(server);
        th_server_finish_tasks(server);
        th_runtime_close(server->runtime);
    } while (has_work(server));
    if (server->remote)
        th_remote_free(server);
    th_runtime_free(server->runtime);
    for (size_t i = 0; i < G_N_ELEMENTS(buckets); i++)
        th_buckets_free(buckets[i]);
    th_guesses_free(server->guesses);
    th_shares_free(server->shares);
    th_string_clear(&server->stop_notice);
    g_hash_table_unref(server->online);
    th_matchmaker_free(server->matchmaker);
    th_director_free(server->director);
    g_free(server->updater);
    g_hash_table_unref(server->methods);
    g_hash_table_unref(server->tasks);
    g_string_free(server->scratch, TRUE);
    g_ptr_array_unref(server->spare_texts);
    json_decref(server->listeners);
    g_free(server);
}

th_runtime *th_server_runtime(const th_server *server)
{
    return server->runtime;
}

th_cluster *th_server_cluster(const th_server *server)
{
    return server->cluster;
}

void th_server_configure(th_server *server, th_config *config, th_entries_request request)
{
    const th_limits *limits = &config->limits;

    th_buckets_set_rate(server->one_shot_requests, th_request_rate(limits));
    th_buckets_set_rate(server->signups, (th_rate){limits->signups_per_hour, TH_HOUR_MS});
    th_buckets_set_rate(server->chat, (th_rate){limits->chat_per_minute, TH_MINUTE_MS});
    th_buckets_set_rate(server->game_guesses,
                        (th_rate){limits->failed_logins_per_hour, TH_HOUR_MS});
    th_guesses_set_limit(server->guesses, limits->failed_logins_per_hour);
    th_runtime_set_config(server->runtime, config);
    request.forward = th_task_configure_game;
    request.forwarder = server;
    th_entries_apply(server->runtime, request);
    th_matchmaker_wake(server->matchmaker, 0);
    th_director_wake(server->director);
    th_updater_wake(server->updater);
}

void th_server_set_reloader(th_server *server, th_reloader reloader)
{
    server->reloader = reloader;
}

void th_server_set_listeners(th_server *server, json_t *listeners)
{
    json_decref(server->listeners);
    server->listeners = listeners;
}

bool th_server_is_fit(const th_server *server, th_error *error)
{
    if (server->is_leaving)
        return th_fail(error, TH_UNAVAILABLE, "This node is stopping.");
    return th_server_is_healthy(server, error) &&
           (!server->cluster || !th_cluster_is_cut_off(server->cluster) ||
            th_fail(error, TH_UNAVAILABLE, "This node cannot reach the others."));
}

bool th_server_check_health(const th_server *server, th_error *error)
{
    return th_server_is_fit(server, error) &&
           (th_runtime_commit_age_ms(server->runtime) <= HUNG_COMMIT_MS ||
            th_fail(error, TH_UNAVAILABLE, "A write to the disk or database hangs."));
}

void th_session_serve_metrics(th_session *session)
{
    th_session_serve_task(session, (th_task){&th_metrics_task});
}

char *th_server_turn_away(th_server *server, const char *why)
{
    GString *line = g_string_new(NULL);
    th_error error;

    th_server_count_refusal(server, TH_RATE_LIMITED);
    th_fail(&error, TH_RATE_LIMITED, "%s", why);
    error.detail = TURNED_AWAY_WAIT_MS;
    th_write_error(line, NULL, &error);
    return g_string_free(g_string_append_c(line, '\n'), FALSE);
}

static int64_t next_dismissal_ms(const th_server *server)
{
    const th_session *oldest = th_queue_first(&server->unauthenticated);
    int64_t allowed_ms = th_server_limits(server)->sign_in_time_ms;

    return oldest && allowed_ms ? oldest->unauthenticated_since_ms + allowed_ms : TH_NEVER;
}

/* One who is waiting for the server may be about to sign in, and gets the time again. */
static void dismiss_unauthenticated(th_server *server, int64_t now_ms)
{
    while (next_dismissal_ms(server) <= now_ms) {
        th_session *session = th_queue_pop(&server->unauthenticated);
        if (session->calls.head)
            th_session_sign_in(session, NULL, NULL);
        else
            th_session_dismiss(session, TH_UNAUTHENTICATED,
                               "You took too long to sign in; connect again.");
    }
}

static void wake_sleepers(th_server *server, int64_t now_ms)
{
    server->wake_ms = TH_NEVER;
    for (const GList *link = server->sleeping.head; link; link = link->next) {
        th_session *session = link->data;
        if (session->sleeps_until_ms <= now_ms)
            th_session_wake(session);
        else
            server->wake_ms = MIN(server->wake_ms, session->sleeps_until_ms);
    }
}

/* Those who have waited for their share go first, so that a player's connections take turns. */
static void advance_sessions(th_server *server, int64_t now_ms)
{
    for (th_share *share; (share = th_queue_pop(&server->woken));) {
        th_share_ref(share);
        for (guint left = share->waiting.length;
             left > 0 && share->waiting.head && th_share_has_room(share, now_ms); left--)
            th_session_advance(share->waiting.head->data);
        th_share_unref(share);
    }
    while (server->ready.head)
        th_session_advance(server->ready.head->data);
}

static void flush_sessions(th_server *server)
{
    guint unhurried = server->answered.length * SENDS_PER_ANSWER;

    while (server->answered.head)
        th_session_flush(server->answered.head->data);
    for (; server->notified.head && unhurried > 0; unhurried--)
        th_session_flush(server->notified.head->data);

    int64_t stop_us =
        server->notified.head ? th_runtime_monotonic_us(server->runtime) + SLICE_US : 0;
    while (server->notified.head && th_runtime_monotonic_us(server->runtime) < stop_us)
        th_session_flush(server->notified.head->data);
}

static void stop_now(th_server *server)
{
    server->is_leaving = false;
    th_runtime_stop(server->runtime);
    th_openid_stop(server->openid);
    for (const GList *link = server->sessions.head; link; link = link->next) {
        th_session_finish(link->data);
        th_session_wake(link->data);
        if (server->router)
            th_forward_wake(link->data);
    }
}

void th_server_pass(th_server *server)
{
    if (server->cluster)
        th_cluster_pass(server->cluster);
    if (server->is_leaving && th_cluster_has_left(server->cluster))
        stop_now(server);
    th_runtime_work(server->runtime);

    int64_t now_ms = th_server_steady_ms(server);
    th_aside_collect(&server->hasher);
    th_aside_collect(&server->fetcher);
    dismiss_unauthenticated(server, now_ms);
    if (server->wake_ms <= now_ms)
        wake_sleepers(server, now_ms);
    th_server_finish_tasks(server);
    th_matchmaker_pass(server->matchmaker);
    if (th_runtime_take_reviews(server->runtime))
        th_server_wake_director(server);
    th_director_pass(server->director);
    th_updater_pass(server->updater);
    advance_sessions(server, now_ms);
    if (server->remote)
        th_remote_pass(server);
    /* Before the sending, so that the other threads work meanwhile. */
    th_runtime_flush(server->runtime);
    th_aside_flush(&server->hasher);
    th_aside_flush(&server->fetcher);
    /* Whoever has had an answer finds its lines in the log. */
    th_log_flush(&server->log);
    flush_sessions(server);
    if (server->cluster)
        th_cluster_flush(server->cluster);
}

int64_t th_server_idle_us(th_server *server)
{
    if (has_work(server) || server->woken.head || server->notified.head)
        return 0;

    int64_t idle_us = th_runtime_idle_us(server->runtime);
    int64_t next_ms = next_dismissal_ms(server);
    idle_us = MIN(idle_us, MIN(server->hasher.flush_us, server->fetcher.flush_us));
    if (server->cluster) {
        int64_t cluster_us = th_cluster_idle_us(server->cluster);
        idle_us = MIN(idle_us, cluster_us);
    }
    next_ms = MIN(next_ms, server->wake_ms);
    next_ms = MIN(next_ms, th_matchmaker_next_ms(server->matchmaker));
    next_ms = MIN(next_ms, th_updater_next_ms(server->updater));
    next_ms = MIN(next_ms, th_director_next_ms(server->director));
    if (next_ms == TH_NEVER)
        return idle_us;
    int64_t wait_us =
        (MAX(next_ms, th_server_steady_ms(server)) - th_server_steady_ms(server)) * 1000;
    return CLAMP(wait_us, 0, idle_us);
}

void th_server_stop(th_server *server)
{
    server->is_leaving = true;
    if (server->cluster)
        th_cluster_leave(server->cluster);
    else
        stop_now(server);
}

bool th_server_has_stopped(const th_server *server)
{
    const th_context *context = th_runtime_context(server->runtime);

    /* A node that has lost its database may be left waiting to learn what became of a commit. */
    return context->stopping &&
           (!th_runtime_is_busy(server->runtime) || (server->cluster && context->down));
}
