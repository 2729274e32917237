/* The tables of presets, and players' results. */
#include "base/buffer.h"
#include "base/json.h"
#include "lobby/rating.h"
#include "lobby/scoring.h"
#include "protocol/state.h"
#include "rpc/session.h"

#include <string.h>

#define DEFAULT_PAGE 100
#define DEFAULT_RESULTS 20
#define MAX_PAGE_BYTES (1 << 20)

static bool score(th_call *call)
{
    return th_score_results(call->db) ? th_call_then(call, TH_IN_COMMIT, score)
                                      : th_call_then(call, TH_ON_WORKER, call->sequel);
}

bool th_call_then_scored(th_call *call, th_stage *sequel)
{
    th_db *db = th_call_begin_read(call);
    int64_t id;
    bool has_unscored = th_db_first_unscored(db, &id);

    call->sequel = sequel;
    return th_call_end_read(call, db) &&
           (has_unscored ? th_call_then(call, TH_IN_COMMIT, score) : sequel(call));
}

static bool is_rated(const th_call *call, const char *preset)
{
    return th_get_boolean(json_object_get(call->config->presets, preset), "rated");
}

typedef struct {
    const th_call *call;
    json_t *list;
    bool names_preset; /* rather than the player */

    /* For a preset's table. The rank of its first row depends on earlier pages. */
    int64_t skipped, rank;
    th_standing first, last;
} table;

static bool ties(const th_standing *a, const th_standing *b, bool by_rating)
{
    return by_rating ? a->rating == b->rating : memcmp(a->counts, b->counts, sizeof a->counts) == 0;
}

/* Leaves 0 in the rows that tie with the first. */
static json_int_t rank_next(table *t, const th_standing *s)
{
    size_t before = json_array_size(t->list);

    if (before == 0)
        t->first = *s;
    else if (!ties(s, &t->last, is_rated(t->call, s->preset)))
        t->rank = t->skipped + (int64_t)before + 1;
    t->last = *s;
    return t->rank;
}

static void rank_first(table *t, th_db *db, const char *preset)
{
    t->first.preset = preset;

    int64_t rank =
        1 + (t->skipped ? th_db_count_better(db, &t->first, is_rated(t->call, preset)) : 0);
    for (size_t i = 0;
         i < json_array_size(t->list) && !th_get_integer(json_array_get(t->list, i), "rank"); i++)
        json_object_set_new(json_array_get(t->list, i), "rank", json_integer(rank));
}

static void add_standing(const th_standing *s, void *context)
{
    table *t = context;
    json_t *row =
        json_pack("{ss sI sI sI sI}", t->names_preset ? "preset" : "player",
                  t->names_preset ? s->preset : s->name, "games",
                  (json_int_t)s->counts[TH_WON] + s->counts[TH_DREW] + s->counts[TH_LOST], "wins",
                  (json_int_t)s->counts[TH_WON], "draws", (json_int_t)s->counts[TH_DREW], "losses",
                  (json_int_t)s->counts[TH_LOST]);

    if (!t->names_preset)
        json_object_set_new(row, "rank", json_integer(rank_next(t, s)));
    if (!t->names_preset && s->player == t->call->who->player)
        json_object_set_new(row, "yours", json_true());
    if (is_rated(t->call, s->preset))
        json_object_update_new(row, json_pack("{sf sf sI}", "mu", s->mu, "sigma", s->sigma,
                                              "rating", (json_int_t)s->rating));
    json_array_append_new(t->list, row);
}

