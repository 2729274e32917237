/* What a script knows and says of its players: teams, channels, setups and profiles. */
#include "script/internal.h"

#define STEPS_PER_BYTE 2

int scr_team(lua_State *lua)
{
    int team = th_seat_team(scr_game_for(lua, SCR_READ), scr_check_int(lua, 1));

    if (team)
        lua_pushinteger(lua, team);
    else
        lua_pushnil(lua);
    return 1;
}

static int push_copy(lua_State *lua, const json_t *json)
{
    scr_charge(lua, STEPS_PER_BYTE * (double)json_dumpb(json, NULL, 0, JSON_ENCODE_ANY));
    scr_push_json(lua, json);
    return 1;
}

int scr_setup(lua_State *lua)
{
    int seat = lua_isnoneornil(lua, 1) ? 0 : scr_check_seat(lua, 1);

    return push_copy(lua, th_game_setup(scr_game_for(lua, SCR_READ), seat));
}

int scr_profile(lua_State *lua)
{
    const json_t *profile = th_seat_profile(scr_game_for(lua, SCR_READ), scr_check_seat(lua, 1));

    lua_newtable(lua);
    return profile ? push_copy(lua, profile) : 1;
}

int scr_set_profile(lua_State *lua)
{
    th_game *game = scr_game_for(lua, SCR_WRITE);
    int seat = scr_check_seat(lua, 1);

    luaL_checktype(lua, 2, LUA_TTABLE);
    luaL_argcheck(lua, th_seat_set_profile(game, seat, json_incref(scr_to_json(lua, 2, false))), 2,
                  "a profile has at most 64 KiB as JSON");
    return 0;
}

static scr_call *push_function(lua_State *lua)
{
    scr_call *c = lua_touserdata(lua, 1);

    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_RULES);
    lua_getfield(lua, -1, scr_functions[c->function]);
    return c;
}

/* The channel is at the top. */
static void add_channel(lua_State *lua)
{
    int channel = lua_gettop(lua);
    size_t count = 0;

    if (!lua_istable(lua, channel) || lua_getfield(lua, channel, "name") != LUA_TSTRING)
        luaL_error(lua, "a channel is a table such as { name = \"wolves\", seats = { 2, 5 } }");

    bool is_for_all = lua_getfield(lua, channel, "seats") == LUA_TNIL;
    const int *seats = is_for_all ? NULL : scr_check_seats(lua, channel + 2, &count);
    if (!th_offer_channel(scr_of(lua)->game, lua_tostring(lua, channel + 1), seats, count))
        luaL_error(lua, "a seat has up to 16 channels, each named with 1 to 32 letters, digits, "
                        "'_', '-' and '.', and not \"spectators\"");
}

int scr_list_channels(lua_State *lua)
{
    const scr_call *c = push_function(lua);

    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_STATE);
    lua_pushinteger(lua, c->first);
    lua_call(lua, 2, 1);
    if (lua_isnil(lua, -1))
        return 0;

    int list = lua_gettop(lua);
    if (!lua_istable(lua, list) || lua_getfield(lua, list, "name") != LUA_TNIL)
        return luaL_error(lua, "it must return a list of channels");
    for (lua_Integer i = 1; lua_geti(lua, list, i) != LUA_TNIL; i++) {
        add_channel(lua);
        lua_settop(lua, list);
    }
    return 0;
}

int scr_check_setup(lua_State *lua)
{
    scr_call *c = push_function(lua);

    scr_push_json(lua, c->json);
    if (c->first)
        lua_pushinteger(lua, c->first);
    else
        lua_pushnil(lua);
    lua_call(lua, 2, 1);
    c->truth = lua_toboolean(lua, -1);
    if (lua_isstring(lua, -1))
        th_refuse(scr_of(lua)->game, "%s", lua_tostring(lua, -1));
    return 0;
}
