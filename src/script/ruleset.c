/* The ruleset interface, passed on to a script's functions. */
#include "base/hash.h"
#include "game/checkpoint.h"
#include "script/internal.h"
#include "script/script.h"

#include <string.h>

static void tell(void *state, const char *name, int first, int second)
{
    scr_invoke(state, SCR_WRITE, &(scr_call){name, first, second});
}

static void *create(th_game *game, const json_t *options G_GNUC_UNUSED)
{
    script *s = g_new0(script, 1);

    s->game = game;
    scr_open(s, th_game_spec(game)->entry);
    if (!scr_has(s, "choose"))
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
    if (!problem && s->started && g_strcmp0(th_get_text(saved, "script"), digest) != 0)
        problem = scr_try(s, SCR_WRITE, &(scr_call){"migrate"});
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
    scr_call c = {"act", number, .json = action, .may_refuse = true};

    th_checkpoint_begin(s->game);
    g_free(unbudgeted(s, begin_undo, NULL));

    bool done = scr_is_allowed(s, number, action) && scr_invoke(s, SCR_WRITE, &c) && !c.absent;
    s->undoing = false;
    s->logged = done ? 0 : s->logged;
    g_free(unbudgeted(s, undo, NULL));
    th_checkpoint_end(s->game, done);
    return done;
}

static bool preview(const void *state, int number, const json_t *action, json_t *result)
{
    scr_call c = {"preview", number, .json = action, .wants = SCR_OBJECT, .may_refuse = true};
    bool legal = scr_is_allowed(state, number, action) && scr_invoke(state, SCR_PREVIEW, &c);

    if (c.result)
        json_object_update_new(result, c.result);
    return legal;
}

static json_t *choose(void *state, int number)
{
    scr_call c = {"choose", number, .wants = SCR_OBJECT};

    scr_invoke(state, SCR_WRITE, &c);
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
    scr_call c = {name, first, second, .wants = SCR_TRUTH};

    return scr_invoke(state, SCR_READ, &c) && (c.absent || c.truth);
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
    scr_call c = {name, number, .wants = SCR_OBJECT};

    if (s->started && !scr_invoke(s, SCR_READ, &c))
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
    .actions = scr_actions,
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
