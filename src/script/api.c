/* The "game" table, and math.random. */
#include "base/marker.h"
#include "script/internal.h"

#include <string.h>

#define MAX_ACTORS 100000
#define MAX_ACTOR_NAME 256
#define STEPS_PER_ROLL 20
#define STEPS_PER_ACTOR_CHANGE 100

static int give_integer(lua_State *lua, lua_Integer value)
{
    lua_pushinteger(lua, value);
    return 1;
}

static int give_unless_zero(lua_State *lua, int value)
{
    if (!value)
        lua_pushnil(lua);
    return value ? give_integer(lua, value) : 1;
}

static int turn(lua_State *lua)
{
    return give_integer(lua, th_game_turn(scr_game_for(lua, SCR_READ)));
}

static int round_number(lua_State *lua)
{
    return give_integer(lua, th_game_round(scr_game_for(lua, SCR_READ)));
}

static int mode(lua_State *lua)
{
    lua_pushstring(lua, th_mode_names[th_game_mode(scr_game_for(lua, SCR_READ))]);
    return 1;
}

static int is_over(lua_State *lua)
{
    lua_pushboolean(lua, th_game_is_over(scr_game_for(lua, SCR_READ)));
    return 1;
}

static int is_search(lua_State *lua)
{
    lua_pushboolean(lua, th_game_is_search(scr_game_for(lua, SCR_READ)));
    return 1;
}

static int seat_count(lua_State *lua)
{
    return give_integer(lua, th_seat_count(scr_game_for(lua, SCR_READ)));
}

static int living(lua_State *lua)
{
    const th_game *game = scr_game_for(lua, SCR_READ);
    lua_Integer count = 0;

    scr_charge(lua, th_seat_count(game));
    lua_newtable(lua);
    for (int seat = 1; seat <= th_seat_count(game); seat++) {
        if (th_seat_is_alive(game, seat)) {
            lua_pushinteger(lua, seat);
            lua_rawseti(lua, -2, ++count);
        }
    }
    return 1;
}

static int name(lua_State *lua)
{
    lua_pushstring(lua, th_seat_name(scr_game_for(lua, SCR_READ), scr_check_int(lua, 1)));
    return 1;
}

static int is_alive(lua_State *lua)
{
    lua_pushboolean(lua, th_seat_is_alive(scr_game_for(lua, SCR_READ), scr_check_int(lua, 1)));
    return 1;
}

static int set_alive(lua_State *lua)
{
    th_game *game = scr_game_for(lua, SCR_WRITE);
    int seat = scr_check_seat(lua, 1);

    luaL_checktype(lua, 2, LUA_TBOOLEAN);
    scr_charge(lua, STEPS_PER_ACTOR_CHANGE);
    if (lua_toboolean(lua, 2) && !th_seat_may_revive(game, seat))
        return luaL_error(lua, TH_CANNOT_REVIVE, seat);
    th_seat_set_alive(game, seat, lua_toboolean(lua, 2));
    return 0;
}

static int set_controlled(lua_State *lua)
{
    luaL_checktype(lua, 2, LUA_TBOOLEAN);
    th_seat_set_controlled(scr_game_for(lua, SCR_WRITE), scr_check_seat(lua, 1),
                           lua_toboolean(lua, 2));
    return 0;
}

static int finish(lua_State *lua)
{
    th_seat_finish(scr_game_for(lua, SCR_WRITE), scr_check_seat(lua, 1));
    return 0;
}

static int refuse(lua_State *lua)
{
    script *s = scr_of(lua);

    th_refuse(scr_game_for(lua, SCR_READ), "%s", luaL_checkstring(lua, 1));
    s->refused = true;
    return scr_doom(lua, "game.refuse is only for act, actions, forbid and preview");
}

static int field(lua_State *lua, const char *key, int fallback)
{
    int whole = 1;
    lua_Integer value =
        lua_getfield(lua, 1, key) == LUA_TNIL ? fallback : lua_tointegerx(lua, -1, &whole);

    if (!whole)
        luaL_error(lua, "an actor's %s must be a whole number", key);
    return (int)CLAMP(value, INT32_MIN, INT32_MAX);
}

static int add_actor(lua_State *lua)
{
    th_game *game = scr_game_for(lua, SCR_PREVIEW);

    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_argcheck(lua, lua_getfield(lua, 1, "name") == LUA_TSTRING, 1, "an actor needs a name");
    scr_check_scalar(lua, -1);
    scr_charge(lua, 10 * STEPS_PER_ACTOR_CHANGE);

    th_actor_spec spec = {lua_tostring(lua, -1), field(lua, "seat", 0),
                          .speed = field(lua, "speed", th_game_round_speed(game)),
                          .actions = field(lua, "actions", 1)};
    lua_getfield(lua, 1, "automatic");
    spec.automatic = lua_toboolean(lua, -1);
    luaL_argcheck(lua, th_is_marked_line(spec.name, 1, MAX_ACTOR_NAME), 1,
                  "an actor's name is one line of 1 to 256 characters");
    luaL_argcheck(lua, !spec.seat || th_seat_name(game, spec.seat), 1, "nobody sits in that seat");
    if (th_game_actor_count(game) >= MAX_ACTORS)
        return scr_doom(lua, "a game may have %d actors at once", MAX_ACTORS);
    return give_integer(lua, th_actor_add(game, &spec));
}

