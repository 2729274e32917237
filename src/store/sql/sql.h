/* How to run SQL on either database. */
#pragma once

#include "store/backend.h"

#define TH_MAX_VALUES 32

/* For the few statements that cannot be said alike to both. */
#define TH_BY_DIALECT(db, sqlite, postgres)                                                        \
    ((db)->backend->dialect == TH_SQLITE ? (sqlite) : (postgres))

void th_rows_release(th_rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_rows, th_rows_release)

/* sql is a constant. types has a letter for each argument: i for an int, l for an int64_t, f for a
 * flag, t for a text or NULL, and s for a text's or b for a blob's address and size_t. NULL has no
 * rows. */
th_rows *th_sql_read(th_db *db, const char *sql, const char *types, ...);
bool th_sql_next(th_rows *rows);
void th_sql_write(th_db *db, const char *sql, const char *types, ...);

/* The first column of the first row, or 0; and the same as a text for g_free, or NULL. */
int64_t th_sql_number(th_db *db, const char *sql, const char *types, ...);
char *th_sql_copy(th_db *db, const char *sql, const char *types, ...);

/* A column of the row. A text lives until the next row, and only th_sql_text gives NULL. */
int64_t th_sql_integer(th_rows *rows, int column);
const char *th_sql_text(th_rows *rows, int column);
const char *th_sql_string(th_rows *rows, int column);

/* A real as it is stored, and as it is read. */
int64_t th_sql_parts(double real);
double th_sql_real(th_rows *rows, int column);

/* Of a blob; bit 0 is never set. */
bool th_sql_has_bit(th_rows *rows, int column, int bit);

/* For g_free, as valid UTF-8; or NULL. */
char *th_sql_valid_text(th_rows *rows, int column);

/* results.c, for append.c. */
void th_sql_put_result(th_db *db, const th_append *append, const th_edit *edit);

/* lobby.c and mail.c, likewise. */
void th_sql_take_seek(th_db *db, int64_t player, int64_t since_ms);
void th_sql_put_abort(th_db *db, int64_t player, bool is_cause, int64_t now_ms);
void th_sql_put_news(th_db *db, int64_t key, const th_edit *edit);

/* games.c, likewise: fails as a clash if the player now has more unfinished games than most. */
void th_sql_check_quota(th_db *db, int64_t player, int64_t most);
