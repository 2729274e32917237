/* Lua values as clients see them, and back. */
#include "script/internal.h"

#include <math.h>

#define STEPS_PER_VALUE 20

void scr_check_scalar(lua_State *lua, int value)
{
    int type = lua_type(lua, value);
    size_t length = 0;
    const char *text = type == LUA_TSTRING ? lua_tolstring(lua, value, &length) : "";

    scr_charge(lua, (double)length / SCR_CHECKED_BYTES_PER_STEP);
    if (type != LUA_TSTRING && type != LUA_TNUMBER && type != LUA_TBOOLEAN)
        scr_doom(lua, "a %s cannot be saved or sent", luaL_typename(lua, value));
    if (!g_utf8_validate_len(text, length, NULL))
        scr_doom(lua, "a string that is saved or sent must be UTF-8, without a zero byte");
    if (type == LUA_TNUMBER && !isfinite(lua_tonumber(lua, value)))
        scr_doom(lua, "a number that is saved or sent must be finite");
}

json_t *scr_scalar_json(lua_State *lua, int value)
{
    if (lua_type(lua, value) == LUA_TSTRING)
        return json_string_nocheck(lua_tostring(lua, value));
    if (lua_isinteger(lua, value))
        return json_integer(lua_tointeger(lua, value));
    return lua_isboolean(lua, value) ? json_boolean(lua_toboolean(lua, value))
                                     : json_real(lua_tonumber(lua, value));
}

void scr_count_output(lua_State *lua, size_t bytes)
{
    scr_budget *budget = &scr_of(lua)->budget;

    scr_charge(lua, STEPS_PER_VALUE);
    budget->output_left -= (int64_t)bytes;
    if (budget->output_left < 0)
        scr_doom(lua, "this is too much to send at once");
}

void scr_check_depth(lua_State *lua, int depth)
{
    if (depth == SCR_MAX_DEPTH)
        scr_doom(lua, "what is sent may nest %d deep; does a table hold itself?", SCR_MAX_DEPTH);
}

/* Each value is in its parent before anything can fail, so that all of it is freed. */
static json_t *attach(json_t *parent, const char *key, json_t *value)
{
    if (key)
        json_object_set_new_nocheck(parent, key, value);
    else
        json_array_append_new(parent, value);
    return value;
}

/* Pushes the key at the top as a string. */
static const char *push_name(lua_State *lua)
{
    if (lua_type(lua, -1) != LUA_TSTRING)
        return luaL_tolstring(lua, -1, NULL);
    lua_pushvalue(lua, -1);
    return lua_tostring(lua, -1);
}

/* Converts the value at the top, and pops it. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than SCR_MAX_DEPTH
static void convert(lua_State *lua, json_t *parent, const char *key, int depth)
{
    int value = lua_gettop(lua);

    scr_count_output(lua,
                     SCR_BYTES_PER_VALUE + (lua_isstring(lua, value) ? lua_rawlen(lua, value) : 0));
    if (!lua_istable(lua, value)) {
        scr_check_scalar(lua, value);
        attach(parent, key, scr_scalar_json(lua, value));
        lua_pop(lua, 1);
        return;
    }
    scr_check_depth(lua, depth);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    scr_push_contents(lua, value);

    lua_Integer length = scr_list_length(lua, value + 1);
    json_t *json = attach(parent, key, length >= 0 ? json_array() : json_object());
    for (lua_Integer i = 1; i <= length; i++) {
        lua_rawgeti(lua, value + 1, i);
        convert(lua, json, NULL, depth + 1);
    }
    for (lua_Integer i = 1, count = length < 0 ? scr_push_keys(lua, value + 1) : 0; i <= count;
         i++) {
        lua_rawgeti(lua, value + 2, i);
        scr_check_scalar(lua, -1);
        const char *name = push_name(lua);
        scr_count_output(lua, lua_rawlen(lua, -1));
        lua_pushvalue(lua, -2);
        lua_rawget(lua, value + 1);
        convert(lua, json, name, depth + 1);
        lua_pop(lua, 2);
    }
    lua_settop(lua, value - 1);
}

json_t *scr_to_nested_json(lua_State *lua, int value, int depth)
{
    json_t *scratch = scr_of(lua)->scratch;

    lua_pushvalue(lua, value);
    convert(lua, scratch, NULL, depth);
    return json_array_get(scratch, json_array_size(scratch) - 1);
}

json_t *scr_to_json(lua_State *lua, int value, bool as_object)
{
    json_t *scratch = scr_of(lua)->scratch;
    json_t *json = scr_to_nested_json(lua, value, 0);

    if (as_object && json_is_array(json) && json_array_size(json) == 0)
        json_array_set_new(scratch, json_array_size(scratch) - 1, json = json_object());
    if (as_object && !json_is_object(json))
        scr_doom(lua, SCR_NEEDS_NAMES);
    return json;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than SCR_MAX_DEPTH
static void push(lua_State *lua, const json_t *json, int depth)
{
    const char *key;
    size_t index;
    json_t *item;

    if (depth > SCR_MAX_DEPTH)
        scr_doom(lua, "what a script is given may nest %d deep", SCR_MAX_DEPTH);
    luaL_checkstack(lua, 2, NULL);
    if (json_is_string(json))
        lua_pushstring(lua, json_string_value(json));
    else if (json_is_integer(json))
        lua_pushinteger(lua, json_integer_value(json));
    else if (json_is_real(json))
        lua_pushnumber(lua, json_real_value(json));
    else if (json_is_boolean(json))
        lua_pushboolean(lua, json_is_true(json));
    else if (!json || json_is_null(json))
        lua_pushnil(lua);
    else
        lua_createtable(lua, (int)json_array_size(json), (int)json_object_size(json));
    json_array_foreach(json, index, item) {
        push(lua, item, depth + 1);
        lua_rawseti(lua, -2, (lua_Integer)index + 1);
    }
    json_object_foreach((json_t *)json, key, item) {
        push(lua, item, depth + 1);
        lua_setfield(lua, -2, key);
    }
}

void scr_push_json(lua_State *lua, const json_t *json)
{
    push(lua, json, 0);
}
