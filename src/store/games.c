#include "store/games.h"

#include "store/internal.h"

/* Each row may be on a page of its own. */
#define PURGE_BATCH 200

#define COLUMNS                                                                                    \
    "key, id, title, ruleset, password, status, creator, previous, turn, seq, inputs, boot, "      \
    "free, paused, touched, deadline_wall, deadline_steady, alarm_wall, alarm_steady, fault, "     \
    "entry"
#define COLUMN_COUNT 21

#define LIST                                                                                       \
    "SELECT " COLUMNS                                                                              \
    ", pending, (SELECT abs(seat) FROM seats WHERE player = ?1 AND game = key) FROM games "
#define PAGE " id > ?3 ORDER BY id LIMIT ?4"

void th_record_clear(th_record *record)
{
    g_free(record->id);
    g_free(record->title);
    g_free(record->ruleset);
    g_free(record->password);
    g_free(record->fault);
    g_free(record->entry);
    *record = (th_record){0};
}

static th_alarm read_alarm(th_rows *rows, int column)
{
    return (th_alarm){sqlite3_column_int64(rows, column), sqlite3_column_int64(rows, column + 1)};
}

static char *optional_text(th_rows *rows, int column)
{
    return th_sql_text(rows, column) ? g_utf8_make_valid(th_sql_text(rows, column), -1) : NULL;
}

static bool next_record(th_store *store, th_rows *rows, th_record *record)
{
    if (!th_sql_next(store, rows))
        return false;
    *record = (th_record){
        .key = sqlite3_column_int64(rows, 0),
        .id = g_utf8_make_valid(th_sql_string(rows, 1), -1),
        .title = g_utf8_make_valid(th_sql_string(rows, 2), -1),
        .ruleset = g_utf8_make_valid(th_sql_string(rows, 3), -1),
        .password = g_strdup(th_sql_text(rows, 4)),
        .status = sqlite3_column_int(rows, 5),
        .creator = sqlite3_column_int64(rows, 6),
        .previous = sqlite3_column_int64(rows, 7),
        .progress.turn = sqlite3_column_int64(rows, 8),
        .progress.seq = sqlite3_column_int64(rows, 9),
        .progress.inputs = sqlite3_column_int64(rows, 10),
        .progress.boot = sqlite3_column_int64(rows, 11),
        .progress.free = sqlite3_column_int(rows, 12),
        .progress.paused = sqlite3_column_int(rows, 13),
        .progress.touched_ms = sqlite3_column_int64(rows, 14),
        .progress.deadline = read_alarm(rows, 15),
        .progress.alarm = read_alarm(rows, 17),
        .fault = optional_text(rows, 19),
        .entry = optional_text(rows, 20),
    };
    return true;
}

int64_t th_store_game_key(th_store *store, const char *id)
{
    return th_sql_number(store, "SELECT key FROM games WHERE id = ?", "t", id);
}

bool th_store_get_game(th_store *store, int64_t key, th_record *record)
{
    g_autoptr(th_rows) rows =
        th_sql_read(store, "SELECT " COLUMNS " FROM games WHERE key = ?", "l", key);

    return next_record(store, rows, record);
}

int64_t th_store_add_game(th_store *store, const char *id)
{
    return th_sql_write(store, "INSERT INTO games (id) VALUES (?)", "t", id)
               ? sqlite3_last_insert_rowid(store->db)
               : 0;
}

void th_store_put_game(th_store *store, const th_record *record)
{
    th_sql_write(store,
                 "UPDATE games SET id = ?, title = ?, ruleset = ?, password = ?, status = ?, "
                 "creator = ?, previous = ?, fault = ?, entry = ? WHERE key = ?",
                 "ttttillttl", record->id, record->title, record->ruleset, record->password,
                 record->status, record->creator, record->previous, record->fault, record->entry,
                 record->key);
}

void th_store_put_progress(th_store *store, int64_t key, const th_progress *progress,
                           const void *pending, size_t size)
{
    th_sql_write(store,
                 "UPDATE games SET turn = ?, seq = ?, inputs = ?, boot = ?, free = ?, paused = ?, "
                 "touched = ?, "
                 "deadline_wall = ?, deadline_steady = ?, alarm_wall = ?, alarm_steady = ?, "
                 "pending = ? WHERE key = ?",
                 "lllliilllllbl", progress->turn, progress->seq, progress->inputs, progress->boot,
                 progress->free, progress->paused, progress->touched_ms, progress->deadline.wall_ms,
                 progress->deadline.steady_ms, progress->alarm.wall_ms, progress->alarm.steady_ms,
                 pending, size, key);
}

