/* The ruleset interface, passed on to a script's functions. */
#include "base/hash.h"
#include "game/checkpoint.h"
#include "script/internal.h"
#include "script/script.h"

#include <string.h>

#define VIEW_FAILED "This game's rules failed to draw its view; the server's log says why."

static const char *help(const void *state)
{
    return scr_machine_of(state)->help;
}

static bool pick_and_act(void *state, int number, const json_t *prefix, th_picker picker)
{
    return scr_pick_and_act(scr_machine_of(state), number, prefix, picker);
}

static bool choose_and_act(void *state, int number)
{
    return scr_choose_and_act(scr_machine_of(state), number);
}

/* Calls the function that draws this part of the view, if there is one. False if it failed. */
static bool call_view(const scr_state *g, int number, scr_call *c)
{
    script *s = scr_machine_of(g);

    if (!g->started || (s->view_is_common && number != TH_COMMON_VIEW))
        return true;
    c->function = number == TH_COMMON_VIEW && !s->view_is_common ? SCR_ON_COMMON_VIEW : SCR_ON_VIEW;
    c->first = MAX(number, 0);
    return scr_invoke(s, SCR_READ, c);
}

static void write_view(const void *state, int number, GString *out)
{
    size_t begin = out->len;

    if (!call_view(state, number, &(scr_call){.wants = SCR_MEMBERS, .members = out}))
        g_string_append(g_string_truncate(out, begin), "\"error\":\"" VIEW_FAILED "\"");
}

static void tell(void *state, scr_function function, int first, int second)
{
    scr_invoke(scr_machine_of(state), SCR_WRITE, &(scr_call){function, first, second});
}

static void *create(th_game *game, const json_t *options G_GNUC_UNUSED)
{
    static const th_shortcuts shortcuts = {scr_rest, help,         pick_and_act,   scr_assign,
                                           scr_hash, scr_is_sound, choose_and_act, write_view};
    scr_state *g = g_new0(scr_state, 1);

    g->game = game;

    script *s = scr_machine_of(g);
    th_game_set_traits(game,
                       (th_traits){scr_has(s, SCR_ON_CHOOSE), scr_has(s, SCR_ON_TIMEOUT),
                                   scr_has(s, SCR_ON_ANYTIME), scr_has(s, SCR_ON_RESAMPLE),
                                   scr_has(s, SCR_ON_EVALUATE), s->is_perfect,
                                   scr_has(s, SCR_ON_MAY_FINISH), scr_has(s, SCR_ON_CHANNELS),
                                   scr_has(s, SCR_ON_CHECK_SETUP), .views_may_share_keys = true},
                       &shortcuts);
    return g;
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
    script *s = scr_machine_of(state);
    g_autofree char *digest = digest_of(s);
    json_t *saved = json_pack("{ss}", "script", digest);

    if (s->broken)
        json_object_set_new(saved, "tables", json_pack("[[]]"));
    else
        g_free(scr_unbudgeted(s, save_state, saved));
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
    script *s = scr_machine_of(state);
    g_autofree char *digest = digest_of(s);
    g_autofree char *problem =
        s->broken ? g_strdup(s->broken) : scr_unbudgeted(s, load_state, saved);
    bool started = ((scr_state *)state)->started = th_game_status(s->game) != TH_WAITING;

    if (!problem && started && g_strcmp0(th_get_text(saved, "script"), digest) != 0)
        problem = scr_try(s, SCR_WRITE, &(scr_call){SCR_ON_MIGRATE});
    if (problem)
        th_check_fail(check, NULL, "%.*s", (int)strcspn(problem, "\n"), problem);
}

static void set_up(scr_state *g)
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
    json_auto_t *reason = json_string(th_resign_reason(((scr_state *)state)->game));

    scr_invoke(scr_machine_of(state), SCR_WRITE,
               &(scr_call){SCR_ON_RESIGN, number, .json = reason});
}

static void channels(const void *state, int number)
{
    scr_invoke(scr_machine_of(state), SCR_READ,
               &(scr_call){SCR_ON_CHANNELS, number, .body = scr_list_channels});
}

static bool check_setup(const void *state, const json_t *setup, int number)
{
    scr_call c = {SCR_ON_CHECK_SETUP, number, .json = setup, .may_refuse = true,
                  .body = scr_check_setup};

    return scr_invoke(scr_machine_of(state), SCR_READ, &c) && !c.truth;
}

static int least_seats(const void *state)
{
    return scr_machine_of(state)->least_seats;
}

