/* The ruleset interface, passed on to a script's functions. */
#include "base/hash.h"
#include "base/json.h"
#include "game/checkpoint.h"
#include "script/internal.h"
#include "script/script.h"

#include <string.h>

#define MAX_MENU_DEPTH 16

/* One call: rules[name](state, seat, actor, json), leaving out what is 0 or NULL at the end. */
typedef struct {
    const char *name;
    int first, second;
    const json_t *json;
    enum { NOTHING, TRUTH, OBJECT, LIST, REASON } wants;
    bool may_refuse;
    bool absent, truth;
    json_t *result;
} call;

static int run(lua_State *lua)
{
    call *c = lua_touserdata(lua, 1);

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
    if (c->truth && c->wants == REASON)
        th_refuse(scr_of(lua)->game, "%s",
                  lua_isstring(lua, -1) ? lua_tostring(lua, -1)
                                        : "The rules do not allow that action.");
    else if (c->truth && c->wants >= OBJECT)
        c->result = json_incref(scr_to_json(lua, -1, c->wants == OBJECT));
    return 0;
}

/* An input has one budget, however many calls it makes; a question has its own. */
static void allow(script *s)
{
    uint64_t epoch = th_game_is_in_input(s->game) ? th_game_epoch(s->game) : 0;

    if (!epoch || epoch != s->epoch)
        scr_refill(s, s->budget.steps);
    s->epoch = epoch;
}

/* False if it failed or refused, either of which the game has been told. */
static bool invoke(const void *state, scr_access access, call *c)
{
    script *s = (script *)state;

    if (th_game_failure(s->game))
        return false;
    allow(s);

    g_autofree char *problem = s->broken ? g_strdup(s->broken) : scr_protect(s, access, run, c);
    if (problem && !(s->refused && c->may_refuse))
        th_game_fail(s->game, "%s\n  in the rules' %s", problem, c->name);
    if (problem)
        g_clear_pointer(&c->result, json_decref);
    return !problem;
}

static void tell(void *state, const char *name, int first, int second)
{
    invoke(state, SCR_WRITE, &(call){name, first, second});
}

static int find_function(lua_State *lua)
{
    call *c = lua_touserdata(lua, 1);

    lua_getfield(lua, LUA_REGISTRYINDEX, SCR_RULES);
    c->absent = lua_getfield(lua, 2, c->name) == LUA_TNIL;
    return 0;
}

static bool has(const void *state, const char *name)
{
    script *s = (script *)state;
    call c = {name, .absent = true};

    if (!s->broken)
        g_free(scr_protect(s, SCR_READ, find_function, &c));
    return !c.absent;
}

static void *create(th_game *game, const json_t *options G_GNUC_UNUSED)
{
    script *s = g_new0(script, 1);

    s->game = game;
    scr_open(s, th_game_spec(game)->entry);
    if (!has(s, "choose"))
        th_game_use_random_bots(game);
    return s;
}

static void destroy(void *state)
{
    scr_close(state);
    g_free(state);
}

/* What the server does itself is outside the script's budget. */
static char *unbudgeted(script *s, lua_CFunction body, void *data)
{
    s->budget.lifted = true;

    char *problem = scr_protect(s, SCR_WRITE, body, data);
    s->budget.lifted = false;
    return problem;
}

static char *digest_of(const script *s)
{
    g_autofree char *text = json_dumps(s->sources, JSON_SORT_KEYS);

    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", th_hash_text(TH_HASH_START, text));
}

static int save_state(lua_State *lua)
{
    scr_save_state(lua, lua_touserdata(lua, 1));
    return 0;
}

static json_t *save(const void *state)
{
    script *s = (script *)state;
    g_autofree char *digest = digest_of(s);
    json_t *saved = json_pack("{ss}", "script", digest);

    if (s->broken)
        json_object_set_new(saved, "tables", json_pack("[[]]"));
    else
        g_free(unbudgeted(s, save_state, saved));
    return saved;
}

static int load_state(lua_State *lua)
{
    scr_push_saved_state(lua, lua_touserdata(lua, 1));
    lua_setfield(lua, LUA_REGISTRYINDEX, SCR_STATE);
    return 0;
}

static void load(void *state, json_t *saved, th_check *check)
{
    script *s = state;
    g_autofree char *digest = digest_of(s);
    g_autofree char *problem = s->broken ? g_strdup(s->broken) : unbudgeted(s, load_state, saved);

    s->started = th_game_status(s->game) != TH_WAITING;
    if (!problem && s->started && g_strcmp0(th_get_text(saved, "script"), digest) != 0) {
        allow(s);
        problem = scr_protect(s, SCR_WRITE, run, &(call){"migrate"});
    }
    if (problem)
        th_check_fail(check, NULL, "%.*s", (int)strcspn(problem, "\n"), problem);
}

static void set_up(script *s)
{
    if (!s->started)
        tell(s, "setup", 0, 0);
    s->started = true;
}

static void seat(void *state, int number)
{
    set_up(state);
    tell(state, "seat", number, 0);
}

static void start(void *state)
{
    set_up(state);
    tell(state, "start", 0, 0);
}

static void resign(void *state, int number)
{
    tell(state, "resign", number, 0);
}

/* The script's offers, each with a label, an action and "complete"; or NULL. */
static json_t *list_offers(const script *s, int number, const json_t *prefix)
{
    call c = {"actions", number, .json = json_object_size(prefix) > 0 ? prefix : NULL,
              .wants = LIST, .may_refuse = true};
    size_t index;
    json_t *offer;

    if (!invoke(s, SCR_READ, &c))
        return NULL;
    json_auto_t *offers = c.result ? c.result : json_array();
    bool sound = json_is_array(offers);
    json_array_foreach(offers, index, offer) {
        sound &= th_get_text(offer, "label") && json_is_object(json_object_get(offer, "action"));
        json_object_set_new(offer, "complete",
                            json_boolean(!json_is_false(json_object_get(offer, "complete"))));
    }
    if (!sound)
        th_game_fail(s->game, "the rules' actions must return a list of { label = \"...\", action "
                              "= { name = value, ... } }");
    return sound ? json_incref(offers) : NULL;
}

