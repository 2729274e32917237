/* What commands print. */
#include "base/duration.h"
#include "base/text.h"
#include "base/time.h"
#include "ctl/ctl.h"

#include <stdio.h>

#define MAX_COLUMNS 64

void th_print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENCODE_ANY);
    putchar('\n');
}

void th_print_lines(FILE *file, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; *line; line++) {
        g_autofree char *safe = th_text_escape(*line);
        fprintf(file, "%s\n", safe);
    }
}

bool th_ctl_print(const th_ctl *ctl, json_t *result, void (*show)(const json_t *result))
{
    if (!result)
        return false;
    (ctl->json ? th_print_json : show)(result);
    json_decref(result);
    return true;
}

th_table *th_table_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
}

void th_table_add(th_table *table, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *row = g_strdup_vprintf(format, args);
    va_end(args);
    char **cells = g_strsplit(row, "\t", MAX_COLUMNS);
    for (char **cell = cells; *cell; cell++) {
        g_autofree char *raw = *cell;
        *cell = th_text_escape(raw);
    }
    g_ptr_array_add(table, cells);
}

static int width_of(const char *text)
{
    int width = 0;

    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
    }
    return width;
}

void th_table_print(th_table *table)
{
    int widths[MAX_COLUMNS] = {0};

    for (guint row = 0; row < table->len; row++) {
        char **cells = table->pdata[row];
        for (int column = 0; cells[column]; column++)
            widths[column] = MAX(widths[column], width_of(cells[column]));
    }
    for (guint row = 0; row < table->len; row++) {
        g_autoptr(GString) line = g_string_new(NULL);
        char **cells = table->pdata[row];
        for (int column = 0; cells[column]; column++)
            g_string_append_printf(line, "%s%*s", cells[column],
                                   widths[column] - width_of(cells[column]) + 2, "");
        puts(g_strchomp(line->str));
    }
    g_ptr_array_unref(table);
}

char *th_format_time(int64_t unix_ms, GTimeZone *zone)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(th_floor_div(unix_ms, TH_SECOND_MS));

    if (!utc)
        return g_strdup("beyond the calendar");
    g_autoptr(GDateTime) there =
        zone ? g_date_time_to_timezone(utc, zone) : g_date_time_to_local(utc);
    return g_date_time_format(there ? there : utc, "%a %Y-%m-%d %H:%M:%S %Z");
}

char *th_format_span(int64_t ms)
{
    return th_duration_format((MAX(ms, 0) + 500) / 1000 * 1000);
}
