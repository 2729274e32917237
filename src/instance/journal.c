#include "instance/journal.h"

#include "base/check.h"
#include "base/compress.h"
#include "base/hash.h"
#include "base/json.h"
#include "instance/scripts.h"

#include <string.h>

void th_journal_add_input(th_append *append, int64_t number, const th_input *input,
                          const th_outcome *outcome)
{
    g_autoptr(GString) body = g_string_sized_new(200);
    json_auto_t *entry =
        input->type == TH_INPUT_CONFIGURE ? th_scripts_pack(input->configure.entry, append) : NULL;
    th_input stored = *input;

    if (entry)
        stored.configure.entry = entry;
    th_input_write(&stored, body);
    th_append_input(
        append, (th_page){number, th_hash_text(th_outcome_digest(outcome), body->str), body->str});
    for (guint i = 0; i < th_outcome_event_count(outcome); i++) {
        const th_event *event = th_outcome_event(outcome, i);
        th_append_event(append, &event->header, event->audience, event->json);
    }
}

/* A snapshot has the form of an origin, so that a replay takes both alike. */
static GString *write_snapshot(th_append *append, json_t *saved)
{
    GString *body = g_string_new(TH_ORIGIN_PREFIX);

    json_object_set_new(saved, "entry", th_scripts_pack(json_object_get(saved, "entry"), append));
    th_json_append(body, saved);
    th_compress(g_string_append_c(body, '}'));
    return body;
}

void th_journal_add_saved(th_append *append, int64_t number, json_t *saved)
{
    g_autoptr(GString) body = write_snapshot(append, saved);

    th_append_input(append, (th_page){number, th_hash_text(TH_HASH_START, body->str), body->str});
    th_db_put_origin(th_append_db(append), append->key, th_get_integer(saved, "turn"), number);
}

void th_journal_add_origin(th_append *append, int64_t number, const th_game *game)
{
    json_auto_t *saved = th_game_save(game);

    th_journal_add_saved(append, number, saved);
}

void th_journal_add_snapshot(th_append *append, int64_t number, const th_game *game,
                             bool as_waypoint)
{
    json_auto_t *saved = th_game_save(game);
    g_autoptr(GString) body = write_snapshot(append, saved);
    th_page page = {number, th_hash_text(TH_HASH_START, body->str), body->str};

    th_db_put_snapshot(th_append_db_uncounted(append), append->key, page);
    if (as_waypoint)
        th_db_put_waypoint(th_append_db(append), append->key, th_game_turn(game), page);
}

struct th_journal {
    GStringChunk *bodies;
    GArray *pages; /* th_page: the snapshot if there is one, then the inputs */
    guint snapshots;
    guint most;   /* inputs */
    int64_t last; /* the number that the last input should have */
    th_scripts *scripts;
};

static bool copy_page(const th_page *page, void *context)
{
    th_journal *journal = context;
    th_page copy = {page->number, page->digest, g_string_chunk_insert(journal->bodies, page->body)};

    g_array_append_val(journal->pages, copy);
    return th_journal_length(journal) < journal->most;
}

static th_journal *new_journal(th_db *db, int64_t key, guint most)
{
    th_journal *journal = g_new(th_journal, 1);

    *journal = (th_journal){g_string_chunk_new(4096), g_array_new(FALSE, FALSE, sizeof(th_page)),
                            .most = most, .scripts = th_scripts_read(db, key)};
    return journal;
}

th_journal *th_journal_read_part(th_db *db, int64_t key, const th_page *snapshot, int64_t after,
                                 guint most)
{
    th_journal *journal = new_journal(db, key, most);

    if (snapshot)
        copy_page(snapshot, journal);
    journal->snapshots = journal->pages->len;
    th_db_read_inputs(db, key, after, copy_page, journal);
    return journal;
}

th_journal *th_journal_read(th_db *db, const th_record *record, th_journal_start start)
{
    th_journal *journal = new_journal(db, record->key, G_MAXUINT);

    journal->last = record->progress.inputs;
    th_db_read_snapshot(db, record->key, copy_page, journal);
    journal->snapshots = journal->pages->len;
    if (start == TH_FROM_ORIGIN) {
        th_db_read_inputs(db, record->key, 0, copy_page, journal);
        return journal;
    }
    int64_t after = journal->snapshots > 0 ? g_array_index(journal->pages, th_page, 0).number
                                           : th_db_last_origin(db, record->key) - 1;
    th_db_read_inputs(db, record->key, after, copy_page, journal);
    journal->snapshots = MIN(journal->pages->len, 1);
    return journal;
}

void th_journal_free(th_journal *journal)
{
    g_string_chunk_free(journal->bodies);
    g_array_unref(journal->pages);
    th_scripts_free(journal->scripts);
    g_free(journal);
}

