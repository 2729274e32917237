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

static int take_values(th_value *values, const char *types, va_list *args)
{
    int count = 0;

    for (; types[count]; count++) {
        th_value *value = &values[count];
        *value = (th_value){types[count]};
        if (value->type == 'i' || value->type == 'f') {
            value->number = va_arg(*args, int);
        } else if (value->type == 'l') {
            value->number = va_arg(*args, int64_t);
        } else {
            value->bytes = va_arg(*args, const char *);
            value->is_null = !value->bytes;
            value->size = value->type != 't' ? va_arg(*args, size_t)
                          : value->bytes     ? strlen(value->bytes)
                                             : 0;
        }
    }
    return count;
}

static th_rows *read_rows(th_db *db, const char *sql, const char *types, va_list *args)
{
    th_value values[TH_MAX_VALUES];

    th_owner_check(&db->owner);
    return db->failed ? NULL : db->backend->read(db, sql, values, take_values(values, types, args));
}

th_rows *th_sql_read(th_db *db, const char *sql, const char *types, ...)
{
    va_list args;

    va_start(args, types);
    th_rows *rows = read_rows(db, sql, types, &args);
    va_end(args);
    return rows;
}

void th_rows_release(th_rows *rows)
{
    rows->db->backend->release(rows);
}

bool th_sql_next(th_rows *rows)
{
    return rows && rows->db->backend->next(rows);
}

void th_sql_write(th_db *db, const char *sql, const char *types, ...)
{
    th_value values[TH_MAX_VALUES];
    va_list args;

    th_owner_check(&db->owner);
    va_start(args, types);
    if (!db->failed)
        db->backend->write(db, sql, values, take_values(values, types, &args));
    va_end(args);
}

int64_t th_sql_number(th_db *db, const char *sql, const char *types, ...)
{
    va_list args;

    va_start(args, types);
    g_autoptr(th_rows) rows = read_rows(db, sql, types, &args);
    va_end(args);
    return th_sql_next(rows) ? th_sql_integer(rows, 0) : 0;
}

char *th_sql_copy(th_db *db, const char *sql, const char *types, ...)
{
    va_list args;

    va_start(args, types);
    g_autoptr(th_rows) rows = read_rows(db, sql, types, &args);
    va_end(args);
    return th_sql_next(rows) ? g_strdup(th_sql_text(rows, 0)) : NULL;
}

int64_t th_sql_integer(th_rows *rows, int column)
{
    return rows->db->backend->column(rows, column, 'l').number;
}

const char *th_sql_text(th_rows *rows, int column)
{
    return rows->db->backend->column(rows, column, 't').bytes;
}

const char *th_sql_string(th_rows *rows, int column)
{
    const char *text = th_sql_text(rows, column);

    return text ? text : "";
}

bool th_sql_has_bit(th_rows *rows, int column, int bit)
{
    th_value bits = rows->db->backend->column(rows, column, 'b');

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
    return th_sql_number(db, "SELECT value FROM numbers WHERE name = ?", "t", name);
}

void th_db_set_number(th_db *db, const char *name, int64_t value)
{
    th_sql_write(
        db,
        "INSERT INTO numbers VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        "tl", name, value);
}

int64_t th_sql_parts(double real)
{
    return llround(real * TH_REAL_PARTS);
}

double th_sql_real(th_rows *rows, int column)
{
    return (double)th_sql_integer(rows, column) / TH_REAL_PARTS;
}
