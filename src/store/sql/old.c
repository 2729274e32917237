#include "store/old.h"

#include "base/hash.h"
#include "store/sql/sql.h"

bool th_db_next_unconverted(th_db *db, int64_t *id)
{
    g_autoptr(th_rows) rows = th_sql_read(db, "SELECT id FROM unconverted ORDER BY id LIMIT 1");
    bool is_left = th_sql_next(rows);

    *id = is_left ? th_sql_integer(rows, 0) : 0;
    return is_left;
}

int64_t th_db_count_unconverted(th_db *db)
{
    return th_sql_number(db, "SELECT count(*) FROM unconverted");
}

void th_db_set_converted(th_db *db, int64_t id)
{
    th_sql_write(db, "DELETE FROM unconverted WHERE id = ?", id);
    th_sql_write(db, "DELETE FROM mentions WHERE game = ?", id);
    db->erases = true;
}

void th_db_list_mentions(th_db *db, int64_t key, th_each_name *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    "SELECT player, name FROM mentions WHERE game = ?1 UNION SELECT p.id, name "
                    "FROM games JOIN players p ON p.id = creator WHERE key = ?1",
                    key);

    while (th_sql_next(rows))
        each(th_sql_integer(rows, 0), th_sql_string(rows, 1), context);
}

void th_db_replace_logs(th_db *db, const th_append *append)
{
    db->backend->clear_lines(db, append->key);
    db->backend->put_lines(db, append);
}

/* Reads the text after a number, and moves the number on. NULL if there is none. */
static char *next_text(th_db *db, const char *sql, int64_t key, int64_t *number)
{
    g_autoptr(th_rows) rows = th_sql_read(db, sql, key, *number);

    if (!th_sql_next(rows))
        return NULL;
    *number = th_sql_integer(rows, 0);
    return g_strdup(th_sql_string(rows, 1));
}

#define PAGES(table)                                                                               \
    {                                                                                              \
        "SELECT number, body FROM " table                                                          \
        " WHERE game = ? AND number > ? AND body NOTNULL ORDER BY number LIMIT 1",                 \
            "UPDATE " table " SET digest = ?, body = ? WHERE game = ? AND number = ?"              \
    }

void th_db_rewrite_snapshots(th_db *db, int64_t key, th_rewrite *rewrite, void *context)
{
    static const char *const statements[][2] = {PAGES("waypoints"), PAGES("snapshots")};

    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        int64_t number = -1;

        for (char *old; (old = next_text(db, statements[i][0], key, &number)); g_free(old)) {
            g_autofree char *body = rewrite(old, number, context);

            if (body)
                th_sql_write(db, statements[i][1], (int64_t)th_hash_text(TH_HASH_START, body), body,
                             key, number);
        }
    }
}

void th_db_rewrite_saves(th_db *db, int64_t owner, th_rewrite *rewrite, void *context)
{
    static const char next[] = "SELECT min(name) FROM saves WHERE owner = ? AND name > ?";

    for (char *name = th_sql_copy(db, next, owner, ""); name;) {
        g_autofree char *own = name;
        g_autofree char *old = th_db_get_save(db, owner, own);
        g_autofree char *body = old ? rewrite(old, 0, context) : NULL;

        if (body)
            th_sql_write(db, "UPDATE saves SET body = ? WHERE owner = ? AND name = ?", body, owner,
                         own);
        name = th_sql_copy(db, next, owner, own);
    }
}

void th_db_rewrite_reports(th_db *db, th_rewrite *rewrite, void *context)
{
    int64_t id = 0;

    for (char *old; (old = next_text(db,
                                     "SELECT id, line FROM reports WHERE author != ? AND id > ? "
                                     "AND line NOTNULL ORDER BY id LIMIT 1",
                                     0, &id));
         g_free(old)) {
        g_autofree char *line =
            rewrite(old, th_sql_number(db, "SELECT author FROM reports WHERE id = ?", id), context);

        if (line)
            th_sql_write(db, "UPDATE reports SET line = ? WHERE id = ?", line, id);
    }
}

void th_db_rewrite_result(th_db *db, int64_t number, th_rewrite *rewrite, void *context)
{
    g_autofree char *old_body =
        th_sql_copy(db, "SELECT body FROM results WHERE number = ?", number);
    g_autofree char *old_summary =
        th_sql_copy(db, "SELECT summary FROM results WHERE number = ?", number);
    g_autofree char *body = old_body ? rewrite(old_body, number, context) : NULL;
    g_autofree char *summary = old_summary ? rewrite(old_summary, number, context) : NULL;

    if (body)
        th_sql_write(db, "UPDATE results SET body = ?, summary = ? WHERE number = ?", body, summary,
                     number);
}

void th_db_list_result_players(th_db *db, int64_t number, GHashTable *by_seat)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT seat, player FROM result_seats WHERE result = ?", number);

    while (th_sql_next(rows))
        g_hash_table_insert(by_seat, GINT_TO_POINTER(th_sql_integer(rows, 0)),
                            g_memdup2(&(int64_t){th_sql_integer(rows, 1)}, sizeof(int64_t)));
}
