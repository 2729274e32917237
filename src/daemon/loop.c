/* The event loop: whatever is ready, then one pass of the server, then sleep. */
#include "config/plugins.h"
#include "daemon/daemon.h"

#include <signal.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>
#ifdef HAVE_MALLOC_TRIM
#include <malloc.h>
#endif
#ifdef HAVE_SYS_TIMERFD_H
#include <sys/timerfd.h>
#endif

#define FAREWELL_US 500000

/* How much longer than its lease a node tries to hand its games over. */
#define LEAVING_US ((int64_t)10 * G_USEC_PER_SEC)

/* How soon a node tries again to apply the config's games. */
#define APPLY_RETRY_US 500000

/* Where the system cannot tell of a clock step, the loop looks for one this often. */
#define STEP_POLL_US ((int64_t)10 * G_USEC_PER_SEC)

/* How often a log that nothing is reading is tried again. */
#define LOG_RETRY_US 100000

/* A thread that lost the CPU between two reads would mistake that for a step of the clock. */
static th_clocks read_clocks(void *context G_GNUC_UNUSED, bool needs_wall)
{
    if (!needs_wall)
        return (th_clocks){0, g_get_monotonic_time()};
    for (int tries = 1;; tries++) {
        int64_t before_us = g_get_monotonic_time();
        int64_t wall_us = g_get_real_time();
        if (g_get_monotonic_time() - before_us < 1000 || tries == 10)
            return (th_clocks){wall_us, before_us};
    }
}

static void wake(void *context)
{
    send(((th_daemon *)context)->wakeup[1], "", 1, MSG_DONTWAIT);
}

static void on_woken(evutil_socket_t socket, short what G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    char bytes[256];

    recv(socket, bytes, sizeof bytes, MSG_DONTWAIT);
}

static void on_timer(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                     void *data G_GNUC_UNUSED)
{
    /* Waking the loop was all that it had to do. */
}

static void on_signal(evutil_socket_t number, short what G_GNUC_UNUSED, void *data)
{
    th_daemon *d = data;

    if (number != SIGHUP)
        d->signal = number;
    else if (d->listeners && !d->signal)
        th_daemon_reload(d, NULL, NULL);
    else
        d->hung_up = true;
}

static void on_watchdog(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                        void *data G_GNUC_UNUSED)
{
    th_service_tell("WATCHDOG=1");
}

static void watch(th_daemon *d, int source, short what, event_callback_fn callback,
                  int64_t every_us)
{
    struct event *event = event_new(d->base, source, (short)(what | EV_PERSIST), callback, d);

    event_add(event, every_us ? &(struct timeval){(time_t)(every_us / G_USEC_PER_SEC),
                                                  (suseconds_t)(every_us % G_USEC_PER_SEC)}
                              : NULL);
    g_ptr_array_add(d->events, event);
}

#ifdef HAVE_SYS_TIMERFD_H
/* A timer that never runs out, but is cancelled when the clock is set or the host wakes up. */
static void on_step(evutil_socket_t timer, short what G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    struct itimerspec far = {.it_value.tv_sec = time(NULL) + (time_t)(TH_MAX_DURATION_MS / 1000)};

    timerfd_settime(timer, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &far, NULL);
}
#endif

static bool open_loop(th_daemon *d, th_error *error)
{
    struct event_config *settings = event_config_new();

    event_config_set_flag(settings, EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
    d->base = event_base_new_with_config(settings);
    event_config_free(settings);
    if (!d->base || socketpair(AF_UNIX, SOCK_STREAM, 0, d->wakeup) != 0)
        return th_fail(error, TH_UNAVAILABLE,
                       "cannot start an event loop; is the limit on open files too low?");
    d->timer = evtimer_new(d->base, on_timer, NULL);
    g_ptr_array_add(d->events, d->timer);
    watch(d, d->wakeup[0], EV_READ, on_woken, 0);
    watch(d, SIGTERM, EV_SIGNAL, on_signal, 0);
    watch(d, SIGHUP, EV_SIGNAL, on_signal, 0);
    watch(d, SIGINT, EV_SIGNAL, on_signal, 0);
#ifdef HAVE_SYS_TIMERFD_H
    d->step_watch = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC);
    if (d->step_watch >= 0) {
        on_step(d->step_watch, 0, d);
        watch(d, d->step_watch, EV_READ, on_step, 0);
    }
#endif
    return true;
}

