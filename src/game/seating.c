/* Taking a seat, leaving it, and its player's name. */
#include "base/text.h"
#include "game/internal.h"

void th_seating_note_arrival(th_game *game, th_seat *seat)
{
    if (game->revision > 1 && game->status == TH_RUNNING)
        seat->seated_ms = game->now.steady_ms;
}

/* For an old journal: the player's seat, or an imported one that waits for that name; or 0. */
static int seat_for(const th_game *game, int64_t player, const char *name)
{
    const th_roster *roster = &game->roster;
    const th_seat *seat = th_roster_find(roster, player);

    if (seat || (int)g_hash_table_size(roster->by_player) == roster->joined)
        return seat ? seat->number : 0;
    g_autofree char *key = th_name_key(name);
    for (int number = 1; number <= roster->player_seats; number++) {
        seat = th_roster_seat(roster, number);
        g_autofree char *theirs =
            seat && th_seat_is_unclaimed(seat) ? th_name_key(seat->name) : NULL;
        if (g_strcmp0(key, theirs) == 0)
            return number;
    }
    return 0;
}

/* The player's seat, or the imported one that they have a code for. */
static th_seat *claimed_seat(th_game *game, const th_input *input)
{
    th_seat *own = th_roster_find(&game->roster, input->join.player);
    th_seat *seat = th_roster_seat(&game->roster, input->seat);

    if (own || !seat || input->join.is_chosen || !th_seat_is_unclaimed(seat))
        return own;
    th_actors_rename_seat(game, seat, input->join.name);
    return seat;
}

bool th_apply_rename(th_game *game, const th_input *input, th_error *error G_GNUC_UNUSED)
{
    th_seat *seat = input->rename.player ? th_roster_find(&game->roster, input->rename.player)
                                         : th_roster_seat(&game->roster, input->seat);

    game->outcome->seat = 0;
    game->outcome->unchanged = !seat;
    if (seat && input->rename.player && seat->stand_in == input->rename.player)
        th_roster_name_stand_in(&game->roster, seat, input->rename.player, input->rename.name);
    else if (seat)
        th_actors_rename_seat(game, seat, input->rename.name);
    return true;
}

static bool may_choose(const th_game *game, const th_input *input, th_error *error)
{
    const th_seat *held = th_roster_seat(&game->roster, input->seat);

    if (th_entry_seating(game->spec.entry) != TH_SEATING_CHOSEN)
        return th_fail(error, TH_FORBIDDEN, "In this game players do not choose their seats.");
    if (input->seat < 1 || input->seat > game->spec.seats)
        return th_fail_parameter(error, "seat", "is not one of this game's seats for players.");
    return !held || held->player == input->join.player ||
           th_fail(error, TH_CONFLICT, "Seat %d is taken.", input->seat);
}

/* Checks the seat and the setup that a player asks for. Their own seat may be NULL. */
static bool may_have(th_game *game, const th_input *input, const th_seat *own, th_error *error)
{
    int number = input->seat ? input->seat : own ? own->number : 1;

    if (input->join.is_chosen && !may_choose(game, input, error))
        return false;
    while (!input->seat && !own && th_roster_seat(&game->roster, number))
        number++;
    return !input->join.setup || input->is_replayed ||
           th_game_check_setup(game, input->join.setup, number, error);
}

/* A player who has a seat asks for another, or brings another setup. */
static bool change_mind(th_game *game, const th_input *input, th_seat *seat, th_error *error)
{
    th_seat *wanted = input->join.is_chosen ? th_roster_seat(&game->roster, input->seat) : seat;
    th_input whole = *input;

    if (!whole.join.setup)
        whole.join.setup = th_game_setup(game, seat->number);
    if (!may_have(game, &whole, seat, error))
        return false;
    game->outcome->reseated = wanted != seat;
    game->outcome->seat = wanted ? seat->number : input->seat;
    game->outcome->unchanged =
        wanted == seat &&
        (!input->join.setup || json_equal(input->join.setup, th_game_setup(game, seat->number)));
    th_setup_bring(seat, input);
    th_roster_swap(&game->roster, seat, &game->roster.seats[game->outcome->seat],
                   game->now.steady_ms);
    return true;
}

bool th_apply_join(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat =
        input->join.needs_code || game->revision > 1
            ? claimed_seat(game, input)
            : th_roster_seat(&game->roster, seat_for(game, input->join.player, input->join.name));

    if (seat && seat->player == input->join.player && game->status == TH_WAITING &&
        (input->join.is_chosen || input->join.setup))
        return change_mind(game, input, seat, error);
    if (seat) {
        game->outcome->unchanged = seat->player == input->join.player;
        th_roster_assign(&game->roster, seat, input->join.player);
    } else if (game->status == TH_OVER) {
        return th_fail(error, TH_CONFLICT, "This game is over; you can still watch it.");
    } else if (game->roster.joined == game->spec.seats) {
        return th_fail(error, TH_CONFLICT, "This game is full; you can still watch it.");
    } else if (th_game_free_seats(game) == 0) {
        return th_fail(error, TH_CONFLICT,
                       "This game has begun without you; you can still watch it.");
    } else if (!may_have(game, input, NULL, error)) {
        return false;
    } else {
        bool is_free = input->seat > 0 && input->seat <= game->spec.seats &&
                       !th_roster_seat(&game->roster, input->seat);
        seat = th_roster_take(&game->roster, is_free ? input->seat : 0, input->join.player,
                              input->join.name, game->now.steady_ms);
        th_setup_bring(seat, input);
        if (game->status == TH_RUNNING)
            th_cycle_seat_newcomer(game, seat);
    }
    if (!game->outcome->unchanged)
        th_seating_note_arrival(game, seat);
    th_host_track(game, input->join.player, true);
    game->outcome->seat = seat->number;
    return true;
}

bool th_apply_leave(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = th_roster_seat(&game->roster, input->seat);
    int64_t player = input->leave.player;

    if (!player && !th_require_seat(seat, error))
        return false;
    game->outcome->unchanged = game->status != TH_WAITING ||
                               (!seat && (player != game->host.creator || game->host.creator_left));
    if (game->outcome->unchanged)
        return true;
    th_host_track(game, seat ? seat->player : player, false);
    if (seat)
        th_roster_vacate(&game->roster, seat);
    return true;
}
