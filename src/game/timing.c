/* Putting a game's question to its timer. */
#include "game/internal.h"

#include <string.h>

static th_turn describe_turn(const th_game *game, th_time now)
{
    const th_roster *roster = &game->roster;
    th_turn turn = {
        .settings = game->timer_settings,
        .memory = game->timer_memory,
        .number = game->turn,
        .elapsed_ms = th_clock_elapsed_ms(&game->clock, now),
        .began_ms = game->clock.began.wall_ms,
        .since_ms = game->clock.since_ms,
        .awaited = roster->awaited,
        .finished = roster->finished,
        .may_end_early = roster->playing > 0 && roster->joined >= game->min_players,
        .lasting = game->timer_lasting,
        .game = (th_game *)game,
    };

    turn.all_finished = turn.may_end_early && roster->finished == roster->awaited &&
                        !th_pace_holds(game, turn.elapsed_ms);
    return turn;
}

static th_deadline decide(th_game *game, const th_turn *turn)
{
    GArray **flipped = &game->roster.flipped;

    if (game->timer != &th_bank_timer)
        return game->timer->decide(turn);
    if (!game->bank) {
        game->bank = th_bank_new(turn);
        *flipped = g_array_new(FALSE, FALSE, sizeof(int));
    }
    for (guint i = 0; i < (*flipped)->len; i++)
        th_bank_mark(game->bank, g_array_index(*flipped, int, i));
    g_array_set_size(*flipped, 0);
    return th_bank_decide(game->bank, turn);
}

void th_timing_ask(th_game *game)
{
    th_turn turn;
    th_deadline answer;

    /* A timer that has finished seats is asked what follows from that. */
    game->is_timing = true;
    do {
        turn = describe_turn(game, game->now);
        answer = decide(game, &turn);
    } while (game->roster.finished > turn.finished);
    game->is_timing = false;
    game->all_finished = game->plan.ends_turn || th_pace_ends_turn(game, turn.elapsed_ms) ||
                         answer.ends == TH_ENDS_NOW;
    if (answer.ends == TH_ENDS_NOW || !th_clock_set(&game->clock, answer, game->now))
        return;
    if (!game->outcome->started && !game->outcome->deadline &&
        (!game->clock.paused || game->revision > 0))
        th_game_move_deadline(game, answer.reason ? answer.reason : "timer");
}

void th_timing_write(const th_game *game)
{
    if (game->bank)
        th_bank_write(game->bank, game->timer_memory, game->timer_lasting);
}

void th_timing_clear(th_game *game)
{
    g_clear_pointer(&game->bank, th_bank_free);
    g_clear_pointer(&game->roster.flipped, g_array_unref);
}

void th_timing_close(th_game *game)
{
    th_turn turn = describe_turn(game, game->now);

    th_timing_write(game);
    th_timing_clear(game);
    turn.ending = true;
    game->is_timing = true;
    game->timer->decide(&turn);
    game->is_timing = false;
}

static int64_t seat_left_ms(const th_game *game, const th_timer *timer, const th_turn *turn,
                            int seat)
{
    if (game->roster.seats[seat].flags & TH_SEAT_FORFEITED)
        return 0;
    return game->bank ? th_bank_left_ms(game->bank, seat, turn->elapsed_ms)
                      : timer->seat_left_ms(turn, seat);
}

int64_t th_game_seat_left_ms(const th_game *game, int seat)
{
    if (!game->timer->seat_left_ms || seat < 1 || seat > game->roster.count)
        return TH_NEVER;
    th_turn turn = describe_turn(game, game->now);
    return seat_left_ms(game, game->timer, &turn, seat);
}

