/* The state as JSON, with nothing lost. This is a stored format.
 *
 * "tables" is a list whose first is the state. A table stands there if it is in the state twice, or
 * lies deep; and in its places stands {"[table]": its index}. A list is an array. In an object, a
 * whole number as a key is "[5]", and a string that begins with a bracket gets another. */
#include "script/internal.h"

#include <string.h>

#define MAX_DEPTH 16
#define REFERENCE "[table]"

/* Pushes a table that is true for each table that the state holds more than once. */
static void push_shared(lua_State *lua, int state)
{
    lua_Integer count = 1;

    lua_newtable(lua);
    lua_newtable(lua);

    int work = lua_gettop(lua);
    lua_pushvalue(lua, state);
    lua_rawseti(lua, work, 1);
    for (lua_Integer next = 1; next <= count; next++) {
        lua_rawgeti(lua, work, next);
        scr_push_contents(lua, -1);
        for (lua_pushnil(lua); lua_next(lua, work + 2); lua_settop(lua, work + 3)) {
            if (!lua_istable(lua, -1))
                continue;
            lua_pushvalue(lua, -1);
            lua_pushvalue(lua, -1);
            bool seen = lua_rawget(lua, work - 1) != LUA_TNIL || lua_rawequal(lua, -2, state);
            lua_pop(lua, 1);
            lua_pushboolean(lua, seen);
            lua_rawset(lua, work - 1);
            if (!seen)
                lua_rawseti(lua, work, ++count);
        }
        lua_settop(lua, work);
    }
    lua_pop(lua, 1);
}

/* While saving, the table at `shared` also maps the listed tables to their numbers, and back. */
typedef struct {
    lua_State *lua;
    int shared;
    lua_Integer listed;
} saver;

static json_t *save_contents(saver *s, int depth);

static lua_Integer list_table(saver *s)
{
    lua_pushvalue(s->lua, -1);
    lua_pushinteger(s->lua, ++s->listed);
    lua_rawset(s->lua, s->shared);
    lua_pushvalue(s->lua, -1);
    lua_rawseti(s->lua, s->shared, s->listed);
    return s->listed;
}

/* Both pop the value at the top. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static json_t *save_value(saver *s, int depth)
{
    lua_State *lua = s->lua;
    json_t *json = lua_istable(lua, -1) ? NULL : scr_scalar_json(lua, -1);

    if (!json) {
        lua_pushvalue(lua, -1);
        lua_rawget(lua, s->shared);
        lua_Integer number = lua_tointeger(lua, -1);
        bool apart = lua_toboolean(lua, -1) || depth == MAX_DEPTH;
        lua_pop(lua, 1);
        if (!apart)
            return save_contents(s, depth);
        json = json_pack("{sI}", REFERENCE, (json_int_t)(number ? number : list_table(s)) - 1);
    }
    lua_pop(lua, 1);
    return json;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static json_t *save_contents(saver *s, int depth)
{
    lua_State *lua = s->lua;
    int contents = lua_gettop(lua) + 1;

    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    scr_push_contents(lua, -1);

    lua_Integer length = scr_list_length(lua, contents);
    json_t *json = length >= 0 ? json_array() : json_object();
    for (lua_Integer i = 1; i <= length; i++) {
        lua_rawgeti(lua, contents, i);
        json_array_append_new(json, save_value(s, depth + 1));
    }
    for (lua_Integer i = 1, count = length < 0 ? scr_push_keys(lua, contents) : 0; i <= count;
         i++) {
        bool named = lua_rawgeti(lua, contents + 1, i) == LUA_TSTRING;
        const char *key = named
                              ? lua_pushfstring(lua, lua_tostring(lua, -1)[0] == '[' ? "[%s" : "%s",
                                                lua_tostring(lua, -1))
                              : lua_pushfstring(lua, "[%I]", lua_tointeger(lua, -1));
        lua_pushvalue(lua, -2);
        lua_rawget(lua, contents);
        json_object_set_new_nocheck(json, key, save_value(s, depth + 1));
        lua_pop(lua, 2);
    }
    lua_settop(lua, contents - 2);
    return json;
}

void scr_save_state(lua_State *lua, json_t *saved)
{
    json_t *tables = json_array();

    json_object_set_new(saved, "tables", tables);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_STATE);
    push_shared(lua, lua_gettop(lua));

    saver s = {lua, lua_gettop(lua)};
    lua_pushvalue(lua, -2);
    list_table(&s);
    for (lua_Integer next = 1; next <= s.listed; next++) {
        lua_rawgeti(lua, s.shared, next);
        json_array_append_new(tables, save_contents(&s, 0));
    }
}

static void load_contents(lua_State *lua, const json_t *json, int listed, int depth);

// NOLINTNEXTLINE(misc-no-recursion): no deeper than twice MAX_DEPTH
static void push_value(lua_State *lua, const json_t *json, int listed, int depth)
{
    const json_t *reference = json_object_get(json, REFERENCE);

    if (reference) {
        if (!json_is_integer(reference) ||
            lua_rawgeti(lua, listed, json_integer_value(reference)) == LUA_TNIL)
            luaL_error(lua, "\"" REFERENCE "\" must be an index into \"tables\"");
    } else if (json_is_array(json) || json_is_object(json)) {
        lua_newtable(lua);
        load_contents(lua, json, listed, depth + 1);
    } else {
        scr_push_json(lua, json);
    }
}

static void push_key(lua_State *lua, const char *key)
{
    char *end = NULL;

    if (key[0] != '[' || key[1] == '[')
        lua_pushstring(lua, key + (key[0] == '['));
    else
        lua_pushinteger(lua, g_ascii_strtoll(key + 1, &end, 10));
    if (end && (end == key + 1 || strcmp(end, "]") != 0))
        luaL_error(lua, "the key \"%s\" must be a whole number in brackets", key);
}

/* Fills the empty table at the top. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than twice MAX_DEPTH
static void load_contents(lua_State *lua, const json_t *json, int listed, int depth)
{
    const char *key;
    size_t index;
    json_t *item;

    if (depth > 2 * MAX_DEPTH)
        luaL_error(lua, "tables may nest %d deep", 2 * MAX_DEPTH);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_createtable(lua, (int)json_array_size(json), (int)json_object_size(json));
    json_array_foreach(json, index, item) {
        push_value(lua, item, listed, depth);
        lua_rawseti(lua, -2, (lua_Integer)index + 1);
    }
    json_object_foreach((json_t *)json, key, item) {
        push_key(lua, key);
        push_value(lua, item, listed, depth);
        lua_rawset(lua, -3);
    }
    scr_guard(lua, -2, SCR_STATEFUL);
}

void scr_push_saved_state(lua_State *lua, const json_t *saved)
{
    const json_t *tables = json_object_get(saved, "tables");
    int listed = lua_gettop(lua) + 1;

    if (json_array_size(tables) == 0)
        luaL_error(lua, "\"tables\" must be a list, with the state first");
    lua_newtable(lua);
    for (size_t i = 0; i < json_array_size(tables); i++) {
        lua_newtable(lua);
        lua_rawseti(lua, listed, (lua_Integer)i);
    }
    for (size_t i = 0; i < json_array_size(tables); i++) {
        lua_rawgeti(lua, listed, (lua_Integer)i);
        load_contents(lua, json_array_get(tables, i), listed, 0);
        lua_pop(lua, 1);
    }
    lua_rawgeti(lua, listed, 0);
    lua_remove(lua, listed);
}
