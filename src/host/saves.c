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

static json_t *begin_document(th_room *room)
{
    th_time now = th_host_now(room->host);

    return json_pack("{si ss so ss*}", "turnhost_save", SAVE_FORMAT, "game", room->record.id,
                     "saved_at", th_settings_write(th_time_fields, &now), "password_hash",
                     room->record.password);
}

static bool write_document(th_game *game, const th_question *question, th_answer *answer)
{
    json_object_set_new(question->params, "snapshot", th_game_save(game));
    th_json_append(answer->text, question->params);
    return true;
}

bool th_save_export(th_room *room, th_answer *answer)
{
    json_auto_t *document = begin_document(room);

    return th_room_ask(room, (th_question){write_document, .params = document}, answer);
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

/* A save on its way into a room. */
typedef struct {
    th_task task;
    const th_catalog *catalog;
    int64_t now_ms;
    json_t *document;
    bool resume;
    char *keep_as; /* the save for the position that it replaces, or NULL */
    json_t *replaced;
    char *by;
    th_game *game;
} restoring;

static bool check_document(th_host *host, json_t *document, int64_t least_seq, th_error *error)
{
    g_autoptr(th_check) check = th_check_new(th_host_now(host).wall_ms);

    if (th_get_integer(document, "turnhost_save") > SAVE_FORMAT)
        return th_fail(error, TH_INVALID_PARAMS,
                       "This save is from a newer turnhost; this one reads format %d.",
                       SAVE_FORMAT);
    if (!json_object_get(document, "turnhost_save"))
        return th_fail(error, TH_INVALID_PARAMS,
                       "This is not a turnhost save: it has no \"turnhost_save\".");
    if (th_check_settings(check, document_fields, document)) {
        json_t *snapshot = json_object_get(document, "snapshot");
        find_players(host, snapshot);
        if (th_get_integer(snapshot, "seq") < least_seq)
            json_object_set_new(snapshot, "seq", json_integer(least_seq));
    }
    return th_check_passed(check, TH_INVALID_PARAMS, error);
}

/* A checked document's game, paused at the moment it was saved. */
static th_game *read_game(const th_catalog *catalog, json_t *document, int64_t now_ms,
                          th_error *error)
{
    g_autoptr(th_check) check = th_check_new(now_ms);
    th_input pause = {TH_INPUT_PAUSE, .on = true};
    g_auto(th_outcome) outcome = {0};

    th_check_enter(check, "snapshot");
    th_game *game =
        th_game_load(catalog, json_object_get(document, "snapshot"), TH_FROM_OUTSIDE, check);
    if (!th_check_passed(check, TH_INVALID_PARAMS, error))
        return NULL;
    th_settings_read(th_time_fields, json_object_get(document, "saved_at"), &pause.at);
    if (th_game_status(game) == TH_RUNNING)
        th_game_apply(game, &pause, &outcome, error);
    return game;
}

th_room *th_save_import(th_host *host, json_t *document, const char *id, const char *by,
                        th_error *error)
{
    g_autoptr(th_game) game =
        check_document(host, document, 0, error)
            ? read_game(host->world.catalog, document, host->now.wall_ms, error)
            : NULL;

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
    th_room_log(room, TH_INFO, "loaded from a save, at turn %" G_GINT64_FORMAT, th_game_turn(game));
    th_room_install(room, g_steal_pointer(&game), "load", by);
    return room;
}

void th_save_keep(th_room *room, int64_t owner, const char *name, const char *document)
{
    th_room_write_progress(room);
    th_save save = {owner, name, room->record.id, room->record.progress.turn,
                    room->host->now.wall_ms};

    th_store_put_save(room->host->world.store, &save, document);
    th_room_log(room, TH_INFO, "saved as %s", name);
}

static void read_save(th_task *task)
{
    restoring *r = (restoring *)task;

    r->game = read_game(r->catalog, r->document, r->now_ms, &task->answer.error);
    task->answer.ok =
        r->game &&
        (!r->replaced ||
         write_document(task->room->game, &(th_question){.params = r->replaced}, &task->answer));
}

static void install_save(th_task *task)
{
    restoring *r = (restoring *)task;
    th_room *room = task->room;

    if (!r->game)
        return;
    if (r->replaced)
        th_save_keep(room, 0, r->keep_as, task->answer.text->str);
    th_room_log(room, TH_INFO, "put back to a save, at turn %" G_GINT64_FORMAT,
                th_game_turn(r->game));
    if (r->resume && th_game_status(r->game) == TH_RUNNING) {
        g_auto(th_outcome) outcome = {0};
        th_game_apply(r->game, &(th_input){TH_INPUT_PAUSE, th_host_now(room->host)}, &outcome,
                      &task->answer.error);
    }
    th_room_install(room, g_steal_pointer(&r->game), "load", r->by);
    g_string_printf(task->answer.text, r->replaced ? "\"%s\"" : "%s",
                    r->replaced ? r->keep_as : "null");
}

static void clear_restoring(th_task *task)
{
    restoring *r = (restoring *)task;

    json_decref(r->document);
    json_decref(r->replaced);
    g_free(r->keep_as);
    g_free(r->by);
    g_clear_pointer(&r->game, th_game_free);
}

bool th_save_restore(th_room *room, json_t *document, const char *keep_as, bool resume,
                     const char *by, th_error *error)
{
    th_host *host = room->host;

    th_room_write_progress(room);
    if (!check_document(host, document, room->record.progress.seq, error))
        return false;
    restoring r = {{read_save, install_save, clear_restoring},
                   host->world.catalog,
                   host->now.wall_ms,
                   json_incref(document),
                   resume,
                   g_strdup(keep_as),
                   keep_as && room->game ? begin_document(room) : NULL,
                   g_strdup(by)};
    return th_task_start(room, g_memdup2(&r, sizeof r), error);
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
