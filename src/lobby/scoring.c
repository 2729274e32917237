#include "lobby/scoring.h"

#include "base/text.h"
#include "lobby/rating.h"
#include "lobby/seasons.h"

#include <math.h>
#include <stdlib.h>

#define RESULTS_AT_ONCE 50

th_standing th_standing_of(th_db *db, const char *preset, int64_t player)
{
    th_standing standing = {preset, player, TH_FIRST_MU, TH_FIRST_SIGMA};

    th_db_get_standing(db, &standing);
    return standing;
}

/* With a sign of -1, takes it away again. The score itself must be stored, or gone, by then. */
static void add_score(th_db *db, const th_config *config, const th_score *score, int sign)
{
    th_standing present = th_standing_of(db, score->preset, score->player);
    th_standing own = {score->preset, score->player, .season = score->season};
    int season = th_db_get_season(db, score->preset).number;

    if (score->season < season) {
        th_db_get_standing(db, &own);
        own.counts[score->showing] += sign;
        th_standing_store(db, config, own, score->season,
                          th_db_season_end_ms(db, score->preset, score->season) - 1);
    } else {
        present.counts[score->showing] += sign;
    }
    th_standing_store(db, config, present, season, 0);
}

static bool is_deleted(const char *name)
{
    return g_strcmp0(name, TH_FORMER_PLAYER) == 0;
}

/* A result as it is to count. The scores are by player. */
typedef struct {
    th_score common; /* the preset, the number, the time and the season */
    bool is_rated;
    json_t *seats; /* its own, by their numbers as text */
    GString *showings;
    int unknown;    /* players whom an earlier release has deleted, with their scores */
    GArray *scores; /* th_score */
} placings;

static bool read_result(const th_stored_result *stored, void *context)
{
    placings *p = context;
    json_auto_t *result =
        stored->entry && !stored->is_void ? json_loads(stored->body, 0, NULL) : NULL;
    g_autofree char *showings = th_showings_of(result, stored->showings);
    size_t index;
    json_t *seat;

    p->common = (th_score){.preset = th_intern(stored->entry),
                           .number = stored->number,
                           .at_ms = stored->at_ms,
                           .before = {TH_FIRST_MU, TH_FIRST_SIGMA}};
    p->is_rated = stored->is_rated;
    g_string_assign(p->showings, showings);
    json_array_foreach(json_object_get(result, "seats"), index, seat) {
        g_autofree char *number = g_strdup_printf("%d", (int)th_get_integer(seat, "seat"));
        json_object_set(p->seats, number, seat);
        p->unknown += is_deleted(th_get_text(seat, "name"));
    }
    return false;
}

static void add_placing(int seat, int64_t player, void *context)
{
    placings *p = context;
    g_autofree char *number = g_strdup_printf("%d", seat);
    const json_t *own = json_object_get(p->seats, number);
    th_score score = p->common;

    score.player = player;
    score.rank = (int)th_get_integer(own, "rank");
    score.team = (int)th_get_integer(own, "team");
    score.showing = th_showing_at(p->showings->str, p->showings->len, seat);
    if (!own || score.showing == TH_UNPLACED)
        return;
    p->unknown -= is_deleted(th_get_text(own, "name"));
    g_array_append_val(p->scores, score);
}

static int by_player(const void *first, const void *second)
{
    int64_t a = ((const th_score *)first)->player;
    int64_t b = ((const th_score *)second)->player;

    return (a > b) - (a < b);
}

static const th_score *find_score(const GArray *scores, const th_score *like)
{
    return scores->len > 0 ? bsearch(like, scores->data, scores->len, sizeof *like, by_player)
                           : NULL;
}

/* As it is once stored. */
static double rounded(double real)
{
    return round(real * TH_REAL_PARTS) / TH_REAL_PARTS;
}

static void rate(GArray *scores)
{
    th_score *all = (th_score *)(void *)scores->data;
    g_autofree th_rated *players = g_new(th_rated, scores->len);

    for (guint i = 0; i < scores->len; i++)
        players[i] = (th_rated){all[i].before.mu, all[i].before.sigma, all[i].rank, all[i].team};
    th_rate_game(players, scores->len);
    for (guint i = 0; i < scores->len; i++)
        all[i].change = (th_skill){rounded(players[i].mu - all[i].before.mu),
                                   rounded(players[i].sigma - all[i].before.sigma)};
}

