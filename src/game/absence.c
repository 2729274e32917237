/* Seats that give up, run out of time or vanish; and games that all have left. */
#include "base/numbers.h"
#include "game/internal.h"
#include "timer/timers.h"

static void mark_resigned(th_game *game, th_seat *seat, th_end_reason reason)
{
    th_roster_set(&game->roster, seat, TH_SEAT_RESIGNED, true);
    th_roster_set(&game->roster, seat, TH_SEAT_TIMED_OUT,
                  reason == TH_BY_TIMEOUT && game->revision > 1);
    th_announce(
        game, reason == TH_BY_TIMEOUT ? TH_EVENT_TIMED_OUT : TH_EVENT_RESIGNED, seat->number,
        json_pack("{ss si ss ss*}", "type", "resigned", "seat", seat->number, "name", seat->name,
                  "reason", reason == TH_BY_TIMEOUT ? th_end_reason_names[reason] : NULL));
}

/* The rules may rank a seat first in a draw, although its time has run out. */
static void forgive_timeout(th_game *game, th_seat *seat)
{
    if (game->status == TH_OVER && json_array_size(game->result.winners) == 0 &&
        seat->flags & TH_SEAT_TIMED_OUT && seat->rank == 1)
        th_roster_set(&game->roster, seat, TH_SEAT_RESIGNED | TH_SEAT_TIMED_OUT | TH_SEAT_DEAD,
                      false);
}

/* All are out before the rules hear of any, so that of two who lose together neither wins. In a
 * team, seats go out only when its last player does. */
void th_absence_resign(th_game *game, const int *seats, size_t count, th_end_reason reason)
{
    const th_ruleset *rules = game->spec.ruleset;
    bool has_teams = th_seat_team(game, 1);

    if (count == 0 || th_abort_if_unplayed(game, seats, count))
        return;
    for (size_t i = 0; has_teams && i < count; i++)
        mark_resigned(game, &game->roster.seats[seats[i]], reason);

    g_autoptr(GArray) out = has_teams ? th_teams_list_deserted(game, seats, count) : NULL;
    seats = out ? (const int *)(const void *)out->data : seats;
    count = out ? out->len : count;
    for (size_t i = 0; game->revision > 0 && rules->before_resign && i < count; i++)
        rules->before_resign(game->state, seats[i]);
    for (size_t i = 0; i < count; i++) {
        if (!has_teams)
            mark_resigned(game, &game->roster.seats[seats[i]], reason);
        th_seat_set_alive(game, seats[i], false);
    }
    if (game->revision > 0 && count > 0)
        game->result.reason = reason;
    for (size_t i = 0; rules->resign && i < count && game->status == TH_RUNNING; i++)
        rules->resign(game->state, seats[i]);
    for (size_t i = 0; i < count; i++)
        forgive_timeout(game, &game->roster.seats[seats[i]]);
    if (count > 1 && game->outcome->over)
        th_result_drop_winners(game, TH_SEAT_RESIGNED);
    th_game_redraw(game, TH_REDRAW_ALL);
}

static GArray *new_seat_list(void)
{
    return g_array_new(FALSE, FALSE, sizeof(int));
}

static void time_out(th_game *game, const GArray *seats)
{
    th_absence_resign(game, (const int *)(const void *)seats->data, seats->len, TH_BY_TIMEOUT);
}

/* Silence is an answer to a question that may be passed. A secret turn counts against
 * nobody, or a lapse would show whom it had awaited. */
static bool has_missed(th_game *game, const th_seat *seat)
{
    return !game->roster.is_secret && th_seat_is_awaited(seat) && !(seat->flags & TH_SEAT_ACTED) &&
           (!game->turn.is_extra || !th_rules_let_finish(game, seat->number));
}

static void announce_lapse(th_game *game, const th_seat *seat)
{
    th_announce(game, TH_EVENT_LAPSED, seat->number,
                json_pack("{ss si ss si}", "type", "lapsed", "seat", seat->number, "name",
                          seat->name, "missed", seat->missed));
}