/* Serves what is ready, after waiting at most most_us for there to be something. */
static void run_once(th_daemon *d, int64_t most_us)
{
    int64_t waits_us[] = {th_webhook_sender_pass(d->webhooks),
                          th_mailer_pass(d->mailer),
                          th_pusher_pass(d->pusher),
                          th_net_pass(d->net),
                          d->step_watch < 0 ? STEP_POLL_US : INT64_MAX,
                          most_us};
    int64_t wait_us = th_server_idle_us(d->server);

    for (size_t i = 0; i < G_N_ELEMENTS(waits_us); i++)
        wait_us = MIN(wait_us, waits_us[i]);
    th_log_flush(&d->environment.log);
    if (d->sink.unwritten->len > 0)
        wait_us = MIN(wait_us, LOG_RETRY_US);
    if (wait_us > 0)
        event_add(d->timer, &(struct timeval){(time_t)(wait_us / G_USEC_PER_SEC),
                                              (suseconds_t)(wait_us % G_USEC_PER_SEC)});
    event_base_loop(d->base, wait_us > 0 ? EVLOOP_ONCE : EVLOOP_ONCE | EVLOOP_NONBLOCK);
    th_server_pass(d->server);
}

typedef struct {
    bool done;
    th_error error;
} outcome;

static void on_applied(void *context, const th_error *error)
{
    *(outcome *)context = (outcome){true, error ? *error : (th_error){TH_OK}};
}

/* A node that is linked to no other is waited for only so long, since it may stay that way. */
static bool join_cluster(th_daemon *d, th_error *error)
{
    const th_cluster *cluster = th_server_cluster(d->server);
    int64_t end_us = g_get_monotonic_time() + d->config->cluster.lease_ms * 1000;

    if (d->node_socket >= 0 &&
        !(d->mesh = th_daemon_open_mesh(d, g_steal_fd(&d->node_socket), error)))
        return false;
    while (!d->signal && !th_cluster_refusal(cluster) &&
           !(g_get_monotonic_time() < end_us ? th_server_is_fit : th_server_is_healthy)(d->server,
                                                                                        error))
        run_once(d, INT64_MAX);
    if (th_cluster_refusal(cluster))
        *error = *th_cluster_refusal(cluster);
    return !th_cluster_refusal(cluster);
}

/* On a shared database a failure passes, as when a game's node has just died. */
static outcome apply_games(th_daemon *d)
{
    for (outcome applied = {0};; applied.done = false) {
        th_server_configure(d->server, d->config, (th_entries_request){NULL, on_applied, &applied});
        while (!applied.done)
            run_once(d, INT64_MAX);
        if (applied.error.reason == TH_OK || !th_server_cluster(d->server))
            return applied;
        if (d->signal)
            return (outcome){true};
        th_log(&d->environment.log, TH_WARNING, "cannot make the config's games yet: %s",
               applied.error.message);
        for (int64_t end_us = g_get_monotonic_time() + APPLY_RETRY_US;
             g_get_monotonic_time() < end_us;)
            run_once(d, APPLY_RETRY_US);
    }
}

static bool is_online(void *server, int64_t player)
{
    return th_server_is_online(server, player);
}

/* The config's games exist before anybody can ask for them. */
static bool start_server(th_daemon *d, th_error *error)
{
    d->environment.store = th_state_dir_open_store(&d->config->server, &d->environment.log, error);
    d->server = d->environment.store ? th_server_new(&d->environment, error) : NULL;
    if (!d->server)
        return false;
    d->net = th_sessions_open(d->base, d->server, &d->environment);
    th_net_set_view_source(d->net, (th_view_source){th_daemon_fetch_view, d});
    d->webhooks = th_webhook_sender_new(&d->environment, th_server_runtime(d->server));
    d->mailer = th_mailer_new(&d->environment, th_server_runtime(d->server), is_online, d->server);
    d->pusher = th_pusher_new(&d->environment, th_server_runtime(d->server), is_online, d->server);
    th_server_set_reloader(d->server, (th_reloader){th_daemon_reload, d});
    if (th_server_cluster(d->server) && !join_cluster(d, error))
        return false;

    outcome applied = apply_games(d);
    th_config_drop_games(d->config);
#ifdef HAVE_MALLOC_TRIM
    /* Only now, since it can keep every thread from allocating for half a second. */
    malloc_trim(0);
#endif
    return applied.error.reason == TH_OK ||
           th_fail(error, TH_UNAVAILABLE, "cannot write to the database: %s",
                   th_runtime_last_failure(th_server_runtime(d->server)));
}

static bool listen_for_nodes(th_daemon *d, th_error *error)
{
    const th_cluster_settings *cluster = &d->config->cluster;

    return !cluster->name ||
           (d->node_socket = th_tcp_listen(cluster->listen ? cluster->listen : cluster->address,
                                           cluster->port, error)) >= 0;
}

/* Whatever may need root comes first. Without a user to become, the lock comes before that, since
 * "already running" says more than a port that is taken. */
