/* Leaves a script no place to keep anything but the state: its tables become read-only, and its
 * variables are watched. Lua reads a metatable raw, so a table gets a private copy of its own. */
#include "base/hash.h"
#include "script/internal.h"

#include <string.h>

int scr_setmetatable(lua_State *lua)
{
    /* These would show when garbage is collected, or mislead the charges for lists. */
    static const char *const barred[] = {"__gc", "__mode", "__close", "__len", "__pairs", NULL};

    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argexpected(lua, lua_isnil(lua, 2) || lua_istable(lua, 2), 2, "nil or table");
    lua_settop(lua, 2);
    if (scr_push_contents(lua, 1) != SCR_PLAIN)
        return scr_doom(lua,
                        "the state, and what was made as the script loaded, can get no metatable");
    if (lua_isnil(lua, 2)) {
        lua_pushnil(lua);
    } else {
        scr_push_contents(lua, 2);
        lua_newtable(lua);
        for (lua_pushnil(lua); lua_next(lua, 4); lua_pop(lua, 1)) {
            const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
            scr_charge(lua, 4);
            if (g_strv_contains(barred, key))
                return scr_doom(lua, "a script cannot use %s", key);
            if (g_str_has_prefix(key, "__")) {
                lua_pushvalue(lua, -1);
                lua_setfield(lua, 5, key);
            }
        }
        lua_pushvalue(lua, 2);
        lua_setfield(lua, 5, "original");
    }
    lua_setmetatable(lua, 1);
    lua_settop(lua, 1);
    return 1;
}

int scr_getmetatable(lua_State *lua)
{
    if (!lua_istable(lua, 1) || !lua_getmetatable(lua, 1))
        lua_pushnil(lua);
    else
        lua_getfield(lua, -1, "original");
    return 1;
}

/* The __index of a frozen table that had one; its upvalues are the contents and that. */
static int inherit(lua_State *lua)
{
    lua_pushvalue(lua, 2);
    if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL)
        return 1;
    lua_settop(lua, 2);
    if (!lua_isfunction(lua, lua_upvalueindex(2))) {
        lua_gettable(lua, lua_upvalueindex(2));
        return 1;
    }
    lua_pushvalue(lua, lua_upvalueindex(2));
    lua_insert(lua, 1);
    lua_call(lua, 2, 1);
    return 1;
}

/* Pops a value onto the list at work, which is also the set of those that have been on it. */
static void enlist(lua_State *lua, int work)
{
    lua_pushvalue(lua, -1);
    if ((!lua_istable(lua, -1) && !lua_isfunction(lua, -1)) || lua_rawget(lua, work) != LUA_TNIL) {
        lua_pop(lua, 2);
        return;
    }
    lua_pop(lua, 1);
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, work, (lua_Integer)lua_rawlen(lua, work) + 1);
    lua_pushboolean(lua, true);
    lua_rawset(lua, work);
}

static void keep_metamethods(lua_State *lua, int table, int old, int work)
{
    lua_getmetatable(lua, table);

    int guard = lua_gettop(lua);
    for (lua_pushnil(lua); lua_next(lua, old);) {
        const char *key = lua_tostring(lua, -2);
        lua_pushvalue(lua, -1);
        enlist(lua, work);
        if (strcmp(key, "__index") == 0) {
            lua_getfield(lua, guard, "contents");
            lua_rotate(lua, -2, 1);
            lua_pushcclosure(lua, inherit, 2);
        }
        if (strcmp(key, "__newindex") == 0)
            lua_pop(lua, 1);
        else
            lua_setfield(lua, guard, key);
    }
}

static void freeze_table(lua_State *lua, int table, int work)
{
    if (scr_push_contents(lua, table) != SCR_PLAIN)
        return;
    int old = lua_getmetatable(lua, table) ? lua_gettop(lua) : 0;
    lua_newtable(lua);

    int contents = lua_gettop(lua);
    for (lua_pushnil(lua); lua_next(lua, table);) {
        for (int i = 0; i < 2; i++) {
            lua_pushvalue(lua, contents + 1 + i);
            enlist(lua, work);
        }
        lua_pushvalue(lua, -2);
        lua_rotate(lua, -2, 1);
        lua_rawset(lua, contents);
        lua_pushvalue(lua, -1);
        lua_pushnil(lua);
        lua_rawset(lua, table);
    }
    scr_guard(lua, table, SCR_FROZEN);
    if (old)
        keep_metamethods(lua, table, old, work);
}