/* During a turn that has another timer, the entry's own still shows its clocks. */
json_t *th_timing_seat_clocks(const th_game *game, th_time now)
{
    const json_t *own = game->timer->seat_left_ms ? NULL : json_object_get(game->idle_timers, "");
    const th_timer *timer =
        own ? th_timer_find(game->catalog, json_object_get(own, "timer")) : game->timer;

    if (!timer->seat_left_ms)
        return NULL;
    json_auto_t *no_memory = own ? json_object() : NULL;
    th_turn turn =
        own ? (th_turn){json_object_get(own, "timer"), no_memory, game->turn,
                        .lasting = json_object_get(own, "lasting"), .game = (th_game *)game}
            : describe_turn(game, now);
    json_t *clocks = json_array();
    for (int seat = 1; seat <= game->roster.player_seats; seat++)
        json_array_append_new(clocks, json_integer(seat_left_ms(game, timer, &turn, seat)));
    return clocks;
}

/* A copy has no timer, and its clocks stand as they were. */
int64_t th_seat_time_left_ms(const th_game *game, int seat)
{
    json_auto_t *clocks =
        game->is_copy ? json_incref(game->final_clocks) : th_game_seat_clocks(game, game->now);
    int64_t left_ms = game->between ? TH_NEVER : th_clock_left_ms(&game->clock, game->now);

    if (game->timer_name[0] && !game->timer->seat_left_ms && th_seat_is_waited_for(game, seat))
        g_clear_pointer(&clocks, json_decref);
    if (clocks && json_array_get(clocks, (size_t)seat - 1))
        return json_integer_value(json_array_get(clocks, (size_t)seat - 1));
    return clocks || left_ms == TH_NEVER ? -1 : MAX(left_ms, 0);
}

json_t *th_game_seat_clocks(const th_game *game, th_time now)
{
    return game->status == TH_RUNNING ? th_timing_seat_clocks(game, now)
                                      : json_deep_copy(game->final_clocks);
}

bool th_game_charges_seats(const th_game *game)
{
    return game->timer->seat_left_ms && game->status == TH_RUNNING && !game->between &&
           !game->clock.paused && game->clock.ends == TH_ENDS_AFTER;
}

const char *th_game_deadline_reason(const th_game *game)
{
    return game->deadline_reason;
}

const char *th_game_missing_zone(const th_game *game)
{
    const json_t *quiet = json_object_get(game->timer_settings, "quiet");
    const char *name = th_get_text(quiet ? quiet : game->timer_settings, "timezone");
    g_autoptr(GTimeZone) zone = name && !game->clock.quiet ? th_zone_open(name) : NULL;

    return name && !game->clock.quiet && !zone ? name : NULL;
}

void th_game_set_timer(th_game *game, json_t *settings)
{
    if (settings == game->timer_settings)
        return;
    const th_timer *timer = th_timer_find(game->catalog, settings);
    if (timer != game->timer)
        json_object_clear(game->timer_lasting);
    json_decref(game->timer_settings);
    game->timer_settings = json_incref(settings);
    game->timer = timer;
    game->min_players = (int)th_get_integer(
        game->timer_name[0] ? json_object_get(game->spec.entry, "timer") : settings, "min_players");
    g_clear_pointer(&game->clock.quiet, th_quiet_free);
    game->clock.quiet = th_quiet_new(json_object_get(settings, "quiet"));
}

/* Each timer keeps what lasts, such as the banks, through the turns of the others. */
static void swap_timer(th_game *game, const char *name)
{
    if (!game->idle_timers)
        game->idle_timers = json_object();

    json_auto_t *kept = json_incref(json_object_get(game->idle_timers, name));
    json_object_del(game->idle_timers, name);
    json_object_set_new(game->idle_timers, game->timer_name,
                        json_pack("{so so}", "timer", g_steal_pointer(&game->timer_settings),
                                  "lasting", game->timer_lasting));
    g_strlcpy(game->timer_name, name, sizeof game->timer_name);
    game->timer_lasting = kept ? json_incref(json_object_get(kept, "lasting")) : json_object();
    game->timer = kept ? th_timer_find(game->catalog, json_object_get(kept, "timer")) : NULL;
}

void th_timing_switch(th_game *game, const char *name)
{
    const json_t *entry = game->spec.entry;

    if (strcmp(name, game->timer_name) != 0)
        swap_timer(game, name);
    th_game_set_timer(game, name[0] ? json_object_get(json_object_get(entry, "timers"), name)
                                    : json_object_get(entry, "timer"));
}
