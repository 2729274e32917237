/* SQLite's own part in writing what games do, and in freeing what deleted ones took. */
#include "store/sql/tables.h"
#include "store/sqlite/bundles.h"

/* Each row may be on a page of its own. */
#define PURGED_ROWS 200

static void put_lines(th_db *db, const th_append *append)
{
    int64_t heads[TH_LOG_KINDS];

    th_chunks_add(db, append, heads);
    th_sql_write(db, "UPDATE games SET input_leaf = ?, event_leaf = ? WHERE key = ?",
                 heads[TH_INPUTS], heads[TH_EVENTS], append->key);
}

static void put_progress(th_db *db, const th_append *append)
{
    static const char *sql;
    th_value values[TH_MAX_VALUES];
    int64_t heads[TH_LOG_KINDS];
    int count = th_row_values(th_game_columns, TH_PROGRESS_COLUMNS, &append->record, values);

    th_chunks_add(db, append, heads);
    values[count++] =
        (th_value){TH_SQL_BLOB, .bytes = append->pending->str, .size = append->pending->len};
    values[count++] = th_number_value(heads[TH_INPUTS]);
    values[count++] = th_number_value(heads[TH_EVENTS]);
    values[count++] = th_number_value(append->key);
    th_sql_write_values(
        db,
        th_row_sql(
            &sql,
            "UPDATE games SET {* = ?}, pending = ?, input_leaf = ?, event_leaf = ? WHERE key = ?",
            th_game_columns, TH_PROGRESS_COLUMNS),
        values, count);
    if (append->ends_game)
        th_bundles_make(db, append->key);
}

static void forget_game(th_db *db, int64_t key)
{
    th_chunks_detach(db, key);
    th_bundles_delete(db, key);
    th_sql_write(
        db,
        "DELETE FROM scripts WHERE hash IN (SELECT hash FROM script_uses WHERE game = ?1) "
        "AND NOT EXISTS (SELECT 1 FROM script_uses WHERE hash = scripts.hash AND game != ?1)",
        key);
}

/* True if there are more to give back. */
static bool give_back_pages(th_db *db)
{
    int64_t before = th_sql_number(db, "PRAGMA freelist_count");

    if (before == 0)
        return false;
    th_sql_write(db, "PRAGMA incremental_vacuum(" G_STRINGIFY(PURGED_ROWS) ")");

    int64_t left = th_sql_number(db, "PRAGMA freelist_count");
    th_sqlite_of(db)->shrunk = left == 0;
    return left > 0 && left < before;
}

static bool purge(th_db *db)
{
    for (int rows = 0; rows < PURGED_ROWS; rows++) {
        int64_t key = th_sql_number(db, "SELECT game FROM deleted LIMIT 1");
        if (!key)
            return give_back_pages(db);
        th_sql_write(
            db, "DELETE FROM waypoints WHERE rowid = (SELECT rowid FROM waypoints WHERE game = ?)",
            key);
        int freed = sqlite3_changes(th_sqlite_of(db)->handle);
        th_sql_write(
            db, "DELETE FROM chat WHERE rowid IN (SELECT rowid FROM chat WHERE game = ? LIMIT 20)",
            key);
        freed += sqlite3_changes(th_sqlite_of(db)->handle);
        freed += th_chunks_purge(db, key);
        if (freed == 0)
            th_sql_write(db, "DELETE FROM deleted WHERE game = ?", key);
        rows += freed;
    }
    return true;
}

static int64_t get_counter(th_db *db, const char *table)
{
    return th_sql_number(db, "SELECT seq FROM sqlite_sequence WHERE name = ?", table);
}

static void set_counter(th_db *db, const char *table, int64_t value)
{
    th_sql_write(db, "DELETE FROM sqlite_sequence WHERE name = ?", table);
    th_sql_write(db, "INSERT INTO sqlite_sequence VALUES (?, ?)", table, value);
}

const th_backend th_sqlite_backend = {
    .dialect = TH_SQLITE,
    .open = th_sqlite_open,
    .close = th_sqlite_close,
    .begin = th_sqlite_begin,
    .end = th_sqlite_end,
    .read = th_sqlite_read,
    .scan = th_sqlite_scan,
    .write = th_sqlite_write,
    .next = th_sqlite_next,
    .column = th_sqlite_column,
    .release = th_sqlite_release,
    .put_lines = put_lines,
    .put_progress = put_progress,
    .read_lines = th_bundles_read_lines,
    .clear_lines = th_bundles_clear_lines,
    .forget_game = forget_game,
    .purge = purge,
    .get_counter = get_counter,
    .set_counter = set_counter,
};
