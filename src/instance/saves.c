#include "instance/saves.h"

#include "base/check.h"
#include "base/compress.h"
#include "base/json.h"
#include "base/text.h"
#include "instance/convert.h"
#include "instance/internal.h"
#include "instance/rewind.h"
#include "instance/view_files.h"

/* A released format never changes; a new one gets the next number, and a fixture. */
#define SAVE_FORMAT 2

static const th_setting document_fields[] = {
    {"turnhost_save", TH_INTEGER, .required = true, .min = 1, .max = SAVE_FORMAT},
    {"game", TH_TEXT, .required = true, .min = 1, .max = TH_MAX_ID},
    {"saved_at", TH_GROUP, .required = true, .members = th_time_fields},
    {"key", TH_INTEGER, .max = TH_MAX_EXACT},
    {"password_hash", TH_TEXT, .min = 1, .max = 256},
    {.name = "names", .type = TH_GROUP},
    {.name = "files", .type = TH_GROUP},
    {"snapshot", TH_GROUP, .required = true},
    {0},
};

/* A save that can outlast its game has the view's files too. */
static json_t *make_document(const th_instance *instance, bool with_files)
{
    const th_record *record = th_instance_record(instance);
    const char *hash = th_get_text(th_game_spec(instance->game)->entry, "files");

    return json_pack("{si ss sI so ss* so so*}", "turnhost_save", SAVE_FORMAT, "game", record->id,
                     "key", (json_int_t)record->key, "saved_at",
                     th_settings_write(th_time_fields, &instance->now), "password_hash",
                     record->password, "snapshot", th_game_save(instance->game), "files",
                     with_files ? th_view_files_read(instance->batch, hash) : NULL);
}

/* For another server, the document says whose name each marker stands for. */
void th_save_export(th_instance *instance, GString *out)
{
    th_namer *namer = &instance->batch->namer;
    json_auto_t *document = make_document(instance, true);
    g_autofree char *text = th_json_text(document);
    json_auto_t *markers = json_object();
    char digits[TH_INTEGER_BYTES];
    size_t index;
    json_t *seat;

    for (th_found_marker m = {.end = text}; th_marker_find(m.end, TH_JSON_TEXT, &m);)
        json_object_set_new(markers, th_integer_text(m.player, digits),
                            json_string(TH_MARKER(m.player)));
    g_autofree char *unnamed = th_json_text(markers);
    g_autofree char *names = th_names_filled(namer, unnamed, TH_JSON_TEXT);
    json_object_set_new(document, "names", json_loads(names, 0, NULL));
    json_array_foreach(json_object_get(json_object_get(document, "snapshot"), "seats"), index,
                       seat) {
        g_autofree char *name = th_names_filled(namer, th_get_text(seat, "name"), TH_PLAIN_TEXT);

        if (th_get_integer(seat, "player"))
            json_object_set_new(seat, "name", json_string(name));
    }
    th_json_append(out, document);
}

/* Keeps the name of a player whom this server has never known. */
static void keep_name(int64_t player, const char *name, void *context)
{
    th_instance *instance = context;
    th_error unused;
    g_autofree char *clean = name ? th_name_clean(name, &unused) : NULL;
    g_autofree char *known =
        th_names_filled(&instance->batch->namer, TH_MARKER(player), TH_PLAIN_TEXT);

    if (player <= 0 || !clean || g_str_equal(clean, TH_FORMER_PLAYER) ||
        !g_str_equal(known, TH_FORMER_PLAYER))
        return;
    th_db_keep_name(th_append_db(instance->append), player, clean);
    th_names_learn(instance->batch->context.names, player, clean);
}

static void take_names(th_instance *instance, json_t *document)
{
    const char *id;
    json_t *name;

    th_convert_save(document, keep_name, instance);
    json_object_foreach(json_object_get(document, "names"), id, name) {
        keep_name(CLAMP(g_ascii_strtoll(id, NULL, 10), 0, TH_MAX_EXACT), json_string_value(name),
                  instance);
    }
}

/* The seat of a player whom this server does not know waits for its code. */
static void find_players(const th_instance *instance, json_t *snapshot)
{
    th_db *db = th_batch_begin_read(instance->batch);
    size_t index;
    json_t *seat;

    json_array_foreach(json_object_get(snapshot, "seats"), index, seat) {
        g_auto(th_player) player = {0};
        if (th_get_integer(seat, "player") &&
            !th_db_player_by_id(db, th_get_integer(seat, "player"), &player))
            json_object_set_new(seat, "player", json_integer(0));
    }
    th_batch_end_read(instance->batch);
}

