/* Putting a game's question to its timer. */
#include "base/zone.h"
#include "game/internal.h"

#include <string.h>

/* How long a secret turn lasts if its timer has no length that holds for everybody. */
#define SECRET_TURN_MS (30 * TH_SECOND_MS)

static th_turn describe_turn(const th_game *game, th_time now)
{
    const th_roster *roster = &game->roster;
    th_turn turn = {
        .settings = game->timing.settings,
        .memory = game->timing.memory,
        .number = game->turn.number,
        .elapsed_ms = th_clock_elapsed_ms(&game->clock, now),
        .began_ms = game->clock.began.wall_ms,
        .since_ms = game->clock.since_ms,
        .awaited = roster->awaited,
        .finished = roster->finished,
        .may_end_early = roster->playing > 0 && roster->joined >= game->timing.min_players,
        .lasting = game->timing.lasting,
        .game = (th_game *)game,
    };

    if (roster->is_secret) {
        turn.awaited = turn.finished = 0;
        turn.may_end_early = false;
    }
    turn.all_finished = turn.may_end_early && roster->finished == roster->awaited &&
                        !th_pace_holds(game, turn.elapsed_ms);
    return turn;
}

static th_deadline decide(th_game *game, const th_turn *turn)
{
    GArray **flipped = &game->roster.flipped;

    if (game->timing.timer != &th_bank_timer)
        return game->timing.timer->decide(turn);
    if (!game->timing.bank) {
        game->timing.bank = th_bank_new(turn);
        *flipped = g_array_new(FALSE, FALSE, sizeof(int));
    }
    for (guint i = 0; i < (*flipped)->len; i++)
        th_bank_mark(game->timing.bank, g_array_index(*flipped, int, i));
    g_array_set_size(*flipped, 0);
    return th_bank_decide(game->timing.bank, turn);
}

static bool are_banks_stopped(const th_game *game)
{
    return game->roster.is_secret && game->timing.timer->seat_left_ms;
}

static th_deadline decide_in_secret(th_game *game, const th_turn *turn)
{
    th_deadline answer =
        are_banks_stopped(game) ? (th_deadline){0} : game->timing.timer->decide(turn);

    return answer.ends == TH_ENDS_AFTER || answer.ends == TH_ENDS_AT
               ? answer
               : (th_deadline){TH_ENDS_AFTER, SECRET_TURN_MS};
}

void th_timing_ask(th_game *game)
{
    th_turn turn;
    th_deadline answer;

    /* A timer that has finished seats is asked what follows from that. */
    game->call.is_timing = true;
    do {
        turn = describe_turn(game, game->now);
        answer = game->roster.is_secret ? decide_in_secret(game, &turn) : decide(game, &turn);
    } while (!game->roster.is_secret && game->roster.finished > turn.finished);
    game->call.is_timing = false;
    game->turn.all_finished = game->turn.plan.ends_turn ||
                              th_pace_ends_turn(game, turn.elapsed_ms) ||
                              answer.ends == TH_ENDS_NOW;
    if (answer.ends == TH_ENDS_NOW || !th_clock_set(&game->clock, answer, game->now))
        return;
    if (!game->outcome->started && !game->outcome->deadline &&
        (!game->clock.paused || game->revision > 0))
        th_game_move_deadline(game, answer.reason ? answer.reason : "timer");
}

void th_timing_write(const th_game *game)
{
    if (game->timing.bank)
        th_bank_write(game->timing.bank, game->timing.memory, game->timing.lasting);
}

void th_timing_clear(th_game *game)
{
    g_clear_pointer(&game->timing.bank, th_bank_free);
    g_clear_pointer(&game->roster.flipped, g_array_unref);
}

/* The turn's timer if that is a bank, and otherwise the game's own. */
void th_timing_take_added(th_game *game)
{
    const json_t *own =
        game->timing.timer == &th_bank_timer ? NULL : json_object_get(game->timing.idle_timers, "");
    const json_t *settings = own ? json_object_get(own, "timer") : game->timing.settings;
    json_t *lasting = own ? json_object_get(own, "lasting") : game->timing.lasting;
    bool is_bank = th_timer_find(game->catalog, settings) == &th_bank_timer;

    th_timing_write(game);
    th_timing_clear(game);
    game->call.has_added_time = false;
    for (int number = 1; number <= game->roster.count; number++) {
        th_seat *seat = &game->roster.seats[number];
        if (is_bank && seat->added_ms)
            th_bank_add(settings, lasting, number, seat->added_ms);
        seat->added_ms = 0;
    }
}

void th_timing_close(th_game *game)
{
    th_turn turn = describe_turn(game, game->now);

    if (are_banks_stopped(game))
        return;
    th_timing_write(game);
    th_timing_clear(game);
    turn.ending = true;
    game->call.is_timing = true;
    game->timing.timer->decide(&turn);
    game->call.is_timing = false;
}

static int64_t seat_left_ms(const th_game *game, const th_timer *timer, const th_turn *turn,
                            int seat)
{
    if (game->roster.seats[seat].flags & TH_SEAT_FORFEITED)
        return 0;
    return game->timing.bank ? th_bank_left_ms(game->timing.bank, seat, turn->elapsed_ms)
                             : timer->seat_left_ms(turn, seat);
}

int64_t th_game_seat_left_ms(const th_game *game, int seat)
{
    if (!game->timing.timer->seat_left_ms || seat < 1 || seat > game->roster.count)
        return TH_NEVER;
    th_turn turn = describe_turn(game, game->now);
    return seat_left_ms(game, game->timing.timer, &turn, seat);
}

