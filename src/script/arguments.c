/* What the functions of the "game" table ask of their callers. */
#include "script/internal.h"

th_game *scr_game_for(lua_State *lua, scr_access needed)
{
    const script *s = scr_of(lua);

    if (!s->game || s->access == SCR_LOAD)
        scr_doom(lua, "there is no game yet; do this in one of the rules' functions");
    if (s->access < needed)
        scr_doom(lua,
                 "this changes the game, or draws on its chance, in a function that may only read");
    return s->game;
}

int scr_check_int(lua_State *lua, int argument)
{
    lua_Integer value = luaL_checkinteger(lua, argument);

    return (int)CLAMP(value, INT32_MIN, INT32_MAX);
}

int scr_check_seat(lua_State *lua, int argument)
{
    int seat = scr_check_int(lua, argument);

    if (!th_seat_name(scr_game_for(lua, SCR_READ), seat))
        luaL_error(lua, "nobody sits in seat %d", seat);
    return seat;
}

static bool is_list(lua_State *lua, int table)
{
    scr_push_contents(lua, table);

    bool is_so = scr_list_length(lua, -1) >= 0;
    lua_pop(lua, 1);
    return is_so;
}

const int *scr_check_seats(lua_State *lua, int argument, size_t *count)
{
    bool listed = lua_istable(lua, argument);

    *count = listed ? (size_t)scr_length(lua, argument) : !lua_isnil(lua, argument);
    scr_charge(lua, 10 * (double)*count);
    if (listed && !is_list(lua, argument) && !th_game_has_old_rules(scr_game_for(lua, SCR_READ)))
        luaL_error(lua, "seats are given as a number or a list, such as 2 or { 1, 3 }");

    int *seats = lua_newuserdatauv(lua, *count * sizeof(int), 0);
    for (size_t i = 0; i < *count; i++) {
        if (listed)
            lua_geti(lua, argument, (lua_Integer)i + 1);
        else
            lua_pushvalue(lua, argument);
        if (!lua_isinteger(lua, -1))
            luaL_argerror(lua, argument, "a seat, or a list of seats, expected");
        seats[i] = scr_check_seat(lua, -1);
        lua_pop(lua, 1);
    }
    return seats;
}
