#include "accounts/anonymize.h"

#include "base/json.h"
#include "base/text.h"

#include <string.h>

static bool replace(json_t *object, const char *key, GHashTable *names)
{
    const char *name = th_get_text(object, key);

    return name && g_hash_table_contains(names, name) &&
           json_object_set_new(object, key, json_string(TH_FORMER_PLAYER)) == 0;
}

static bool is_one_of(const json_t *object, const char *const *types)
{
    return th_get_text(object, "type") && g_strv_contains(types, th_get_text(object, "type"));
}

static void blank(json_t *object)
{
    if (th_get_text(object, "text"))
        json_object_set_new(object, "text", json_string(""));
}

bool th_anonymize_event(json_t *event, GHashTable *names)
{
    static const char *const types[] = {"chat",     "resigned", "proposal", "lapsed",
                                        "stand_in", "admin",    NULL};
    g_autofree char *name = g_strdup(th_get_text(event, "name"));
    const char *text = th_get_text(event, "text");

    if (!is_one_of(event, types))
        return false;

    bool is_theirs = replace(event, "name", names);
    bool is_by_them = replace(event, "by", names);
    if (is_by_them || (is_theirs && g_str_equal(th_get_text(event, "type"), "chat")))
        blank(event);
    else if (is_theirs && text && g_str_has_prefix(text, name) &&
             g_str_has_prefix(text + strlen(name), " proposes "))
        json_object_set_new(event, "text",
                            json_sprintf(TH_FORMER_PLAYER "%s", text + strlen(name)));

    bool is_to_them = replace(event, "to", names) || replace(event, "player", names);
    return is_theirs || is_by_them || is_to_them;
}

bool th_anonymize_input(json_t *input, GHashTable *names)
{
    static const char *const types[] = {"join",    "stand_in", "rename", "end_turn",
                                        "pause",   "extend",   "open",   "hand_over",
                                        "relieve", "note",     "end",    NULL};
    json_t *data = json_object_get(input, "data");

    if (!is_one_of(input, types))
        return false;

    bool is_by_them = replace(input, "text", names);
    if (is_by_them)
        blank(data);
    return replace(data, "name", names) || is_by_them;
}

bool th_anonymize_snapshot(json_t *snapshot, GHashTable *names)
{
    bool has_changed = false;
    size_t index;
    json_t *item;

    json_array_foreach(json_object_get(snapshot, "seats"), index, item) {
        has_changed |= replace(item, "name", names);
        has_changed |= replace(item, "stand_in_name", names);
    }
    json_array_foreach(json_object_get(snapshot, "actors"), index, item) {
        has_changed |= replace(item, "name", names);
    }
    return has_changed;
}

char *th_rename_in_result(const char *text, int seat, const char *name)
{
    json_auto_t *result = json_loads(text, 0, NULL);
    size_t index;
    json_t *item;

    json_array_foreach(json_object_get(result, "seats"), index, item) {
        if (th_get_integer(item, "seat") == seat)
            json_object_set_new(item, "name", json_string(name));
    }
    return result ? th_json_text(result) : g_strdup(text);
}
