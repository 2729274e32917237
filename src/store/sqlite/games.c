/* Finding and listing games, and the config's entries. */
#include "store/sqlite/functions.h"

#define COLUMNS                                                                                    \
    "key, id, title, ruleset, password, status, creator, previous, turn, seq, inputs, boot, "      \
    "free, paused, touched, deadline_wall, deadline_steady, alarm_wall, alarm_steady, fault, "     \
    "entry, charging, unmarked"
#define COLUMN_COUNT 23

#define LIST                                                                                       \
    "SELECT " COLUMNS ", pending, (SELECT max(abs(seat)) FROM seats WHERE player = ?1 AND game = " \
    "key), (SELECT group_concat(name, char(10)) FROM (SELECT name FROM seats "                     \
    "WHERE game = key AND seat > 0 ORDER BY seat LIMIT " G_STRINGIFY(                              \
        TH_LISTED_PLAYERS) ")), (SELECT coalesce(summary, body) FROM results "                     \
                           "WHERE game = key) FROM games "
#define PAGE " id > ?3 ORDER BY id LIMIT ?4"

static th_alarm read_alarm(th_rows *rows, int column)
{
    return (th_alarm){sqlite3_column_int64(rows, column), sqlite3_column_int64(rows, column + 1)};
}

static char *optional_text(th_rows *rows, int column)
{
    return th_sql_text(rows, column) ? g_utf8_make_valid(th_sql_text(rows, column), -1) : NULL;
}

static bool next_record(th_db *db, th_rows *rows, th_record *record)
{
    if (!th_sql_next(db, rows))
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
        .progress.is_charging = sqlite3_column_int(rows, 21),
        .progress.unmarked = sqlite3_column_int64(rows, 22),
    };
    return true;
}

int64_t th_sqlite_find_game(th_db *db, const char *id)
{
    return th_sql_number(db, "SELECT key FROM games WHERE id = ?", "t", id);
}

int64_t th_sqlite_last_key(th_db *db)
{
    return th_sql_number(db, "SELECT seq FROM sqlite_sequence WHERE name = 'games'", "");
}

bool th_sqlite_get_game(th_db *db, int64_t key, th_record *record)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT " COLUMNS ", (SELECT name FROM players WHERE players.id = creator), (SELECT id "
        "FROM games p WHERE p.key = games.previous) FROM games WHERE key = ?",
        "l", key);

    if (!next_record(db, rows, record))
        return false;
    record->creator_name = optional_text(rows, COLUMN_COUNT);
    record->previous_id = optional_text(rows, COLUMN_COUNT + 1);
    return true;
}

/* Neither index has the games that are over. */
int th_sqlite_count_games_of(th_db *db, int64_t player, int64_t except)
{
    return (int)th_sql_number(
        db,
        "SELECT count(*) FROM games WHERE +status < 2 AND key != ?2 AND key IN "
        "(SELECT game FROM seats INDEXED BY seats_alive WHERE player = ?1 AND alive UNION "
        "SELECT key FROM games INDEXED BY games_unfinished WHERE creator = ?1 AND status < 2 AND "
        "NOT EXISTS (SELECT 1 FROM seats WHERE player = ?1 AND game = key AND seat >= 0 AND NOT "
        "alive))",
        "ll", player, except);
}

int64_t th_sqlite_count_games(th_db *db, int status)
{
    return th_sql_number(db, "SELECT count(*) FROM games WHERE status = ?", "i", status);
}

void th_sqlite_list_games(th_db *db, const th_game_filter *filter, th_each_game *each,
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

    g_autoptr(th_rows) rows =
        th_sql_read(db, sql, "liti", filter->player, filter->status, filter->after, filter->limit);
    for (th_record record; next_record(db, rows, &record); th_record_clear(&record)) {
        const unsigned char *pending = sqlite3_column_blob(rows, COLUMN_COUNT);
        int seat = sqlite3_column_int(rows, COLUMN_COUNT + 1);
        record.players = optional_text(rows, COLUMN_COUNT + 2);
        record.result = optional_text(rows, COLUMN_COUNT + 3);
        each(&record, seat,
             seat > 0 && seat / 8 < sqlite3_column_bytes(rows, COLUMN_COUNT) &&
                 pending[seat / 8] >> seat % 8 & 1,
             context);
    }
}

void th_sqlite_list_alarms(th_db *db, th_each_alarm *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db,
                                          "SELECT key, alarm_wall, alarm_steady, charging FROM "
                                          "games WHERE min(alarm_wall, alarm_steady) < ?",
                                          "l", TH_NEVER);

    while (th_sql_next(db, rows))
        each(sqlite3_column_int64(rows, 0), read_alarm(rows, 1), sqlite3_column_int(rows, 3),
             context);
}

bool th_sqlite_is_any_game_charging(th_db *db)
{
    return th_sql_number(db, "SELECT 1 FROM games WHERE charging LIMIT 1", "");
}

char *th_sqlite_get_entry(th_db *db, const char *name, bool *applied)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT body, applied FROM entries WHERE name = ?", "t", name);
    bool found = th_sql_next(db, rows);

    if (applied)
        *applied = found && sqlite3_column_int(rows, 1);
    return found ? g_strdup(th_sql_string(rows, 0)) : NULL;
}

void th_sqlite_delete_entry(th_db *db, const char *name)
{
    th_sql_write(db, "DELETE FROM entries WHERE name = ?", "t", name);
}

void th_sqlite_list_entries(th_db *db, th_each_text *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db, "SELECT name FROM entries", "");

    while (th_sql_next(db, rows))
        each(th_sql_string(rows, 0), NULL, context);
}