void th_store_put_seat(th_store *store, int64_t key, int seat, int64_t player, bool alive)
{
    if (player)
        th_sql_write(store, "REPLACE INTO seats VALUES (?, ?, ?, ?)", "gili", key, seat, player,
                     alive);
    else
        th_sql_write(store, "DELETE FROM seats WHERE game = ? AND seat = ?", "gi", key, seat);
}

void th_store_clear_seats(th_store *store, int64_t key)
{
    th_sql_write(store, "DELETE FROM seats WHERE game = ?", "g", key);
}

int th_store_count_games_of(th_store *store, int64_t player, unsigned statuses, int64_t except)
{
    return (int)th_sql_number(
        store,
        "SELECT count(*) FROM games WHERE ?2 >> status & 1 AND key != ?3 AND key IN "
        "(SELECT game FROM seats WHERE player = ?1 AND alive UNION SELECT key FROM games WHERE "
        "creator = ?1)",
        "lil", player, (int)statuses, except);
}

int64_t th_store_count_games(th_store *store, int status)
{
    return th_sql_number(store, "SELECT count(*) FROM games WHERE status = ?", "i", status);
}

void th_store_list_games(th_store *store, const th_game_filter *filter, th_each_game *each,
                         void *context)
{
    /* Three texts, so that each gets the index that suits it. */
    const char *sql = LIST "WHERE" PAGE;

    if (filter->mine)
        sql = LIST "WHERE key IN (SELECT game FROM seats WHERE player = ?1 UNION SELECT key FROM "
                   "games WHERE creator = ?1) "
                   "AND (?2 < 0 OR status = ?2) AND +id > ?3 ORDER BY +id LIMIT ?4";
    else if (filter->status != TH_ANY_STATUS)
        sql = LIST "WHERE status = ?2 AND" PAGE;

    g_autoptr(th_rows) rows = th_sql_read(store, sql, "liti", filter->player, filter->status,
                                          filter->after, filter->limit);
    for (th_record record; next_record(store, rows, &record); th_record_clear(&record)) {
        const unsigned char *pending = sqlite3_column_blob(rows, COLUMN_COUNT);
        int seat = sqlite3_column_int(rows, COLUMN_COUNT + 1);
        each(&record, seat,
             seat > 0 && seat / 8 < sqlite3_column_bytes(rows, COLUMN_COUNT) &&
                 pending[seat / 8] >> seat % 8 & 1,
             context);
    }
}

void th_store_list_alarms(th_store *store, void (*each)(int64_t key, th_alarm alarm, void *context),
                          void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        store,
        "SELECT key, alarm_wall, alarm_steady FROM games WHERE min(alarm_wall, alarm_steady) < ?",
        "l", TH_NEVER);

    while (th_sql_next(store, rows))
        each(sqlite3_column_int64(rows, 0), read_alarm(rows, 1), context);
}

void th_store_delete_game(th_store *store, int64_t key)
{
    th_sql_write(store, "DELETE FROM games WHERE key = ?", "l", key);
    th_sql_write(store, "DELETE FROM snapshots WHERE game = ?", "g", key);
    th_sql_write(store, "REPLACE INTO deleted VALUES (?)", "l", key);
    th_sql_write(store, "DELETE FROM saves WHERE owner = ?", "l", -key);
    th_store_clear_seats(store, key);
}

bool th_store_purge(th_store *store)
{
    for (int rows = 0; rows < PURGE_BATCH; rows++) {
        int64_t key = th_sql_number(store, "SELECT game FROM deleted LIMIT 1", "");
        if (!key)
            return false;
        int freed = th_strands_shorten(store, key);
        if (freed == 0)
            th_sql_write(store, "DELETE FROM deleted WHERE game = ?", "l", key);
        rows += freed;
    }
    return true;
}

char *th_store_get_entry(th_store *store, const char *name, bool *applied)
{
    g_autoptr(th_rows) rows =
        th_sql_read(store, "SELECT body, applied FROM entries WHERE name = ?", "t", name);
    bool found = th_sql_next(store, rows);

    if (applied)
        *applied = found && sqlite3_column_int(rows, 1);
    return found ? g_strdup(th_sql_string(rows, 0)) : NULL;
}

void th_store_put_entry(th_store *store, const char *name, const char *body, bool applied)
{
    th_sql_write(store, "REPLACE INTO entries VALUES (?, ?, ?)", "tti", name, body, applied);
}

void th_store_delete_entry(th_store *store, const char *name)
{
    th_sql_write(store, "DELETE FROM entries WHERE name = ?", "t", name);
}

GPtrArray *th_store_list_entries(th_store *store)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(th_rows) rows = th_sql_read(store, "SELECT name FROM entries", "");

    while (th_sql_next(store, rows))
        g_ptr_array_add(names, g_strdup(th_sql_string(rows, 0)));
    return names;
}
