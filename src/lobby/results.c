#include "lobby/results.h"

#include "base/json.h"
#include "base/marker.h"
#include "game/game.h"
#include "lobby/entrants.h"
#include "lobby/ties.h"

/* A game that has been rolled back counts at once, before the director has heard of it. */
static th_status status_of(const th_tournament *t)
{
    return t->has_open_boards && !t->is_cancelled ? TH_RUNNING
                                                  : (th_status)CLAMP(t->status, 0, TH_OVER);
}

/* A round counts from when all of its games are made. */
json_t *th_tournament_describe(const th_tournament *t)
{
    static const char *const early_ends[] = {NULL, "too_few_players", "no_pairing"};

    return json_pack(
        "{ss ss ss ss si ss sb si so so si sb ss*}", "tournament", t->id, "title", t->title,
        "preset", t->preset, "format", th_format_names[CLAMP(t->format, 0, TH_KNOCKOUT)], "seats",
        t->seats, "status", th_status_names[status_of(t)], "cancelled", t->is_cancelled, "round",
        t->round - t->is_being_paired, "rounds", th_json_optional(t->rounds, 0), "starts_at",
        th_json_optional(t->starts_ms, 0), "entrants", t->entrants, "entered", t->has_viewer,
        "ended_early", early_ends[CLAMP(t->early_end, 0, TH_NO_PAIRING)]);
}

/* A whole number is written as one. */
static json_t *fraction(int count, int parts)
{
    return count % parts ? json_real((double)count / parts) : json_integer(count / parts);
}

static json_t *name_seat(const th_board *board, int seat)
{
    return json_string(TH_MARKER(board->seats[seat].player));
}

/* tie is NULL unless this is the last game of one. */
static json_t *describe_game(const th_field *field, const th_board *board, const th_tie *tie)
{
    json_t *players = json_array();
    json_t *absent = json_array();
    json_t *points = board->has_ended ? json_array() : json_null();
    json_t *advancing = field->tournament.format == TH_KNOCKOUT ? json_array() : NULL;

    for (int seat = 0; seat < board->count; seat++) {
        json_array_append_new(players, name_seat(board, seat));
        json_array_append_new(points, fraction(th_board_points(field, board, seat), 2));
        if (board->seats[seat].is_absent)
            json_array_append_new(absent, json_integer(seat + 1));
        if (tie && th_tie_is_won_by(tie, seat))
            json_array_append_new(advancing, json_integer(seat + 1));
    }
    return json_pack("{ss si si so ss so so sb so*}", "game", board->game, "round", board->round,
                     "board", board->position + 1, "players", players, "status",
                     board->has_ended ? "over" : "running", "points", points, "absent", absent,
                     "void", board->is_void, "advancing", advancing);
}

/* For each board, a copy of the tie whose last game it is; for g_free. */
static th_tie *list_last_games(const th_field *field)
{
    th_tie *by_board = g_new0(th_tie, field->boards->len + 1);

    for (guint first = 0; field->tournament.format == TH_KNOCKOUT && first < field->boards->len;) {
        g_autoptr(GArray) ties = th_ties_of_round(field, first);
        for (guint i = 0; i < ties->len; i++) {
            th_tie tie = g_array_index(ties, th_tie, i);
            by_board[tie.first + tie.games - 1] = tie;
            first = tie.end;
        }
    }
    return by_board;
}

static json_t *describe_boards(const th_field *field, int round)
{
    g_autofree th_tie *ties = list_last_games(field);
    json_t *games = json_array();
    json_t *byes = json_array();

    for (guint i = 0; i < field->boards->len; i++) {
        const th_board *board = th_field_board(field, i);
        if (round && board->round != round)
            continue;
        if (board->count == 1)
            json_array_append_new(byes,
                                  json_pack("{si si so}", "round", board->round, "board",
                                            board->position + 1, "player", name_seat(board, 0)));
        else if (board->game)
            json_array_append_new(games, describe_game(field, board, &ties[i]));
    }
    return json_pack("{so so}", "games", games, "byes", byes);
}

static json_t *describe_competitor(const th_field *field, const th_competitor *c, int64_t viewer)
{
    json_t *row = json_pack("{ss ss si so so sb so*}", "player", TH_MARKER(c->entrant.player),
                            TH_PROGRAM_KEY, TH_MARKER(c->entrant.player), "rank", c->rank, "points",
                            fraction(c->points, 2), "seed", th_json_optional(c->entrant.seed, 0),
                            "withdrawn", !th_competitor_is_in(c), "yours",
                            c->entrant.player == viewer ? json_true() : NULL);

    if (field->tournament.format != TH_KNOCKOUT)
        json_object_update_new(row, json_pack("{so so}", "buchholz", fraction(c->buchholz, 2),
                                              "sonneborn_berger", fraction(c->berger, 4)));
    return row;
}

/* A knockout's winner has won its final, unless the one who did is banned. */
static int points_to_win(const th_field *field)
{
    int all_rounds = 2 * field->tournament.round;

    if (field->tournament.format != TH_KNOCKOUT)
        return 1;
    for (guint i = 0; i < field->competitors->len; i++) {
        const th_competitor *c = field->competitors->pdata[i];
        if (c->entrant.is_banned && c->points >= all_rounds)
            return 0;
    }
    return all_rounds;
}

static bool has_won(const th_field *field, const th_competitor *c)
{
    return status_of(&field->tournament) == TH_OVER && !field->tournament.is_cancelled &&
           c->rank == 1 && c->points >= points_to_win(field);
}

json_t *th_tournament_show(const th_field *field, int round, int64_t viewer)
{
    g_autoptr(GPtrArray) ranked = th_field_rank(field);
    const th_competitor *own = th_field_find(field, viewer);
    json_t *shown = th_tournament_describe(&field->tournament);
    json_t *standings = json_array();
    json_t *winners = json_array();

    for (guint i = 0; i < ranked->len; i++) {
        const th_competitor *c = ranked->pdata[i];
        json_array_append_new(standings, describe_competitor(field, c, viewer));
        if (has_won(field, c))
            json_array_append_new(winners, json_string(TH_MARKER(c->entrant.player)));
    }
    json_object_update_new(shown, json_pack("{si sb so so}", "entrants", (int)ranked->len,
                                            "entered", own && th_competitor_is_in(own), "winners",
                                            winners, "standings", standings));
    json_object_update_new(shown, describe_boards(field, round));
    return shown;
}

static void add_tournament(const th_tournament *tournament, void *list)
{
    json_array_append_new(list, th_tournament_describe(tournament));
}

json_t *th_tournaments_of_player(th_db *db, int64_t player)
{
    json_t *list = json_array();

    th_db_list_tournaments(
        db, &(th_tournament_filter){player, .is_viewers = true, TH_ANY_STATUS, INT64_MAX, INT_MAX},
        add_tournament, list);
    return list;
}
