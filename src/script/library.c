/* The standard library as a script has it: nothing that reaches outside or differs between runs,
 * and a price on whatever can run long in C. */
#include "script/internal.h"

#include <lualib.h>
#include <string.h>

#define BYTES_PER_STEP 8

/* Each wrapper has the function that it stands for as its upvalue. */
static int pass_on(lua_State *lua, double steps)
{
    scr_charge(lua, steps);
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

static double size_of(lua_State *lua, int argument)
{
    return lua_isstring(lua, argument) ? (double)lua_rawlen(lua, argument) : 0;
}

static int by_size(lua_State *lua)
{
    return pass_on(lua, (size_of(lua, 1) + size_of(lua, 2)) / BYTES_PER_STEP);
}

static int by_pattern(lua_State *lua)
{
    return pass_on(lua, scr_pattern_cost(lua, 1, 2));
}

static int find(lua_State *lua)
{
    return lua_toboolean(lua, 4)
               ? pass_on(lua, size_of(lua, 1) * (1 + size_of(lua, 2) / 64) / BYTES_PER_STEP)
               : by_pattern(lua);
}

static int repeat(lua_State *lua)
{
    return pass_on(lua, (double)luaL_checkinteger(lua, 2));
}

static double length_of(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    return (double)luaL_len(lua, 1);
}

static int insert(lua_State *lua)
{
    return pass_on(lua, lua_gettop(lua) > 2 ? length_of(lua) - lua_tonumber(lua, 2) : 0);
}

static int remove_item(lua_State *lua)
{
    return pass_on(lua, lua_gettop(lua) > 1 ? length_of(lua) - lua_tonumber(lua, 2) : 0);
}

static double span(lua_State *lua, int first)
{
    return (lua_isnoneornil(lua, first + 1) ? length_of(lua) : lua_tonumber(lua, first + 1)) -
           lua_tonumber(lua, first);
}

static int by_range(lua_State *lua)
{
    return pass_on(lua, span(lua, 2));
}

static int concatenate(lua_State *lua)
{
    return pass_on(lua, span(lua, 3));
}

/* An address differs from run to run. */
static void hide_address(lua_State *lua, int argument)
{
    if (!lua_istable(lua, argument) && !lua_isfunction(lua, argument))
        return;
    if (luaL_getmetafield(lua, argument, "__tostring") != LUA_TNIL) {
        lua_pop(lua, 1);
        return;
    }
    lua_pushstring(lua, luaL_typename(lua, argument));
    lua_replace(lua, argument);
}

static int to_string(lua_State *lua)
{
    hide_address(lua, 1);
    return pass_on(lua, 0);
}

static int format(lua_State *lua)
{
    size_t length;
    const char *text = luaL_checklstring(lua, 1, &length);

    for (const char *at = text; (at = memchr(at, '%', length - (size_t)(at - text)));
         at += *at != '\0') {
        at += 1 + strspn(at + 1, "-+ #0123456789.");
        luaL_argcheck(lua, *at != 'p', 1, "%p differs from run to run");
    }
    for (int argument = 2; argument <= lua_gettop(lua); argument++)
        hide_address(lua, argument);
    return pass_on(lua, (double)length);
}

static int print(lua_State *lua)
{
    const script *s = scr_of(lua);
    int count = lua_gettop(lua);
    luaL_Buffer line;

    luaL_buffinit(lua, &line);
    for (int argument = 1; argument <= count; argument++) {
        hide_address(lua, argument);
        luaL_addstring(&line, argument > 1 ? " " : "");
        luaL_tolstring(lua, argument, NULL);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    scr_charge(lua, 100);
    if (s->game && s->access != SCR_LOAD)
        th_trace(s->game, "%s", lua_tostring(lua, -1));
    return 0;
}

/* Calls the function at index with what is above it, and leaves the results in its place. */
static bool attempt(lua_State *lua, int index)
{
    script *s = scr_of(lua);
    int status = lua_pcall(lua, lua_gettop(lua) - index, LUA_MULTRET, 0);

    s->doomed |= status == LUA_ERRMEM;
    if (status != LUA_OK && s->doomed)
        lua_error(lua);
    luaL_checkstack(lua, 2, NULL);
    return status == LUA_OK;
}

static int protected_call(lua_State *lua)
{
    luaL_checkany(lua, 1);
    lua_pushboolean(lua, attempt(lua, 1));
    lua_insert(lua, 1);
    return lua_gettop(lua);
}

/* The handler runs afterwards: where Lua would run it, no step might be counted. */
static int handled_call(lua_State *lua)
{
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_pushvalue(lua, 1);
    lua_copy(lua, 2, 1);
    lua_replace(lua, 2);

    bool succeeded = attempt(lua, 2);
    if (!succeeded) {
        lua_pushvalue(lua, 1);
        lua_insert(lua, 2);
        lua_call(lua, 1, 1);
    }
    lua_pushboolean(lua, succeeded);
    lua_replace(lua, 1);
    return lua_gettop(lua);
}

/* A name with no function is taken as it is. Whatever is not listed is left out. */
static const luaL_Reg base_functions[] = {
    {"assert"},
    {"error"},
    {"ipairs"},
    {"rawequal"},
    {"select"},
    {"type"},
    {"_VERSION"},
    {"tonumber", by_size},
    {"tostring", to_string},
    {"print", print},
    {"pcall", protected_call},
    {"xpcall", handled_call},
    {"pairs", scr_pairs},
    {"next", scr_next},
    {"setmetatable", scr_setmetatable},
    {"getmetatable", scr_getmetatable},
    {0},
};

static const luaL_Reg string_functions[] = {
    {"char"},
    {"len"},
    {"sub"},
    {"byte", by_size},
    {"lower", by_size},
    {"upper", by_size},
    {"reverse", by_size},
    {"find", find},
    {"match", by_pattern},
    {"gmatch", by_pattern},
    {"gsub", by_pattern},
    {"format", format},
    {"rep", repeat},
    {0},
};

static const luaL_Reg table_functions[] = {
    {"pack"},           {"unpack", by_range},    {"move", by_range}, {"concat", concatenate},
    {"insert", insert}, {"remove", remove_item}, {"sort", scr_sort}, {0},
};

static const luaL_Reg utf8_functions[] = {
    {"char"},
    {"charpattern"},
    {"codes", by_size},
    {"codepoint", by_size},
    {"len", by_size},
    {"offset", by_size},
    {0},
};

/* Replaces the library at the top with the script's own version of it. */
static void select_from(lua_State *lua, const luaL_Reg *functions)
{
    lua_newtable(lua);
    for (; functions->name; functions++) {
        lua_getfield(lua, -2, functions->name);
        if (functions->func)
            lua_pushcclosure(lua, functions->func, 1);
        lua_setfield(lua, -2, functions->name);
    }
    lua_remove(lua, -2);
}

static void open_one(lua_State *lua, lua_CFunction opener)
{
    lua_pushcfunction(lua, opener);
    lua_call(lua, 0, 1);
}

void scr_open_library(lua_State *lua)
{
    open_one(lua, luaopen_base);
    select_from(lua, base_functions);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "_G");

    open_one(lua, luaopen_string);
    lua_getfield(lua, -1, "gmatch");
    lua_setfield(lua, LUA_REGISTRYINDEX, "gmatch");
    select_from(lua, string_functions);
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    lua_pushvalue(lua, -3);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 2);
    lua_setfield(lua, -2, "string");

    open_one(lua, luaopen_table);
    select_from(lua, table_functions);
    lua_setfield(lua, -2, "table");

    open_one(lua, luaopen_utf8);
    select_from(lua, utf8_functions);
    lua_setfield(lua, -2, "utf8");

    open_one(lua, luaopen_math);
    lua_pushcfunction(lua, scr_random);
    lua_setfield(lua, -2, "random");
    lua_pushnil(lua);
    lua_setfield(lua, -2, "randomseed");
    lua_setfield(lua, -2, "math");

    scr_push_api(lua);
    lua_setfield(lua, -2, "game");
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
}