/* A game is a contest only between two players or more. If the skill of one is no longer known, the
 * others keep the changes that they got. */
static void work_out_scores(th_db *db, const th_config *config, int64_t key, placings *p,
                            const GArray *old)
{
    th_db_read_result(db, key, read_result, p);
    p->common.season = th_db_season_at(db, p->common.preset, p->common.at_ms);
    th_db_list_result_seats(db, key, add_placing, p);
    if ((int)p->scores->len + p->unknown < 2)
        g_array_set_size(p->scores, 0);
    for (guint i = 0; i < p->scores->len; i++) {
        th_score *score = &g_array_index(p->scores, th_score, i);
        th_score last = *score;
        if (th_db_find_score_before(db, key, INT_MAX, &last))
            score->before = th_skill_after(config, &last, score->season, score->at_ms);
        if (p->is_rated && find_score(old, score))
            score->change = find_score(old, score)->change;
    }
    if (p->is_rated && p->scores->len > 1 && (p->unknown == 0 || old->len == 0))
        rate(p->scores);
}

static void keep_score(const th_score *score, void *scores)
{
    th_score copy = *score;

    copy.preset = th_intern(score->preset);
    g_array_append_val(scores, copy);
}

static bool is_same_skill(th_skill a, th_skill b)
{
    return rounded(a.mu) == rounded(b.mu) && rounded(a.sigma) == rounded(b.sigma);
}

/* Whether the player's next result starts from the same skill with this score as with the other,
 * which may be NULL. In a rated preset, even a score that changes nothing ends an idle spell. */
static bool leads_to_the_same(const th_config *config, const th_score *score, const th_score *other)
{
    if (other && other->number == score->number)
        return score->at_ms == other->at_ms && is_same_skill(score->before, other->before) &&
               is_same_skill(score->change, other->change);
    return is_same_skill(score->change, (th_skill){0}) &&
           !th_get_boolean(json_object_get(config->presets, score->preset), "rated");
}

static void score_game(th_db *db, const th_config *config, int64_t key)
{
    json_auto_t *seats = json_object();
    g_autoptr(GString) showings = g_string_new(NULL);
    g_autoptr(GArray) old = g_array_new(FALSE, FALSE, sizeof(th_score));
    g_autoptr(GArray) fresh = g_array_new(FALSE, FALSE, sizeof(th_score));

    th_db_list_scores(db, key, keep_score, old);
    work_out_scores(db, config, key,
                    &(placings){.seats = seats, .showings = showings, .scores = fresh}, old);
    th_db_delete_scores(db, key);
    for (guint i = 0; i < old->len; i++) {
        const th_score *score = &g_array_index(old, th_score, i);
        const th_score *other = find_score(fresh, score);
        add_score(db, config, score, -1);
        if ((!other || other->number != score->number) && !leads_to_the_same(config, score, NULL))
            th_db_unscore_next(db, score);
    }
    for (guint i = 0; i < fresh->len; i++) {
        const th_score *score = &g_array_index(fresh, th_score, i);
        th_db_put_score(db, key, score);
        add_score(db, config, score, 1);
        if (!leads_to_the_same(config, score, find_score(old, score)))
            th_db_unscore_next(db, score);
    }
}

static bool note_time(const th_stored_result *stored, void *score)
{
    *(th_score *)score = (th_score){.preset = th_intern(stored->entry), .at_ms = stored->at_ms};
    return false;
}

/* A season that was over before the result came ends first. */
static bool score_next(th_db *db, const th_config *config)
{
    th_score next = {0};
    int64_t id;
    int64_t key = th_db_first_unscored(db, &id);

    if (!key)
        return false;
    th_db_read_result(db, key, note_time, &next);
    if (next.preset && th_seasons_end(db, config, next.preset, next.at_ms))
        return true;
    score_game(db, config, key);
    th_db_end_unscored(db, id);
    return true;
}

bool th_standings_update(th_db *db, const th_config *config, int64_t now_ms)
{
    if (th_seasons_configure(db, config, now_ms))
        return true;
    for (int i = 0; i < RESULTS_AT_ONCE; i++) {
        if (!score_next(db, config))
            return th_seasons_end(db, config, NULL, now_ms) || th_seasons_age(db, config, now_ms);
    }
    return true;
}

bool th_standings_are_due(th_db *db, const th_config *config, int64_t now_ms)
{
    int64_t id;

    return th_db_first_unscored(db, &id) || th_seasons_are_due(db, config, now_ms);
}
