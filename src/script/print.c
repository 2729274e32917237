/* A script's print, which shows what is in a table. */
#include "script/internal.h"

#define MAX_DEPTH 6
#define MAX_VALUES 500

/* The pieces of the line are in a list, since a luaL_Buffer would be in the way on the stack. */
typedef struct {
    lua_State *lua;
    int pieces;
    lua_Integer count;
    int values_left;
} printer;

void scr_hide_address(lua_State *lua, int argument)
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

static void put(printer *p, const char *text)
{
    lua_pushstring(p->lua, text);
    lua_rawseti(p->lua, p->pieces, ++p->count);
}

static bool is_shown_whole(lua_State *lua, int value)
{
    int top = lua_gettop(lua);
    bool is_so = lua_istable(lua, value) && luaL_getmetafield(lua, value, "__tostring") == LUA_TNIL;

    lua_settop(lua, top);
    return is_so;
}

static void put_scalar(printer *p, int value, bool is_quoted)
{
    const char *quote = is_quoted && lua_type(p->lua, value) == LUA_TSTRING ? "\"" : "";

    lua_pushvalue(p->lua, value);
    scr_hide_address(p->lua, lua_gettop(p->lua));
    put(p, quote);
    put(p, luaL_tolstring(p->lua, -1, NULL));
    put(p, quote);
    lua_pop(p->lua, 2);
}

static bool has_orderly_keys(lua_State *lua, int contents)
{
    for (lua_pushnil(lua); lua_next(lua, contents); lua_pop(lua, 1)) {
        if (lua_istable(lua, -2) || lua_isfunction(lua, -2)) {
            lua_pop(lua, 2);
            return false;
        }
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static void put_table(printer *p, int table, int depth)
{
    lua_State *lua = p->lua;
    int contents = lua_gettop(lua) + 1;

    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    scr_push_contents(lua, table);

    bool is_shown = depth < MAX_DEPTH && has_orderly_keys(lua, contents);
    lua_Integer count = is_shown ? scr_push_keys(lua, contents) : 0;
    lua_Integer i = 1;
    for (put(p, "{"); i <= count && p->values_left-- > 0; i++, lua_pop(lua, 2)) {
        bool is_named = lua_rawgeti(lua, contents + 1, i) == LUA_TSTRING;
        put(p, i > 1 ? ", " : "");
        if (!lua_isinteger(lua, -1) || lua_tointeger(lua, -1) != i) {
            put(p, is_named ? "" : "[");
            put_scalar(p, -1, false);
            put(p, is_named ? " = " : "] = ");
        }
        lua_pushvalue(lua, -1);
        lua_rawget(lua, contents);
        if (is_shown_whole(lua, -1))
            put_table(p, lua_gettop(lua), depth + 1);
        else
            put_scalar(p, -1, true);
    }
    put(p, is_shown && i > count ? "}" : "...}");
    lua_settop(lua, contents - 1);
}

int scr_print(lua_State *lua)
{
    const script *s = scr_of(lua);
    printer p = {lua, lua_gettop(lua) + 1, .values_left = MAX_VALUES};
    luaL_Buffer line;

    lua_newtable(lua);
    for (int argument = 1; argument < p.pieces; argument++) {
        put(&p, argument > 1 ? " " : "");
        if (is_shown_whole(lua, argument)) {
            put(&p, "table: ");
            put_table(&p, argument, 0);
        } else {
            put_scalar(&p, argument, false);
        }
    }
    luaL_buffinit(lua, &line);
    for (lua_Integer i = 1; i <= p.count; i++) {
        lua_rawgeti(lua, p.pieces, i);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    scr_charge(lua, 100);
    if (s->game && s->access != SCR_LOAD)
        th_trace(s->game, "%s", lua_tostring(lua, -1));
    else if (s->print)
        s->print(lua_tostring(lua, -1));
    return 0;
}
