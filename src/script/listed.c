/* Finds an action in a menu that is still Lua's tables, so that the usual move, which is plainly on
 * the menu, costs no JSON. Whatever is not found here is left to menu.c to judge. */
#include "script/internal.h"

#include <string.h>

#define STEPS_PER_COMPARISON 10

/* An action is in an offer, which is in the menu. */
#define ACTION_DEPTH 2

static bool echoes(lua_State *lua, const json_t *sent, int depth);

/* The string at the index, or NULL if it is none or has a zero byte. */
static const char *text_at(lua_State *lua, int index)
{
    size_t length = 0;
    const char *text =
        lua_type(lua, index) == LUA_TSTRING ? lua_tolstring(lua, index, &length) : NULL;

    scr_charge(lua, (double)length / SCR_CHECKED_BYTES_PER_STEP);
    return text && strlen(text) == length ? text : NULL;
}

/* An empty table is sent as a list. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than SCR_MAX_DEPTH
static bool echoes_table(lua_State *lua, const json_t *sent, int depth)
{
    size_t count = 0;

    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    scr_push_contents(lua, -1);
    for (lua_pushnil(lua); lua_next(lua, -2); count++) {
        const char *name = text_at(lua, -2);
        const json_t *member = name ? json_object_get(sent, name) : NULL;
        if (lua_isinteger(lua, -2))
            member = json_array_get(sent, (size_t)lua_tointeger(lua, -2) - 1);
        if (!member || !echoes(lua, member, depth + 1))
            return false;
    }
    return json_is_array(sent) ? count == json_array_size(sent)
                               : count > 0 && count == json_object_size(sent);
}

/* As th_json_echoes, for the value at the top, which it pops. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than SCR_MAX_DEPTH
static bool echoes(lua_State *lua, const json_t *sent, int depth)
{
    int value = lua_gettop(lua);
    int type = lua_type(lua, value);
    bool same = false;

    scr_charge(lua, STEPS_PER_COMPARISON);
    if (type == LUA_TTABLE)
        same = depth < SCR_MAX_DEPTH && echoes_table(lua, sent, depth);
    else if (type == LUA_TSTRING)
        same = json_is_string(sent) && g_strcmp0(text_at(lua, value), json_string_value(sent)) == 0;
    else if (type == LUA_TBOOLEAN)
        same = json_is_boolean(sent) && json_is_true(sent) == lua_toboolean(lua, value);
    else if (lua_isinteger(lua, value))
        same = json_is_integer(sent) && json_integer_value(sent) == lua_tointeger(lua, value);
    else if (type == LUA_TNUMBER)
        same = json_is_number(sent) && json_number_value(sent) == lua_tonumber(lua, value);
    lua_settop(lua, value - 1);
    return same;
}

/* Whether the table at the top is a complete offer of the action. It leaves values above it. */
static bool is_offer_of(lua_State *lua, const json_t *action)
{
    int offer = lua_gettop(lua) + 1;

    scr_push_contents(lua, -1);
    scr_push_member(lua, offer, "action");
    return echoes(lua, action, ACTION_DEPTH) &&
           scr_push_member(lua, offer, "label") == LUA_TSTRING &&
           (scr_push_member(lua, offer, "complete") != LUA_TBOOLEAN || lua_toboolean(lua, -1));
}

bool scr_lists_action(lua_State *lua, const json_t *action)
{
    int menu = lua_gettop(lua) + 1;
    bool found = false;

    if (!lua_istable(lua, -1) || !json_is_object(action))
        return false;
    scr_push_contents(lua, -1);
    for (lua_Integer i = 1, count = scr_list_length(lua, menu); i <= count && !found; i++) {
        found = lua_rawgeti(lua, menu, i) == LUA_TTABLE && is_offer_of(lua, action);
        lua_settop(lua, menu);
    }
    lua_pop(lua, 1);
    return found;
}
