#include "store/sql/sql.h"

#include "base/lookalike.h"
#include "base/secret.h"
#include "base/text.h"
#include "store/moderation.h"
#include "store/push.h"
#include "store/sql/tables.h"

#define PRUNE_BATCH 200
/* Declares rows, for the players that the rest of a statement and its arguments select. */
#define SELECT_PLAYERS(rest, ...)                                                                  \
    static const char *sql;                                                                        \
    g_autoptr(th_rows) rows = th_sql_read(                                                         \
        db, th_row_sql(&sql, "SELECT {*} FROM players " rest, th_player_columns, TH_ALL_COLUMNS),  \
        __VA_ARGS__)

#define IS_THERE                                                                                   \
    "(" TH_IS_ACCOUNT                                                                              \
    " OR banned OR EXISTS (SELECT 1 FROM tokens WHERE player = id AND expires > "                  \
    "?1))"

static bool next_player(th_rows *rows, th_player *player)
{
    if (!th_sql_next(rows))
        return false;
    th_row_read(th_player_columns, rows, player);
    player->name = player->name ? player->name : g_strdup("");
    return true;
}

bool th_db_player_by_id(th_db *db, int64_t id, th_player *player)
{
    SELECT_PLAYERS("WHERE id = ?", id);

    return next_player(rows, player);
}

bool th_db_player_by_name(th_db *db, const char *name, int64_t now_ms, th_player *player)
{
    g_autofree char *key = th_name_key(name);
    SELECT_PLAYERS("WHERE name_key = ?2 AND " IS_THERE, now_ms, key);

    return next_player(rows, player);
}

bool th_db_player_by_lookalike(th_db *db, const char *name, int64_t except, int64_t now_ms,
                               th_player *player)
{
    g_auto(th_skeletons) s = th_skeletons_of(name);
    SELECT_PLAYERS("WHERE (skeleton = ?2 OR folded_skeleton = ?3 OR "
                   "capitals_skeleton = ?4) AND id != ?5 AND " IS_THERE,
                   now_ms, s.written, s.folded, s.exact, except);

    return next_player(rows, player);
}

static void index_name(th_db *db, const th_player *player)
{
    g_auto(th_skeletons) s = th_skeletons_of(player->name);

    th_sql_write(db,
                 "UPDATE players SET skeleton = ?, folded_skeleton = ?, capitals_skeleton = ?, "
                 "skeleton_version = ? WHERE id = ?",
                 s.written, s.folded, s.capitals, th_skeletons_version(), player->id);
}

/* With != neither database would use the index. */
static int64_t find_unindexed(th_db *db)
{
    return th_sql_number(db,
                         "SELECT id FROM players WHERE skeleton_version < ?1 UNION ALL SELECT id "
                         "FROM players WHERE skeleton_version > ?1 LIMIT 1",
                         th_skeletons_version());
}

bool th_db_index_names(th_db *db)
{
    for (int i = 0; i < PRUNE_BATCH; i++) {
        g_auto(th_player) player = {0};
        if (!th_db_player_by_id(db, find_unindexed(db), &player))
            return false;
        index_name(db, &player);
    }
    return true;
}

bool th_db_player_by_unsubscribe(th_db *db, const char *code, th_player *player)
{
    SELECT_PLAYERS("WHERE unsubscribe = ?", code);

    return next_player(rows, player);
}

void th_db_list_players_by_email(th_db *db, const char *email, th_each_player *each, void *context)
{
    SELECT_PLAYERS("WHERE email NOTNULL AND lower(email) = lower(?) ORDER BY name_key LIMIT 10",
                   email);

    for (th_player player; next_player(rows, &player); th_player_clear(&player))
        each(&player, context);
}

bool th_db_player_by_token(th_db *db, const char *token, int64_t now_ms, th_player *player)
{
    SELECT_PLAYERS("JOIN tokens ON player = id WHERE hash = ? AND expires > ?", token, now_ms);

    return next_player(rows, player);
}

/* Their name stays if a game has it. */
static void drop(th_db *db, int64_t guest)
{
    th_sql_write(
        db,
        "INSERT INTO departed SELECT id, name FROM players WHERE id = ?1 AND (EXISTS (SELECT 1 "
        "FROM seats WHERE player = ?1) OR EXISTS (SELECT 1 FROM result_seats WHERE player = ?1) OR "
        "EXISTS (SELECT 1 FROM chat WHERE author = ?1)) ON CONFLICT DO NOTHING",
        guest);
    th_sql_write(db, "DELETE FROM players WHERE id = ?", guest);
    th_sql_write(db, "DELETE FROM profiles WHERE player = ?", guest);
    th_db_add_updates(db, guest, TH_UPDATE_ACCESS);
}

