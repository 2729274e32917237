/* The pass: time, alarms, the commit, and getting up again after one fails. */
#include "base/duration.h"
#include "host/internal.h"

/* The wall clock and the monotonic one are slewed alike, so a gap of this size is a step. */
#define STEP_US 10000

#define WORK_BUDGET_US 3000
#define MAX_IDLE_ROOMS 256
#define RETRY_MS 500

/* Enough threads that slow games leave some for the rest; the system shares the CPU among them. */
#define WORKER_THREADS 64
#define WORKER_NICENESS 5

/* With this many tasks in hand, a game that nobody is connected to waits to be loaded. */
#define MAX_TASKS_TO_LOAD 16

static th_clocks read_clocks(const th_host *host)
{
    return host->world.read_clocks(host->world.context);
}

th_time th_host_now(th_host *host)
{
    th_clocks clocks = read_clocks(host);
    int64_t step_us = clocks.wall_us - clocks.monotonic_us - host->clock_offset_us;

    if (step_us > STEP_US || step_us < -STEP_US) {
        host->clock_offset_us += step_us;
        host->skew_ms += th_floor_div(step_us + 999, 1000);
        host->stepped = true;
        th_alarms_set_skew(host->alarms, host->skew_ms);
        g_autofree char *size = th_duration_format(ABS(step_us) / 1000);
        th_log(&host->world.log, TH_WARNING, "the wall clock jumped %s by %s",
               step_us > 0 ? "forward" : "back", size);
    }
    host->now.steady_ms = MAX(host->now.steady_ms, clocks.wall_us / 1000 - host->skew_ms);
    host->now.wall_ms = host->now.steady_ms + host->skew_ms;
    return host->now;
}

/* A deadline that the restart may move is looked at now, so that listings show it right. */
static void adopt_alarm(int64_t key, th_alarm alarm, void *context)
{
    th_host *host = context;
    bool in_grace = th_alarm_wall_ms(alarm, host->now) <
                    host->now.wall_ms + host->world.config->server.restart_grace_ms;

    th_alarms_set(host->alarms, key, in_grace ? (th_alarm){TH_NEVER, host->now.steady_ms} : alarm);
}

/* Both the first start and the end of an outage: to the games they are the same. */
static bool come_up(th_host *host)
{
    th_store *store = host->world.store;

    host->boot = th_store_get_number(store, "boot") + 1;
    th_store_set_number(store, "boot", host->boot);
    th_store_set_number(store, "skew", host->skew_ms);
    for (guint i = 0; i < host->damaged->len; i++) {
        th_room *room = th_room_shell(host, g_array_index(host->damaged, int64_t, i));
        if (th_store_get_game(store, room->record.key, &room->record))
            th_room_halt(room, "its part of the database is damaged");
        th_room_forget(room);
    }
    host->up_since_ms = th_host_now(host).steady_ms;
    th_store_list_alarms(store, adopt_alarm, host);
    host->down = !th_store_commit(store, &host->fault);
    host->retry_ms = host->now.steady_ms + RETRY_MS;
    if (!host->down)
        g_array_set_size(host->damaged, 0);
    return !host->down;
}

th_host *th_host_new(const th_world *world, th_error *error)
{
    th_host *host = g_new0(th_host, 1);

    host->world = *world;
    host->by_key = g_hash_table_new(g_int64_hash, g_int64_equal);
    host->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    host->workers = th_workers_new(
        (th_crew){th_task_work, WORKER_THREADS, WORKER_NICENESS, world->wake, world->context});
    host->damaged = g_array_new(FALSE, FALSE, sizeof(int64_t));
    host->skew_ms = th_store_get_number(world->store, "skew");
    host->alarms = th_alarms_new(host->skew_ms);
    host->now.steady_ms = INT64_MIN;
    th_clocks clocks = read_clocks(host);
    host->clock_offset_us = clocks.wall_us - clocks.monotonic_us;

    /* A damaged game spoils one attempt, and is halted by the next. */
    while (come_up(host)) {
        th_entries_apply(host);
        if (th_host_commit(host)) {
            host->up_since_ms = host->sweep_ms = th_host_now(host).steady_ms;
            return host;
        }
        if (host->damaged->len == 0)
            break;
    }
    th_fail(error, TH_UNAVAILABLE, "cannot write to the database: %s", host->fault.message);
    th_host_free(host);
    return NULL;
}

