#include "store/lobby.h"

#include "store/sql/sql.h"

/* The wait after an abort doubles with each, unless the last wait has been over for a day. */
#define FIRST_WAIT_MS (15 * TH_SECOND_MS)
#define LONGEST_WAIT_MS TH_DAY_MS
#define FORGIVEN_AFTER_MS TH_DAY_MS

/* Just after a reload, an account's own name may not have been bound to it yet. */
#define SEEKS(joined_names)                                                                        \
    "SELECT seeks.player, id NOTNULL, preset, since, mu, NOT " TH_IS_ACCOUNT ", at + wait, owed, " \
    "coalesce((SELECT " joined_names " FROM listed WHERE player = id), CASE WHEN " TH_IS_ACCOUNT   \
    " AND NOT EXISTS (SELECT 1 FROM listed WHERE name = name_key) THEN name_key END), party, "     \
    "takes_programs, program FROM seeks LEFT JOIN players ON id = seeks.player LEFT JOIN aborts "  \
    "ON aborts.player = seeks.player ORDER BY since, seeks.player"

void th_db_put_seek(th_db *db, const th_seek *seek)
{
    th_sql_write(
        db,
        "INSERT INTO seeks VALUES (?1, ?2, ?3, ?4, ?5, false) ON CONFLICT (player) DO UPDATE SET "
        "preset = ?2, since = ?3, mu = ?4, party = ?5 WHERE seeks.preset != ?2 OR "
        "coalesce(seeks.party, '') != ?5",
        seek->player, seek->preset, seek->since_ms, th_sql_parts(seek->mu),
        seek->party ? seek->party : "");
    th_sql_write(db, "UPDATE seeks SET takes_programs = ?1 WHERE player = ?2", seek->takes_programs,
                 seek->player);
}

char *th_db_sought_preset(th_db *db, int64_t player)
{
    g_autoptr(th_rows) rows = th_sql_read(db, "SELECT preset FROM seeks WHERE player = ?", player);

    return th_sql_next(rows) ? g_strdup(th_sql_string(rows, 0)) : NULL;
}

/* On PostgreSQL the row is locked first, since a game's commit may be taking it. */
bool th_db_end_seek(th_db *db, int64_t player, int64_t latest_ms)
{
    bool exists = th_sql_number(
        db,
        TH_BY_DIALECT(db, "SELECT 1 FROM seeks WHERE player = ? AND since <= ?",
                      "SELECT 1 FROM seeks WHERE player = ? AND since <= ? FOR UPDATE"),
        player, latest_ms);

    if (exists)
        th_sql_write(db, "DELETE FROM seeks WHERE player = ?", player);
    return exists;
}

void th_db_take_seek(th_db *db, int64_t player, int64_t since_ms)
{
    th_sql_write(db, "UPDATE aborts SET owed = false WHERE player = ? AND owed", player);
    th_sql_write(db,
                 TH_BY_DIALECT(
                     db,
                     "SELECT clash_unless(count(*) = 1) FROM seeks WHERE player = ? AND since <= ?",
                     "WITH taken AS (DELETE FROM seeks WHERE player = ? AND since <= ? RETURNING "
                     "1) SELECT clash_unless(count(*) = 1) FROM taken"),
                 player, since_ms);
    th_sql_write(db, "DELETE FROM seeks WHERE player = ?", player);
}

void th_db_list_seeks(th_db *db, th_each_seek *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, TH_BY_DIALECT(db, SEEKS("group_concat(name, char(10))"),
                                      SEEKS("string_agg(name, chr(10))")));

    while (th_sql_next(rows))
        each(&(th_seek){th_sql_integer(rows, 0), th_sql_integer(rows, 1) != 0,
                        th_sql_string(rows, 2), th_sql_integer(rows, 3), th_sql_real(rows, 4),
                        th_sql_string(rows, 9), th_sql_integer(rows, 10) != 0,
                        th_sql_integer(rows, 5) != 0, th_sql_integer(rows, 11) != 0,
                        .held_until_ms = th_sql_integer(rows, 6),
                        .goes_first = th_sql_integer(rows, 7) != 0,
                        .listed_as = th_sql_string(rows, 8)},
             context);
}

