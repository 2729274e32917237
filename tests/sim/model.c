/* The model of time: each turn ends once, neither early nor never. */
#include "../support/disk.h"
#include "game/game.h"
#include "sim.h"

#include <stdio.h>
#include <string.h>

#define GRACE_MS (2 * TH_MINUTE_MS)

typedef struct {
    int64_t turn, deadline_ms;
    bool by_wall;
    int64_t grace_ms;
} listed;

sim_model *model_new(void)
{
    sim_model *m = g_new(sim_model, 1);

    *m = (sim_model){g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     g_ptr_array_new_with_free_func(g_free),
                     g_hash_table_new(NULL, NULL),
                     json_array(),
                     json_array(),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     json_object(),
                     .running = g_array_new(FALSE, FALSE, sizeof(th_record))};
    g_array_set_clear_func(m->running, (GDestroyNotify)th_record_clear);
    return m;
}

void model_free(sim_model *model)
{
    g_hash_table_unref(model->games);
    g_hash_table_unref(model->turns);
    g_ptr_array_unref(model->ends);
    g_hash_table_unref(model->fates);
    json_decref(model->told);
    json_decref(model->forecasts);
    g_hash_table_unref(model->out);
    g_hash_table_unref(model->consents);
    json_decref(model->contests);
    g_array_unref(model->running);
    g_free(model);
}

void model_log(void *context, th_level level, const char *line)
{
    sim *s = context;

    if (g_getenv("TURNHOST_SIM_LOG"))
        printf("# %" G_GINT64_FORMAT " %s\n", sim_now_ms(s), line);
    if (level == TH_ERROR && !strstr(line, "cannot use the database"))
        sim_fail(s, "the log says: %s", line);
    if (strstr(line, "rules: error"))
        sim_fail(s, "%s", line);
    contests_log(s, line);
    if (strstr(line, "can be written again"))
        model_restarted(s);
    if (strstr(line, " ended (deadline)"))
        g_ptr_array_add(s->model->ends, g_strdup(line));
}

static const sim_game *game_named(const char *id)
{
    for (const sim_game *game = sim_games; game < sim_games + GAMES; game++) {
        if (strcmp(game->name, id) == 0)
            return game;
    }
    return NULL;
}

/* 02:30 and noon in Berlin, by the rules of the EU rather than the tz database. The first is 03:30
 * on the day that it is skipped, and the earlier on the day that it repeats: both by the old time.
 */
static int64_t next_slot_ms(int64_t after_ms)
{
    for (int64_t day = after_ms / TH_DAY_MS;; day++) {
        g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(day * 86400);
        int month = g_date_time_get_month(date);
        int last_sunday =
            31 - (g_date_time_get_day_of_week(date) + 31 - g_date_time_get_day_of_month(date)) % 7;
        for (int noon = 0; noon < 2; noon++) {
            bool past = g_date_time_get_day_of_month(date) + noon > last_sunday;
            bool summer =
                (month > 3 && month < 10) || (month == 3 && past) || (month == 10 && !past);
            int64_t slot_ms = day * TH_DAY_MS + ((noon ? 660 : 90) - summer * 60) * TH_MINUTE_MS;
            if (slot_ms > after_ms)
                return slot_ms;
        }
    }
}

static void check_started(sim *s, const sim_game *game, const json_t *message)
{
    int64_t deadline_ms = th_get_integer(message, "deadline");
    int64_t at_ms = th_get_integer(message, "at");
    int64_t length_ms = deadline_ms - at_ms;
    size_t index;
    json_t *name;

    s->turns++;
    /* The grace is never longer than the turn, which may begin just before a slot. */
    s->model->grace_ms[game - sim_games] =
        game->ends == BY_SLOT ? MIN(GRACE_MS, next_slot_ms(at_ms) - at_ms) : GRACE_MS;
    /* No deadline is a pause. A reload has one of two lengths. */
    if (deadline_ms && game->ends == BY_LENGTH && length_ms != game->units * s->unit_ms &&
        length_ms != 2 * game->units * s->unit_ms)
        sim_fail(s, "a turn of %s is given %" G_GINT64_FORMAT " ms", game->name, length_ms);
    if (deadline_ms && game->ends == BY_SLOT && deadline_ms != next_slot_ms(at_ms))
        sim_fail(s, "a turn of %s does not end on the next slot", game->name);
    json_array_foreach(json_object_get(message, "waiting_for"), index, name) {
        g_autofree char *who = g_strdup_printf("%s %s", game->name, json_string_value(name));
        void *known;
        /* The next turn may have begun before the resignation, in the same pass. */
        if (g_hash_table_lookup_extended(s->model->out, who, NULL, &known) &&
            th_get_integer(message, "turn") > GPOINTER_TO_INT(known) + 1)
            sim_fail(s, "%s has resigned, and is waited for", who);
    }
}

static gboolean is_in_game(void *who, void *unused G_GNUC_UNUSED, void *name)
{
    return g_str_has_prefix(who, name);
}

