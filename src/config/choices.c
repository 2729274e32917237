#include "config/choices.h"

#include "base/json.h"
#include "base/text.h"

#define MAX_CHOICES 16
#define MAX_VALUES 64

static const char *const own_keys[] = {"seats", "bots", "timer", "bot", NULL};

static bool is_named(const char *key)
{
    return g_str_equal(key, "timer") || g_str_equal(key, "bot");
}

/* An option of the rules that has this name comes first. */
static bool is_level(const json_t *entry, const char *key)
{
    return g_str_equal(key, "level") && !json_object_get(json_object_get(entry, "options"), key);
}

/* The object of an entry that has the key. */
static json_t *holder_of(const json_t *entry, const char *key)
{
    if (g_strv_contains(own_keys, key))
        return (json_t *)entry;
    return json_object_get(entry, is_level(entry, key) ? "bot" : "options");
}

static json_t *copy_without_choices(const json_t *preset)
{
    json_t *entry = json_copy((json_t *)preset);

    json_object_del(entry, "choices");
    return entry;
}

/* A timer can bring the rules' other timers with it, so that one choice sets the whole pace. */
static void put(json_t *entry, const char *key, const json_t *value)
{
    json_t *own = json_deep_copy(value);
    json_auto_t *timers =
        g_str_equal(key, "timer") ? json_incref(json_object_get(own, "timers")) : NULL;

    if (is_level(entry, key)) {
        json_object_update_missing_new(entry, json_pack("{s{}}", "bot"));
        json_object_set_new(holder_of(entry, key), "type", json_string("search"));
    }
    if (timers) {
        json_object_update_missing(timers, json_object_get(entry, "timers"));
        json_object_set(entry, "timers", timers);
        json_object_del(own, "timers");
    }
    if (timers && json_object_size(own) == 0)
        json_decref(own);
    else
        json_object_set_new(holder_of(entry, key), key, own);
}

static bool is_sound(const th_catalog *catalog, json_t *entry, int64_t now_ms, th_error *error)
{
    g_autoptr(th_check) check = th_check_new(now_ms);

    th_spec_check(catalog, entry, TH_FROM_OUTSIDE, check);
    return th_check_passed(check, TH_INVALID_PARAMS, error);
}

/* values has the settings themselves, not their names. If only one of "seats" and "bots" is among
 * them, and the rules cannot take that, the other becomes the first of its choices that fits. */
static json_t *vary(const th_catalog *catalog, const json_t *preset, json_t *values, int64_t now_ms,
                    th_error *error)
{
    bool has_seats = json_object_get(values, "seats");
    const char *other = has_seats ? "bots" : "seats";
    const json_t *others = has_seats != (json_object_get(values, "bots") != NULL)
                               ? json_object_get(json_object_get(preset, "choices"), other)
                               : NULL;
    json_auto_t *plain = copy_without_choices(preset);
    const char *key;
    json_t *value;

    for (size_t tried = 0; tried <= json_array_size(others); tried++) {
        json_auto_t *entry = json_deep_copy(plain);
        json_object_foreach(values, key, value)
            put(entry, key, value);
        if (tried > 0)
            put(entry, other, json_array_get(others, tried - 1));
        if (is_sound(catalog, entry, now_ms, error))
            return json_incref(entry);
    }
    return NULL;
}

/* Returns it as it is once checked, or NULL. */
static json_t *check_value(const th_catalog *catalog, const json_t *preset, const char *key,
                           json_t *value, th_check *check)
{
    json_auto_t *values = json_pack("{sO}", key, value);
    th_error error;
    json_auto_t *entry = vary(catalog, preset, values, th_check_now_ms(check), &error);
    json_t *checked = json_incref(json_object_get(holder_of(entry, key), key));

    if (!entry)
        th_check_fail(check, NULL, "would give a game with a mistake: %s", error.message);
    if (entry && g_str_equal(key, "timer") && json_object_get(value, "timers"))
        json_object_set(checked, "timers", json_object_get(entry, "timers"));
    return checked;
}

static void check_alternatives(const th_catalog *catalog, const json_t *preset, const char *key,
                               json_t *given, th_check *check)
{
    const char *name;
    size_t index;
    json_t *value;

    if (json_object_size(given) + json_array_size(given) - 1 >= MAX_VALUES)
        th_check_fail(check, NULL, "must have 1 to %d alternatives", MAX_VALUES);
    json_object_foreach(th_check_count(check) ? NULL : given, name, value) {
        th_check_enter(check, "%s", name);
        json_object_set_new(given, name, check_value(catalog, preset, key, value, check));
        th_check_leave(check);
    }
    json_array_foreach(th_check_count(check) ? NULL : given, index, value) {
        th_check_enter(check, "[%zu]", index);
        json_array_set_new(given, index, check_value(catalog, preset, key, value, check));
        th_check_leave(check);
    }
}

