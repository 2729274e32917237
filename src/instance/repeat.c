/* What the game that follows one is made from. */
#include "base/check.h"
#include "base/json.h"
#include "instance/internal.h"
#include "instance/scripts.h"

/* The game keeps its options, and gains the options and timers that are new. */
void th_entry_take_script(json_t *own, const json_t *entry, th_check *check)
{
    static const char *const declared[] = {"proposals", "takes_setup", NULL};

    if (!json_object_get(own, "script")) {
        th_check_fail(check, NULL, "only a game of a Lua script can be upgraded");
    } else if (!json_equal(json_object_get(own, "mode"), json_object_get(entry, "mode"))) {
        th_check_fail(check, NULL, "its mode is %s, and cannot change", th_get_text(own, "mode"));
    } else {
        for (const char *const *key = th_script_keys; *key; key++) {
            if (json_object_set(own, *key, json_object_get(entry, *key)) != 0)
                json_object_del(own, *key);
        }
        json_object_set(own, "ruleset", json_object_get(entry, "ruleset"));
        for (const char *const *key = declared; *key; key++) {
            if (json_object_set(own, *key, json_object_get(entry, *key)) != 0)
                json_object_del(own, *key);
        }
        json_object_update_missing(json_object_get(own, "options"),
                                   json_object_get(entry, "options"));
        if (json_object_update_missing(json_object_get(own, "timers"),
                                       json_object_get(entry, "timers")) != 0 &&
            json_object_get(entry, "timers"))
            json_object_set(own, "timers", json_object_get(entry, "timers"));
    }
}

/* The entry of one of the config's games, as it was last read; or NULL. */
static json_t *read_config_entry(th_instance *instance, const char *name)
{
    bool is_own = strcmp(name, instance->record.id) == 0;

    if (is_own && instance->config_entry)
        return json_deep_copy(instance->config_entry);

    th_db *db = th_batch_begin_read(instance->batch);
    g_autofree char *body = th_db_get_entry(db, name, NULL);
    json_t *entry = body ? json_loads(body, 0, NULL) : NULL;
    th_scripts *scripts = th_scripts_read(db, is_own ? instance->key : th_db_find_game(db, name));
    th_batch_end_read(instance->batch);
    if (!th_scripts_unpack(scripts, entry))
        g_clear_pointer(&entry, json_decref);
    th_scripts_free(scripts);
    return entry;
}

/* The preset or the config's game that it was made from, as that is today; or NULL. */
static json_t *read_source(th_instance *instance)
{
    const char *name = th_get_text(th_game_spec(instance->game)->entry, "name");
    json_t *preset = json_object_get(instance->batch->context.config->presets, name);

    return preset ? json_deep_copy(preset) : read_config_entry(instance, name);
}

/* The game's own settings for a new game, with today's script. If that script does not take them,
 * the new game has today's settings too. */
json_t *th_succession_entry(th_instance *instance)
{
    const json_t *own = th_game_spec(instance->game)->entry;
    json_auto_t *source = read_source(instance);
    json_auto_t *entry = json_deep_copy(own);
    g_autoptr(th_check) check = th_check_new(instance->now.wall_ms);

    if (th_game_has_old_rules(instance->game))
        th_entry_take_defaults(entry, source);
    if (!json_object_get(source, "script") ||
        !(th_json_differs(own, source, "script") || th_json_differs(own, source, "files")))
        return json_incref(entry);
    th_entry_take_script(entry, source, check);
    if (th_check_count(check) == 0 &&
        th_spec_check(instance->batch->context.catalog, entry, TH_FROM_OUTSIDE, check))
        return json_incref(entry);
    json_object_del(source, "choices");
    json_object_set(source, "unlisted", json_object_get(entry, "unlisted"));
    return json_incref(source);
}

th_succession th_succession_plan(th_instance *instance)
{
    const th_spec *spec = th_game_spec(instance->game);

    if (!spec->repeat)
        return (th_succession){0};
    g_autoptr(th_check) check = th_check_new(0);
    json_auto_t *entry = read_config_entry(instance, instance->record.id);
    if (!entry && instance->record.creator)
        entry = th_succession_entry(instance);
    if (!th_get_boolean(entry, "repeat") ||
        !th_spec_check(instance->batch->context.catalog, entry, TH_FROM_STORE, check))
        return (th_succession){0};
    for (int64_t number = instance->key;; number++) {
        g_autofree char *id =
            g_strdup_printf("%.*s-%" G_GINT64_FORMAT, TH_MAX_ID_STEM, instance->record.id, number);
        if (th_batch_claim(instance->batch, id))
            return (th_succession){json_incref(entry), g_steal_pointer(&id)};
    }
}