/* A config's game, or a preset that is gone, has a table too. */
static bool read_table(th_call *call)
{
    const char *preset = th_get_text(call->params, "preset");
    int64_t skipped = th_get_integer(call->params, "after");
    int limit = (int)th_call_integer(call, "limit", DEFAULT_PAGE);
    json_auto_t *list = json_array();
    table t = {call, list, .skipped = skipped};
    th_db *db = th_call_begin_read(call);

    th_db_list_standings(db, preset, is_rated(call, preset), skipped, limit + 1, add_standing, &t);
    rank_first(&t, db, preset);

    g_autofree char *entry = th_db_get_entry(db, preset, NULL);
    th_call_end_read(call, db);
    if (json_array_size(list) == 0 && skipped == 0 && !entry && !th_call_find_preset(call))
        return false;

    bool has_more = json_array_remove(list, (size_t)limit) == 0;
    return th_reply(call,
                    json_pack("{sO sb so}", "standings", list, "rated", is_rated(call, preset),
                              "next", has_more ? json_integer(skipped + limit) : json_null()));
}

static bool list(th_call *call)
{
    return th_call_then_scored(call, read_table);
}

json_t *th_call_list_standings(th_call *call)
{
    table t = {call, json_array(), true};
    th_db *db = th_call_begin_read(call);

    th_db_list_standings_of(db, call->player.id, add_standing, &t);
    th_call_end_read(call, db);
    return t.list;
}

typedef struct {
    GString *out;
    int64_t left;
    int64_t last, next;
} results_page;

static bool add_result(const th_stored_result *result, void *context)
{
    results_page *page = context;

    if (page->left-- == 0 || page->out->len > MAX_PAGE_BYTES) {
        page->next = page->last;
        return false;
    }
    json_auto_t *entry = th_listed_result(result);
    th_json_append(th_put(page->out, page->last ? "," : ""), entry ? entry : json_null());
    page->last = result->number;
    return true;
}

/* Ends the object that the call's result has begun with "results" and "next": the player's, or
 * those of the call's preset. */
static bool write_results(th_call *call, int64_t player, int64_t default_limit)
{
    results_page page = {th_put(call->result, "\"results\":["),
                         th_call_integer(call, "limit", default_limit), .next = TH_NEVER};
    const char *preset = th_get_text(call->params, "preset");
    int64_t before = th_call_integer(call, "after", INT64_MAX);
    th_db *db = th_call_begin_read(call);

    if (preset)
        th_db_list_results_of_preset(db, preset, player, before, add_result, &page);
    else
        th_db_list_results(db, player, player != call->who->player, before, add_result, &page);
    th_json_append_integer(th_put(page.out, "],\"next\":"), page.next);
    th_put(page.out, "}");
    return th_call_end_read(call, db);
}

static bool list_results(th_call *call)
{
    th_put(call->result, "{");
    return write_results(call, call->who->player, DEFAULT_PAGE);
}

static bool read_page(th_call *call)
{
    const th_player *player = &call->player;
    json_auto_t *head =
        json_pack("{ss sb sb so}", "player", player->name, "guest", !player->password, "yours",
                  player->id == call->who->player, "standings", th_call_list_standings(call));

    th_json_append_members(th_put(call->result, "{"), head);
    th_put(call->result, ",");
    return write_results(call, player->id, DEFAULT_RESULTS);
}

static bool show_player(th_call *call)
{
    return th_call_find_named_player(call) && th_call_then_scored(call, read_page);
}

typedef struct {
    bool is_rated;
    GHashTable *seats; /* player -> seat */
    json_t *list;
} ratings;

static bool note_rated(const th_stored_result *result, void *context)
{
    ((ratings *)context)->is_rated = result->is_rated;
    return false;
}

static void note_seat(int seat, int64_t player, void *context)
{
    g_hash_table_insert(((ratings *)context)->seats, g_memdup2(&player, sizeof player),
                        GINT_TO_POINTER(seat));
}

static void add_rating(const th_score *s, void *context)
{
    const ratings *r = context;
    int seat = GPOINTER_TO_INT(g_hash_table_lookup(r->seats, &s->player));
    json_int_t before = th_readable_rating(s->before.mu, s->before.sigma);
    json_int_t after =
        th_readable_rating(s->before.mu + s->change.mu, s->before.sigma + s->change.sigma);

    if (seat && r->is_rated)
        json_array_append_new(r->list, json_pack("{si sI sI}", "seat", seat, "rating", after,
                                                 "change", after - before));
}