/* During a turn that has another timer, the entry's own still shows its clocks. */
json_t *th_timing_seat_clocks(const th_game *game, th_time now)
{
    const json_t *own =
        game->timing.timer->seat_left_ms ? NULL : json_object_get(game->timing.idle_timers, "");
    const th_timer *timer =
        own ? th_timer_find(game->catalog, json_object_get(own, "timer")) : game->timing.timer;

    if (!timer->seat_left_ms)
        return NULL;
    json_auto_t *no_memory = own ? json_object() : NULL;
    th_turn turn =
        own ? (th_turn){json_object_get(own, "timer"), no_memory, game->turn.number,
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
    json_auto_t *clocks = game->is_copy ? json_incref(game->timing.final_clocks)
                                        : th_game_seat_clocks(game, game->now);
    int64_t left_ms = game->turn.between ? TH_NEVER : th_clock_left_ms(&game->clock, game->now);

    if (game->timing.name[0] && !game->timing.timer->seat_left_ms &&
        th_seat_is_waited_for(game, seat))
        g_clear_pointer(&clocks, json_decref);
    if (clocks && json_array_get(clocks, (size_t)seat - 1))
        return json_integer_value(json_array_get(clocks, (size_t)seat - 1));
    return clocks || left_ms == TH_NEVER ? -1 : MAX(left_ms, 0);
}

json_t *th_game_seat_clocks(const th_game *game, th_time now)
{
    return game->status == TH_RUNNING ? th_timing_seat_clocks(game, now)
                                      : json_deep_copy(game->timing.final_clocks);
}

bool th_game_charges_seats(const th_game *game)
{
    return game->timing.timer->seat_left_ms && game->status == TH_RUNNING && !game->turn.between &&
           !game->roster.is_secret && !game->clock.paused && game->clock.ends == TH_ENDS_AFTER;
}

const char *th_game_deadline_reason(const th_game *game)
{
    return game->timing.deadline_reason;
}

const char *th_game_missing_zone(const th_game *game)
{
    const json_t *quiet = json_object_get(game->timing.settings, "quiet");
    const char *name = th_get_text(quiet ? quiet : game->timing.settings, "timezone");
    g_autoptr(GTimeZone) zone = name && !game->clock.quiet ? th_zone_open(name) : NULL;

    return name && !game->clock.quiet && !zone ? name : NULL;
}

void th_game_set_timer(th_game *game, json_t *settings)
{
    if (settings == game->timing.settings)
        return;
    const th_timer *timer = th_timer_find(game->catalog, settings);
    if (timer != game->timing.timer)
        json_object_clear(game->timing.lasting);
    json_decref(game->timing.settings);
    game->timing.settings = json_incref(settings);
    game->timing.timer = timer;
    game->timing.min_players = (int)th_get_integer(
        game->timing.name[0] ? json_object_get(game->spec.entry, "timer") : settings,
        "min_players");
    g_clear_pointer(&game->clock.quiet, th_quiet_free);
    game->clock.quiet = th_quiet_new(json_object_get(settings, "quiet"));
}

/* Each timer keeps what lasts, such as the banks, through the turns of the others. */
static void swap_timer(th_game *game, const char *name)
{
    if (!game->timing.idle_timers)
        game->timing.idle_timers = json_object();

    json_auto_t *kept = json_incref(json_object_get(game->timing.idle_timers, name));
    json_object_del(game->timing.idle_timers, name);
    json_object_set_new(game->timing.idle_timers, game->timing.name,
                        json_pack("{so so}", "timer", g_steal_pointer(&game->timing.settings),
                                  "lasting", game->timing.lasting));
    g_strlcpy(game->timing.name, name, sizeof game->timing.name);
    game->timing.lasting = kept ? json_incref(json_object_get(kept, "lasting")) : json_object();
    game->timing.timer = kept ? th_timer_find(game->catalog, json_object_get(kept, "timer")) : NULL;
}

void th_timing_switch(th_game *game, const char *name)
{
    const json_t *entry = game->spec.entry;

    if (strcmp(name, game->timing.name) != 0)
        swap_timer(game, name);
    th_game_set_timer(game, name[0] ? json_object_get(json_object_get(entry, "timers"), name)
                                    : json_object_get(entry, "timer"));
}

void th_game_pause(th_game *game, th_paused_by by)
{
    th_clock_pause(&game->clock, game->now);
    game->timing.paused_by = by;
    game->outcome->deadline = "paused";
}

const char *th_extension_objection(const th_game *game, int64_t ms)
{
    int64_t left_ms = th_clock_left_ms(&game->clock, game->now);

    if (left_ms == TH_NEVER)
        return "This turn has no deadline to extend.";
    return left_ms + ms > 2 * TH_MAX_DURATION_MS ? "A deadline can be at most twenty years off."
                                                 : NULL;
}

/* Days keep a calendar's hour, across a change of the clocks. */
int64_t th_game_extend(th_game *game, int64_t ms, bool in_days)
{
    const char *name = in_days && game->clock.ends == TH_ENDS_AT
                           ? th_get_text(game->timing.settings, "timezone")
                           : NULL;
    g_autoptr(GTimeZone) zone = name ? th_zone_open(name) : NULL;
    int64_t deadline_ms = game->clock.ends_ms + game->clock.added_ms;

    if (zone)
        ms = th_zone_unix_ms(zone, th_zone_local_ms(zone, deadline_ms) + ms) - deadline_ms;
    th_clock_extend(&game->clock, ms, game->now);
    th_game_move_deadline(game, "extended");
    return ms;
}
