/* The standard library as a script has it: nothing that reaches outside or differs between runs,
 * and a price on whatever can run long in C. */
#include "script/internal.h"

#include <lualib.h>
#include <string.h>

#define BYTES_PER_STEP 8
#define MAX_HOLE 8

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

static lua_Integer length_of(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    return scr_border(lua, 1);
}

/* Lua's own insert and remove would measure the list by its layout. */
static int insert(lua_State *lua)
{
    lua_Integer end = length_of(lua) + 1;
    lua_Integer place = lua_gettop(lua) == 3 ? luaL_checkinteger(lua, 2) : end;

    if (lua_gettop(lua) != 2 && lua_gettop(lua) != 3)
        return luaL_error(lua, "wrong number of arguments to 'insert'");
    luaL_argcheck(lua, place >= 1 && place <= end, 2, "position out of bounds");
    scr_charge(lua, (double)(end - place));
    for (; end > place; end--) {
        lua_geti(lua, 1, end - 1);
        lua_seti(lua, 1, end);
    }
    lua_seti(lua, 1, place);
    return 0;
}

static int remove_item(lua_State *lua)
{
    lua_Integer last = length_of(lua);
    lua_Integer place = luaL_optinteger(lua, 2, last);

    luaL_argcheck(lua, place == last || (place >= 1 && place <= last + 1), 2,
                  "position out of bounds");
    scr_charge(lua, (double)(last - place));
    for (lua_geti(lua, 1, place); place < last; place++) {
        lua_geti(lua, 1, place + 1);
        lua_seti(lua, 1, place);
    }
    lua_pushnil(lua);
    lua_seti(lua, 1, place);
    return 1;
}

/* The argument after first is the end of the range, and is filled in if it was left out. */
static int pass_on_range(lua_State *lua, int first, lua_Integer (*find_end)(lua_State *lua))
{
    if (lua_isnoneornil(lua, first + 1)) {
        lua_settop(lua, MAX(lua_gettop(lua), first + 1));
        lua_pushinteger(lua, find_end(lua));
        lua_replace(lua, first + 1);
    }
    return pass_on(lua, lua_tonumber(lua, first + 1) - lua_tonumber(lua, first));
}

/* A list of arguments may have nils among them, so this looks a little way past a hole. */
static lua_Integer find_last_argument(lua_State *lua)
{
    lua_Integer last = length_of(lua);
    const th_game *game = scr_of(lua)->game;

    if (lua_getmetatable(lua, 1)) {
        lua_pop(lua, 1);
        return last;
    }
    for (lua_Integer next = last + 2;
         (!game || th_game_revision(game) > 0) && next <= last + MAX_HOLE; next++) {
        last = lua_rawgeti(lua, 1, next) == LUA_TNIL ? last : next;
        lua_pop(lua, 1);
    }
    return last;
}

static int unpack(lua_State *lua)
{
    return pass_on_range(lua, 2, find_last_argument);
}

static int move(lua_State *lua)
{
    return pass_on(lua, lua_tonumber(lua, 3) - lua_tonumber(lua, 2));
}

static int concatenate(lua_State *lua)
{
    return pass_on_range(lua, 3, length_of);
}

void scr_note_inexact(lua_State *lua)
{
    script *s = scr_of(lua);

    s->has_inexact_constants |= s->access == SCR_LOAD;
    if (s->game)
        th_game_mark_inexact(s->game);
}

/* The C library may round these otherwise on another machine. */
static int inexact(lua_State *lua)
{
    scr_note_inexact(lua);
    return pass_on(lua, 0);
}

static int to_string(lua_State *lua)
{
    scr_hide_address(lua, 1);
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
        scr_hide_address(lua, argument);
    return pass_on(lua, (double)length);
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
    {"print", scr_print},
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
    {"pack"},           {"unpack", unpack},      {"move", move},     {"concat", concatenate},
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

static void open_math(lua_State *lua)
{
    static const char *const rounded[] = {"sin", "cos",  "tan",  "asin", "acos",  "atan", "exp",
                                          "log", "sinh", "cosh", "tanh", "log10", "pow",  "atan2"};

    open_one(lua, luaopen_math);
    for (size_t i = 0; i < G_N_ELEMENTS(rounded); i++) {
        if (lua_getfield(lua, -1, rounded[i]) != LUA_TNIL)
            lua_pushcclosure(lua, inexact, 1);
        lua_setfield(lua, -2, rounded[i]);
    }
    lua_pushcfunction(lua, scr_random);
    lua_setfield(lua, -2, "random");
    lua_pushnil(lua);
    lua_setfield(lua, -2, "randomseed");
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

    open_math(lua);
    lua_setfield(lua, -2, "math");

    scr_open_operators(lua);
    scr_push_api(lua);
    lua_setfield(lua, -2, "game");
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
}
