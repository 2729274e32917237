/* Guarded tables, and what happens when the state is written to. */
#include "script/internal.h"

#define FIRST_LOG_LENGTH 6
#define WRITE_STEPS 8
#define ADOPTION_STEPS 60

static int write_state(lua_State *lua);

static int write_frozen(lua_State *lua)
{
    return scr_doom(lua,
                    "this sets \"%s\" outside the state table, where it would not be saved; put it "
                    "in the state, or make it local to a function",
                    lua_type(lua, 2) == LUA_TSTRING || lua_type(lua, 2) == LUA_TNUMBER
                        ? luaL_tolstring(lua, 2, NULL)
                        : "?");
}

scr_kind scr_push_contents(lua_State *lua, int table)
{
    table = lua_absindex(lua, table);
    if (lua_getmetatable(lua, table)) {
        lua_getfield(lua, -1, "__newindex");
        lua_CFunction writer = lua_tocfunction(lua, -1);
        lua_pop(lua, 1);
        if (writer == write_state || writer == write_frozen) {
            lua_getfield(lua, -1, "contents");
            lua_remove(lua, -2);
            return writer == write_state ? SCR_STATEFUL : SCR_FROZEN;
        }
        lua_pop(lua, 1);
    }
    lua_pushvalue(lua, table);
    return SCR_PLAIN;
}

int scr_push_member(lua_State *lua, int contents, const char *key)
{
    lua_pushstring(lua, key);
    return lua_rawget(lua, contents);
}

static bool holds(lua_State *lua, lua_Integer index)
{
    bool held = lua_rawgeti(lua, -1, index) != LUA_TNIL;

    lua_pop(lua, 1);
    return held;
}

lua_Integer scr_length(lua_State *lua, int table)
{
    lua_Integer low = 0;
    lua_Integer high = 1;

    scr_push_contents(lua, table);
    for (; high < LUA_MAXINTEGER / 2 && holds(lua, high); high *= 2)
        low = high;
    while (high - low > 1) {
        lua_Integer middle = low + (high - low) / 2;
        *(holds(lua, middle) ? &low : &high) = middle;
    }
    lua_pop(lua, 1);
    return low;
}

static int measure(lua_State *lua)
{
    lua_pushinteger(lua, scr_length(lua, 1));
    return 1;
}

void scr_guard(lua_State *lua, int table, scr_kind kind)
{
    table = lua_absindex(lua, table);
    lua_createtable(lua, 0, 4);
    lua_pushvalue(lua, -2);
    lua_setfield(lua, -2, "__index");
    lua_rotate(lua, -2, 1);
    lua_setfield(lua, -2, "contents");
    lua_pushcfunction(lua, kind == SCR_STATEFUL ? write_state : write_frozen);
    lua_setfield(lua, -2, "__newindex");
    lua_pushcfunction(lua, measure);
    lua_setfield(lua, -2, "__len");
    lua_setmetatable(lua, table);
}

void scr_fill_state_table(lua_State *lua, int table)
{
    if (!lua_getmetatable(lua, table)) {
        scr_guard(lua, table, SCR_STATEFUL);
        return;
    }
    lua_pushvalue(lua, -2);
    lua_setfield(lua, -2, "__index");
    lua_pushvalue(lua, -2);
    lua_setfield(lua, -2, "contents");
    lua_pop(lua, 2);
}

static void check_key(lua_State *lua, int key)
{
    if (lua_type(lua, key) == LUA_TSTRING)
        scr_check_scalar(lua, key);
    else if (lua_type(lua, key) != LUA_TNUMBER ||
             !lua_numbertointeger(lua_tonumber(lua, key), &(lua_Integer){0}) ||
             (double)lua_tointeger(lua, key) != lua_tonumber(lua, key))
        scr_doom(lua, "a key in the state must be a string or a whole number, not a %s",
                 luaL_typename(lua, key));
}

/* While a value is adopted, the table at `work` lists the tables that are yet to be filled, each
 * followed by where its contents are; and it maps each constant to its copy. */
