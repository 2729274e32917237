/* A quick reader for the JSON of requests. jansson's own calls a function for each byte, and copies
 * each token twice. It still reads the tokens that are hard to get right: reals, long integers and
 * strings with escapes. */
#include "base/json.h"

#include <string.h>

#define MAX_DEPTH 64
#define MAX_KEY_BYTES 64

/* So many cannot overflow. */
#define MAX_DIGITS 18

typedef struct {
    const char *at, *end;
} reader;

static json_t *read_value(reader *r, int depth_left);

/* The next byte that is not white space, or 0 at the end. */
static char peek(reader *r)
{
    while (r->at < r->end && (*r->at == ' ' || *r->at == '\t' || *r->at == '\n' || *r->at == '\r'))
        r->at++;
    return r->at < r->end ? *r->at : '\0';
}

static bool take(reader *r, char expected)
{
    bool is_there = peek(r) == expected;

    r->at += is_there;
    return is_there;
}

static json_t *read_with_jansson(const char *begin, const char *end)
{
    return json_loadb(begin, (size_t)(end - begin), JSON_DECODE_ANY, NULL);
}

/* Passes a string, and returns whether it was printable ASCII with no escapes, and had its end. */
static bool pass_string(reader *r)
{
    const char *at = r->at + 1;
    bool is_plain = true;

    for (; at < r->end && *at != '"'; at++) {
        if (*at >= ' ' && *at <= '~' && *at != '\\')
            continue;
        is_plain = false;
        at += *at == '\\' && at + 1 < r->end;
    }
    r->at = at + (at < r->end);
    return is_plain && at < r->end;
}

static json_t *read_string(reader *r)
{
    const char *begin = r->at;

    return pass_string(r) ? json_stringn_nocheck(begin + 1, (size_t)(r->at - begin - 2))
                          : read_with_jansson(begin, r->at);
}

static json_t *read_number(reader *r)
{
    const char *begin = r->at;
    const char *digits = r->at += *begin == '-';
    json_int_t value = 0;

    while (r->at < r->end && g_ascii_isdigit(*r->at) && r->at - digits < MAX_DIGITS)
        value = value * 10 + (*r->at++ - '0');

    const char *stop = r->at;
    while (r->at < r->end && *r->at && strchr("0123456789+-.eE", *r->at))
        r->at++;
    if (r->at > stop || stop == digits || (*digits == '0' && stop > digits + 1))
        return read_with_jansson(begin, r->at);
    return json_integer(*begin == '-' ? -value : value);
}

static json_t *read_word(reader *r, const char *word, json_t *value)
{
    size_t length = strlen(word);

    if ((size_t)(r->end - r->at) < length || memcmp(r->at, word, length) != 0)
        return NULL;
    r->at += length;
    return value;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static bool read_member(reader *r, json_t *object, int depth_left)
{
    size_t count = json_object_size(object);
    char key[MAX_KEY_BYTES + 1];

    if (peek(r) != '"')
        return false;

    const char *begin = r->at + 1;
    if (!pass_string(r) || r->at - 1 - begin > MAX_KEY_BYTES)
        return false;
    memcpy(key, begin, (size_t)(r->at - 1 - begin));
    key[r->at - 1 - begin] = '\0';
    return take(r, ':') &&
           json_object_set_new_nocheck(object, key, read_value(r, depth_left)) == 0 &&
           json_object_size(object) > count;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static json_t *read_container(reader *r, int depth_left)
{
    bool is_object = *r->at++ == '{';
    char closer = is_object ? '}' : ']';
    json_t *container = is_object ? json_object() : json_array();
    bool is_sound;

    if (take(r, closer))
        return container;
    do {
        is_sound = is_object ? read_member(r, container, depth_left)
                             : json_array_append_new(container, read_value(r, depth_left)) == 0;
    } while (is_sound && take(r, ','));
    if (is_sound && take(r, closer))
        return container;
    json_decref(container);
    return NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static json_t *read_value(reader *r, int depth_left)
{
    switch (peek(r)) {
    case '\0':
        return NULL;
    case '{':
    case '[':
        return depth_left > 0 ? read_container(r, depth_left - 1) : NULL;
    case '"':
        return read_string(r);
    case 't':
        return read_word(r, "true", json_true());
    case 'f':
        return read_word(r, "false", json_false());
    case 'n':
        return read_word(r, "null", json_null());
    default:
        return read_number(r);
    }
}

json_t *th_json_read(const char *text, size_t length, json_error_t *problem)
{
    reader r = {text, text + length};
    json_t *value = read_value(&r, MAX_DEPTH);

    peek(&r);
    if (value && r.at == r.end)
        return value;
    /* jansson reads what is too unusual for us, and has the words for what is wrong. */
    json_decref(value);
    return json_loadb(text, length, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, problem);
}
