#include "game/proposals.h"

#include "base/text.h"
#include "game/internal.h"

#define FIRST_COOLDOWN_MS TH_MINUTE_MS
#define MAX_DOUBLINGS 10

const char *const th_proposal_kind_names[] = {"draw", "pause",   "extend", "abort",
                                              "undo", "rematch", NULL};

static bool is_human(const th_seat *seat)
{
    return (seat->flags & (TH_SEAT_TAKEN | TH_SEAT_BOT | TH_SEAT_DISOWNED)) == TH_SEAT_TAKEN;
}

/* A draw, a pause and an extension are for those who are playing, so that one who has stopped
 * cannot block them. The others take something from every seat that has a stake, even while a bot
 * plays it.
 */
static bool is_for_those_playing(th_proposal_kind kind)
{
    return kind <= TH_PROPOSE_EXTEND;
}

static bool must_agree(const th_seat *seat, th_proposal_kind kind)
{
    if (is_for_those_playing(kind))
        return th_seat_is_playing(seat);
    return is_human(seat) && (kind == TH_PROPOSE_REMATCH || !(seat->flags & TH_SEAT_RESIGNED));
}

static bool has_agreed(const th_seat *seat, th_proposal_kind kind)
{
    return seat->votes >> kind & 1;
}

static const th_proposal *open_of(const th_game *game, th_proposal_kind kind)
{
    return game->proposals && game->proposals->open[kind].id ? &game->proposals->open[kind] : NULL;
}

const th_proposal *th_game_proposal(const th_game *game, int64_t id)
{
    for (th_proposal_kind kind = 0; kind < TH_PROPOSAL_KINDS; kind++) {
        if (open_of(game, kind) && open_of(game, kind)->id == id)
            return open_of(game, kind);
    }
    return NULL;
}

int64_t th_game_proposal_id(const th_game *game, th_proposal_kind kind)
{
    if (open_of(game, kind))
        return open_of(game, kind)->id;
    return game->proposals ? game->proposals->last_id + 1 : 1;
}

const char *th_game_rematch(const th_game *game)
{
    return game->rematch;
}

static json_t *describe(const th_game *game, const th_proposal *p, th_time now)
{
    json_t *yes = json_array();
    json_t *waiting = json_array();

    for (int number = 1; number <= game->roster.player_seats; number++) {
        const th_seat *seat = &game->roster.seats[number];
        if (has_agreed(seat, p->kind) || must_agree(seat, p->kind))
            json_array_append_new(has_agreed(seat, p->kind) ? yes : waiting, json_integer(number));
    }
    return json_pack("{sI ss si so* sI so so}", "proposal", (json_int_t)p->id, "kind",
                     th_proposal_kind_names[p->kind], "seat", p->seat, "ms",
                     p->by_ms ? json_integer(p->by_ms) : NULL, "expires",
                     (json_int_t)th_alarm_wall_ms((th_alarm){TH_NEVER, p->expires_ms}, now), "yes",
                     yes, "waiting", waiting);
}

json_t *th_game_proposals(const th_game *game, th_time now)
{
    json_t *list = json_array();

    for (th_proposal_kind kind = 0; kind < TH_PROPOSAL_KINDS; kind++) {
        if (open_of(game, kind))
            json_array_append_new(list, describe(game, open_of(game, kind), now));
    }
    return list;
}

static th_cooldown *cooldown_of(const th_game *game, int seat, th_proposal_kind kind)
{
    const GArray *all = game->proposals ? game->proposals->cooldowns : NULL;

    for (guint i = 0; all && i < all->len; i++) {
        th_cooldown *one = &g_array_index(all, th_cooldown, i);
        if (one->seat == seat && one->kind == kind)
            return one;
    }
    return NULL;
}

static void cool_down(th_game *game, const th_proposal *p)
{
    if (!cooldown_of(game, p->seat, p->kind))
        g_array_append_vals(game->proposals->cooldowns, &(th_cooldown){p->seat, p->kind}, 1);

    th_cooldown *one = cooldown_of(game, p->seat, p->kind);
    one->until_ms = game->now.steady_ms + (FIRST_COOLDOWN_MS << one->failures);
    one->failures = MIN(one->failures + 1, MAX_DOUBLINGS);
}

