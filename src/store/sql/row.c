/* A table's row as a struct. */
#include "base/text.h"
#include "store/sql/tables.h"

static bool is_among(const th_column *column, th_columns which)
{
    return column->size > 0 && (which == TH_ALL_COLUMNS || (which == TH_PROGRESS_COLUMNS) ==
                                                               (bool)(column->flags & TH_PROGRESS));
}

static void repeat(GString *sql, const char *text, const th_column *column, th_columns which)
{
    for (int place = 0; column->name; column++) {
        if (!is_among(column, which))
            continue;
        g_string_append(sql, place++ ? ", " : "");
        for (const char *c = text; *c != '}'; c++) {
            if (*c == '#')
                g_string_append_printf(sql, "%d", place);
            else
                g_string_append_len(sql, *c == '*' ? column->name : c, *c == '*' ? -1 : 1);
        }
    }
}

const char *th_row_sql(const char **cache, const char *pattern, const th_column *columns,
                       th_columns which)
{
    if (!g_atomic_pointer_get(cache)) {
        g_autoptr(GString) sql = g_string_new(NULL);

        for (; *pattern; pattern++) {
            if (*pattern != '{') {
                g_string_append_c(sql, *pattern);
                continue;
            }
            repeat(sql, pattern + 1, columns, which);
            pattern = strchr(pattern, '}');
        }
        g_atomic_pointer_set(cache, th_intern(sql->str));
    }
    return g_atomic_pointer_get(cache);
}

int th_row_values(const th_column *columns, th_columns which, const void *row, th_value *values)
{
    int count = 0;

    for (const th_column *c = columns; c->name; c++) {
        const void *member = (const char *)row + c->offset;

        if (!is_among(c, which))
            continue;
        if (c->type == TH_SQL_TEXT)
            values[count++] = th_text_value(*(char *const *)member);
        else if (c->type == TH_SQL_FLAG)
            values[count++] = th_flag_value(*(const bool *)member);
        else
            values[count++] = th_number_value(c->size == sizeof(int) ? *(const int *)member
                                                                     : *(const int64_t *)member);
    }
    return count;
}

int th_row_read(const th_column *columns, th_rows *rows, void *row)
{
    int count = 0;

    for (const th_column *c = columns; c->name; c++) {
        void *member = (char *)row + c->offset;

        if (c->size == 0)
            continue;
        if (c->type == TH_SQL_TEXT)
            *(char **)member = th_sql_valid_text(rows, count);
        else if (c->type == TH_SQL_FLAG)
            *(bool *)member = th_sql_integer(rows, count) != 0;
        else if (c->size == sizeof(int))
            *(int *)member = (int)th_sql_integer(rows, count);
        else
            *(int64_t *)member = th_sql_integer(rows, count);
        count++;
    }
    return count;
}

static char **text_of(const th_column *column, void *row)
{
    return column->size > 0 && column->type == TH_SQL_TEXT ? (void *)((char *)row + column->offset)
                                                           : NULL;
}

void th_row_duplicate(const th_column *columns, void *row)
{
    for (const th_column *c = columns; c->name; c++) {
        if (text_of(c, row))
            *text_of(c, row) = g_strdup(*text_of(c, row));
    }
}

void th_row_free(const th_column *columns, void *row)
{
    for (const th_column *c = columns; c->name; c++) {
        if (text_of(c, row))
            g_free(*text_of(c, row));
    }
}
