#include "store/mail.h"

#include "base/secret.h"
#include "store/sql/news.h"

#include <string.h>

#define MAX_NEWS 200

void th_db_withdraw_news(th_db *db, int64_t key, int64_t player, th_mail_kind kind)
{
    th_sql_write(db, "DELETE FROM mails WHERE player = ? AND game = ? AND kind = ?", player, key,
                 kind);
}

void th_db_put_news(th_db *db, int64_t key, const th_mail *news, int64_t gap_ms)
{
    th_db_withdraw_news(db, key, news->player, news->kind);
    th_sql_write(db,
                 "INSERT INTO mails (player, game, kind, at, due, body) SELECT id, ?2, ?3, ?4, "
                 "CASE WHEN mailed + ?5 > ?4 THEN mailed + ?5 ELSE ?4 END, ?6 FROM players WHERE "
                 "id = ?1 AND email NOTNULL AND NOT banned AND mail & ?7 != 0",
                 news->player, key, news->kind, news->at_ms, gap_ms, news->body,
                 th_mail_choice(news->kind));
}

void th_db_put_mail(th_db *db, const th_mail *mail)
{
    th_sql_write(db, "DELETE FROM mails WHERE player = ? AND game = 0 AND kind = ?", mail->player,
                 mail->kind);
    th_sql_write(db,
                 "INSERT INTO mails (player, game, kind, address, at, due, body) VALUES (?1, 0, "
                 "?2, ?3, ?4, ?4, ?5)",
                 mail->player, mail->kind, mail->address, mail->at_ms, mail->body);
}

static th_mail mail_of(th_rows *rows)
{
    return (th_mail){th_sql_integer(rows, 0),
                     th_sql_integer(rows, 1),
                     (th_mail_kind)th_sql_integer(rows, 2),
                     th_sql_text(rows, 3),
                     th_sql_integer(rows, 4),
                     th_sql_string(rows, 5),
                     (int)th_sql_integer(rows, 6),
                     th_sql_integer(rows, 7),
                     (int)th_sql_integer(rows, 8),
                     th_sql_integer(rows, 9),
                     {th_sql_integer(rows, 10), th_sql_integer(rows, 11)},
                     th_sql_has_bit(rows, 12, (int)th_sql_integer(rows, 13)),
                     th_sql_integer(rows, 14) != 0};
}

void th_sql_pass_news(th_rows *rows, th_each_mail *each, void *context)
{
    g_autoptr(th_rows) own = rows;

    while (th_sql_next(own)) {
        th_mail mail = mail_of(own);
        each(&mail, context);
    }
}

int64_t th_db_next_mail(th_db *db, int64_t now_ms, const char *busy, th_each_mail *each,
                        void *context)
{
    int64_t id = th_sql_number(
        db, "SELECT id FROM mails WHERE ? NOT LIKE '%,' || player || ',%' ORDER BY due, id LIMIT 1",
        busy);
    int64_t due_ms = id ? th_sql_number(db, "SELECT due FROM mails WHERE id = ?", id) : TH_NEVER;

    if (due_ms > now_ms)
        return due_ms;

    th_rows *rows = th_sql_read(
        db,
        "SELECT m.id, m.player, m.kind, m.address, m.at, m.body, m.unanswered, "
        "(SELECT max(expires) FROM codes c WHERE c.player = m.player AND c.kind = "
        "m.kind), " TH_GAME_OF_NEWS
        "FROM mails next JOIN mails m ON m.player = next.player LEFT JOIN games ON key = m.game "
        "WHERE next.id = ? AND (m.id = next.id OR (m.game != 0 AND next.game != 0)) "
        "ORDER BY m.id != next.id, m.id LIMIT ?",
        id, MAX_NEWS);
    th_sql_pass_news(rows, each, context);
    return due_ms;
}

void th_db_delete_mail(th_db *db, int64_t id)
{
    th_sql_write(db, "DELETE FROM mails WHERE id = ?", id);
}

void th_db_put_off_mail(th_db *db, const th_mail *mail, int64_t due_ms)
{
    th_sql_write(db, "UPDATE mails SET due = ?, at = ?, unanswered = ? WHERE id = ?", due_ms,
                 mail->at_ms, mail->unanswered, mail->id);
}

