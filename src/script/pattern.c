/* Lua's matcher backtracks in C, where nothing can stop it, so a search is priced beforehand: each
 * repeated item can be tried at as many lengths as the longest run of its characters. */
#include "script/internal.h"

#include <string.h>

#define TRIES_PER_STEP 8

static const char *skip_class(const char *at, const char *end)
{
    if (*at != '[')
        return MIN(at + (*at == '%' ? 2 : 1), end);
    at += at + 1 < end && at[1] == '^' ? 2 : 1;
    do
        at += at < end && *at == '%' ? 2 : 1;
    while (at < end && *at != ']');
    return MIN(at + 1, end);
}

/* By asking string.gmatch, for which one repeated class is a single pass. */
static double longest_run(lua_State *lua, int subject, const char *class, size_t length)
{
    lua_Unsigned longest = 0;

    scr_charge(lua, (double)lua_rawlen(lua, subject) * (double)(length + TRIES_PER_STEP) /
                        TRIES_PER_STEP);
    lua_getfield(lua, LUA_REGISTRYINDEX, "gmatch");
    lua_pushvalue(lua, subject);
    lua_pushlstring(lua, class, length);
    lua_pushliteral(lua, "+");
    lua_concat(lua, 2);
    lua_call(lua, 2, 1);
    for (lua_Unsigned run = 1; run > 0; lua_pop(lua, 1)) {
        lua_pushvalue(lua, -1);
        lua_call(lua, 0, 1);
        run = lua_rawlen(lua, -1);
        longest = MAX(longest, run);
    }
    lua_pop(lua, 1);
    return (double)longest;
}

double scr_pattern_cost(lua_State *lua, int subject, int pattern)
{
    size_t size;
    size_t length;
    const char *at = luaL_checklstring(lua, pattern, &length);
    const char *end = at + length;

    luaL_checklstring(lua, subject, &size);

    /* To gmatch a caret is no anchor, so one is not counted on. */
    double ways = (double)size + 1;
    double tries = 0;
    while (at < end) {
        const char *class = at;
        bool scans = *at == '%' && at + 1 < end && (at[1] == 'b' || g_ascii_isdigit(at[1]));
        bool frontier = *at == '%' && at + 2 < end && at[1] == 'f';
        if (*at == '(' || *at == ')' || scans) {
            at = MIN(at + (scans ? (at[1] == 'b' ? 4 : 2) : 1), end);
            tries += ways * (scans ? (double)size : 1);
            continue;
        }
        at = skip_class(at + (frontier ? 2 : 0), end);
        double width = (double)(at - class);
        if (!frontier && at < end && *at && strchr("*+-?", *at)) {
            ways *= 1 + (*at == '?' ? 1 : longest_run(lua, subject, class, (size_t)(at - class)));
            at++;
        }
        tries += ways * width;
    }
    return tries / TRIES_PER_STEP;
}