static void admit(lua_State *lua, int work)
{
    int value = lua_gettop(lua);

    if (!lua_istable(lua, value)) {
        scr_check_scalar(lua, value);
        return;
    }
    scr_kind kind = scr_push_contents(lua, value);
    lua_pushvalue(lua, value);
    if (kind == SCR_STATEFUL || lua_rawget(lua, work) != LUA_TNIL) {
        lua_replace(lua, value);
        lua_settop(lua, value);
        return;
    }
    if (lua_getmetatable(lua, value) && lua_getfield(lua, -1, "original") != LUA_TNIL)
        scr_doom(lua,
                 "a table in the state cannot have a metatable, since that would not be saved");
    lua_settop(lua, value + 1);
    lua_pushvalue(lua, value);
    if (kind == SCR_FROZEN) {
        lua_newtable(lua);
        lua_replace(lua, value);
    }
    lua_pushvalue(lua, value);
    lua_rawset(lua, work);
    lua_pushvalue(lua, value);
    lua_rawseti(lua, work, (lua_Integer)lua_rawlen(lua, work) + 1);
    lua_rawseti(lua, work, (lua_Integer)lua_rawlen(lua, work) + 1);
}

/* Makes the table at the top part of the state: in place, so that whoever holds it still does;
 * but a constant as a copy, since that is what loading a save would give. */
static void adopt(lua_State *lua)
{
    lua_newtable(lua);
    lua_rotate(lua, -2, 1);

    int work = lua_gettop(lua) - 1;
    admit(lua, work);
    for (lua_Integer next = 1; lua_rawgeti(lua, work, next) != LUA_TNIL; next += 2) {
        int table = lua_gettop(lua);
        int source = table + 1;
        lua_rawgeti(lua, work, next + 1);
        lua_newtable(lua);
        scr_charge(lua, ADOPTION_STEPS);
        for (lua_pushnil(lua); lua_next(lua, source);) {
            scr_charge(lua, WRITE_STEPS);
            check_key(lua, -2);
            admit(lua, work);
            lua_pushvalue(lua, -2);
            lua_rotate(lua, -2, 1);
            lua_rawset(lua, source + 1);
            if (lua_rawequal(lua, table, source)) {
                lua_pushvalue(lua, -1);
                lua_pushnil(lua);
                lua_rawset(lua, table);
            }
        }
        scr_guard(lua, table, SCR_STATEFUL);
        lua_settop(lua, table - 1);
    }
    lua_pop(lua, 1);
    lua_remove(lua, work);
}

static void log_write(lua_State *lua, int contents, int key)
{
    script *s = scr_of(lua);

    if (s->logged == 0) {
        lua_createtable(lua, FIRST_LOG_LENGTH, 0);
        lua_rawseti(lua, LUA_REGISTRYINDEX, SCR_UNDO_LOG);
    }
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_UNDO_LOG);
    lua_pushvalue(lua, contents);
    lua_rawseti(lua, -2, s->logged + 1);
    lua_pushvalue(lua, key);
    lua_rawseti(lua, -2, s->logged + 2);
    lua_pushvalue(lua, key);
    lua_rawget(lua, contents);
    lua_rawseti(lua, -2, s->logged + 3);
    s->logged += 3;
    lua_pop(lua, 1);
}

static int write_state(lua_State *lua)
{
    if (scr_of(lua)->access != SCR_WRITE)
        return scr_doom(lua, "this changes the state, in a function that may only read it");
    scr_charge(lua, WRITE_STEPS);
    check_key(lua, 2);
    if (lua_istable(lua, 3))
        adopt(lua);
    else if (!lua_isnil(lua, 3))
        scr_check_scalar(lua, 3);
    scr_push_contents(lua, 1);
    lua_replace(lua, 1);
    if (scr_of(lua)->undoing)
        log_write(lua, 1, 2);
    lua_rawset(lua, 1);
    return 0;
}

void scr_undo(lua_State *lua)
{
    script *s = scr_of(lua);

    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_UNDO_LOG);
    for (int log = lua_gettop(lua); s->logged > 0; s->logged -= 3) {
        for (lua_Integer part = 2; part >= 0; part--)
            lua_rawgeti(lua, log, s->logged - part);
        lua_rawset(lua, -3);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

/* The place exists from the start, so this allocates nothing, and cannot fail. */
void scr_end_undo(script *s)
{
    s->logged = 0;
    lua_pushboolean(s->lua, false);
    lua_rawseti(s->lua, LUA_REGISTRYINDEX, SCR_UNDO_LOG);
}
