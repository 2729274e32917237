#include "store/mail.h"

#include "store/sql/sql.h"

#define MAX_NEWS 200

void th_sql_put_news(th_db *db, int64_t key, const th_edit *e)
{
    th_sql_write(db, "DELETE FROM mails WHERE player = ? AND game = ? AND kind = ?", "lll",
                 e->player, key, e->first);
    th_sql_write(db,
                 "INSERT INTO mails (player, game, kind, at, due, body) SELECT id, ?2, ?3, ?4, "
                 "CASE WHEN mailed + ?5 > ?4 THEN mailed + ?5 ELSE ?4 END, ?6 FROM players WHERE "
                 "id = ?1 AND email NOTNULL AND NOT banned AND mail & ?7 != 0",
                 "lllllti", e->player, key, e->first, e->at_ms, e->last, e->body, 1 << e->first);
}

void th_db_put_mail(th_db *db, const th_mail *mail)
{
    th_sql_write(db, "DELETE FROM mails WHERE player = ? AND game = 0 AND kind = ?", "li",
                 mail->player, mail->kind);
    th_sql_write(db,
                 "INSERT INTO mails (player, game, kind, address, at, due, body) VALUES (?1, 0, "
                 "?2, ?3, ?4, ?4, ?5)",
                 "litlt", mail->player, mail->kind, mail->address, mail->at_ms, mail->body);
}

int64_t th_db_next_mail(th_db *db, int64_t now_ms, th_each_mail *each, void *context)
{
    int64_t id = th_sql_number(db, "SELECT id FROM mails ORDER BY due LIMIT 1", "");
    int64_t due_ms =
        id ? th_sql_number(db, "SELECT due FROM mails WHERE id = ?", "l", id) : TH_NEVER;

    if (due_ms > now_ms)
        return due_ms;

    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    "SELECT m.id, m.player, m.kind, m.address, m.at, m.body, turn, pending, "
                    "(SELECT max(abs(seat)) FROM seats WHERE seats.player = m.player AND "
                    "seats.game = m.game), deadline_wall, deadline_steady FROM mails next JOIN "
                    "mails m ON m.player = next.player "
                    "LEFT JOIN games ON key = m.game WHERE next.id = ? AND (m.id = next.id OR "
                    "(m.game != 0 AND next.game != 0)) ORDER BY m.id LIMIT ?",
                    "li", id, MAX_NEWS);
    while (th_sql_next(rows))
        each(&(th_mail){th_sql_integer(rows, 0),
                        th_sql_integer(rows, 1),
                        (th_mail_kind)th_sql_integer(rows, 2),
                        th_sql_text(rows, 3),
                        th_sql_integer(rows, 4),
                        th_sql_string(rows, 5),
                        th_sql_integer(rows, 6),
                        {th_sql_integer(rows, 9), th_sql_integer(rows, 10)},
                        th_sql_has_bit(rows, 7, (int)th_sql_integer(rows, 8))},
             context);
    return due_ms;
}

void th_db_delete_mail(th_db *db, int64_t id)
{
    th_sql_write(db, "DELETE FROM mails WHERE id = ?", "l", id);
}

void th_db_put_off_mail(th_db *db, int64_t id, int64_t due_ms)
{
    th_sql_write(db, "UPDATE mails SET due = ? WHERE id = ?", "ll", due_ms, id);
}

void th_db_set_mailed(th_db *db, int64_t player, int64_t now_ms, int64_t next_ms)
{
    th_sql_write(db, "UPDATE players SET mailed = ? WHERE id = ?", "ll", now_ms, player);
    th_sql_write(db, "UPDATE mails SET due = ? WHERE player = ? AND game != 0", "ll", next_ms,
                 player);
}

int64_t th_db_count_mails(th_db *db)
{
    return th_sql_number(db, "SELECT count(*) FROM mails", "");
}

void th_db_end_codes(th_db *db, int64_t player, th_mail_kind kind)
{
    th_sql_write(db, "DELETE FROM codes WHERE player = ? AND kind = ?", "li", player, kind);
}

void th_db_put_code(th_db *db, const char *code, const th_mail *mail, int64_t expires_ms)
{
    th_db_end_codes(db, mail->player, mail->kind);
    th_sql_write(db, "INSERT INTO codes VALUES (?, ?, ?, ?, ?)", "tlitl", code, mail->player,
                 mail->kind, mail->address, expires_ms);
}

int64_t th_db_find_code(th_db *db, const char *code, th_mail_kind kind, int64_t now_ms,
                        char **address)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT player, address FROM codes WHERE hash = ? AND kind = ? AND expires > ?", "til",
        code, kind, now_ms);

    if (!th_sql_next(rows))
        return 0;
    *address = g_strdup(th_sql_string(rows, 1));
    return th_sql_integer(rows, 0);
}

int64_t th_db_take_allowance(th_db *db, const char *name, th_rate rate, int64_t now_ms)
{
    int64_t full_ms = th_sql_number(db, "SELECT full_at FROM allowances WHERE name = ?", "t", name);

    full_ms = MAX(full_ms, now_ms) + rate.period_ms / rate.count;
    if (full_ms - now_ms > rate.period_ms)
        return full_ms - now_ms - rate.period_ms;
    th_sql_write(
        db, "INSERT INTO allowances VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET full_at = ?2",
        "tl", name, full_ms);
    return 0;
}

void th_db_refill_allowance(th_db *db, const char *name)
{
    th_sql_write(db, "DELETE FROM allowances WHERE name = ?", "t", name);
}

void th_db_prune_mail(th_db *db, int64_t now_ms)
{
    th_sql_write(db, "DELETE FROM codes WHERE expires <= ?", "l", now_ms);
    th_sql_write(db, "DELETE FROM allowances WHERE full_at <= ?", "l", now_ms);
    th_sql_write(db, "DELETE FROM mails WHERE at <= ?", "l", now_ms - 2 * TH_DAY_MS);
}
