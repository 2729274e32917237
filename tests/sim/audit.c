/* What must hold of a cluster, whatever has happened to it. */
#include "cluster.h"
#include "instance/journal.h"
#include "seasons.h"
#include "sim.h"
#include "store/moderation.h"
#include "stored.h"

#include <stdio.h>
#include <string.h>

/* A node knows the database's clock to about a millisecond, and a step of it to two. */
#define TOLERANCE_MS 20

void audit_log(void *context, th_level level, const char *line)
{
    const node *n = context;
    world *w = n->world;

    if (g_getenv("TURNHOST_SIM_LOG"))
        printf("# %" G_GINT64_FORMAT " n%d %s\n", w->now_us / 1000, (int)(n - w->nodes), line);
    if (strstr(line, "halted") || (level == TH_ERROR && !strstr(line, "cannot use ")))
        world_fail(w, "the log says: %s", line);
    if (strstr(line, " ended (") &&
        !g_hash_table_add(w->ended, g_strndup(line, strcspn(line, "("))))
        world_fail(w, "a second time: %s", line);
}

static bool read_game(th_db *db, int table, th_record *record)
{
    return th_db_get_game(db, th_db_find_game(db, (char[]){(char)('0' + table), 0}), record);
}

static void end(const world *w, th_db *db)
{
    th_error error;

    if (!th_store_end(w->store, db, &error))
        world_fail(w, "%s", error.message);
}

static void on_update(th_update update G_GNUC_UNUSED, const char *game G_GNUC_UNUSED,
                      void *is_found)
{
    *(bool *)is_found = true;
}

bool audit_has_updates(const world *w)
{
    th_db *db = th_store_begin_read(w->store);
    bool is_found = false;

    th_db_list_updates(db, 0, 1, on_update, &is_found);
    end(w, db);
    return is_found;
}

void audit_deadlines(world *w)
{
    th_db *db = th_store_begin_read(w->store);

    for (int table = 0; table < TABLES; table++) {
        g_auto(th_record) record = {0};
        const th_progress *was = &w->progress[table];
        int64_t early_ms = was->deadline.steady_ms - w->now_us / 1000;
        if (!read_game(db, table, &record))
            continue;
        if (record.progress.turn < was->turn || record.progress.inputs < was->inputs)
            world_fail(w, "game %d has gone back", table);
        if (was->turn > 0 && record.progress.turn > was->turn && early_ms > TOLERANCE_MS)
            world_fail(w, "a turn of game %d has ended %d ms early", table, (int)early_ms);
        w->turns += record.progress.turn - was->turn;
        w->progress[table] = record.progress;
    }
    end(w, db);
}

void audit_shards(const world *w, const bool lost[TH_SHARDS])
{
    for (int shard = 0; shard < TH_SHARDS; shard++) {
        int holders = 0;
        for (const node *n = w->nodes; n < w->nodes + NODES; n++)
            holders +=
                n->server && !n->is_frozen && th_runtime_holds(th_server_runtime(n->server), shard);
        if (holders > 1 || (holders == 0 && lost[shard]))
            world_fail(w, "shard %d has %d holders", shard, holders);
    }
}

static bool is_current(const world *w, const stint *s)
{
    for (int i = 0; i < VISITORS; i++) {
        if (w->visitors[i].stints[s->table] == s)
            return true;
    }
    return false;
}

static char *without_names(const json_t *event)
{
    g_autoptr(GRegex) name = g_regex_new("\"v\\d+\"", 0, 0, NULL);
    g_autofree char *text = th_json_text(event ? event : json_null());

    return g_regex_replace_literal(name, text, -1, 0, "", 0, NULL);
}

/* Past events have the names of today. */
static bool is_alike(const json_t *heard, const json_t *stored)
{
    if (json_equal(heard, stored))
        return true;
    g_autofree char *then = without_names(heard);
    g_autofree char *now = without_names(stored);
    return strcmp(then, now) == 0;
}

static void check_stint(const world *w, const stint *s, const json_t *events)
{
    size_t first = 0;

    while (first < json_array_size(events) &&
           th_get_integer(json_array_get(events, first), "seq") <= s->seq)
        first++;
    for (size_t i = 0; i < json_array_size(s->events); i++) {
        if (!is_alike(json_array_get(s->events, i), json_array_get(events, first + i)))
            world_fail(w, "in game %d, a client heard %s in the place of event %d", s->table,
                       th_json_text(json_array_get(s->events, i)),
                       (int)th_get_integer(json_array_get(events, first + i), "seq"));
    }
    if (is_current(w, s) && first + json_array_size(s->events) != json_array_size(events))
        world_fail(w, "a client has stopped hearing of game %d", s->table);
}

static void check_game(const world *w, th_db *db, int table, int *counts)
{
    g_auto(th_record) record = {0};
    th_error error;
    size_t index;
    json_t *event;

    if (!read_game(db, table, &record) || !th_journal_verify(db, sim_catalog(), &record, &error))
        world_fail(w, "game %d does not replay", table);
    if (record.progress.deadline.steady_ms < w->now_us / 1000 - TOLERANCE_MS)
        world_fail(w, "game %d has missed its deadline", table);

    json_auto_t *events = stored_events(w->store, db, record.key, true);
    json_array_foreach(events, index, event) {
        if (strcmp(th_get_text(event, "type"), "chat") == 0)
            counts[g_ascii_strtoll(th_get_text(event, "text"), NULL, 10)]++;
    }
    for (guint i = 0; i < w->stints->len; i++) {
        if (((const stint *)w->stints->pdata[i])->table == table)
            check_stint(w, w->stints->pdata[i], events);
    }
}

void audit_history(world *w)
{
    g_autofree int *counts = g_new0(int, w->fates->len + 1);
    th_db *db = th_store_begin_read(w->store);

    for (int table = 0; table < TABLES; table++)
        check_game(w, db, table, counts);

    g_autofree char *fault = tournaments_audit(db, &w->rounds);
    fault = fault ? fault : g_strdup(seasons_audit(db, "t", &w->seasons));
    if (fault)
        world_fail(w, "%s", fault);
    end(w, db);
    for (guint i = 0; i < w->fates->len; i++) {
        int fate = g_array_index(w->fates, int, i);
        if (fate < 0 ? counts[i] > 1 : counts[i] != fate)
            world_fail(w, "line %u, which was %s, is stored %d times", i,
                       fate < 0 ? "not answered"
                       : fate   ? "acknowledged"
                                : "refused",
                       counts[i]);
    }
    if (audit_has_updates(w))
        world_fail(w, "a new name never reaches all of its player's games");
    for (int i = 0; i < VISITORS; i++) {
        if (w->visitors[i].request)
            world_fail(w, "%s is never answered", th_json_text(w->visitors[i].request));
    }
}
