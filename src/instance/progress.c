/* What is stored of a game beside its journal: its record, its seats and its snapshot. */
#include "base/hash.h"
#include "base/json.h"
#include "instance/internal.h"
#include "instance/journal.h"
#include "protocol/state.h"
#include "store/lobby.h"
#include "store/profiles.h"
#include "store/tournaments.h"

/* A snapshot, which is kept as a waypoint, is due after this many inputs and events; more in a
 * large game, whose snapshot costs more. So the share of each input stays the same, and a load
 * replays a bounded amount. */
#define SNAPSHOT_EVERY 400
#define SNAPSHOT_EVERY_PER_SEAT 30

/* Or once a replay would take this long. */
#define SNAPSHOT_EVERY_US 5000000

static int64_t snapshot_interval(const th_game *game)
{
    return SNAPSHOT_EVERY + (int64_t)SNAPSHOT_EVERY_PER_SEAT * th_seat_count(game);
}

static void snapshot(th_instance *instance, bool as_waypoint)
{
    if (instance->unsaved > 0)
        th_journal_add_snapshot(instance->append, instance->record.progress.inputs, instance->game,
                                as_waypoint);
    instance->unsaved = instance->unsaved_us = 0;
}

void th_progress_snapshot(th_instance *instance)
{
    snapshot(instance, false);
}

/* Seat 0 keeps a running game from counting against a creator who has been put out of it. */
static th_stored_seat seat_to_store(const th_instance *instance, int number)
{
    const th_game *game = instance->game;
    const th_seat *seat = &th_game_roster(game)->seats[number];

    if (number == 0 && th_game_has_lost_its_creator(game) && th_game_status(game) == TH_RUNNING)
        return (th_stored_seat){instance->record.creator};
    return (th_stored_seat){seat->player, seat->stand_in,
                            th_seat_is_alive(game, number) && !th_game_is_over(game) &&
                                !(seat->flags & TH_SEAT_RESIGNED)};
}

void th_progress_assume_seats(th_instance *instance)
{
    for (int number = 0; number <= th_game_roster(instance->game)->player_seats; number++)
        instance->stored_seats[number] = seat_to_store(instance, number);
}

static void append_seats(th_instance *instance)
{
    const th_roster *roster = th_game_roster(instance->game);
    uint64_t mark = th_hash_number(th_hash_number(TH_HASH_START, roster->arrivals), roster->living);

    mark = th_hash_number(mark, roster->standings);
    mark = th_hash_number(th_hash_number(mark, roster->handovers), instance->record.status);
    for (int number = 0; mark != instance->roster_mark && number <= roster->player_seats;
         number++) {
        th_stored_seat seat = seat_to_store(instance, number);
        th_stored_seat *stored = &instance->stored_seats[number];
        if (seat.player != stored->player || seat.alive != stored->alive)
            th_db_put_seat(th_append_db(instance->append), instance->key, number, seat.player,
                           seat.alive);
        if (seat.stand_in != stored->stand_in)
            th_db_put_seat(th_append_db(instance->append), instance->key, -number, seat.stand_in,
                           false);
        *stored = seat;
    }
    instance->roster_mark = mark;
}

static void append_record(th_instance *instance)
{
    th_record *record = &instance->record;
    const json_t *entry = th_game_spec(instance->game)->entry;

    if (record->status == (int)th_game_status(instance->game) &&
        record->is_unlisted == th_get_boolean(entry, "unlisted") &&
        g_strcmp0(record->title, th_get_text(entry, "title")) == 0 &&
        g_strcmp0(record->ruleset, th_get_text(entry, "ruleset")) == 0 &&
        g_strcmp0(record->version, th_get_text(entry, "version")) == 0)
        return;
    instance->result_changed |= record->status == TH_OVER || th_game_is_over(instance->game);
    g_free(record->title);
    g_free(record->ruleset);
    g_free(record->version);
    g_free(record->entry);
    g_clear_pointer(&record->fault, g_free);
    record->entry = g_strdup(th_get_text(entry, "name"));
    record->title = g_strdup(th_get_text(entry, "title"));
    record->ruleset = g_strdup(th_get_text(entry, "ruleset"));
    record->version = g_strdup(th_get_text(entry, "version"));
    record->is_unlisted = th_get_boolean(entry, "unlisted");
    record->status = (int)th_game_status(instance->game);
    th_append_record(instance->append, record);
}

