#include "store/push.h"

#include "store/sql/news.h"

char *th_db_get_push_key(th_db *db)
{
    return th_sql_copy(db, "SELECT value FROM secrets WHERE name = 'push'");
}

void th_db_put_push_key(th_db *db, const char *key)
{
    th_sql_write(db, "INSERT INTO secrets VALUES ('push', ?)", key);
}

bool th_db_has_push_key(th_db *db)
{
    return th_sql_number(db, "SELECT 1 FROM secrets WHERE name = 'push'");
}

/* Another player's is deleted first, so that its news does not go to this one. */
void th_db_put_device(th_db *db, const th_device *d)
{
    th_sql_write(db, "DELETE FROM devices WHERE endpoint = ? AND player != ?", d->endpoint,
                 d->player);
    th_sql_write(
        db,
        "INSERT INTO devices (player, token, endpoint, public_key, secret, site, at) VALUES "
        "(?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (endpoint) DO UPDATE SET token = ?2, "
        "public_key = ?4, secret = ?5, site = ?6, at = ?7",
        d->player, d->token, d->endpoint, d->public_key, d->secret, d->site, d->at_ms);
    th_sql_write(
        db,
        "DELETE FROM devices WHERE player = ?1 AND id NOT IN (SELECT id FROM devices WHERE "
        "player = ?1 ORDER BY at DESC, id DESC LIMIT ?2)",
        d->player, TH_MAX_DEVICES);
}

void th_db_delete_device(th_db *db, int64_t player, const char *endpoint)
{
    th_sql_write(db, "DELETE FROM devices WHERE player = ? AND endpoint = ?", player, endpoint);
}

void th_db_list_devices(th_db *db, int64_t player, int64_t id, int64_t now_ms, th_each_device *each,
                        void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT id, endpoint, public_key, secret, site, at FROM devices d JOIN tokens t ON hash = "
        "token AND t.player = d.player WHERE d.player = ?1 AND ?2 IN (0, id) AND expires > ?3 "
        "ORDER "
        "BY id",
        player, id, now_ms);

    while (th_sql_next(rows))
        each(&(th_device){th_sql_integer(rows, 0), player, NULL, th_sql_string(rows, 1),
                          th_sql_string(rows, 2), th_sql_string(rows, 3), th_sql_text(rows, 4),
                          th_sql_integer(rows, 5)},
             context);
}

void th_db_prune_devices(th_db *db, int64_t player)
{
    th_sql_write(db,
                 "DELETE FROM devices WHERE player = ? AND NOT EXISTS (SELECT 1 FROM tokens WHERE "
                 "hash = token)",
                 player);
}

void th_db_withdraw_push(th_db *db, int64_t key, int64_t player, th_mail_kind kind)
{
    th_sql_write(db, "DELETE FROM pushes WHERE player = ? AND game = ? AND kind = ?", player, key,
                 kind);
}

void th_db_put_push(th_db *db, int64_t key, const th_mail *news)
{
    th_db_withdraw_push(db, key, news->player, news->kind);
    th_sql_write(
        db,
        "INSERT INTO pushes (player, game, kind, device, at, due, body) SELECT player, ?2, "
        "?3, id, ?4, ?4, ?5 FROM devices WHERE player = ?1",
        news->player, key, news->kind, news->at_ms, news->body);
}

int64_t th_db_next_push(th_db *db, int64_t now_ms, const char *busy, int64_t *device,
                        th_each_mail *each, void *context)
{
    int64_t id = th_sql_number(
        db,
        "SELECT id FROM pushes WHERE ? NOT LIKE '%,' || device || ',%' ORDER BY due, id LIMIT 1",
        busy);
    int64_t due_ms = id ? th_sql_number(db, "SELECT due FROM pushes WHERE id = ?", id) : TH_NEVER;

    if (due_ms > now_ms)
        return due_ms;
    *device = th_sql_number(db, "SELECT device FROM pushes WHERE id = ?", id);
    th_sql_pass_news(
        th_sql_read(
            db,
            "SELECT m.id, m.player, m.kind, NULL, m.at, m.body, 0, 0, " TH_GAME_OF_NEWS
            "FROM pushes next JOIN pushes m ON m.player = next.player AND m.game = next.game "
            "AND m.device = next.device LEFT JOIN games ON key = m.game WHERE next.id = ? "
            "ORDER BY m.id DESC",
            id),
        each, context);
    return due_ms;
}

void th_db_delete_push(th_db *db, int64_t id)
{
    th_sql_write(db, "DELETE FROM pushes WHERE id = ?", id);
}

void th_db_put_off_push(th_db *db, const th_mail *news, int64_t due_ms)
{
    th_sql_write(db, "UPDATE pushes SET due = ?, at = ? WHERE id = ?", due_ms, news->at_ms,
                 news->id);
}

void th_db_prune_pushes(th_db *db, int64_t now_ms)
{
    th_sql_write(db, "DELETE FROM pushes WHERE at <= ?", now_ms - 2 * TH_DAY_MS);
}