static bool actions(const void *state, int number, const json_t *prefix)
{
    const script *s = state;
    json_auto_t *offers = list_offers(s, number, prefix);
    size_t index;
    json_t *offer;

    json_array_foreach(offers, index, offer)
        json_object_update_missing(th_offer(s->game, json_incref(json_object_get(offer, "action")),
                                            th_get_boolean(offer, "complete"), "%s",
                                            th_get_text(offer, "label")),
                                   offer);
    return offers != NULL;
}

/* Whether whole has each of part's members; or, for a list, begins with it. */
static bool begins_with(const json_t *whole, json_t *part)
{
    const char *key;
    json_t *value;

    json_object_foreach(part, key, value) {
        const json_t *own = json_object_get(whole, key);
        bool same = json_is_array(value) ? json_is_array(own) : json_equal(own, value);
        for (size_t i = 0; i < json_array_size(value); i++)
            same &= json_equal(json_array_get(own, i), json_array_get(value, i));
        if (!same)
            return false;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_MENU_DEPTH
static bool is_listed(const script *s, int number, const json_t *action, json_t *prefix, int depth)
{
    json_auto_t *offers = list_offers(s, number, prefix);
    size_t index;
    json_t *offer;

    json_array_foreach(offers, index, offer) {
        json_t *listed = json_object_get(offer, "action");
        if (th_get_boolean(offer, "complete")
                ? json_equal(listed, action)
                : depth < MAX_MENU_DEPTH && begins_with(action, listed) &&
                      !begins_with(prefix, listed) &&
                      is_listed(s, number, action, listed, depth + 1))
            return true;
    }
    return offers && th_refuse(s->game, "That is not one of the actions that you can take now.");
}

/* By the script's forbid; or else by its menu, if it has one. */
static bool is_allowed(const script *s, int number, const json_t *action)
{
    call c = {"forbid", number, .json = action, .wants = REASON, .may_refuse = true};

    if (!invoke(s, SCR_READ, &c))
        return false;
    return c.absent ? !has(s, "actions") || is_listed(s, number, action, NULL, 0) : !c.truth;
}

static int begin_undo(lua_State *lua)
{
    scr_begin_undo(lua);
    return 0;
}

static int undo(lua_State *lua)
{
    scr_undo(lua);
    return 0;
}

static bool act(void *state, int number, const json_t *action)
{
    script *s = state;
    call c = {"act", number, .json = action, .may_refuse = true};

    th_checkpoint_begin(s->game);
    g_free(unbudgeted(s, begin_undo, NULL));

    bool done = is_allowed(s, number, action) && invoke(s, SCR_WRITE, &c) && !c.absent;
    s->undoing = false;
    s->logged = done ? 0 : s->logged;
    g_free(unbudgeted(s, undo, NULL));
    th_checkpoint_end(s->game, done);
    return done;
}

static bool preview(const void *state, int number, const json_t *action, json_t *result)
{
    call c = {"preview", number, .json = action, .wants = OBJECT, .may_refuse = true};
    bool legal = is_allowed(state, number, action) && invoke(state, SCR_PREVIEW, &c);

    if (c.result)
        json_object_update_new(result, c.result);
    return legal;
}

static json_t *choose(void *state, int number)
{
    call c = {"choose", number, .wants = OBJECT};

    invoke(state, SCR_WRITE, &c);
    return c.result;
}

static void begin_round(void *state)
{
    tell(state, "begin_round", 0, 0);
}

static void begin_go(void *state, th_actor actor)
{
    tell(state, "begin_go", actor, th_actor_seat(((script *)state)->game, actor));
}

static void go(void *state, th_actor actor)
{
    tell(state, "go", actor, th_actor_seat(((script *)state)->game, actor));
}

static void end_round(void *state)
{
    tell(state, "end_round", 0, 0);
}

static bool is_so(const void *state, const char *name, int first, int second)
{
    call c = {name, first, second, .wants = TRUTH};

    return invoke(state, SCR_READ, &c) && (c.absent || c.truth);
}

static bool awaits(const void *state, int number)
{
    return is_so(state, "awaits", number, 0);
}

static bool sees(const void *state, int number, th_actor actor)
{
    return is_so(state, "sees", number, actor);
}

static json_t *draw(const script *s, const char *name, int number)
{
    call c = {name, number, .wants = OBJECT};

    if (s->started && !invoke(s, SCR_READ, &c))
        return json_pack("{ss}", "error",
                         "This game's rules failed to draw its view; the server's log says why.");
    return c.result;
}

static json_t *common_view(const void *state)
{
    return draw(state, "common_view", 0);
}

static json_t *view(const void *state, int number)
{
    return draw(state, "view", number);
}

const th_ruleset th_script_ruleset = {
    .abi = TH_RULESET_ABI,
    .name = "lua",
    .check = scr_check_entry,
    .create = create,
    .destroy = destroy,
    .save = save,
    .load = load,
    .seat = seat,
    .start = start,
    .resign = resign,
    .actions = actions,
    .act = act,
    .preview = preview,
    .choose = choose,
    .begin_round = begin_round,
    .begin_go = begin_go,
    .go = go,
    .end_round = end_round,
    .awaits = awaits,
    .common_view = common_view,
    .view = view,
    .sees = sees,
};
