/* An input with all that follows from it. */
#include "instance/internal.h"

void th_instance_settle(th_instance *instance)
{
    while (instance->owed.succession.entry || instance->owed.undo || instance->owed.rematch) {
        th_owed owed = instance->owed;

        instance->owed = (th_owed){0};
        th_succession_carry_out(instance, owed.succession);
        if (instance->game && owed.undo)
            th_rewind_undo(instance, owed.undo);
        else if (instance->game && owed.rematch)
            th_succession_rematch(instance);
    }
}

/* Stops once a turn has begun: however short it is, whoever asked is in time for it. A turn begins
 * at the true time, so that a slow EOT takes nothing from it. */
void th_instance_catch_up(th_instance *instance)
{
    th_input input = {0};
    th_error unused;

    th_instance_settle(instance);
    while (th_instance_game(instance) && input.type != TH_INPUT_BEGIN &&
           th_game_due(instance->game, instance->now, &input)) {
        if (input.type == TH_INPUT_BEGIN)
            input.at = instance->now = th_time_later(instance->now, th_batch_now(instance->batch));
        th_instance_apply(instance, &input, &unused);
        th_instance_settle(instance);
    }
    if (instance->game && th_game_is_thinking(instance->game) && !instance->batch->is_thinking) {
        instance->batch->thought = th_thought_new(instance->game);
        instance->batch->is_thinking = true;
    }
}

GStrv th_instance_seat_names(th_instance *instance)
{
    const th_roster *roster = th_game_roster(instance->game);
    g_autoptr(GString) lines = g_string_new(NULL);

    for (int number = 1; number <= roster->player_seats; number++) {
        const char *name = roster->seats[number].name;
        g_string_append_printf(lines, "%.*s\n", name ? (int)strcspn(name, "\n") : 0,
                               name ? name : "");
    }
    th_names_fill(&instance->batch->namer, lines, 0, TH_PLAIN_TEXT);
    return g_strsplit(lines->str, "\n", -1);
}

json_t *th_instance_mark_names(th_instance *instance, const json_t *action)
{
    const th_roster *roster = th_game_roster(instance->game);
    g_autoptr(GHashTable) markers = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) names = th_instance_seat_names(instance);

    for (int number = 1; number <= roster->player_seats; number++) {
        if (roster->seats[number].name)
            g_hash_table_insert(markers, names[number - 1], roster->seats[number].name);
    }
    json_auto_t *marked = th_mark_json(action, markers);
    return json_equal(marked, action) ? NULL : json_incref(marked);
}

/* The first refusal is the one to give, unless the second try is accepted. */
static bool act(th_instance *instance, th_input input, th_error *error)
{
    th_error unused;

    input.act.max_orders = instance->batch->context.config->limits.orders_per_turn;
    if (th_instance_apply(instance, &input, error))
        return true;
    if (!instance->game ||
        (error->reason != TH_ILLEGAL_ACTION && error->reason != TH_NOT_YOUR_TURN))
        return false;
    json_auto_t *marked = th_instance_mark_names(instance, input.act.action);
    input.act.action = marked;
    return marked && th_instance_apply(instance, &input, &unused);
}

bool th_instance_submit(th_instance *instance, th_input input, th_error *error)
{
    if (!th_instance_game(instance))
        return th_fail(error, TH_CONFLICT, TH_IS_HALTED);
    input.at = instance->now;
    if (!(input.type == TH_INPUT_ACT ? act(instance, input, error)
                                     : th_instance_apply(instance, &input, error)))
        return false;
    th_instance_settle(instance);
    if (instance->game && (input.type == TH_INPUT_LEAVE || input.type == TH_INPUT_HAND_OVER ||
                           input.type == TH_INPUT_STAND_IN)) {
        th_followers_reseat(instance);
        th_notify_moved(instance);
    }
    return true;
}

bool th_instance_seat(th_instance *instance, int64_t player, th_seat_wish wish, th_error *error)
{
    bool is_new = instance->game && !th_roster_find(th_game_roster(instance->game), player);
    json_auto_t *profile = is_new ? th_instance_read_profile(instance, player) : NULL;

    return th_instance_submit(instance,
                              (th_input){TH_INPUT_JOIN, .seat = wish.seat,
                                         .join = {player, TH_MARKER(player), .setup = wish.setup,
                                                  profile, wish.is_chosen}},
                              error);
}

bool th_instance_say(th_instance *instance, th_input input, int64_t author, const char *text,
                     th_error *error)
{
    instance->line.author = author;
    instance->line.text = text;
    bool is_said = th_instance_submit(instance, input, error);
    instance->line.text = NULL;
    return is_said;
}

void th_instance_play_search(th_instance *instance, const th_thought *thought)
{
    th_input input;
    th_error unused;

    if (th_thought_failure(thought) && instance->game)
        th_trace(instance->game, "error: in a search, so the plain bot plays: %s",
                 th_thought_failure(thought));
    if (instance->game)
        th_thought_keep(thought, instance->game);
    for (size_t i = 0; th_thought_input(thought, i, &input); i++)
        th_instance_submit(instance, input, &unused);
    instance->batch->is_thinking = false;
}
