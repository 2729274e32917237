/* The ruleset interface, passed on to a script's functions. */
#include "base/hash.h"
#include "game/checkpoint.h"
#include "script/internal.h"
#include "script/script.h"

#include <string.h>

/* The ruleset's state. It has a machine, or else is packed. */
typedef struct {
    th_game *game;
    script *machine;
    char *packed;
    bool started;
} scripted;

/* What the server does itself is outside the script's budget. */
static char *unbudgeted(script *s, lua_CFunction body, void *data)
{
    s->budget.lifted = true;

    char *problem = scr_protect(s, SCR_WRITE, body, data);
    s->budget.lifted = false;
    return problem;
}

static script *machine_of(const void *state)
{
    scripted *g = (scripted *)state;

    if (!g->machine) {
        g_autofree char *packed = g_steal_pointer(&g->packed);
        g->machine = scr_borrow(g->game);
        g_free(unbudgeted(g->machine, scr_unpack_state, packed));
    }
    return g->machine;
}

static void rest(void *state)
{
    scripted *g = state;

    if (g->machine && scr_is_worth_sharing(g->machine))
        g_free(unbudgeted(g->machine, scr_pack_state, &g->packed));
    if (g->packed)
        g_clear_pointer(&g->machine, scr_give_back);
}

static void tell(void *state, scr_function function, int first, int second)
{
    scr_invoke(machine_of(state), SCR_WRITE, &(scr_call){function, first, second});
}

static void *create(th_game *game, const json_t *options G_GNUC_UNUSED)
{
    scripted *g = g_new0(scripted, 1);

    g->game = game;
    th_game_on_rest(game, rest);
    if (!scr_has(machine_of(g), SCR_ON_CHOOSE))
        th_game_use_random_bots(game);
    return g;
}

static void destroy(void *state)
{
    scripted *g = state;

    g_clear_pointer(&g->machine, scr_give_back);
    g_free(g->packed);
    g_free(g);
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
    script *s = machine_of(state);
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
    lua_rawseti(lua, LUA_REGISTRYINDEX, SCR_STATE);
    return 0;
}

static void load(void *state, json_t *saved, th_check *check)
{
    script *s = machine_of(state);
    g_autofree char *digest = digest_of(s);
    g_autofree char *problem = s->broken ? g_strdup(s->broken) : unbudgeted(s, load_state, saved);
    bool started = ((scripted *)state)->started = th_game_status(s->game) != TH_WAITING;

    if (!problem && started && g_strcmp0(th_get_text(saved, "script"), digest) != 0)
        problem = scr_try(s, SCR_WRITE, &(scr_call){SCR_ON_MIGRATE});
    if (problem)
        th_check_fail(check, NULL, "%.*s", (int)strcspn(problem, "\n"), problem);
}

static void set_up(scripted *g)
{
    if (!g->started)
        tell(g, SCR_ON_SETUP, 0, 0);
    g->started = true;
}

static void seat(void *state, int number)
{
    set_up(state);
    tell(state, SCR_ON_SEAT, number, 0);
}

static void start(void *state)
{
    set_up(state);
    tell(state, SCR_ON_START, 0, 0);
}

static void resign(void *state, int number)
{
    tell(state, SCR_ON_RESIGN, number, 0);
}

static int least_seats(const void *state)
{
    return machine_of(state)->least_seats;
}

static bool actions(const void *state, int number, const json_t *prefix)
{
    return scr_actions(machine_of(state), number, prefix);
}

static int undo(lua_State *lua)
{
    scr_undo(lua);
    return 0;
}

static bool act(void *state, int number, const json_t *action)
{
    script *s = machine_of(state);
    scr_call c = {SCR_ON_ACT, number, .json = action, .may_refuse = true};

    th_checkpoint_begin(s->game);
    s->undoing = true;

    bool done = scr_is_allowed(s, number, action) && scr_invoke(s, SCR_WRITE, &c) && !c.absent;
    s->undoing = false;
    if (!done)
        g_free(unbudgeted(s, undo, NULL));
    scr_end_undo(s);
    th_checkpoint_end(s->game, done);
    return done;
}

static bool preview(const void *state, int number, const json_t *action, json_t *result)
{
    scr_call c = {SCR_ON_PREVIEW, number, .json = action, .wants = SCR_OBJECT, .may_refuse = true};
    bool legal = scr_is_allowed(machine_of(state), number, action) &&
                 scr_invoke(machine_of(state), SCR_PREVIEW, &c);

    if (c.result)
        json_object_update_new(result, c.result);
    return legal;
}

static json_t *choose(void *state, int number)
{
    scr_call c = {SCR_ON_CHOOSE, number, .wants = SCR_OBJECT};

    scr_invoke(machine_of(state), SCR_WRITE, &c);
    return c.result;
}

static void begin_round(void *state)
{
    tell(state, SCR_ON_BEGIN_ROUND, 0, 0);
}

static void begin_go(void *state, th_actor actor)
{
    tell(state, SCR_ON_BEGIN_GO, actor, th_actor_seat(((scripted *)state)->game, actor));
}

static void go(void *state, th_actor actor)
{
    tell(state, SCR_ON_GO, actor, th_actor_seat(((scripted *)state)->game, actor));
}

static void end_round(void *state)
{
    tell(state, SCR_ON_END_ROUND, 0, 0);
}

static bool is_so(const void *state, scr_function function, int first, int second)
{
    scr_call c = {function, first, second, .wants = SCR_TRUTH};

    return scr_invoke(machine_of(state), SCR_READ, &c) && (c.absent || c.truth);
}

static bool awaits(const void *state, int number)
{
    return is_so(state, SCR_ON_AWAITS, number, 0);
}

static bool sees(const void *state, int number, th_actor actor)
{
    return is_so(state, SCR_ON_SEES, number, actor);
}

static json_t *draw(const scripted *g, scr_function function, int number)
{
    scr_call c = {function, number, .wants = SCR_OBJECT};

    if (g->started && !scr_invoke(machine_of(g), SCR_READ, &c))
        return json_pack("{ss}", "error",
                         "This game's rules failed to draw its view; the server's log says why.");
    return c.result;
}

static json_t *common_view(const void *state)
{
    return draw(state, machine_of(state)->view_is_common ? SCR_ON_VIEW : SCR_ON_COMMON_VIEW, 0);
}

static json_t *view(const void *state, int number)
{
    return machine_of(state)->view_is_common ? NULL : draw(state, SCR_ON_VIEW, number);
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
    .least_seats = least_seats,
};
