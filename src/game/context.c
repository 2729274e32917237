/* What a ruleset can ask of its game, apart from actors. */
#include "base/buffer.h"
#include "base/check.h"
#include "base/json.h"
#include "game/internal.h"

#include <string.h>

/* What is traced past this, before anybody has taken it, is dropped. */
#define MAX_TRACE_BYTES 8192

th_mode th_game_mode(const th_game *game)
{
    return game->spec.mode;
}

th_order th_game_order(const th_game *game)
{
    return game->spec.scheduler.order;
}

int th_game_round_speed(const th_game *game)
{
    return game->spec.scheduler.round_speed;
}

int64_t th_game_round(const th_game *game)
{
    return th_sched_round(game->sched);
}

bool th_game_is_over(const th_game *game)
{
    return game->status == TH_OVER;
}

void th_game_end(th_game *game, const int *winners, size_t count)
{
    if (game->status != TH_RUNNING || !game->outcome)
        return;
    game->status = TH_OVER;
    game->winners = json_array();
    for (size_t i = 0; i < count; i++) {
        if (th_roster_seat(&game->roster, winners[i]))
            json_array_append_new(game->winners, json_integer(winners[i]));
    }
    game->outcome->over = true;
}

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
    if (!game->outcome || (game->checkpoint && game->refusal)) {
        th_trace(game, "error: %s", why);
        /* The message may quote a secret. */
        th_refuse(game, TH_RULES_FAILED);
    } else if (!game->failure) {
        game->failure = g_utf8_make_valid(why, -1);
        game->status = TH_HALTED;
    }
}

const char *th_game_failure(const th_game *game)
{
    return game->failure;
}

int th_roll(th_game *game, int sides)
{
    return 1 + (int)th_random_below(&game->random, (uint64_t)MAX(sides, 1));
}

static void emit(th_game *game, json_t *event, GArray *audience)
{
    if (game->outcome && !game->is_copy && json_is_object(event)) {
        json_object_set_new_nocheck(event, "seq", json_integer(++game->seq));
        json_object_set_new_nocheck(event, "turn", json_integer(game->outcome->turn));
        th_event entry = {game->seq, th_json_text(event), g_steal_pointer(&audience)};
        g_array_append_val(game->outcome->events, entry);
    }
    json_decref(event);
    g_clear_pointer(&audience, g_array_unref);
}

void th_emit(th_game *game, json_t *event)
{
    emit(game, event, NULL);
}

void th_emit_members(th_game *game, const GString *members)
{
    if (!game->outcome || game->is_copy)
        return;

    GString *text = g_string_sized_new(members->len + 2 * (TH_INTEGER_BYTES + sizeof ",\"turn\":"));
    th_put_bytes(g_string_append_c(text, '{'), members->str, members->len);
    th_json_append_integer(th_put(text, ",\"seq\":"), ++game->seq);
    th_json_append_integer(th_put(text, ",\"turn\":"), game->outcome->turn);

    th_event event = {game->seq, g_string_free(g_string_append_c(text, '}'), FALSE)};
    g_array_append_val(game->outcome->events, event);
}

void th_emit_to(th_game *game, json_t *event, const int *seats, size_t count)
{
    GArray *audience = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);

    for (size_t i = 0; i < count; i++) {
        if (th_roster_seat(&game->roster, seats[i]) &&
            g_hash_table_add(listed, GINT_TO_POINTER(seats[i])))
            g_array_append_val(audience, seats[i]);
    }
    emit(game, event, audience);
}

bool th_refuse(th_game *game, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (game->refusal)
        th_failv(game->refusal, TH_ILLEGAL_ACTION, format, args);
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
    return json_array_append_new(game->offers, offer) == 0 ? offer : NULL;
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

int th_seat_count(const th_game *game)
{
    return game ? game->roster.count : 0;
}

bool th_seat_is_waited_for(const th_game *game, int seat)
{
    const th_seat *own = game ? th_roster_seat(&game->roster, seat) : NULL;

    return own && th_seat_is_pending(own);
}

const char *th_seat_name(const th_game *game, int seat)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);

    return own ? own->name : NULL;
}

bool th_seat_is_alive(const th_game *game, int seat)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);

    return own && !(own->flags & TH_SEAT_DEAD);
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
        game->deaths += !game->has_death;
        game->has_death = true;
    }
    own->lasted = alive ? 0 : game->deaths;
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

void th_seat_finish(th_game *game, int seat)
{
    th_seat *own = changeable(game, seat);

    if (!own || !(own->flags & TH_SEAT_WANTED))
        return;
    if (game->is_timing && th_absence_has_timeouts(game) && th_seat_is_pending(own))
        th_roster_set(&game->roster, own, TH_SEAT_OVERDUE, true);
    th_roster_set(&game->roster, own, TH_SEAT_FINISHED | TH_SEAT_SPENT, true);
}
