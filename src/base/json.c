#include "base/json.h"

#include "base/time.h"

static int append(const char *bytes, size_t length, void *out)
{
    g_string_append_len(out, bytes, (gssize)length);
    return 0;
}

void th_json_append(GString *out, const json_t *value)
{
    json_dump_callback(value, append, out, JSON_COMPACT | JSON_ENCODE_ANY);
}

void th_json_append_integer(GString *out, int64_t value)
{
    char digits[24];

    g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, value);
    g_string_append(out, value == TH_NEVER ? "null" : digits);
}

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

void th_json_append_text(GString *out, const char *text)
{
    json_auto_t *value = text ? json_string_nocheck(text) : json_null();

    th_json_append(out, value);
}
