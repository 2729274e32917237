/* How the rules depart from the plain order of turns: extra ones, other timers, and who is next. */
#include "game/internal.h"

/* An actor whose go is further off than this gets an extra one. */
#define MAX_SKIPPED 16384

const th_setting th_plan_fields[] = {
    {TH_FIELD(th_plan, ends_turn, TH_BOOLEAN)},
    {TH_FIELD(th_plan, asks, TH_BOOLEAN)},
    {TH_FIELD(th_plan, actor, TH_INTEGER), .max = INT32_MAX},
    {"timer", TH_TEXT, .max = TH_MAX_TIMER_NAME, .fallback = ""},
    {0},
};

static bool plan_timer(th_game *game, const char *name)
{
    bool is_known = json_object_get(json_object_get(game->spec.entry, "timers"), name);

    if (is_known)
        g_strlcpy(game->plan.timer, name, sizeof game->plan.timer);
    return is_known;
}

json_t *th_plan_save(const th_game *game)
{
    json_t *saved = th_settings_write(th_plan_fields, &game->plan);

    json_object_set_new(saved, "timer", json_string(game->plan.timer));
    return saved;
}

void th_plan_load(th_game *game, const json_t *saved)
{
    if (!saved)
        return;
    th_settings_read(th_plan_fields, saved, &game->plan);
    plan_timer(game, th_get_text(saved, "timer"));
}

void th_game_ask(th_game *game, const int *seats, size_t count)
{
    if (!game->outcome)
        return;
    th_checkpoint_keep_seats(game);
    game->plan.asks = true;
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
    game->plan.ends_turn = !game->between;
}

bool th_game_use_timer(th_game *game, const char *name)
{
    return game->outcome && plan_timer(game, name);
}

void th_actor_put_next(th_game *game, th_actor actor)
{
    if (!th_actor_exists(game, actor))
        return;
    if (game->trial)
        game->trial->next = actor;
    else if (game->outcome)
        game->plan.actor = actor;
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
    th_actor actor = th_actor_exists(game, game->plan.actor) ? game->plan.actor : 0;
    int skipped = actor ? th_plan_count_skipped(game, actor) : 0;

    game->plan.actor = 0;
    if (skipped == TH_EXTRA_GO)
        return actor;
    if (skipped == 1 && th_sched_peek(game->sched, 0).actor == TH_ROUND_END)
        game->plan.actor = actor;
    else if (skipped > 0)
        th_sched_skip(game->sched, (size_t)skipped);
    return th_sched_next(game->sched).actor;
}
