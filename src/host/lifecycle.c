/* How rooms come into memory, and leave it. */

#include "base/secret.h"
#include "host/internal.h"
#include "host/journal.h"

#include <string.h>

/* Short enough to read out. */
#define ID_RANDOM_BYTES 3
#define MAX_ID_STEM 40

th_room *th_room_shell(th_host *host, int64_t key)
{
    th_room *room = g_hash_table_lookup(host->by_key, &key);

    if (!room) {
        room = g_new0(th_room, 1);
        room->host = host;
        room->record.key = key;
        g_hash_table_insert(host->by_key, &room->record.key, room);
    }
    return room;
}

void th_room_touch(th_room *room)
{
    room->used_ms = room->host->now.steady_ms;
    th_dequeue(&room->host->idle, &room->in_idle);
    if (room->subscriptions.length == 0 && !room->task && !room->waiters.head &&
        !room->in_released.data)
        th_enqueue(&room->host->idle, &room->in_idle, room);
}

static void drop_game(th_room *room)
{
    for (GList *link = room->subscriptions.head; link; link = link->next) {
        th_subscription *subscription = link->data;
        subscription->in_seat = (GList){0};
        subscription->seat = 0;
        subscription->view_hash = 0;
    }
    th_dequeue(&room->host->dirty, &room->in_dirty);
    th_notify_cancel(room);
    g_clear_pointer(&room->game, th_game_free);
    g_clear_pointer(&room->by_seat, g_free);
    g_clear_pointer(&room->stored_seats, g_free);
    room->unsnapped = room->unsnapped_us = 0;
    room->roster_mark = 0;
    room->strain_us = 0;
}

void th_room_forget(th_room *room)
{
    int64_t key = room->record.key;

    drop_game(room);
    if (room->record.id)
        g_hash_table_remove(room->host->by_id, room->record.id);
    th_record_clear(&room->record);
    room->record.key = key;
    th_room_touch(room);
}

void th_room_free(th_room *room)
{
    g_assert(room->subscriptions.length == 0 && !room->task && !room->waiters.head);
    th_dequeue(&room->host->released, &room->in_released);
    th_room_forget(room);
    th_dequeue(&room->host->idle, &room->in_idle);
    g_hash_table_remove(room->host->by_key, &room->record.key);
    g_free(room);
}

void th_room_halt(th_room *room, const char *why)
{
    th_store *store = room->host->world.store;
    g_auto(GStrv) lines = g_strsplit(why, "\n", -1);

    th_room_log(room, TH_ERROR, "halted: %s", lines[0]);
    for (char **line = lines + 1; lines[0] && *line; line++)
        th_room_log(room, TH_ERROR, "%s", *line);
    th_room_log(room, TH_ERROR,
                "\"turnhostctl resume %s\" goes on from what can be read, and \"upgrade\" with a "
                "mended script",
                room->record.id);
    g_free(room->record.fault);
    room->record.fault = g_strdup(why);
    drop_game(room);
    room->record.status = TH_HALTED;
    room->record.progress.free = 0;
    room->record.progress.alarm = room->record.progress.deadline = TH_NO_ALARM;
    th_store_put_game(store, &room->record);
    th_store_put_progress(store, room->record.key, &room->record.progress, NULL, 0);
    th_alarms_set(room->host->alarms, room->record.key, TH_NO_ALARM);
    th_notify_halted(room);
    th_room_post(room, "game_halted");
}

static void adopt(th_room *room, th_game *game)
{
    int count = th_game_roster(game)->count + 1;

    drop_game(room);
    room->game = game;
    room->by_seat = g_new0(GQueue, count);
    room->stored_seats = g_new0(th_stored_seat, count);
    th_game_take_seat_changes(game, NULL);
}

/* Tells the game that nobody could reach it until ago_ms before now. */
static void restart(th_room *room, int64_t ago_ms)
{
    th_host *host = room->host;
    th_input input = {TH_INPUT_RESTART, host->now,
                      .ms = host->world.config->server.restart_grace_ms, .ago_ms = ago_ms};
    th_error error;

    room->record.progress.boot = host->boot;
    th_room_apply(room, &input, &error);
}

void th_room_take_loaded(th_room *room, th_game *game, int64_t replayed)
{
    th_host *host = room->host;

    adopt(room, game);
    room->unsnapped = replayed;
    const th_roster *roster = th_game_roster(game);
    for (int seat = 1; seat <= roster->player_seats; seat++)
        room->stored_seats[seat] = (th_stored_seat){
            roster->seats[seat].player, roster->seats[seat].stand_in, th_seat_is_alive(game, seat)};
    if (room->record.progress.boot != host->boot)
        restart(room, th_host_now(host).steady_ms - host->up_since_ms);
    th_room_reseat(room);
}