/* seat is whose deed the status is, or the proposer's. */
static void announce(th_game *game, const th_proposal *p, const char *status, int seat)
{
    static const char *const objects[] = {"a draw",   "a pause", "more time",
                                          "to abort", "an undo", "a rematch"};
    const char *name = th_seat_name(game, seat);
    json_t *text = g_str_equal(status, "open")
                       ? json_sprintf("%s proposes %s.", name, objects[p->kind])
                       : json_sprintf("The proposal (%s) is %s.", th_proposal_kind_names[p->kind],
                                      g_str_equal(status, "passed") ? "accepted" : status);

    th_emit(game, json_pack("{ss sI ss ss si ss so}", "type", "proposal", "proposal",
                            (json_int_t)p->id, "kind", th_proposal_kind_names[p->kind], "status",
                            status, "seat", seat, "name", name, "text", text));
    game->outcome->proposals = true;
}

static void close_proposal(th_game *game, th_proposal_kind kind, const char *status, int seat)
{
    th_proposal *p = &game->proposals->open[kind];

    announce(game, p, status, seat ? seat : p->seat);
    if (!g_str_equal(status, "passed"))
        cool_down(game, p);
    for (int number = 1; number <= game->roster.player_seats; number++)
        game->roster.seats[number].votes &= ~(1 << kind);
    *p = (th_proposal){0};
}

static int count_playing_but(const th_game *game, const th_seat *seat)
{
    return game->roster.playing - th_seat_is_playing(seat);
}

static bool has_anybody_resigned(const th_game *game)
{
    for (int number = 1; number <= game->roster.player_seats; number++) {
        if (game->roster.seats[number].flags & TH_SEAT_RESIGNED)
            return true;
    }
    return false;
}

/* Why it makes no sense as the game stands, or NULL. */
static const char *objection(const th_game *game, const th_proposal *p)
{
    const th_seat *seat = &game->roster.seats[p->seat];

    if (p->kind == TH_PROPOSE_REMATCH && game->status != TH_OVER)
        return "A rematch is for a game that is over.";
    if (p->kind == TH_PROPOSE_REMATCH)
        return game->rematch ? "This game has had its rematch." : NULL;
    if (game->status != TH_RUNNING)
        return game->status == TH_WAITING ? "This game has not begun." : "This game is over.";
    if (seat->flags & TH_SEAT_DEAD || !is_human(seat))
        return "Your seat is out of the game.";
    if (p->kind != TH_PROPOSE_PAUSE && p->kind != TH_PROPOSE_UNDO && th_game_is_open_to_all(game))
        return "This game is still open to newcomers, so that is for an admin to do.";
    if (p->kind == TH_PROPOSE_ABORT && th_game_is_rated(game) && has_anybody_resigned(game))
        return "Somebody has lost this rated game already, so it cannot be aborted.";
    if (p->kind == TH_PROPOSE_PAUSE && game->clock.paused)
        return "This game is paused already.";
    if (p->kind == TH_PROPOSE_EXTEND)
        return p->turn == game->turn ? th_extension_objection(game, p->by_ms) : "The turn is over.";
    return p->kind == TH_PROPOSE_UNDO && !seat->last_action ? "You have no action to undo." : NULL;
}

static bool require_patience(const th_game *game, const th_proposal *p, th_error *error)
{
    const th_cooldown *cooldown = cooldown_of(game, p->seat, p->kind);
    int64_t wait_ms = cooldown ? cooldown->until_ms - game->now.steady_ms : 0;

    if (wait_ms <= 0)
        return true;
    th_fail(error, TH_RATE_LIMITED, "Your last such proposal failed; try again in %d s.",
            (int)((wait_ms + 999) / 1000));
    error->detail = wait_ms;
    return false;
}

static void agree(th_game *game, th_seat *seat, const th_proposal *p)
{
    game->outcome->unchanged = has_agreed(seat, p->kind);
    game->outcome->proposals = true;
    seat->votes |= 1 << p->kind;
}

