#include "offline/match.h"

#include "base/check.h"
#include "base/json.h"
#include "base/showing.h"
#include "game/traits.h"
#include "offline/offline.h"

struct th_match {
    th_simulation *simulation;
    GArray *events;    /* that have yet to be sorted by seat */
    GPtrArray *unread; /* by seat: a GString of its events, each after a comma */
};

struct th_match_position {
    json_t *game;
    GPtrArray *unread;
    int rounds;
    int64_t turns;
};

static void free_string(void *text)
{
    g_string_free(text, TRUE);
}

static void *copy_string(const void *text, void *unused G_GNUC_UNUSED)
{
    return g_string_new(((const GString *)text)->str);
}

static bool is_outside(const th_match *m, int seat)
{
    return m->simulation->players[seat].is_outside;
}

static void sort_event(th_match *m, const th_event *event)
{
    guint count = event->audience ? event->audience->len : m->unread->len - 1;

    for (guint i = 0; i < count; i++) {
        int seat = event->audience ? g_array_index(event->audience, int, i) : (int)i + 1;
        if (!seat || !is_outside(m, seat))
            continue;
        GString *unread = g_string_append_c(m->unread->pdata[seat], ',');
        if (event->seqs)
            th_event_write(unread, event->json, event->seqs[i]);
        else
            g_string_append(unread, event->json);
    }
}

static int find_waited_for(const th_match *m)
{
    for (int seat = 1; seat <= th_seat_count(m->simulation->game); seat++) {
        if (th_game_is_turn_of(m->simulation->game, seat))
            return seat;
    }
    return 0;
}

static void run_on(th_match *m)
{
    th_game *game = m->simulation->game;
    th_error unused;

    while (th_simulation_goes_on(m->simulation)) {
        th_input input = th_simulated_input(game);
        if (input.type == TH_INPUT_END_TURN && th_game_is_thinking(game))
            th_simulation_think(m->simulation, m->events);
        else if (input.type == TH_INPUT_END_TURN && find_waited_for(m))
            break;
        else
            th_offline_submit(game, input, m->events, &unused);
    }
    for (guint i = 0; i < m->events->len; i++)
        sort_event(m, &g_array_index(m->events, th_event, i));
    g_array_set_size(m->events, 0);
}

static void seat_bots(const th_match *m)
{
    for (int seat = 1; seat <= th_seat_count(m->simulation->game); seat++)
        th_game_set_bot(m->simulation->game, seat, m->simulation->players[seat].bot);
}

/* A bot's seat is a player's on autopilot, so that any seat can be one. */
th_match *th_match_new(th_simulation *simulation)
{
    th_match *m = g_new(th_match, 1);
    int seats = th_entry_seat_count(simulation->entry);
    th_game *game = th_offline_create(simulation->catalog, simulation->entry,
                                      json_pack("{si si ss ss si sb sn}", "seats", seats, "bots", 0,
                                                "seed", simulation->seed, "away_after", "0",
                                                "missed_turns", 0, "abort_unplayed", false, "bot"),
                                      (th_time){0});
    th_error unused;

    *m = (th_match){simulation, g_array_new(FALSE, FALSE, sizeof(th_event)),
                    g_ptr_array_new_with_free_func(free_string)};
    g_array_set_clear_func(m->events, th_event_clear);
    for (int seat = 0; seat <= seats; seat++)
        g_ptr_array_add(m->unread, g_string_new(NULL));
    simulation->game = game;
    seat_bots(m);
    th_offline_begin(game, seats, "Player", m->events);
    for (int seat = 1; seat <= seats; seat++) {
        if (!is_outside(m, seat))
            th_offline_submit(game,
                              (th_input){TH_INPUT_AUTOPILOT, .seat = seat, .autopilot.on = true},
                              m->events, &unused);
    }
    run_on(m);
    return m;
}

void th_match_free(th_match *match)
{
    g_array_unref(match->events);
    g_ptr_array_unref(match->unread);
    g_free(match);
}

int th_match_to_move(const th_match *match)
{
    return th_simulation_goes_on(match->simulation) ? find_waited_for(match) : 0;
}

static void write_ending(const th_game *game, GString *out)
{
    g_autofree char *showings = th_game_is_over(game) ? th_game_showings(game) : NULL;
    size_t count = (size_t)th_seat_count(game);
    json_t *outcomes = json_array();
    json_auto_t *ending = json_pack("{sO? so? so}", "winners", th_game_winners(game), "result",
                                    th_game_result(game, TH_MAX_SEATS), "outcomes", outcomes);

    for (size_t seat = 1; seat <= count; seat++)
        json_array_append_new(
            outcomes,
            json_pack("s?", showings ? th_showing_name(th_showing_at(showings, count, (int)seat))
                                     : NULL));
    th_json_append_members(g_string_append_c(out, ','), ending);
}

