#include "store/sqlite/functions.h"

#include "base/secret.h"
#include "base/text.h"

#define PRUNE_BATCH 200
#define SELECT_PLAYER "SELECT id, name, password, admin, banned FROM players "

static bool next_player(th_db *db, th_rows *rows, th_player *player)
{
    if (!th_sql_next(db, rows))
        return false;
    *player = (th_player){
        sqlite3_column_int64(rows, 0), g_utf8_make_valid(th_sql_string(rows, 1), -1),
        g_strdup(th_sql_text(rows, 2)), sqlite3_column_int(rows, 3), sqlite3_column_int(rows, 4)};
    return true;
}

bool th_sqlite_player_by_id(th_db *db, int64_t id, th_player *player)
{
    g_autoptr(th_rows) rows = th_sql_read(db, SELECT_PLAYER "WHERE id = ?", "l", id);

    return next_player(db, rows, player);
}

bool th_sqlite_player_by_name(th_db *db, const char *name, int64_t now_ms, th_player *player)
{
    g_autofree char *key = th_name_key(name);
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        SELECT_PLAYER "WHERE name_key = ? AND (password NOTNULL OR banned OR "
                      "EXISTS (SELECT 1 FROM tokens WHERE player = id AND expires > ?))",
        "tl", key, now_ms);

    return next_player(db, rows, player);
}

bool th_sqlite_player_by_token(th_db *db, const char *token, int64_t now_ms, th_player *player)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, SELECT_PLAYER "JOIN tokens ON player = id WHERE hash = ? AND expires > ?",
                    "tl", token, now_ms);

    return next_player(db, rows, player);
}

void th_sqlite_put_player(th_db *db, th_player *player)
{
    g_autofree char *key = th_name_key(player->name);

    for (bool taken = !player->id; taken;) {
        g_autofree char *digits = th_secret_new(8);
        player->id = (int64_t)(g_ascii_strtoull(digits, NULL, 16) % TH_MAX_EXACT) + 1;
        taken = th_sql_number(db, "SELECT 1 FROM players WHERE id = ?", "l", player->id);
    }
    th_sql_write(db, "REPLACE INTO players VALUES (?, ?, ?, ?, ?, ?)", "ltttii", player->id,
                 player->name, key, player->password, player->admin, player->banned);
}

void th_sqlite_list_players(th_db *db, const char *after, int limit, th_each_player *each,
                            void *context)
{
    g_autofree char *key = th_name_key(after);
    g_autoptr(th_rows) rows = th_sql_read(
        db, SELECT_PLAYER "WHERE name_key > ? ORDER BY name_key LIMIT ?", "ti", key, limit);

    for (th_player player; next_player(db, rows, &player); th_player_clear(&player))
        each(&player, context);
}

void th_sqlite_put_token(th_db *db, const char *token, int64_t player, int64_t expires_ms)
{
    th_sql_write(
        db,
        "DELETE FROM tokens WHERE hash IN (SELECT hash FROM tokens WHERE player = ? AND hash != ? "
        "ORDER BY expires DESC LIMIT -1 OFFSET ?)",
        "lti", player, token, TH_MAX_TOKENS - 1);
    th_sql_write(db, "REPLACE INTO tokens VALUES (?, ?, ?)", "tll", token, player, expires_ms);
}

static void drop_if_gone(th_db *db, int64_t player)
{
    th_sql_write(db,
                 "DELETE FROM players WHERE id = ? AND password ISNULL AND NOT banned AND "
                 "NOT EXISTS (SELECT 1 FROM tokens WHERE player = id)",
                 "l", player);
}

void th_sqlite_end_token(th_db *db, const char *token)
{
    int64_t player = th_sql_number(db, "SELECT player FROM tokens WHERE hash = ?", "t", token);

    th_sql_write(db, "DELETE FROM tokens WHERE hash = ?", "t", token);
    drop_if_gone(db, player);
}

void th_sqlite_end_tokens(th_db *db, int64_t player, const char *keep)
{
    th_sql_write(db, "DELETE FROM tokens WHERE player = ? AND hash IS NOT ?", "lt", player, keep);
    drop_if_gone(db, player);
}

bool th_sqlite_prune_tokens(th_db *db, int64_t now_ms)
{
    for (int i = 0; i < PRUNE_BATCH; i++) {
        int64_t player =
            th_sql_number(db, "SELECT player FROM tokens WHERE expires <= ? LIMIT 1", "l", now_ms);
        if (!player)
            return false;
        th_sql_write(db, "DELETE FROM tokens WHERE player = ? AND expires <= ?", "ll", player,
                     now_ms);
        drop_if_gone(db, player);
    }
    return true;
}