static bool actions(const void *state, int number, const json_t *prefix)
{
    return scr_offer(scr_machine_of(state), SCR_ON_ACTIONS, number, prefix);
}

static bool anytime(const void *state, int number)
{
    return scr_offer(scr_machine_of(state), SCR_ON_ANYTIME, number, NULL);
}

static int undo(lua_State *lua)
{
    scr_undo(lua);
    return 0;
}

static bool act(void *state, int number, const json_t *action)
{
    script *s = scr_machine_of(state);
    scr_call c = {SCR_ON_ACT, number, .json = action, .may_refuse = true};

    /* A search throws a copy away if that refuses a move. */
    if (th_game_is_copy(s->game))
        return scr_invoke(s, SCR_WRITE, &c) && !c.absent;
    th_checkpoint_begin(s->game);
    s->undoing = true;

    bool done = scr_is_allowed(s, number, action) && scr_invoke(s, SCR_WRITE, &c) && !c.absent;
    s->undoing = false;
    if (!done)
        g_free(scr_unbudgeted(s, undo, NULL));
    scr_end_undo(s);
    th_checkpoint_end(s->game, done);
    return done;
}

static bool preview(const void *state, int number, const json_t *action, json_t *result)
{
    scr_call c = {SCR_ON_PREVIEW, number, .json = action, .wants = SCR_OBJECT, .may_refuse = true};
    bool legal = scr_is_allowed(scr_machine_of(state), number, action) &&
                 scr_invoke(scr_machine_of(state), SCR_PREVIEW, &c);

    if (c.result)
        json_object_update_new(result, c.result);
    return legal;
}

static json_t *choose(void *state, int number)
{
    scr_call c = {SCR_ON_CHOOSE, number, .wants = SCR_OBJECT};

    scr_invoke(scr_machine_of(state), SCR_WRITE, &c);
    return c.result;
}

static void begin_round(void *state)
{
    tell(state, SCR_ON_BEGIN_ROUND, 0, 0);
}

static void begin_go(void *state, th_actor actor)
{
    tell(state, SCR_ON_BEGIN_GO, actor, th_actor_seat(((scr_state *)state)->game, actor));
}

static void go(void *state, th_actor actor)
{
    tell(state, SCR_ON_GO, actor, th_actor_seat(((scr_state *)state)->game, actor));
}

static void end_round(void *state)
{
    tell(state, SCR_ON_END_ROUND, 0, 0);
}

static void answered(void *state)
{
    tell(state, SCR_ON_ANSWERED, 0, 0);
}

static void timeout(void *state, int number)
{
    tell(state, SCR_ON_TIMEOUT, number, 0);
}

static void resample(void *state, int number)
{
    tell(state, SCR_ON_RESAMPLE, number, 0);
}

static bool evaluate(const void *state, int number, double *worth)
{
    scr_call c = {SCR_ON_EVALUATE, number, .wants = SCR_NUMBER};
    bool is_known = scr_invoke(scr_machine_of(state), SCR_READ, &c) && c.truth;

    *worth = c.number;
    return is_known;
}

static bool is_so(const void *state, scr_function function, int first, int second)
{
    scr_call c = {function, first, second, .wants = SCR_TRUTH};

    return scr_invoke(scr_machine_of(state), SCR_READ, &c) && (c.absent || c.truth);
}

static bool awaits(const void *state, int number)
{
    return is_so(state, SCR_ON_AWAITS, number, 0);
}

static bool may_finish(const void *state, int number)
{
    return is_so(state, SCR_ON_MAY_FINISH, number, 0);
}

static bool sees(const void *state, int number, th_actor actor)
{
    return is_so(state, SCR_ON_SEES, number, actor);
}

static json_t *draw(const scr_state *g, int number)
{
    scr_call c = {.wants = SCR_OBJECT};

    return call_view(g, number, &c) ? c.result : json_pack("{ss}", "error", VIEW_FAILED);
}

static json_t *common_view(const void *state)
{
    return draw(state, TH_COMMON_VIEW);
}

static json_t *view(const void *state, int number)
{
    return draw(state, number);
}

const th_ruleset th_script_ruleset = {
    .abi = TH_RULESET_ABI,
    .name = "lua",
    .check = scr_check_entry,
    .create = create,
    .destroy = scr_destroy,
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
    .answered = answered,
    .anytime = anytime,
    .timeout = timeout,
    .may_finish = may_finish,
    .resample = resample,
    .evaluate = evaluate,
    .copy = scr_copy,
    .channels = channels,
    .check_setup = check_setup,
};
