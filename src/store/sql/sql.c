#include "store/sql/sql.h"

#include "store/standings.h"

#include <math.h>

#include <string.h>

void th_db_fail(th_db *db, th_fault fault, int culprit, const char *why)
{
    if (db->failed)
        return;
    db->failed = true;
    db->culprit = culprit;
    th_fail(&db->failure, TH_UNAVAILABLE, "%s", why);
    db->failure.detail =
        culprit == TH_NO_TAG && fault == TH_FAULT_CLASH ? TH_FAULT_DATABASE : fault;
}

th_rows *th_sql_read_values(th_db *db, const char *sql, const th_value *values, int count)
{
    th_owner_check(&db->owner);
    return db->failed ? NULL : db->backend->read(db, sql, values, count);
}

void th_sql_write_values(th_db *db, const char *sql, const th_value *values, int count)
{
    th_owner_check(&db->owner);
    if (!db->failed)
        db->backend->write(db, sql, values, count);
}

int64_t th_rows_number(th_rows *rows)
{
    g_autoptr(th_rows) own = rows;

    return th_sql_next(own) ? th_sql_integer(own, 0) : 0;
}

char *th_rows_copy(th_rows *rows)
{
    g_autoptr(th_rows) own = rows;

    return th_sql_next(own) ? g_strdup(th_sql_text(own, 0)) : NULL;
}

void th_rows_release(th_rows *rows)
{
    rows->db->backend->release(rows);
}

bool th_sql_next(th_rows *rows)
{
    return rows && rows->db->backend->next(rows);
}

int64_t th_sql_integer(th_rows *rows, int column)
{
    return rows->db->backend->column(rows, column, TH_SQL_NUMBER).number;
}

const char *th_sql_text(th_rows *rows, int column)
{
    return rows->db->backend->column(rows, column, TH_SQL_TEXT).bytes;
}

const char *th_sql_string(th_rows *rows, int column)
{
    const char *text = th_sql_text(rows, column);

    return text ? text : "";
}

th_value th_sql_blob(th_rows *rows, int column)
{
    return rows->db->backend->column(rows, column, TH_SQL_BLOB);
}

bool th_sql_has_bit(th_rows *rows, int column, int bit)
{
    th_value bits = th_sql_blob(rows, column);

    return bit > 0 && (size_t)bit / 8 < bits.size &&
           (unsigned char)bits.bytes[bit / 8] >> bit % 8 & 1;
}

char *th_sql_valid_text(th_rows *rows, int column)
{
    const char *text = th_sql_text(rows, column);

    return text ? g_utf8_make_valid(text, -1) : NULL;
}

int64_t th_db_get_number(th_db *db, const char *name)
{
    return th_sql_number(db, "SELECT value FROM numbers WHERE name = ?", name);
}

void th_db_set_number(th_db *db, const char *name, int64_t value)
{
    th_sql_write(
        db,
        "INSERT INTO numbers VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        name, value);
}

int64_t th_sql_parts(double real)
{
    return llround(real * TH_REAL_PARTS);
}

double th_sql_real(th_rows *rows, int column)
{
    return (double)th_sql_integer(rows, column) / TH_REAL_PARTS;
}
