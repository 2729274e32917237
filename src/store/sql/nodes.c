#include "store/nodes.h"

#include "store/sql/sql.h"

#define SKEW "coalesce((SELECT value FROM numbers WHERE name = 'skew'), 0)"
#define NOW "(clock_ms() - " SKEW ")"
#define WEEK_AGO NOW " - 7 * 86400000"
#define IS_LIVING "EXISTS (SELECT 1 FROM nodes WHERE epoch = ?1 AND NOT gone)"

int64_t th_db_clock(th_db *db, int64_t *skew_ms)
{
    g_autoptr(th_rows) rows = th_sql_read(db, "SELECT clock_ms(), " SKEW);
    bool found = th_sql_next(rows);

    *skew_ms = found ? th_sql_integer(rows, 1) : 0;
    return found ? th_sql_integer(rows, 0) : 0;
}

void th_db_change_skew(th_db *db, int64_t from_ms, int64_t to_ms)
{
    th_sql_write(db,
                 "INSERT INTO numbers VALUES ('skew', ?2) ON CONFLICT (name) DO UPDATE SET value = "
                 "?2 WHERE numbers.value = ?1",
                 from_ms, to_ms);
}

void th_db_add_node(th_db *db, const th_stored_node *node, int64_t lease_ms)
{
    th_sql_write(db, "INSERT INTO nodes VALUES (?1, ?2, ?3, " NOW ", " NOW " + ?4, false, ?5)",
                 node->epoch, node->process, node->name, lease_ms, node->about);
    th_sql_write(db, "INSERT INTO writers VALUES (?1, 0, 0, true), (?1, 1, 0, true)", node->epoch);
}

void th_db_renew_node(th_db *db, const th_stored_node *node, int64_t lease_ms)
{
    th_sql_write(db,
                 "UPDATE nodes SET renewed = " NOW ", expires = " NOW
                 " + ?, about = ? WHERE epoch = ? AND NOT gone",
                 lease_ms, node->about, node->epoch);
}

void th_db_list_nodes(th_db *db, th_each_node *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT epoch, process, name, renewed, expires, about "
                        "FROM nodes WHERE NOT gone ORDER BY epoch");

    while (th_sql_next(rows))
        each(&(th_stored_node){th_sql_integer(rows, 0), th_sql_integer(rows, 1),
                               th_sql_string(rows, 2), th_sql_integer(rows, 3),
                               th_sql_integer(rows, 4), th_sql_string(rows, 5)},
             context);
}

void th_db_evict_node(th_db *db, int64_t epoch, bool even_if_leased)
{
    th_sql_write(db, "UPDATE nodes SET gone = true WHERE epoch = ? AND (? OR expires <= " NOW ")",
                 epoch, even_if_leased);
    th_sql_write(db, "UPDATE writers SET open = false WHERE epoch = ?1 AND NOT " IS_LIVING, epoch);
    th_sql_write(db,
                 "UPDATE shards SET node = 0, handed_over = false, alive = coalesce((SELECT "
                 "renewed FROM nodes WHERE epoch = ?1), alive) WHERE node = ?1 AND NOT " IS_LIVING,
                 epoch);
}

#define CONNECTIONS                                                                                \
    "FROM pg_stat_activity WHERE datname = current_database() AND usename = session_user AND "     \
    "application_name LIKE 'turnhost ' || ?::text || ' %'"

bool th_db_is_connected(th_db *db, int64_t process)
{
    return db->backend->dialect != TH_POSTGRES ||
           th_sql_number(db, "SELECT count(*) " CONNECTIONS, process) > 0;
}

void th_db_disconnect(th_db *db, int64_t process)
{
    if (db->backend->dialect == TH_POSTGRES)
        th_sql_write(db, "SELECT pg_terminate_backend(pid) " CONNECTIONS, process);
}

void th_db_list_shards(th_db *db, th_shard shards[TH_SHARDS])
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT shard, node, boot, up_since, downtime, alive, handed_over, last_key FROM shards");

    while (th_sql_next(rows))
        shards[(uint64_t)th_sql_integer(rows, 0) % TH_SHARDS] =
            (th_shard){th_sql_integer(rows, 1),
                       {th_sql_integer(rows, 2), th_sql_integer(rows, 3), th_sql_integer(rows, 4)},
                       th_sql_integer(rows, 5),
                       th_sql_integer(rows, 6),
                       th_sql_integer(rows, 7)};
}

