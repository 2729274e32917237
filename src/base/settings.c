/* Checks an object against its table. */
#include "base/check.h"
#include "base/duration.h"
#include "base/json.h"
#include "base/marker.h"
#include "base/text.h"

#include <string.h>

#define MAX_QUOTED 60

static int64_t longest_ms(const th_setting *row)
{
    return row->max ? row->max : TH_MAX_DURATION_MS;
}

/* What would be right for row, as a noun phrase. */
static char *describe(const th_setting *row)
{
    g_autofree char *first = NULL;
    g_autofree char *second = NULL;

    switch (row->type) {
    case TH_BOOLEAN:
        return g_strdup("true or false, without quotes");
    case TH_INTEGER:
        return g_strdup_printf("a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                               row->min, row->max);
    case TH_TEXT:
        return g_strdup_printf("quoted text of %d to %d characters, on one line", (int)row->min,
                               (int)row->max);
    case TH_DURATION:
        first = th_duration_format(row->min);
        second = th_duration_format(longest_ms(row));
        return g_strdup_printf("a duration from %s to %s, such as \"90s\" or \"1h30m\"", first,
                               second);
    case TH_CHOICE:
        first = g_strjoinv("\", \"", (char **)row->choices);
        return g_strdup_printf("one of \"%s\"", first);
    case TH_GROUP:
        return g_strdup("a group in braces: { ... }");
    case TH_FILE:
        return g_strdup("a file's name in quotes, or a group in braces");
    default:
        return g_strdup("a value");
    }
}

static json_t *reject(th_check *check, const th_setting *row, const json_t *value)
{
    g_autofree char *right = describe(row);
    g_autofree char *given = th_json_text(value);

    /* A setting of text may be a password, so it is never repeated. */
    if (row->type == TH_TEXT || json_is_object(value) || json_is_array(value) ||
        strlen(given) > MAX_QUOTED)
        th_check_fail(check, NULL, "must be %s", right);
    else
        th_check_fail(check, NULL, "must be %s, not %s", right, given);
    return NULL;
}

/* A duration stays as it was written, since "24h" and "1d" can differ; a number becomes text. */
static json_t *check_duration(th_check *check, const th_setting *row, json_t *value)
{
    char seconds[G_ASCII_DTOSTR_BUF_SIZE] = "";
    int64_t ms;

    if (json_is_number(value))
        g_ascii_formatd(seconds, sizeof seconds, "%.13g", json_number_value(value));
    const char *text = json_is_string(value) ? json_string_value(value) : seconds;
    if (!th_duration_parse(text, &ms, NULL) || ms < row->min || ms > longest_ms(row))
        return reject(check, row, value);
    return json_string(text);
}

static json_t *check_choice(th_check *check, const th_setting *row, json_t *value)
{
    if (!json_is_string(value))
        return reject(check, row, value);
    int index = th_word_index(json_string_value(value), row->choices);
    if (index >= 0)
        return json_string(row->choices[index]);
    if (th_same_word(json_string_value(value), "https") && th_word_index("http", row->choices) >= 0)
        th_check_fail(check, NULL, "for HTTPS, write \"http\", and add tls = { ... }");
    else if (g_ascii_isdigit(json_string_value(value)[0]) && strcmp(row->name, "start") == 0)
        th_check_fail(check, NULL, "is \"full\" or \"now\"; a date goes in start_at");
    else
        th_check_unknown(check, NULL, json_string_value(value), row->choices);
    return NULL;
}

static json_t *check_file(th_check *check, const th_setting *row, const char *name)
{
    json_t *contents = th_check_read_file(check, name);

    if (contents && row->members)
        th_check_settings(check, row->members, contents);
    return contents;
}

/* The value to keep, as a new reference, or NULL. */
static json_t *check_value(th_check *check, const th_setting *row, json_t *value)
{
    bool fits = true;

    switch (row->type) {
    case TH_BOOLEAN:
        fits = json_is_boolean(value);
        break;
    case TH_INTEGER:
        fits = json_is_integer(value) && json_integer_value(value) >= row->min &&
               json_integer_value(value) <= row->max;
        break;
    case TH_TEXT:
        fits = json_is_string(value) &&
               th_is_marked_line(json_string_value(value), row->min, row->max);
        break;
    case TH_DURATION:
        return check_duration(check, row, value);
    case TH_CHOICE:
        return check_choice(check, row, value);
    case TH_FILE:
    case TH_GROUP:
        if (row->type == TH_FILE && json_is_string(value))
            return check_file(check, row, json_string_value(value));
        fits = json_is_object(value);
        if (fits && row->members)
            th_check_settings(check, row->members, value);
        break;
    case TH_ANY:
        break;
    }
    return fits ? json_incref(value) : reject(check, row, value);
}

/* A wrong item becomes null, so that those after it keep their paths. */
static json_t *check_list(th_check *check, const th_setting *row, json_t *value)
{
    if (json_array_size(value) > row->list) {
        th_check_fail(check, NULL, "has %zu entries; at most %zu are allowed",
                      json_array_size(value), row->list);
        return NULL;
    }
    json_t *list = json_is_array(value) ? json_incref(value) : json_pack("[O]", value);
    bool whole = true;
    for (size_t i = 0; i < json_array_size(list); i++) {
        th_check_enter(check, "[%zu]", i);
        json_t *item = check_value(check, row, json_array_get(list, i));
        whole &= item != NULL;
        json_array_set_new(list, i, item ? item : json_null());
        th_check_leave(check);
    }
    /* Null reads as an empty group, so the other groups can still be checked; but as no text. */
    if (!whole && row->type != TH_GROUP)
        g_clear_pointer(&list, json_decref);
    return list;
}

static json_t *make_fallback(th_check *check, const th_setting *row)
{
    bool quoted = row->type == TH_TEXT || row->type == TH_DURATION || row->type == TH_CHOICE;

    if (quoted && !row->list)
        return json_string(row->fallback);
    json_auto_t *value = json_loads(row->fallback, JSON_DECODE_ANY, NULL);
    return row->list ? check_list(check, row, value) : check_value(check, row, value);
}

static void check_row(th_check *check, const th_setting *row, json_t *object)
{
    json_t *given = json_object_get(object, row->name);
    json_t *kept = NULL;

    if (!given && !row->required && !row->fallback)
        return;
    th_check_enter_key(check, row->name);
    if (given && !json_is_null(given)) {
        kept = row->list ? check_list(check, row, given) : check_value(check, row, given);
    } else if (row->required) {
        g_autofree char *right = describe(row);
        th_check_fail(check, NULL, "is missing; add it, as %s%s",
                      row->list ? "a list, each entry " : "", right);
    }
    if (!kept && row->fallback)
        kept = make_fallback(check, row);
    if (kept)
        json_object_set_new(object, row->name, kept);
    else
        json_object_del(object, row->name);
    th_check_leave(check);
}

static bool has_row(const th_setting *table, const char *name)
{
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return table->name != NULL;
}

/* Moves the value of a key that is not the table's to the key it respells, or reports it. */
static char *advise(const char *key, const char *const *known)
{
    /* Keys that people expect, each where the table has the second. */
    static const char *const hints[][3] = {
        {"host", "address", "did you mean address?"},
        {"every", "warnings", "it needs type = \"calendar\""},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++) {
        if (th_same_word(key, hints[i][0]) && g_strv_contains(known, hints[i][1]))
            return g_strdup(hints[i][2]);
    }
    return th_word_advice(key, known);
}

static void respell(th_check *check, const th_setting *table, json_t *object, const char *key,
                    const char *hint)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (const th_setting *row = table; row->name; row++)
        g_ptr_array_add(names, (char *)row->name);
    g_ptr_array_add(names, NULL);

    int index = th_word_index(key, (const char *const *)names->pdata);
    if (index < 0) {
        /* Advice is slow, and past the mistakes that are kept nobody would read it. */
        g_autofree char *advice = th_check_count(check) < TH_MAX_MISTAKES
                                      ? advise(key, (const char *const *)names->pdata)
                                      : g_strdup("");
        th_check_fail(check, key, "unknown key; %s%s%s", advice,
                      *hint && !g_str_has_suffix(advice, "?") ? "." : "", hint);
    } else if (json_object_get(object, table[index].name)) {
        th_check_fail(check, key, "repeats \"%s\"; remove one of them", table[index].name);
    } else {
        json_object_set(object, table[index].name, json_object_get(object, key));
    }
    json_object_del(object, key);
}

void th_check_keys(th_check *check, const th_setting *table, json_t *object, const char *hint)
{
    const char *key;
    json_t *value;
    void *next;

    json_object_foreach_safe(object, next, key, value) {
        if (!has_row(table, key))
            respell(check, table, object, key, hint);
    }
}

bool th_check_settings(th_check *check, const th_setting *table, json_t *object)
{
    size_t before = th_check_count(check);

    if (!json_is_object(object))
        return th_check_fail(check, NULL, "must be a group in braces: { ... }");
    th_check_keys(check, table, object, "");
    for (const th_setting *row = table; row->name; row++)
        check_row(check, row, object);
    return th_check_count(check) == before;
}

th_setting *th_settings_join(const th_setting *first, const th_setting *second)
{
    GArray *table = g_array_new(TRUE, TRUE, sizeof(th_setting));

    for (; first->name; first++)
        g_array_append_vals(table, first, 1);
    for (; second && second->name; second++)
        g_array_append_vals(table, second, 1);
    return (th_setting *)(void *)g_array_free(table, FALSE);
}
