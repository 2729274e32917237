/* Compact JSON, whose bytes must never change, since digests of it are stored. jansson's own writer
 * formats each integer and each container's address with snprintf, calls back for each token, and
 * writes reals differently from version to version. It still writes text that needs escapes. */
#include "base/buffer.h"
#include "base/json.h"
#include "base/time.h"

#include <string.h>

/* Deeper values are left to jansson, which needs no more stack for one that contains itself. */
#define MAX_DEPTH 64

static int put_dumped(const char *bytes, size_t length, void *out)
{
    th_put_bytes(out, bytes, length);
    return 0;
}

static void dump(GString *out, const json_t *value)
{
    json_dump_callback(value, put_dumped, out, JSON_COMPACT | JSON_ENCODE_ANY);
}

const char *th_integer_text(int64_t value, char digits[TH_INTEGER_BYTES])
{
    char *first = digits + TH_INTEGER_BYTES - 1;
    uint64_t left = value < 0 ? -(uint64_t)value : (uint64_t)value;

    *first = '\0';
    do {
        *--first = (char)('0' + left % 10);
        left /= 10;
    } while (left > 0);
    if (value < 0)
        *--first = '-';
    return first;
}

static void put_integer(GString *out, int64_t value)
{
    char digits[TH_INTEGER_BYTES];
    const char *first = th_integer_text(value, digits);

    th_put_bytes(out, first, (size_t)(digits + TH_INTEGER_BYTES - 1 - first));
}

/* With 15, 16 or 17 digits: the fewest that read back the same. */
void th_json_append_real(GString *out, double value)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], value), NULL) == value)
            break;
    }
    th_put(th_put(out, text), strpbrk(text, ".e") ? "" : ".0");
}

bool th_json_append_plain(GString *out, const char *text, size_t length)
{
    unsigned char all = 0;

    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte < ' ' || byte == '"' || byte == '\\')
            return false;
        all |= byte;
    }
    if (all > 0x7f && !g_utf8_validate_len(text, length, NULL))
        return false;
    g_string_append_c(out, '"');
    th_put_bytes(out, text, length);
    g_string_append_c(out, '"');
    return true;
}

static void put_text(GString *out, const char *text, size_t length)
{
    if (!th_json_append_plain(out, text, length)) {
        json_auto_t *value = json_stringn_nocheck(text, length);
        dump(out, value);
    }
}

static void put_value(GString *out, const json_t *value, int depth);

static void put_members(GString *out, json_t *object, int depth)
{
    for (void *member = json_object_iter(object); member;) {
        th_json_append_text(out, json_object_iter_key(member));
        g_string_append_c(out, ':');
        put_value(out, json_object_iter_value(member), depth + 1);
        member = json_object_iter_next(object, member);
        if (member)
            g_string_append_c(out, ',');
    }
}

static void put_object(GString *out, json_t *object, int depth)
{
    put_members(g_string_append_c(out, '{'), object, depth);
    g_string_append_c(out, '}');
}

static void put_array(GString *out, const json_t *array, int depth)
{
    g_string_append_c(out, '[');
    for (size_t i = 0, count = json_array_size(array); i < count; i++) {
        if (i > 0)
            g_string_append_c(out, ',');
        put_value(out, json_array_get(array, i), depth + 1);
    }
    g_string_append_c(out, ']');
}

static void put_value(GString *out, const json_t *value, int depth)
{
    if (json_is_integer(value))
        put_integer(out, json_integer_value(value));
    else if (json_is_real(value))
        th_json_append_real(out, json_real_value(value));
    else if (json_is_string(value))
        put_text(out, json_string_value(value), json_string_length(value));
    else if (json_is_true(value))
        th_put(out, "true");
    else if (json_is_false(value))
        th_put(out, "false");
    else if (json_is_object(value) && depth < MAX_DEPTH)
        put_object(out, (json_t *)value, depth);
    else if (json_is_array(value) && depth < MAX_DEPTH)
        put_array(out, value, depth);
    else
        dump(out, value);
}

void th_json_append(GString *out, const json_t *value)
{
    put_value(out, value, 0);
}

void th_json_append_members(GString *out, const json_t *object)
{
    put_members(out, (json_t *)object, 0);
}

void th_json_append_integer(GString *out, int64_t value)
{
    if (value == TH_NEVER)
        th_put(out, "null");
    else
        put_integer(out, value);
}

void th_json_append_text(GString *out, const char *text)
{
    if (text)
        put_text(out, text, strlen(text));
    else
        th_put(out, "null");
}
