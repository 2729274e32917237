/* Loading a script and its modules, and calling into it safely. */
#include "base/buffer.h"
#include "base/check.h"
#include "script/internal.h"

#include <locale.h>
#include <string.h>

#define MODULES "modules"
#define MAX_MODULES 100

/* A script is loaded whenever its game is, so that has a small budget of its own. */
#define LOAD_STEPS 2000000

static int add_traceback(lua_State *lua)
{
    script *s = scr_of(lua);

    s->budget.lifted = true;
    luaL_traceback(lua, lua,
                   lua_isstring(lua, 1) ? lua_tostring(lua, 1) : "an error that is no string", 1);
    return 1;
}

/* Without the frames of C, which say nothing to an author. */
static char *tidy_traceback(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)MIN(strlen(text), 4000));
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    GString *tidy = g_string_new(NULL);

    for (char **line = lines; *line; line++) {
        if (!g_str_has_prefix(*line, "\t[C]") && strcmp(*line, "stack traceback:") != 0)
            g_string_append_printf(tidy, "%s%s%s", tidy->len ? "\n" : "",
                                   **line == '\t' ? "  from " : "", *line + (**line == '\t'));
    }
    return g_string_free(tidy, FALSE);
}

static void *open_c_locale(void *unused G_GNUC_UNUSED)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Lua's upper, lower and patterns follow the thread's locale. */
static locale_t c_locale(void)
{
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, open_c_locale, NULL);
}

char *scr_protect(script *s, scr_access access, lua_CFunction body, void *data)
{
    lua_State *lua = s->lua;
    bool lifted = s->budget.lifted;
    char *problem = NULL;

    s->access = access;
    s->doomed = s->refused = false;
    lua_pushcfunction(lua, add_traceback);
    lua_pushcfunction(lua, body);
    lua_pushlightuserdata(lua, data);

    locale_t locale = uselocale(c_locale());
    if (s->is_unchecked && !scr_watch(lua) && !lua_gethookmask(lua))
        scr_count_steps(lua);

    int status = lua_pcall(lua, 1, 0, 1);
    if (s->is_unchecked)
        scr_watch(NULL);
    uselocale(locale);
    s->budget.lifted = true;
    if (status == LUA_ERRMEM)
        problem = g_strdup_printf("the script passed its budget of %zu MiB of memory",
                                  s->budget.memory >> 20);
    else if (status != LUA_OK)
        problem = tidy_traceback(lua_tostring(lua, -1));
    lua_settop(lua, 0);

    /* What is outside the budget runs none of the script's functions, once that has loaded. */
    const char *changed = lifted || s->is_unchecked ? NULL : scr_restore_variables(lua);
    if (changed && !problem)
        problem = g_strdup_printf("the script set its variable \"%s\", outside the state table, "
                                  "where it would not be saved",
                                  changed);
    s->budget.lifted = lifted;
    json_array_clear(s->scratch);
    s->scratch_text = th_string_recycle(s->scratch_text);
    return problem;
}

static bool is_module_name(const char *name)
{
    return g_regex_match_simple("\\A[\\w-]{1,64}(\\.[\\w-]{1,64}){0,8}\\z", name, G_REGEX_RAW, 0);
}

static void read_module(script *s, const char *name)
{
    g_autofree char *stem = g_strdelimit(g_strdup(name), ".", '/');
    g_autofree char *path = g_strconcat(s->folder, "/", stem, ".lua", NULL);
    json_auto_t *file = g_utf8_validate(path, -1, NULL) ? th_check_read_file(s->check, path) : NULL;

    json_object_set(s->sources, name, json_object_get(file, "text"));
}

void scr_compile(lua_State *lua, const char *text, const char *file)
{
    if (luaL_loadbufferx(lua, text, strlen(text), file, "t") != LUA_OK)
        lua_error(lua);
}

