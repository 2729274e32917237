/* A machine for an author's tests. It has a script's library, but no game and no budget. */
#include "base/json.h"
#include "script/internal.h"
#include "script/script.h"

typedef struct {
    const char *harness, *path, *text;
    const th_test_host *host;
} test_file;

/* Takes json, and holds it until the next call, in case pushing it fails. */
static json_t *hold(lua_State *lua, json_t *json)
{
    json_array_clear(scr_of(lua)->scratch);
    json_array_append_new(scr_of(lua)->scratch, json);
    return json;
}

/* Returns the result, or nil and a message. */
static int call_host(lua_State *lua)
{
    const th_test_host *host = lua_touserdata(lua, lua_upvalueindex(1));
    const char *name = luaL_checkstring(lua, 1);
    th_error error = {TH_OK};
    json_t *result = hold(lua, host->call(host->context, name, scr_to_json(lua, 2, true), &error));

    scr_push_json(lua, result);
    lua_pushstring(lua, result ? NULL : error.message);
    return 2;
}

static int decode_state(lua_State *lua)
{
    scr_push_saved_state(lua, hold(lua, json_loads(luaL_checkstring(lua, 1), 0, NULL)));
    return 1;
}

static int encode_state(lua_State *lua)
{
    json_t *saved = hold(lua, json_object());

    lua_settop(lua, 1);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SCR_STATE);
    scr_save_state(lua, saved);

    g_autofree char *text = th_json_text(saved);
    lua_pushstring(lua, json_string_value(hold(lua, json_string(text))));
    return 1;
}

static int compile(lua_State *lua)
{
    scr_compile(lua, luaL_checkstring(lua, 1), luaL_checkstring(lua, 2));
    return 1;
}

static int run(lua_State *lua)
{
    const test_file *file = lua_touserdata(lua, 1);
    const char *name = lua_pushfstring(lua, "@%s", file->path);

    scr_open_library(lua);
    scr_compile(lua, file->harness, "@testing.lua");
    lua_pushlightuserdata(lua, (void *)file->host);
    lua_pushcclosure(lua, call_host, 1);
    lua_pushcfunction(lua, decode_state);
    lua_pushcfunction(lua, encode_state);
    lua_pushcfunction(lua, compile);
    scr_compile(lua, file->text, name);
    lua_call(lua, 5, 0);
    return 0;
}

char *th_script_run_tests(const char *harness, const char *path, const char *text,
                          const th_test_host *host)
{
    script s = {.scratch = json_array(),
                .scratch_text = g_string_new(NULL),
                .budget = {.lifted = true, .output_left = INT64_MAX},
                .print = host->print};

    s.lua = scr_new_lua(&s);

    char *problem = scr_protect(&s, SCR_WRITE, run, &(test_file){harness, path, text, host});
    scr_close(&s);
    return problem;
}
