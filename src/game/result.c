#include "game/result.h"

#include "game/internal.h"

#include <math.h>
#include <stdlib.h>

const char *const th_end_reason_names[] = {"rules",     "resignation", "timeout", "agreement",
                                           "abandoned", "aborted",     "admin",   NULL};

/* The lower each is, the better; the first counts most. */
typedef struct {
    const th_seat *seat;
    double keys[4];
    int rank;
} placing;

static int by_merit(const void *first, const void *second)
{
    const placing *a = first;
    const placing *b = second;

    for (size_t i = 0; i < G_N_ELEMENTS(a->keys); i++) {
        if (a->keys[i] != b->keys[i])
            return a->keys[i] < b->keys[i] ? -1 : 1;
    }
    return 0;
}

static int by_seat(const void *first, const void *second)
{
    return ((const placing *)first)->seat->number - ((const placing *)second)->seat->number;
}

static int by_merit_and_seat(const void *first, const void *second)
{
    return by_merit(first, second) ? by_merit(first, second) : by_seat(first, second);
}

#define LEFT (TH_SEAT_RESIGNED | TH_SEAT_DESERTED)

/* Those who stayed come first, then those who deserted, and then those who resigned. Among each, a
 * rank from the rules counts first, and then a score. Seats with neither come after those. */
static placing weigh(const th_seat *seat, bool has_won)
{
    double lasted = seat->flags & TH_SEAT_DEAD ? -(double)seat->lasted : -HUGE_VAL;
    int left = has_won || !(seat->flags & LEFT) ? 0 : seat->flags & TH_SEAT_RESIGNED ? 2 : 1;

    if (seat->rank)
        return (placing){seat, {left, 0, seat->rank}};
    if (seat->has_score)
        return (placing){seat, {left, 1, -seat->score}};
    return (placing){seat, {left, 2, !has_won, has_won ? 0 : lasted}};
}

/* By seat; for g_free. */
static bool *list_winners(const th_game *game)
{
    bool *has_won = g_new0(bool, game->roster.count + 1);

    for (size_t i = 0; i < json_array_size(game->result.winners); i++)
        has_won[CLAMP(json_integer_value(json_array_get(game->result.winners, i)), 0,
                      game->roster.count)] = true;
    return has_won;
}

static bool is_still_in(const th_seat *seat)
{
    return !(seat->flags & (TH_SEAT_DEAD | LEFT));
}

/* Those of a team who have stayed are all placed as the best of them. */
static void share_within_teams(const th_game *game, GArray *placings)
{
    g_autofree const placing **best = g_new0(const placing *, game->roster.count + 1);

    for (guint i = 0; i < placings->len; i++) {
        placing *one = &g_array_index(placings, placing, i);
        if (one->keys[0] > 0)
            continue;
        if (!best[one->seat->team])
            best[one->seat->team] = one;
        *one = (placing){one->seat,
                         {0, best[one->seat->team]->keys[1], best[one->seat->team]->keys[2],
                          best[one->seat->team]->keys[3]}};
    }
    g_array_sort(placings, by_merit_and_seat);
}

/* If nobody has won and even the best seat is out, all have lost, and no seat is first. */
static GArray *list_placings(const th_game *game)
{
    GArray *placings = g_array_new(FALSE, FALSE, sizeof(placing));
    g_autofree bool *has_won = list_winners(game);
    int best = 2;

    for (int number = 1; number <= game->roster.count; number++) {
        if (!th_roster_seat(&game->roster, number))
            continue;
        placing one = weigh(&game->roster.seats[number], has_won[number]);
        g_array_append_val(placings, one);
        best = has_won[number] || is_still_in(one.seat) ? 1 : best;
    }
    g_array_sort(placings, by_merit_and_seat);
    if (th_seat_team(game, 1))
        share_within_teams(game, placings);
    for (guint i = 0; i < placings->len; i++) {
        placing *one = &g_array_index(placings, placing, i);
        one->rank = i > 0 && by_merit(one - 1, one) == 0 ? one[-1].rank : (int)i + best;
    }
    return placings;
}

int *th_game_ranks(const th_game *game)
{
    g_autoptr(GArray) placings = list_placings(game);
    int *ranks = g_new0(int, game->roster.count + 1);

    for (guint i = 0; i < placings->len; i++)
        ranks[g_array_index(placings, placing, i).seat->number] =
            g_array_index(placings, placing, i).rank;
    return ranks;
}

static bool has_ranks(const th_game *game)
{
    return game->result.reason != TH_ABANDONED && game->result.reason != TH_ABORTED;
}

