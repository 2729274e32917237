#include "lobby/director.h"

#include "lobby/board_games.h"
#include "lobby/entrants.h"
#include "lobby/plan.h"
#include "lobby/scoring.h"
#include "runtime/shards.h"

#define LEAST_GAP_MS 25
#define RETRY_MS 1000
#define MAX_ORDERS_AT_ONCE 32

/* Another node's word of a change is lost with its link. */
#define SHARED_POLL_MS 2000

/* What a review has found. */
typedef struct {
    int64_t starting; /* a tournament whose time has come, or 0 */
    th_field *field;  /* NULL if no other is listed */
    GArray *ids;      /* its rows in the list */
    GArray *boards;   /* that are to be stored with it; NULL if it has not changed */
    GQueue orders;
    th_error problem;
    bool is_stored;
} review;

typedef struct {
    void (*resume)(void *context);
    void *context;
} waiter;

struct th_director {
    th_step step;
    th_runtime *runtime;
    th_logger log;
    th_director_hooks hooks;
    int64_t next_ms, began_ms, release_ms;
    int64_t starts_ms; /* Unix time of the next start, as last read */
    GArray *waiters;
    GHashTable *problems; /* "ID: MESSAGE" that the log has had */

    /* The pass's, which goes through the listed tournaments by their keys. */
    bool is_busy, has_failed;
    th_config *config;
    int64_t after;
    review review;
    int unfinished; /* orders */
};

th_director *th_director_new(th_runtime *runtime, th_logger log, th_director_hooks hooks)
{
    return g_memdup2(&(th_director){.runtime = runtime,
                                    log,
                                    hooks,
                                    TH_NEVER,
                                    0,
                                    TH_NEVER,
                                    TH_NEVER,
                                    g_array_new(FALSE, FALSE, sizeof(waiter)),
                                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)},
                     sizeof(th_director));
}

static void clear_review(th_director *d)
{
    g_clear_pointer(&d->review.field, th_field_free);
    g_clear_pointer(&d->review.ids, g_array_unref);
    g_clear_pointer(&d->review.boards, g_array_unref);
    g_queue_clear_full(&d->review.orders, (GDestroyNotify)json_decref);
    g_clear_pointer(&d->config, th_config_unref);
    d->review = (review){0};
}

void th_director_free(th_director *director)
{
    clear_review(director);
    g_array_unref(director->waiters);
    g_hash_table_unref(director->problems);
    g_free(director);
}

static th_time now_of(const th_director *d)
{
    return th_runtime_context(d->runtime)->time.now;
}

static bool is_in_charge(const th_director *d)
{
    th_error unused;

    return th_context_is_up(th_runtime_context(d->runtime), &unused) &&
           th_runtime_holds(d->runtime, TH_CHORES_SHARD);
}

void th_director_wake(th_director *d)
{
    d->next_ms = MIN(d->next_ms, d->began_ms + LEAST_GAP_MS);
}

static void list_orders(review *r, const GArray *boards)
{
    for (guint i = 0; i < boards->len; i++) {
        const th_board *board = &g_array_index(boards, th_board, i);
        bool counts = !board->is_dropped && !r->field->tournament.is_cancelled;
        if (!board->has_ended && counts == !board->game)
            g_queue_push_tail(&r->orders, th_board_order(r->field, board));
    }
}

static void think(review *r, const th_config *config)
{
    th_tournament *t = &r->field->tournament;
    const json_t *preset = json_object_get(config->presets, t->preset);
    th_tournament before = *t;

    if (t->status != TH_WAITING && !t->is_cancelled)
        r->boards = th_plan_tournament(r->field, json_object_get(preset, "teams"));
    if (r->boards && r->boards->len == 0 && t->status == before.status && t->round == before.round)
        g_clear_pointer(&r->boards, g_array_unref);
    if (r->boards)
        return;
    list_orders(r, r->field->boards);
    list_orders(r, r->field->dropped);
    if (r->orders.length > 0 && !t->is_cancelled)
        th_tournament_check_preset(t, preset, &r->problem);
}

