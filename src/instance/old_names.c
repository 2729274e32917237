#include "instance/old_names.h"

#include "base/json.h"
#include "base/marker.h"
#include "base/text.h"

#define LEAST_SAFE_LETTERS 3

static GHashTable *new_markers(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

th_old_names th_old_names_new(const json_t *entry, th_each_name *keep, void *context)
{
    json_auto_t *own =
        json_pack("[O? O?]", json_object_get(entry, "script"), json_object_get(entry, "options"));

    return (th_old_names){new_markers(),
                          new_markers(),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          th_json_text(own),
                          g_string_new(NULL),
                          json_object_get(entry, "script"),
                          keep,
                          context};
}

void th_old_names_clear(th_old_names *names)
{
    g_hash_table_unref(names->all);
    g_hash_table_unref(names->safe);
    g_hash_table_unref(names->ruled);
    g_free(names->entry);
    g_string_free(names->played, TRUE);
}

/* In JSON, a letter before a word may only be an escape. */
static bool has_word(const char *json, const char *name)
{
    for (const char *at = json; (at = strstr(at, name)); at++) {
        if (!g_ascii_isalnum(at[strlen(name)]))
            return true;
    }
    return false;
}

static bool is_safe(const th_old_names *names, const char *name)
{
    int letters = 0;

    for (const char *at = name; *at; at++)
        letters += g_ascii_isalpha(*at) != 0;
    return (letters >= LEAST_SAFE_LETTERS || !g_str_is_ascii(name)) &&
           !has_word(names->entry, name);
}

void th_old_names_learn(int64_t player, const char *name, void *context)
{
    th_old_names *names = context;
    th_found_marker marker;

    if (player <= 0 || !name || !*name || !g_utf8_validate(name, -1, NULL) ||
        g_str_equal(name, TH_FORMER_PLAYER) || th_marker_find(name, TH_PLAIN_TEXT, &marker) ||
        th_old_names_find(names, name) == player)
        return;
    names->keep(player, name, names->context);
    g_hash_table_insert(names->all, g_strdup(name), g_strdup(TH_MARKER(player)));
    if (is_safe(names, name))
        g_hash_table_insert(names->safe, g_strdup(name), g_strdup(TH_MARKER(player)));
    if (is_safe(names, name) || !names->has_script || !has_word(names->played->str, name))
        g_hash_table_add(names->ruled, g_strdup(name));
}

int64_t th_old_names_find(const th_old_names *names, const char *name)
{
    const char *text = name ? g_hash_table_lookup(names->all, name) : NULL;
    th_found_marker marker;

    return text && th_marker_find(text, TH_PLAIN_TEXT, &marker) ? marker.player : 0;
}

void th_old_names_take(th_old_names *names, json_t *object, const char *key, int64_t player)
{
    const char *name = th_get_text(object, key);

    th_old_names_learn(player, name, names);
    player = player > 0 ? player : th_old_names_find(names, name);
    if (name && player)
        json_object_set_new(object, key, json_string(TH_MARKER(player)));
}

void th_old_names_take_seated(th_old_names *names, json_t *object, const char *key, int64_t player)
{
    const char *name = th_get_text(object, key);

    th_old_names_learn(player, name, names);
    if (!th_old_names_find(names, name) || g_hash_table_contains(names->ruled, name))
        th_old_names_take(names, object, key, player);
}

void th_old_names_mark(GHashTable *markers, json_t *object, const char *key)
{
    if (json_object_get(object, key))
        json_object_set_new(object, key, th_mark_json(json_object_get(object, key), markers));
}

void th_old_names_mark_snapshot(th_old_names *names, json_t *snapshot, bool marks_state)
{
    size_t index;
    json_t *item;

    json_array_foreach(json_object_get(snapshot, "seats"), index, item) {
        th_old_names_take_seated(names, item, "name", th_get_integer(item, "player"));
        th_old_names_take(names, item, "stand_in_name", th_get_integer(item, "stand_in"));
    }
    json_array_foreach(marks_state ? json_object_get(snapshot, "actors") : NULL, index, item) {
        if (th_get_integer(item, "seat"))
            th_old_names_take_seated(names, item, "name", 0);
        th_old_names_mark(names->safe, item, "name");
    }
    if (marks_state && names->has_script)
        th_old_names_mark(names->safe, snapshot, "state");
}
