#include "protocol/notifications.h"

#include "base/buffer.h"
#include "base/json.h"
#include "protocol/state.h"

GString *th_notification_begin(GString *out, const char *method, const char *id)
{
    th_put(th_put(out, "{\"jsonrpc\":\"2.0\",\"method\":\""), method);
    th_put(th_put(out, "\",\"params\":{\"game\":\""), id);
    return g_string_append_c(out, '"');
}

GString *th_notification_key(GString *out, const char *key)
{
    return th_put(th_put(th_put(out, ",\""), key), "\":");
}

void th_notification_end(GString *out)
{
    th_put(out, "}}\n");
}

static void add_number(GString *out, const char *key, int64_t value)
{
    th_json_append_integer(th_notification_key(out, key), value);
}

static void add_word(GString *out, const char *key, const char *word)
{
    g_string_append_c(th_put(g_string_append_c(th_notification_key(out, key), '"'), word), '"');
}

static int64_t deadline_ms(const th_game *game, th_time now)
{
    return th_alarm_wall_ms(th_clock_deadline(th_game_clock(game)), now);
}

/* The seats that an extra turn awaits. */
static void add_asked(GString *out, const th_game *game, int viewer)
{
    json_auto_t *seats = json_array();

    for (int seat = 1; seat <= th_seat_count(game); seat++) {
        if (th_game_is_seen_waiting(game, seat, viewer))
            json_array_append_new(seats, json_integer(seat));
    }
    th_json_append(th_notification_key(out, "asked"), seats);
}

void th_write_turn_started(GString *out, const char *id, const th_game *game, th_time now,
                           int viewer)
{
    json_auto_t *clocks = th_game_seat_clocks(game, now);
    th_awaiting awaiting = th_game_awaiting(game, viewer);

    th_notification_begin(out, "turn.started", id);
    add_number(out, "turn", th_game_turn(game));
    add_number(out, "began", th_game_clock(game)->began.wall_ms);
    add_number(out, "deadline", deadline_ms(game, now));
    add_number(out, "awaited", awaiting.awaited);
    add_number(out, "active", awaiting.active ? awaiting.active : TH_NEVER);
    if (th_game_is_secret_turn(game))
        th_put(out, ",\"secret\":true");
    if (th_game_is_extra_turn(game))
        add_asked(out, game, viewer);
    if (clocks)
        th_json_append(th_notification_key(out, "clocks"), clocks);
    th_notification_end(out);
}

void th_write_turn_deadline(GString *out, const char *id, const th_game *game, th_time now,
                            const char *reason)
{
    int64_t left_ms = th_clock_left_ms(th_game_clock(game), now);

    th_notification_begin(out, "turn.deadline", id);
    add_number(out, "turn", th_game_turn(game));
    add_number(out, "deadline", deadline_ms(game, now));
    add_number(out, "left", MAX(left_ms, 0));
    add_word(out, "reason", reason);
    th_notification_end(out);
}

void th_write_turn_actions(GString *out, const char *id, th_game *game, int seat)
{
    add_number(th_notification_begin(out, "turn.actions", id), "turn", th_game_turn(game));
    th_write_options(th_put(out, "}"), game, seat, true);
    th_put(out, "}\n");
}

void th_write_turn_ended(GString *out, const char *id, const th_outcome *outcome, th_time now)
{
    th_notification_begin(out, "turn.ended", id);
    add_number(out, "turn", outcome->turn);
    add_number(out, "at", now.wall_ms);
    add_word(out, "reason", outcome->ended);
    th_notification_end(out);
}

void th_write_game_seats(GString *out, const char *id, const th_game *game, const GArray *numbers,
                         th_seat_places *places)
{
    th_awaiting awaiting = th_game_awaiting(game, places->viewer);

    th_notification_begin(out, "game.seats", id);
    add_number(out, "turn", th_game_turn(game));
    add_number(out, "finished", awaiting.finished);
    add_number(out, "awaited", awaiting.awaited);
    th_write_some_seats(th_notification_key(out, "seats"), game, numbers, places);
    th_notification_end(out);
}

void th_write_game_host(GString *out, const th_record *record, const th_game *game)
{
    json_auto_t *name = th_name_host(record, game);
    int seat = th_host_seat(game);

    th_json_append(th_notification_key(th_notification_begin(out, "game.host", record->id), "host"),
                   name);
    add_number(out, "host_seat", seat ? seat : TH_NEVER);
    th_notification_end(out);
}

void th_write_game_over(GString *out, const char *id, const th_game *game, const char *kept_as)
{
    json_auto_t *result = th_game_result(game, TH_MAX_SEATS);
    json_auto_t *clocks = th_game_seat_clocks(game, th_game_now(game));

    th_notification_begin(out, "game.over", id);
    th_json_append(th_notification_key(out, "winners"), th_game_winners(game));
    th_json_append(th_notification_key(out, "result"), result);
    if (clocks)
        th_json_append(th_notification_key(out, "clocks"), clocks);
    if (kept_as)
        add_word(out, "kept_as", kept_as);
    th_notification_end(out);
}

void th_write_game_proposals(GString *out, const char *id, const th_game *game, th_time now)
{
    json_auto_t *proposals = th_game_proposals(game, now);

    th_json_append(
        th_notification_key(th_notification_begin(out, "game.proposals", id), "proposals"),
        proposals);
    th_notification_end(out);
}

void th_begin_game_events(GString *out, const char *id, int64_t turn)
{
    add_number(th_notification_begin(out, "game.events", id), "turn", turn);
    th_put(out, ",\"events\":[");
}

void th_write_notification(GString *out, const char *method, json_t *params)
{
    json_auto_t *message =
        json_pack("{ss ss so}", "jsonrpc", "2.0", "method", method, "params", params);

    th_json_append(out, message);
    g_string_append_c(out, '\n');
}