/* The game has stopped because its last player was out, with these bots still playing. */
static bool are_leaders_undecided(const th_game *game, const GArray *placings)
{
    const placing *best = (const placing *)(const void *)placings->data;

    return game->roster.joined > 0 && game->roster.living == 0 &&
           json_array_size(game->result.winners) == 0 && placings->len > 1 && best[1].rank == 1 &&
           !best->seat->rank && !best->seat->has_score;
}

/* By team: whether any of its seats has won, or else whether any is still in; for g_free. */
static bool *list_teams(const th_game *game, const bool *has_won)
{
    bool *is_so = g_new0(bool, game->roster.count + 1);

    for (int number = 1; number <= game->roster.count; number++) {
        const th_seat *seat = th_roster_seat(&game->roster, number);
        if (seat && seat->team)
            is_so[seat->team] |= has_won ? has_won[number] : is_still_in(seat);
    }
    return is_so;
}

static th_showing showing_of(const th_game *game, const th_seat *seat, bool has_won,
                             const bool *is_team_in)
{
    if (!seat || !has_ranks(game))
        return TH_UNPLACED;
    if (has_won)
        return TH_WON;

    bool is_in = is_still_in(seat) || (is_team_in[seat->team] && !(seat->flags & LEFT));
    return json_array_size(game->result.winners) == 0 && is_in ? TH_DREW : TH_LOST;
}

char *th_game_showings(const th_game *game)
{
    g_autofree bool *has_won = list_winners(game);
    g_autofree bool *is_team_in = list_teams(game, NULL);
    char *showings = g_malloc0(game->roster.player_seats + 1);

    for (int seat = 1; seat <= game->roster.player_seats; seat++)
        showings[seat - 1] = (char)('0' + showing_of(game, th_roster_seat(&game->roster, seat),
                                                     has_won[seat], is_team_in));
    return showings;
}

static json_t *score_of(const th_seat *seat)
{
    if (!seat->has_score)
        return NULL;
    return fabs(seat->score) <= (double)TH_MAX_EXACT && seat->score == (double)(int64_t)seat->score
               ? json_integer((json_int_t)seat->score)
               : json_real(seat->score);
}

json_t *th_game_result(const th_game *game, int most_seats)
{
    if (game->status != TH_OVER)
        return NULL;
    g_autoptr(GArray) placings = list_placings(game);
    int best_shown = are_leaders_undecided(game, placings) ? 2 : 1;
    json_t *seats = json_array();

    g_array_sort(g_array_set_size(placings, MIN(placings->len, (guint)most_seats)), by_seat);
    for (guint i = 0; i < placings->len; i++) {
        const placing *one = &g_array_index(placings, placing, i);
        bool is_ranked = has_ranks(game) && one->rank >= best_shown;
        json_array_append_new(seats,
                              json_pack("{si ss so so* so*}", "seat", one->seat->number, "name",
                                        one->seat->name, "rank",
                                        is_ranked ? json_integer(one->rank) : json_null(), "score",
                                        score_of(one->seat), "team",
                                        one->seat->team ? json_integer(one->seat->team) : NULL));
    }
    return json_pack("{ss so}", "reason", th_end_reason_names[game->result.reason], "seats", seats);
}

bool th_game_is_rated(const th_game *game)
{
    for (int number = 1; game->spec.rated && number <= game->roster.count; number++) {
        if (game->roster.seats[number].flags & TH_SEAT_BOT)
            return false;
    }
    return game->spec.rated;
}

bool th_game_moves_ratings(const th_game *game)
{
    for (int number = 1; game->status == TH_OVER && number <= game->roster.player_seats; number++) {
        if ((game->roster.seats[number].flags & (TH_SEAT_HAD_GO | TH_SEAT_MOVED)) == TH_SEAT_HAD_GO)
            return false;
    }
    return th_game_is_rated(game) && (game->status != TH_OVER || has_ranks(game));
}

bool th_game_has_ranks(const th_game *game)
{
    return game->status == TH_OVER && has_ranks(game);
}

bool th_game_was_aborted(const th_game *game)
{
    return game->status == TH_OVER && game->result.reason == TH_ABORTED;
}

void th_result_drop_winners(th_game *game, unsigned flags)
{
    for (size_t i = json_array_size(game->result.winners); i-- > 0;) {
        if (game->roster.seats[json_integer_value(json_array_get(game->result.winners, i))].flags &
            flags)
            json_array_remove(game->result.winners, i);
    }
}

/* One who chose autopilot has not deserted, but has had no part in agreeing on a draw. */
static bool has_deserted(const th_game *game, const th_seat *seat)
{
    unsigned marks = TH_SEAT_LAPSED | TH_SEAT_DISOWNED | TH_SEAT_REPLACED;

    if (game->result.reason == TH_BY_AGREEMENT && !(seat->flags & TH_SEAT_DEAD))
        marks |= TH_SEAT_AUTOPILOT | TH_SEAT_COVERED;
    return seat->flags & marks;
}

