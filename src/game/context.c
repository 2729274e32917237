/* What a ruleset can do to its game, apart from actors, events and the result. */
#include "base/check.h"
#include "base/json.h"
#include "game/internal.h"

#include <string.h>

/* What is traced past this, before anybody has taken it, is dropped. */
#define MAX_TRACE_BYTES 8192

void th_trace(th_game *game, const char *format, ...)
{
    va_list args;

    if (!game->trace)
        game->trace = g_string_new(NULL);
    if (game->trace->len >= MAX_TRACE_BYTES)
        return;
    va_start(args, format);
    g_string_append_vprintf(game->trace, format, args);
    va_end(args);
    bool is_full = game->trace->len + 1 >= MAX_TRACE_BYTES;
    g_string_append(g_string_truncate(game->trace, MAX_TRACE_BYTES),
                    is_full ? " [the rest is cut]\n" : "\n");
}

char *th_game_take_trace(th_game *game)
{
    return game->trace ? g_strchomp(g_string_free(g_steal_pointer(&game->trace), FALSE)) : NULL;
}

void th_game_fail(th_game *game, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *why = g_strdup_vprintf(format, args);
    va_end(args);
    if (!game->outcome || (game->call.checkpoint && game->call.refusal)) {
        th_trace(game, "error: %s", why);
        /* The message may quote a secret. */
        th_refuse(game, TH_RULES_FAILED);
    } else if (!game->failure) {
        game->failure = g_utf8_make_valid(why, -1);
        game->status = TH_HALTED;
    }
}

int th_roll(th_game *game, int sides)
{
    return 1 + (int)th_random_below(&game->random, (uint64_t)MAX(sides, 1));
}

bool th_refuse(th_game *game, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (game->call.refusal)
        th_failv(game->call.refusal, TH_ILLEGAL_ACTION, format, args);
    va_end(args);
    return false;
}

json_t *th_offer(th_game *game, json_t *action, bool complete, const char *label, ...)
{
    va_list args;

    va_start(args, label);
    json_t *offer = json_pack("{so so sb}", "label", json_vsprintf(label, args), "action", action,
                              "complete", complete);
    va_end(args);
    return json_array_append_new(game->call.offers, offer) == 0 ? offer : NULL;
}

json_t *th_read_action(th_game *game, const th_setting *table, const json_t *action)
{
    g_autoptr(th_check) check = th_check_new(game->now.wall_ms);
    json_auto_t *copy = json_deep_copy(action);
    th_error error;

    th_check_settings(check, table, copy);
    if (th_check_passed(check, TH_ILLEGAL_ACTION, &error))
        return json_incref(copy);
    th_refuse(game, "That is no action of this game. %s", error.message);
    return NULL;
}

/* The seat, if it is taken and this is a time at which a ruleset may change it. */
static th_seat *changeable(const th_game *game, int seat)
{
    th_checkpoint_keep_seats(game);
    return game->outcome ? th_roster_seat(&game->roster, seat) : NULL;
}

bool th_seat_may_revive(const th_game *game, int seat)
{
    return !(game->roster.seats[seat].flags & TH_SEAT_RESIGNED) || th_game_has_old_rules(game);
}

void th_seat_set_alive(th_game *game, int seat, bool alive)
{
    th_seat *own = changeable(game, seat);

    if (own && alive && !th_seat_may_revive(game, seat))
        th_game_fail(game, TH_CANNOT_REVIVE, seat);
    if (!own || alive == th_seat_is_alive(game, seat) || (alive && own->flags & TH_SEAT_RESIGNED))
        return;
    th_roster_set(&game->roster, own, TH_SEAT_DEAD, !alive);
    if (game->revision > 0 && !alive) {
        game->result.deaths += !game->result.has_death;
        game->result.has_death = true;
    }
    own->lasted = alive ? 0 : game->result.deaths;
    if (alive)
        th_actors_add_default(game, seat);
    else
        th_actors_remove_all(game, seat);
}

void th_seat_set_controlled(th_game *game, int seat, bool controlled)
{
    th_seat *own = changeable(game, seat);

    if (own)
        th_roster_set(&game->roster, own, TH_SEAT_CONTROLLED, controlled);
}

void th_seat_add_time(th_game *game, int seat, int64_t ms)
{
    th_seat *own = changeable(game, seat);

    if (!own || game->is_copy)
        return;
    ms = own->added_ms + CLAMP(ms, -TH_MAX_DURATION_MS, TH_MAX_DURATION_MS);
    own->added_ms = CLAMP(ms, -TH_MAX_DURATION_MS, TH_MAX_DURATION_MS);
    game->call.has_added_time = true;
}

void th_seat_finish(th_game *game, int seat)
{
    th_seat *own = changeable(game, seat);

    if (!own || !(own->flags & TH_SEAT_WANTED))
        return;
    if (game->call.is_timing && th_game_has_timeouts(game) && th_seat_is_pending(own))
        th_roster_set(&game->roster, own, TH_SEAT_OVERDUE, true);
    th_roster_set(&game->roster, own, TH_SEAT_FINISHED | TH_SEAT_SPENT, true);
}
