/* Who pays for what a game does by itself: its bots' thinking, and the turns that no request has
 * brought about.
 *
 * Those turns are charged if they are for one player alone, or for nobody who is playing. In the
 * second case no player is kept waiting, so the game rests for as long as the meter says. */
#include "instance/internal.h"

/* One who is playing comes first, and then one who is looking on. */
static int64_t payer_of(const th_instance *instance)
{
    const th_roster *roster = th_game_roster(instance->game);
    int64_t payer = instance->record.creator;
    int best = 0;

    for (int number = 1; number <= roster->player_seats; number++) {
        const th_seat *seat = &roster->seats[number];
        int interest = 1 + 2 * th_seat_is_playing(seat) + ((seat->flags & TH_SEAT_ONLINE) != 0);
        if (seat->player && interest > best) {
            payer = seat->player;
            best = interest;
        }
    }
    return payer;
}

/* The config's own games are as many as the admin chose, and keep their pace. */
static bool is_charged(const th_instance *instance)
{
    const th_record *record = &instance->record;

    return instance->game && th_game_roster(instance->game)->playing <= 1 &&
           (record->creator || g_strcmp0(record->id, record->entry) != 0);
}

static bool is_unattended(const th_instance *instance)
{
    return is_charged(instance) && th_game_status(instance->game) == TH_RUNNING &&
           th_game_roster(instance->game)->playing == 0;
}

bool th_costs_must_rest(const th_instance *instance)
{
    return instance->now.steady_ms < instance->batch->rests_until_ms && is_unattended(instance);
}

void th_costs_assign(th_instance *instance)
{
    th_batch *batch = instance->batch;

    if (batch->unasked_bytes > 0 && !is_charged(instance))
        batch->unasked_bytes = 0;
    if (instance->game && (batch->unasked_bytes > 0 || batch->thought))
        batch->payer = payer_of(instance);
    batch->is_unattended = is_unattended(instance);
}
