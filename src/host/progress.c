/* What is stored of a room beside its journal: its record, its seats and its snapshot. */
#include "base/hash.h"
#include "host/internal.h"
#include "host/journal.h"

/* A snapshot is due after this many inputs and events; more in a large game, whose snapshot costs
 * more. So the share of each input stays the same, and a load replays a bounded amount. */
#define SNAPSHOT_EVERY 400
#define SNAPSHOT_EVERY_PER_SEAT 30

/* Or once a replay would take this long. */
#define SNAPSHOT_EVERY_US 5000000

bool th_room_needs_snapshot(const th_room *room, int64_t more, int64_t more_us)
{
    return room->unsnapped + more >=
               SNAPSHOT_EVERY + (int64_t)SNAPSHOT_EVERY_PER_SEAT * th_seat_count(room->game) ||
           room->unsnapped_us + more_us >= SNAPSHOT_EVERY_US;
}

void th_room_put_snapshot(th_room *room, const GString *body)
{
    th_journal_put_snapshot(room->host->world.store, room->record.key, room->record.progress.inputs,
                            body);
    room->unsnapped = room->unsnapped_us = 0;
}

void th_room_snapshot(th_room *room)
{
    g_autoptr(GString) body = room->unsnapped > 0 ? th_journal_draw_snapshot(room->game) : NULL;

    if (body)
        th_room_put_snapshot(room, body);
}

static void draw_snapshot(th_task *task)
{
    g_string_free(task->answer.text, TRUE);
    task->answer.text = th_journal_draw_snapshot(task->room->game);
}

static void put_snapshot(th_task *task)
{
    th_room_put_snapshot(task->room, task->answer.text);
}

void th_room_snapshot_soon(th_room *room)
{
    th_task task = {draw_snapshot, put_snapshot};
    th_error unused;

    if (room->unsnapped > 0 && th_room_is_heavy(room))
        th_task_start(room, g_memdup2(&task, sizeof task), &unused);
    else
        th_room_snapshot(room);
}

static void write_seats(th_room *room)
{
    const th_roster *roster = th_game_roster(room->game);
    uint64_t mark = th_hash_number(th_hash_number(TH_HASH_START, roster->arrivals), roster->living);

    mark = th_hash_number(mark, roster->handovers);
    for (int number = 1; mark != room->roster_mark && number <= roster->player_seats; number++) {
        th_stored_seat seat = {roster->seats[number].player, roster->seats[number].stand_in,
                               th_seat_is_alive(room->game, number)};
        if (seat.player != room->stored_seats[number].player ||
            seat.alive != room->stored_seats[number].alive)
            th_store_put_seat(room->host->world.store, room->record.key, number, seat.player,
                              seat.alive);
        if (seat.stand_in != room->stored_seats[number].stand_in)
            th_store_put_seat(room->host->world.store, room->record.key, -number, seat.stand_in,
                              false);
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
    const char *ruleset = th_get_text(th_game_spec(game)->entry, "ruleset");
    if (record->status != (int)th_game_status(game) || g_strcmp0(record->title, title) != 0 ||
        g_strcmp0(record->ruleset, ruleset) != 0) {
        g_free(record->title);
        g_free(record->ruleset);
        g_clear_pointer(&record->fault, g_free);
        g_free(record->entry);
        record->entry = g_strdup(th_get_text(th_game_spec(game)->entry, "name"));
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
    if (th_room_needs_snapshot(room, 0, 0) && !th_room_is_heavy(room))
        th_room_snapshot(room);
}