static bool check_document(th_instance *instance, json_t *document, th_error *error)
{
    g_autoptr(th_check) check = th_check_new(instance->now.wall_ms);

    if (th_get_integer(document, "turnhost_save") > SAVE_FORMAT)
        return th_fail(error, TH_INVALID_PARAMS,
                       "This save is from a newer turnhost; this one reads format %d.",
                       SAVE_FORMAT);
    if (!json_object_get(document, "turnhost_save"))
        return th_fail(error, TH_INVALID_PARAMS,
                       "This is not a turnhost save: it has no \"turnhost_save\".");
    if (th_check_settings(check, document_fields, document)) {
        take_names(instance, document);
        find_players(instance, json_object_get(document, "snapshot"));
    }
    return th_check_passed(check, TH_INVALID_PARAMS, error);
}

/* The document's game and the moment at which it was saved; or NULL. */
static th_game *read_game(th_instance *instance, json_t *document, th_time *saved_at,
                          th_error *error)
{
    g_autoptr(th_check) check = th_check_new(instance->now.wall_ms);
    const json_t *files = json_object_get(document, "files");

    if (!check_document(instance, document, error))
        return NULL;
    th_check_enter(check, "snapshot");
    g_autoptr(th_game) game =
        th_game_load(instance->batch->context.catalog, json_object_get(document, "snapshot"),
                     TH_FROM_OUTSIDE, check);
    if (!th_check_passed(check, TH_INVALID_PARAMS, error))
        return NULL;
    if (files && !th_view_files_take(instance, files,
                                     th_get_text(th_game_spec(game)->entry, "files"), error))
        return NULL;
    th_settings_read(th_time_fields, json_object_get(document, "saved_at"), saved_at);
    return g_steal_pointer(&game);
}

bool th_save_import(th_instance *instance, json_t *document, const char *id, const char *by,
                    th_error *error)
{
    th_time saved_at;
    g_autoptr(th_game) game = read_game(instance, document, &saved_at, error);

    if (!game)
        return false;
    id = id ? id : th_get_text(document, "game");
    if (!th_is_id(id))
        return th_fail(error, TH_INVALID_PARAMS, "A game's id is " TH_ID_RULE ".");
    if (!th_batch_claim(instance->batch, id))
        return th_fail(error, TH_CONFLICT,
                       "There is a game \"%s\" already; load this one as another, with --as.", id);
    th_rewind_stop_clock(game, saved_at, TH_PAUSED_BY_ADMIN);
    th_game_forget_actions(game);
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

    json_auto_t *saved = make_document(instance, owner == 0);
    th_json_append(document, saved);
    th_compress(document);
    th_db_put_save(th_append_db(instance->append), &save, document->str);
    th_instance_log(instance, TH_INFO, "saved as %s", name);
}

typedef struct {
    int64_t seq;
    bool is_undone;
} undone_query;

static void look_for_seq(int64_t first, int64_t last, void *context)
{
    undone_query *query = context;

    query->is_undone |= first <= query->seq && query->seq <= last;
}

/* Whether the save is of another game of this id, or of play that has since been taken back. */
static bool is_foreign(const th_instance *instance, const th_game *saved, const json_t *document)
{
    undone_query query = {th_game_seq(saved)};
    th_db *db = th_batch_begin_read(instance->batch);

    th_db_read_undone(db, instance->key, query.seq - 1, look_for_seq, &query);
    th_batch_end_read(instance->batch);
    return query.is_undone || query.seq > instance->record.progress.seq ||
           th_game_turn(saved) > instance->record.progress.turn ||
           (json_object_get(document, "key") && th_get_integer(document, "key") != instance->key);
}

bool th_save_restore(th_instance *instance, json_t *document, const char *keep_as, int64_t player,
                     const char *by, th_error *error)
{
    th_rewind how = {"load", by, player, .uses_consent = player != 0};
    th_game *game =
        th_rewind_keep_script(instance, read_game(instance, document, &how.at, error), error);

    if (!game)
        return false;
    if (keep_as)
        th_save_keep(instance, 0, keep_as);
    th_instance_log(instance, TH_INFO, "put back to a save, at turn %" G_GINT64_FORMAT,
                    th_game_turn(game));
    how.is_foreign = is_foreign(instance, game, document);
    how.rolls_anew = player && th_roster_has_others(th_game_roster(instance->game), player);
    th_rewind_to(instance, game, how);
    return true;
}

json_t *th_save_read(th_batch *batch, int64_t owner, const char *name, th_error *error)
{
    th_db *db = th_batch_begin_read(batch);
    g_autofree char *body = th_db_get_save(db, owner, name);

    th_batch_end_read(batch);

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

    th_db_list_saves(db, owner, list_save, list);
    th_batch_end_read(batch);
    return list;
}