void th_host_configure(th_host *host, const th_config *config)
{
    host->world.config = config;
    host->sweep_ms = th_host_now(host).steady_ms;
    th_entries_apply(host);
}

const th_timings *th_host_timings(const th_host *host)
{
    return &host->timings;
}

int64_t th_host_post_count(const th_host *host)
{
    return host->posts;
}

/* Walks a copy, so that action may add rooms, or free the one it is given. */
static void each_room(th_host *host, void (*action)(th_room *room))
{
    g_autoptr(GList) rooms = g_hash_table_get_values(host->by_key);

    for (const GList *room = rooms; room; room = room->next)
        action(room->data);
}

bool th_host_stop(th_host *host)
{
    host->stopped = true;
    th_tasks_end(host, NULL);
    each_room(host, th_room_snapshot);
    return th_host_commit(host);
}

void th_host_free(th_host *host)
{
    host->stopped = true;
    th_tasks_end(host, &host->fault);
    th_workers_free(host->workers, g_free);
    each_room(host, th_room_free);
    g_queue_clear_full(&host->overdue, g_free);
    th_alarms_free(host->alarms);
    g_hash_table_unref(host->by_key);
    g_hash_table_unref(host->by_id);
    g_array_unref(host->damaged);
    g_free(host->sweep_after);
    g_free(host);
}

static void announce_step(th_room *room)
{
    if (room->game && !room->task &&
        th_clock_deadline(th_game_clock(room->game)).steady_ms != TH_NEVER)
        th_notify_deadline(room, "clock");
}

static void reload_if_followed(th_room *room)
{
    if (room->subscriptions.length > 0)
        th_room_load(room->host, room->record.key);
}

static void wake_game(th_host *host, int64_t key)
{
    th_room *room = th_room_load(host, key);

    if (room && room->game)
        th_room_tidy(room);
}

static bool may_load(const th_host *host)
{
    return th_workers_count(host->workers) < MAX_TASKS_TO_LOAD;
}

/* Wakes one game, or puts it off. False if there is none to wake. */
static bool ring(th_host *host, int64_t now_ms)
{
    if (th_alarms_first_ms(host->alarms) <= now_ms) {
        int64_t key = th_alarms_take(host->alarms);
        if (may_load(host) || g_hash_table_contains(host->by_key, &key))
            wake_game(host, key);
        else
            g_queue_push_tail(&host->overdue, g_memdup2(&key, sizeof key));
        return true;
    }
    if (!host->overdue.head || !may_load(host))
        return false;
    g_autofree int64_t *key = g_queue_pop_head(&host->overdue);
    wake_game(host, *key);
    return true;
}

static int64_t next_unload_ms(const th_host *host)
{
    const th_room *oldest = host->idle.head ? host->idle.head->data : NULL;

    return oldest ? oldest->used_ms + host->world.config->server.unload_after_ms : TH_NEVER;
}

static void unload_oldest(th_host *host)
{
    th_room *room = host->idle.head->data;

    th_room_write_progress(room);
    th_room_snapshot_soon(room);
    if (!room->task)
        th_room_free(room);
}

void th_host_trim(th_host *host)
{
    while (host->idle.length > MAX_IDLE_ROOMS)
        unload_oldest(host);
}

