#include "runtime/sweep.h"

#include "runtime/internal.h"
#include "runtime/shards.h"
#include "store/identities.h"
#include "store/lobby.h"
#include "store/mail.h"
#include "store/moderation.h"
#include "store/push.h"

#define GAMES_PER_SLICE 200

typedef enum { FINISHED, LOBBIES, PLAYERS, RESTING } stage;

struct th_sweep {
    th_step step; /* the slice */
    th_runtime *runtime;
    stage stage;
    int64_t next_ms; /* of the next sweep */
    int64_t count;   /* of those that have ended */
    bool purges;
    int unfinished; /* steps */

    /* The slice's. */
    int64_t before_ms; /* what was last touched before this goes */
    th_config *config;
    bool indexes_names; /* only one node does, or two with different ICUs would undo each other */
    char *after;        /* the last id that was looked at */
    int seen;
    GArray *old; /* keys */
    bool more;
    int64_t dropped_mails;
};

th_sweep *th_sweep_new(th_runtime *runtime)
{
    th_sweep *sweep = g_new(th_sweep, 1);

    *sweep = (th_sweep){.runtime = runtime,
                        .stage = RESTING,
                        .next_ms = TH_NEVER,
                        .after = g_strdup(""),
                        .old = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    return sweep;
}

void th_sweep_free(th_sweep *sweep)
{
    g_clear_pointer(&sweep->config, th_config_unref);
    g_free(sweep->after);
    g_array_unref(sweep->old);
    g_free(sweep);
}

void th_sweep_soon(th_sweep *sweep)
{
    sweep->next_ms = INT64_MIN;
    sweep->purges = true;
}

void th_sweep_purge(th_sweep *sweep)
{
    sweep->purges = true;
}

int64_t th_sweep_count(const th_sweep *sweep)
{
    return sweep->count;
}

int64_t th_sweep_next_ms(const th_sweep *sweep)
{
    if (sweep->unfinished > 0)
        return TH_NEVER;
    return sweep->stage != RESTING || sweep->purges ? INT64_MIN : sweep->next_ms;
}

static th_status status_of(stage s)
{
    return s == FINISHED ? TH_OVER : TH_WAITING;
}

typedef struct {
    th_step step;
    th_sweep *sweep;
} pruning;

/* Spares a game that somebody is following, and one that the config names. */
static bool prune(th_step *step, th_batch *batch)
{
    const th_sweep *sweep = ((pruning *)step)->sweep;
    th_instance *instance = batch->instance;
    const th_record *record = th_instance_record(instance);

    if (th_instance_is_spared(instance) || record->status != (int)status_of(sweep->stage) ||
        record->progress.touched_ms > sweep->before_ms)
        return true;
    th_instance_log(instance, TH_INFO, "deleted, by server.%s",
                    sweep->stage == FINISHED ? "keep_finished" : "keep_lobbies");
    th_instance_delete(instance);
    return true;
}

static void finish_step(th_sweep *sweep)
{
    if (--sweep->unfinished > 0 || sweep->more)
        return;
    sweep->count += ++sweep->stage == RESTING;
    sweep->after[0] = '\0';
}

static void on_pruned(th_step *step)
{
    finish_step(((pruning *)step)->sweep);
    g_free(step);
}

static void judge(const th_listed_game *game, void *context)
{
    const th_record *record = &game->record;
    th_sweep *sweep = context;

    if (record->progress.touched_ms <= sweep->before_ms)
        g_array_append_val(sweep->old, record->key);
    g_free(sweep->after);
    sweep->after = g_strdup(record->id);
    sweep->more = ++sweep->seen == GAMES_PER_SLICE;
}

static bool find_old_games(th_step *step, th_batch *batch)
{
    th_sweep *sweep = (th_sweep *)step;
    g_autofree char *after = g_strdup(sweep->after);
    th_db *db = th_batch_begin_read(batch);

    sweep->seen = 0;
    th_db_list_games(
        db,
        &(th_game_filter){.status = (int)status_of(sweep->stage),
                          .after = after,
                          .limit = GAMES_PER_SLICE,
                          .has_no_players = sweep->stage == FINISHED &&
                                            batch->context.config->server.keeps_played},
        judge, sweep);
    return th_batch_end_read(batch);
}

static void tend_players(th_step *step, th_db *db)
{
    th_sweep *sweep = (th_sweep *)step;

    sweep->more = (sweep->indexes_names && th_db_index_names(db)) ||
                  th_db_prune_tokens(db, sweep->before_ms) ||
                  sweep->runtime->hooks.tidy(db, sweep->config, sweep->before_ms);
    if (sweep->more)
        return;
    th_db_prune_sign_ins(db, sweep->before_ms - sweep->config->accounts.keep_addresses_ms);
    th_db_prune_aborts(db, sweep->before_ms);
    th_db_prune_tickets(db, sweep->before_ms);
    th_db_prune_reports(db, sweep->before_ms);
    th_db_prune_pushes(db, sweep->before_ms);
    sweep->dropped_mails = th_db_prune_mail(db, sweep->before_ms);
}

/* A slice that fails would fail again, so its stage is left for the next sweep. */
static void on_slice_done(th_step *step)
{
    th_sweep *sweep = (th_sweep *)step;

    sweep->more &= step->ok;
    if (step->ok && sweep->dropped_mails > 0)
        th_log(&sweep->runtime->log, TH_WARNING,
               "mail: dropped %" G_GINT64_FORMAT " that could not be sent for two days",
               sweep->dropped_mails);
    sweep->dropped_mails = 0;
    for (guint i = 0; step->ok && i < sweep->old->len; i++) {
        if (!th_runtime_holds(sweep->runtime, th_shard_of(g_array_index(sweep->old, int64_t, i))))
            continue;
        pruning *p = g_new(pruning, 1);
        *p = (pruning){{prune, .done = on_pruned, .key = g_array_index(sweep->old, int64_t, i),
                        .needs = TH_NEEDS_RECORD, .priority = TH_BACKGROUND},
                       sweep};
        sweep->unfinished++;
        th_runtime_submit(sweep->runtime, &p->step);
    }
    g_array_set_size(sweep->old, 0);
    finish_step(sweep);
}

static void purge(th_step *step, th_db *db)
{
    ((th_sweep *)step)->more = th_db_purge(db);
}

static void on_purged(th_step *step)
{
    th_sweep *sweep = (th_sweep *)step;

    sweep->unfinished--;
    sweep->purges |= step->ok && sweep->more;
}

/* Hourly, or often enough that nothing outstays its time by more than a quarter. */
static int64_t interval_ms(const th_server_settings *server)
{
    int64_t interval = TH_HOUR_MS;

    if (server->keep_finished_ms)
        interval = MIN(interval, server->keep_finished_ms / 4);
    if (server->keep_lobbies_ms)
        interval = MIN(interval, server->keep_lobbies_ms / 4);
    return MAX(interval, TH_SECOND_MS / 4);
}

void th_sweep_run(th_sweep *sweep)
{
    const th_context *context = th_runtime_context(sweep->runtime);
    const th_server_settings *server = &context->config->server;
    th_time now = context->time.now;

    if (sweep->stage == RESTING && sweep->next_ms <= now.steady_ms) {
        sweep->stage = FINISHED;
        sweep->next_ms = now.steady_ms + interval_ms(server);
    }
    int64_t keep_ms[] = {server->keep_finished_ms, server->keep_lobbies_ms, 0, 0};
    while (sweep->stage < PLAYERS && keep_ms[sweep->stage] == 0) {
        sweep->stage++;
        sweep->after[0] = '\0';
    }
    sweep->before_ms = now.wall_ms - keep_ms[sweep->stage];
    g_clear_pointer(&sweep->config, th_config_unref);
    sweep->config = th_config_ref(context->config);
    sweep->indexes_names = th_runtime_holds(sweep->runtime, TH_CHORES_SHARD);
    sweep->more = false;
    if (sweep->stage < PLAYERS) {
        sweep->step = (th_step){find_old_games, .done = on_slice_done, .priority = TH_BACKGROUND};
    } else if (sweep->stage == PLAYERS) {
        sweep->step = (th_step){.write = tend_players, .done = on_slice_done};
    } else {
        sweep->step = (th_step){.write = purge, .done = on_purged};
        sweep->purges = false;
    }
    sweep->unfinished++;
    th_runtime_submit(sweep->runtime, &sweep->step);
}
