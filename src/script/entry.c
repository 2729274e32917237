/* Checks a game's entry against what its script declares, and puts the script into it. */
#include "base/check.h"
#include "base/json.h"
#include "script/internal.h"
#include "script/script.h"

#include <string.h>

#define MAX_OPTION_TEXT 10000
#define MAX_HELP 10000

const char *const scr_functions[] = {
    "check",   "setup",       "seat",     "start",       "resign",   "actions",     "forbid",
    "act",     "preview",     "choose",   "begin_round", "begin_go", "go",          "end_round",
    "awaits",  "common_view", "view",     "sees",        "migrate",  "answered",    "anytime",
    "timeout", "may_finish",  "resample", "evaluate",    "channels", "check_setup", NULL};
G_STATIC_ASSERT(G_N_ELEMENTS(scr_functions) == SCR_FUNCTIONS + 1);

static const char *const mode_choices[] = {"simultaneous", "sequential", "either", NULL};

static const th_setting declaration_fields[] = {
    {"mode", TH_CHOICE, .choices = mode_choices, .fallback = "sequential"},
    {"order", TH_CHOICE, .choices = th_order_names, .fallback = "paced"},
    {"seats", TH_INTEGER, .min = 1, .max = TH_MAX_SEATS, .list = 2},
    {.name = "options", .type = TH_ANY},
    {.name = "timers", .type = TH_GROUP},
    {.name = "teams", .type = TH_ANY},
    {.name = "proposals", .type = TH_ANY},
    {.name = "help", .type = TH_ANY},
    {.name = "version", .type = TH_ANY},
    {.name = "perfect_information", .type = TH_BOOLEAN},
    {0},
};

static const th_setting option_fields[] = {
    {"default", TH_ANY, .required = true},
    {"min", TH_INTEGER, .min = -TH_MAX_EXACT, .max = TH_MAX_EXACT},
    {"max", TH_INTEGER, .min = -TH_MAX_EXACT, .max = TH_MAX_EXACT},
    {"choices", TH_TEXT, .min = 1, .max = 64, .list = 256},
    {0},
};

static bool is_declaration(const char *key)
{
    const th_setting *row = declaration_fields;

    while (row->name && strcmp(row->name, key) != 0)
        row++;
    return row->name != NULL;
}

static void advise(const char *key, char *advice, size_t size)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();

    for (const th_setting *row = declaration_fields; row->name; row++)
        g_ptr_array_add(known, (char *)row->name);
    for (size_t i = 0; i <= SCR_FUNCTIONS; i++)
        g_ptr_array_add(known, (char *)scr_functions[i]);

    g_autofree char *made = th_word_advice(key, (const char *const *)known->pdata);
    g_strlcpy(advice, made, size);
}

static int read_declarations(lua_State *lua)
{
    json_t *declared = lua_touserdata(lua, 1);

    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_RULES);
    scr_push_contents(lua, 2);
    for (lua_Integer i = 1, count = scr_push_keys(lua, 3); i <= count; i++) {
        lua_rawgeti(lua, 4, i);
        const char *key = luaL_tolstring(lua, -1, NULL);
        bool is_function = lua_getfield(lua, 3, key) == LUA_TFUNCTION;
        if (is_function && strcmp(key, "teams") == 0) {
            /* It is called once the number of seats is known to be one that the rules take. */
        } else if (is_declaration(key)) {
            json_object_set(
                declared, key,
                scr_to_json(lua, -1, strcmp(key, "options") == 0 || strcmp(key, "timers") == 0));
        } else if (!g_strv_contains(scr_functions, key)) {
            char advice[512];
            advise(key, advice, sizeof advice);
            luaL_error(lua, "the rules have \"%s\", which the server never calls; %s", key, advice);
        } else if (!is_function) {
            luaL_error(lua, "the rules' \"%s\" must be a function", key);
        }
        lua_settop(lua, 4);
    }
    return 0;
}

