#include "contest/referee.h"

#include "base/hash.h"
#include "base/json.h"
#include "offline/match.h"

#define MAX_ANSWERS_IN_A_TURN 1000

typedef struct {
    th_simulation *simulation;
    th_match *match;
    th_program *const *programs;
    json_t *forfeits;
    GString *line;
} referee;

static bool has_resigned(const referee *r, int seat)
{
    return th_game_roster(r->simulation->game)->seats[seat].flags & TH_SEAT_RESIGNED;
}

static void forfeit(referee *r, int seat, const char *reason)
{
    g_autofree char *valid = g_utf8_make_valid(reason, -1);

    json_array_append_new(r->forfeits, json_pack("{si sI ss}", "seat", seat, "turn",
                                                 (json_int_t)th_game_turn(r->simulation->game),
                                                 "reason", valid));
    th_program_kill(r->programs[seat]);
    th_match_resign(r->match, seat);
}

/* The seed lets a program that uses chance repeat its games. It tells nothing of the game's own. */
static void greet(referee *r, int seat)
{
    uint64_t seed =
        th_hash_mix(th_hash_text(th_hash_number(TH_HASH_START, seat), r->simulation->seed));
    th_error error;

    g_string_printf(r->line, "{\"type\":\"start\",\"seat\":%d,\"seats\":%d,\"seed\":%u}", seat,
                    th_seat_count(r->simulation->game), (unsigned)(seed >> 33));
    if (!th_program_tell(r->programs[seat], r->line, &error))
        forfeit(r, seat, error.message);
}

static bool refuse(const json_t *answer, th_error *error)
{
    g_autofree char *text = answer ? th_json_text(answer) : g_strdup("nothing");
    g_autofree char *why = g_strdup(error->message);

    return th_fail(error, TH_ILLEGAL_ACTION, "has answered %.80s, which is refused: %s", text, why);
}

/* Asks until the seat has finished, or another has to move. */
static bool play_turn(referee *r, int seat, th_error *error)
{
    int64_t turn = th_game_turn(r->simulation->game);
    json_auto_t *answer = NULL;
    const json_t *prefix = NULL;

    for (int i = 0; i < MAX_ANSWERS_IN_A_TURN; i++) {
        if (th_match_to_move(r->match) != seat || th_game_turn(r->simulation->game) != turn)
            return true;
        if (!th_match_observe(r->match, seat, prefix, g_string_truncate(r->line, 0), error)) {
            if (!prefix)
                th_simulation_fail(r->simulation, r->simulation->game,
                                   "the rules have failed to list their actions");
            return refuse(answer, error);
        }
        json_decref(answer);
        answer = th_program_ask(r->programs[seat], r->line, error);
        if (!answer)
            return false;
        if (!th_match_move(r->match, seat, answer, &prefix, error))
            return th_game_failure(r->simulation->game) || refuse(answer, error);
    }
    return th_fail(error, TH_ILLEGAL_ACTION, "has answered %d times without ending its turn",
                   MAX_ANSWERS_IN_A_TURN);
}

void th_referee(th_simulation *simulation, th_program *const *programs, json_t *forfeits)
{
    g_autoptr(th_match) match = th_match_new(simulation);
    g_autoptr(GString) line = g_string_new(NULL);
    referee r = {simulation, match, programs, forfeits, line};
    th_game *game = simulation->game;
    th_error error;

    for (int seat = 1; seat <= th_seat_count(game); seat++) {
        if (programs[seat])
            greet(&r, seat);
    }
    for (int seat; !simulation->failure && (seat = th_match_to_move(match));) {
        if (!play_turn(&r, seat, &error) && !simulation->failure)
            forfeit(&r, seat, error.message);
    }
    if (th_game_failure(game))
        th_simulation_fail(simulation, game, th_game_failure(game));
    for (int seat = 1; !simulation->failure && seat <= th_seat_count(game); seat++) {
        if (programs[seat] && !has_resigned(&r, seat) &&
            th_match_observe(match, seat, NULL, g_string_truncate(line, 0), &error) &&
            !th_program_tell(programs[seat], line, &error))
            th_program_kill(programs[seat]);
    }
}
