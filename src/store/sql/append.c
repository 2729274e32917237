/* Writing what games do. Nothing here reads, so a commit can be sent in one piece. */
#include "store/moderation.h"
#include "store/nodes.h"
#include "store/sql/sql.h"
#include "store/sql/tables.h"
#include "store/tournaments.h"

static void put_record(th_db *db, const th_append *append)
{
    static const char *insert;
    static const char *update;
    th_value values[TH_MAX_VALUES];
    int count = th_row_values(th_game_columns, TH_OTHER_COLUMNS, &append->record, values);

    values[0].number = append->key;
    th_sql_write_values(db,
                        append->is_new
                            ? th_row_sql(&insert, "INSERT INTO games ({*}) VALUES ({?#})",
                                         th_game_columns, TH_OTHER_COLUMNS)
                            : th_row_sql(&update, "UPDATE games SET {* = ?#} WHERE key = ?1",
                                         th_game_columns, TH_OTHER_COLUMNS),
                        values, count);
    if (append->is_new && db->backend->is_shared)
        th_sql_write(db, "UPDATE shards SET last_key = ?1 WHERE shard = ?2 AND last_key < ?1",
                     append->key, th_shard_of(append->key));
}

/* The game is gone at once, and its logs bit by bit. */
static void delete_game(th_db *db, int64_t key)
{
    if (db->backend->forget_game)
        db->backend->forget_game(db, key);
    th_sql_write(db, "DELETE FROM games WHERE key = ?", key);
    th_sql_write(db, "DELETE FROM snapshots WHERE game = ?", key);
    th_sql_write(db, "DELETE FROM saves WHERE owner = ?", -key);
    th_sql_write(db, "DELETE FROM undone WHERE game = ?", key);
    th_sql_write(db, "DELETE FROM seats WHERE game = ?", key);
    th_sql_write(db, "DELETE FROM invitations WHERE game = ?", key);
    th_sql_write(db, "DELETE FROM script_uses WHERE game = ?", key);
    th_sql_write(db, "UPDATE boards SET places = '' WHERE game = ? AND places ISNULL", key);
    th_db_add_review_of_game(db, key);
    th_sql_write(db, "INSERT INTO deleted VALUES (?) ON CONFLICT DO NOTHING", key);
}

void th_db_append(th_db *db, const th_append *append)
{
    if (append->record.id)
        put_record(db, append);
    if (append->has_progress)
        db->backend->put_progress(db, append);
    th_append_play_back(append, db);
    for (guint i = 0; append->quotas && i < append->quotas->len; i++)
        th_sql_check_quota(db, g_array_index(append->quotas, th_quota, i).player,
                           g_array_index(append->quotas, th_quota, i).most);
    if (append->is_deleted)
        delete_game(db, append->key);
}

bool th_db_purge(th_db *db)
{
    return db->backend->purge(db);
}
