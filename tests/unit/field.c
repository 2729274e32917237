#include "field.h"

#include "base/json.h"

/* Perception fixes the order: a hero, a rival, a post or frail one, and then the shipped ones. */
#define CREATURES                                                                                  \
    "[{'name': 'hero', 'hp': 500, 'ac': 15, 'attack': 10, 'damage': 3, 'athletics': 8, "           \
    "'stealth': 100, 'perception': 100, "                                                          \
    "  'shield': true, 'potions': 1, 'reactive_strike': true, 'weapons': ['longsword', 'dagger', " \
    "'sling'], "                                                                                   \
    "  'feats': ['sudden_charge', 'sudden_charge_long', 'mend', 'hearten', 'dread']}, "            \
    " {'name': 'rival', 'hp': 500, 'ac': 15, 'attack': 10, 'athletics': 5, 'perception': 75, "     \
    "'reflex': 4, 'fortitude': 6, "                                                                \
    "  'reactive_strike': true, 'weapons': ['longsword']}, "                                       \
    " {'name': 'post', 'hp': 500, 'ac': 15, 'attack': 12, 'damage': 6, 'perception': 50, "         \
    "'stealth': 95, 'weapons': ['mace']}, "                                                        \
    " {'name': 'herald', 'hp': 9, 'ac': 9, 'feats': ['marching_song']}, "                          \
    " {'name': 'frail', 'hp': 60, 'ac': 15, 'perception': 28}, "                                   \
    " {'name': 'shade', 'hp': 50, 'ac': 15, 'stealth': 100, 'attack': 9, 'weapons': "              \
    "['shortbow']}]"

static json_t *place(const char *entry, const char *rows)
{
    g_auto(GStrv) words = g_strsplit(entry, " ", 4);
    int width = (int)strcspn(rows, "|") + 1;
    int at = (int)(strchr(rows, words[0][0]) - rows);
    int seat = words[2][0] - '0';
    bool hidden = g_strcmp0(words[3], "hidden") == 0;

    return json_pack("{ss ss si ss s[ii] sb ss*}", "name", words[0], "creature", words[1], "seat",
                     seat, "allegiance", seat == 2 || words[0][0] >= 'P' ? "red" : "blue",
                     "position", at % width, at / width, "hidden", hidden, "behaviour",
                     hidden ? NULL : words[3]);
}

table *field_new(const char *rows, const char *cast, const char *more, int seed)
{
    g_auto(GStrv) entries = g_strsplit(cast, ", ", -1);
    g_autofree char *ground = g_strcanon(g_strdup(rows), "#~%+/|", '.');
    g_auto(GStrv) lines = g_strsplit(ground, "|", -1);
    g_autofree char *quoted = g_strjoinv("', '", lines);
    json_auto_t *combatants = json_array();

    for (char **entry = entries; *entry; entry++)
        json_array_append_new(combatants, place(*entry, rows));
    g_autofree char *list = th_json_text(combatants);
    g_autofree char *settings = g_strdup_printf(
        "'ruleset': 'tactics', 'seed': %d, 'options': {'scenario': 's', 'data': "
        "{'creatures': " CREATURES ", 'modifications': {'name': 'marching_song', 'action': "
        "'stride', 'then': {'do': 'heal', 'amount': '1'}}"
        ", 'maps': {'name': 'm', 'rows': ['%s']}, 'scenarios': {%s "
        "'name': 's', 'map': 'm', 'combatants': %s}}}",
        seed, quoted, more, list);
    return table_new(settings, strstr(cast, " 2") ? 2 : 1);
}

json_t *seen(const table *t, int seat, const char *name)
{
    json_auto_t *view = th_game_own_view(t->game, seat);
    size_t index;
    json_t *item;

    json_array_foreach(json_object_get(view, "combatants"), index, item) {
        if (strcmp(th_get_text(item, "name"), name) == 0)
            return json_incref(item);
    }
    return NULL;
}

int64_t number_of(const table *t, const char *name, const char *key)
{
    json_auto_t *combatant = seen(t, 1, name);
    const json_t *position = json_object_get(combatant, "position");

    ck_assert_ptr_nonnull(combatant);
    if (!key[1])
        return json_integer_value(json_array_get(position, key[0] == 'y'));
    return th_get_integer(combatant, key) + th_get_boolean(combatant, key);
}

const json_t *last_event(const table *t, const char *type)
{
    for (size_t i = json_array_size(t->events); i-- > 0;) {
        if (strcmp(th_get_text(json_array_get(t->events, i), "type"), type) == 0)
            return json_array_get(t->events, i);
    }
    return NULL;
}

json_t *preview(table *t, const char *action)
{
    json_auto_t *data = parse("%s", action);
    json_t *result = th_game_preview(t->game, th_game_active(t->game), data, &t->error);

    ck_assert_msg(result, "%s", t->error.message);
    return result;
}

void pass_until(table *t, const char *name)
{
    do
        ck_assert_int_eq(finish(t, th_game_active(t->game)), TH_OK);
    while (!number_of(t, name, "up"));
}