/* Pushes what the module returns. */
static void run_module(lua_State *lua, const char *name)
{
    const char *text = th_get_text(scr_of(lua)->sources, name);
    const char *file = lua_pushfstring(lua, "@%s.lua", luaL_gsub(lua, name, ".", "/"));

    if (!text) {
        luaL_error(lua, "there is no %s in the script's folder", file + 1);
        return;
    }
    text += text[0] == '#' ? strcspn(text, "\n") : 0;
    /* As it was written first, so that a syntax error quotes the author's own text. */
    scr_compile(lua, text, file);
    if (strpbrk(text, "#^") && !scr_of(lua)->is_unchecked) {
        scr_budget *budget = &scr_of(lua)->budget;
        budget->lifted = true;
        scr_push_with_own_operators(lua, text);
        scr_compile(lua, lua_tostring(lua, -1), file);
        budget->lifted = false;
    }
    lua_call(lua, 0, 1);
}

static int require(lua_State *lua)
{
    script *s = scr_of(lua);
    const char *name = luaL_checkstring(lua, 1);

    lua_settop(lua, 1);
    lua_getfield(lua, LUA_REGISTRYINDEX, MODULES);
    if (lua_getfield(lua, 2, name) != LUA_TNIL)
        return 1;
    if (s->access != SCR_LOAD)
        return luaL_error(
            lua, "require \"%s\" at the top of the script, so that the game keeps a copy", name);
    luaL_argcheck(lua, is_module_name(name), 1,
                  "a module is named like \"cards\" or \"lib.cards\", within the script's folder");
    if (s->folder && !json_object_get(s->sources, name) &&
        json_object_size(s->sources) < MAX_MODULES)
        read_module(s, name);
    run_module(lua, name);
    if (lua_isnil(lua, -1))
        lua_pushboolean(lua, true);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, 2, name);
    return 1;
}

const char *scr_main_module(const json_t *entry)
{
    return json_object_get(entry, "files") ? "rules" : th_get_text(entry, "ruleset");
}

static int load(lua_State *lua)
{
    const json_t *entry = lua_touserdata(lua, 1);
    script *s = scr_of(lua);

    lua_pushboolean(lua, false);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SCR_UNDO_LOG);
    scr_open_library(lua);
    lua_register(lua, "require", require);
    lua_getglobal(lua, "game");
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, MODULES);
    s->budget.lifted = false;
    run_module(lua, scr_main_module(entry));
    if (!lua_istable(lua, -1))
        return luaL_error(lua, "%s.lua must end by returning its table of rules",
                          scr_main_module(entry));
    s->budget.lifted = true;
    scr_survey_rules(lua);
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SCR_RULES);
    lua_setfield(lua, 3, scr_main_module(entry));
    lua_pushliteral(lua, "options");
    scr_push_json(lua, json_object_get(entry, "options"));
    lua_rawset(lua, 2);

    lua_newtable(lua);
    for (int root = 2; root <= 3; root++) {
        lua_pushvalue(lua, root);
        lua_rawseti(lua, -2, root);
    }
    lua_pushglobaltable(lua);
    lua_rawseti(lua, -2, 1);
    lua_pushliteral(lua, "");
    luaL_getmetafield(lua, -1, "__index");
    lua_rawseti(lua, -3, 4);
    lua_pop(lua, 1);
    scr_freeze(lua);
    return 0;
}

void scr_open(script *s, const json_t *entry)
{
    const json_t *budget = json_object_get(entry, "budget");

    s->sources = json_incref(json_object_get(entry, "script"));
    s->scratch = json_array();
    s->scratch_text = g_string_new(NULL);
    s->budget = (scr_budget){.steps = LOAD_STEPS,
                             .memory = (size_t)th_get_integer(budget, "memory") << 20,
                             .lifted = true};
    s->pool = s->is_unchecked ? scr_pool_new() : NULL;
    s->lua = scr_new_lua(s);
    scr_refill(s, 1);
    s->broken = scr_protect(s, SCR_LOAD, load, (void *)entry);
    /* This collects what loading has left. From here on, most of what is made is soon dropped. */
    lua_gc(s->lua, LUA_GCGEN, 0, 0);
    s->budget.steps = th_get_integer(budget, "steps");
    s->budget.lifted = false;
}

void scr_close(script *s)
{
    lua_close(s->lua);
    g_clear_pointer(&s->pool, scr_pool_free);
    g_clear_pointer(&s->known_offers, g_hash_table_unref);
    json_decref(s->sources);
    json_decref(s->entry);
    json_decref(s->scratch);
    g_string_free(s->scratch_text, TRUE);
    g_free(s->folder);
    g_free(s->help);
    g_free(s->broken);
}
