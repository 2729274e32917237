#include "runtime/shards.h"

#include "runtime/internal.h"

void th_stored_alarms_add(int64_t key, th_alarm alarm, bool is_charging, void *alarms)
{
    g_array_append_vals(alarms, &(th_stored_alarm){key, alarm, is_charging}, 1);
}

/* A deadline that a restart may move is looked at now, so that listings show it right. */
void th_shards_set_alarms(th_runtime *runtime, const GArray *alarms, bool is_restart)
{
    th_time now = runtime->context.time.now;
    int64_t grace_ms = runtime->context.config->server.restart_grace_ms;

    for (guint i = 0; i < alarms->len; i++) {
        const th_stored_alarm *a = &g_array_index(alarms, th_stored_alarm, i);
        bool in_grace = is_restart && (a->is_charging ||
                                       th_alarm_wall_ms(a->alarm, now) < now.wall_ms + grace_ms);
        th_alarms_set(runtime->stored_alarms, a->key,
                      in_grace ? (th_alarm){TH_NEVER, now.steady_ms} : a->alarm, false);
    }
}

void th_runtime_adopt(th_runtime *runtime, int shard, const th_shard *stored, const GArray *alarms)
{
    th_holding *holding = &runtime->shards[shard];
    int64_t now_ms = th_runtime_now(runtime).steady_ms;

    g_assert(holding->queues.length == 0);
    holding->is_held = true;
    holding->tenure = (th_tenure){holding->tenure.serial + 1, stored->boot,
                                  stored->is_handed_over ? now_ms + TH_SETTLING_MS : 0};
    th_claims_set_last_key(runtime->context.claims, shard, stored->last_key);
    th_shards_set_alarms(runtime, alarms, !stored->is_handed_over);
    if (shard == TH_CHORES_SHARD)
        th_sweep_soon(runtime->sweep);
}

static void give_up(th_runtime *runtime, int shard, bool stores)
{
    th_holding *holding = &runtime->shards[shard];

    holding->is_held = false;
    for (GList *link = holding->queues.head, *next; link; link = next) {
        th_game_queue *queue = link->data;
        next = link->next;
        th_thinking_cancel(queue);
        if (stores)
            th_queues_add_own(queue, TH_NEEDS_NOTHING, TH_URGENT, th_unload_for_next_holder);
        else
            th_queues_review(queue);
    }
}

void th_runtime_hand_over(th_runtime *runtime, int shard)
{
    give_up(runtime, shard, true);
}

bool th_runtime_has_games_of(const th_runtime *runtime, int shard)
{
    return runtime->shards[shard].queues.length > 0;
}

void th_runtime_go_down(th_runtime *runtime, const th_error *why)
{
    bool was_up = !runtime->context.down;

    if (was_up)
        th_log(&runtime->log, TH_ERROR,
               "cannot use the database: %s; refusing requests until it can be written",
               why->message);
    runtime->context.down = true;
    runtime->last_failure = *why;
    if (!runtime->is_shared) {
        runtime->retry_ms = runtime->context.time.now.steady_ms + TH_RETRY_MS;
        return;
    }
    for (int shard = 0; was_up && shard < TH_SHARDS; shard++)
        give_up(runtime, shard, false);
}

bool th_runtime_has_drained(const th_runtime *runtime)
{
    return g_hash_table_size(runtime->by_key) == 0 &&
           runtime->commits[TH_WRITER_OTHER].batches->len == 0;
}

void th_runtime_come_up(th_runtime *runtime)
{
    int64_t skew_ms = runtime->context.time.skew_ms;

    runtime->context.down = false;
    th_names_forget(runtime->context.names, 0);
    th_alarms_free(runtime->loaded_alarms);
    th_alarms_free(runtime->stored_alarms);
    runtime->loaded_alarms = th_alarms_new(skew_ms);
    runtime->stored_alarms = th_alarms_new(skew_ms);
}

void th_runtime_check_outbox(th_runtime *runtime)
{
    runtime->outbox_count++;
}

void th_runtime_note_push_key(th_runtime *runtime)
{
    runtime->context.has_push_key = true;
}