/* Where both parts have members, they may share a key. */
static void write_view(const th_game *game, int seat, GString *out)
{
    size_t begin = g_string_append_c(out, '{')->len;

    th_game_write_view(game, TH_COMMON_VIEW, out);
    if (out->len == begin) {
        th_game_write_view(game, seat, out);
    } else {
        json_auto_t *view = th_offline_view(game, seat);
        th_json_append_members(g_string_truncate(out, begin), view);
    }
    g_string_append_c(out, '}');
}

bool th_match_observe(th_match *match, int seat, const json_t *prefix, GString *out,
                      th_error *error)
{
    th_game *game = match->simulation->game;
    bool is_over = !th_match_to_move(match);
    json_auto_t *offers = is_over ? json_array() : th_game_actions(game, seat, prefix, error);
    const GString *unread = match->unread->pdata[seat];

    if (!offers)
        return false;
    g_string_append(out, is_over ? "{\"type\":\"over\",\"seat\":" : "{\"type\":\"turn\",\"seat\":");
    th_json_append_integer(out, seat);
    th_json_append_integer(g_string_append(out, ",\"turn\":"), th_game_turn(game));
    write_view(game, seat, g_string_append(out, ",\"view\":"));
    th_json_append(g_string_append(out, ",\"actions\":"), offers);
    g_string_append(out, !is_over && !prefix && th_game_may_finish(game, seat)
                             ? ",\"may_finish\":true"
                             : ",\"may_finish\":false");
    g_string_append(g_string_append(out, ",\"events\":["), unread->str + (unread->len > 0));
    g_string_append_c(out, ']');
    if (is_over)
        write_ending(game, out);
    g_string_append_c(out, '}');
    return true;
}

static bool submit(th_match *m, th_input input, th_error *error)
{
    input.at = th_game_now(m->simulation->game);
    if (!th_offline_submit(m->simulation->game, input, m->events, error))
        return false;
    g_string_truncate(m->unread->pdata[input.seat], 0);
    run_on(m);
    return true;
}

bool th_match_move(th_match *match, int seat, const json_t *move, const json_t **prefix,
                   th_error *error)
{
    const json_t *action = json_object_get(move, "action");
    int64_t turn = th_game_turn(match->simulation->game);

    *prefix = json_is_false(json_object_get(move, "complete")) ? action : NULL;
    if (json_is_object(action) == json_is_true(json_object_get(move, "finish")))
        return th_fail(error, TH_INVALID_PARAMS,
                       "A move is {\"action\": {...}} or {\"finish\": true}.");
    if (!th_match_to_move(match))
        return th_fail(error, TH_CONFLICT, "The game is over.");
    if (*prefix)
        return true;
    return submit(
        match,
        json_is_object(action)
            ? (th_input){TH_INPUT_ACT, .seat = seat, .act = {.turn = turn, .action = action}}
            : (th_input){TH_INPUT_FINISH, .seat = seat, .finish = {.turn = turn, .on = true}},
        error);
}

void th_match_resign(th_match *match, int seat)
{
    th_error unused;

    submit(match, (th_input){TH_INPUT_RESIGN, .seat = seat}, &unused);
}

th_match_position *th_match_save(const th_match *match)
{
    const th_simulation *simulation = match->simulation;

    return g_memdup2(&(th_match_position){th_game_save(simulation->game),
                                          g_ptr_array_copy(match->unread, copy_string, NULL),
                                          simulation->rounds, simulation->turns},
                     sizeof(th_match_position));
}

void th_match_position_free(th_match_position *position)
{
    json_decref(position->game);
    g_ptr_array_unref(position->unread);
    g_free(position);
}

bool th_match_restore(th_match *match, const th_match_position *position, th_error *error)
{
    th_simulation *simulation = match->simulation;
    g_autoptr(th_check) check = th_check_new(0);
    th_game *game = th_game_load(simulation->catalog, position->game, TH_FROM_STORE, check);

    if (!th_check_passed(check, TH_CONFLICT, error))
        return false;
    th_game_free(simulation->game);
    simulation->game = game;
    simulation->rounds = position->rounds;
    simulation->turns = position->turns;
    seat_bots(match);
    g_ptr_array_unref(match->unread);
    match->unread = g_ptr_array_copy(position->unread, copy_string, NULL);
    return true;
}