/* To propose what is open already is to agree to it. */
bool th_propose(th_game *game, th_seat *seat, const th_input *input, th_error *error)
{
    int kind = input->text ? th_word_index(input->text, th_proposal_kind_names) : -1;

    if (kind < 0)
        return th_fail(error, TH_INVALID_PARAMS,
                       "The \"kind\" is draw, pause, extend, abort, undo or rematch.");
    th_proposal p = {0,
                     kind,
                     seat->number,
                     game->turn,
                     game->now.steady_ms + game->spec.proposal_time_ms,
                     input->ms,
                     input->on};
    const th_proposal *same = open_of(game, kind);
    if (objection(game, &p))
        return th_fail(error, TH_CONFLICT, "%s", objection(game, &p));
    if (same && (same->by_ms != p.by_ms || (kind == TH_PROPOSE_UNDO && same->seat != p.seat)))
        return th_fail(error, TH_CONFLICT, "Another such proposal is open; answer that first.");
    if (!same && is_for_those_playing(kind) && count_playing_but(game, seat) == 0)
        return th_fail(error, TH_CONFLICT, "Nobody else is playing, so nobody can agree to that.");
    if (!same && !require_patience(game, &p, error))
        return false;
    if (!same) {
        p.id = ++th_proposals_of(game)->last_id;
        game->proposals->open[kind] = p;
        announce(game, &p, "open", p.seat);
    }
    agree(game, seat, open_of(game, kind));
    return true;
}

bool th_vote(th_game *game, th_seat *seat, const th_input *input, th_error *error)
{
    const th_proposal *p = th_game_proposal(game, input->turn);

    if (!p)
        return th_fail(error, TH_NOT_FOUND, "That proposal is not open.");
    if (!must_agree(seat, p->kind) && (seat->flags & TH_SEAT_DEAD || !is_human(seat)))
        return th_fail(error, TH_FORBIDDEN, "Your seat is out of the game.");
    if (input->on)
        agree(game, seat, p);
    else
        close_proposal(game, p->kind, seat->number == p->seat ? "withdrawn" : "declined",
                       seat->number);
    return true;
}

static bool has_passed(const th_game *game, th_proposal_kind kind)
{
    int yes = 0;

    for (int number = 1; number <= game->roster.player_seats; number++) {
        const th_seat *seat = &game->roster.seats[number];
        if (must_agree(seat, kind) && !has_agreed(seat, kind))
            return false;
        yes += has_agreed(seat, kind) && !(seat->flags & TH_SEAT_DEAD);
    }
    return !is_for_those_playing(kind) || yes > 1;
}

static void carry_out(th_game *game, th_proposal p)
{
    if (p.kind == TH_PROPOSE_DRAW || p.kind == TH_PROPOSE_ABORT)
        th_game_end_by(game, p.kind == TH_PROPOSE_DRAW ? TH_BY_AGREEMENT : TH_ABORTED, NULL, 0);
    else if (p.kind == TH_PROPOSE_PAUSE)
        th_game_pause(game, TH_PAUSED_BY_PLAYERS);
    else if (p.kind == TH_PROPOSE_EXTEND)
        th_game_extend(game, p.by_ms, p.in_days);
    else if (p.kind == TH_PROPOSE_UNDO)
        game->outcome->undo = p.seat;
    else
        game->outcome->rematch = true;
}

/* Twice, since one that passes may make another void. */
void th_proposals_review(th_game *game)
{
    for (int round = 0; game->proposals && (!game->between || game->outcome->over) && round < 2;
         round++) {
        for (th_proposal_kind kind = 0; kind < TH_PROPOSAL_KINDS; kind++) {
            th_proposal p = game->proposals->open[kind];
            if (p.id && objection(game, &p)) {
                close_proposal(game, kind, "void", 0);
            } else if (p.id && p.expires_ms <= game->now.steady_ms) {
                close_proposal(game, kind, "expired", 0);
            } else if (p.id && has_passed(game, kind)) {
                close_proposal(game, kind, "passed", 0);
                carry_out(game, p);
            }
        }
    }
}

void th_proposals_withdraw(th_game *game, const th_seat *seat, th_proposal_kind kind)
{
    const th_proposal *p = open_of(game, kind);

    if (p && has_agreed(seat, kind) && (kind != TH_PROPOSE_UNDO || p->seat == seat->number))
        close_proposal(game, kind, "void", seat->number);
}

int64_t th_proposals_next_ms(const th_game *game)
{
    int64_t next_ms = TH_NEVER;

    for (th_proposal_kind kind = 0; game->proposals && kind < TH_PROPOSAL_KINDS; kind++) {
        if (open_of(game, kind))
            next_ms = MIN(next_ms, open_of(game, kind)->expires_ms);
    }
    return next_ms;
}
