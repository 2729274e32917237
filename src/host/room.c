/* The way of an input through a room: applied, journalled, told and logged. */
#include "base/duration.h"
#include "base/hash.h"
#include "base/json.h"
#include "host/internal.h"
#include "host/journal.h"

/* A snapshot is due after this many inputs and events; more in a large game, whose snapshot costs
 * more. So the share of each input stays the same, and a load replays a bounded amount. */
#define SNAPSHOT_EVERY 400
#define SNAPSHOT_EVERY_PER_SEAT 30

void th_room_snapshot(th_room *room)
{
    if (room->unsnapped > 0)
        th_journal_snapshot(room->host->world.store, room->record.key, room->record.progress.inputs,
                            room->game);
    room->unsnapped = 0;
}

static void write_seats(th_room *room)
{
    const th_roster *roster = th_game_roster(room->game);
    uint64_t mark = th_hash_number(th_hash_number(TH_HASH_START, roster->arrivals), roster->living);

    mark = th_hash_number(mark, g_hash_table_size(roster->by_player));
    for (int number = 1; mark != room->roster_mark && number <= roster->player_seats; number++) {
        th_stored_seat seat = {roster->seats[number].player, th_seat_is_alive(room->game, number)};
        if (seat.player != room->stored_seats[number].player ||
            seat.alive != room->stored_seats[number].alive)
            th_store_put_seat(room->host->world.store, room->record.key, number, seat.player,
                              seat.alive);
        room->stored_seats[number] = seat;
    }
    room->roster_mark = mark;
}

void th_room_write_progress(th_room *room)
{
    th_record *record = &room->record;
    th_host *host = room->host;

    if (!room->in_dirty.data)
        return;
    th_dequeue(&host->dirty, &room->in_dirty);

    const th_game *game = room->game;
    const th_roster *roster = th_game_roster(game);
    const char *title = th_get_text(th_game_spec(game)->entry, "title");
    const char *ruleset = th_game_spec(game)->ruleset->name;
    if (record->status != (int)th_game_status(game) || g_strcmp0(record->title, title) != 0 ||
        g_strcmp0(record->ruleset, ruleset) != 0) {
        g_free(record->title);
        g_free(record->ruleset);
        record->title = g_strdup(title);
        record->ruleset = g_strdup(ruleset);
        record->status = (int)th_game_status(game);
        th_store_put_game(host->world.store, record);
    }
    record->progress.turn = th_game_turn(game);
    record->progress.seq = th_game_seq(game);
    record->progress.free = th_game_free_seats(game);
    record->progress.paused = th_game_clock(game)->paused;
    record->progress.deadline = th_clock_deadline(th_game_clock(game));
    record->progress.alarm = th_game_alarm(game);
    th_store_put_progress(host->world.store, record->key, &record->progress, roster->pending,
                          (size_t)roster->player_seats / 8 + 1);
    th_alarms_set(host->alarms, record->key, record->progress.alarm);
    write_seats(room);
    if (room->unsnapped >= SNAPSHOT_EVERY + (int64_t)SNAPSHOT_EVERY_PER_SEAT * roster->count)
        th_room_snapshot(room);
}

static void log_input(const th_room *room, const th_input *input, const th_outcome *outcome)
{
    const char *name = th_seat_name(room->game, outcome->seat);

    if (input->type == TH_INPUT_JOIN)
        th_room_log(room, TH_INFO, "%s joined, in seat %d", name, outcome->seat);
    else if (input->type == TH_INPUT_LEAVE)
        th_room_log(room, TH_INFO, "seat %d is free again", outcome->seat);
    else if (input->type == TH_INPUT_RESIGN)
        th_room_log(room, TH_INFO, "%s resigned", name);
    else if (input->type == TH_INPUT_AUTOPILOT)
        th_room_log(room, TH_INFO, "%s turned autopilot %s", name, input->on ? "on" : "off");
}

static void log_outcome(const th_room *room, const th_outcome *outcome, int64_t took_us)
{
    const th_game *game = room->game;

    if (outcome->ended)
        th_room_log(room, TH_INFO, "turn %" G_GINT64_FORMAT " ended (%s); its EOT took %.2f ms",
                    outcome->turn, outcome->ended, (double)took_us / 1000);
    if (outcome->started && outcome->turn == 0)
        th_room_log(room, TH_INFO, "began, with %d of %d seats taken", th_game_roster(game)->joined,
                    th_game_spec(game)->seats);
    if (outcome->deadline) {
        int64_t left_ms = th_clock_left_ms(th_game_clock(game), room->host->now);
        g_autofree char *left =
            left_ms == TH_NEVER ? g_strdup("no limit") : th_duration_format(MAX(left_ms, 0));
        th_room_log(room, TH_INFO, "turn %" G_GINT64_FORMAT ": %s; time left: %s",
                    th_game_turn(game), outcome->deadline, left);
    }
    if (outcome->over) {
        g_autofree char *winners = th_json_text(th_game_winners(game));
        th_room_log(room, TH_INFO, "over; the winning seats: %s", winners);
    }
}

bool th_room_apply(th_room *room, const th_input *input, th_error *error)
{
    const th_world *world = &room->host->world;
    int64_t began_us = world->read_clocks(world->context).monotonic_us;
    bool was_over = th_game_is_over(room->game);
    g_auto(th_outcome) outcome = {0};

    if (!th_game_apply(room->game, input, &outcome, error))
        return false;
    if (outcome.unchanged)
        return true;
    th_journal_add_input(world->store, room->record.key, ++room->record.progress.inputs, input,
                         &outcome);
    room->unsnapped += 1 + outcome.events->len;
    if (outcome.over || (!was_over && outcome.seat))
        room->record.progress.touched_ms = input->at.wall_ms;
    th_enqueue(&room->host->dirty, &room->in_dirty, room);

    g_autofree char *retired_id = outcome.over ? th_entries_retired_id(room) : NULL;
    th_notify_outcome(room, &outcome, retired_id);
    log_input(room, input, &outcome);
    log_outcome(room, &outcome, world->read_clocks(world->context).monotonic_us - began_us);
    if (retired_id)
        th_entries_repeat(room, retired_id);
    return true;
}

/* Stops once a turn has begun: however short it is, whoever asked is in time for it. */
th_time th_room_catch_up(th_room *room)
{
    th_time now = th_host_now(room->host);
    th_error error;

    for (th_input input; th_game_due(room->game, now, &input);) {
        if (input.type == TH_INPUT_BEGIN)
            input.at = now = th_host_now(room->host);
        th_room_apply(room, &input, &error);
        if (input.type == TH_INPUT_BEGIN)
            break;
    }
    return now;
}

bool th_room_submit(th_room *room, th_input input, th_error *error)
{
    input.at = th_room_catch_up(room);
    input.max_orders = room->host->world.config->limits.orders_per_turn;
    if (!th_room_apply(room, &input, error))
        return false;
    if (input.type == TH_INPUT_LEAVE)
        th_room_reseat(room);
    th_room_catch_up(room);
    return true;
}

bool th_room_join(th_room *room, int64_t player, const char *name, th_error *error)
{
    th_input input = {TH_INPUT_JOIN, th_room_catch_up(room), .player = player, .text = name};

    return th_room_apply(room, &input, error);
}
