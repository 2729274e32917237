/* Plays a seat for the ruleset, through the same actions as a player. */
#include "game/internal.h"

/* These bound a ruleset whose bot never says that it is done. */
#define MAX_BOT_ACTIONS 1000
#define MAX_MENU_DEPTH 16

static json_t *choose_at_random(th_game *game, int seat)
{
    const th_ruleset *rules = game->spec.ruleset;
    json_auto_t *prefix = NULL;

    for (int depth = 0; rules->actions && depth < MAX_MENU_DEPTH; depth++) {
        json_auto_t *offers = json_array();
        game->offers = offers;
        rules->actions(game->state, seat, prefix);
        game->offers = NULL;
        if (json_array_size(offers) == 0)
            break;
        json_t *offer =
            json_array_get(offers, th_random_below(&game->random, json_array_size(offers)));
        json_decref(prefix);
        prefix = json_incref(json_object_get(offer, "action"));
        if (th_get_boolean(offer, "complete"))
            return json_incref(prefix);
    }
    return NULL;
}

static bool may_act(const th_game *game, const th_seat *seat)
{
    return game->status == TH_RUNNING &&
           (seat->flags & (TH_SEAT_WANTED | TH_SEAT_SPENT | TH_SEAT_DEAD)) == TH_SEAT_WANTED;
}

void th_game_use_random_bots(th_game *game)
{
    game->random_bots = true;
}

void th_bot_play(th_game *game, th_seat *seat)
{
    const th_ruleset *rules = game->spec.ruleset;
    bool thinks = rules->choose && !game->random_bots;
    /* Chance cannot tell when a list of orders is long enough, so it gives one. */
    int most = thinks || game->spec.mode == TH_SEQUENTIAL ? MAX_BOT_ACTIONS : 1;

    for (int i = 0; rules->act && i < most && may_act(game, seat); i++) {
        json_auto_t *action = thinks ? rules->choose(game->state, seat->number)
                                     : choose_at_random(game, seat->number);
        if (!action || !rules->act(game->state, seat->number, action))
            return;
    }
}
