/* Lua values as JSON text, with no tree between. The values, errors and limits are convert.c's. */
#include "base/buffer.h"
#include "base/json.h"
#include "script/internal.h"

static void write_value(lua_State *lua, int value, GString *out, int depth);

static void write_string(lua_State *lua, int value, const char *text, size_t length, GString *out)
{
    if (th_json_append_plain(out, text, length)) {
        scr_charge(lua, (double)length / SCR_CHECKED_BYTES_PER_STEP);
    } else {
        scr_check_scalar(lua, value);
        th_json_append_text(out, text);
    }
}

static void write_integer(lua_State *lua, int value, GString *out)
{
    char digits[TH_INTEGER_BYTES];

    th_put(out, th_integer_text(lua_tointeger(lua, value), digits));
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than SCR_MAX_DEPTH
static void write_fields(lua_State *lua, const scr_field *fields, int count, GString *out,
                         int depth)
{
    for (int i = 0; i < count; i++) {
        g_string_append_c(out, i == 0 ? '{' : ',');
        write_string(lua, fields[i].value - 1, fields[i].name, fields[i].length, out);
        scr_count_output(lua, fields[i].length);
        write_value(lua, fields[i].value, g_string_append_c(out, ':'), depth + 1);
    }
    g_string_append_c(out, '}');
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than SCR_MAX_DEPTH
static void write_list(lua_State *lua, int contents, lua_Integer length, GString *out, int depth)
{
    g_string_append_c(out, '[');
    for (lua_Integer i = 1; i <= length; i++) {
        if (i > 1)
            g_string_append_c(out, ',');
        lua_rawgeti(lua, contents, i);
        write_value(lua, contents + 1, out, depth + 1);
        lua_settop(lua, contents);
    }
    g_string_append_c(out, ']');
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than SCR_MAX_DEPTH
static void write_map(lua_State *lua, int contents, GString *out, int depth)
{
    int keys = contents + 1;

    for (lua_Integer i = 1, count = scr_push_keys(lua, contents); i <= count; i++) {
        char digits[TH_INTEGER_BYTES];
        size_t length = 0;
        g_string_append_c(out, i == 1 ? '{' : ',');
        if (lua_rawgeti(lua, keys, i) == LUA_TSTRING) {
            const char *name = lua_tolstring(lua, -1, &length);
            write_string(lua, -1, name, length, out);
        } else {
            const char *name = th_integer_text(lua_tointeger(lua, -1), digits);
            length = strlen(name);
            th_json_append_plain(out, name, length);
        }
        scr_count_output(lua, length);
        lua_rawget(lua, contents);
        write_value(lua, keys + 1, g_string_append_c(out, ':'), depth + 1);
        lua_settop(lua, keys);
    }
    g_string_append_c(out, '}');
}

/* Whether the keys are all strings or all integers. Otherwise two may have one name, such as 1 and
 * "1", and a tree keeps just one of them. */
static bool has_one_kind_of_key(lua_State *lua, int contents)
{
    bool all_strings = true;
    bool all_integers = true;

    for (lua_pushnil(lua); lua_next(lua, contents); lua_pop(lua, 1)) {
        all_strings &= lua_type(lua, -2) == LUA_TSTRING;
        all_integers &= lua_isinteger(lua, -2);
    }
    return all_strings || all_integers;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than SCR_MAX_DEPTH
static void write_table(lua_State *lua, int table, GString *out, int depth)
{
    int contents = lua_gettop(lua) + 1;
    scr_field fields[SCR_FEW_KEYS];

    scr_check_depth(lua, depth);
    luaL_checkstack(lua, 2 * SCR_FEW_KEYS + LUA_MINSTACK, NULL);
    scr_push_contents(lua, table);

    int count = scr_push_fields(lua, contents, fields);
    lua_Integer length = count > 0 ? -1 : scr_list_length(lua, contents);
    if (count > 0)
        write_fields(lua, fields, count, out, depth);
    else if (length >= 0)
        write_list(lua, contents, length, out, depth);
    else if (has_one_kind_of_key(lua, contents))
        write_map(lua, contents, out, depth);
    else
        th_json_append(out, scr_to_nested_json(lua, table, depth));
    lua_settop(lua, contents - 1);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than SCR_MAX_DEPTH
static void write_value(lua_State *lua, int value, GString *out, int depth)
{
    int type = lua_type(lua, value);
    size_t length = 0;
    const char *text = type == LUA_TSTRING ? lua_tolstring(lua, value, &length) : NULL;

    scr_count_output(lua, SCR_BYTES_PER_VALUE + length);
    if (text) {
        write_string(lua, value, text, length, out);
    } else if (type == LUA_TTABLE) {
        write_table(lua, value, out, depth);
    } else if (type == LUA_TBOOLEAN) {
        th_put(out, lua_toboolean(lua, value) ? "true" : "false");
    } else if (lua_isinteger(lua, value)) {
        write_integer(lua, value, out);
    } else {
        scr_check_scalar(lua, value);
        th_json_append_real(out, lua_tonumber(lua, value));
    }
}

void scr_write_members(lua_State *lua, int value, GString *out)
{
    size_t begin = out->len;

    write_value(lua, lua_absindex(lua, value), out, 0);
    if (out->str[begin] != '{' && strcmp(out->str + begin, "[]") != 0)
        scr_doom(lua, SCR_NEEDS_NAMES);
    g_string_erase(g_string_truncate(out, out->len - 1), (gssize)begin, 1);
}
