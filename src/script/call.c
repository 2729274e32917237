/* Calling one of the functions of a script's rules. */
#include "script/internal.h"

static int run(lua_State *lua)
{
    scr_call *c = lua_touserdata(lua, 1);

    lua_getfield(lua, LUA_REGISTRYINDEX, SCR_RULES);
    c->absent = lua_getfield(lua, 2, c->name) == LUA_TNIL;
    if (c->absent)
        return 0;
    lua_getfield(lua, LUA_REGISTRYINDEX, SCR_STATE);
    for (int i = 0; i < (c->json ? 1 : 2); i++) {
        if (i ? c->second : c->first)
            lua_pushinteger(lua, i ? c->second : c->first);
        else
            lua_pushnil(lua);
    }
    if (c->json)
        scr_push_json(lua, c->json);
    lua_call(lua, 3, 1);
    c->truth = lua_toboolean(lua, -1);
    if (c->truth && c->wants == SCR_REASON)
        th_refuse(scr_of(lua)->game, "%s",
                  lua_isstring(lua, -1) ? lua_tostring(lua, -1)
                                        : "The rules do not allow that action.");
    else if (c->truth && c->wants >= SCR_OBJECT)
        c->result = json_incref(scr_to_json(lua, -1, c->wants == SCR_OBJECT));
    return 0;
}

/* An input has one budget, however many calls it makes; a question has its own. */
char *scr_try(script *s, scr_access access, scr_call *c)
{
    uint64_t epoch = th_game_is_in_input(s->game) ? th_game_epoch(s->game) : 0;

    if (!epoch || epoch != s->epoch)
        scr_refill(s, s->budget.steps);
    s->epoch = epoch;
    return s->broken ? g_strdup(s->broken) : scr_protect(s, access, run, c);
}

bool scr_invoke(const void *state, scr_access access, scr_call *c)
{
    script *s = (script *)state;

    if (th_game_failure(s->game))
        return false;

    g_autofree char *problem = scr_try(s, access, c);
    if (problem && !(s->refused && c->may_refuse))
        th_game_fail(s->game, "%s\n  in the rules' %s", problem, c->name);
    if (problem)
        g_clear_pointer(&c->result, json_decref);
    return !problem;
}

static int find_function(lua_State *lua)
{
    scr_call *c = lua_touserdata(lua, 1);

    lua_getfield(lua, LUA_REGISTRYINDEX, SCR_RULES);
    c->absent = lua_getfield(lua, 2, c->name) == LUA_TNIL;
    return 0;
}

bool scr_has(const void *state, const char *name)
{
    script *s = (script *)state;
    scr_call c = {name, .absent = true};

    if (!s->broken)
        g_free(scr_protect(s, SCR_READ, find_function, &c));
    return !c.absent;
}
