#include "lobby/standings.h"

#include "base/json.h"
#include "base/marker.h"
#include "lobby/rating.h"
#include "store/seasons.h"
#include "store/standings.h"

#define MAX_LISTED_SEASONS 1000
#define MAX_GRAPHS 20
#define MAX_GRAPH_POINTS 200

static bool is_rated(const th_config *config, const char *preset)
{
    return th_get_boolean(json_object_get(config->presets, preset), "rated");
}

typedef struct {
    const th_config *config;
    json_t *list;
    bool names_preset; /* rather than the player */

    /* For a preset's table. The rank of its first row depends on earlier pages. */
    int64_t viewer, skipped, rank;
    th_standing first, last;
} table;

static bool ties(const th_standing *a, const th_standing *b, bool by_rating)
{
    return by_rating ? a->rating == b->rating && a->is_idle == b->is_idle
                     : memcmp(a->counts, b->counts, sizeof a->counts) == 0;
}

/* Leaves 0 in the rows that tie with the first. */
static json_int_t rank_next(table *t, const th_standing *s)
{
    size_t before = json_array_size(t->list);

    if (before == 0)
        t->first = *s;
    else if (!ties(s, &t->last, is_rated(t->config, s->preset)))
        t->rank = t->skipped + (int64_t)before + 1;
    t->last = *s;
    return t->rank;
}

static void rank_first(table *t, th_db *db, const char *preset)
{
    t->first.preset = preset;

    int64_t rank =
        1 + (t->skipped ? th_db_count_better(db, &t->first, is_rated(t->config, preset)) : 0);
    for (size_t i = 0;
         i < json_array_size(t->list) && !th_get_integer(json_array_get(t->list, i), "rank"); i++)
        json_object_set_new(json_array_get(t->list, i), "rank", json_integer(rank));
}

static void add_standing(const th_standing *s, void *context)
{
    table *t = context;
    json_t *row =
        json_pack("{ss sI sI sI sI}", t->names_preset ? "preset" : "player",
                  t->names_preset ? s->preset : TH_MARKER(s->player), "games",
                  (json_int_t)s->counts[TH_WON] + s->counts[TH_DREW] + s->counts[TH_LOST], "wins",
                  (json_int_t)s->counts[TH_WON], "draws", (json_int_t)s->counts[TH_DREW], "losses",
                  (json_int_t)s->counts[TH_LOST]);

    if (!t->names_preset)
        json_object_update_new(row, json_pack("{sI ss}", "rank", rank_next(t, s), TH_PROGRAM_KEY,
                                              TH_MARKER(s->player)));
    if (s->player == t->viewer)
        json_object_set_new(row, "yours", json_true());
    if (is_rated(t->config, s->preset))
        json_object_update_new(row, json_pack("{sf sf sI}", "mu", s->mu, "sigma", s->sigma,
                                              "rating", (json_int_t)s->rating));
    if (s->is_idle && is_rated(t->config, s->preset))
        json_object_set_new(row, "idle", json_true());
    if (s->season && t->names_preset)
        json_object_set_new(row, "season", json_integer(s->season));
    json_array_append_new(t->list, row);
}

static void add_season(const th_season *s, void *list)
{
    json_array_append_new(list, json_pack("{si so so}", "season", s->number, "from",
                                          th_json_optional(s->began_ms, 0), "until",
                                          th_json_optional(s->ends_ms, TH_NEVER)));
}

json_t *th_standings_page(th_db *db, const th_config *config, th_standings_query q, th_error *error)
{
    th_season present = th_db_get_season(db, q.preset);
    bool has_seasons = present.number > 1 || present.ends_ms != TH_NEVER;

    if (q.season && !has_seasons) {
        th_fail(error, TH_NOT_FOUND, "That table has no seasons.");
        return NULL;
    }
    if (q.season > present.number) {
        th_fail(error, TH_NOT_FOUND, "That table is in its season %d.", present.number);
        return NULL;
    }

    table t = {config, json_array(), .viewer = q.viewer, .skipped = q.skipped};
    th_db_list_standings(db, &(th_standing){q.preset, .season = q.season % present.number},
                         is_rated(config, q.preset), q.skipped, q.limit + 1, add_standing, &t);
    rank_first(&t, db, q.preset);
    bool has_more = json_array_remove(t.list, (size_t)q.limit) == 0;
    json_t *page = json_pack("{so sb so}", "standings", t.list, "rated", is_rated(config, q.preset),
                             "next", has_more ? json_integer(q.skipped + q.limit) : json_null());
    if (!has_seasons)
        return page;

    json_t *seasons = json_array();
    add_season(&present, seasons);
    th_db_list_old_seasons(db, q.preset, MAX_LISTED_SEASONS, add_season, seasons);
    json_object_update_new(
        page,
        json_pack("{si so}", "season", q.season ? q.season : present.number, "seasons", seasons));
    return page;
}

json_t *th_standings_of_player(th_db *db, const th_config *config, int64_t player, bool are_old)
{
    table t = {config, json_array(), true};

    th_db_list_standings_of(db, player, are_old, add_standing, &t);
    return t.list;
}

static void add_point(const th_score *s, void *points)
{
    json_int_t rating =
        th_readable_rating(s->before.mu + s->change.mu, s->before.sigma + s->change.sigma);

    json_array_insert_new(points, 0,
                          json_pack("{sI sI}", "at", (json_int_t)s->at_ms, "rating", rating));
}

/* Seasons and idleness move a rating after its last game. */
static void add_present(json_t *points, json_int_t rating, int64_t now_ms)
{
    const json_t *last = json_array_get(points, json_array_size(points) - 1);

    if (th_get_integer(last, "rating") != rating || !last)
        json_array_append_new(points,
                              json_pack("{sI sI}", "at", (json_int_t)now_ms, "rating", rating));
}

json_t *th_standings_history(th_db *db, const json_t *standings, int64_t player, int64_t now_ms)
{
    json_t *graphs = json_array();
    size_t index;
    json_t *row;

    json_array_foreach(standings, index, row) {
        if (!json_object_get(row, "rating") || json_array_size(graphs) == MAX_GRAPHS)
            continue;
        json_t *points = json_array();
        th_db_list_scores_of(db, player, th_get_text(row, "preset"), MAX_GRAPH_POINTS, add_point,
                             points);
        add_present(points, th_get_integer(row, "rating"), now_ms);
        json_array_append_new(graphs, json_pack("{sO so}", "preset", json_object_get(row, "preset"),
                                                "ratings", points));
    }
    return graphs;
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

json_t *th_standings_of_game(th_db *db, int64_t key)
{
    g_autoptr(GHashTable) seats = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    ratings r = {false, seats, json_array()};

    th_db_read_result(db, key, note_rated, &r);
    th_db_list_result_seats(db, key, note_seat, &r);
    th_db_list_scores(db, key, add_rating, &r);
    return r.list;
}
