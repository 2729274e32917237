/* What the server does to a game of its own accord. */
#include "base/marker.h"
#include "instance/internal.h"

bool th_announce_clock(th_step *step G_GNUC_UNUSED, th_batch *batch)
{
    const th_game *game = th_instance_game(batch->instance);

    if (game && th_clock_deadline(th_game_clock(game)).steady_ms != TH_NEVER)
        th_notify_deadline(batch->instance, "clock");
    return true;
}

/* Nothing else would have the next holder load a game whose followers are gone, or that is waiting
 * for a search. */
bool th_unload_for_next_holder(th_step *step G_GNUC_UNUSED, th_batch *batch)
{
    th_instance *instance = batch->instance;
    const th_game *game = th_instance_game(instance);

    if (game && (th_game_is_thinking(game) || th_game_roster(game)->online > 0))
        th_progress_append_alarm(instance, instance->now.steady_ms +
                                               (th_game_is_thinking(game) ? 0 : TH_SETTLING_MS));
    return th_unload(step, batch);
}

bool th_instance_is_spared(th_instance *instance)
{
    TH_READ(db, instance->batch);
    g_autofree char *entry = th_db_get_entry(db, instance->record.id, NULL);

    return entry || instance->config_entry || instance->subscriptions.head;
}

void th_instance_rename(th_instance *instance, int64_t player, bool exists)
{
    const th_seat *seat =
        instance->game ? th_roster_find(th_game_roster(instance->game), player) : NULL;
    th_error unused;

    /* See convert.h. */
    if (seat && seat->player == player && strcmp(seat->name, TH_MARKER(player)) != 0)
        th_instance_submit(
            instance, (th_input){TH_INPUT_RENAME, .rename = {player, TH_MARKER(player)}}, &unused);
    if (instance->record.creator == player)
        instance->record.has_creator = exists;
    if (instance->game)
        th_game_touch_seat(instance->game, player);
    instance->views_stale = instance->game != NULL;
}
