/* Plays a seat for the ruleset, through the same actions as a player. */
#include "base/json.h"
#include "game/copy.h"
#include "game/internal.h"

/* This bounds a ruleset whose bot never says that it is done. */
#define MAX_BOT_ACTIONS 1000

typedef struct {
    th_game *game;
    bool may_pass; /* to take no action is one more choice, on the first menu */
} chooser;

static int pick_at_random(void *context, const th_menu *menu)
{
    chooser *c = context;
    th_picker picker = c->game->picker;
    int index = c->may_pass || !picker.pick ? th_roll(c->game, menu->count + c->may_pass) - 1 : 0;

    c->may_pass = false;
    if (index == menu->count)
        return -1;
    return picker.pick ? picker.pick(picker.context, menu) : index;
}

/* A go lasts until the rules finish it, and an extra turn may be passed. Chance cannot tell when a
 * list of orders is long enough, so it gives as few as it may, and at least one. */
static bool act_at_random(th_game *game, int seat, int taken)
{
    bool gives_orders = game->spec.mode == TH_SIMULTANEOUS && !game->turn.is_extra;
    bool may_pass = game->turn.is_extra && th_rules_let_finish(game, seat);

    if (gives_orders && taken > 0 && th_rules_let_finish(game, seat))
        return false;
    return th_pick_and_act(game, seat, NULL,
                           (th_picker){pick_at_random, &(chooser){game, may_pass}});
}

static bool act_by_choice(th_game *game, int seat)
{
    if (game->is_unchecked && game->shortcuts->choose_and_act) {
        bool has_acted = game->shortcuts->choose_and_act(game->state, seat);
        if (has_acted)
            th_note_action(game, seat);
        return has_acted;
    }
    json_auto_t *action = game->spec.ruleset->choose(game->state, seat);
    if (!action || th_take_action(game, seat, action))
        return action != NULL;
    if (game->failure || th_game_has_old_rules(game))
        return false;

    g_autofree char *text = th_json_text(action);
    if (th_get_text(action, "label") && json_object_get(action, "action"))
        th_game_fail(game, "choose has returned an offer; it must return the offer's action");
    else
        th_game_fail(game, "choose has given seat %d the action %.200s, which is refused", seat,
                     text);
    return false;
}

static bool may_act(const th_game *game, const th_seat *seat)
{
    return game->status == TH_RUNNING &&
           (seat->flags & (TH_SEAT_WANTED | TH_SEAT_SPENT | TH_SEAT_DEAD)) == TH_SEAT_WANTED;
}

static void play(th_game *game, th_seat *seat, bool until_it_may_finish)
{
    int number = seat->number;
    bool chooses = game->traits.chooses && th_game_bot(game, number)->type != TH_BOT_RANDOM;

    if (!game->is_copy && th_game_bot(game, number)->type == TH_BOT_SEARCH && may_act(game, seat))
        game->outcome->unsearched++;
    for (int taken = 0; game->spec.ruleset->act && taken < MAX_BOT_ACTIONS && may_act(game, seat);
         taken++) {
        if ((until_it_may_finish && th_rules_let_finish(game, number)) ||
            !(chooses ? act_by_choice(game, number) : act_at_random(game, number, taken)))
            return;
    }
    game->stuck_turns += game->spec.ruleset->act && may_act(game, seat);
}

int th_game_stuck_turns(const th_game *game)
{
    return game->stuck_turns;
}

static void note_replacement(th_game *game, th_seat *seat)
{
    if (game->revision > 1 && seat->flags & TH_SEAT_COVERED && !(seat->flags & TH_SEAT_AUTOPILOT))
        th_roster_set(&game->roster, seat, TH_SEAT_REPLACED, true);
}

void th_bot_play(th_game *game, th_seat *seat)
{
    note_replacement(game, seat);
    play(game, seat, false);
}

void th_bot_make_due_move(th_game *game, th_seat *seat)
{
    th_roster_set(&game->roster, seat, TH_SEAT_FINISHED | TH_SEAT_SPENT, false);
    play(game, seat, true);
}

bool th_copy_play_until_able_to_finish(th_game *copy, int seat)
{
    for (int taken = 0; taken < MAX_BOT_ACTIONS; taken++) {
        copy->epoch++;
        if (!may_act(copy, &copy->roster.seats[seat]) || th_rules_let_finish(copy, seat) ||
            !act_at_random(copy, seat, taken))
            return true;
    }
    return false;
}

/* The position may have changed during the search, and then the plain bot takes over. */
bool th_apply_bot(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = th_roster_seat(&game->roster, input->seat);

    game->outcome->seat = 0;
    if (input->bot.turn != game->turn.number || !th_game_is_thinking_for(game, input->seat))
        return th_fail(error, TH_STALE_TURN, "That seat is no longer waiting for a search.");
    game->turn.is_thinking = false;
    game->result.reason = TH_BY_RULES;
    seat->orders++;
    note_replacement(game, seat);
    th_game_redraw(game, TH_REDRAW_ALL);
    if (input->bot.action && th_take_action(game, seat->number, input->bot.action))
        return true;
    if (input->bot.action || input->bot.found_nothing)
        th_bot_play(game, seat);
    th_seat_finish(game, seat->number);
    return true;
}

void th_bot_tick(th_game *game)
{
    th_error unused;

    if (th_pace_give_up_ms(game) > game->now.steady_ms)
        return;
    for (int seat = 1; seat <= game->roster.count; seat++)
        th_apply_bot(game,
                     &(th_input){TH_INPUT_BOT, .seat = seat, .bot.turn = game->turn.number,
                                 .bot.found_nothing = true},
                     &unused);
}
