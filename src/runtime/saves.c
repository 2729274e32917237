#include "runtime/saves.h"

#include "base/check.h"
#include "base/compress.h"
#include "base/json.h"
#include "base/text.h"
#include "runtime/worker.h"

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

void th_save_export(th_instance *instance, GString *out)
{
    const th_record *record = th_instance_record(instance);
    json_auto_t *document =
        json_pack("{si ss so ss* so}", "turnhost_save", SAVE_FORMAT, "game", record->id, "saved_at",
                  th_settings_write(th_time_fields, &instance->now), "password_hash",
                  record->password, "snapshot", th_game_save(instance->game));

    th_json_append(out, document);
}

/* A player that this server does not know is found by name, or else waited for under it. */
static void find_players(const th_instance *instance, json_t *snapshot)
{
    th_db *db = th_batch_begin_read(instance->batch);
    size_t index;
    json_t *seat;

    json_array_foreach(json_object_get(snapshot, "seats"), index, seat) {
        g_auto(th_player) player = {0};
        th_error error;
        if (!th_get_integer(seat, "player") ||
            db->backend->player_by_id(db, th_get_integer(seat, "player"), &player))
            continue;
        g_autofree char *name =
            th_get_text(seat, "name") ? th_name_clean(th_get_text(seat, "name"), &error) : NULL;
        if (name)
            db->backend->player_by_name(db, name, instance->now.wall_ms, &player);
        json_object_set_new(seat, "player", json_integer(player.id));
    }
    th_batch_end_read(instance->batch, db);
}

static bool check_document(const th_instance *instance, json_t *document, th_error *error)
{
    g_autoptr(th_check) check = th_check_new(instance->now.wall_ms);
    int64_t least_seq = th_instance_record(instance)->progress.seq;

    if (th_get_integer(document, "turnhost_save") > SAVE_FORMAT)
        return th_fail(error, TH_INVALID_PARAMS,
                       "This save is from a newer turnhost; this one reads format %d.",
                       SAVE_FORMAT);
    if (!json_object_get(document, "turnhost_save"))
        return th_fail(error, TH_INVALID_PARAMS,
                       "This is not a turnhost save: it has no \"turnhost_save\".");
    if (th_check_settings(check, document_fields, document)) {
        json_t *snapshot = json_object_get(document, "snapshot");
        find_players(instance, snapshot);
        if (th_get_integer(snapshot, "seq") < least_seq)
            json_object_set_new(snapshot, "seq", json_integer(least_seq));
    }
    return th_check_passed(check, TH_INVALID_PARAMS, error);
}

/* The document's game, paused at the moment it was saved; or NULL. */
static th_game *read_game(const th_instance *instance, json_t *document, th_error *error)
{
    g_autoptr(th_check) check = th_check_new(instance->now.wall_ms);
    th_input pause = {TH_INPUT_PAUSE, .on = true};
    g_auto(th_outcome) outcome = {0};

    if (!check_document(instance, document, error))
        return NULL;
    th_check_enter(check, "snapshot");
    th_game *game = th_game_load(instance->batch->context.catalog,
                                 json_object_get(document, "snapshot"), TH_FROM_OUTSIDE, check);
    if (!th_check_passed(check, TH_INVALID_PARAMS, error))
        return NULL;
    th_settings_read(th_time_fields, json_object_get(document, "saved_at"), &pause.at);
    if (th_game_status(game) == TH_RUNNING)
        th_game_apply(game, &pause, &outcome, error);
    return game;
}

bool th_save_import(th_instance *instance, json_t *document, const char *id, const char *by,
                    th_error *error)
{
    g_autoptr(th_game) game = read_game(instance, document, error);

    if (!game)
        return false;
    id = id ? id : th_get_text(document, "game");
    if (!th_is_id(id))
        return th_fail(error, TH_INVALID_PARAMS, "A game's id is " TH_ID_RULE ".");
    if (!th_batch_claim(instance->batch, id))
        return th_fail(error, TH_CONFLICT,
                       "There is a game \"%s\" already; load this one as another.", id);
    th_instance_name(instance, id);
    instance->record.password = g_strdup(th_get_text(document, "password_hash"));
    th_instance_log(instance, TH_INFO, "loaded from a save, at turn %" G_GINT64_FORMAT,
                    th_game_turn(game));
    th_instance_install(instance, g_steal_pointer(&game), "load", by);
    return true;
}

void th_save_keep(th_instance *instance, int64_t owner, const char *name)
{
    g_autoptr(GString) document = g_string_new(NULL);
    th_save save = {owner, name, instance->record.id, th_game_turn(instance->game),
                    instance->now.wall_ms};

    th_save_export(instance, document);
    th_compress(document);
    th_append_edit(instance->append, (th_edit){TH_EDIT_SAVE, .body = document->str, .save = save});
    th_instance_log(instance, TH_INFO, "saved as %s", name);
}

bool th_save_restore(th_instance *instance, json_t *document, const char *keep_as, bool resume,
                     const char *by, th_error *error)
{
    th_game *game = read_game(instance, document, error);
    g_auto(th_outcome) outcome = {0};

    if (!game)
        return false;
    if (keep_as)
        th_save_keep(instance, 0, keep_as);
    th_instance_log(instance, TH_INFO, "put back to a save, at turn %" G_GINT64_FORMAT,
                    th_game_turn(game));
    instance->now = th_time_later(instance->now, th_batch_now(instance->batch));
    if (resume && th_game_status(game) == TH_RUNNING)
        th_game_apply(game, &(th_input){TH_INPUT_PAUSE, instance->now}, &outcome, error);
    th_instance_install(instance, game, "load", by);
    return true;
}

json_t *th_save_read(th_batch *batch, int64_t owner, const char *name, th_error *error)
{
    th_db *db = th_batch_begin_read(batch);
    g_autofree char *body = db->backend->get_save(db, owner, name);

    th_batch_end_read(batch, db);

    g_autofree char *text = body ? th_uncompress(body) : NULL;
    json_t *document = text ? json_loads(text, 0, NULL) : NULL;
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

json_t *th_save_list(th_batch *batch, int64_t owner)
{
    th_db *db = th_batch_begin_read(batch);
    json_t *list = json_array();

    db->backend->list_saves(db, owner, list_save, list);
    th_batch_end_read(batch, db);
    return list;
}
