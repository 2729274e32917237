#include "base/marker.h"

#include "base/json.h"
#include "base/text.h"

/* An id is below 2^53. */
#define MAX_DIGITS 16

const char *th_marker_write(int64_t player, char text[TH_MARKER_BYTES])
{
    char digits[TH_INTEGER_BYTES];

    stpcpy(stpcpy(stpcpy(text, "\x02"), th_integer_text(player, digits)), "\x03");
    return text;
}

bool th_marker_find(const char *text, th_text_form form, th_found_marker *found)
{
    const char *opening = form == TH_JSON_TEXT ? "\\u0002" : "\x02";
    const char *closing = form == TH_JSON_TEXT ? "\\u0003" : "\x03";
    size_t length = strlen(opening);

    for (const char *at = text; (at = strchr(at, *opening));) {
        bool opens = strncmp(at, opening, length) == 0;
        size_t digits = opens ? strspn(at + length, G_CSET_DIGITS) : 0;

        if (digits > 0 && digits <= MAX_DIGITS &&
            strncmp(at + length + digits, closing, length) == 0) {
            *found = (th_found_marker){at, at + 2 * length + digits,
                                       g_ascii_strtoll(at + length, NULL, 10)};
            return true;
        }
        at += form == TH_JSON_TEXT && at[1] ? 2 : 1;
    }
    return false;
}

bool th_is_marked_line(const char *text, int64_t min, int64_t max)
{
    g_autoptr(GString) plain = g_string_new(NULL);

    for (th_found_marker m; th_marker_find(text, TH_PLAIN_TEXT, &m); text = m.end)
        g_string_append_c(g_string_append_len(plain, text, m.begin - text), '_');

    glong length = g_utf8_strlen(g_string_append(plain, text)->str, -1);
    return length >= min && length <= max && th_text_is_plain(plain->str);
}

bool th_marker_is_in(const json_t *value)
{
    th_found_marker found;
    const char *key;
    json_t *member;

    for (size_t i = 0; i < json_array_size(value); i++) {
        if (th_marker_is_in(json_array_get(value, i)))
            return true;
    }
    json_object_foreach((json_t *)value, key, member) {
        if (th_marker_find(key, TH_PLAIN_TEXT, &found) || th_marker_is_in(member))
            return true;
    }
    return json_is_string(value) && th_marker_find(json_string_value(value), TH_PLAIN_TEXT, &found);
}

static bool is_in_word(const char *at)
{
    return g_unichar_isalnum(g_utf8_get_char(at));
}

/* The marker of the longest name that text begins with, and that ends with a word; or NULL. */
static const char *match_name(const char *text, GHashTable *markers, const char **end)
{
    char name[TH_MAX_NAME * 4 + 1];
    const char *marker = NULL;
    const char *at = text;

    for (int length = 0; *at && length < TH_MAX_NAME; length++) {
        at = g_utf8_next_char(at);
        if (is_in_word(at))
            continue;
        memcpy(name, text, (size_t)(at - text));
        name[at - text] = '\0';
        if (g_hash_table_contains(markers, name)) {
            marker = g_hash_table_lookup(markers, name);
            *end = at;
        }
    }
    return marker;
}

char *th_mark_text(const char *text, GHashTable *markers)
{
    GString *marked = g_string_new(NULL);

    for (bool may_begin = true; *text;) {
        const char *end = g_utf8_next_char(text);
        const char *marker = may_begin ? match_name(text, markers, &end) : NULL;

        g_string_append_len(marked, marker ? marker : text, marker ? -1 : end - text);
        may_begin = !is_in_word(text);
        text = end;
    }
    return g_string_free(marked, FALSE);
}

json_t *th_mark_json(const json_t *value, GHashTable *markers)
{
    const char *key;
    json_t *member;

    if (json_is_string(value)) {
        g_autofree char *text = th_mark_text(json_string_value(value), markers);
        return json_string(text);
    }
    if (!json_is_array(value) && !json_is_object(value))
        return json_copy((json_t *)value);
    json_t *copy = json_is_array(value) ? json_array() : json_object();
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_append_new(copy, th_mark_json(json_array_get(value, i), markers));
    json_object_foreach((json_t *)value, key, member) {
        g_autofree char *marked = th_mark_text(key, markers);
        json_object_set_new(copy, marked, th_mark_json(member, markers));
    }
    return copy;
}