/* Counts a missed turn. True if that was one too many. */
static bool lapses(th_game *game, th_seat *seat, bool by_the_clock)
{
    seat->missed += seat->missed < INT32_MAX / 2;
    if ((game->spec.missed_turns == 0 || seat->missed < game->spec.missed_turns) &&
        !(by_the_clock && th_attendance_is_due(game, seat)))
        return false;
    announce_lapse(game, seat);
    return true;
}

void th_absence_remove(th_game *game, th_seat *seat)
{
    if (th_abort_awaits_move(game, seat) && th_abort_if_unplayed(game, NULL, 0))
        return;
    seat->missed += seat->missed < INT32_MAX / 2;
    announce_lapse(game, seat);
    if (game->spec.on_lapse == TH_LAPSE_RESIGN)
        th_absence_resign(game, &seat->number, 1, TH_BY_TIMEOUT);
    else
        th_roster_set(&game->roster, seat, TH_SEAT_AUTOPILOT | TH_SEAT_LAPSED, true);
}

/* Rules that have a timeout make the seat's move in that. */
static void hand_to_bot(th_game *game, th_seat *seat)
{
    th_roster_set(&game->roster, seat, TH_SEAT_AUTOPILOT | TH_SEAT_LAPSED, true);
    th_roster_set(&game->roster, seat, TH_SEAT_FINISHED | TH_SEAT_SPENT, game->traits.times_out);
}

/* One who is away and is skipped is not awaited, but has not moved either. */
static bool is_late(const th_seat *seat)
{
    return !th_seat_is_bot_played(seat) &&
           (th_seat_is_to_move(seat) || seat->flags & TH_SEAT_OVERDUE);
}

static void tell_of_timeouts(th_game *game, const GArray *seats, bool by_the_clock)
{
    th_end_reason reason = game->result.reason;

    for (guint i = 0; i < seats->len && game->status == TH_RUNNING; i++) {
        int number = g_array_index(seats, int, i);
        bool is_timeout =
            by_the_clock || game->roster.seats[number].flags & (TH_SEAT_OVERDUE | TH_SEAT_AWAY);
        game->result.reason = is_timeout ? TH_BY_TIMEOUT : reason;
        if (!game->traits.times_out)
            th_bot_make_due_move(game, &game->roster.seats[number]);
        else if (th_seat_is_alive(game, number))
            game->spec.ruleset->timeout(game->state, number);
        if (is_timeout && game->status == TH_OVER)
            th_roster_set(&game->roster, &game->roster.seats[number], TH_SEAT_LATE, true);
    }
    if (game->status == TH_RUNNING)
        game->result.reason = reason;
}

void th_absence_skip_go(th_game *game)
{
    const th_seat *seat = th_roster_seat(&game->roster, th_game_active(game));
    g_autoptr(GArray) late =
        th_game_has_timeouts(game) && seat && is_late(seat) ? new_seat_list() : NULL;

    if (late)
        tell_of_timeouts(game, g_array_append_val(late, seat->number), true);
}

static bool is_clock_running(const th_game *game)
{
    return game->status == TH_RUNNING && !game->clock.paused;
}

/* Where absence loses the game, it counts only while the clock runs and the turn awaits the seat.
 */
static bool counts_only_awaited_time(const th_game *game)
{
    return game->spec.on_away == TH_AWAY_RESIGN && game->revision > 1;
}

static int64_t awaited_since_ms(const th_game *game, const th_seat *seat)
{
    return MAX(seat->seen_ms, game->clock.began.steady_ms);
}

static void count_absence(th_game *game, th_seat *seat)
{
    if (counts_only_awaited_time(game) && is_clock_running(game) &&
        th_game_is_seen_waiting(game, seat->number, 0) && !(seat->flags & TH_SEAT_ONLINE))
        seat->absent_ms += MAX(game->now.steady_ms - awaited_since_ms(game, seat), 0);
}

