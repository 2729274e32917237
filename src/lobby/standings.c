#include "lobby/standings.h"

#include "base/marker.h"
#include "lobby/rating.h"
#include "store/standings.h"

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
    return by_rating ? a->rating == b->rating : memcmp(a->counts, b->counts, sizeof a->counts) == 0;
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
        json_object_set_new(row, "rank", json_integer(rank_next(t, s)));
    if (s->player == t->viewer)
        json_object_set_new(row, "yours", json_true());
    if (is_rated(t->config, s->preset))
        json_object_update_new(row, json_pack("{sf sf sI}", "mu", s->mu, "sigma", s->sigma,
                                              "rating", (json_int_t)s->rating));
    json_array_append_new(t->list, row);
}

json_t *th_standings_page(th_db *db, const th_config *config, const char *preset, int64_t viewer,
                          int64_t skipped, int limit)
{
    table t = {config, json_array(), .viewer = viewer, .skipped = skipped};

    th_db_list_standings(db, preset, is_rated(config, preset), skipped, limit + 1, add_standing,
                         &t);
    rank_first(&t, db, preset);
    bool has_more = json_array_remove(t.list, (size_t)limit) == 0;
    return json_pack("{so sb so}", "standings", t.list, "rated", is_rated(config, preset), "next",
                     has_more ? json_integer(skipped + limit) : json_null());
}

json_t *th_standings_of_player(th_db *db, const th_config *config, int64_t player)
{
    table t = {config, json_array(), true};

    th_db_list_standings_of(db, player, add_standing, &t);
    return t.list;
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
