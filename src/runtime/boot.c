#include "runtime/loop.h"

typedef struct {
    th_step step;
    th_runtime *runtime;
    th_timebase time;
    int64_t grace_ms;
    int64_t number, downtime_ms;
    th_alarms *alarms;
} boot;

/* A deadline that the restart may move is looked at now, so that listings show it right. */
static void adopt_alarm(int64_t key, th_alarm alarm, bool is_charging, void *context)
{
    const boot *b = context;
    th_time now = b->time.now;
    bool in_grace = is_charging || th_alarm_wall_ms(alarm, now) < now.wall_ms + b->grace_ms;

    th_alarms_set(b->alarms, key, in_grace ? (th_alarm){TH_NEVER, now.steady_ms} : alarm, false);
}

static void write_boot(th_step *step, th_db *db)
{
    boot *b = (boot *)step;

    b->number = db->backend->get_number(db, "boot") + 1;

    g_autofree char *before = th_downtime_name(b->number - 1);
    g_autofree char *now = th_downtime_name(b->number);
    b->downtime_ms = db->backend->get_number(db, before) +
                     MAX(b->time.now.steady_ms - db->backend->get_number(db, "alive"), 0);
    db->backend->set_number(db, now, b->downtime_ms);
    db->backend->set_number(db, "alive", b->time.now.steady_ms);
    db->backend->set_number(db, "boot", b->number);
    db->backend->set_number(db, "skew", b->time.skew_ms);
    g_clear_pointer(&b->alarms, th_alarms_free);
    b->alarms = th_alarms_new(b->time.skew_ms);
    db->backend->list_alarms(db, adopt_alarm, b);
}

static void come_up(boot *b)
{
    th_runtime *runtime = b->runtime;
    th_context *context = &runtime->context;

    context->down = false;
    context->boot = b->number;
    context->up_since_ms = th_runtime_now(runtime).steady_ms;
    context->downtime_ms = b->downtime_ms;
    runtime->heartbeat_ms = context->up_since_ms + TH_HOUR_MS;
    th_alarms_free(runtime->loaded_alarms);
    th_alarms_free(runtime->stored_alarms);
    runtime->loaded_alarms = th_alarms_new(context->time.skew_ms);
    runtime->stored_alarms = g_steal_pointer(&b->alarms);
    th_alarms_set_skew(runtime->stored_alarms, context->time.skew_ms);
}

static void reload_if_followed(void *key G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
    th_game_queue *queue = data;

    if (queue->subscriptions.head)
        th_queues_add_own(queue, TH_NEEDS_GAME, TH_NORMAL, NULL);
}

static void on_booted(th_step *step)
{
    g_autofree boot *b = (boot *)step;
    th_runtime *runtime = b->runtime;

    runtime->retry_ms = runtime->context.time.now.steady_ms + TH_RETRY_MS;
    if (step->ok) {
        come_up(b);
        th_log(&runtime->log, TH_INFO, "the database can be written again");
        g_hash_table_foreach(runtime->by_key, reload_if_followed, NULL);
    }
    g_clear_pointer(&b->alarms, th_alarms_free);
}

static boot prepare(th_runtime *runtime)
{
    return (boot){{.write = write_boot, .done = on_booted, .needs = TH_NEEDS_NOTHING},
                  runtime,
                  runtime->context.time,
                  runtime->context.config->server.restart_grace_ms};
}

bool th_boot_now(th_runtime *runtime, th_error *error)
{
    th_db *db = th_store_begin_write(runtime->context.store);
    boot b = prepare(runtime);

    write_boot(&b.step, db);
    if (th_store_end(runtime->context.store, db, error))
        come_up(&b);
    g_clear_pointer(&b.alarms, th_alarms_free);
    return !runtime->context.down;
}

void th_boot_again(th_runtime *runtime)
{
    boot *b = g_new(boot, 1);

    *b = prepare(runtime);
    runtime->retry_ms = TH_NEVER;
    th_runtime_submit(runtime, &b->step);
}
