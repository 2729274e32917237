#include "store/posts.h"

#include "store/internal.h"

void th_store_add_post(th_store *store, const char *hook, int64_t at_ms, const char *body)
{
    th_sql_write(store, "INSERT INTO posts (hook, at, body) VALUES (?, ?, ?)", "tlt", hook, at_ms,
                 body);
}

char *th_store_first_post(th_store *store, const char *hook, int64_t *id)
{
    g_autoptr(th_rows) rows = th_sql_read(
        store, "SELECT id, body FROM posts WHERE hook = ? ORDER BY id LIMIT 1", "t", hook);

    if (!th_sql_next(store, rows))
        return NULL;
    *id = sqlite3_column_int64(rows, 0);
    return g_strdup(th_sql_string(rows, 1));
}

void th_store_delete_post(th_store *store, int64_t id)
{
    th_sql_write(store, "DELETE FROM posts WHERE id = ?", "l", id);
}

int th_store_trim_posts(th_store *store, const char *hook, int64_t before_ms, int keep)
{
    return th_sql_write(store,
                        "DELETE FROM posts WHERE hook = ?1 AND (at < ?2 OR id <= (SELECT id FROM "
                        "posts WHERE hook = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?3))",
                        "tli", hook, before_ms, keep);
}

void th_store_keep_posts(th_store *store, const char *hooks)
{
    th_sql_write(store, "DELETE FROM posts WHERE instr(?, hook) = 0", "t", hooks);
}
