#include "store/chat.h"

#include "store/sql/sql.h"

#define DELETED_AT_ONCE 100

void th_db_put_chat(th_db *db, const th_chat_line *line)
{
    th_sql_write(db,
                 "INSERT INTO chat SELECT ?1, ?2, ?3, ?4 WHERE ?3 = 0 OR EXISTS (SELECT 1 FROM "
                 "players WHERE id = ?3) OR EXISTS (SELECT 1 FROM departed WHERE id = ?3)",
                 line->key, line->seq, line->author, line->body);
}

void th_db_delete_chat(th_db *db, int64_t key, int64_t seq)
{
    th_sql_write(db, "DELETE FROM chat WHERE game = ? AND seq = ?", key, seq);
    db->erases = true;
}

/* Takes rows. */
static void pass_lines(th_rows *rows, th_each_chat_line *each, void *context)
{
    g_autoptr(th_rows) own = rows;

    while (th_sql_next(own))
        each(&(th_chat_line){th_sql_integer(own, 0), th_sql_integer(own, 1), th_sql_integer(own, 2),
                             th_sql_string(own, 3)},
             th_sql_text(own, 4), context);
}

void th_db_read_chat(th_db *db, int64_t key, int64_t first, int64_t last, th_each_chat_line *each,
                     void *context)
{
    pass_lines(th_sql_read(db,
                           "SELECT game, seq, author, body, NULL FROM chat WHERE game = ? AND seq "
                           "BETWEEN ? AND ? ORDER BY seq",
                           key, first, last),
               each, context);
}

void th_db_list_chat_by(th_db *db, const th_chat_line *after, int limit, th_each_chat_line *each,
                        void *context)
{
    pass_lines(th_sql_read(
                   db,
                   "SELECT game, chat.seq, author, body, id FROM chat JOIN games ON key = game "
                   "WHERE author = ? AND (game, chat.seq) > (?, ?) ORDER BY game, chat.seq LIMIT ?",
                   after->author, after->key, after->seq, limit),
               each, context);
}

bool th_db_delete_chat_by(th_db *db, int64_t author)
{
    th_sql_write(db,
                 "DELETE FROM chat WHERE (game, seq) IN (SELECT game, seq FROM chat WHERE author = "
                 "? LIMIT ?)",
                 author, DELETED_AT_ONCE);
    return th_sql_number(db, "SELECT 1 FROM chat WHERE author = ? LIMIT 1", author);
}
