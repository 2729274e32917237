#include "host/journal.h"

#include "base/check.h"
#include "base/hash.h"
#include "base/json.h"
#include "store/journal.h"

#define ORIGIN_PREFIX "{\"origin\":"

void th_journal_add_input(th_store *store, int64_t key, int64_t number, const th_input *input,
                          const th_outcome *outcome)
{
    g_autoptr(GString) body = g_string_sized_new(200);

    th_input_write(input, body);
    th_store_add_input(
        store, key,
        (th_page){number, th_hash_text(th_outcome_digest(outcome), body->str), body->str});
    for (guint i = 0; i < outcome->events->len; i++) {
        const th_event *event = &g_array_index(outcome->events, th_event, i);
        th_store_add_event(store, key, event->seq, event->audience, event->json);
    }
}

/* A snapshot has the form of an origin, so that a replay takes both alike. */
static th_page make_origin(int64_t number, const th_game *game, GString *body)
{
    json_auto_t *saved = th_game_save(game);

    g_string_assign(body, ORIGIN_PREFIX);
    th_json_append(body, saved);
    g_string_append_c(body, '}');
    return (th_page){number, th_hash_text(TH_HASH_START, body->str), body->str};
}

void th_journal_add_origin(th_store *store, int64_t key, int64_t number, const th_game *game)
{
    g_autoptr(GString) body = g_string_new(NULL);
    th_page page = make_origin(number, game, body);

    th_store_add_input(store, key, page);
    th_store_put_snapshot(store, key, page);
}

void th_journal_snapshot(th_store *store, int64_t key, int64_t number, const th_game *game)
{
    g_autoptr(GString) body = g_string_new(NULL);

    th_store_put_snapshot(store, key, make_origin(number, game, body));
}

typedef struct {
    const th_catalog *catalog;
    bool from_origin, lenient;
    th_game *game;
    int64_t number, inputs; /* the last one's, and how many */
    uint64_t events;        /* a checksum of all that were emitted */
    th_error error;
} replay;

static bool take_origin(replay *r, const th_page *page, json_t *body)
{
    g_autoptr(th_check) check = th_check_new(0);
    th_error cause;

    if (th_hash_text(TH_HASH_START, page->body) != page->digest)
        return th_fail(&r->error, TH_CONFLICT,
                       "its snapshot at input %" G_GINT64_FORMAT " is damaged", page->number);
    th_game *game = th_game_load(r->catalog, json_object_get(body, "origin"), TH_FROM_STORE, check);
    if (!th_check_passed(check, TH_CONFLICT, &cause))
        return th_fail(&r->error, TH_CONFLICT, "its snapshot cannot be read: %s", cause.message);
    g_clear_pointer(&r->game, th_game_free);
    r->game = game;
    return true;
}

/* A damaged input may lack what the RPC layer made sure of. */
static bool is_well_formed(const replay *r, const th_input *input)
{
    if (input->type == TH_INPUT_CONFIGURE) {
        g_autoptr(th_check) check = th_check_new(0);
        return th_spec_check(r->catalog, (json_t *)input->data, TH_FROM_STORE, check);
    }
    if (input->type == TH_INPUT_JOIN || input->type == TH_INPUT_CHAT)
        return input->text != NULL;
    return input->type != TH_INPUT_ACT || json_is_object(input->data);
}

static bool take_input(replay *r, const th_page *page, const json_t *body)
{
    g_auto(th_outcome) outcome = {0};
    th_error refusal;
    th_input input;

    bool accepted = r->game && th_input_read(body, &input) && is_well_formed(r, &input) &&
                    th_game_apply(r->game, &input, &outcome, &refusal);
    r->inputs++;
    for (guint i = 0; accepted && i < outcome.events->len; i++)
        r->events = th_hash_text(r->events, g_array_index(outcome.events, th_event, i).json);
    if (r->lenient || (accepted && page->number == r->number + 1 &&
                       th_hash_text(th_outcome_digest(&outcome), page->body) == page->digest))
        return true;
    return th_fail(&r->error, TH_CONFLICT,
                   "replaying input %" G_GINT64_FORMAT " disagrees with what was recorded",
                   r->number + 1);
}

static bool take_page(const th_page *page, void *context)
{
    replay *r = context;
    json_auto_t *body = json_loads(page->body, 0, NULL);
    bool taken = g_str_has_prefix(page->body, ORIGIN_PREFIX) ? take_origin(r, page, body)
                                                             : take_input(r, page, body);

    r->number = page->number;
    return taken;
}

static th_game *run(th_store *store, const th_record *record, replay *r, th_error *error)
{
    if (!r->from_origin)
        th_store_read_snapshot(store, record->key, take_page, r);
    if (r->error.reason == TH_OK && (r->from_origin || r->game))
        th_store_read_inputs(store, record->key, r->number, take_page, r);
    if (r->error.reason == TH_OK &&
        (!r->game || (!r->lenient && r->number != record->progress.inputs)))
        th_fail(&r->error, TH_CONFLICT, "part of its journal is missing or cannot be read");
    if (r->error.reason == TH_OK)
        return r->game;
    g_clear_pointer(&r->game, th_game_free);
    *error = r->error;
    return NULL;
}

th_game *th_journal_load(th_store *store, const th_catalog *catalog, const th_record *record,
                         int64_t *replayed, th_error *error)
{
    replay r = {.catalog = catalog};
    th_game *game = run(store, record, &r, error);

    *replayed = r.inputs;
    return game;
}

th_game *th_journal_salvage(th_store *store, const th_catalog *catalog, const th_record *record,
                            th_error *error)
{
    th_game *game = NULL;

    for (int attempt = 0; !game && attempt < 4; attempt++) {
        replay r = {.catalog = catalog, .from_origin = attempt % 2, .lenient = attempt >= 2};
        game = run(store, record, &r, error);
    }
    return game;
}

static bool add_event(int64_t seq G_GNUC_UNUSED, const char *body, bool visible G_GNUC_UNUSED,
                      void *checksum)
{
    *(uint64_t *)checksum = th_hash_text(*(uint64_t *)checksum, body);
    return true;
}

bool th_journal_verify(th_store *store, const th_catalog *catalog, const th_record *record,
                       th_error *error)
{
    replay r = {.catalog = catalog, .from_origin = true};
    g_autoptr(th_game) replayed = run(store, record, &r, error);
    int64_t count;
    g_autoptr(th_game) loaded =
        replayed ? th_journal_load(store, catalog, record, &count, error) : NULL;
    uint64_t events = 0;

    if (!loaded)
        return false;
    th_store_read_events(store, record->key, 0, 0, add_event, &events);
    if (events != r.events)
        return th_fail(error, TH_CONFLICT, "its history differs from the events of a replay");

    json_auto_t *first = th_game_save(replayed);
    json_auto_t *second = th_game_save(loaded);
    return json_equal(first, second) ||
           th_fail(error, TH_CONFLICT, "a replay ends in another state than its snapshot");
}