void th_db_set_mailed(th_db *db, int64_t player, int64_t now_ms, int64_t next_ms)
{
    th_sql_write(db, "UPDATE players SET mailed = ? WHERE id = ?", now_ms, player);
    th_sql_write(db, "UPDATE mails SET due = ? WHERE player = ? AND game != 0", next_ms, player);
}

int64_t th_db_count_mails(th_db *db)
{
    return th_sql_number(db, "SELECT count(*) FROM mails");
}

void th_db_end_codes(th_db *db, int64_t player, th_mail_kind kind)
{
    th_sql_write(db, "DELETE FROM codes WHERE player = ? AND kind = ?", player, kind);
}

void th_db_put_code(th_db *db, const char *code, const th_mail *mail, int64_t expires_ms)
{
    th_db_end_codes(db, mail->player, mail->kind);
    th_sql_write(db, "INSERT INTO codes VALUES (?, ?, ?, ?, ?)", code, mail->player, mail->kind,
                 mail->address, expires_ms);
}

int64_t th_db_find_code(th_db *db, const char *code, th_mail_kind kind, int64_t now_ms,
                        char **address)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT player, address FROM codes WHERE hash = ? AND kind = ? AND expires > ?", code,
        kind, now_ms);

    if (!th_sql_next(rows))
        return 0;
    *address = g_strdup(th_sql_string(rows, 1));
    return th_sql_integer(rows, 0);
}

th_allowance th_allowance_for(th_rate rate, const char *format, ...)
{
    th_allowance allowance = {.rate = rate};
    va_list args;

    va_start(args, format);
    g_autofree char *subject = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *hash = th_secret_hash(subject);
    g_strlcpy(allowance.name, hash, sizeof allowance.name);
    return allowance;
}

/* Many spellings lead to one mailbox: with any case, any dots, and anything after a plus. */
char *th_mailbox_of(const char *address)
{
    GString *mailbox = g_string_new_len(address, (gssize)strcspn(address, "+@"));

    g_string_replace(mailbox, ".", "", 0);
    return g_string_free(g_string_ascii_down(g_string_append(mailbox, strchr(address, '@'))),
                         FALSE);
}

th_allowance th_confirmation_allowance(int64_t player, const char *address)
{
    g_autofree char *mailbox = th_mailbox_of(address);

    return th_allowance_for((th_rate){2, TH_DAY_MS}, "confirm for %" G_GINT64_FORMAT " at %s",
                            player, mailbox);
}

/* When it would be full again, after one more use. */
static int64_t full_after_use_ms(th_db *db, const th_allowance *one, int64_t now_ms)
{
    int64_t full_ms = th_sql_number(db, "SELECT full_at FROM allowances WHERE name = ?", one->name);

    return MAX(full_ms, now_ms) + one->rate.period_ms / one->rate.count;
}

int64_t th_db_take_allowances(th_db *db, const th_allowance *allowances, size_t count,
                              int64_t now_ms)
{
    g_autofree int64_t *full_ms = g_new(int64_t, count);
    int64_t wait_ms = 0;

    for (size_t i = 0; i < count; i++) {
        full_ms[i] = full_after_use_ms(db, &allowances[i], now_ms);
        wait_ms = MAX(wait_ms, full_ms[i] - now_ms - allowances[i].rate.period_ms);
    }
    for (size_t i = 0; wait_ms == 0 && i < count; i++)
        th_sql_write(
            db,
            "INSERT INTO allowances VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET full_at = ?2",
            allowances[i].name, full_ms[i]);
    return wait_ms;
}

void th_db_refill_allowance(th_db *db, th_allowance allowance)
{
    th_sql_write(db, "DELETE FROM allowances WHERE name = ?", allowance.name);
}

int64_t th_db_prune_mail(th_db *db, int64_t now_ms)
{
    int64_t before_ms = now_ms - 2 * TH_DAY_MS;
    int64_t count = th_sql_number(db, "SELECT count(*) FROM mails WHERE at <= ?", before_ms);

    th_sql_write(db, "DELETE FROM codes WHERE expires <= ?", now_ms);
    th_sql_write(db, "DELETE FROM allowances WHERE full_at <= ?", now_ms);
    th_sql_write(db, "DELETE FROM mails WHERE at <= ?", before_ms);
    return count;
}