/* Only the seat is told: that it was asked at all may be a secret. */
static void announce_timeout(th_game *game, const th_seat *seat, bool by_the_clock)
{
    if (game->revision > 1 && th_seat_is_awaited(seat) &&
        (by_the_clock || seat->flags & TH_SEAT_OVERDUE) &&
        (!game->turn.is_extra || !th_rules_let_finish(game, seat->number)))
        th_announce_to(game, TH_EVENT_LATE, seat->number,
                       json_pack("{ss si}", "type", "timed_out", "seat", seat->number),
                       &(GArray){(char *)&seat->number, 1});
}

void th_absence_end_turn(th_game *game, bool by_the_clock)
{
    bool is_one_go = !th_game_is_together(game);
    g_autoptr(GArray) resigning = game->spec.on_lapse == TH_LAPSE_RESIGN ? new_seat_list() : NULL;
    g_autoptr(GArray) late = th_game_has_timeouts(game) ? new_seat_list() : NULL;

    for (int i = 1; i <= (is_one_go ? 1 : game->roster.player_seats); i++) {
        th_seat *seat = th_roster_seat(&game->roster, is_one_go ? th_game_active(game) : i);
        if (!seat)
            continue;
        if (by_the_clock && th_abort_awaits_move(game, seat) && has_missed(game, seat) &&
            th_abort_if_unplayed(game, NULL, 0))
            return;
        count_absence(game, seat);
        if (late && is_late(seat)) {
            announce_timeout(game, seat, by_the_clock);
            g_array_append_val(late, seat->number);
        }
        if (game->turn.plan.ends_turn || !has_missed(game, seat) ||
            !lapses(game, seat, by_the_clock))
            continue;
        if (resigning)
            g_array_append_val(resigning, seat->number);
        else
            hand_to_bot(game, seat);
    }
    if (resigning)
        time_out(game, resigning);
    if (late)
        tell_of_timeouts(game, late, by_the_clock);
}

static bool can_go_away(const th_game *game)
{
    return game->spec.away_after_ms &&
           (game->spec.on_away != TH_AWAY_RESIGN || is_clock_running(game));
}

/* For a seat that is offline. */
static int64_t away_ms(const th_game *game, const th_seat *seat)
{
    if (counts_only_awaited_time(game) && !th_game_is_seen_waiting(game, seat->number, 0))
        return TH_NEVER;

    int64_t since_ms = counts_only_awaited_time(game)
                           ? awaited_since_ms(game, seat) - seat->absent_ms
                           : seat->seen_ms;
    int64_t due_ms = since_ms + game->spec.away_after_ms;
    return game->spec.on_away != TH_AWAY_SKIP && game->timing.grace_ms
               ? MAX(due_ms, game->timing.grace_ms)
               : due_ms;
}

int64_t th_game_away_ms(const th_game *game, const th_seat *seat)
{
    return seat->offline_link.data && can_go_away(game) ? away_ms(game, seat) : TH_NEVER;
}

/* Unless only awaited time counts, the first in the queue is the first to go away. */
static int64_t next_away_ms(const th_game *game)
{
    int64_t next_ms = TH_NEVER;

    for (const GList *link = can_go_away(game) ? game->roster.offline.head : NULL; link;
         link = counts_only_awaited_time(game) ? link->next : NULL)
        next_ms = MIN(next_ms, away_ms(game, link->data));
    return next_ms;
}

void th_absence_restart(th_game *game)
{
    game->timing.attended_ms = game->revision > 0 ? game->now.steady_ms : 0;
    for (int number = 1;
         game->spec.on_away == TH_AWAY_RESIGN && number <= game->roster.player_seats; number++) {
        if (th_roster_seat(&game->roster, number))
            th_roster_see(&game->roster, &game->roster.seats[number], game->now.steady_ms);
    }
}