/* An option is its default, or a table that has one. What the row points to goes into owned. */
static th_setting read_option(const char *name, json_t *given, GPtrArray *owned, th_check *check)
{
    bool detailed = json_is_object(given);
    const json_t *value = detailed && th_check_settings(check, option_fields, given)
                              ? json_object_get(given, "default")
                              : given;
    const json_t *choices = json_object_get(given, "choices");
    th_setting row = {name, TH_ANY, .min = th_get_integer(given, "min"),
                      .max = th_get_integer(given, "max")};

    if (json_is_integer(value)) {
        row.type = TH_INTEGER;
        row.min = json_object_get(given, "min") ? row.min : -TH_MAX_EXACT;
        row.max = json_object_get(given, "max") ? row.max : TH_MAX_EXACT;
    } else if (json_is_string(value)) {
        row.type = choices ? TH_CHOICE : TH_TEXT;
        row.max = row.max ? row.max : MAX_OPTION_TEXT;
    } else if (json_is_boolean(value)) {
        row.type = TH_BOOLEAN;
    }
    const char **words = g_new0(const char *, json_array_size(choices) + 1);
    for (size_t i = 0; i < json_array_size(choices); i++)
        words[i] = json_string_value(json_array_get(choices, i));
    row.choices = words;
    row.fallback = json_is_string(value) ? g_strdup(json_string_value(value)) : th_json_text(value);
    g_ptr_array_add(owned, words);
    g_ptr_array_add(owned, (char *)row.fallback);
    return row;
}

/* Such as { 7, 4, 12 }, which is surely meant as a default and its bounds. */
static bool looks_like_a_range(const json_t *given)
{
    json_int_t fallback;
    json_int_t least;
    json_int_t most;

    return json_unpack((json_t *)given, "[III!]", &fallback, &least, &most) == 0 &&
           least <= fallback && fallback <= most && least < most;
}

static void check_seat_count(json_t *entry, const json_t *range, th_check *check)
{
    json_int_t least = json_integer_value(json_array_get(range, 0));
    json_int_t most = json_integer_value(json_array_get(range, json_array_size(range) - 1));

    th_entry_default_seats(entry, least == most ? least : 0);

    json_int_t all = th_entry_seat_count(entry);
    if (range && (all < least || all > most))
        th_check_fail(check, "seats", "seats and bots together must be from %d to %d for %s",
                      (int)least, (int)most, th_get_text(entry, "ruleset"));
}

static void check_help(const json_t *help, th_check *check)
{
    g_autofree char *line =
        json_is_string(help) ? g_strdelimit(g_strdup(json_string_value(help)), "\n\t", ' ') : NULL;

    if (help && (!line || g_utf8_strlen(line, -1) > MAX_HELP || !th_text_is_plain(line)))
        th_check_fail(check, "help", "must be plain text of at most %d characters", MAX_HELP);
}

/* The entry has it as a text, so that a listing needs no script. */
static void take_version(json_t *entry, const json_t *version, th_check *check)
{
    g_autofree char *text =
        json_is_number(version) ? th_json_text(version) : g_strdup(json_string_value(version));

    json_object_del(entry, "version");
    if (text && *text && g_utf8_strlen(text, -1) <= TH_MAX_VERSION && th_text_is_plain(text))
        json_object_set_new(entry, "version", json_string(text));
    else if (version)
        th_check_fail(check, "version", "must be a number, or a line of 1 to %d characters",
                      TH_MAX_VERSION);
}

static bool check_declared(script *s, json_t *entry, json_t *declared, th_check *check)
{
    g_autofree char *name = g_strdup(th_get_text(entry, "ruleset"));
    g_autoptr(th_check) own = th_check_new(0);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) table = g_array_new(TRUE, TRUE, sizeof(th_setting));
    size_t before = th_check_count(check);
    const char *key;
    json_t *value;
    th_error error;

    th_check_settings(own, declaration_fields, declared);
    check_help(json_object_get(declared, "help"), own);
    take_version(entry, json_object_get(declared, "version"), own);
    json_object_foreach(json_object_get(declared, "options"), key, value) {
        th_check_enter(own, "options.%s", key);
        th_setting row = read_option(key, value, owned, own);
        g_array_append_val(table, row);
        /* Only a file can be mended; a save must load with the script that it has. */
        if (s->folder && looks_like_a_range(value))
            th_check_fail(own, NULL,
                          "has a list as its default; for a range write { default = ..., min = "
                          "..., max = ... }, and for a list { default = { ... } }");
        th_check_leave(own);
    }
    if (!th_check_passed(own, TH_INVALID_PARAMS, &error))
        return th_check_fail(check, "ruleset", "%s.lua: %s", scr_main_module(entry), error.message);

    int mode = th_word_index(th_get_text(declared, "mode"), mode_choices);
    g_autofree char *timers = json_object_get(declared, "timers")
                                  ? th_json_text(json_object_get(declared, "timers"))
                                  : NULL;
    th_ruleset ruleset = {
        .name = name,
        .mode = mode == TH_SIMULTANEOUS ? TH_SIMULTANEOUS : TH_SEQUENTIAL,
        .both_modes = mode > TH_SEQUENTIAL,
        .order = (th_order)th_word_index(th_get_text(declared, "order"), th_order_names),
        .options = (const th_setting *)(void *)table->data,
        .actions = scr_has(s, SCR_ON_ACTIONS) ? th_script_ruleset.actions : NULL,
        .timers = timers,
        .check_setup = scr_has(s, SCR_ON_CHECK_SETUP) ? th_script_ruleset.check_setup : NULL,
        .perfect_information = s->is_perfect,
        .resample = scr_has(s, SCR_ON_RESAMPLE) ? th_script_ruleset.resample : NULL};
    check_seat_count(entry, json_object_get(declared, "seats"), check);
    th_spec_check_rules(&ruleset, entry, check);
    json_object_set(entry, "teams", json_object_get(declared, "teams"));
    json_object_set(entry, "proposals", json_object_get(declared, "proposals"));
    return th_check_count(check) == before;
}

