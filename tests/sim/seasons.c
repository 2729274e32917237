#include "seasons.h"

#include "store/seasons.h"

#include <glib.h>

/* Goes back through the seasons. */
typedef struct {
    th_season later;
    bool has_gap;
} chain;

static void follow_chain(const th_season *season, void *context)
{
    chain *c = context;

    c->has_gap |= season->number != c->later.number - 1 || season->ends_ms != c->later.began_ms ||
                  season->began_ms >= season->ends_ms;
    c->later = *season;
}

/* One player's games by season: those in the tables, less those that were scored. */
typedef struct {
    int seasons;
    int64_t *surplus;
} balance;

static void add_standing(const th_standing *s, void *players)
{
    g_array_append_val(players, s->player);
}

static void take_score(const th_score *score, void *context)
{
    balance *b = context;

    if (score->showing < TH_COUNTED_SHOWINGS)
        b->surplus[score->season <= b->seasons ? score->season : 0]--;
}

static bool adds_up(th_db *db, const char *preset, int64_t player, int seasons)
{
    g_autofree int64_t *surplus = g_new0(int64_t, seasons + 1);
    bool is_even = true;

    for (int season = 1; season <= seasons; season++) {
        th_standing s = {preset, player, .season = season % seasons};
        if (th_db_get_standing(db, &s))
            surplus[season] = s.counts[TH_WON] + s.counts[TH_DREW] + s.counts[TH_LOST];
    }
    th_db_list_scores_of(db, player, preset, INT32_MAX, take_score, &(balance){seasons, surplus});
    for (int season = 0; season <= seasons; season++)
        is_even &= surplus[season] == 0;
    return is_even;
}

const char *seasons_audit(th_db *db, const char *preset, int *count)
{
    chain c = {th_db_get_season(db, preset)};
    g_autoptr(GArray) players = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);

    *count = c.later.number;
    th_db_list_old_seasons(db, preset, INT32_MAX, follow_chain, &c);
    if (c.has_gap || c.later.number != 1)
        return "a season is missing, or does not begin when the last one ended";
    for (int season = 0; season < *count; season++)
        th_db_list_standings(db, &(th_standing){preset, .season = season}, false, 0, INT32_MAX,
                             add_standing, players);
    for (guint i = 0; i < players->len; i++) {
        int64_t *player = &g_array_index(players, int64_t, i);
        if (g_hash_table_add(seen, player) && !adds_up(db, preset, *player, *count))
            return "a season's table does not have each of its games once";
    }
    return NULL;
}
