/* Two of Lua's operators can give another result in a replay. # of a table with holes depends on
 * how the table lies in memory, and so on addresses; and ^ is the C library's pow, whose last digit
 * varies between machines. Only a metatable can change what an operator does, and numbers and most
 * tables have none. So a script's text is rewritten as it is loaded: "#t" becomes "false^t", and
 * "a^b" becomes "a^true^b". Both keep their precedence and their line. Booleans get a __pow, which
 * for false measures its other operand, and for true notes the inexact arithmetic. */
#include "script/internal.h"

#include <string.h>

/* The end of the long bracket that begins at text, or NULL if none does. */
static const char *skip_long_bracket(const char *text)
{
    size_t level = *text == '[' ? strspn(text + 1, "=") : 0;

    if (*text != '[' || text[level + 1] != '[')
        return NULL;
    for (const char *at = text + level + 2; (at = strchr(at, ']')); at++) {
        if (strspn(at + 1, "=") == level && at[level + 1] == ']')
            return at + level + 2;
    }
    return text + strlen(text);
}

/* The end of the comment, the string or the single character that begins at text. */
static const char *skip_token(const char *text)
{
    bool is_comment = text[0] == '-' && text[1] == '-';
    const char *at = skip_long_bracket(text + (is_comment ? 2 : 0));

    if (at || is_comment)
        return at ? at : text + strcspn(text, "\r\n");
    if (*text != '"' && *text != '\'')
        return text + 1;
    for (at = text + 1; *at && *at != *text;)
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at != '\0');
}

void scr_push_with_own_operators(lua_State *lua, const char *text)
{
    luaL_Buffer rewritten;

    luaL_buffinit(lua, &rewritten);
    for (const char *end; *text; text = end) {
        end = skip_token(text);
        if (*text == '#')
            luaL_addstring(&rewritten, " false^");
        else if (*text == '^')
            luaL_addstring(&rewritten, "^true^");
        else
            luaL_addlstring(&rewritten, text, (size_t)(end - text));
    }
    luaL_pushresult(&rewritten);
}

/* The journal of the first release replays with Lua's own, and a search is never replayed. */
lua_Integer scr_border(lua_State *lua, int table)
{
    const script *s = scr_of(lua);

    return s->is_unchecked || (s->game && th_game_revision(s->game) == 0) ? luaL_len(lua, table)
                                                                          : scr_length(lua, table);
}

/* Lua squares by multiplying, which is the same everywhere. */
static int pass_exponent(lua_State *lua)
{
    if (lua_tonumber(lua, 2) != 2)
        scr_note_inexact(lua);
    return 1;
}

static int apply_operator(lua_State *lua)
{
    if (!lua_isboolean(lua, 1))
        return luaL_error(lua, "attempt to perform arithmetic on a boolean value");
    if (lua_toboolean(lua, 1))
        return pass_exponent(lua);
    if (lua_istable(lua, 2))
        lua_pushinteger(lua, scr_border(lua, 2));
    else if (lua_type(lua, 2) == LUA_TSTRING)
        lua_len(lua, 2);
    else
        return luaL_error(lua, "attempt to get length of a %s value", luaL_typename(lua, 2));
    return 1;
}

void scr_open_operators(lua_State *lua)
{
    lua_pushboolean(lua, false);
    lua_createtable(lua, 0, 1);
    lua_pushcfunction(lua, apply_operator);
    lua_setfield(lua, -2, "__pow");
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}