int64_t th_journal_length(const th_journal *journal)
{
    return journal->pages->len - journal->snapshots;
}

static bool take_origin(th_replay *r, const th_scripts *scripts, const th_page *page, json_t *body)
{
    g_autoptr(th_check) check = th_check_new(0);
    th_error cause;

    if (th_hash_text(TH_HASH_START, page->body) != page->digest ||
        !th_scripts_unpack(scripts, json_object_get(json_object_get(body, "origin"), "entry")))
        return th_fail(&r->error, TH_CONFLICT,
                       "its snapshot at input %" G_GINT64_FORMAT " is damaged", page->number);
    th_game *game = th_game_load(r->catalog, json_object_get(body, "origin"), TH_FROM_STORE, check);
    if (!th_check_passed(check, TH_CONFLICT, &cause))
        return th_fail(&r->error, TH_CONFLICT, "its snapshot cannot be read: %s", cause.message);
    g_clear_pointer(&r->game, th_game_free);
    r->game = game;
    return true;
}

static bool has_sound_entry(const th_replay *r, const th_scripts *scripts, const th_input *input)
{
    if (input->type != TH_INPUT_CONFIGURE)
        return true;
    g_autoptr(th_check) check = th_check_new(0);
    json_t *entry = (json_t *)input->configure.entry;
    return th_scripts_unpack(scripts, entry) &&
           th_spec_check(r->catalog, entry, TH_FROM_STORE, check);
}

/* Of a converted event, only the header is certain to come out of a replay alike. */
static uint64_t hash_event(const th_replay *r, uint64_t hash, const th_event_header *header,
                           const char *body)
{
    hash = th_hash_number(th_hash_number(hash, header->seq), header->turn);
    return header->seq > r->converted_seq ? th_hash_text(th_hash_number(hash, header->type), body)
                                          : hash;
}

static bool has_digest(const th_outcome *outcome, const th_page *page)
{
    return th_hash_text(th_outcome_digest(outcome), page->body) == page->digest;
}

/* The first release left reals to jansson, which wrote 17 digits up to version 2.14, and writes as
 * few as it can since. This gives the events the spelling that has the digest, if either does. */
static void respell_reals(th_outcome *outcome, const th_page *page)
{
    static const size_t spellings[] = {JSON_REAL_PRECISION(17), 0};

    for (size_t way = 0; way < G_N_ELEMENTS(spellings) && !has_digest(outcome, page); way++) {
        for (guint i = 0; i < th_outcome_event_count(outcome); i++) {
            th_event *event = th_outcome_event(outcome, i);
            json_auto_t *value = json_loads(event->json, 0, NULL);
            g_free(event->json);
            event->json = json_dumps(value, JSON_COMPACT | spellings[way]);
        }
    }
}

static bool take_input(th_replay *r, const th_journal *journal, const th_page *page,
                       const json_t *body)
{
    g_auto(th_outcome) outcome = {0};
    th_error refusal;
    th_input input = {0};
    bool is_input = th_input_read(body, &input);

    input.number = page->number;
    input.is_replayed = true;

    bool accepted = r->game && is_input && has_sound_entry(r, journal->scripts, &input) &&
                    th_game_apply(r->game, &input, &outcome, &refusal);
    if (r->game && th_game_failure(r->game))
        return th_fail(&r->error, TH_CONFLICT,
                       "its rules failed in replaying input %" G_GINT64_FORMAT ": %s", page->number,
                       th_game_failure(r->game));
    bool is_converted = th_hash_text(TH_HASH_START, page->body) == page->digest;
    if (accepted && is_converted)
        r->converted_seq = th_game_seq(r->game);
    else if (accepted && th_game_revision(r->game) == 0)
        respell_reals(&outcome, page);
    if (accepted && outcome.started && th_game_turn(r->game) == r->turn)
        r->turn_began = page->number;
    for (guint i = 0; accepted && i < th_outcome_event_count(&outcome); i++) {
        const th_event *event = th_outcome_event(&outcome, i);
        r->events = hash_event(r, r->events, &event->header, event->json);
    }
    if (r->lenient ||
        (accepted && page->number == r->number + 1 && (is_converted || has_digest(&outcome, page))))
        return true;
    return th_fail(&r->error, TH_CONFLICT,
                   "replaying input %" G_GINT64_FORMAT " disagrees with what was recorded",
                   r->number + 1);
}

static bool take_page(th_replay *r, const th_journal *journal, const th_page *page)
{
    g_autofree char *text = th_uncompress(page->body);
    json_auto_t *body = text ? json_loads(text, 0, NULL) : NULL;
    bool taken = !text || g_str_has_prefix(text, TH_ORIGIN_PREFIX)
                     ? take_origin(r, journal->scripts, page, body)
                     : take_input(r, journal, page, body);

    r->number = page->number;
    return taken;
}

