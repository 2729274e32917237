#include "store/moderation.h"

#include "store/nodes.h"
#include "store/sql/sql.h"

void th_db_add_sign_in(th_db *db, int64_t player, const char *address, const char *way,
                       int64_t now_ms)
{
    th_sql_write(db,
                 "INSERT INTO sign_ins VALUES (?1, ?2, ?3, ?4, ?4, 1) ON CONFLICT (player, "
                 "address, way) DO UPDATE SET last = ?4, count = sign_ins.count + 1",
                 player, address, way, now_ms);
    th_sql_write(db,
                 "DELETE FROM sign_ins WHERE player = ?1 AND last <= (SELECT last FROM sign_ins "
                 "WHERE player = ?1 ORDER BY last DESC LIMIT 1 OFFSET ?2)",
                 player, TH_MAX_SIGN_INS);
}

void th_db_list_sign_ins(th_db *db, int64_t player, int64_t since_ms, th_each_sign_in *each,
                         void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db,
                                          "SELECT address, way, first, last, count FROM sign_ins "
                                          "WHERE player = ? AND last >= ? ORDER BY last DESC",
                                          player, since_ms);

    while (th_sql_next(rows))
        each(&(th_sign_in){th_sql_string(rows, 0), th_sql_string(rows, 1), th_sql_integer(rows, 2),
                           th_sql_integer(rows, 3), th_sql_integer(rows, 4)},
             context);
}

void th_db_prune_sign_ins(th_db *db, int64_t before_ms)
{
    th_sql_write(db, "DELETE FROM sign_ins WHERE last < ?", before_ms);
}

bool th_db_set_address_ban(th_db *db, const char *name, const th_network *network, bool on,
                           int64_t now_ms)
{
    char first[TH_SORTABLE_BYTES];
    char last[TH_SORTABLE_BYTES];

    if (!on && !th_sql_number(db, "SELECT 1 FROM address_bans WHERE network = ?", name))
        return false;
    th_network_bound(network, false, first);
    th_network_bound(network, true, last);
    if (on)
        th_sql_write(db, "INSERT INTO address_bans VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                     name, first, last, now_ms);
    else
        th_sql_write(db, "DELETE FROM address_bans WHERE network = ?", name);
    return true;
}

void th_db_list_address_bans(th_db *db, th_each_text *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db, "SELECT network FROM address_bans ORDER BY first");

    while (th_sql_next(rows))
        each(th_sql_string(rows, 0), NULL, context);
}

bool th_db_is_address_banned(th_db *db, const char *address)
{
    th_network network = {.bits = 128};
    char sortable[TH_SORTABLE_BYTES];

    if (!address || !th_address_parse_group(address, &network.address))
        return false;
    th_network_bound(&network, false, sortable);
    return th_sql_number(db, "SELECT 1 FROM address_bans WHERE first <= ?1 AND last >= ?1 LIMIT 1",
                         sortable);
}

/* A game that is over has an alarm while a rematch is proposed. */
void th_db_add_updates(th_db *db, int64_t player, th_update_kind kind)
{
    th_sql_write(db,
                 "INSERT INTO updates SELECT ?1, key, ?2 FROM (SELECT game FROM seats WHERE player "
                 "= ?1 UNION SELECT key FROM games WHERE creator = ?1 UNION SELECT game FROM "
                 "invitations WHERE player = ?1) AS own CROSS JOIN games WHERE key = game AND "
                 "(status != 2 OR alarm_steady < ?3) ON CONFLICT DO NOTHING",
                 player, kind, TH_NEVER);
    if (kind == TH_UPDATE_DELETION)
        th_sql_write(db, "INSERT INTO updates VALUES (?, 0, ?) ON CONFLICT DO NOTHING", player,
                     kind);
}

void th_db_add_block_updates(th_db *db, int64_t player, int64_t blocked)
{
    th_sql_write(db,
                 "INSERT INTO updates SELECT player, game, ?3 FROM invitations JOIN games ON key = "
                 "game WHERE player = ?1 AND creator = ?2 OR player = ?2 AND creator = ?1 ON "
                 "CONFLICT DO NOTHING",
                 player, blocked, TH_UPDATE_ACCESS);
}

void th_db_list_updates(th_db *db, int64_t after, int limit, th_each_update *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT player, game, kind, (SELECT id FROM games WHERE key = game) FROM updates WHERE "
        "player = (SELECT min(player) FROM updates WHERE player > ?) ORDER BY game LIMIT ?",
        after, limit);

    while (th_sql_next(rows))
        each((th_update){th_sql_integer(rows, 0), th_sql_integer(rows, 1),
                         (th_update_kind)th_sql_integer(rows, 2)},
             th_sql_text(rows, 3), context);
}

void th_db_finish_update(th_db *db, th_update update)
{
    th_sql_write(db, "DELETE FROM updates WHERE player = ? AND game = ? AND kind = ?",
                 update.player, update.key, update.kind);
}

void th_db_delete_player(th_db *db, int64_t player)
{
    static const char *const deletions[] = {
        "DELETE FROM players WHERE id = ?",
        "DELETE FROM standings WHERE player = ?",
        "DELETE FROM old_standings WHERE player = ?",
        ("DELETE FROM entrants WHERE player = ? AND EXISTS (SELECT 1 FROM tournaments WHERE key = "
         "tournament AND status = 0)"),
        "DELETE FROM profiles WHERE player = ?",
        "DELETE FROM tokens WHERE player = ?",
        ("DELETE FROM tickets WHERE (issuer, subject) IN (SELECT issuer, subject FROM identities "
         "WHERE player = ?)"),
        "DELETE FROM identities WHERE player = ?",
        "DELETE FROM sign_ins WHERE player = ?",
        "DELETE FROM blocks WHERE player = ?1 OR blocked = ?1",
        "DELETE FROM reports WHERE author = ?",
        "UPDATE reports SET reporter = NULL, reason = NULL WHERE reporter = ?",
        "DELETE FROM seeks WHERE player = ?",
        "DELETE FROM aborts WHERE player = ?",
        "DELETE FROM mails WHERE player = ?",
        "DELETE FROM devices WHERE player = ?",
        "DELETE FROM pushes WHERE player = ?",
        "DELETE FROM codes WHERE player = ?",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(deletions); i++)
        th_sql_write(db, deletions[i], player);
}

/* Their scores stay, without a name, since their opponents' ratings follow from them. */
void th_db_forget_player(th_db *db, int64_t player)
{
    th_sql_write(db, "DELETE FROM standings WHERE player = ?", player);
    th_sql_write(db, "DELETE FROM old_standings WHERE player = ?", player);
    th_sql_write(db, "DELETE FROM departed WHERE id = ?", player);
    if (db->backend->is_shared)
        th_db_drop_notices_of(db, player);
    db->erases = true;
}
