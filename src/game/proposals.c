#include "game/proposals.h"

#include "base/json.h"
#include "base/text.h"
#include "game/internal.h"

#define FIRST_COOLDOWN_MS TH_MINUTE_MS
#define MAX_DOUBLINGS 10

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

/* What only its kind has. */
static json_t *describe_details(const th_proposal *p)
{
    if (p->kind == TH_PROPOSE_EXTEND)
        return json_pack("{sI}", "ms", (json_int_t)p->by_ms);
    if (p->kind == TH_PROPOSE_UNDO)
        return json_pack("{so sb}", "turn", th_json_optional(p->back_to, 0), "reveals",
                         !p->reveals_nothing);
    return p->kind == TH_PROPOSE_REMOVE ? json_pack("{si}", "target", p->target) : json_object();
}

static json_t *describe(const th_game *game, const th_proposal *p, th_time now)
{
    json_t *yes = json_array();
    json_t *waiting = json_array();

    for (int number = 1; number <= game->roster.player_seats; number++) {
        const th_seat *seat = &game->roster.seats[number];
        if (th_seat_has_agreed(seat, p->kind) || th_proposal_needs_vote(game, p, seat))
            json_array_append_new(th_seat_has_agreed(seat, p->kind) ? yes : waiting,
                                  json_integer(number));
    }

    json_t *described =
        json_pack("{sI ss si sI so so}", "proposal", (json_int_t)p->id, "kind",
                  th_proposal_kind_names[p->kind], "seat", p->seat, "expires",
                  (json_int_t)th_alarm_wall_ms((th_alarm){TH_NEVER, p->expires_ms}, now), "yes",
                  yes, "waiting", waiting);
    json_object_update_new(described, describe_details(p));
    return described;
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

static json_t *say_what_is_proposed(const th_game *game, const th_proposal *p)
{
    static const char *const objects[] = {"a draw",   "a pause", "more time",
                                          "to abort", "an undo", "a rematch"};
    const char *name = th_seat_name(game, p->seat);

    if (p->kind == TH_PROPOSE_REMOVE)
        return json_sprintf("%s proposes to go on without seat %d.", name, p->target);
    if (p->back_to)
        return json_sprintf("%s proposes an undo, back to turn %" G_GINT64_FORMAT ".", name,
                            p->back_to);
    return json_sprintf("%s proposes %s.", name, objects[p->kind]);
}

/* seat is the one that has brought the status about, or the proposer's. */
static void announce(th_game *game, const th_proposal *p, const char *status, int seat)
{
    const char *name = th_seat_name(game, seat);
    json_t *text = g_str_equal(status, "open")
                       ? say_what_is_proposed(game, p)
                       : json_sprintf("The proposal (%s) is %s.", th_proposal_kind_names[p->kind],
                                      g_str_equal(status, "passed") ? "accepted" : status);

    th_announce(game, TH_EVENT_PROPOSAL, seat,
                json_pack("{ss sI ss ss si ss so}", "type", "proposal", "proposal",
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
    game->outcome->unchanged = th_seat_has_agreed(seat, p->kind);
    game->outcome->proposals = true;
    seat->votes |= 1 << p->kind;
}

static bool differs(const th_proposal *a, const th_proposal *b)
{
    return a->by_ms != b->by_ms || a->target != b->target ||
           (a->kind == TH_PROPOSE_UNDO && a->seat != b->seat);
}

/* To propose what is open already is to agree to it. */
bool th_apply_propose(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = &game->roster.seats[input->seat];
    int kind = th_word_index(input->propose.kind, th_proposal_kind_names);

    if (kind < 0)
        return th_fail(error, TH_INVALID_PARAMS, "The \"kind\" is " TH_PROPOSAL_KIND_LIST ".");
    if (!th_entry_allows(game->spec.entry, input->propose.kind))
        return th_fail(error, TH_FORBIDDEN, "This game's rules allow no such proposal.");
    th_proposal p = {.kind = kind,
                     .seat = seat->number,
                     .turn = game->turn.number,
                     .expires_ms = game->now.steady_ms + game->spec.proposal_time_ms,
                     .by_ms = input->propose.by_ms,
                     .in_days = input->propose.in_days,
                     .back_to = input->propose.back_to,
                     .reveals_nothing = input->propose.reveals_nothing,
                     .target = (int)CLAMP(input->propose.target, 0, TH_MAX_SEATS)};
    const th_proposal *same = open_of(game, kind);
    if (th_proposal_objection(game, &p))
        return th_fail(error, TH_CONFLICT, "%s", th_proposal_objection(game, &p));
    if (same && differs(same, &p))
        return th_fail(error, TH_CONFLICT, "Another such proposal is open; answer that first.");
    if (!same && !(th_proposal_may_open(game, &p, error) && require_patience(game, &p, error)))
        return false;
    if (!same) {
        p.id = ++th_proposals_of(game)->last_id;
        game->proposals->open[kind] = p;
        announce(game, &p, "open", p.seat);
    }
    agree(game, seat, open_of(game, kind));
    return true;
}

bool th_apply_vote(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = &game->roster.seats[input->seat];
    const th_proposal *p = th_game_proposal(game, input->vote.proposal);

    if (!p)
        return th_fail(error, TH_NOT_FOUND, "That proposal is not open.");
    if (!th_proposal_may_vote(game, p, seat, error))
        return false;
    if (input->vote.yes)
        agree(game, seat, p);
    else
        close_proposal(game, p->kind, seat->number == p->seat ? "withdrawn" : "declined",
                       seat->number);
    return true;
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
    else if (p.kind == TH_PROPOSE_REMOVE)
        th_absence_remove(game, &game->roster.seats[p.target]);
    else
        game->outcome->rematch = true;
}

/* Those who have agreed to an undo were told that it reveals nothing, which may no longer be so. */
static void review_undo(th_game *game)
{
    const th_proposal *p = open_of(game, TH_PROPOSE_UNDO);

    if (p && p->reveals_nothing && !game->traits.is_perfect && game->outcome->redraw)
        close_proposal(game, TH_PROPOSE_UNDO, "void", 0);
}

/* Twice, since one that passes may make another void. */
void th_proposals_review(th_game *game)
{
    review_undo(game);
    for (int round = 0;
         game->proposals && (!game->turn.between || game->outcome->over) && round < 2; round++) {
        for (th_proposal_kind kind = 0; kind < TH_PROPOSAL_KINDS; kind++) {
            th_proposal p = game->proposals->open[kind];
            if (p.id && th_proposal_objection(game, &p)) {
                close_proposal(game, kind, "void", 0);
            } else if (p.id && p.expires_ms <= game->now.steady_ms) {
                close_proposal(game, kind, "expired", 0);
            } else if (p.id && th_proposal_has_passed(game, &p)) {
                close_proposal(game, kind, "passed", 0);
                carry_out(game, p);
            }
        }
    }
}

void th_proposals_withdraw(th_game *game, const th_seat *seat, th_proposal_kind kind)
{
    const th_proposal *p = open_of(game, kind);

    if (p && th_seat_has_agreed(seat, kind) && (kind != TH_PROPOSE_UNDO || p->seat == seat->number))
        close_proposal(game, kind, "void", seat->number);
}

void th_proposals_pass_over(th_game *game, const th_seat *seat)
{
    static const th_proposal_kind kinds[] = {TH_PROPOSE_DRAW, TH_PROPOSE_ABORT, TH_PROPOSE_UNDO};

    for (size_t i = 0; game->revision > 1 && !game->roster.is_secret && i < G_N_ELEMENTS(kinds);
         i++) {
        if (open_of(game, kinds[i]) && !th_seat_has_agreed(seat, kinds[i]))
            close_proposal(game, kinds[i], "void", seat->number);
    }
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

bool th_apply_rematch(th_game *game, const th_input *input, th_error *error G_GNUC_UNUSED)
{
    g_free(game->rematch);
    game->rematch = g_strdup(input->rematch.id);
    return true;
}