static void put_row(th_db *db, const th_player *player, const char *key)
{
    static const char *sql;
    th_value values[TH_MAX_VALUES];
    int count = th_row_values(th_player_columns, TH_ALL_COLUMNS, player, values);

    values[count++] = th_text_value(key);
    th_sql_write_values(
        db,
        th_row_sql(&sql,
                   "INSERT INTO players ({*}, name_key) VALUES ({?}, ?) ON CONFLICT (id) DO UPDATE "
                   "SET {* = excluded.*}, name_key = excluded.name_key",
                   th_player_columns, TH_ALL_COLUMNS),
        values, count);
}

void th_db_put_player(th_db *db, th_player *player)
{
    g_autofree char *key = th_name_key(player->name);

    for (bool taken = !player->id; taken;) {
        player->id = th_secret_number();
        taken = th_sql_number(db, "SELECT 1 FROM players WHERE id = ?", player->id);
    }

    int64_t gone =
        th_sql_number(db, "SELECT id FROM players WHERE name_key = ? AND id != ?", key, player->id);
    if (gone)
        drop(db, gone);
    put_row(db, player, key);
    if (!th_player_is_guest(player))
        th_sql_write(db, "UPDATE listed SET player = ? WHERE name = ? AND player = 0", player->id,
                     key);
    index_name(db, player);
}

void th_db_keep_name(th_db *db, int64_t player, const char *name)
{
    th_sql_write(db,
                 "INSERT INTO departed SELECT ?1, ?2 WHERE NOT EXISTS (SELECT 1 FROM players WHERE "
                 "id = ?1) ON CONFLICT DO NOTHING",
                 player, name);
}

#define NAMES(among)                                                                               \
    "SELECT id, name, false FROM departed WHERE id " among                                         \
    " UNION ALL SELECT id, name, program FROM players WHERE id " among

void th_db_read_names(th_db *db, const GArray *players, th_each_known *each, void *context)
{
    g_autoptr(GString) ids = g_string_new(NULL);

    for (guint i = 0; i < players->len; i++)
        g_string_append_printf(ids, "%s%" G_GINT64_FORMAT, i ? "," : "",
                               g_array_index(players, int64_t, i));
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    TH_BY_DIALECT(db, NAMES("IN (SELECT value FROM json_each('[' || ?1 || ']'))"),
                                  NAMES("= ANY (string_to_array(?1, ',')::bigint[])")),
                    ids->str);
    while (th_sql_next(rows)) {
        g_autofree char *name = g_utf8_make_valid(th_sql_string(rows, 1), -1);
        each(th_sql_integer(rows, 0), name, th_sql_integer(rows, 2) != 0, context);
    }
}

void th_db_list_players(th_db *db, const char *after, int limit, th_each_player *each,
                        void *context)
{
    g_autofree char *key = th_name_key(after);
    SELECT_PLAYERS("WHERE name_key > ? ORDER BY name_key LIMIT ?", key, limit);

    for (th_player player; next_player(rows, &player); th_player_clear(&player))
        each(&player, context);
}

void th_db_put_token(th_db *db, const char *token, int64_t player, int64_t expires_ms)
{
    th_sql_write(db,
                 "DELETE FROM tokens WHERE player = ?1 AND hash != ?2 AND hash NOT IN (SELECT hash "
                 "FROM tokens WHERE player = ?1 AND hash != ?2 ORDER BY expires DESC LIMIT ?3)",
                 player, token, TH_MAX_TOKENS - 1);
    th_sql_write(db,
                 "INSERT INTO tokens VALUES (?1, ?2, ?3) ON CONFLICT (hash) DO UPDATE SET player = "
                 "?2, expires = ?3",
                 token, player, expires_ms);
}

/* For a player who has lost a token. */
static void drop_if_gone(th_db *db, int64_t player)
{
    th_db_prune_devices(db, player);
    if (th_sql_number(db,
                      "SELECT 1 FROM players WHERE id = ? AND NOT " TH_IS_ACCOUNT
                      " AND NOT banned AND "
                      "NOT EXISTS (SELECT 1 FROM tokens WHERE player = id)",
                      player))
        drop(db, player);
}

void th_db_end_token(th_db *db, const char *token)
{
    int64_t player = th_sql_number(db, "SELECT player FROM tokens WHERE hash = ?", token);

    th_sql_write(db, "DELETE FROM tokens WHERE hash = ?", token);
    drop_if_gone(db, player);
}

void th_db_end_tokens(th_db *db, int64_t player, const char *keep)
{
    th_sql_write(db, "DELETE FROM tokens WHERE player = ? AND hash != ?", player, keep ? keep : "");
    drop_if_gone(db, player);
}

bool th_db_prune_tokens(th_db *db, int64_t now_ms)
{
    for (int i = 0; i < PRUNE_BATCH; i++) {
        int64_t player =
            th_sql_number(db, "SELECT player FROM tokens WHERE expires <= ? LIMIT 1", now_ms);
        if (!player)
            return false;
        th_sql_write(db, "DELETE FROM tokens WHERE player = ? AND expires <= ?", player, now_ms);
        drop_if_gone(db, player);
    }
    return true;
}