static bool read_ratings(th_call *call)
{
    g_autoptr(GHashTable) seats = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    ratings r = {false, seats, json_array()};
    th_db *db = th_call_begin_read(call);
    int64_t key = th_db_find_game(db, th_get_text(call->params, "game"));

    th_db_read_result(db, key, note_rated, &r);
    th_db_list_result_seats(db, key, note_seat, &r);
    th_db_list_scores(db, key, add_rating, &r);
    th_call_end_read(call, db);
    return th_reply(call, json_pack("{so}", "ratings", r.list));
}

static bool list_ratings(th_call *call)
{
    return th_call_then_scored(call, read_ratings);
}

static bool log_void(th_call *call)
{
    th_call_log_deed(call, "voided the result of", th_get_text(call->params, "game"));
    return th_reply(call, json_pack("{sO sI}", "game", json_object_get(call->params, "game"),
                                    "number", (json_int_t)call->number));
}

static bool void_result(th_call *call)
{
    const char *id = th_get_text(call->params, "game");

    call->number = th_db_void_result(call->db, id, th_get_integer(call->params, "number"));
    return call->number
               ? th_call_then(call, TH_ON_LOOP, log_void)
               : th_call_fail(call, TH_NOT_FOUND, "No game \"%.64s\" has such a result.", id);
}

static bool list_results_by_id(th_call *call)
{
    results_page page = {th_put(call->result, "{\"results\":["), TH_MAX_LISTED_RESULTS};
    th_db *db = th_call_begin_read(call);

    th_db_list_results_by_id(db, th_get_text(call->params, "game"), add_result, &page);
    th_put(page.out, "]}");
    return th_call_end_read(call, db);
}

#define PAGE_OF_A_TABLE                                                                            \
    {                                                                                              \
        {"preset", .max = 256}, {"after", TH_P_INTEGER, true, 0, INT32_MAX},                       \
        {                                                                                          \
            "limit", TH_P_INTEGER, true, 1, 1000                                                   \
        }                                                                                          \
    }

const th_method th_standings_methods[] = {
    {"standings.list", list, .place = TH_ON_WORKER, .params = PAGE_OF_A_TABLE,
     .summary = "A page of a preset's table, the best first."},
    {"admin.standings", list, TH_ADMINS, .place = TH_ON_WORKER, .params = PAGE_OF_A_TABLE,
     .summary = "As standings.list."},
    {"game.results", list_results, .place = TH_ON_WORKER,
     .params = {{"after", TH_P_INTEGER, true}, {"limit", TH_P_INTEGER, true, 1, 1000}},
     .summary = "A page of one's own results."},
    {"standings.results", list_results, .place = TH_ON_WORKER,
     .params = {{"preset", .max = 256},
                {"after", TH_P_INTEGER, true},
                {"limit", TH_P_INTEGER, true, 1, 1000}},
     .summary = "A page of a preset's results."},
    {"game.ratings", list_ratings, .place = TH_ON_WORKER, .params = {{"game", .max = 256}},
     .summary = "What a rated game has done to its players' ratings."},
    {"player.show", show_player, .place = TH_ON_WORKER,
     .params = {{"player"}, {"after", TH_P_INTEGER, true}, {"limit", TH_P_INTEGER, true, 1, 100}},
     .summary = "A player's standings, and a page of their results."},
    {"admin.void", void_result, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"game", .max = 256}, {"number", TH_P_INTEGER, true, 1}},
     .summary = "Takes a result out of the standings."},
    {"admin.results", list_results_by_id, TH_ADMINS, .place = TH_ON_WORKER,
     .params = {{"game", .max = 256}}, .summary = "The results of the games that have had an id."},
    {0},
};
