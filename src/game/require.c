/* Whether a seat may act now. Each check fills the error that a player is to see. */
#include "game/internal.h"

bool th_require_running(const th_game *game, th_error *error)
{
    return game->status == TH_RUNNING ||
           th_fail(error, TH_CONFLICT,
                   game->status == TH_WAITING ? "This game has not begun." : "This game is over.");
}

bool th_require_seat(const th_seat *seat, th_error *error)
{
    if (!seat)
        th_fail(error, TH_NOT_YOUR_TURN, "You have no seat in this game.");
    return seat != NULL;
}

bool th_require_alive(const th_seat *seat, th_error *error)
{
    return !(seat->flags & (TH_SEAT_DEAD | TH_SEAT_RESIGNED)) ||
           th_fail(error, TH_NOT_YOUR_TURN, "Your seat is out of the game.");
}

/* Whether the seat, which may be NULL, could act or finish now. */
bool th_require_wanted(const th_game *game, const th_seat *seat, th_error *error)
{
    if (!th_require_seat(seat, error) || !th_require_running(game, error) ||
        !th_require_alive(seat, error))
        return false;
    if (seat->flags & TH_SEAT_LAPSED && seat->flags & TH_SEAT_WANTED &&
        !(seat->flags & TH_SEAT_CONTROLLED))
        return true;
    if (seat->flags & TH_SEAT_AUTOPILOT)
        return th_fail(error, TH_NOT_YOUR_TURN, "Your seat is on autopilot; turn that off first.");
    if (th_seat_is_bot_played(seat))
        return th_fail(error, TH_NOT_YOUR_TURN, "The ruleset is playing your seat.");
    return seat->flags & TH_SEAT_WANTED || th_fail(error, TH_NOT_YOUR_TURN, "It is not your turn.");
}

bool th_require_unspent(const th_seat *seat, th_error *error)
{
    return !(seat->flags & TH_SEAT_SPENT) ||
           th_fail(error, TH_NOT_YOUR_TURN, "You have nothing left to do this turn.");
}

bool th_require_unfinished(const th_game *game, const th_seat *seat, th_error *error)
{
    if (!th_require_wanted(game, seat, error) || !th_require_unspent(seat, error))
        return false;
    return !(seat->flags & TH_SEAT_FINISHED) ||
           th_fail(error, TH_NOT_YOUR_TURN, "You have finished this turn; unfinish to act again.");
}

bool th_require_turn(const th_game *game, int64_t turn, th_error *error)
{
    if (!th_require_running(game, error))
        return false;
    if (turn == game->turn.number)
        return true;
    th_fail(error, TH_STALE_TURN,
            "This is turn %" G_GINT64_FORMAT ", not turn %" G_GINT64_FORMAT ".", game->turn.number,
            turn);
    error->detail = game->turn.number;
    return false;
}
