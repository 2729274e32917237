/* A small state as a few bytes, which hold it while its game has no machine. They are never stored.
 *
 * Each table in turn, the state first, is the room that it needs, its keys and values, and an end
 * mark. A value is its kind and its bytes, and a table among them is its number. */
#include "script/internal.h"

#include <string.h>

typedef enum { END, FALSE_VALUE, TRUE_VALUE, INTEGER, REAL, STRING, TABLE } kind;

/* The tables that have been met are on the stack, from first on. */
typedef struct {
    int first, tables;
    size_t length;
    const scr_packing *room;
} packer;

static bool put(packer *p, const void *bytes, size_t length)
{
    if (length > p->room->most_bytes - p->length)
        return false;
    memcpy(p->room->buffer + p->length, bytes, length);
    p->length += length;
    return true;
}

static bool put_byte(packer *p, int byte)
{
    return put(p, &(uint8_t){(uint8_t)byte}, 1);
}

static bool put_table(lua_State *lua, packer *p, int value)
{
    int number = 0;

    while (number < p->tables && !lua_rawequal(lua, p->first + number, value))
        number++;
    if (number == p->room->most_tables)
        return false;
    lua_copy(lua, value, p->first + number);
    p->tables += number == p->tables;
    return put_byte(p, TABLE) && put_byte(p, number);
}

static bool put_value(lua_State *lua, packer *p, int value)
{
    size_t length;

    if (lua_isinteger(lua, value))
        return put_byte(p, INTEGER) &&
               put(p, &(lua_Integer){lua_tointeger(lua, value)}, sizeof(lua_Integer));
    switch (lua_type(lua, value)) {
    case LUA_TBOOLEAN:
        return put_byte(p, lua_toboolean(lua, value) ? TRUE_VALUE : FALSE_VALUE);
    case LUA_TNUMBER:
        return put_byte(p, REAL) &&
               put(p, &(lua_Number){lua_tonumber(lua, value)}, sizeof(lua_Number));
    case LUA_TTABLE:
        return put_table(lua, p, value);
    default: {
        /* A string in the state has no zero byte. */
        const char *text = lua_tolstring(lua, value, &length);
        return put_byte(p, STRING) && put(p, text, length + 1);
    }
    }
}

/* The room is two bytes: how many keys continue a list, and how many do not. */
static bool put_contents(lua_State *lua, packer *p)
{
    uint8_t *room = (uint8_t *)p->room->buffer + p->length;
    lua_Integer listed = 0;
    int others = 0;

    if (!put(p, (uint8_t[2]){0}, 2))
        return false;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (!put_value(lua, p, -2) || !put_value(lua, p, -1))
            return false;
        if (lua_isinteger(lua, -2) && lua_tointeger(lua, -2) == listed + 1)
            listed++;
        else
            others++;
    }
    room[0] = (uint8_t)MIN(listed, UINT8_MAX);
    room[1] = (uint8_t)MIN(others, UINT8_MAX);
    return put_byte(p, END);
}

int scr_pack_state(lua_State *lua)
{
    scr_packing *room = lua_touserdata(lua, 1);
    packer p = {.room = room};

    luaL_checkstack(lua, room->most_tables + LUA_MINSTACK, NULL);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_STATE);
    p.first = lua_gettop(lua);
    p.tables = 1;
    p.length = 1;
    lua_settop(lua, p.first + room->most_tables - 1);
    for (int number = 0; number < p.tables; number++, lua_pop(lua, 1)) {
        scr_push_contents(lua, p.first + number);
        if (!put_contents(lua, &p))
            return 0;
    }
    room->buffer[0] = (char)p.tables;
    room->packed = g_bytes_new(room->buffer, p.length);
    return 0;
}

/* Returns what follows the value. */
static const char *push_value(lua_State *lua, const char *at, int first)
{
    lua_Integer integer;
    lua_Number real;

    switch (*at++) {
    case INTEGER:
        memcpy(&integer, at, sizeof integer);
        lua_pushinteger(lua, integer);
        return at + sizeof integer;
    case REAL:
        memcpy(&real, at, sizeof real);
        lua_pushnumber(lua, real);
        return at + sizeof real;
    case STRING:
        lua_pushlstring(lua, at, strlen(at));
        return at + lua_rawlen(lua, -1) + 1;
    case TABLE:
        lua_pushvalue(lua, first + (uint8_t)*at);
        return at + 1;
    default:
        lua_pushboolean(lua, at[-1] == TRUE_VALUE);
        return at;
    }
}

/* Pushes the tables for a state. Guarding is most of what a small table costs, so they are if
 * possible those of the last state that was unpacked, which nothing else can hold. They are listed
 * weakly, so that one which a game has dropped does not count against its memory. */
static void push_tables(lua_State *lua, int count)
{
    if (lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_UNPACKED) == LUA_TNIL) {
        lua_newtable(lua);
        lua_createtable(lua, 0, 1);
        lua_pushliteral(lua, "v");
        lua_setfield(lua, -2, "__mode");
        lua_setmetatable(lua, -2);
        lua_copy(lua, -1, -2);
        lua_rawseti(lua, LUA_REGISTRYINDEX, SCR_UNPACKED);
    }
    int list = lua_gettop(lua);
    for (int number = 1; number <= count; number++) {
        if (lua_rawgeti(lua, list, number) != LUA_TNIL)
            continue;
        lua_newtable(lua);
        lua_copy(lua, -1, -2);
        lua_rawseti(lua, list, number);
    }
    lua_remove(lua, list);
}

int scr_unpack_state(lua_State *lua)
{
    static const char empty[] = {1, 0, 0, END};
    const char *at =
        lua_touserdata(lua, 1) ? g_bytes_get_data(lua_touserdata(lua, 1), NULL) : empty;
    int tables = (uint8_t)*at++;
    int first = lua_gettop(lua) + 1;

    luaL_checkstack(lua, tables + LUA_MINSTACK, NULL);
    push_tables(lua, tables);
    for (int number = 0; number < tables; number++, at++) {
        lua_createtable(lua, (uint8_t)at[0], (uint8_t)at[1]);
        for (at += 2; *at != END; lua_rawset(lua, -3))
            at = push_value(lua, push_value(lua, at, first), first);
        scr_fill_state_table(lua, first + number);
    }
    lua_settop(lua, first);
    lua_rawseti(lua, LUA_REGISTRYINDEX, SCR_STATE);
    return 0;
}