/* If all who won have left, the win passes to the best of those who stayed. */
static void settle_winners(th_game *game, bool has_anybody_stayed)
{
    size_t before = json_array_size(game->result.winners);

    th_result_drop_winners(game, has_anybody_stayed ? LEFT : TH_SEAT_RESIGNED);
    if (before == 0 || json_array_size(game->result.winners) > 0)
        return;

    g_autoptr(GArray) placings = list_placings(game);
    const placing *best = (const placing *)(const void *)placings->data;
    for (guint i = 0; i < placings->len && best[i].rank == best->rank; i++) {
        if (!(best[i].seat->flags & TH_SEAT_RESIGNED))
            json_array_append_new(game->result.winners, json_integer(best[i].seat->number));
    }
}

static void share_the_win(th_game *game)
{
    g_autofree bool *has_won = list_winners(game);
    g_autofree bool *has_team_won = list_teams(game, has_won);

    json_array_clear(game->result.winners);
    for (int number = 1; number <= game->roster.count; number++) {
        const th_seat *seat = th_roster_seat(&game->roster, number);
        if (seat && (has_won[number] || (has_team_won[seat->team] && !(seat->flags & LEFT))))
            json_array_append_new(game->result.winners, json_integer(number));
    }
}

void th_result_close(th_game *game)
{
    bool has_anybody_stayed = false;

    for (int number = 1; number <= game->roster.count; number++) {
        th_seat *seat = th_roster_seat(&game->roster, number);
        if (!seat)
            continue;
        th_roster_set(&game->roster, seat, TH_SEAT_AGREES, false);
        if (has_ranks(game))
            th_roster_set(&game->roster, seat, TH_SEAT_DESERTED, has_deserted(game, seat));
        has_anybody_stayed |= !(seat->flags & LEFT);
    }
    if (th_seat_team(game, 1))
        share_the_win(game);
    if (game->result.reason != TH_BY_ADMIN)
        settle_winners(game, has_anybody_stayed);
}

void th_game_end(th_game *game, const int *winners, size_t count)
{
    if (game->status != TH_RUNNING || !game->outcome)
        return;
    game->status = TH_OVER;
    game->result.winners = json_array();
    for (size_t i = 0; i < count; i++) {
        if (th_roster_seat(&game->roster, winners[i]))
            json_array_append_new(game->result.winners, json_integer(winners[i]));
    }
    game->outcome->over = true;
}

void th_game_end_by(th_game *game, th_end_reason reason, const int *winners, size_t count)
{
    game->result.reason = reason;
    for (int number = 1; number <= game->roster.count; number++) {
        game->roster.seats[number].rank = 0;
        game->roster.seats[number].has_score = false;
    }
    th_game_end(game, winners, count);
}

static th_seat *placeable(th_game *game, int seat)
{
    th_checkpoint_keep_seats(game);
    return game->outcome ? th_roster_seat(&game->roster, seat) : NULL;
}

void th_seat_set_score(th_game *game, int seat, double score)
{
    th_seat *own = placeable(game, seat);

    if (own && isfinite(score)) {
        own->has_score = true;
        own->score = score;
    }
}

void th_seat_set_rank(th_game *game, int seat, int rank)
{
    th_seat *own = placeable(game, seat);

    if (own)
        own->rank = CLAMP(rank, 0, TH_MAX_SEATS);
}

static const th_setting fields[] = {
    {"end_reason", TH_CHOICE, TH_MEMBER(th_game, result.reason), .choices = th_end_reason_names},
    {"deaths", TH_INTEGER, TH_MEMBER(th_game, result.deaths), .max = TH_MAX_EXACT / 2},
    {"winners", TH_INTEGER, .list = TH_MAX_SEATS, .min = 1, .max = TH_MAX_SEATS},
    {0},
};

static void save(const th_game *game, json_t *saved)
{
    json_object_set_new(saved, "winners", json_deep_copy(game->result.winners));
}

static void load(th_game *game, json_t *saved, th_check *check G_GNUC_UNUSED)
{
    game->result.winners = game->status == TH_OVER ? json_array() : NULL;
    json_array_extend(game->result.winners, json_object_get(saved, "winners"));
}

static void copy_result(th_game *copy, const th_game *game)
{
    copy->result.deaths = game->result.deaths;
}

static void clear(th_game *game)
{
    json_decref(game->result.winners);
}

const th_part th_result_part = {fields, save, load, copy_result, clear};