void th_choices_check(const th_catalog *catalog, json_t *preset, th_check *check)
{
    json_t *choices = json_object_get(preset, "choices");
    g_autoptr(GArray) table = g_array_new(TRUE, TRUE, sizeof(th_setting));
    const char *key;
    json_t *value;

    for (const char *const *own = own_keys; *own; own++)
        g_array_append_vals(table,
                            &(th_setting){*own, is_named(*own) ? TH_GROUP : TH_INTEGER,
                                          .max = TH_MAX_SEATS,
                                          .list = is_named(*own) ? 0 : MAX_VALUES},
                            1);
    json_object_foreach(json_object_get(preset, "options"), key, value) {
        if (!g_strv_contains(own_keys, key))
            g_array_append_vals(table, &(th_setting){key, TH_ANY, .list = MAX_VALUES}, 1);
    }
    if (is_level(preset, "level"))
        g_array_append_vals(table, &(th_setting){"level", TH_ANY, .list = TH_MAX_LEVEL}, 1);
    th_check_enter(check, "choices");
    if (json_object_size(choices) > MAX_CHOICES)
        th_check_fail(check, NULL, "may have at most %d keys", MAX_CHOICES);
    th_check_settings(check, (const th_setting *)(void *)table->data, choices);
    json_object_foreach(choices, key, value) {
        th_check_enter(check, "%s", key);
        check_alternatives(catalog, preset, key, value, check);
        th_check_leave(check);
    }
    th_check_leave(check);
}

/* What a player may give for a key. */
static json_t *values_of(json_t *alternatives)
{
    json_t *names = json_is_array(alternatives) ? json_deep_copy(alternatives) : json_array();
    const char *name;
    json_t *value;

    json_object_foreach(alternatives, name, value)
        json_array_append_new(names, json_string(name));
    return names;
}

static json_t *find_value(json_t *alternatives, const json_t *given)
{
    size_t index;
    json_t *value;

    json_array_foreach(alternatives, index, value) {
        if (json_equal(value, given))
            return value;
    }
    return json_is_string(given) ? json_object_get(alternatives, json_string_value(given)) : NULL;
}

static bool refuse(json_t *choices, const char *key, th_error *error)
{
    json_t *alternatives = json_object_get(choices, key);
    json_auto_t *allowed = values_of(alternatives ? alternatives : choices);
    g_autofree char *list = th_json_text(allowed);

    if (alternatives)
        return th_fail(error, TH_INVALID_PARAMS, "The option \"%s\" must be one of %s.", key, list);
    return th_fail(error, TH_INVALID_PARAMS, "This preset has no choice of \"%.64s\"; it has %s.",
                   key, choices ? list : "none");
}

json_t *th_choices_apply(const th_catalog *catalog, json_t *preset, json_t *chosen, int64_t now_ms,
                         th_error *error)
{
    json_t *choices = json_object_get(preset, "choices");
    json_auto_t *values = json_object();
    const char *key;
    json_t *given;

    json_object_foreach(chosen, key, given) {
        if (json_object_set(values, key, find_value(json_object_get(choices, key), given)) != 0) {
            refuse(choices, key, error);
            return NULL;
        }
    }
    if (json_object_size(values) > 0)
        return vary(catalog, preset, values, now_ms, error);
    return choices ? copy_without_choices(preset) : json_incref(preset);
}

/* The name of the alternative that the preset itself has, or null. */
static json_t *name_default(json_t *alternatives, const json_t *own)
{
    const char *name;
    json_t *value;

    json_object_foreach(alternatives, name, value) {
        json_auto_t *bare = json_copy(value);
        json_object_del(bare, "timers");
        if (json_equal(bare, own))
            return json_string(name);
    }
    return json_null();
}

json_t *th_choices_describe(const json_t *preset)
{
    json_t *described = json_object();
    const char *key;
    json_t *alternatives;

    json_object_foreach(json_object_get(preset, "choices"), key, alternatives) {
        json_t *own = json_object_get(holder_of(preset, key), key);
        json_object_set_new(
            described, key,
            json_pack("{so so sO*}", "values", values_of(alternatives), "default",
                      is_named(key) ? name_default(alternatives, own) : json_incref(own), "timers",
                      g_str_equal(key, "timer") ? alternatives : NULL));
    }
    return described;
}