void th_host_work(th_host *host)
{
    int64_t stop_us = read_clocks(host).monotonic_us + WORK_BUDGET_US;
    int64_t now_ms = th_host_now(host).steady_ms;

    if (host->stopped || (host->down && (now_ms < host->retry_ms || !come_up(host))))
        return;
    if (host->fault.reason != TH_OK) {
        host->fault.reason = TH_OK;
        th_log(&host->world.log, TH_INFO, "the database can be written again");
        each_room(host, reload_if_followed);
    }
    if (host->stepped) {
        host->stepped = false;
        th_store_set_number(host->world.store, "skew", host->skew_ms);
        each_room(host, announce_step);
    }
    th_host_sync(host);
    for (bool more = true; more && !th_store_is_spoiled(host->world.store);) {
        more = th_tasks_collect(host);
        more |= ring(host, now_ms);
        th_host_trim(host);
        if (next_unload_ms(host) <= now_ms) {
            unload_oldest(host);
            more = true;
        }
        more = more && read_clocks(host).monotonic_us < stop_us;
    }
    if (host->sweep_ms <= now_ms)
        th_sweep(host);
    th_notify_coalesced(host);
}

void th_host_sync(th_host *host)
{
    while (host->dirty.head)
        th_room_write_progress(host->dirty.head->data);
}

bool th_host_commit(th_host *host)
{
    th_host_sync(host);
    th_log_flush(&host->world.log);
    if (!th_store_is_pending(host->world.store))
        return true;
    int64_t began_us = read_clocks(host).monotonic_us;
    if (th_store_commit(host->world.store, &host->fault)) {
        th_histogram_add(&host->timings.commit, read_clocks(host).monotonic_us - began_us);
        return true;
    }

    th_log(&host->world.log, TH_ERROR,
           "cannot use the database: %s; refusing requests until it can be written",
           host->fault.message);
    if (host->fault.detail)
        g_array_append_val(host->damaged, host->fault.detail);
    host->down = true;
    host->retry_ms = host->now.steady_ms + (host->fault.detail ? 0 : RETRY_MS);
    th_error failure;
    th_host_is_up(host, &failure);
    th_tasks_end(host, &failure);
    each_room(host, th_room_forget);
    g_queue_clear_full(&host->overdue, g_free);
    th_alarms_free(host->alarms);
    host->alarms = th_alarms_new(host->skew_ms);
    /* A slice of the sweep may be what failed, and would fail again. */
    host->sweep_ms = host->now.steady_ms + TH_HOUR_MS;
    return false;
}

int64_t th_host_idle_us(th_host *host)
{
    int64_t next_ms = host->retry_ms;

    th_host_now(host);
    if (!host->down) {
        if (host->stepped || th_store_is_pending(host->world.store) ||
            th_workers_are_ready(host->workers) || host->released.head ||
            (host->overdue.head && may_load(host)))
            return 0;
        next_ms = MIN(th_alarms_first_ms(host->alarms), host->sweep_ms);
        next_ms = MIN(next_ms, next_unload_ms(host));
        next_ms = MIN(next_ms, th_notify_next_ms(host));
    }
    int64_t wait_ms = CLAMP(next_ms - host->now.steady_ms, 0, TH_DAY_MS);
    int64_t wait_us = (host->now.wall_ms + wait_ms) * 1000 - read_clocks(host).wall_us;
    return CLAMP(wait_us, 0, wait_ms * 1000);
}

bool th_host_is_up(const th_host *host, th_error *error)
{
    if (host->stopped)
        return th_fail(error, TH_UNAVAILABLE, "The server is shutting down.");
    if (host->down || th_store_is_spoiled(host->world.store))
        return th_fail(error, TH_UNAVAILABLE,
                       "The server cannot write to its disk just now; try again shortly.");
    return true;
}

size_t th_host_loaded_count(const th_host *host)
{
    return g_hash_table_size(host->by_id);
}

th_status th_record_status(const th_record *record)
{
    return record->status >= TH_WAITING && record->status <= TH_HALTED ? (th_status)record->status
                                                                       : TH_HALTED;
}
