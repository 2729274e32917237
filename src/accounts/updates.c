#include "accounts/updates.h"

#include "store/chat.h"

#define UPDATES_AT_ONCE 16
#define RETRY_MS 5000

struct th_updater {
    th_runtime *runtime;
    th_update_sender *send;
    void *sender;
    int64_t next_ms;
    int64_t sweeps; /* as last seen */
    bool is_searching;
};

typedef struct {
    th_update update;
    char *game;
} listed;

/* The work on one player's list; or with no done, on every list in turn. */
typedef struct {
    th_step step;
    th_updater *updater;
    int64_t after; /* the list is that of the first player with a higher id */
    th_update_done *done;
    void *context;
    listed rows[UPDATES_AT_ONCE];
    int count, unfinished;
    bool has_progress;
} run;

th_updater *th_updater_new(th_runtime *runtime, th_update_sender *send, void *sender)
{
    return g_memdup2(&(th_updater){runtime, send, sender, TH_NEVER}, sizeof(th_updater));
}

static void add_row(th_update update, const char *game, void *context)
{
    run *r = context;

    if (!r->done || update.player == r->after + 1)
        r->rows[r->count++] = (listed){update, g_strdup(game)};
}

static bool read_rows(th_step *step, th_batch *batch)
{
    TH_READ(db, batch);

    th_db_list_updates(db, ((run *)step)->after, UPDATES_AT_ONCE, add_row, step);
    return true;
}

static void on_listed(th_step *step);

static void finish(run *r, bool is_done)
{
    th_updater *u = r->updater;

    if (!is_done)
        u->next_ms = MIN(u->next_ms, th_runtime_context(u->runtime)->time.now.steady_ms + RETRY_MS);
    if (r->done)
        r->done(r->context, is_done);
    else
        u->is_searching = false;
    g_free(r);
}

static void list(run *r)
{
    th_error unused;

    while (r->count > 0)
        g_free(r->rows[--r->count].game);
    r->has_progress = false;
    r->step = (th_step){read_rows, .done = on_listed};
    if (th_context_is_up(th_runtime_context(r->updater->runtime), &unused))
        th_runtime_submit(r->updater->runtime, &r->step);
    else
        finish(r, false);
}

/* A list that is stuck is passed over. */
static void on_updated(void *context, bool is_done)
{
    run *r = context;
    th_updater *u = r->updater;

    r->has_progress |= is_done;
    if (--r->unfinished > 0)
        return;
    if (!r->has_progress) {
        u->next_ms = MIN(u->next_ms, th_runtime_context(u->runtime)->time.now.steady_ms + RETRY_MS);
        r->after = r->done ? INT64_MAX - 1 : r->rows[0].update.player;
    }
    list(r);
}

/* For the row that is for a deleted player's chat, or one whose game is gone. */
static void write_row(th_step *step, th_db *db)
{
    th_update update = ((run *)step)->rows[0].update;

    if (!update.key && th_db_delete_chat_by(db, update.player))
        return;
    if (!update.key)
        th_db_forget_player(db, update.player);
    th_db_finish_update(db, update);
}

static void on_written(th_step *step)
{
    on_updated(step, step->ok);
}

static void on_listed(th_step *step)
{
    run *r = (run *)step;
    th_updater *u = r->updater;

    if (!step->ok || r->count == 0) {
        while (r->count > 0)
            g_free(r->rows[--r->count].game);
        finish(r, step->ok);
    } else if (!r->rows[0].game) {
        r->unfinished = 1;
        r->step = (th_step){.write = write_row, .done = on_written};
        th_runtime_submit(u->runtime, &r->step);
    } else {
        for (int i = 0; i < r->count && r->rows[i].game; i++, r->unfinished++)
            u->send(u->sender, r->rows[i].update, r->rows[i].game, on_updated, r);
    }
}

void th_updater_run(th_updater *updater, int64_t player, th_update_done *done, void *context)
{
    list(g_memdup2(&(run){.updater = updater, player - 1, done, context}, sizeof(run)));
}

void th_updater_wake(th_updater *updater)
{
    updater->next_ms = INT64_MIN;
}

int64_t th_updater_next_ms(const th_updater *updater)
{
    if (updater->is_searching)
        return TH_NEVER;
    return updater->sweeps == th_runtime_sweep_count(updater->runtime) ? updater->next_ms
                                                                       : INT64_MIN;
}

void th_updater_pass(th_updater *updater)
{
    if (th_updater_next_ms(updater) > th_runtime_context(updater->runtime)->time.now.steady_ms)
        return;
    updater->next_ms = TH_NEVER;
    updater->sweeps = th_runtime_sweep_count(updater->runtime);
    updater->is_searching = true;
    th_updater_run(updater, 1, NULL, NULL);
}
