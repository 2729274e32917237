#include "base/json.h"

char *th_json_text(const json_t *value)
{
    GString *text = g_string_sized_new(128);

    th_json_append(text, value);
    return g_string_free(text, FALSE);
}

json_t *th_json_optional(int64_t value, int64_t none)
{
    return value == none ? json_null() : json_integer(value);
}

bool th_json_differs(const json_t *a, const json_t *b, const char *key)
{
    const json_t *first = json_object_get(a, key);
    const json_t *second = json_object_get(b, key);

    return (first || second) && !json_equal(first, second);
}

bool th_json_is_deeper(const char *text, size_t length, int limit)
{
    int depth = 0;
    bool quoted = false;

    for (size_t i = 0; i < length && depth <= limit; i++) {
        if (quoted && text[i] == '\\')
            i++;
        else if (text[i] == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
    }
    return depth > limit;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than what was offered
bool th_json_echoes(const json_t *sent, const json_t *offered)
{
    const char *key;
    size_t index;
    json_t *value;

    if (json_is_real(offered) && json_is_integer(sent))
        return json_real_value(offered) == json_number_value(sent);
    if (!json_is_object(offered) && !json_is_array(offered))
        return json_equal(sent, offered);
    if (!sent || json_typeof(sent) != json_typeof(offered) ||
        json_object_size(sent) != json_object_size(offered) ||
        json_array_size(sent) != json_array_size(offered))
        return false;
    json_object_foreach((json_t *)offered, key, value) {
        if (!th_json_echoes(json_object_get(sent, key), value))
            return false;
    }
    json_array_foreach(offered, index, value) {
        if (!th_json_echoes(json_array_get(sent, index), value))
            return false;
    }
    return true;
}
