/* Calling one of the functions of a script's rules. */
#include "script/internal.h"

/* What an allocation costs depends on the machine's past, so an input that once kept to its budget
 * gets this much more when it is replayed. */
#define REPLAY_SLACK 4

static int push_raw(lua_State *lua, int rules, const char *key)
{
    lua_settop(lua, rules);
    lua_pushstring(lua, key);
    return lua_rawget(lua, rules);
}

static void survey_declarations(lua_State *lua, int rules)
{
    script *s = scr_of(lua);

    if (push_raw(lua, rules, "seats") == LUA_TTABLE)
        lua_rawgeti(lua, -1, 1);
    s->least_seats = (int)CLAMP(lua_tointeger(lua, -1), 0, TH_MAX_SEATS);
    s->is_perfect =
        push_raw(lua, rules, "perfect_information") == LUA_TBOOLEAN && lua_toboolean(lua, -1);
    if (push_raw(lua, rules, "help") == LUA_TSTRING)
        s->help = g_strstrip(g_utf8_make_valid(lua_tostring(lua, -1), -1));
    lua_settop(lua, rules);
}

/* Rules with a metatable could give another function at each look. */
void scr_survey_rules(lua_State *lua)
{
    script *s = scr_of(lua);
    int rules = lua_gettop(lua);
    lua_Debug view;

    s->has_fixed_functions = !lua_getmetatable(lua, rules);
    if (s->has_fixed_functions) {
        for (scr_function function = 0; function < SCR_FUNCTIONS; function++) {
            s->absent |= (uint64_t)(lua_getfield(lua, rules, scr_functions[function]) == LUA_TNIL)
                         << function;
            lua_pop(lua, 1);
        }
        s->view_is_common = s->absent >> SCR_ON_COMMON_VIEW & 1 &&
                            lua_getfield(lua, rules, "view") == LUA_TFUNCTION &&
                            lua_getinfo(lua, ">u", &view) && view.nparams < 2 && !view.isvararg;
    }
    survey_declarations(lua, rules);
}

static bool is_known_absent(const script *s, scr_function function)
{
    return !s->broken && s->absent >> function & 1;
}

static int run(lua_State *lua)
{
    scr_call *c = lua_touserdata(lua, 1);

    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_RULES);
    c->absent = lua_getfield(lua, 2, scr_functions[c->function]) == LUA_TNIL;
    if (c->absent)
        return 0;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_STATE);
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
    if (c->truth && c->wants == SCR_NUMBER && lua_type(lua, -1) != LUA_TNUMBER)
        return luaL_error(lua, "it must return a number or nil, not a %s", luaL_typename(lua, -1));
    c->number = c->wants == SCR_NUMBER ? lua_tonumber(lua, -1) : 0;
    if (c->truth && c->wants == SCR_REASON)
        th_refuse(scr_of(lua)->game, "%s",
                  lua_isstring(lua, -1) ? lua_tostring(lua, -1)
                                        : "The rules do not allow that action.");
    else if (c->truth && c->wants == SCR_MEMBERS)
        scr_write_members(lua, -1, c->members);
    else if (c->sought && scr_lists_action(lua, c->sought))
        c->found = true;
    else if (c->truth && c->wants >= SCR_OBJECT)
        c->result = json_incref(scr_to_json(lua, -1, c->wants == SCR_OBJECT));
    return 0;
}

/* An input has one budget, however many calls it makes; a question has its own. */
char *scr_try(script *s, scr_access access, scr_call *c)
{
    c->absent = is_known_absent(s, c->function);
    if (c->absent)
        return NULL;

    uint64_t epoch = th_game_is_in_input(s->game) ? th_game_epoch(s->game) : 0;

    if (!epoch || epoch != s->epoch)
        scr_refill(s, th_game_is_replaying(s->game) ? REPLAY_SLACK : 1);
    if (s->has_inexact_constants)
        th_game_mark_inexact(s->game);
    s->epoch = epoch;
    return s->broken ? g_strdup(s->broken) : scr_protect(s, access, c->body ? c->body : run, c);
}

bool scr_invoke(script *s, scr_access access, scr_call *c)
{
    if (th_game_failure(s->game))
        return false;

    g_autofree char *problem = scr_try(s, access, c);
    if (problem && !(s->refused && c->may_refuse))
        th_game_fail(s->game, "%s\n  in the rules' %s", problem, scr_functions[c->function]);
    if (problem)
        g_clear_pointer(&c->result, json_decref);
    return !problem;
}

static int find_function(lua_State *lua)
{
    scr_call *c = lua_touserdata(lua, 1);

    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_RULES);
    c->absent = lua_getfield(lua, 2, scr_functions[c->function]) == LUA_TNIL;
    return 0;
}

bool scr_has(script *s, scr_function function)
{
    scr_call c = {function, .absent = true};

    if (s->broken || s->has_fixed_functions)
        return !s->broken && !is_known_absent(s, function);
    g_free(scr_protect(s, SCR_READ, find_function, &c));
    return !c.absent;
}
