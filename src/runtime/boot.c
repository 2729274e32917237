/* A start of a server that has its store to itself. */
#include "runtime/internal.h"
#include "runtime/shards.h"
#include "store/push.h"

typedef struct {
    th_step step;
    th_runtime *runtime;
    th_timebase time;
    th_boot boot;
    GArray *alarms;
    bool has_push_key;
} start;

static void write_start(th_step *step, th_db *db)
{
    start *s = (start *)step;

    s->boot.number = th_db_get_number(db, "boot") + 1;
    s->boot.downtime_ms = th_db_get_number(db, "downtime") +
                          MAX(s->time.now.steady_ms - th_db_get_number(db, "alive"), 0);
    th_db_set_number(db, "downtime", s->boot.downtime_ms);
    th_db_set_number(db, "alive", s->time.now.steady_ms);
    th_db_set_number(db, "boot", s->boot.number);
    th_db_set_number(db, "skew", s->time.skew_ms);
    if (s->boot.number > 1)
        th_db_skip_delivery_ids(db, s->time.now.wall_ms);
    s->has_push_key = th_db_has_push_key(db);
    th_db_list_alarms(db, TH_ALL_SHARDS, th_stored_alarms_add, g_array_set_size(s->alarms, 0));
}

static void come_up(start *s)
{
    th_runtime *runtime = s->runtime;

    /* It was down while the start was written, too. The store learns that from a heartbeat. */
    s->boot.up_since_ms = th_runtime_now(runtime).steady_ms;
    s->boot.downtime_ms += s->boot.up_since_ms - s->time.now.steady_ms;
    runtime->heartbeat_ms = s->boot.up_since_ms + TH_HOUR_MS;
    runtime->context.has_push_key = s->has_push_key;
    th_runtime_come_up(runtime);
    for (th_holding *holding = runtime->shards; holding < runtime->shards + TH_SHARDS; holding++) {
        holding->is_held = true;
        holding->tenure = (th_tenure){holding->tenure.serial + 1, s->boot};
    }
    th_shards_set_alarms(runtime, s->alarms, true);
}

static void reload_if_followed(void *key G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
    th_game_queue *queue = data;

    if (queue->subscriptions.head)
        th_queues_add_own(queue, TH_NEEDS_GAME, TH_NORMAL, NULL);
}

static void on_started(th_step *step)
{
    g_autofree start *s = (start *)step;
    th_runtime *runtime = s->runtime;

    runtime->retry_ms = runtime->context.time.now.steady_ms + TH_RETRY_MS;
    if (step->ok) {
        come_up(s);
        th_log(&runtime->log, TH_INFO, "the database can be written again");
        g_hash_table_foreach(runtime->by_key, reload_if_followed, NULL);
    }
    g_array_unref(s->alarms);
}

static start prepare(th_runtime *runtime)
{
    return (start){{.write = write_start, .done = on_started, .needs = TH_NEEDS_NOTHING},
                   runtime,
                   runtime->context.time,
                   .alarms = g_array_new(FALSE, FALSE, sizeof(th_stored_alarm))};
}

bool th_boot_now(th_runtime *runtime, th_error *error)
{
    th_db *db = th_store_begin_write(runtime->context.store, TH_WRITER_OTHER);
    start s = prepare(runtime);

    write_start(&s.step, db);
    if (th_store_end(runtime->context.store, db, error))
        come_up(&s);
    g_array_unref(s.alarms);
    return !runtime->context.down;
}

void th_boot_again(th_runtime *runtime)
{
    start *s = g_new(start, 1);

    *s = prepare(runtime);
    runtime->retry_ms = TH_NEVER;
    th_runtime_submit(runtime, &s->step);
}