void th_db_put_abort(th_db *db, int64_t player, bool is_cause, int64_t now_ms)
{
    if (is_cause)
        th_sql_write(db,
                     "INSERT INTO aborts VALUES (?1, ?2, ?3, false) ON CONFLICT (player) DO UPDATE "
                     "SET at = ?2, owed = false, wait = CASE WHEN aborts.at + aborts.wait < ?4 "
                     "THEN ?3 WHEN aborts.wait * 2 > ?5 THEN ?5 ELSE aborts.wait * 2 END",
                     player, now_ms, (int64_t)FIRST_WAIT_MS, now_ms - FORGIVEN_AFTER_MS,
                     (int64_t)LONGEST_WAIT_MS);
    else
        th_sql_write(db,
                     "INSERT INTO aborts VALUES (?, 0, 0, true) ON CONFLICT (player) DO UPDATE SET "
                     "owed = true",
                     player);
}

int64_t th_db_held_until_ms(th_db *db, int64_t player)
{
    return th_sql_number(db, "SELECT at + wait FROM aborts WHERE player = ?", player);
}

void th_db_prune_aborts(th_db *db, int64_t now_ms)
{
    th_sql_write(db,
                 "DELETE FROM aborts WHERE NOT owed AND at + wait < ? OR NOT EXISTS (SELECT 1 FROM "
                 "players WHERE id = player)",
                 now_ms - FORGIVEN_AFTER_MS);
}

void th_db_list_blocks_of_seekers(th_db *db, th_each_block *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT blocks.player, blocked FROM seeks CROSS JOIN blocks WHERE blocks.player = "
            "seeks.player AND EXISTS (SELECT 1 FROM seeks other WHERE other.player = blocked)");

    while (th_sql_next(rows))
        each(th_sql_integer(rows, 0), th_sql_integer(rows, 1), context);
}

void th_db_set_block(th_db *db, int64_t player, int64_t blocked, bool on)
{
    th_sql_write(db,
                 on ? "INSERT INTO blocks VALUES (?, ?) ON CONFLICT DO NOTHING"
                    : "DELETE FROM blocks WHERE player = ? AND blocked = ?",
                 player, blocked);
}

bool th_db_has_blocked(th_db *db, int64_t player, int64_t blocked)
{
    return th_sql_number(db, "SELECT 1 FROM blocks WHERE player = ? AND blocked = ?", player,
                         blocked);
}

void th_db_list_blocked(th_db *db, int64_t player, th_each_text *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT name FROM blocks JOIN players ON id = blocked WHERE player = ? ORDER BY name_key",
        player);

    while (th_sql_next(rows))
        each(th_sql_string(rows, 0), NULL, context);
}

bool th_db_is_blocked_in(th_db *db, int64_t key, int64_t player)
{
    return th_sql_number(
        db,
        "SELECT 1 FROM blocks b WHERE blocked = ?2 AND EXISTS (SELECT 1 FROM seats "
        "s WHERE s.player = b.player AND game = ?1 AND seat > 0) LIMIT 1",
        key, player);
}

bool th_db_may_meet_again(th_db *db, int64_t key)
{
    return !th_sql_number(
        db,
        "SELECT 1 FROM seats s WHERE game = ?1 AND seat > 0 AND (NOT EXISTS (SELECT 1 FROM players "
        "WHERE id = s.player AND NOT banned) OR EXISTS (SELECT 1 FROM blocks b JOIN seats o ON "
        "o.player = blocked WHERE b.player = s.player AND o.game = ?1 AND o.seat > 0)) LIMIT 1",
        key);
}

char *th_db_listed_as(th_db *db, int64_t player)
{
    return th_sql_copy(
        db,
        TH_BY_DIALECT(db, "SELECT group_concat(name, char(10)) FROM listed WHERE player = ?",
                      "SELECT string_agg(name, chr(10)) FROM listed WHERE player = ?"),
        player);
}

void th_db_set_listed_names(th_db *db, GHashTable *keys)
{
    g_autoptr(GHashTable) stored = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    th_rows *rows = th_sql_read(db, "SELECT name FROM listed");
    GHashTableIter each;
    void *key;

    while (th_sql_next(rows))
        g_hash_table_add(stored, g_strdup(th_sql_string(rows, 0)));
    g_clear_pointer(&rows, th_rows_release);
    for (g_hash_table_iter_init(&each, keys); g_hash_table_iter_next(&each, &key, NULL);) {
        if (!g_hash_table_remove(stored, key))
            th_sql_write(db,
                         "INSERT INTO listed VALUES (?1, coalesce((SELECT id FROM players WHERE "
                         "name_key = ?1 AND " TH_IS_ACCOUNT "), 0))",
                         (char *)key);
    }
    for (g_hash_table_iter_init(&each, stored); g_hash_table_iter_next(&each, &key, NULL);)
        th_sql_write(db, "DELETE FROM listed WHERE name = ?", (char *)key);
}