/* A change may rescale every meter, which the clock behind the budget bounds. */
static int change_actor(lua_State *lua, void (*change)(th_game *game, th_actor actor, int value))
{
    scr_charge(lua, STEPS_PER_ACTOR_CHANGE);
    change(scr_game_for(lua, SCR_PREVIEW), scr_check_int(lua, 1), scr_check_int(lua, 2));
    return 0;
}

static int set_speed(lua_State *lua)
{
    if (lua_isnoneornil(lua, 3))
        return change_actor(lua, th_actor_set_speed);

    int rounds = scr_check_int(lua, 3);
    luaL_argcheck(lua, rounds >= 1 && rounds <= TH_MAX_ROUNDS, 3,
                  "a speed lasts from 1 to 1000 rounds");
    scr_charge(lua, STEPS_PER_ACTOR_CHANGE);
    th_actor_set_speed_for(scr_game_for(lua, SCR_PREVIEW), scr_check_int(lua, 1),
                           scr_check_int(lua, 2), rounds);
    return 0;
}

static int set_priority(lua_State *lua)
{
    return change_actor(lua, th_actor_set_priority);
}

static int shift(lua_State *lua)
{
    return change_actor(lua, th_actor_shift);
}

static int remove_actor(lua_State *lua)
{
    scr_charge(lua, STEPS_PER_ACTOR_CHANGE);
    th_actor_remove(scr_game_for(lua, SCR_PREVIEW), scr_check_int(lua, 1));
    return 0;
}

static int has_actor(lua_State *lua)
{
    lua_pushboolean(lua, th_actor_exists(scr_game_for(lua, SCR_READ), scr_check_int(lua, 1)));
    return 1;
}

static int actor_seat(lua_State *lua)
{
    return give_unless_zero(lua, th_actor_seat(scr_game_for(lua, SCR_READ), scr_check_int(lua, 1)));
}

static int actor_of(lua_State *lua)
{
    return give_unless_zero(lua, th_seat_actor(scr_game_for(lua, SCR_READ), scr_check_int(lua, 1)));
}

static int readiness(lua_State *lua)
{
    return give_integer(lua,
                        th_actor_readiness(scr_game_for(lua, SCR_READ), scr_check_int(lua, 1)));
}

static int up(lua_State *lua)
{
    return give_unless_zero(lua, th_actor_up(scr_game_for(lua, SCR_READ)));
}

static int shuffle(lua_State *lua)
{
    th_game *game = scr_game_for(lua, SCR_WRITE);

    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);

    lua_Integer count = scr_length(lua, 1);
    scr_charge(lua, STEPS_PER_ROLL * (double)count);
    for (lua_Integer last = count; last > 1; last--) {
        int other = th_roll(game, (int)last);
        lua_geti(lua, 1, last);
        lua_geti(lua, 1, other);
        lua_seti(lua, 1, last);
        lua_seti(lua, 1, other);
    }
    return 1;
}

int scr_random(lua_State *lua)
{
    th_game *game = scr_game_for(lua, SCR_WRITE);
    int given = lua_gettop(lua);

    scr_charge(lua, STEPS_PER_ROLL);
    if (given == 0) {
        double high = th_roll(game, 1 << 26) - 1;
        lua_pushnumber(lua, (high * (1 << 27) + (th_roll(game, 1 << 27) - 1)) / 0x1p53);
        return 1;
    }
    lua_Integer low = given > 1 ? luaL_checkinteger(lua, 1) : 1;
    lua_Integer high = luaL_checkinteger(lua, MIN(given, 2));
    luaL_argcheck(lua, low <= high, MIN(given, 2), "interval is empty");
    luaL_argcheck(lua, (lua_Unsigned)high - (lua_Unsigned)low < INT32_MAX, MIN(given, 2),
                  "interval is wider than 2^31 - 1");
    return give_integer(lua, low + (th_roll(game, (int)(high - low + 1)) - 1));
}

void scr_push_api(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"turn", turn},
        {"round", round_number},
        {"mode", mode},
        {"is_over", is_over},
        {"is_search", is_search},
        {"over", scr_over},
        {"ask", scr_ask},
        {"end_turn", scr_end_turn},
        {"put_next", scr_put_next},
        {"use_timer", scr_use_timer},
        {"time_left", scr_time_left},
        {"add_time", scr_add_time},
        {"hide_turn", scr_hide_turn},
        {"team", scr_team},
        {"setup", scr_setup},
        {"profile", scr_profile},
        {"set_profile", scr_set_profile},
        {"actor_of", actor_of},
        {"emit", scr_emit},
        {"refuse", refuse},
        {"shuffle", shuffle},
        {"seat_count", seat_count},
        {"living", living},
        {"name", name},
        {"is_alive", is_alive},
        {"set_alive", set_alive},
        {"set_controlled", set_controlled},
        {"finish", finish},
        {"add_actor", add_actor},
        {"remove_actor", remove_actor},
        {"set_speed", set_speed},
        {"set_priority", set_priority},
        {"shift", shift},
        {"has_actor", has_actor},
        {"actor_seat", actor_seat},
        {"readiness", readiness},
        {"up", up},
        {0},
    };

    lua_newtable(lua);
    luaL_setfuncs(lua, functions, 0);
}
