#include "rpc/internal.h"
#include "rpc/password.h"

/* The tries that an address keeps at a name which others are guessing at. */
#define TRIES_UNDER_ATTACK 3

/* A pass with more clients to write to than this, and so many for each request, answers those who
 * asked and sends the rest a slice at a time: one crowded game must not hold up the others. */
#define MAX_SENDS_AT_ONCE 256
#define MAX_SENDS_PER_REQUEST 4
#define BACKLOG_SLICE_US 500

static void set_rate(th_buckets **buckets, th_rate rate)
{
    if (*buckets)
        th_buckets_set_rate(*buckets, rate);
    else
        *buckets = th_buckets_new(rate);
}

static void set_rates(th_server *server)
{
    const th_limits *limits = &server->world.config->limits;
    th_rate failures = {limits->failed_logins_per_hour, TH_HOUR_MS};

    set_rate(&server->brief_requests, th_request_rate(limits));
    set_rate(&server->signups, (th_rate){limits->signups_per_hour, TH_HOUR_MS});
    set_rate(&server->chat, (th_rate){limits->chat_per_minute, TH_MINUTE_MS});
    set_rate(&server->game_guesses, failures);
    set_rate(&server->failures_by_address, failures);
    set_rate(&server->failures_by_name, failures);
    set_rate(&server->failures_by_both, (th_rate){TRIES_UNDER_ATTACK, TH_HOUR_MS});
}

th_server *th_server_new(const th_world *world, th_error *error)
{
    static const th_method *const tables[] = {
        th_auth_methods, th_lobby_methods,   th_play_methods, th_admin_methods,
        th_save_methods, th_account_methods, th_steer_methods};

    th_host *host = th_host_new(world, error);

    if (!host)
        return NULL;
    th_server *server = g_new(th_server, 1);
    *server = (th_server){
        .world = *world,
        .host = host,
        .methods = g_hash_table_new(g_str_hash, g_str_equal),
        .workers = th_workers_new((th_crew){th_job_work, 1, 19, world->wake, world->context}),
        .spare_outboxes = g_ptr_array_new_with_free_func((GDestroyNotify)th_outbox_free),
        .result = g_string_new(NULL),
        .spelled = g_string_new(NULL),
        .unheard = g_string_new(NULL),
        .listeners = json_array(),
        .started_ms = th_host_now(host).wall_ms,
    };
    set_rates(server);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const th_method *method = tables[i]; method->name; method++)
            g_hash_table_insert(server->methods, (char *)method->name, (th_method *)method);
    }
    return server;
}

void th_server_free(th_server *server)
{
    th_buckets *buckets[] = {server->brief_requests,
                             server->signups,
                             server->chat,
                             server->game_guesses,
                             server->failures_by_address,
                             server->failures_by_name,
                             server->failures_by_both};

    g_assert(server->sessions.length == 0);
    th_workers_free(server->workers, th_job_free);
    for (size_t i = 0; i < G_N_ELEMENTS(buckets); i++)
        th_buckets_free(buckets[i]);
    th_host_free(server->host);
    g_hash_table_unref(server->methods);
    g_ptr_array_unref(server->spare_outboxes);
    g_string_free(server->result, TRUE);
    g_string_free(server->spelled, TRUE);
    g_string_free(server->unheard, TRUE);
    json_decref(server->listeners);
    g_free(server);
}

void th_server_configure(th_server *server, const th_config *config)
{
    server->world.config = config;
    set_rates(server);
    th_host_configure(server->host, config);
}

void th_server_set_listeners(th_server *server, json_t *listeners)
{
    json_decref(server->listeners);
    server->listeners = listeners;
}

int64_t th_server_post_count(const th_server *server)
{
    return th_host_post_count(server->host);
}

static int64_t next_dismissal_ms(const th_server *server)
{
    const th_session *oldest = server->strangers.head ? server->strangers.head->data : NULL;
    int64_t allowed_ms = server->world.config->limits.sign_in_time_ms;

    return oldest && allowed_ms ? oldest->stranger_since_ms + allowed_ms : TH_NEVER;
}

static void flush(th_server *server, bool committed)
{
    const th_world *world = &server->world;
    bool burst =
        server->dirty.length >
        MAX_SENDS_AT_ONCE + MAX_SENDS_PER_REQUEST * (server->requests - server->flushed_requests);

    server->flushed_requests = server->requests;

    while (server->dirty.head)
        th_session_flush(server->dirty.head->data, committed, burst);

    int64_t stop_us = server->backlog.head
                          ? world->read_clocks(world->context).monotonic_us + BACKLOG_SLICE_US
                          : 0;
    while (server->backlog.head && world->read_clocks(world->context).monotonic_us < stop_us)
        th_session_send(server->backlog.head->data);
}

void th_server_pass(th_server *server)
{
    for (th_job *job; (job = th_workers_collect(server->workers));) {
        if (job->session)
            th_session_continue(job->session);
        th_job_free(job);
    }
    while (next_dismissal_ms(server) <= th_host_now(server->host).steady_ms) {
        th_session *session = server->strangers.head->data;
        th_dequeue(&server->strangers, &session->in_strangers);
        if (!th_session_is_busy(session))
            th_session_dismiss(session, TH_UNAUTHENTICATED,
                               "You took too long to sign in; connect again.");
        else
            th_session_sign_in(session, NULL, NULL);
    }
    th_host_work(server->host);
    flush(server, th_host_commit(server->host));
}

int64_t th_server_idle_us(th_server *server)
{
    int64_t idle_us =
        server->dirty.head || server->backlog.head || th_workers_are_ready(server->workers)
            ? 0
            : th_host_idle_us(server->host);
    int64_t dismissal_ms = next_dismissal_ms(server);

    if (dismissal_ms == TH_NEVER)
        return idle_us;
    int64_t wait_us = (dismissal_ms - th_host_now(server->host).steady_ms) * 1000;
    return CLAMP(wait_us, 0, idle_us);
}

void th_server_stop(th_server *server)
{
    th_server_pass(server);
    bool committed = th_host_stop(server->host);
    for (GList *link = server->sessions.head; link; link = link->next)
        th_session_finish(link->data);
    flush(server, committed);
}