static bool start(th_daemon *d, th_error *error)
{
    const th_server_settings *server = &d->config->server;
    g_autofree char *admin = g_build_filename(server->state_dir, TH_ADMIN_SOCKET, NULL);

    if (!server->user &&
        (d->lock = th_state_dir_claim(server->state_dir, &d->environment.log, error)) < 0)
        return false;
    g_autoptr(th_listeners) listeners = th_listeners_prepare(d->config, true, NULL, error);
    if (!listeners || !listen_for_nodes(d, error) ||
        (server->user &&
         (!th_become_user(server->user, server->state_dir, error) ||
          (d->lock = th_state_dir_claim(server->state_dir, &d->environment.log, error)) < 0)))
        return false;
    if (!open_loop(d, error) || !th_listeners_sign(listeners, d->config, error) ||
        !start_server(d, error))
        return false;
    th_daemon_take_listeners(d, g_steal_pointer(&listeners), &d->environment.log);
    return th_net_listen_local(d->net, admin, error);
}

/* A second signal cuts it short. */
static void give_notice(th_daemon *d)
{
    int64_t notice_ms = d->config->server.stop_notice_ms;
    int64_t end_us = g_get_monotonic_time() + notice_ms * 1000;
    int signal = d->signal;

    if (notice_ms == 0)
        return;
    th_server_give_notice(d->server, notice_ms);
    for (d->signal = 0; !d->signal && g_get_monotonic_time() < end_us;)
        run_once(d, end_us - g_get_monotonic_time());
    d->signal = signal;
}

static void serve(th_daemon *d)
{
    th_log(&d->environment.log, TH_INFO, "%s is ready (turnhost " PACKAGE_VERSION ")",
           d->config->server.name);
    th_log_flush(&d->environment.log);
    th_service_tell("READY=1");
    if (th_service_watchdog_us() > 0)
        watch(d, -1, 0, on_watchdog, th_service_watchdog_us());
    if (d->hung_up)
        th_daemon_reload(d, NULL, NULL);
    while (!d->signal)
        run_once(d, INT64_MAX);
    th_service_tell("STOPPING=1");
    th_log(&d->environment.log, TH_INFO, "stopping, on %s",
           d->signal == SIGINT ? "SIGINT" : "SIGTERM");
    give_notice(d);
    th_net_stop_listening(d->net);
    if (!d->reload)
        g_clear_pointer(&d->listeners, th_listeners_free);
    th_server_stop(d->server);

    int64_t end_us = th_server_cluster(d->server)
                         ? g_get_monotonic_time() + d->config->cluster.lease_ms * 1000 + LEAVING_US
                         : INT64_MAX;
    while (!th_server_has_stopped(d->server) && g_get_monotonic_time() < end_us)
        run_once(d, INT64_MAX);
    end_us = g_get_monotonic_time() + FAREWELL_US;
    while (th_net_connection_count(d->net) > 0 && g_get_monotonic_time() < end_us)
        run_once(d, end_us - g_get_monotonic_time());
}

static void finish(th_daemon *d)
{
    int descriptors[] = {d->wakeup[0], d->wakeup[1], d->step_watch, d->lock, d->node_socket};

    g_clear_pointer(&d->discovery, th_discovery_stop);
    g_clear_pointer(&d->net, th_net_free);
    g_clear_pointer(&d->server, th_server_free);
    g_clear_pointer(&d->mesh, th_mesh_free);
    g_clear_pointer(&d->webhooks, th_webhook_sender_free);
    g_clear_pointer(&d->mailer, th_mailer_free);
    g_clear_pointer(&d->pusher, th_pusher_free);
    g_clear_pointer(&d->listeners, th_listeners_free);
    g_clear_pointer(&d->environment.store, th_store_close);
    th_config_unref(d->config);
    th_plugins_free(d->catalog);
    g_ptr_array_unref(d->events);
    g_clear_pointer(&d->base, event_base_free);
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
}

bool th_daemon_run(const th_options *options, th_config *config)
{
    th_daemon d = {.options = *options,
                   .config = config,
                   .catalog = g_steal_pointer(&config->catalog),
                   .events = g_ptr_array_new_with_free_func((GDestroyNotify)event_free),
                   .lock = -1,
                   .node_socket = -1,
                   .wakeup = {-1, -1},
                   .step_watch = -1};
    th_error error;

    d.environment = (th_environment){config, d.catalog, .log = th_log_open(&d.sink),
                                     .read_clocks = read_clocks, .executor = {wake, .context = &d}};
    th_log_configure(&d.sink, options, config);

    bool started = start(&d, &error);
    if (started) {
        serve(&d);
    } else {
        /* Whoever started it is looking at standard error. */
        d.sink.target = TH_LOG_STDERR;
        th_log(&d.environment.log, TH_ERROR, "%s", error.message);
    }
    finish(&d);
    th_log_close(&d.sink);
    return started;
}
