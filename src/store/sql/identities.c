#include "store/identities.h"

#include "store/sql/sql.h"

int64_t th_db_find_identity(th_db *db, const th_identity_key *key)
{
    return th_sql_number(db, "SELECT player FROM identities WHERE issuer = ? AND subject = ?",
                         key->issuer, key->subject);
}

void th_db_put_identity(th_db *db, const th_identity_key *key, int64_t player)
{
    th_sql_write(db, "INSERT INTO identities VALUES (?, ?, ?)", key->issuer, key->subject, player);
}

void th_db_delete_identity(th_db *db, int64_t player, const char *issuer)
{
    th_sql_write(db, "DELETE FROM identities WHERE player = ? AND issuer = ?", player, issuer);
}

static void pass_on(th_rows *given, th_each_identity *each, void *context)
{
    g_autoptr(th_rows) rows = given;

    while (th_sql_next(rows))
        each(&(th_identity_key){th_sql_string(rows, 0), th_sql_string(rows, 1)}, context);
}

void th_db_list_identities(th_db *db, int64_t player, th_each_identity *each, void *context)
{
    pass_on(th_sql_read(db,
                        "SELECT issuer, subject FROM identities WHERE player = ? ORDER BY issuer",
                        player),
            each, context);
}

void th_db_put_ticket(th_db *db, const char *ticket, const th_identity_key *key, int64_t expires_ms)
{
    th_sql_write(db, "INSERT INTO tickets VALUES (?, ?, ?, ?, false)", ticket, key->issuer,
                 key->subject, expires_ms);
}

bool th_db_knows_ticket(th_db *db, const char *ticket)
{
    return th_sql_number(db, "SELECT 1 FROM tickets WHERE hash = ?", ticket);
}

#define UNUSED_TICKET                                                                              \
    "SELECT issuer, subject FROM tickets WHERE hash = ? AND expires > ? AND NOT used"

/* On PostgreSQL the row is locked, since another node may be about to use it. */
void th_db_read_ticket(th_db *db, const char *ticket, int64_t now_ms, th_each_identity *each,
                       void *context)
{
    pass_on(th_sql_read(db, TH_BY_DIALECT(db, UNUSED_TICKET, UNUSED_TICKET " FOR UPDATE"), ticket,
                        now_ms),
            each, context);
}

void th_db_use_ticket(th_db *db, const char *ticket)
{
    th_sql_write(db, "UPDATE tickets SET used = true, issuer = NULL, subject = NULL WHERE hash = ?",
                 ticket);
}

void th_db_prune_tickets(th_db *db, int64_t now_ms)
{
    th_sql_write(db, "DELETE FROM tickets WHERE expires <= ?", now_ms);
}