static void look_ahead(th_replay *r, const th_page *page)
{
    json_auto_t *body = json_loads(page->body, 0, NULL);
    th_input input;

    if (th_input_read(body, &input))
        r->next_at = input.at;
}

static bool take_inputs(th_replay *r, const th_journal *journal)
{
    for (guint i = journal->snapshots; i < journal->pages->len; i++) {
        const th_page *page = &g_array_index(journal->pages, th_page, i);
        if (page->number > r->last)
            look_ahead(r, page);
        if (page->number > r->last || (page->number > r->number && !take_page(r, journal, page)) ||
            (r->stops_at_turn && r->turn_began))
            return false;
    }
    return true;
}

bool th_replay_continue(th_replay *replay, const th_journal *journal)
{
    return (journal->snapshots == 0 ||
            take_page(replay, journal, &g_array_index(journal->pages, th_page, 0))) &&
           take_inputs(replay, journal);
}

bool th_journal_require_zone(const th_game *game, th_error *error)
{
    const char *zone = th_game_missing_zone(game);

    return !zone || th_fail(error, TH_CONFLICT, TH_ZONE_FAULT " %s; " TH_ZONE_ADVICE, zone);
}

static th_game *run(const th_journal *journal, th_replay *r, th_journal_start start,
                    th_error *error)
{
    r->last = INT64_MAX;
    if (start == TH_FROM_ORIGIN)
        take_inputs(r, journal);
    else if (journal->snapshots > 0)
        th_replay_continue(r, journal);
    if (r->error.reason == TH_OK && (!r->game || (!r->lenient && r->number != journal->last)))
        th_fail(&r->error, TH_CONFLICT, "part of its journal is missing or cannot be read");
    if (r->game && (r->error.reason != TH_OK || !th_game_is_over(r->game)))
        th_journal_require_zone(r->game, &r->error);
    if (r->error.reason == TH_OK) {
        g_free(th_game_take_trace(r->game));
        return r->game;
    }
    g_clear_pointer(&r->game, th_game_free);
    *error = r->error;
    return NULL;
}

th_game *th_journal_replay(const th_journal *journal, const th_catalog *catalog, th_error *error)
{
    return run(journal, &(th_replay){catalog}, TH_FROM_SNAPSHOT, error);
}

json_t *th_journal_entry(const th_journal *journal)
{
    g_autofree char *text =
        journal->pages->len ? th_uncompress(g_array_index(journal->pages, th_page, 0).body) : NULL;
    json_auto_t *body = text ? json_loads(text, 0, NULL) : NULL;
    json_t *entry = json_object_get(json_object_get(body, "origin"), "entry");

    return th_scripts_unpack(journal->scripts, entry) ? json_incref(entry) : NULL;
}

th_game *th_journal_salvage(const th_journal *journal, const th_catalog *catalog, th_error *error)
{
    th_game *game = NULL;

    for (int attempt = 0; !game && attempt < 4; attempt++)
        game = run(journal, &(th_replay){catalog, .lenient = attempt >= 2},
                   attempt % 2 ? TH_FROM_ORIGIN : TH_FROM_SNAPSHOT, error);
    return game;
}

static bool add_event(const th_line *line, void *replay)
{
    th_replay *r = replay;
    th_event_header header = th_line_header(line);

    r->events = hash_event(r, r->events, &header, line->body);
    return true;
}

bool th_journal_verify(th_db *db, const th_catalog *catalog, const th_record *record,
                       th_error *error)
{
    th_replay r = {catalog};
    g_autoptr(th_journal) journal = th_journal_read(db, record, TH_FROM_ORIGIN);
    g_autoptr(th_game) replayed = run(journal, &r, TH_FROM_ORIGIN, error);
    g_autoptr(th_journal) tail = th_journal_read(db, record, TH_FROM_SNAPSHOT);
    g_autoptr(th_game) loaded = replayed ? th_journal_replay(tail, catalog, error) : NULL;
    th_replay stored = {.converted_seq = r.converted_seq};

    if (!loaded)
        return false;
    th_db_read_lines(db, record->key, TH_EVENTS, 0, add_event, &stored);
    if (stored.events != r.events)
        return th_fail(error, TH_CONFLICT, "its history differs from the events of a replay");

    json_auto_t *first = th_game_save(replayed);
    json_auto_t *second = th_game_save(loaded);
    return json_equal(first, second) ||
           th_fail(error, TH_CONFLICT, "a replay ends in another state than its snapshot");
}
