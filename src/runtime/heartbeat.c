/* The store is told now and then that the server is alive, so that after a crash it is known for
 * how long it was down. The time since the last heartbeat counts as downtime, which a bank is not
 * charged for. So while a seat's own clock is running, heartbeats are a twentieth of the time
 * since the last move apart, and between a second and a minute. On a shared store, the renewal of
 * the lease is the heartbeat. */
#include "runtime/internal.h"

typedef struct {
    th_step step;
    th_runtime *runtime;
    int64_t downtime_ms;
    bool is_charging;
} heartbeat;

static void write_heartbeat(th_step *step, th_db *db)
{
    heartbeat *h = (heartbeat *)step;

    th_db_set_number(db, "alive", step->arrived.steady_ms);
    th_db_set_number(db, "downtime", h->downtime_ms);
    h->is_charging = th_db_is_any_game_charging(db);
}

static void plan(th_runtime *runtime)
{
    int64_t now_ms = runtime->context.time.now.steady_ms;
    int64_t gap_ms = CLAMP((now_ms - runtime->charged_ms) / 20, TH_SECOND_MS, TH_MINUTE_MS);

    runtime->heartbeat_ms = MIN(runtime->heartbeat_ms, now_ms + gap_ms);
}

static void on_written(th_step *step)
{
    g_autofree heartbeat *h = (heartbeat *)step;

    if (step->ok && h->is_charging)
        plan(h->runtime);
}

void th_heartbeat_soon(th_runtime *runtime)
{
    runtime->charged_ms = runtime->context.time.now.steady_ms;
    if (!runtime->is_shared)
        plan(runtime);
}

void th_heartbeat_write(th_runtime *runtime)
{
    /* With a store to itself, a server has one start for all shards. */
    const th_boot *boot = &runtime->shards[0].tenure.boot;
    heartbeat *h = g_new(heartbeat, 1);

    *h = (heartbeat){{.write = write_heartbeat, .done = on_written}, runtime, boot->downtime_ms};
    runtime->heartbeat_ms = runtime->context.time.now.steady_ms + TH_HOUR_MS;
    th_runtime_submit(runtime, &h->step);
}
