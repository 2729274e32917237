/* The functions of the "game" table that arrange turns, and end the game. */
#include "script/internal.h"

int scr_ask(lua_State *lua)
{
    size_t count;

    luaL_argexpected(lua, lua_gettop(lua) == 1 && !lua_isnil(lua, 1), 1,
                     "one seat, or a list of seats");

    const int *seats = scr_check_seats(lua, 1, &count);
    th_game_ask(scr_game_for(lua, SCR_WRITE), seats, count);
    return 0;
}

int scr_end_turn(lua_State *lua)
{
    th_game *game = scr_game_for(lua, SCR_WRITE);

    scr_charge(lua, th_seat_count(game));
    th_game_end_turn(game);
    return 0;
}

int scr_hide_turn(lua_State *lua)
{
    th_game_hide_turn(scr_game_for(lua, SCR_WRITE));
    return 0;
}

int scr_add_time(lua_State *lua)
{
    th_seat_add_time(scr_game_for(lua, SCR_WRITE), scr_check_seat(lua, 1),
                     luaL_checkinteger(lua, 2));
    return 0;
}

int scr_put_next(lua_State *lua)
{
    th_game *game = scr_game_for(lua, SCR_PREVIEW);

    luaL_argcheck(lua, th_actor_exists(game, scr_check_int(lua, 1)), 1,
                  "there is no such actor; game.actor_of gives a seat's");
    th_actor_put_next(game, scr_check_int(lua, 1));
    return 0;
}

int scr_use_timer(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);

    if (!th_game_use_timer(scr_game_for(lua, SCR_WRITE), name))
        return luaL_error(lua, "the rules' timers have no \"%s\"", name);
    return 0;
}

int scr_time_left(lua_State *lua)
{
    const th_game *game = scr_game_for(lua, SCR_READ);

    scr_charge(lua, 10.0 * th_seat_count(game));

    int64_t ms = th_seat_time_left_ms(game, scr_check_seat(lua, 1));
    if (ms < 0)
        lua_pushnil(lua);
    else
        lua_pushinteger(lua, ms);
    return 1;
}

/* Reads the table of numbers by seat that the second argument has under a key. */
static void read_placings(lua_State *lua, const char *key, bool are_ranks)
{
    th_game *game = scr_game_for(lua, SCR_WRITE);

    if (lua_getfield(lua, 2, key) == LUA_TNIL)
        return;
    luaL_argcheck(lua, lua_istable(lua, -1), 2, "scores and ranks are tables, by seat");
    scr_charge(lua, th_seat_count(game));
    for (int seat = 1; seat <= th_seat_count(game); seat++, lua_pop(lua, 1)) {
        if (lua_geti(lua, -1, seat) == LUA_TNIL)
            continue;
        luaL_argcheck(
            lua, lua_type(lua, -1) == LUA_TNUMBER && (!are_ranks || lua_tointeger(lua, -1) > 0), 2,
            "a score is a number, and a rank a whole number from 1");
        scr_check_scalar(lua, -1);
        if (are_ranks)
            th_seat_set_rank(game, seat, scr_check_int(lua, -1));
        else
            th_seat_set_score(game, seat, lua_tonumber(lua, -1));
    }
}

static void check_placing_keys(lua_State *lua)
{
    static const char *const keys[] = {"scores", "ranks", NULL};

    scr_push_contents(lua, 2);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        luaL_argcheck(
            lua, lua_type(lua, -2) == LUA_TSTRING && g_strv_contains(keys, lua_tostring(lua, -2)),
            2, "{ scores = ... } or { ranks = ... } expected");
}

int scr_over(lua_State *lua)
{
    size_t count;

    lua_settop(lua, 2);

    const int *winners = scr_check_seats(lua, 1, &count);
    if (lua_istable(lua, 2) && !th_game_is_over(scr_game_for(lua, SCR_WRITE))) {
        check_placing_keys(lua);
        read_placings(lua, "scores", false);
        read_placings(lua, "ranks", true);
    }
    th_game_end(scr_game_for(lua, SCR_WRITE), winners, count);
    return 0;
}
