/* The files of games' views. A game's use of them is a row of script_uses, which goes with it. */
#include "store/sql/sql.h"

char *th_db_get_view(th_db *db, const char *hash)
{
    return th_sql_copy(db, "SELECT body FROM views WHERE hash = ?", hash);
}

bool th_db_has_view(th_db *db, const char *hash)
{
    return th_sql_number(db, "SELECT count(*) FROM views WHERE hash = ?", hash) > 0;
}

void th_db_put_view(th_db *db, const char *hash, const char *body)
{
    th_sql_write(db, "INSERT INTO views VALUES (?, ?) ON CONFLICT DO NOTHING", hash, body);
}

void th_db_use_view(th_db *db, int64_t key, const char *hash)
{
    th_sql_write(db, "INSERT INTO script_uses VALUES (?, ?) ON CONFLICT DO NOTHING", key, hash);
}

/* Another node may be about to use any view, so a shared database keeps them all. */
void th_db_prune_views(th_db *db)
{
    if (db->backend->dialect != TH_SQLITE)
        return;
    th_sql_write(db, "DELETE FROM views WHERE NOT EXISTS (SELECT 1 FROM script_uses WHERE hash = "
                     "views.hash)");
    th_sql_write(db, "DELETE FROM script_uses WHERE game = ?", TH_CONFIG_KEY);
}