static bool read_review(th_step *step, th_batch *batch)
{
    th_director *d = (th_director *)step;
    review *r = &d->review;
    th_db *db = th_batch_begin_read(batch);
    int64_t starts_ms;
    int64_t first = th_db_next_start(db, &starts_ms);
    int64_t key = th_db_next_review(db, d->after, r->ids);

    r->starting = starts_ms <= step->arrived.wall_ms ? first : 0;
    r->field = key && !r->starting ? th_field_read(db, key) : NULL;
    if (!th_batch_end_read(batch))
        return false;
    d->starts_ms = starts_ms;
    if (r->field)
        think(r, d->config);
    return true;
}

/* One that cannot start when its time comes is cancelled. */
static void write_start(th_step *step, th_db *db)
{
    th_director *d = (th_director *)step;
    review *r = &d->review;
    th_error unused;

    g_clear_pointer(&r->field, th_field_free);
    r->problem.reason = TH_OK;
    if (!th_standings_update(db, d->config, step->arrived.wall_ms))
        r->field = th_field_read(db, r->starting);
    r->is_stored = r->field && r->field->tournament.status == TH_WAITING;
    if (r->is_stored && !th_tournament_start(db, d->config, &r->field->tournament, &r->problem))
        th_tournament_cancel(db, d->config, &r->field->tournament, step->arrived.wall_ms, &unused);
}

static void write_boards(th_step *step, th_db *db)
{
    th_director *d = (th_director *)step;
    review *r = &d->review;
    th_tournament planned = r->field->tournament;
    g_auto(th_tournament) stored = {0};

    r->is_stored =
        th_db_get_tournament(db, planned.key, &stored) && stored.revision == planned.revision;
    if (!r->is_stored)
        return;
    th_db_put_tournament(db, &planned);
    for (guint i = 0; i < r->boards->len; i++) {
        const th_board *board = &g_array_index(r->boards, th_board, i);
        th_db_put_board(db, planned.key, board);
        if (board->count == 1 && !board->is_dropped)
            th_tournament_tell(
                db, d->config, &planned,
                (th_mail){0, board->seats[0].player, TH_MAIL_BYE, .at_ms = step->arrived.wall_ms});
    }
}

static void write_end(th_step *step, th_db *db)
{
    th_db_end_reviews(db, ((th_director *)step)->review.ids);
}

static void tell_of_boards(th_director *d)
{
    const th_tournament *t = &d->review.field->tournament;

    th_log(&d->log, TH_INFO, "tournament %s: %s round %d", t->id,
           t->status == TH_OVER ? "over after" : "in", t->round);
    for (guint i = 0; i < d->review.boards->len; i++) {
        const th_board *board = &g_array_index(d->review.boards, th_board, i);
        if (board->count == 1 && !board->is_dropped)
            d->hooks.tell(
                d->hooks.context, board->seats[0].player, "tournament.paired",
                json_pack("{ss si sn}", "tournament", t->id, "round", board->round, "game"));
    }
}

static void on_read(th_step *step);

static void finish_pass(th_director *d, bool has_failed)
{
    clear_review(d);
    d->is_busy = false;
    if (has_failed || d->has_failed)
        d->next_ms = MIN(d->next_ms, now_of(d).steady_ms + RETRY_MS);
    if (has_failed)
        d->starts_ms = TH_NEVER;
    if (th_store_is_shared(th_runtime_context(d->runtime)->store))
        d->next_ms = MIN(d->next_ms, now_of(d).steady_ms + SHARED_POLL_MS);
}

/* Reviews the next tournament; or with stays, the same one again. */
static void go_on(th_director *d, bool stays)
{
    if (!stays)
        d->after = d->review.field->tournament.key;
    clear_review(d);
    if (!is_in_charge(d)) {
        finish_pass(d, true);
        return;
    }
    d->config = th_config_ref(th_runtime_context(d->runtime)->config);
    d->review.ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    d->step = (th_step){read_review, .done = on_read, .priority = TH_NORMAL};
    th_runtime_submit(d->runtime, &d->step);
}

