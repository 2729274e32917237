#include "base/json_parts.h"

#include "base/buffer.h"

/* So few are searched one by one. */
#define FEW_MEMBERS 8

/* Takes the place of a string's opening quote, and returns that of its closing one. */
static const char *closing_quote(const char *at)
{
    for (at++;; at += 2) {
        while (*at != '"' && *at != '\\')
            at++;
        if (*at == '"')
            return at;
    }
}

/* Likewise for the brackets of an array or an object. */
static const char *closing_bracket(const char *at)
{
    static const bool matters[256] = {
        ['"'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};

    for (size_t depth = 1; depth > 0;) {
        while (!matters[(unsigned char)*++at])
            continue;
        if (*at == '"')
            at = closing_quote(at);
        else
            depth += *at == '[' || *at == '{' ? 1 : -1;
    }
    return at;
}

/* The value that begins at the place ends at a comma, or with the text. */
static th_span value_at(const char *begin, const char *end)
{
    const char *at = *begin == '"'                    ? closing_quote(begin)
                     : *begin == '[' || *begin == '{' ? closing_bracket(begin)
                                                      : begin;

    while (at < end && *at != ',')
        at++;
    return (th_span){begin, (size_t)(at - begin)};
}

GArray *th_json_items(th_span text)
{
    GArray *items = g_array_new(FALSE, FALSE, sizeof(th_span));

    for (size_t used = 0; used < text.length;) {
        th_span item = value_at(text.at + used, text.at + text.length);
        g_array_append_val(items, item);
        used += item.length + 1;
    }
    return items;
}

th_members th_members_of(th_span text)
{
    th_members members = {g_array_new(FALSE, FALSE, sizeof(th_member))};

    for (size_t used = 0; used < text.length;) {
        const char *key = text.at + used + 1;
        const char *key_end = closing_quote(key - 1);
        th_member member = {{key, (size_t)(key_end - key)},
                            value_at(key_end + strlen("\":"), text.at + text.length)};
        g_array_append_val(members.list, member);
        used = (size_t)(member.value.at - text.at) + member.value.length + 1;
    }
    return members;
}

void th_members_clear(th_members *members)
{
    g_clear_pointer(&members->list, g_array_unref);
    g_clear_pointer(&members->places, json_decref);
}

/* jansson's table has a secret seed, so nobody can choose keys that make it slow. */
static json_t *list_places(const th_members *members)
{
    json_t *places = json_object();

    for (guint place = 0; place < members->list->len; place++) {
        th_span key = th_member_at(members, place)->key;
        g_autofree char *name = g_strndup(key.at, key.length);
        json_object_set_new_nocheck(places, name, json_integer(place));
    }
    return places;
}

const th_member *th_members_find(th_members *members, th_span key, guint guess)
{
    guint count = members->list->len;

    if (guess < count && th_span_equal(th_member_at(members, guess)->key, key))
        return th_member_at(members, guess);
    if (count <= FEW_MEMBERS) {
        for (guint place = 0; place < count; place++) {
            if (th_span_equal(th_member_at(members, place)->key, key))
                return th_member_at(members, place);
        }
        return NULL;
    }
    if (!members->places)
        members->places = list_places(members);

    g_autofree char *name = g_strndup(key.at, key.length);
    const json_t *place = json_object_get(members->places, name);
    return place ? th_member_at(members, (guint)json_integer_value(place)) : NULL;
}

bool th_members_absorb(GString *text, th_members *base)
{
    g_auto(th_members) own = th_members_of((th_span){text->str, text->len});
    bool shares = false;

    for (guint place = 0; place < own.list->len && !shares; place++)
        shares = th_members_find(base, th_member_at(&own, place)->key, 0) != NULL;
    if (!shares)
        return false;

    g_autoptr(GString) lacking = g_string_new(NULL);
    for (guint place = 0; place < base->list->len; place++) {
        const th_member *member = th_member_at(base, place);
        if (th_members_find(&own, member->key, 0))
            continue;
        th_put_bytes(th_put(lacking, ",\""), member->key.at, member->key.length);
        th_put_bytes(th_put(lacking, "\":"), member->value.at, member->value.length);
    }
    th_put_bytes(text, lacking->str, lacking->len);
    return true;
}
