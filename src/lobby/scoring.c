#include "lobby/scoring.h"

#include "lobby/rating.h"

#define RESULTS_AT_ONCE 50

th_standing th_standing_of(th_db *db, const char *preset, int64_t player)
{
    th_standing standing = {preset, NULL, player, TH_FIRST_MU, TH_FIRST_SIGMA};

    th_db_get_standing(db, &standing);
    return standing;
}

/* With a sign of -1, takes it away again. */
static void add_score(th_db *db, const th_score *score, const char *name, int sign)
{
    th_standing s = th_standing_of(db, score->preset, score->player);

    s.name = name;
    s.mu += sign * score->mu;
    s.sigma += sign * score->sigma;
    s.rating = th_readable_rating(s.mu, s.sigma);
    s.counts[score->showing] += sign;
    th_db_put_standing(db, &s);
}

/* A result as it is to count. Both lists are by player. */
typedef struct {
    json_t *seats; /* its own, by their numbers as text */
    const char *preset;
    bool is_draw;
    GArray *scores; /* th_score */
    GPtrArray *names;
} placings;

static void add_placing(int seat, int64_t player, void *context)
{
    placings *p = context;
    g_autofree char *number = g_strdup_printf("%d", seat);
    const json_t *own = json_object_get(p->seats, number);
    int rank = (int)th_get_integer(own, "rank");
    th_score score = {player, p->preset, rank, p->is_draw ? TH_DREW : rank == 1 ? TH_WON : TH_LOST};

    if (rank > 0) {
        g_array_append_val(p->scores, score);
        g_ptr_array_add(p->names, (char *)th_get_text(own, "name"));
    }
}

/* A game of one seat is no contest. */
static void read_placings(th_db *db, int64_t key, const json_t *result, placings *p)
{
    size_t index;
    json_t *seat;

    json_array_foreach(json_object_get(result, "seats"), index, seat) {
        g_autofree char *number = g_strdup_printf("%d", (int)th_get_integer(seat, "seat"));
        json_object_set(p->seats, number, seat);
        p->is_draw &= th_get_integer(seat, "rank") == 1;
    }
    if (p->preset && json_object_size(p->seats) > 1)
        th_db_list_result_seats(db, key, add_placing, p);
}

static void rate(th_db *db, GArray *scores)
{
    g_autofree th_rated *players = g_new(th_rated, scores->len);

    for (guint i = 0; i < scores->len; i++) {
        th_score *score = &g_array_index(scores, th_score, i);
        th_standing before = th_standing_of(db, score->preset, score->player);
        players[i] = (th_rated){before.mu, before.sigma, score->rank};
        score->mu = -before.mu;
        score->sigma = -before.sigma;
    }
    th_rate_game(players, scores->len);
    for (guint i = 0; i < scores->len; i++) {
        g_array_index(scores, th_score, i).mu += players[i].mu;
        g_array_index(scores, th_score, i).sigma += players[i].sigma;
    }
}

static void keep_score(const th_score *score, void *scores)
{
    th_score copy = *score;

    copy.preset = g_intern_string(score->preset);
    g_array_append_val(scores, copy);
}

/* A result is stored again when its game is renamed, for one. A player who has been deleted is
 * among the new only. */
static bool is_unchanged(const GArray *old, const GArray *new)
{
    guint found = 0;

    for (guint i = 0; i < new->len &&found < old->len; i++) {
        const th_score *a = &g_array_index(old, th_score, found);
        const th_score *b = &g_array_index(new, th_score, i);
        found += a->player == b->player && a->rank == b->rank && a->showing == b->showing;
    }
    return old->len > 0 && found == old->len;
}

static void score_game(th_db *db, int64_t key)
{
    g_autofree char *preset = NULL;
    bool is_rated = false;
    g_autofree char *body = th_db_get_result(db, key, &preset, &is_rated);
    json_auto_t *result = body ? json_loads(body, 0, NULL) : NULL;
    json_auto_t *seats = json_object();
    g_autoptr(GArray) old = g_array_new(FALSE, FALSE, sizeof(th_score));
    g_autoptr(GArray) new = g_array_new(FALSE, FALSE, sizeof(th_score));
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    read_placings(db, key, result, &(placings){seats, preset, true, new, names});
    th_db_list_scores(db, key, keep_score, old);
    if (is_unchanged(old, new))
        return;
    for (guint i = 0; i < old->len; i++)
        add_score(db, &g_array_index(old, th_score, i), NULL, -1);
    th_db_delete_scores(db, key);
    if (is_rated && new->len > 1)
        rate(db, new);
    for (guint i = 0; i < new->len; i++) {
        add_score(db, &g_array_index(new, th_score, i), names->pdata[i], 1);
        th_db_put_score(db, key, &g_array_index(new, th_score, i));
    }
}

bool th_score_results(th_db *db)
{
    for (int i = 0; i < RESULTS_AT_ONCE; i++) {
        int64_t id;
        int64_t key = th_db_first_unscored(db, &id);
        if (!key)
            return false;
        score_game(db, key);
        th_db_end_unscored(db, id);
    }
    return true;
}
