#include "host/saves.h"

#include "base/check.h"
#include "base/json.h"
#include "base/text.h"
#include "host/internal.h"
#include "store/journal.h"
#include "store/players.h"

/* A released format never changes; a new one gets the next number, and a fixture. */
#define SAVE_FORMAT 1

static const th_setting document_fields[] = {
    {"turnhost_save", TH_INTEGER, .required = true, .min = 1, .max = SAVE_FORMAT},
    {"game", TH_TEXT, .required = true, .min = 1, .max = TH_MAX_ID},
    {"saved_at", TH_GROUP, .required = true, .members = th_time_fields},
    {"password_hash", TH_TEXT, .min = 1, .max = 256},
    {"snapshot", TH_GROUP, .required = true},
    {0},
};

json_t *th_save_export(th_room *room)
{
    th_time now = th_room_catch_up(room);

    return json_pack("{si ss so ss* so}", "turnhost_save", SAVE_FORMAT, "game", room->record.id,
                     "saved_at", th_settings_write(th_time_fields, &now), "password_hash",
                     room->record.password, "snapshot", th_game_save(room->game));
}

/* A player that this server does not know is found by name, or else waited for under it. */
static void find_players(th_host *host, json_t *snapshot)
{
    size_t index;
    json_t *seat;

    json_array_foreach(json_object_get(snapshot, "seats"), index, seat) {
        g_auto(th_player) player = {0};
        th_error error;
        if (!th_get_integer(seat, "player") ||
            th_store_player_by_id(host->world.store, th_get_integer(seat, "player"), &player))
            continue;
        g_autofree char *name =
            th_get_text(seat, "name") ? th_name_clean(th_get_text(seat, "name"), &error) : NULL;
        if (name)
            th_store_player_by_name(host->world.store, name, host->now.wall_ms, &player);
        json_object_set_new(seat, "player", json_integer(player.id));
    }
}

/* The document's game, paused at the moment it was saved, with a seq of at least least_seq. */
static th_game *read_game(th_host *host, json_t *document, int64_t least_seq, th_error *error)
{
    g_autoptr(th_check) check = th_check_new(th_host_now(host).wall_ms);
    th_input pause = {TH_INPUT_PAUSE, .on = true};
    g_auto(th_outcome) outcome = {0};
    th_game *game = NULL;

    if (th_get_integer(document, "turnhost_save") > SAVE_FORMAT) {
        th_fail(error, TH_INVALID_PARAMS,
                "This save is from a newer turnhost; this one reads format %d.", SAVE_FORMAT);
        return NULL;
    }
    if (!json_object_get(document, "turnhost_save")) {
        th_fail(error, TH_INVALID_PARAMS,
                "This is not a turnhost save: it has no \"turnhost_save\".");
        return NULL;
    }
    if (th_check_settings(check, document_fields, document)) {
        json_t *snapshot = json_object_get(document, "snapshot");
        find_players(host, snapshot);
        if (th_get_integer(snapshot, "seq") < least_seq)
            json_object_set_new(snapshot, "seq", json_integer(least_seq));
        th_check_enter(check, "snapshot");
        game = th_game_load(host->world.catalog, snapshot, TH_FROM_OUTSIDE, check);
    }
    if (!th_check_passed(check, TH_INVALID_PARAMS, error))
        return NULL;
    th_settings_read(th_time_fields, json_object_get(document, "saved_at"), &pause.at);
    if (th_game_status(game) == TH_RUNNING)
        th_game_apply(game, &pause, &outcome, error);
    return game;
}

th_room *th_save_import(th_host *host, json_t *document, const char *id, th_error *error)
{
    g_autoptr(th_game) game = read_game(host, document, 0, error);

    if (!game)
        return NULL;
    id = id ? id : th_get_text(document, "game");
    if (!th_is_id(id)) {
        th_fail(error, TH_INVALID_PARAMS, "A game's id is " TH_ID_RULE ".");
        return NULL;
    }
    if (th_store_game_key(host->world.store, id)) {
        th_fail(error, TH_CONFLICT, "There is a game \"%s\" already; load this one as another.",
                id);
        return NULL;
    }
    th_room *room = th_room_add(host, id);
    room->record.password = g_strdup(th_get_text(document, "password_hash"));
    th_room_install(room, g_steal_pointer(&game));
    th_room_log(room, TH_INFO, "loaded from a save, at turn %" G_GINT64_FORMAT,
                th_game_turn(room->game));
    return room;
}

/* document is the room's own export. */
static void keep(th_room *room, int64_t owner, const char *name, const json_t *document)
{
    g_autofree char *body = th_json_text(document);
    th_save save = {owner, name, room->record.id, th_game_turn(room->game),
                    room->host->now.wall_ms};

    th_store_put_save(room->host->world.store, &save, body);
    th_room_log(room, TH_INFO, "saved as %s", name);
}

bool th_save_restore(th_room *room, json_t *document, const char *keep_as, th_error *error)
{
    /* Exporting may run an EOT that has just come due, so the last seq is known only after it. */
    json_auto_t *replaced = keep_as && room->game ? th_save_export(room) : NULL;
    th_game *game =
        read_game(room->host, document,
                  room->game ? th_game_seq(room->game) : room->record.progress.seq, error);

    if (!game)
        return false;
    if (replaced)
        keep(room, 0, keep_as, replaced);
    th_room_log(room, TH_INFO, "put back to a save, at turn %" G_GINT64_FORMAT, th_game_turn(game));
    th_room_install(room, game);
    return true;
}

void th_save_write(th_room *room, int64_t owner, const char *name)
{
    json_auto_t *document = th_save_export(room);

    keep(room, owner, name, document);
}

json_t *th_save_read(th_host *host, int64_t owner, const char *name, th_error *error)
{
    g_autofree char *body = th_store_get_save(host->world.store, owner, name);
    json_t *document = body ? json_loads(body, 0, NULL) : NULL;

    if (!body)
        th_fail(error, TH_NOT_FOUND, "There is no save \"%s\".", name);
    else if (!document)
        th_fail(error, TH_CONFLICT, "The save \"%s\" is damaged.", name);
    return document;
}

static void list_save(const th_save *save, void *list)
{
    json_array_append_new(list,
                          json_pack("{ss ss sI sI}", "name", save->name, "game", save->game, "turn",
                                    (json_int_t)save->turn, "at", (json_int_t)save->at_ms));
}

json_t *th_save_list(th_host *host, int64_t owner)
{
    json_t *list = json_array();

    th_store_list_saves(host->world.store, owner, list_save, list);
    return list;
}