th_room *th_room_open_key(th_host *host, int64_t key, th_error *error)
{
    th_room *room = key ? th_room_load(host, key) : NULL;

    if (!room)
        th_fail(error, TH_NOT_FOUND, "That game is gone.");
    return room && th_room_catch_up(room, error) ? room : NULL;
}

static int64_t key_of(th_host *host, const char *id)
{
    const th_room *room = g_hash_table_lookup(host->by_id, id);

    return room ? room->record.key : th_store_game_key(host->world.store, id);
}

th_room *th_room_open(th_host *host, const char *id, th_error *error)
{
    int64_t key = key_of(host, id);
    th_room *room = th_room_open_key(host, key, error);

    /* It may just have ended, and handed its id on. */
    if (room && strcmp(room->record.id, id) != 0)
        room = th_room_open_key(host, key_of(host, id), error);
    if (!key)
        th_fail(error, TH_NOT_FOUND, "There is no game \"%.64s\".", id);
    return room;
}

th_room *th_room_add(th_host *host, const char *id)
{
    int64_t key = th_store_add_game(host->world.store, id);

    /* A spoiled store gives no key. Any unused one will do until the commit drops the room. */
    while (key <= 0 && g_hash_table_contains(host->by_key, &key))
        key--;
    th_room *room = th_room_shell(host, key);
    th_room_touch(room);
    room->record.id = g_strdup(id);
    room->record.status = TH_HALTED;
    room->record.progress.boot = host->boot;
    g_hash_table_replace(host->by_id, room->record.id, room);
    return room;
}

/* Adds to its history that an admin did something. It must be free, but need not have caught up. */
static void note_act(th_room *room, const char *act, const char *by)
{
    json_auto_t *data = json_pack("{ss}", "act", act);
    th_input input;
    th_time now = th_host_now(room->host);
    th_error unused;

    if (th_game_due(room->game, now, &input))
        now = th_game_now(room->game);
    th_room_apply(room, &(th_input){TH_INPUT_NOTE, now, .text = by, .data = data}, &unused);
}

void th_room_delete(th_room *room)
{
    th_notify_deleted(room);
    th_alarms_set(room->host->alarms, room->record.key, TH_NO_ALARM);
    th_store_delete_game(room->host->world.store, room->record.key);
    th_room_forget(room);
}

int64_t th_room_host(const th_room *room)
{
    const th_spec *spec = room->game ? th_game_spec(room->game) : NULL;

    if (!spec || !spec->hosted || room->record.creator)
        return spec && spec->hosted ? room->record.creator : 0;
    const th_seat *first =
        spec->start == TH_START_FULL ? th_roster_first(th_game_roster(room->game)) : NULL;
    return first ? first->player : 0;
}

void th_room_install(th_room *room, th_game *game, const char *act, const char *by)
{
    th_host *host = room->host;

    adopt(room, game);
    th_store_clear_seats(host->world.store, room->record.key);
    th_journal_add_origin(host->world.store, room->record.key, ++room->record.progress.inputs,
                          game);
    room->record.progress.touched_ms = th_host_now(host).wall_ms;
    th_enqueue(&host->dirty, &room->in_dirty, room);
    th_room_write_progress(room);
    if (th_game_status(game) != TH_WAITING || th_game_roster(game)->joined > 0)
        restart(room, 0);
    th_room_reseat(room);
    if (by)
        note_act(room, act, by);
    th_notify_reset(room);
}

void th_room_install_new(th_room *room, const json_t *entry)
{
    g_autofree char *seed = th_secret_new(32);

    th_room_install(room,
                    th_game_new(room->host->world.catalog, entry, seed, th_host_now(room->host)),
                    NULL, NULL);
}

th_room *th_room_create(th_host *host, const char *id, const json_t *entry, const char *password,
                        int64_t creator, const char *admin)
{
    g_autofree char *made = NULL;

    while (!id) {
        g_autofree char *suffix = th_secret_new(ID_RANDOM_BYTES);
        g_free(made);
        made = g_strdup_printf("%.*s-%s", MAX_ID_STEM, th_get_text(entry, "name"), suffix);
        id = th_store_game_key(host->world.store, made) ? NULL : made;
    }
    th_room *room = th_room_add(host, id);
    room->record.password = password ? th_secret_seal(password) : NULL;
    room->record.creator = creator;
    th_room_install_new(room, entry);
    if (admin)
        note_act(room, "create", admin);
    th_room_tidy(room);
    return room;
}

void th_room_rename(th_room *room, const char *id)
{
    g_hash_table_remove(room->host->by_id, room->record.id);
    g_free(room->record.id);
    room->record.id = g_strdup(id);
    g_hash_table_replace(room->host->by_id, room->record.id, room);
    th_store_put_game(room->host->world.store, &room->record);
}

th_game *th_room_game(const th_room *room)
{
    return room->game;
}

const th_record *th_room_record(const th_room *room)
{
    return &room->record;
}
