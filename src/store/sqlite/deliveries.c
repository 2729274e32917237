#include "store/sqlite/functions.h"

char *th_sqlite_first_delivery(th_db *db, const char *hook, int64_t *id)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT id, body FROM posts WHERE hook = ? ORDER BY id LIMIT 1", "t", hook);

    if (!th_sql_next(db, rows))
        return NULL;
    *id = sqlite3_column_int64(rows, 0);
    return g_strdup(th_sql_string(rows, 1));
}

void th_sqlite_delete_delivery(th_db *db, int64_t id)
{
    th_sql_write(db, "DELETE FROM posts WHERE id = ?", "l", id);
}

int th_sqlite_trim_deliveries(th_db *db, const char *hook, int64_t before_ms, int keep)
{
    return th_sql_write(db,
                        "DELETE FROM posts WHERE hook = ?1 AND (at < ?2 OR id <= (SELECT id FROM "
                        "posts WHERE hook = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?3))",
                        "tli", hook, before_ms, keep);
}

void th_sqlite_keep_deliveries(th_db *db, const char *hooks)
{
    th_sql_write(db, "DELETE FROM posts WHERE instr(?, hook) = 0", "t", hooks);
}
