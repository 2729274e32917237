#include "store/sql/sql.h"

#include "base/lookalike.h"
#include "base/secret.h"
#include "base/text.h"
#include "store/moderation.h"

#define PRUNE_BATCH 200
#define SELECT_PLAYER                                                                              \
    "SELECT id, name, password, admin, banned, moderator, muted, email, mail, unsubscribe FROM "   \
    "players "
#define IS_THERE                                                                                   \
    "(password NOTNULL OR banned OR EXISTS (SELECT 1 FROM tokens WHERE player = id AND expires > " \
    "?1))"

static bool next_player(th_rows *rows, th_player *player)
{
    if (!th_sql_next(rows))
        return false;
    *player =
        (th_player){th_sql_integer(rows, 0),        g_utf8_make_valid(th_sql_string(rows, 1), -1),
                    g_strdup(th_sql_text(rows, 2)), (int)th_sql_integer(rows, 3),
                    (int)th_sql_integer(rows, 4),   th_sql_integer(rows, 5) != 0,
                    th_sql_integer(rows, 6),        g_strdup(th_sql_text(rows, 7)),
                    (int)th_sql_integer(rows, 8),   g_strdup(th_sql_text(rows, 9))};
    return true;
}

bool th_db_player_by_id(th_db *db, int64_t id, th_player *player)
{
    g_autoptr(th_rows) rows = th_sql_read(db, SELECT_PLAYER "WHERE id = ?", "l", id);

    return next_player(rows, player);
}

bool th_db_player_by_name(th_db *db, const char *name, int64_t now_ms, th_player *player)
{
    g_autofree char *key = th_name_key(name);
    g_autoptr(th_rows) rows =
        th_sql_read(db, SELECT_PLAYER "WHERE name_key = ?2 AND " IS_THERE, "lt", now_ms, key);

    return next_player(rows, player);
}

bool th_db_player_by_lookalike(th_db *db, const char *name, int64_t except, int64_t now_ms,
                               th_player *player)
{
    g_auto(th_skeletons) s = th_skeletons_of(name);
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    SELECT_PLAYER "WHERE (skeleton = ?2 OR folded_skeleton = ?3 OR "
                                  "capitals_skeleton = ?4) AND id != ?5 AND " IS_THERE,
                    "ltttl", now_ms, s.written, s.folded, s.exact, except);

    return next_player(rows, player);
}

static void index_name(th_db *db, const th_player *player)
{
    g_auto(th_skeletons) s = th_skeletons_of(player->name);

    th_sql_write(db,
                 "UPDATE players SET skeleton = ?, folded_skeleton = ?, capitals_skeleton = ?, "
                 "skeleton_version = ? WHERE id = ?",
                 "tttll", s.written, s.folded, s.capitals, th_skeletons_version(), player->id);
}

/* With != neither database would use the index. */
static int64_t find_unindexed(th_db *db)
{
    return th_sql_number(db,
                         "SELECT id FROM players WHERE skeleton_version < ?1 UNION ALL SELECT id "
                         "FROM players WHERE skeleton_version > ?1 LIMIT 1",
                         "l", th_skeletons_version());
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
    g_autoptr(th_rows) rows = th_sql_read(db, SELECT_PLAYER "WHERE unsubscribe = ?", "t", code);

    return next_player(rows, player);
}

void th_db_list_players_by_email(th_db *db, const char *email, th_each_player *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        SELECT_PLAYER "WHERE email NOTNULL AND lower(email) = lower(?) ORDER BY name_key LIMIT 10",
        "t", email);

    for (th_player player; next_player(rows, &player); th_player_clear(&player))
        each(&player, context);
}

bool th_db_player_by_token(th_db *db, const char *token, int64_t now_ms, th_player *player)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, SELECT_PLAYER "JOIN tokens ON player = id WHERE hash = ? AND expires > ?",
                    "tl", token, now_ms);

    return next_player(rows, player);
}

static void drop(th_db *db, int64_t guest)
{
    th_sql_write(db, "DELETE FROM players WHERE id = ?", "l", guest);
    th_db_add_updates(db, guest, TH_UPDATE_ACCESS);
}

void th_db_put_player(th_db *db, th_player *player)
{
    g_autofree char *key = th_name_key(player->name);

    for (bool taken = !player->id; taken;) {
        player->id = th_secret_number();
        taken = th_sql_number(db, "SELECT 1 FROM players WHERE id = ?", "l", player->id);
    }

    int64_t gone = th_sql_number(db, "SELECT id FROM players WHERE name_key = ? AND id != ?", "tl",
                                 key, player->id);
    if (gone)
        drop(db, gone);
    th_sql_write(
        db,
        "INSERT INTO players (id, name, name_key, password, admin, banned, moderator, muted, "
        "email, mail, unsubscribe) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON "
        "CONFLICT (id) DO UPDATE SET name = ?2, name_key = ?3, password = ?4, admin = ?5, banned = "
        "?6, moderator = ?7, muted = ?8, email = ?9, mail = ?10, unsubscribe = ?11",
        "ltttfffltit", player->id, player->name, key, player->password, player->admin,
        player->banned, player->moderator, player->muted_until_ms, player->email,
        player->mail_kinds, player->unsubscribe);
    if (player->password)
        th_sql_write(db, "UPDATE listed SET player = ? WHERE name = ? AND player = 0", "lt",
                     player->id, key);
    index_name(db, player);
}

void th_db_list_players(th_db *db, const char *after, int limit, th_each_player *each,
                        void *context)
{
    g_autofree char *key = th_name_key(after);
    g_autoptr(th_rows) rows = th_sql_read(
        db, SELECT_PLAYER "WHERE name_key > ? ORDER BY name_key LIMIT ?", "ti", key, limit);

    for (th_player player; next_player(rows, &player); th_player_clear(&player))
        each(&player, context);
}

void th_db_put_token(th_db *db, const char *token, int64_t player, int64_t expires_ms)
{
    th_sql_write(db,
                 "DELETE FROM tokens WHERE player = ?1 AND hash != ?2 AND hash NOT IN (SELECT hash "
                 "FROM tokens WHERE player = ?1 AND hash != ?2 ORDER BY expires DESC LIMIT ?3)",
                 "lti", player, token, TH_MAX_TOKENS - 1);
    th_sql_write(db,
                 "INSERT INTO tokens VALUES (?1, ?2, ?3) ON CONFLICT (hash) DO UPDATE SET player = "
                 "?2, expires = ?3",
                 "tll", token, player, expires_ms);
}

static void drop_if_gone(th_db *db, int64_t player)
{
    if (th_sql_number(db,
                      "SELECT 1 FROM players WHERE id = ? AND password ISNULL AND NOT banned AND "
                      "NOT EXISTS (SELECT 1 FROM tokens WHERE player = id)",
                      "l", player))
        drop(db, player);
}

void th_db_end_token(th_db *db, const char *token)
{
    int64_t player = th_sql_number(db, "SELECT player FROM tokens WHERE hash = ?", "t", token);

    th_sql_write(db, "DELETE FROM tokens WHERE hash = ?", "t", token);
    drop_if_gone(db, player);
}

void th_db_end_tokens(th_db *db, int64_t player, const char *keep)
{
    th_sql_write(db, "DELETE FROM tokens WHERE player = ? AND hash != ?", "lt", player,
                 keep ? keep : "");
    drop_if_gone(db, player);
}

bool th_db_prune_tokens(th_db *db, int64_t now_ms)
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
