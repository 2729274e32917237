/* How the rules depart from the plain order of turns: extra ones, other timers, and who is next. */
#include "game/internal.h"

/* An actor whose go is further off than this gets an extra one. */
#define MAX_SKIPPED 16384

void th_game_ask(th_game *game, const int *seats, size_t count)
{
    if (!game->outcome)
        return;
    th_checkpoint_keep_seats(game);
    game->turn.plan.asks = true;
    for (size_t i = 0; i < count; i++) {
        th_seat *seat = th_roster_seat(&game->roster, seats[i]);
        if (seat)
            th_roster_set(&game->roster, seat, TH_SEAT_ASKED, true);
    }
}

void th_game_end_turn(th_game *game)
{
    if (!game->outcome)
        return;
    for (int number = 1; number <= game->roster.count; number++)
        th_seat_finish(game, number);
    game->turn.plan.ends_turn = !game->turn.between;
}

void th_game_hide_turn(th_game *game)
{
    game->turn.plan.hides |= game->outcome != NULL;
}

bool th_game_use_timer(th_game *game, const char *name)
{
    return game->outcome && th_turn_plan_timer(game, name);
}

void th_actor_put_next(th_game *game, th_actor actor)
{
    if (!th_actor_exists(game, actor))
        return;
    if (game->call.trial)
        game->call.trial->next = actor;
    else if (game->outcome)
        game->turn.plan.actor = actor;
}

th_entry *th_look_ahead(th_game *game, int skipped, int count)
{
    const th_trial *trial = game->call.trial;
    th_sched *sched = trial && trial->sched ? trial->sched : game->actors.sched;
    th_entry *entries = g_new(th_entry, count);
    int passed = trial ? MIN((int)trial->passed->len, count) : 0;

    for (int i = 0; i < passed; i++)
        entries[i] = g_array_index(trial->passed, th_entry, i);
    th_sched_preview(sched, trial ? (const th_change *)(void *)trial->changes->data : NULL,
                     trial ? trial->changes->len : 0, (size_t)MAX(skipped - passed, 0),
                     entries + passed, (size_t)(count - passed));
    return entries;
}

int th_plan_count_skipped(th_game *game, th_actor actor)
{
    for (int depth = 8, looked = 0; game->spec.mode == TH_SEQUENTIAL && depth <= MAX_SKIPPED;
         depth *= 2) {
        g_autofree th_entry *entries = th_look_ahead(game, depth, depth);
        for (; looked < depth; looked++) {
            if (entries[looked].actor == actor)
                return looked;
        }
    }
    return TH_EXTRA_GO;
}

/* For one who is next in any case, the round ends as usual. */
th_actor th_plan_take_go(th_game *game)
{
    th_actor actor = th_actor_exists(game, game->turn.plan.actor) ? game->turn.plan.actor : 0;
    int skipped = actor ? th_plan_count_skipped(game, actor) : 0;

    game->turn.plan.actor = 0;
    if (skipped == TH_EXTRA_GO)
        return actor;
    if (skipped == 1 && th_sched_peek(game->actors.sched, 0).actor == TH_ROUND_END)
        game->turn.plan.actor = actor;
    else if (skipped > 0)
        th_sched_skip(game->actors.sched, (size_t)skipped);
    return th_sched_next(game->actors.sched).actor;
}
