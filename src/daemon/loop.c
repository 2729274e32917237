/* The event loop: whatever is ready, then one pass of the server, then sleep. */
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

/* Where the system cannot tell of a clock step, the loop looks for one this often. */
#define STEP_POLL_US ((int64_t)10 * G_USEC_PER_SEC)

typedef struct {
    struct event_base *base;
    GPtrArray *events;
    struct event *timer;
    int lock, bell[2], step_watch;
    th_world world;
    th_server *server;
    th_net *net;
    int signal;
} daemon_state;

/* A thread that lost the CPU between two reads would mistake that for a step of the clock. */
static th_clocks read_clocks(void *context G_GNUC_UNUSED)
{
    for (int tries = 1;; tries++) {
        int64_t before_us = g_get_monotonic_time();
        int64_t wall_us = g_get_real_time();
        if (g_get_monotonic_time() - before_us < 1000 || tries == 10)
            return (th_clocks){wall_us, before_us};
    }
}

static void ring_bell(void *context)
{
    send(((daemon_state *)context)->bell[1], "", 1, MSG_DONTWAIT);
}

static void on_bell(evutil_socket_t socket, short what G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    char rings[256];

    recv(socket, rings, sizeof rings, MSG_DONTWAIT);
}

static void on_timer(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                     void *data G_GNUC_UNUSED)
{
    /* Waking the loop was all that it had to do. */
}

static void on_signal(evutil_socket_t number, short what G_GNUC_UNUSED, void *data)
{
    ((daemon_state *)data)->signal = number;
}

static void watch(daemon_state *d, int source, short what, event_callback_fn callback)
{
    struct event *event = event_new(d->base, source, (short)(what | EV_PERSIST), callback, d);

    event_add(event, NULL);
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

static bool open_loop(daemon_state *d, th_error *error)
{
    struct event_config *settings = event_config_new();

    event_config_set_flag(settings, EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
    d->base = event_base_new_with_config(settings);
    event_config_free(settings);
    if (!d->base || socketpair(AF_UNIX, SOCK_STREAM, 0, d->bell) != 0)
        return th_fail(error, TH_UNAVAILABLE,
                       "cannot start an event loop; is the limit on open files too low?");
    d->timer = evtimer_new(d->base, on_timer, NULL);
    g_ptr_array_add(d->events, d->timer);
    watch(d, d->bell[0], EV_READ, on_bell);
    watch(d, SIGTERM, EV_SIGNAL, on_signal);
    watch(d, SIGINT, EV_SIGNAL, on_signal);
#ifdef HAVE_SYS_TIMERFD_H
    d->step_watch = timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC);
    if (d->step_watch >= 0) {
        on_step(d->step_watch, 0, d);
        watch(d, d->step_watch, EV_READ, on_step);
    }
#endif
    return true;
}

static bool start(daemon_state *d, th_config *config, th_error *error)
{
    g_autofree char *database = g_build_filename(config->server.state_dir, TH_DATABASE_NAME, NULL);

    d->lock = th_state_dir_claim(config->server.state_dir, &d->world.log, error);
    if (d->lock < 0 || !open_loop(d, error))
        return false;
    d->world.store = th_store_open(database, error);
    d->server = d->world.store && th_store_checkpoint_aside(d->world.store, error)
                    ? th_server_new(&d->world, error)
                    : NULL;
    if (!d->server)
        return false;
    /* The store has them now, and a long list would outweigh the games themselves. */
    g_string_free(config->games, TRUE);
    config->games = g_string_new(NULL);
#ifdef HAVE_MALLOC_TRIM
    malloc_trim(0);
#endif
    d->net = th_listen(d->base, d->server, &d->world, error);
    return d->net != NULL;
}

/* Serves what is ready, waiting at most wait_us for there to be something. */
static void poll_once(daemon_state *d, int64_t wait_us)
{
    if (wait_us > 0)
        event_add(d->timer, &(struct timeval){(time_t)(wait_us / G_USEC_PER_SEC),
                                              (suseconds_t)(wait_us % G_USEC_PER_SEC)});
    event_base_loop(d->base, wait_us > 0 ? EVLOOP_ONCE : EVLOOP_ONCE | EVLOOP_NONBLOCK);
}

static void serve(daemon_state *d)
{
    th_log(&d->world.log, TH_INFO, "%s is ready (turnhost " PACKAGE_VERSION ")",
           d->world.config->server.name);
    while (!d->signal) {
        int64_t idle_us = th_server_idle_us(d->server);
        poll_once(d, d->step_watch < 0 ? MIN(idle_us, STEP_POLL_US) : idle_us);
        th_server_pass(d->server);
    }
    th_log(&d->world.log, TH_INFO, "stopping, on %s", d->signal == SIGINT ? "SIGINT" : "SIGTERM");
    th_net_stop_listening(d->net);
    th_server_stop(d->server);

    int64_t end_us = g_get_monotonic_time() + FAREWELL_US;
    while (th_net_connection_count(d->net) > 0 && g_get_monotonic_time() < end_us)
        poll_once(d, end_us - g_get_monotonic_time());
}

static void finish(daemon_state *d)
{
    int descriptors[] = {d->bell[0], d->bell[1], d->step_watch, d->lock};

    g_clear_pointer(&d->net, th_net_free);
    g_clear_pointer(&d->server, th_server_free);
    g_clear_pointer(&d->world.store, th_store_close);
    g_ptr_array_unref(d->events);
    g_clear_pointer(&d->base, event_base_free);
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
}

bool th_daemon_run(th_config *config, th_error *error)
{
    daemon_state d = {
        .events = g_ptr_array_new_with_free_func((GDestroyNotify)event_free),
        .lock = -1,
        .bell = {-1, -1},
        .step_watch = -1,
        .world = {config, config->catalog, NULL, th_stderr_logger, read_clocks, ring_bell, &d},
    };
    bool started = start(&d, config, error);

    if (started)
        serve(&d);
    finish(&d);
    return started;
}