/* As the webhook sender would. */
static void read_deliveries(sim *s, th_db *db)
{
    int64_t id;

    for (char *body; (body = th_db_first_delivery(db, "model", &id)); g_free(body)) {
        json_auto_t *message = json_loads(body, 0, NULL);
        const sim_game *game = game_named(th_get_text(message, "game"));
        int64_t turn = th_get_integer(message, "turn");
        th_db_delete_delivery(db, id);
        /* Its deletion may have been lost. */
        if (!game || id <= GPOINTER_TO_INT(g_hash_table_lookup(s->model->turns, "")))
            continue;
        g_hash_table_insert(s->model->turns, g_strdup(""), GINT_TO_POINTER(id));
        int64_t last = GPOINTER_TO_INT(g_hash_table_lookup(s->model->turns, game->name));
        bool started = strcmp(th_get_text(message, "event"), "turn_started") == 0;
        if (turn != last + started)
            sim_fail(s, "after turn %d of %s comes: %s", (int)last, game->name, body);
        if (started)
            check_started(s, game, message);
        if (json_object_get(message, "winners"))
            g_hash_table_foreach_remove(s->model->out, is_in_game, (char *)game->name);
        g_hash_table_insert(s->model->turns, g_strdup(game->name),
                            GINT_TO_POINTER(json_object_get(message, "winners") ? 0 : turn));
    }
}

/* With no order behind it, a deadline can only have moved for a restart. */
static void compare(const sim *s, const th_record *record, const listed *was, const listed *is,
                    bool is_idle)
{
    const sim_model *m = s->model;
    const sim_game *game = game_named(record->id);
    g_autofree char *ended =
        m->ends->len ? g_strdup_printf("%s: turn %d ended", record->id, (int)was->turn) : NULL;

    for (guint i = 0; i < m->ends->len && !m->steered; i++) {
        if (!g_str_has_prefix(m->ends->pdata[i], ended))
            continue;
        if (sim_now_ms(s) < m->up_ms + was->grace_ms && !game->ends_early)
            sim_fail(s, "%s with no grace after a restart", ended);
        if (sim_now_ms(s) < was->deadline_ms)
            sim_fail(s, "%s, %" G_GINT64_FORMAT " ms early", ended,
                     was->deadline_ms - sim_now_ms(s));
    }
    if (is->turn < was->turn)
        sim_fail(s, "%s has gone back to turn %d", record->id, (int)is->turn);
    if (is->turn > was->turn + 1 && !m->steered && !game->ends_early)
        sim_fail(s, "%s has had a burst of turns", record->id);
    if (is->turn == was->turn && is->deadline_ms != was->deadline_ms && !m->steered && !m->up_ms &&
        game->ends != BY_OTHER && !strstr(game->timer, "threshold"))
        sim_fail(s, "the deadline of %s has moved by itself", record->id);
    if (is_idle && is->deadline_ms <= sim_now_ms(s))
        sim_fail(s, "%s has missed its deadline", record->id);
    if (is_idle && m->up_ms && !m->steered && is->deadline_ms < m->up_ms + is->grace_ms &&
        game->ends != BY_OTHER && !game->ends_early)
        sim_fail(s, "%s has had no grace after a restart", record->id);
}

static void check_listed(sim *s, const th_record *record, bool is_idle)
{
    const sim_game *game = game_named(record->id);
    th_time now = {sim_now_ms(s), sim_now_ms(s) - s->model->skew_ms};
    listed is = {record->progress.turn, th_alarm_wall_ms(record->progress.deadline, now),
                 game->ends == BY_SLOT, s->model->grace_ms[game - sim_games]};
    listed *was = g_hash_table_lookup(s->model->games, &record->key);

    if (was)
        compare(s, record, was, &is, is_idle);
    g_hash_table_insert(s->model->games, g_memdup2(&record->key, sizeof record->key),
                        g_memdup2(&is, sizeof is));
}

static void keep_listed(const th_listed_game *game, void *running)
{
    if (!game_named(game->record.id))
        return;
    th_record copy = th_record_copy(&game->record);
    g_array_append_val(running, copy);
}

static void read_store(sim *s, bool checks_contests)
{
    sim_model *m = s->model;
    th_db *db = th_store_begin_write(s->environment.store, TH_WRITER_GAMES);
    th_error error;

    m->skew_ms = th_db_get_number(db, "skew");
    th_db_list_games(db, &(th_game_filter){.status = TH_RUNNING, .after = "", .limit = 1000},
                     keep_listed, g_array_set_size(m->running, 0));
    if (checks_contests)
        contests_check(s, db);
    read_deliveries(s, db);
    if (!th_store_end(s->environment.store, db, &error))
        sim_fail(s, "%s", error.message);
    m->read_after = disk_write_count();
}

/* Most passes write nothing, and reading the store after each would take most of the time. */
void model_check(sim *s, bool is_idle)
{
    sim_model *m = s->model;
    th_error error;

    if (s->faulty || !th_server_is_healthy(s->server, &error)) {
        m->steered = true;
        return;
    }
    if (m->read_after != disk_write_count() || (is_idle && m->contested))
        read_store(s, is_idle && m->contested);
    for (guint i = 0; i < m->running->len; i++)
        check_listed(s, &g_array_index(m->running, th_record, i), is_idle);
    g_ptr_array_set_size(m->ends, 0);
    if (is_idle) {
        m->contested = false;
        m->up_ms = 0;
        m->steered = false;
    }
}

void model_restarted(sim *s)
{
    s->model->up_ms = sim_now_ms(s);
    s->model->read_after = -1;
    s->model->steered = s->faulty;
    g_ptr_array_set_size(s->model->ends, 0);
}

static void shift_deadline(void *key G_GNUC_UNUSED, void *game, void *by_ms)
{
    listed *l = game;

    if (!l->by_wall && l->deadline_ms != TH_NEVER)
        l->deadline_ms += *(int64_t *)by_ms;
}

void model_clock_stepped(sim *s, int64_t by_ms)
{
    g_hash_table_foreach(s->model->games, shift_deadline, &by_ms);
}
