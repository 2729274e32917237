/* game.emit. */
#include "base/buffer.h"
#include "script/internal.h"

static void check_type(lua_State *lua, const char *type)
{
    static const char *const reserved[] = {"chat", "resigned", "admin", "lapsed", "stand_in", NULL};

    luaL_argcheck(lua, type && !g_strv_contains(reserved, type), 1,
                  "an event needs a type, other than the server's own");
}

static void emit_tree(lua_State *lua, th_game *game, bool secret)
{
    size_t count;
    const int *seats = scr_check_seats(lua, 2, &count);
    json_t *event = scr_to_json(lua, 1, true);

    check_type(lua, th_get_text(event, "type"));
    if (secret)
        th_emit_to(game, json_incref(event), seats, count);
    else
        th_emit(game, json_incref(event));
    json_array_remove(scr_of(lua)->scratch, json_array_size(scr_of(lua)->scratch) - 1);
}

static void emit_text(lua_State *lua, th_game *game, int contents)
{
    script *s = scr_of(lua);

    scr_write_members(lua, 1, g_string_truncate(s->scratch_text, 0));
    check_type(lua, scr_push_member(lua, contents, "type") == LUA_TSTRING ? lua_tostring(lua, -1)
                                                                          : NULL);
    th_emit_members(game, s->scratch_text);
}

int scr_emit(lua_State *lua)
{
    th_game *game = scr_game_for(lua, SCR_WRITE);
    bool secret = lua_gettop(lua) > 1;

    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argcheck(lua, !secret || !lua_isnil(lua, 2), 2,
                  "nil would tell a secret to everybody; leave it out for that");
    lua_settop(lua, 2);
    if (th_game_is_copy(game))
        return 0;
    scr_push_contents(lua, 1);
    /* The server's seq and turn take the places of the script's own, which needs a tree. */
    if (secret || scr_push_member(lua, 3, "seq") != LUA_TNIL ||
        scr_push_member(lua, 3, "turn") != LUA_TNIL)
        emit_tree(lua, game, secret);
    else
        emit_text(lua, game, 3);
    return 0;
}