void th_db_count_shard_games(th_db *db, int64_t counts[TH_SHARDS])
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT key % " G_STRINGIFY(TH_SHARDS) ", count(*) FROM games GROUP BY 1");

    while (th_sql_next(rows))
        counts[(uint64_t)th_sql_integer(rows, 0) % TH_SHARDS] = th_sql_integer(rows, 1);
}

void th_db_claim_shard(th_db *db, int shard, const th_shard *seen, int64_t epoch, th_boot boot)
{
    th_sql_write(db,
                 "UPDATE shards SET node = ?1, boot = ?2, up_since = ?3, downtime = ?4 WHERE shard "
                 "= ?5 AND node = 0 AND boot = ?6 AND alive = ?7 AND " IS_LIVING,
                 epoch, boot.number, boot.up_since_ms, boot.downtime_ms, shard, seen->boot.number,
                 seen->alive_ms);
}

void th_db_release_shard(th_db *db, int shard, int64_t epoch, bool is_handed_over)
{
    th_sql_write(db,
                 "UPDATE shards SET node = 0, alive = " NOW
                 ", handed_over = ? WHERE shard = ? AND node = ?",
                 is_handed_over, shard, epoch);
}

char *th_db_get_receipt(th_db *db, int64_t process, int64_t call)
{
    return th_sql_copy(db, "SELECT result FROM receipts WHERE process = ? AND number = ?", process,
                       call);
}

void th_db_put_receipt(th_db *db, int64_t process, int64_t call, const char *result)
{
    th_sql_write(db, "INSERT INTO receipts VALUES (?, ?, ?)", process, call, result);
}

void th_db_drop_receipts(th_db *db, int64_t process, int64_t before_call)
{
    th_sql_write(db, "DELETE FROM receipts WHERE process = ? AND number < ?", process, before_call);
}

int64_t th_db_last_notice(th_db *db)
{
    return th_sql_number(db, "SELECT max(id) FROM notices");
}

int64_t th_db_add_notice(th_db *db, const char *body)
{
    int64_t id = th_db_last_notice(db) + 1;

    th_sql_write(db, "INSERT INTO notices VALUES (?, ?, " NOW ", ?)", id, db->process, body);
    return id;
}

void th_db_list_notices(th_db *db, int64_t after, th_each_notice *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT id, process, body FROM notices WHERE id > ? ORDER BY id LIMIT 10000", after);

    while (th_sql_next(rows))
        each(th_sql_integer(rows, 0), th_sql_integer(rows, 1), th_sql_string(rows, 2), context);
}

void th_db_drop_notices_of(th_db *db, int64_t player)
{
    th_sql_write(db, "DELETE FROM notices WHERE body LIKE '%\"player\":' || ? || ',\"name\"%'",
                 player);
}

void th_db_prune_nodes(th_db *db)
{
    th_sql_write(db, "DELETE FROM notices WHERE at < " WEEK_AGO
                     " AND id < (SELECT max(id) FROM notices)");
    th_sql_write(db, "DELETE FROM nodes WHERE gone AND renewed < " WEEK_AGO);
    th_sql_write(db, "DELETE FROM writers WHERE epoch NOT IN (SELECT epoch FROM nodes)");
    th_sql_write(db, "DELETE FROM receipts WHERE process NOT IN (SELECT process FROM nodes)");
}

/* committed is NOT NULL, so a NULL fails the statement: one is inserted if the row is missing, and
 * set if the row says no. The update locks the row, and so waits for an eviction or makes it wait.
 */
void th_db_fence(th_db *db, int64_t epoch, int writer, int64_t commit)
{
    th_sql_write(db,
                 "INSERT INTO writers VALUES (?1, ?2, (SELECT committed FROM writers WHERE epoch = "
                 "?1 AND writer = ?2), false) ON CONFLICT (epoch, writer) DO UPDATE SET committed "
                 "= CASE WHEN writers.open AND writers.committed = ?3 - 1 THEN ?3 END",
                 epoch, writer, commit);
}

/* It writes also if the commit was made, and so waits until a standby has that too. */
void th_db_close_writer(th_db *db, int64_t epoch, int writer, int64_t commit)
{
    th_sql_write(
        db, "UPDATE writers SET open = (open AND committed = ?) WHERE epoch = ? AND writer = ?",
        commit, epoch, writer);
}

int64_t th_db_last_commit(th_db *db, int64_t epoch, int writer)
{
    return th_sql_number(db, "SELECT committed FROM writers WHERE epoch = ? AND writer = ?", epoch,
                         writer);
}
