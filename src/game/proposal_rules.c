/* When each kind of proposal makes sense, and who must agree to it. */
#include "base/duration.h"
#include "game/internal.h"

static bool is_human(const th_seat *seat)
{
    return (seat->flags & (TH_SEAT_TAKEN | TH_SEAT_BOT | TH_SEAT_DISOWNED)) == TH_SEAT_TAKEN;
}

/* A draw, a pause and an extension are for those who are playing, so that one who has stopped
 * cannot block them. An abort, an undo and a rematch take something from every seat that has a
 * stake, even while a bot plays it. */
static bool is_for_those_playing(th_proposal_kind kind)
{
    return kind <= TH_PROPOSE_EXTEND;
}

/* Two who have vanished, or are both late, must not each keep the other from being removed. */
static bool has_vanished(const th_game *game, const th_seat *seat)
{
    return !(seat->flags & TH_SEAT_ONLINE) &&
           game->now.steady_ms - seat->seen_ms >= game->spec.remove_after_ms;
}

bool th_proposal_needs_vote(const th_game *game, const th_proposal *p, const th_seat *seat)
{
    if (p->kind == TH_PROPOSE_REMOVE)
        return th_seat_is_playing(seat) && !th_seat_is_pending(seat) && !has_vanished(game, seat);
    if (is_for_those_playing(p->kind))
        return th_seat_is_playing(seat);
    return is_human(seat) && (p->kind == TH_PROPOSE_REMATCH || !(seat->flags & TH_SEAT_RESIGNED));
}

bool th_proposal_may_vote(const th_game *game, const th_proposal *p, const th_seat *seat,
                          th_error *error)
{
    if (p->kind == TH_PROPOSE_REMOVE && th_seat_is_pending(seat))
        return th_fail(error, TH_FORBIDDEN, "You have no vote on that until you finish your turn.");
    return th_proposal_needs_vote(game, p, seat) ||
           (!(seat->flags & (TH_SEAT_DEAD | TH_SEAT_RESIGNED)) && is_human(seat)) ||
           th_fail(error, TH_FORBIDDEN, "Your seat is out of the game.");
}

bool th_proposal_has_passed(const th_game *game, const th_proposal *p)
{
    int yes = 0;

    for (int number = 1; number <= game->roster.player_seats; number++) {
        const th_seat *seat = &game->roster.seats[number];
        if (th_proposal_needs_vote(game, p, seat) && !th_seat_has_agreed(seat, p->kind))
            return false;
        yes += th_seat_has_agreed(seat, p->kind) && !(seat->flags & TH_SEAT_DEAD);
    }
    return !is_for_those_playing(p->kind) || yes > 1;
}

static bool has_anybody_resigned(const th_game *game)
{
    for (int number = 1; number <= game->roster.player_seats; number++) {
        if (game->roster.seats[number].flags & TH_SEAT_RESIGNED)
            return true;
    }
    return false;
}

static const char *object_to_removal(const th_game *game, const th_proposal *p)
{
    if (!game->spec.remove_after_ms)
        return "In this game nobody can be removed.";
    if (p->target == p->seat)
        return "You cannot remove yourself; resign instead.";
    if (p->turn != game->turn.number || !th_seat_is_waited_for(game, p->target))
        return "The turn is not waiting for that seat.";
    if (th_seat_is_waited_for(game, p->seat))
        return "The turn is waiting for you too; finish it first.";
    if (game->clock.paused)
        return "This game is paused.";
    return game->clock.ends == TH_ENDS_NEVER ? NULL : "This turn has a deadline; wait for that.";
}

static const char *object_to_undo(const th_game *game, const th_seat *seat)
{
    if (game->revision > 1 && th_game_free_seats(game) > 0)
        return "This game is still open to newcomers, so it has no undo.";
    return seat->last_action ? NULL : "You have no action to undo.";
}

const char *th_proposal_objection(const th_game *game, const th_proposal *p)
{
    const th_seat *seat = &game->roster.seats[p->seat];

    if (p->kind == TH_PROPOSE_REMATCH && game->status != TH_OVER)
        return "A rematch is for a game that is over.";
    if (p->kind == TH_PROPOSE_REMATCH)
        return game->rematch ? "This game has had its rematch." : NULL;
    if (game->status != TH_RUNNING)
        return game->status == TH_WAITING ? "This game has not begun." : "This game is over.";
    if (seat->flags & (TH_SEAT_DEAD | TH_SEAT_RESIGNED) || !is_human(seat))
        return "Your seat is out of the game.";
    if (game->roster.is_secret && (p->kind == TH_PROPOSE_REMOVE || p->kind == TH_PROPOSE_UNDO))
        return "That cannot be proposed in a secret turn.";
    if (p->kind == TH_PROPOSE_REMOVE)
        return object_to_removal(game, p);
    if (p->kind == TH_PROPOSE_UNDO)
        return object_to_undo(game, seat);
    if (p->kind == TH_PROPOSE_PAUSE)
        return game->clock.paused ? "This game is paused already." : NULL;
    if (th_game_is_open_to_all(game))
        return "This game is still open to newcomers, so that is for an admin to do.";
    if (p->kind == TH_PROPOSE_ABORT && th_game_is_rated(game) && has_anybody_resigned(game))
        return "Somebody has lost this rated game already, so it cannot be aborted.";
    if (p->kind == TH_PROPOSE_EXTEND)
        return p->turn == game->turn.number ? th_extension_objection(game, p->by_ms)
                                            : "The turn is over.";
    return NULL;
}

static bool has_waited_enough(const th_game *game, const th_seat *seat, th_error *error)
{
    int64_t now_ms = game->now.steady_ms;
    int64_t waited_ms = th_clock_elapsed_ms(&game->clock, game->now);

    if (seat->seated_ms)
        waited_ms = MIN(waited_ms, now_ms - seat->seated_ms);

    int64_t left_ms = game->spec.remove_after_ms - waited_ms;
    if (game->timing.grace_ms)
        left_ms = MAX(left_ms, game->timing.grace_ms - now_ms);
    if (left_ms <= 0)
        return true;

    g_autofree char *left = th_duration_format((left_ms + 999) / 1000 * 1000);
    return th_fail(error, TH_CONFLICT, "%s still has %s before that can be proposed.", seat->name,
                   left);
}

bool th_proposal_may_open(const th_game *game, const th_proposal *p, th_error *error)
{
    const th_roster *roster = &game->roster;

    if (p->kind == TH_PROPOSE_REMOVE)
        return has_waited_enough(game, &roster->seats[p->target], error);
    return !is_for_those_playing(p->kind) ||
           roster->playing > th_seat_is_playing(&roster->seats[p->seat]) ||
           th_fail(error, TH_CONFLICT, "Nobody else is playing, so nobody can agree to that.");
}
