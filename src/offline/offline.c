#include "offline/offline.h"

#include "base/check.h"
#include "base/json.h"
#include "bot/thought.h"

/* Noon on a Monday, 2027-01-04, in UTC. */
#define FIRST_MS INT64_C(1799064000000)

/* Rules that never await a player get no further than this at once. */
#define MAX_INPUTS 100000

struct th_offline {
    const th_catalog *catalog;
    th_game *game;
    th_time now;
    GArray *events; /* th_event */
};

bool th_offline_submit(th_game *game, th_input input, GArray *events, th_error *error)
{
    g_auto(th_outcome) outcome = {0};
    bool is_accepted = th_game_apply(game, &input, &outcome, error);
    gsize count = 0;
    g_autofree th_event *told =
        events && is_accepted && outcome.events ? g_array_steal(outcome.events, &count) : NULL;

    if (count > 0)
        g_array_append_vals(events, told, (guint)count);
    return is_accepted;
}

json_t *th_offline_view(const th_game *game, int seat)
{
    json_t *view = json_object();

    json_object_update_new(view, th_game_common_view(game));
    json_object_update_new(view, th_game_own_view(game, seat));
    return view;
}

th_game *th_offline_create(const th_catalog *catalog, const json_t *entry, json_t *changes,
                           th_time now)
{
    json_auto_t *own = json_copy((json_t *)entry);

    json_object_update_new(own, changes);
    json_object_set_new(own, "bot_delay", json_string("0"));
    if (json_is_null(json_object_get(own, "bot")))
        json_object_del(own, "bot");
    json_object_del(own, "start_at");
    json_object_del(own, "choices");
    json_object_del(own, "seating");
    return th_game_new(catalog, own, "", now);
}

/* From a list, or an object whose keys are seat numbers. */
static const json_t *of_seat(const json_t *brought, const char *key, int seat)
{
    const json_t *all = json_object_get(brought, key);
    char digits[TH_INTEGER_BYTES];

    return json_is_array(all) ? json_array_get(all, (size_t)seat - 1)
                              : json_object_get(all, th_integer_text(seat, digits));
}

static bool begin(th_game *game, int players, const char *word, const json_t *brought,
                  GArray *events, th_error *error)
{
    th_time now = th_game_now(game);
    th_error unused;

    for (int seat = 1; seat <= players; seat++) {
        g_autofree char *name = g_strdup_printf("%s %d", word, seat);
        th_input join = {TH_INPUT_JOIN, now,
                         .join = {seat, name, .setup = of_seat(brought, "setups", seat),
                                  of_seat(brought, "profiles", seat)}};
        if (!th_offline_submit(game, join, events, error) && join.join.setup)
            return false;
        th_offline_submit(game, (th_input){TH_INPUT_PRESENCE, now, seat, .presence.on = true},
                          events, &unused);
    }
    if (players < th_game_spec(game)->seats)
        th_offline_submit(game, (th_input){TH_INPUT_OPEN, now}, events, &unused);
    return true;
}

void th_offline_begin(th_game *game, int players, const char *word, GArray *events)
{
    th_error unused;

    begin(game, players, word, NULL, events, &unused);
}

/* Without one, the same seed gives the same moves. */
static th_search_clock clock_for(const th_game *game)
{
    for (int seat = 1; seat <= th_seat_count(game); seat++) {
        if (th_game_is_thinking_for(game, seat) && th_game_bot(game, seat)->now_us)
            return (th_search_clock){th_game_bot(game, seat)->now_us};
    }
    return (th_search_clock){0};
}

bool th_offline_think(th_game *game, GArray *events, bool traces)
{
    g_autoptr(th_thought) thought = th_thought_new(game);
    th_input input;
    th_error unused;

    while (!th_thought_run(thought, clock_for(game), G_USEC_PER_SEC))
        continue;
    if (th_thought_failure(thought) && traces)
        th_trace(game, "error: in a search, so the plain bot plays: %s",
                 th_thought_failure(thought));
    th_thought_keep(thought, game);
    for (size_t i = 0; th_thought_input(thought, i, &input); i++) {
        input.at = th_game_now(game);
        th_offline_submit(game, input, events, &unused);
    }
    return !th_thought_failure(thought);
}

