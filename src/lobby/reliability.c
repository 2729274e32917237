#include "lobby/reliability.h"

#include "store/standings.h"

/* Old games drop out by their age too, or one who is kept out could never get back in. */
#define RECENT_GAMES 20
#define RECENT_DAYS 90
#define LEAST_GAMES 5

/* So that 4 of 5 is 0.8, however each is rounded. */
#define TOLERANCE 1e-9

th_reliability th_reliability_of(th_db *db, int64_t player, int64_t now_ms)
{
    th_reliability r;

    r.games =
        th_db_count_stays(db, player, now_ms - RECENT_DAYS * TH_DAY_MS, RECENT_GAMES, &r.finished);
    r.is_known = r.games >= LEAST_GAMES;
    return r;
}

bool th_reliability_suffices(th_db *db, const json_t *entry, int64_t player, int64_t now_ms,
                             th_error *error)
{
    double least = json_number_value(json_object_get(entry, "min_reliability"));
    th_reliability r = least > 0 ? th_reliability_of(db, player, now_ms) : (th_reliability){0};
    g_auto(th_player) own = {0};

    if (!r.is_known || r.finished + TOLERANCE >= least * r.games)
        return true;
    th_db_player_by_id(db, player, &own);
    return th_forbid(error, "unreliable",
                     "These games need a reliability of %g%%, and %s has played %d of their last "
                     "%d games to the end. A game counts for %d days.",
                     least * 100, own.name ? own.name : "that player", r.finished, r.games,
                     RECENT_DAYS);
}
