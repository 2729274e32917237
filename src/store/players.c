#include "store/players.h"

#include "base/secret.h"
#include "base/text.h"
#include "store/internal.h"

#define PRUNE_BATCH 200
#define SELECT_PLAYER "SELECT id, name, password, admin, banned FROM players "

void th_player_clear(th_player *player)
{
    g_free(player->name);
    g_free(player->password);
    *player = (th_player){0};
}

static bool next_player(th_store *store, th_rows *rows, th_player *player)
{
    if (!th_sql_next(store, rows))
        return false;
    *player = (th_player){
        sqlite3_column_int64(rows, 0), g_utf8_make_valid(th_sql_string(rows, 1), -1),
        g_strdup(th_sql_text(rows, 2)), sqlite3_column_int(rows, 3), sqlite3_column_int(rows, 4)};
    return true;
}

bool th_store_player_by_id(th_store *store, int64_t id, th_player *player)
{
    g_autoptr(th_rows) rows = th_sql_read(store, SELECT_PLAYER "WHERE id = ?", "l", id);

    return next_player(store, rows, player);
}

bool th_store_player_by_name(th_store *store, const char *name, int64_t now_ms, th_player *player)
{
    g_autofree char *key = th_name_key(name);
    g_autoptr(th_rows) rows = th_sql_read(
        store,
        SELECT_PLAYER "WHERE name_key = ? AND (password NOTNULL OR banned OR "
                      "EXISTS (SELECT 1 FROM tokens WHERE player = id AND expires > ?))",
        "tl", key, now_ms);

    return next_player(store, rows, player);
}

bool th_store_player_by_token(th_store *store, const char *hash, int64_t now_ms, th_player *player)
{
    g_autoptr(th_rows) rows = th_sql_read(
        store, SELECT_PLAYER "JOIN tokens ON player = id WHERE hash = ? AND expires > ?", "tl",
        hash, now_ms);

    return next_player(store, rows, player);
}

void th_store_put_player(th_store *store, th_player *player)
{
    g_autofree char *key = th_name_key(player->name);

    for (bool taken = !player->id; taken;) {
        g_autofree char *digits = th_secret_new(8);
        player->id = (int64_t)(g_ascii_strtoull(digits, NULL, 16) % TH_MAX_EXACT) + 1;
        taken = th_sql_number(store, "SELECT 1 FROM players WHERE id = ?", "l", player->id);
    }
    th_sql_write(store, "REPLACE INTO players VALUES (?, ?, ?, ?, ?, ?)", "ltttii", player->id,
                 player->name, key, player->password, player->admin, player->banned);
}

void th_store_list_players(th_store *store, const char *after, int limit,
                           void (*each)(const th_player *player, void *context), void *context)
{
    g_autofree char *key = th_name_key(after);
    g_autoptr(th_rows) rows = th_sql_read(
        store, SELECT_PLAYER "WHERE name_key > ? ORDER BY name_key LIMIT ?", "ti", key, limit);

    for (th_player player; next_player(store, rows, &player); th_player_clear(&player))
        each(&player, context);
}

void th_store_put_token(th_store *store, const char *hash, int64_t player, int64_t expires_ms)
{
    th_sql_write(
        store,
        "DELETE FROM tokens WHERE hash IN (SELECT hash FROM tokens WHERE player = ? AND hash != ? "
        "ORDER BY expires DESC LIMIT -1 OFFSET ?)",
        "lti", player, hash, TH_MAX_TOKENS - 1);
    th_sql_write(store, "REPLACE INTO tokens VALUES (?, ?, ?)", "tll", hash, player, expires_ms);
}

static void drop_if_gone(th_store *store, int64_t player)
{
    th_sql_write(store,
                 "DELETE FROM players WHERE id = ? AND password ISNULL AND NOT banned AND "
                 "NOT EXISTS (SELECT 1 FROM tokens WHERE player = id)",
                 "l", player);
}

void th_store_end_token(th_store *store, const char *hash)
{
    int64_t player = th_sql_number(store, "SELECT player FROM tokens WHERE hash = ?", "t", hash);

    th_sql_write(store, "DELETE FROM tokens WHERE hash = ?", "t", hash);
    drop_if_gone(store, player);
}

void th_store_end_tokens(th_store *store, int64_t player, const char *keep)
{
    th_sql_write(store, "DELETE FROM tokens WHERE player = ? AND hash IS NOT ?", "lt", player,
                 keep);
    drop_if_gone(store, player);
}

bool th_store_prune_tokens(th_store *store, int64_t now_ms)
{
    for (int i = 0; i < PRUNE_BATCH; i++) {
        int64_t player = th_sql_number(
            store, "SELECT player FROM tokens WHERE expires <= ? LIMIT 1", "l", now_ms);
        if (!player)
            return false;
        th_sql_write(store, "DELETE FROM tokens WHERE player = ? AND expires <= ?", "ll", player,
                     now_ms);
        drop_if_gone(store, player);
    }
    return true;
}
