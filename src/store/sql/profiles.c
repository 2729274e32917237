#include "store/profiles.h"

#include "store/sql/sql.h"

/* The older ones return if the games of the newer are put back. */
#define KEPT_PROFILES 5

char *th_db_get_profile(th_db *db, int64_t player, const char *preset)
{
    return th_sql_copy(
        db,
        "SELECT body FROM profiles WHERE player = ? AND preset = ? ORDER BY result DESC LIMIT 1",
        player, preset);
}

void th_db_put_profile(th_db *db, int64_t key, int64_t player, const char *body)
{
    th_sql_write(db,
                 "INSERT INTO profiles SELECT ?2, entry, number, ?3 FROM results WHERE game = ?1 "
                 "AND entry NOTNULL AND EXISTS (SELECT 1 FROM players WHERE id = ?2)",
                 key, player, body);
    th_sql_write(db,
                 "DELETE FROM profiles WHERE player = ?2 AND (preset, result) IN (SELECT preset, "
                 "result FROM profiles WHERE player = ?2 AND preset = (SELECT entry FROM results "
                 "WHERE game = ?1) ORDER BY result DESC LIMIT 100 OFFSET ?3)",
                 key, player, KEPT_PROFILES);
}

void th_db_list_profiles(th_db *db, int64_t player, th_each_text *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT preset, body FROM profiles p WHERE player = ?1 AND result = (SELECT max(result) "
        "FROM profiles WHERE player = ?1 AND preset = p.preset) ORDER BY preset",
        player);

    while (th_sql_next(rows))
        each(th_sql_string(rows, 0), th_sql_string(rows, 1), context);
}