static void on_written(th_step *step)
{
    th_director *d = (th_director *)step;
    const review *r = &d->review;

    if (!step->ok) {
        finish_pass(d, true);
        return;
    }
    if (r->is_stored && r->starting && r->problem.reason != TH_OK)
        th_log(&d->log, TH_WARNING, "tournament %s: cancelled, since it cannot start: %s",
               r->field->tournament.id, r->problem.message);
    else if (r->is_stored && r->boards)
        tell_of_boards(d);
    /* A review follows each commit that leaves a tournament's news. */
    th_runtime_count_outbox(d->runtime);
    d->after = r->starting ? 0 : d->after;
    go_on(d, r->starting || r->boards);
}

/* The tournament stays listed, so it is tried again. */
static void put_off(th_director *d)
{
    const review *r = &d->review;
    char *line = g_strdup_printf("%s: cannot make its games yet: %s", r->field->tournament.id,
                                 r->problem.message);

    if (g_hash_table_add(d->problems, line))
        th_log(&d->log, TH_WARNING, "tournament %s", line);
    d->has_failed = true;
    go_on(d, false);
}

static void send_orders(th_director *d)
{
    review *r = &d->review;

    while (r->problem.reason == TH_OK && r->orders.length > 0 && is_in_charge(d) &&
           d->unfinished < MAX_ORDERS_AT_ONCE) {
        d->unfinished++;
        d->hooks.send(d->hooks.context, g_queue_pop_head(&r->orders));
    }
    if (d->unfinished == 0 && r->problem.reason != TH_OK)
        put_off(d);
    else if (d->unfinished == 0)
        go_on(d, true);
}

void th_director_done(th_director *d, const th_error *error)
{
    d->unfinished--;
    if (error)
        d->review.problem = *error;
    send_orders(d);
}

static void on_read(th_step *step)
{
    th_director *d = (th_director *)step;
    const review *r = &d->review;

    if (!step->ok || (!r->field && !r->starting)) {
        finish_pass(d, !step->ok);
    } else if (r->field && r->orders.length > 0) {
        send_orders(d);
    } else {
        d->step = (th_step){.write = r->starting ? write_start
                                     : r->boards ? write_boards
                                                 : write_end,
                            .done = on_written};
        th_runtime_submit(d->runtime, &d->step);
    }
}

static int64_t next_pass_ms(const th_director *d)
{
    if (d->is_busy || !is_in_charge(d))
        return TH_NEVER;
    if (d->starts_ms == TH_NEVER)
        return d->next_ms;
    return MIN(d->next_ms, d->starts_ms - now_of(d).wall_ms + now_of(d).steady_ms);
}

int64_t th_director_next_ms(const th_director *d)
{
    int64_t pass_ms = next_pass_ms(d);

    return MIN(pass_ms, d->release_ms);
}

void th_director_wait(th_director *d, void (*resume)(void *context), void *context)
{
    g_array_append_vals(d->waiters, &(waiter){resume, context}, 1);
    d->release_ms = MIN(d->release_ms, now_of(d).steady_ms + LEAST_GAP_MS);
}

void th_director_release(th_director *d)
{
    gsize count;
    g_autofree waiter *waiters = g_array_steal(d->waiters, &count);

    d->release_ms = TH_NEVER;
    for (gsize i = 0; i < count; i++)
        waiters[i].resume(waiters[i].context);
}

void th_director_pass(th_director *d)
{
    if (d->release_ms <= now_of(d).steady_ms)
        th_director_release(d);
    if (next_pass_ms(d) > now_of(d).steady_ms)
        return;
    d->began_ms = now_of(d).steady_ms;
    d->next_ms = TH_NEVER;
    d->after = 0;
    d->is_busy = true;
    d->has_failed = false;
    go_on(d, true);
}