static void append_profiles(th_instance *instance)
{
    const th_roster *roster = th_game_roster(instance->game);

    for (int number = 1; number <= roster->player_seats; number++) {
        const json_t *profile = th_game_kept_profile(instance->game, number);
        g_autofree char *body = profile ? th_json_text(profile) : NULL;
        if (body)
            th_db_put_profile(th_append_db(instance->append), instance->key,
                              roster->seats[number].player, body);
    }
}

/* A game in which nobody is first has no places. */
static void append_places(th_instance *instance)
{
    const th_game *game = instance->game;
    const th_roster *roster = th_game_roster(game);
    g_autofree th_board_seat *seats = g_new0(th_board_seat, roster->player_seats + 1);
    g_autofree int *ranks = th_game_has_ranks(game) ? th_game_ranks(game) : NULL;
    bool has_first = false;

    for (int number = 1; ranks && number <= roster->count; number++)
        has_first |= ranks[number] == 1;
    for (int number = 1; number <= roster->player_seats; number++)
        seats[number - 1] =
            (th_board_seat){0, has_first ? ranks[number] : 0, roster->seats[number].team,
                            th_game_was_absent(game, number)};
    th_db_end_board(th_append_db(instance->append), instance->key,
                    th_game_is_over(game) ? seats : NULL, roster->player_seats);
    instance->batch->lists_review = true;
}

static void append_result(th_instance *instance)
{
    json_auto_t *result = th_game_result(instance->game, TH_MAX_SEATS);
    bool is_long = json_array_size(json_object_get(result, "seats")) > TH_SUMMARY_SEATS;
    json_auto_t *summary = is_long ? th_game_result(instance->game, TH_SUMMARY_SEATS) : NULL;
    g_autofree char *body = result ? th_json_text(result) : NULL;
    g_autofree char *brief = summary ? th_json_text(summary) : NULL;
    g_autofree char *showings = result ? th_game_showings(instance->game) : NULL;
    g_autofree char *stays = result ? th_game_stays(instance->game) : NULL;
    th_stored_result stored = {.turn = instance->record.progress.turn,
                               .at_ms = instance->record.progress.touched_ms,
                               .body = body,
                               .is_rated = th_game_moves_ratings(instance->game),
                               .showings = showings,
                               .stays = stays};

    instance->result_changed = false;
    instance->append->ends_game = result != NULL;
    th_db_put_result(th_append_db(instance->append), instance->key, result ? &stored : NULL, brief);
    if (th_game_has_ranks(instance->game))
        append_profiles(instance);
    if (th_game_spec(instance->game)->is_in_tournament)
        append_places(instance);
}

void th_progress_append_abort(th_instance *instance)
{
    const th_roster *roster = th_game_roster(instance->game);
    bool has_cause = false;

    for (int number = 1; number <= roster->player_seats; number++)
        has_cause |= (bool)(roster->seats[number].flags & TH_SEAT_DESERTED);
    for (int number = 1; has_cause && number <= roster->player_seats; number++) {
        const th_seat *seat = &roster->seats[number];
        if (seat->player)
            th_db_put_abort(th_append_db(instance->append), seat->player,
                            seat->flags & TH_SEAT_DESERTED, instance->now.wall_ms);
    }
}

void th_progress_append(th_instance *instance)
{
    const th_game *game = instance->game;
    th_progress *progress = &instance->record.progress;

    if (!instance->changed)
        return;
    if (instance->record.invitations)
        th_invitations_review(instance);
    instance->changed = false;
    append_record(instance);
    progress->turn = th_game_turn(game);
    progress->seq = th_game_seq(game);
    progress->spaced_seq = th_game_spaced_seq(game);
    progress->free = th_record_free_seats(&instance->record, game);
    progress->paused = th_game_clock(game)->paused;
    progress->deadline = th_clock_deadline(th_game_clock(game));
    progress->alarm = th_game_alarm(game);
    progress->is_charging = th_game_charges_seats(game);
    if (progress->unmarked >= snapshot_interval(game) ||
        instance->unsaved_us >= SNAPSHOT_EVERY_US) {
        snapshot(instance, true);
        progress->unmarked = 0;
    }
    th_append_progress(instance->append, progress, th_game_roster(game)->pending,
                       (size_t)th_game_roster(game)->player_seats / 8 + 1);
    append_seats(instance);
    th_awaited_review(instance);
    if (instance->result_changed)
        append_result(instance);
}

void th_progress_append_alarm(th_instance *instance, int64_t steady_ms)
{
    th_progress *progress = &instance->append->record.progress;

    instance->changed = true;
    th_progress_append(instance);
    progress->alarm.steady_ms = MIN(progress->alarm.steady_ms, steady_ms);
}