static int run_check(lua_State *lua)
{
    json_t *entry = lua_touserdata(lua, 1);
    lua_Integer seats = th_entry_seat_count(entry);

    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_RULES);
    if (lua_getfield(lua, 2, "teams") == LUA_TFUNCTION) {
        lua_pushinteger(lua, seats);
        lua_call(lua, 1, 1);
        json_object_del(entry, "teams");
        if (!lua_isnil(lua, -1))
            json_object_set(entry, "teams", scr_to_json(lua, -1, false));
    }
    if (lua_getfield(lua, 2, "check") == LUA_TNIL)
        return 0;
    scr_push_json(lua, json_object_get(entry, "options"));
    lua_pushinteger(lua, seats);
    lua_call(lua, 2, 1);
    if (lua_toboolean(lua, -1))
        th_check_fail(scr_of(lua)->check, "options", "%s", luaL_tolstring(lua, -1, NULL));
    return 0;
}

/* Replaces the name of a file or a folder with the script's, and its text. Returns its folder. */
static char *read_main(json_t *entry, th_check *check)
{
    const char *given = th_get_text(entry, "ruleset");
    bool is_file = g_str_has_suffix(given, ".lua");
    g_autofree char *wanted = g_strconcat(given, is_file ? "" : "/", NULL);

    th_check_enter(check, "ruleset");
    json_auto_t *file = th_check_read_file(check, wanted);
    th_check_leave(check);
    if (!file)
        return NULL;

    char *folder = g_path_get_dirname(th_get_text(file, "path"));
    g_autofree char *name = g_filename_display_basename(is_file ? given : folder);
    if (is_file)
        name[strlen(name) - strlen(".lua")] = '\0';
    json_object_set_new(entry, "ruleset", json_string(name));
    if (json_object_set(entry, "files", json_object_get(file, "files")) != 0)
        json_object_del(entry, "files");
    json_object_set_new(entry, "script",
                        json_pack("{sO}", scr_main_module(entry), json_object_get(file, "text")));
    return folder;
}

void scr_check_entry(json_t *entry, th_check *check)
{
    bool from_file = g_str_has_suffix(th_get_text(entry, "ruleset"), ".lua") ||
                     !json_object_get(entry, "script");
    script s = {.check = check, .folder = from_file ? read_main(entry, check) : NULL};
    json_auto_t *declared = json_object();

    if (from_file && !s.folder)
        return;
    if (!th_is_id(th_get_text(entry, "ruleset")))
        th_check_fail(check, "ruleset", "a script's name must be " TH_ID_RULE);
    th_check_enter(check, "ruleset");
    scr_open(&s, entry);
    th_check_leave(check);

    g_autofree char *problem =
        s.broken ? g_strdup(s.broken) : scr_protect(&s, SCR_LOAD, read_declarations, declared);
    if (!problem && check_declared(&s, entry, declared, check))
        problem = scr_protect(&s, SCR_LOAD, run_check, entry);
    if (problem)
        th_check_fail(check, "ruleset", "%.*s", (int)strcspn(problem, "\n"), problem);
    scr_close(&s);
}
