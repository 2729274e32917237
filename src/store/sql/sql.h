/* How to run SQL on either database. */
#pragma once

#include "store/backend.h"
#include "store/sql/values.h"

#define TH_MAX_VALUES 48

/* For the few statements that cannot be said alike to both. */
#define TH_BY_DIALECT(db, sqlite, postgres)                                                        \
    ((db)->backend->dialect == TH_SQLITE ? (sqlite) : (postgres))

void th_rows_release(th_rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_rows, th_rows_release)

/* For a row of players: the opposite of th_player_is_guest. */
#define TH_IS_ACCOUNT "(password NOTNULL OR linked IS TRUE)"

/* Each of these takes a db, SQL that is a constant, and up to twelve arguments. An argument's C
 * type is its type in SQL, so a flag must be a bool, and a text may be NULL. */
#define th_sql_read(db, ...) th_sql_read_values(db, TH_STATEMENT(__VA_ARGS__))
#define th_sql_write(db, ...) th_sql_write_values(db, TH_STATEMENT(__VA_ARGS__))

/* The first column of the first row, or 0; and the same as a text for g_free, or NULL. */
#define th_sql_number(db, ...) th_rows_number(th_sql_read(db, __VA_ARGS__))
#define th_sql_copy(db, ...) th_rows_copy(th_sql_read(db, __VA_ARGS__))

/* NULL has no rows. The last two release theirs. */
th_rows *th_sql_read_values(th_db *db, const char *sql, const th_value *values, int count);
void th_sql_write_values(th_db *db, const char *sql, const th_value *values, int count);
bool th_sql_next(th_rows *rows);
int64_t th_rows_number(th_rows *rows);
char *th_rows_copy(th_rows *rows);

/* A column of the row. A text lives until the next row, and only th_sql_text gives NULL. */
int64_t th_sql_integer(th_rows *rows, int column);
const char *th_sql_text(th_rows *rows, int column);
const char *th_sql_string(th_rows *rows, int column);
th_value th_sql_blob(th_rows *rows, int column);

/* A real as it is stored, and as it is read. */
int64_t th_sql_parts(double real);
double th_sql_real(th_rows *rows, int column);

/* Of a blob; bit 0 is never set. */
bool th_sql_has_bit(th_rows *rows, int column, int bit);

/* For g_free, as valid UTF-8; or NULL. */
char *th_sql_valid_text(th_rows *rows, int column);

/* games.c: fails as a clash if the player now has more unfinished games than most. */
void th_sql_check_quota(th_db *db, int64_t player, int64_t most);
