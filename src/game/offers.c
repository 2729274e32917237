/* What a seat can do now: the rules' lists, and whether it may finish. */
#include "base/json.h"
#include "game/internal.h"

json_t *th_list_offers(th_game *game, int seat, const json_t *prefix)
{
    const th_ruleset *rules = game->spec.ruleset;
    json_auto_t *offers = json_array();

    game->call.offers = offers;
    bool is_known = !rules->actions || rules->actions(game->state, seat, prefix);
    game->call.offers = NULL;
    return is_known ? json_incref(offers) : NULL;
}

static bool may_act_anytime(const th_game *game, const th_seat *seat)
{
    return game->traits.has_anytime && game->status == TH_RUNNING && seat &&
           !(seat->flags & (TH_SEAT_DEAD | TH_SEAT_CONTROLLED | TH_SEAT_RESIGNED));
}

/* It is a question also within an input, so that an error in it halts nothing. NULL after one. */
static json_t *list_anytime(th_game *game, int seat)
{
    th_outcome *outcome = g_steal_pointer(&game->outcome);
    json_auto_t *offers = json_array();

    game->call.offers = offers;
    bool is_sound = game->spec.ruleset->anytime(game->state, seat);
    game->call.offers = NULL;
    game->outcome = outcome;
    return is_sound ? json_incref(offers) : NULL;
}

bool th_require_able(th_game *game, const th_seat *seat, const json_t *action, bool *is_anytime,
                     th_error *error)
{
    *is_anytime = false;
    if (!may_act_anytime(game, seat))
        return th_require_unfinished(game, seat, error);

    json_auto_t *offers = list_anytime(game, seat->number);
    if (!offers)
        return th_fail(error, TH_ILLEGAL_ACTION, TH_RULES_FAILED);
    for (size_t i = 0; i < json_array_size(offers); i++)
        *is_anytime |= th_json_echoes(action, json_object_get(json_array_get(offers, i), "action"));
    return *is_anytime || th_require_unfinished(game, seat, error);
}

bool th_game_is_turn_of(const th_game *game, int seat)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);

    return own && game->status == TH_RUNNING && th_seat_is_pending(own);
}

bool th_must_take_an_offer(const th_game *game, int seat)
{
    return !th_game_is_together(game) && !th_game_has_old_rules(game) &&
           !(game->roster.seats[seat].flags & TH_SEAT_TOOK_ACTION);
}

static bool owes_an_action(th_game *game, int seat)
{
    json_auto_t *offers =
        th_must_take_an_offer(game, seat) ? th_list_offers(game, seat, NULL) : NULL;

    return json_array_size(offers) > 0;
}

bool th_rules_let_finish(th_game *game, int seat)
{
    return game->traits.decides_finish ? game->spec.ruleset->may_finish(game->state, seat)
                                       : !owes_an_action(game, seat);
}

/* A question, as list_anytime is. */
bool th_game_may_finish(th_game *game, int seat)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);

    if (!own || game->status != TH_RUNNING || !th_seat_is_to_move(own))
        return false;

    th_outcome *outcome = g_steal_pointer(&game->outcome);
    bool may = th_rules_let_finish(game, seat);
    game->outcome = outcome;
    return may;
}

json_t *th_game_actions(th_game *game, int seat, const json_t *prefix, th_error *error)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);
    bool is_able = th_require_unfinished(game, own, error);
    size_t index;
    json_t *offer;

    th_fail(error, TH_ILLEGAL_ACTION, "No action begins like that.");
    game->call.refusal = error;
    json_t *offers = is_able ? th_list_offers(game, seat, prefix) : json_array();
    game->call.refusal = NULL;

    json_auto_t *others = offers && json_object_size(prefix) == 0 && may_act_anytime(game, own)
                              ? list_anytime(game, seat)
                              : NULL;
    json_array_foreach(others, index, offer) {
        json_object_set_new(offer, "anytime", json_true());
        json_array_append(offers, offer);
    }
    return offers;
}

void th_game_record_moves(th_game *game, json_t *moves)
{
    json_decref(game->moves);
    game->moves = json_incref(moves);
}

json_t *th_game_moves(const th_game *game)
{
    return game->moves;
}

void th_note_action(th_game *game, int seat)
{
    th_seat *own = &game->roster.seats[seat];

    if (game->revision > 1 && !game->call.is_anytime && own->flags & TH_SEAT_WANTED)
        th_roster_set(&game->roster, own, TH_SEAT_TOOK_ACTION, true);
}

/* It is recorded first, since the one that fails is the one to see. */
bool th_take_action(th_game *game, int seat, const json_t *action)
{
    const th_ruleset *rules = game->spec.ruleset;

    if (game->moves)
        json_array_append_new(game->moves,
                              json_pack("{sI si sO}", "turn", (json_int_t)game->turn.number, "seat",
                                        seat, "action", action));
    if (!rules->act || !rules->act(game->state, seat, action))
        return false;
    th_note_action(game, seat);
    return true;
}
