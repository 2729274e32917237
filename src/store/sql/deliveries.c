#include "store/sql/sql.h"

void th_db_put_delivery(th_db *db, const char *hook, int64_t at_ms, const char *body)
{
    th_sql_write(db, "INSERT INTO posts (hook, at, body) VALUES (?, ?, ?)", hook, at_ms, body);
}

char *th_db_first_delivery(th_db *db, const char *hook, int64_t *id)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT id, body FROM posts WHERE hook = ? ORDER BY id LIMIT 1", hook);

    if (!th_sql_next(rows))
        return NULL;
    *id = th_sql_integer(rows, 0);
    return g_strdup(th_sql_string(rows, 1));
}

void th_db_delete_delivery(th_db *db, int64_t id)
{
    th_sql_write(db, "DELETE FROM posts WHERE id = ?", id);
}

#define STALE                                                                                      \
    "FROM posts WHERE hook = ?1 AND (at < ?2 OR id <= (SELECT id FROM posts WHERE hook = ?1 "      \
    "ORDER BY id DESC LIMIT 1 OFFSET ?3))"

int th_db_trim_deliveries(th_db *db, const char *hook, int64_t before_ms, int keep)
{
    int count = (int)th_sql_number(db, "SELECT count(*) " STALE, hook, before_ms, keep);

    if (count > 0)
        th_sql_write(db, "DELETE " STALE, hook, before_ms, keep);
    return count;
}

/* No server stores a hundred in each millisecond. */
void th_db_skip_delivery_ids(th_db *db, int64_t now_ms)
{
    if (db->backend->get_counter(db, "posts") < now_ms * 100)
        db->backend->set_counter(db, "posts", now_ms * 100);
}

int64_t th_db_count_deliveries(th_db *db)
{
    return th_sql_number(db, "SELECT count(*) FROM posts");
}

void th_db_keep_deliveries(th_db *db, const char *hooks)
{
    th_sql_write(db, "DELETE FROM posts WHERE ? NOT LIKE '%' || hook || '%'", hooks);
}
