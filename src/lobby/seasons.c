#include "lobby/seasons.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "config/seasons.h"
#include "lobby/rating.h"

#include <math.h>

#define STANDINGS_AT_ONCE 100

/* What each adds to the square of a sigma. */
#define VARIANCE_PER_SEASON 6.25
#define VARIANCE_PER_IDLE_PERIOD 1.0

static int64_t count_idle_periods(const th_config *config, const th_score *score, int64_t at_ms)
{
    int64_t period_ms = th_preset_idle_ms(json_object_get(config->presets, score->preset));

    return period_ms && score->at_ms ? MAX(at_ms - score->at_ms, 0) / period_ms : 0;
}

th_skill th_skill_after(const th_config *config, const th_score *score, int season, int64_t at_ms)
{
    th_skill skill = {score->before.mu + score->change.mu,
                      score->before.sigma + score->change.sigma};
    double added = VARIANCE_PER_SEASON * MAX(season - score->season, 0) +
                   VARIANCE_PER_IDLE_PERIOD * (double)count_idle_periods(config, score, at_ms);

    if (added > 0 && skill.sigma < TH_FIRST_SIGMA)
        skill.sigma = fmin(sqrt(skill.sigma * skill.sigma + added), TH_FIRST_SIGMA);
    skill.mu = round(skill.mu * TH_REAL_PARTS) / TH_REAL_PARTS;
    skill.sigma = round(skill.sigma * TH_REAL_PARTS) / TH_REAL_PARTS;
    return skill;
}

/* One without games stays in the present table, as idle, if it has a skill to keep. */
void th_standing_store(th_db *db, const th_config *config, th_standing s, int season, int64_t at_ms)
{
    const json_t *preset = json_object_get(config->presets, s.preset);
    th_score last = {s.player, s.preset, INT64_MAX, .before = {TH_FIRST_MU, TH_FIRST_SIGMA}};
    bool has_score = th_db_find_score_before(db, 0, season, &last);
    bool has_games = s.counts[TH_WON] + s.counts[TH_DREW] + s.counts[TH_LOST] > 0;
    int64_t periods = count_idle_periods(config, &last, at_ms);
    th_skill skill = th_skill_after(config, &last, season, at_ms);
    bool can_change = periods == 0 || skill.sigma < TH_FIRST_SIGMA - 1 / TH_REAL_PARTS;

    s.mu = skill.mu;
    s.sigma = skill.sigma;
    s.rating = th_readable_rating(s.mu, s.sigma);
    s.is_idle = periods > 0 || !has_games;
    s.due_ms = th_preset_idle_ms(preset) && last.at_ms && can_change
                   ? last.at_ms + (periods + 1) * th_preset_idle_ms(preset)
                   : TH_NEVER;
    if (has_games || (has_score && !s.season && th_get_boolean(preset, "rated")))
        th_db_put_standing(db, &s);
    else
        th_db_delete_standing(db, &s);
}

static void keep_standing(const th_standing *standing, void *list)
{
    th_standing copy = *standing;

    copy.preset = th_intern(standing->preset);
    g_array_append_val(list, copy);
}

static GArray *list_due(th_db *db, const char *preset, int64_t at_ms, int limit)
{
    GArray *due = g_array_new(FALSE, FALSE, sizeof(th_standing));

    th_db_list_due_standings(db, preset, at_ms, limit, keep_standing, due);
    return due;
}

static bool age(th_db *db, const th_config *config, const char *preset, int64_t at_ms)
{
    g_autoptr(GArray) due = list_due(db, preset, at_ms, STANDINGS_AT_ONCE);

    for (guint i = 0; i < due->len; i++) {
        th_standing standing = g_array_index(due, th_standing, i);
        th_standing_store(db, config, standing, th_db_get_season(db, standing.preset).number,
                          at_ms);
    }
    return due->len > 0;
}

bool th_seasons_age(th_db *db, const th_config *config, int64_t now_ms)
{
    return age(db, config, NULL, now_ms);
}

/* 0 for a preset on whose table time has no effect. */
static int64_t hash_rules(const json_t *preset)
{
    const json_t *season = json_object_get(preset, "season");
    g_autofree char *text = season ? json_dumps(season, JSON_SORT_KEYS) : NULL;

    if (!season && !th_preset_idle_ms(preset))
        return 0;
    return (int64_t)(th_hash_number(th_hash_text(TH_HASH_START, text), th_preset_idle_ms(preset)) >>
                         1 |
                     1);
}

/* The presets that need work. */
typedef struct {
    const th_config *config;
    int64_t now_ms;
    GHashTable *stored;
    const char *changed, *ended;
} survey;

static void look_at(const th_season *season, void *context)
{
    survey *s = context;
    const char *name = th_intern(season->preset);

    g_hash_table_add(s->stored, (char *)name);
    if (season->rules != hash_rules(json_object_get(s->config->presets, name)))
        s->changed = name;
    if (season->ends_ms <= s->now_ms)
        s->ended = name;
}

static survey look_at_all(th_db *db, const th_config *config, int64_t now_ms)
{
    g_autoptr(GHashTable) stored = g_hash_table_new(g_str_hash, g_str_equal);
    survey s = {config, now_ms, stored};
    const char *name;
    json_t *preset;

    th_db_list_seasons(db, look_at, &s);
    json_object_foreach(config->presets, name, preset) {
        if (!g_hash_table_contains(stored, name) && hash_rules(preset))
            s.changed = name;
    }
    s.stored = NULL;
    return s;
}

/* A season whose end has passed still ends then. */
bool th_seasons_configure(th_db *db, const th_config *config, int64_t now_ms)
{
    const char *name = look_at_all(db, config, now_ms).changed;

    if (!name)
        return false;

    const json_t *preset = json_object_get(config->presets, name);
    th_season season = th_db_get_season(db, name);
    season.rules = hash_rules(preset);
    if (season.ends_ms > now_ms)
        season.ends_ms = th_preset_season_end_ms(preset, now_ms);
    th_db_put_season(db, &season);
    th_db_expire_standings(db, name);
    return true;
}

/* A season in which nothing has been played goes on into the next period. */
bool th_seasons_end(th_db *db, const th_config *config, const char *preset, int64_t at_ms)
{
    const char *name = preset ? preset : look_at_all(db, config, at_ms).ended;
    th_season season = name ? th_db_get_season(db, name) : (th_season){.ends_ms = TH_NEVER};

    if (season.ends_ms > at_ms)
        return false;
    if (age(db, config, name, season.ends_ms - 1))
        return true;
    if (th_db_archive_season(db, &season)) {
        season.number++;
        season.began_ms = season.ends_ms;
    }
    season.ends_ms = th_preset_season_end_ms(json_object_get(config->presets, name), at_ms);
    th_db_put_season(db, &season);
    return true;
}

bool th_seasons_are_due(th_db *db, const th_config *config, int64_t now_ms)
{
    survey s = look_at_all(db, config, now_ms);
    g_autoptr(GArray) due = list_due(db, NULL, now_ms, 1);

    return s.changed || s.ended || due->len > 0;
}