/* A game that is followed has this alarm too, or nothing would load it after a restart. */
static int64_t abandonment_ms(const th_game *game)
{
    bool is_solo = game->spec.seats <= 1 && game->clock.ends == TH_ENDS_NEVER;

    if (game->revision == 0 || !game->spec.abandon_after_ms || !is_clock_running(game) ||
        game->host.is_named || is_solo)
        return TH_NEVER;
    return game->timing.attended_ms + game->spec.abandon_after_ms;
}

int64_t th_absence_next_ms(const th_game *game)
{
    return MIN(next_away_ms(game), abandonment_ms(game));
}

static void announce_bots(th_game *game, GArray *seats)
{
    g_array_sort(seats, th_compare_ints);
    for (guint i = 0; game->revision > 1 && game->status == TH_RUNNING && i < seats->len; i++) {
        int seat = g_array_index(seats, int, i);
        th_announce(game, TH_EVENT_LAPSED, seat,
                    json_pack("{ss si ss}", "type", "replaced", "seat", seat, "name",
                              th_seat_name(game, seat)));
    }
}

/* One who has chosen autopilot has not deserted. Nothing may depend on the order in which seats
 * come up here, since a snapshot does not keep it for those last seen at the same time. */
static void mark_away(th_game *game, GArray *resigning)
{
    g_autoptr(GArray) unplayed = new_seat_list();
    g_autoptr(GArray) replaced = new_seat_list();

    for (GList *link = can_go_away(game) ? game->roster.offline.head : NULL; link;) {
        th_seat *seat = link->data;
        link = link->next;
        if (away_ms(game, seat) > game->now.steady_ms)
            continue;
        if (game->spec.on_away == TH_AWAY_BOT && th_seat_is_playing(seat))
            g_array_append_val(replaced, seat->number);
        th_roster_mark_away(&game->roster, seat);
        if (th_abort_awaits_move(game, seat))
            g_array_append_val(unplayed, seat->number);
        bool has_left_a_bot =
            (seat->flags & (TH_SEAT_AUTOPILOT | TH_SEAT_LAPSED)) == TH_SEAT_AUTOPILOT;
        if (game->spec.on_away == TH_AWAY_BOT)
            th_roster_set(&game->roster, seat, TH_SEAT_COVERED, true);
        if (game->spec.on_away == TH_AWAY_RESIGN && !has_left_a_bot &&
            !(seat->flags & (TH_SEAT_DEAD | TH_SEAT_RESIGNED)))
            g_array_append_val(resigning, seat->number);
    }
    g_array_sort(resigning, th_compare_ints);
    if (unplayed->len > 0)
        th_abort_if_unplayed(game, (const int *)(const void *)unplayed->data, unplayed->len);
    announce_bots(game, replaced);
}

void th_absence_tick(th_game *game)
{
    bool may_forfeit = game->spec.forfeit && is_clock_running(game) && !game->turn.between;

    if (game->revision > 0 && game->roster.online > 0)
        game->timing.attended_ms = game->now.steady_ms;
    if (abandonment_ms(game) <= game->now.steady_ms) {
        th_game_end_by(game, TH_ABANDONED, NULL, 0);
        return;
    }
    if (next_away_ms(game) > game->now.steady_ms &&
        !(may_forfeit && game->timing.timer->seat_left_ms))
        return;
    g_autoptr(GArray) resigning = new_seat_list();
    mark_away(game, resigning);
    if (game->status == TH_OVER)
        return;
    for (int number = 1; may_forfeit && number <= game->roster.player_seats; number++) {
        if (!th_seat_is_waited_for(game, number) || th_game_seat_left_ms(game, number) > 0)
            continue;
        th_roster_set(&game->roster, &game->roster.seats[number], TH_SEAT_FORFEITED, true);
        g_array_append_val(resigning, number);
    }
    time_out(game, resigning);
}
