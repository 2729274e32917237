/* A search's moves in a script: each is picked and applied with no JSON in between. */
#include "base/hash.h"
#include "script/internal.h"

/* Places on the stack, above the call. The menu is the contents of the list of offers. */
enum { RULES = 2, STATE, MENU };

static uint64_t hash_table(lua_State *lua, int table, int depth);

// NOLINTNEXTLINE(misc-no-recursion): no deeper than SCR_MAX_DEPTH
static uint64_t hash_value(lua_State *lua, int value, int depth)
{
    switch (lua_type(lua, value)) {
    case LUA_TSTRING:
        return th_hash_text(TH_HASH_START, lua_tostring(lua, value));
    case LUA_TNUMBER:
        return lua_isinteger(lua, value)
                   ? (uint64_t)lua_tointeger(lua, value)
                   : ~(uint64_t)g_double_hash(&(double){lua_tonumber(lua, value)});
    case LUA_TTABLE:
        return hash_table(lua, value, depth + 1);
    default:
        return TH_HASH_START + (uint64_t)lua_toboolean(lua, value);
    }
}

/* The order of the keys varies with addresses, so their hashes are added up. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than SCR_MAX_DEPTH
static uint64_t hash_table(lua_State *lua, int table, int depth)
{
    uint64_t hash = 1;

    scr_check_depth(lua, depth);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    scr_push_contents(lua, table);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        scr_charge(lua, 1);
        hash +=
            th_hash_mix(th_hash_mix(hash_value(lua, -2, depth) + 1) + hash_value(lua, -1, depth));
    }
    lua_pop(lua, 1);
    return hash;
}

static void push_offer(lua_State *lua, int index)
{
    if (lua_rawgeti(lua, MENU, index + 1) != LUA_TTABLE)
        luaL_error(lua, "an offer must be a table");
}

/* For the offer at the top. It leaves the action above it. */
static bool push_action(lua_State *lua)
{
    bool is_complete = lua_getfield(lua, -1, "complete") != LUA_TBOOLEAN || lua_toboolean(lua, -1);

    lua_pop(lua, 1);
    if (lua_getfield(lua, -1, "action") != LUA_TTABLE)
        luaL_error(lua, "an offer needs an action");
    return is_complete;
}

/* A constant lives as long as its machine, so its address stays its own. */
static th_menu_item describe(void *context, int index)
{
    script *s = context;
    lua_State *lua = s->lua;

    push_offer(lua, index);

    const void *address = lua_topointer(lua, -1);
    const th_menu_item *known =
        s->known_offers ? g_hash_table_lookup(s->known_offers, address) : NULL;
    th_menu_item item = known ? *known : (th_menu_item){.is_complete = push_action(lua)};
    if (!known) {
        item.key = hash_table(lua, -1, 0);
        item.lean = lua_getfield(lua, MENU + 1, "weight") == LUA_TNUMBER
                        ? th_menu_lean(lua_tonumber(lua, -1))
                        : 0;
    }
    if (!known && scr_is_constant(lua, MENU + 1)) {
        if (!s->known_offers)
            s->known_offers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        g_hash_table_insert(s->known_offers, (void *)address, g_memdup2(&item, sizeof item));
    }
    lua_settop(lua, MENU);
    return item;
}

static bool is_sharp(void *context, int index)
{
    lua_State *lua = ((script *)context)->lua;

    push_offer(lua, index);

    bool is_so = lua_getfield(lua, -1, "sharp") == LUA_TBOOLEAN && lua_toboolean(lua, -1);
    lua_settop(lua, MENU);
    return is_so;
}

static json_t *action(void *context, int index)
{
    lua_State *lua = ((script *)context)->lua;

    push_offer(lua, index);
    push_action(lua);

    json_t *json = json_incref(scr_to_json(lua, -1, true));
    lua_settop(lua, MENU);
    return json;
}

/* Calls the rules' function with the state, the seat and the value at MENU, which it replaces. */
static void call_with(lua_State *lua, scr_function function, int number)
{
    lua_getfield(lua, RULES, scr_functions[function]);
    lua_pushvalue(lua, STATE);
    lua_pushinteger(lua, number);
    lua_pushvalue(lua, MENU);
    lua_call(lua, 3, 1);
    lua_copy(lua, -1, MENU);
    lua_settop(lua, MENU);
}

/* act may change or keep its action, which a constant or a part of the state would not allow. An
 * unchecked machine finds out later. */
static void make_own(lua_State *lua)
{
    bool is_plain = scr_of(lua)->is_unchecked || scr_push_contents(lua, MENU) == SCR_PLAIN;

    if (!is_plain) {
        scr_push_json(lua, scr_to_json(lua, MENU, true));
        lua_copy(lua, -1, MENU);
    }
    lua_settop(lua, MENU);
}

/* Replaces the list at MENU with its contents. */
static int count_offers(lua_State *lua)
{
    if (!lua_istable(lua, MENU))
        return 0;
    scr_push_contents(lua, MENU);
    lua_replace(lua, MENU);
    return (int)MIN(scr_border(lua, MENU), INT32_MAX);
}

/* The call's truth is whether it has acted. */
static int pick_and_act(lua_State *lua)
{
    scr_call *c = lua_touserdata(lua, 1);
    script *s = scr_of(lua);

    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_RULES);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_STATE);
    scr_push_json(lua, c->json);
    for (int depth = 0; depth < TH_MAX_MENU_DEPTH && !c->truth; depth++) {
        call_with(lua, SCR_ON_ACTIONS, c->first);

        th_menu menu = {count_offers(lua), s, describe, is_sharp, action};
        int index = menu.count > 0 ? c->picker->pick(c->picker->context, &menu) : -1;
        if (index < 0)
            return 0;
        push_offer(lua, index);
        c->truth = push_action(lua);
        lua_copy(lua, -1, MENU);
        make_own(lua);
    }
    if (c->truth) {
        s->access = SCR_WRITE;
        c->function = SCR_ON_ACT;
        call_with(lua, SCR_ON_ACT, c->first);
    }
    return 0;
}

bool scr_pick_and_act(script *s, int number, const json_t *prefix, th_picker picker)
{
    scr_call c = {SCR_ON_ACTIONS,       number,           .json = prefix, .may_refuse = true,
                  .body = pick_and_act, .picker = &picker};

    return scr_invoke(s, SCR_READ, &c) && c.truth;
}

/* The call's truth is whether it has acted. */
static int choose_and_act(lua_State *lua)
{
    scr_call *c = lua_touserdata(lua, 1);

    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_RULES);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, SCR_STATE);
    lua_pushnil(lua);
    call_with(lua, SCR_ON_CHOOSE, c->first);
    c->truth = lua_toboolean(lua, MENU);
    if (c->truth) {
        luaL_checktype(lua, MENU, LUA_TTABLE);
        call_with(lua, SCR_ON_ACT, c->first);
    }
    return 0;
}

bool scr_choose_and_act(script *s, int number)
{
    scr_call c = {SCR_ON_CHOOSE, number, .body = choose_and_act};

    return scr_invoke(s, SCR_WRITE, &c) && c.truth;
}
