/* Gathers the definitions of all the files, and looks up the names that they use. */
#include "rules/tactics/data.h"

#include <string.h>

static const char *const list_names[KINDS] = {
    "weapons", "behaviours", "composites", "modifications", "creatures", "maps", "scenarios"};
static const size_t sizes[KINDS] = {sizeof(weapon),    sizeof(behaviour), sizeof(feat),
                                    sizeof(feat),      sizeof(creature),  sizeof(map),
                                    sizeof(definition)};

const void *tac_find(const rules *r, kind of, const char *name, const char *key)
{
    const void *found = name ? g_hash_table_lookup(r->by_name[of], name) : NULL;

    if (!found && name && key && r->check) {
        g_autofree const char **known =
            (const char **)g_hash_table_get_keys_as_array(r->by_name[of], NULL);
        th_check_unknown(r->check, key, name, known);
    }
    return found;
}

const feat *tac_find_action(const rules *r, const char *name)
{
    for (int i = 0; name && i < BASIC_DEEDS; i++) {
        if (strcmp(name, tac_deed_names[i]) == 0)
            return &r->basics[i];
    }
    return tac_find(r, COMPOSITES, name, NULL);
}

static int read_number(const char **text, int fallback)
{
    int value = 0;

    *text += strspn(*text, " ");
    if (!g_ascii_isdigit(**text))
        return fallback;
    while (g_ascii_isdigit(**text) && value < 100000)
        value = value * 10 + *(*text)++ - '0';
    *text += strspn(*text, " ");
    return value;
}

dice tac_read_dice(const rules *r, const json_t *object, const char *key)
{
    const char *text = th_get_text(object, key);

    if (!text)
        return (dice){0};
    dice d = {.sides = 1, .plus = read_number(&text, 1)};
    if (g_ascii_tolower(*text) == 'd') {
        text++;
        d = (dice){.count = d.plus, .sides = read_number(&text, 0)};
        if (*text == '+' || *text == '-') {
            int sign = *text++ == '-' ? -1 : 1;
            d.plus = sign * read_number(&text, INT32_MAX);
        }
    }
    if (!*text && d.count <= 100 && d.sides >= 1 && d.sides <= 100 && abs(d.plus) <= 1000)
        return d;
    tac_complain(
        r, key,
        "must be dice such as \"1d8\", \"2d6+3\" or \"5\": up to 100d100, and 1000 more or less");
    return (dice){0};
}

static void gather(rules *r, const json_t *file, const char *path)
{
    size_t index;
    json_t *item;

    for (kind of = 0; of < KINDS; of++) {
        json_array_foreach(json_object_get(file, list_names[of]), index, item) {
            if (!th_get_text(item, "name"))
                continue;
            definition *d = g_malloc0(sizes[of]);
            *d = (definition){th_get_text(item, "name"), item,
                              g_strdup_printf("%s.%s[%zu]", path, list_names[of], index)};
            const definition *earlier = tac_find(r, of, d->name, NULL);
            if (earlier && g_str_has_prefix(earlier->path, path))
                tac_complain(r, d->path, "\"%s\" is defined twice in this file; rename one",
                             d->name);
            g_ptr_array_add(r->all[of], d);
            g_hash_table_insert(r->by_name[of], (char *)d->name, d);
        }
    }
}

static const feat *find_feat(const rules *r, const char *name, const char *key)
{
    const feat *modification = tac_find(r, MODIFICATIONS, name, NULL);

    return modification ? modification : tac_find(r, COMPOSITES, name, key);
}

static void read_creature(const rules *r, creature *c)
{
    size_t index;
    json_t *item;

    th_settings_read(tac_creature_fields, c->is.json, c);
    c->behaviour = tac_find(r, BEHAVIOURS, th_get_text(c->is.json, "behaviour"), "behaviour");
    json_array_foreach(json_object_get(c->is.json, "weapons"), index, item) {
        c->weapons[c->weapon_count] = tac_find(r, WEAPONS, json_string_value(item), "weapons");
        c->weapon_count += c->weapons[c->weapon_count] != NULL;
    }
    json_array_foreach(json_object_get(c->is.json, "feats"), index, item) {
        c->feats[c->feat_count] = find_feat(r, json_string_value(item), "feats");
        c->feat_count += c->feats[c->feat_count] != NULL;
    }
}

static void read_definition(rules *r, kind of, definition *d)
{
    /* A feat is read as soon as another names it, so it keeps track of its own path. */
    if (of == COMPOSITES || of == MODIFICATIONS) {
        tac_read_feat(r, (feat *)d);
        return;
    }
    tac_enter(r, "%s", d->path);
    if (of == WEAPONS) {
        th_settings_read(tac_weapon_fields, d->json, d);
        ((weapon *)d)->damage = tac_read_dice(r, d->json, "damage");
    } else if (of == BEHAVIOURS) {
        th_settings_read(tac_behaviour_fields, d->json, d);
    } else if (of == CREATURES) {
        read_creature(r, (creature *)d);
    } else if (of == MAPS) {
        tac_read_map(r, (map *)d);
    } else if (r->check) {
        tac_check_scenario(r, d->json);
    }
    tac_leave(r);
}

rules *tac_rules_new(const json_t *options, th_check *check)
{
    static const char *const lists[] = {"base", "data"};
    rules *r = g_new0(rules, 1);
    size_t index;
    json_t *file;

    r->check = check;
    for (deed d = 0; d < BASIC_DEEDS; d++)
        r->basics[d] =
            (feat){{tac_deed_names[d]}, .cost = 1, .count = 1, .steps = {{d}}, .progress = READ};
    for (kind of = 0; of < KINDS; of++) {
        r->by_name[of] = g_hash_table_new(g_str_hash, g_str_equal);
        r->all[of] = g_ptr_array_new();
    }
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        json_array_foreach(json_object_get(options, lists[i]), index, file) {
            g_autofree char *path = g_strdup_printf("options.%s[%zu]", lists[i], index);
            gather(r, file, path);
        }
    }
    for (kind of = 0; of < KINDS; of++) {
        for (guint i = 0; i < r->all[of]->len; i++)
            read_definition(r, of, r->all[of]->pdata[i]);
    }
    return r;
}

void tac_rules_free(rules *r)
{
    for (kind of = 0; of < KINDS; of++) {
        for (guint i = 0; i < r->all[of]->len; i++) {
            definition *d = r->all[of]->pdata[i];
            if (of == MAPS)
                g_free(((map *)d)->squares);
            g_free(d->path);
            g_free(d);
        }
        g_ptr_array_unref(r->all[of]);
        g_hash_table_unref(r->by_name[of]);
    }
    g_free(r);
}