/* Each variable is listed once, as a function that has it, its number there, and its value. */
static void watch_variables(lua_State *lua, int function, int work)
{
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_VARIABLES);

    int list = lua_gettop(lua);
    for (int number = 1; lua_getupvalue(lua, function, number); number++) {
        if (lua_iscfunction(lua, function) && !lua_iscfunction(lua, -1))
            scr_doom(lua,
                     "an iterator is kept outside the state table, where it would not be saved");
        void *id = lua_upvalueid(lua, function, number);
        if (lua_iscfunction(lua, function) || lua_rawgetp(lua, work, id) != LUA_TNIL) {
            lua_settop(lua, list);
            continue;
        }
        lua_pushboolean(lua, true);
        lua_rawsetp(lua, work, id);
        lua_createtable(lua, 3, 0);
        lua_pushvalue(lua, function);
        lua_rawseti(lua, -2, 1);
        lua_pushinteger(lua, number);
        lua_rawseti(lua, -2, 2);
        lua_pushvalue(lua, list + 1);
        lua_rawseti(lua, -2, 3);
        lua_rawseti(lua, list, (lua_Integer)lua_rawlen(lua, list) + 1);
        lua_pop(lua, 1);
        enlist(lua, work);
    }
}

static void enlist_contents(lua_State *lua, int table, int work)
{
    if (lua_getmetatable(lua, table))
        enlist(lua, work);
    for (lua_pushnil(lua); lua_next(lua, table);) {
        enlist(lua, work);
        lua_pushvalue(lua, -1);
        enlist(lua, work);
    }
}

static uint64_t identity_of(lua_State *lua, int value)
{
    if (lua_isinteger(lua, value))
        return (uint64_t)lua_tointeger(lua, value);
    if (lua_type(lua, value) == LUA_TNUMBER)
        return ~(uint64_t)g_double_hash(&(double){lua_tonumber(lua, value)});
    return th_hash_mix((uintptr_t)lua_topointer(lua, value) + 1 +
                       (uint64_t)lua_toboolean(lua, value));
}

/* It allocates nothing, and so cannot fail. */
static uint64_t sum_constants(lua_State *lua)
{
    int list = lua_gettop(lua) + 1;
    uint64_t sum = 0;

    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_CONSTANTS);
    for (lua_Integer i = 1; lua_rawgeti(lua, list, i) != LUA_TNIL; i++, lua_settop(lua, list)) {
        for (lua_pushnil(lua); lua_istable(lua, list + 1) && lua_next(lua, list + 1);
             lua_pop(lua, 1))
            sum += th_hash_mix(th_hash_mix(identity_of(lua, -2) + ((uint64_t)i << 32)) +
                               identity_of(lua, -1));
    }
    lua_settop(lua, list - 1);
    return sum;
}

void scr_freeze(lua_State *lua)
{
    lua_newtable(lua);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SCR_VARIABLES);
    lua_newtable(lua);
    lua_rotate(lua, -2, 1);

    int work = lua_gettop(lua) - 1;
    enlist(lua, work);
    for (lua_Integer next = 1; lua_rawgeti(lua, work, next) != LUA_TNIL; next++) {
        if (lua_istable(lua, -1))
            (scr_of(lua)->is_unchecked ? enlist_contents : freeze_table)(lua, work + 1, work);
        else
            watch_variables(lua, work + 1, work);
        lua_settop(lua, work);
    }
    if (scr_of(lua)->is_unchecked) {
        lua_pushvalue(lua, work);
        lua_rawseti(lua, LUA_REGISTRYINDEX, SCR_CONSTANTS);
        scr_of(lua)->checksum = sum_constants(lua);
    }
    lua_settop(lua, work - 1);
}

bool scr_is_constant(lua_State *lua, int table)
{
    int top = lua_gettop(lua);
    bool is_constant;

    table = lua_absindex(lua, table);
    if (scr_of(lua)->is_unchecked) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_CONSTANTS);
        lua_pushvalue(lua, table);
        is_constant = lua_rawget(lua, -2) != LUA_TNIL;
    } else {
        is_constant = scr_push_contents(lua, table) == SCR_FROZEN;
    }
    lua_settop(lua, top);
    return is_constant;
}

bool scr_is_intact(script *s)
{
    s->checksum += scr_restore_variables(s->lua) != NULL;
    return s->checksum == sum_constants(s->lua);
}

const char *scr_restore_variables(lua_State *lua)
{
    int list = lua_gettop(lua) + 1;
    bool any = lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_VARIABLES) == LUA_TTABLE;
    const char *changed = NULL;

    for (lua_Integer i = 1; any && lua_rawgeti(lua, list, i) != LUA_TNIL; i++) {
        for (lua_Integer part = 1; part <= 3; part++)
            lua_rawgeti(lua, list + 1, part);
        int number = (int)lua_tointeger(lua, list + 3);
        lua_getupvalue(lua, list + 2, number);
        bool same = lua_rawequal(lua, -1, -2) && lua_isinteger(lua, -1) == lua_isinteger(lua, -2);
        lua_pop(lua, 1);
        if (!same)
            changed = lua_setupvalue(lua, list + 2, number);
        lua_settop(lua, list);
    }
    lua_settop(lua, list - 1);
    return changed;
}