static void catch_up(th_offline *o)
{
    th_input input;
    th_error unused;

    for (int i = 0; i < MAX_INPUTS && !th_game_failure(o->game); i++) {
        if (th_game_due(o->game, o->now, &input))
            th_offline_submit(o->game, input, o->events, &unused);
        else if (th_game_is_thinking(o->game))
            th_offline_think(o->game, o->events, true);
        else
            return;
    }
}

th_offline *th_offline_new_with(const th_catalog *catalog, const json_t *entry, const char *seed,
                                int players, const json_t *brought, th_error *error)
{
    th_offline *o = g_new(th_offline, 1);
    th_time now = {FIRST_MS, FIRST_MS};

    *o = (th_offline){catalog,
                      th_offline_create(catalog, entry, json_pack("{ss}", "seed", seed), now), now,
                      g_array_new(FALSE, FALSE, sizeof(th_event))};
    g_array_set_clear_func(o->events, th_event_clear);
    if (!begin(o->game, players, "Player", brought, o->events, error)) {
        th_offline_free(o);
        return NULL;
    }
    catch_up(o);
    return o;
}

th_offline *th_offline_new(const th_catalog *catalog, const json_t *entry, const char *seed,
                           int players)
{
    th_error unused;

    return th_offline_new_with(catalog, entry, seed, players, NULL, &unused);
}

void th_offline_free(th_offline *offline)
{
    th_game_free(offline->game);
    g_array_unref(offline->events);
    g_free(offline);
}

th_game *th_offline_game(const th_offline *offline)
{
    return offline->game;
}

bool th_offline_apply(th_offline *offline, th_input input, th_error *error)
{
    input.at = offline->now;
    if (input.type == TH_INPUT_ACT)
        input.act.turn = th_game_turn(offline->game);
    else if (input.type == TH_INPUT_FINISH)
        input.finish.turn = th_game_turn(offline->game);

    bool is_accepted = th_offline_submit(offline->game, input, offline->events, error);
    catch_up(offline);
    return is_accepted;
}

/* The two clocks are the same here. The last input tells the game the time. */
void th_offline_wait(th_offline *offline, int64_t ms)
{
    int64_t end_ms = offline->now.steady_ms + ms;
    th_error unused;

    for (int i = 0;
         i < MAX_INPUTS && offline->now.steady_ms < end_ms && !th_game_failure(offline->game);
         i++) {
        th_alarm alarm = th_game_alarm(offline->game);
        int64_t next_ms =
            CLAMP(MIN(alarm.wall_ms, alarm.steady_ms), offline->now.steady_ms, end_ms);
        offline->now = (th_time){next_ms, next_ms};
        catch_up(offline);
    }
    th_offline_apply(offline, (th_input){TH_INPUT_TICK}, &unused);
}

/* NULL if the seat was not told it. */
static json_t *as_told(const th_event *event, int seat)
{
    for (guint i = 0; event->audience && i < event->audience->len; i++) {
        if (g_array_index(event->audience, int, i) != seat)
            continue;
        json_t *told = json_loads(event->json, 0, NULL);
        if (event->seqs)
            json_object_set_new(told, "seq", json_integer(event->seqs[i]));
        return told;
    }
    return event->audience ? NULL : json_loads(event->json, 0, NULL);
}

json_t *th_offline_events(const th_offline *offline, int seat, int64_t after)
{
    json_t *events = json_array();

    for (guint i = 0; i < offline->events->len; i++) {
        const th_event *event = &g_array_index(offline->events, th_event, i);
        if (event->header.seq > after)
            json_array_append_new(events, as_told(event, seat));
    }
    return events;
}

bool th_offline_restore(th_offline *offline, json_t *saved, th_error *error)
{
    g_autoptr(th_check) check = th_check_new(0);
    th_game *game = th_game_load(offline->catalog, saved, TH_FROM_STORE, check);
    GArray *events = offline->events;

    if (!th_check_passed(check, TH_INVALID_PARAMS, error))
        return false;
    th_game_free(offline->game);
    offline->game = game;
    offline->now = th_game_now(game);
    while (events->len > 0 &&
           g_array_index(events, th_event, events->len - 1).header.seq > th_game_seq(game))
        g_array_set_size(events, events->len - 1);
    return true;
}
