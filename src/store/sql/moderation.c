#include "store/moderation.h"

#include "store/nodes.h"
#include "store/sql/sql.h"

void th_db_add_sign_in(th_db *db, int64_t player, const char *address, const char *way,
                       int64_t now_ms)
{
    th_sql_write(db,
                 "INSERT INTO sign_ins VALUES (?1, ?2, ?3, ?4, ?4, 1) ON CONFLICT (player, "
                 "address, way) DO UPDATE SET last = ?4, count = sign_ins.count + 1",
                 "lttl", player, address, way, now_ms);
    th_sql_write(db,
                 "DELETE FROM sign_ins WHERE player = ?1 AND last <= (SELECT last FROM sign_ins "
                 "WHERE player = ?1 ORDER BY last DESC LIMIT 1 OFFSET ?2)",
                 "li", player, TH_MAX_SIGN_INS);
}

void th_db_list_sign_ins(th_db *db, int64_t player, int64_t since_ms, th_each_sign_in *each,
                         void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db,
                                          "SELECT address, way, first, last, count FROM sign_ins "
                                          "WHERE player = ? AND last >= ? ORDER BY last DESC",
                                          "ll", player, since_ms);

    while (th_sql_next(rows))
        each(&(th_sign_in){th_sql_string(rows, 0), th_sql_string(rows, 1), th_sql_integer(rows, 2),
                           th_sql_integer(rows, 3), th_sql_integer(rows, 4)},
             context);
}

void th_db_prune_sign_ins(th_db *db, int64_t before_ms)
{
    th_sql_write(db, "DELETE FROM sign_ins WHERE last < ?", "l", before_ms);
}

bool th_db_set_address_ban(th_db *db, const char *name, const th_network *network, bool on,
                           int64_t now_ms)
{
    char first[TH_SORTABLE_BYTES];
    char last[TH_SORTABLE_BYTES];

    if (!on && !th_sql_number(db, "SELECT 1 FROM address_bans WHERE network = ?", "t", name))
        return false;
    th_network_bound(network, false, first);
    th_network_bound(network, true, last);
    if (on)
        th_sql_write(db, "INSERT INTO address_bans VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                     "tttl", name, first, last, now_ms);
    else
        th_sql_write(db, "DELETE FROM address_bans WHERE network = ?", "t", name);
    return true;
}

void th_db_list_address_bans(th_db *db, th_each_text *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT network FROM address_bans ORDER BY first", "");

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
                         "t", sortable);
}

/* A game that is over has an alarm while a rematch is proposed. */
void th_db_add_updates(th_db *db, int64_t player, th_update_kind kind)
{
    th_sql_write(
        db,
        "INSERT INTO updates SELECT player, game, ?2 FROM mentions WHERE player = ?1 AND (?3 OR "
        "EXISTS (SELECT 1 FROM games WHERE key = game AND (status < 2 OR alarm_steady < ?4))) ON "
        "CONFLICT DO NOTHING",
        "lifl", player, kind, kind != TH_UPDATE_ACCESS, TH_NEVER);
    if (kind != TH_UPDATE_ACCESS)
        th_sql_write(db, "INSERT INTO updates VALUES (?, 0, ?) ON CONFLICT DO NOTHING", "li",
                     player, kind);
}

void th_db_add_block_updates(th_db *db, int64_t player, int64_t blocked)
{
    th_sql_write(db,
                 "INSERT INTO updates SELECT player, game, ?3 FROM invitations JOIN games ON key = "
                 "game WHERE player = ?1 AND creator = ?2 OR player = ?2 AND creator = ?1 ON "
                 "CONFLICT DO NOTHING",
                 "lli", player, blocked, TH_UPDATE_ACCESS);
}

void th_db_list_updates(th_db *db, int limit, th_each_update *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    "SELECT player, game, kind, (SELECT id FROM games WHERE key = game) FROM "
                    "updates u WHERE game != 0 OR NOT EXISTS (SELECT 1 FROM updates WHERE player = "
                    "u.player AND game > 0) LIMIT ?",
                    "i", limit);

    while (th_sql_next(rows))
        each((th_update){th_sql_integer(rows, 0), th_sql_integer(rows, 1),
                         (th_update_kind)th_sql_integer(rows, 2)},
             th_sql_text(rows, 3), context);
}

void th_db_finish_update(th_db *db, th_update update)
{
    th_sql_write(db, "DELETE FROM updates WHERE player = ? AND game = ? AND kind = ?", "lli",
                 update.player, update.key, update.kind);
}

void th_db_list_mentions(th_db *db, int64_t player, int64_t key, th_each_text *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT name FROM mentions WHERE player = ? AND game = ?", "ll", player, key);

    while (th_sql_next(rows))
        each(th_sql_string(rows, 0), NULL, context);
}

int64_t th_db_next_mention(th_db *db, int64_t player, int64_t after)
{
    return th_sql_number(db, "SELECT min(game) FROM mentions WHERE player = ? AND game > ?", "ll",
                         player, after);
}

/* Returns its number, or 0 if there is none after that one. */
static int64_t rename_next_result(th_db *db, int64_t player, int64_t after, const char *name,
                                  th_result_edit *edit)
{
    th_rows *rows =
        th_sql_read(db,
                    "SELECT number, seat, body, summary FROM result_seats JOIN results ON number = "
                    "result WHERE player = ? AND result > ? ORDER BY result LIMIT 1",
                    "ll", player, after);
    int64_t number = th_sql_next(rows) ? th_sql_integer(rows, 0) : 0;
    int seat = number ? (int)th_sql_integer(rows, 1) : 0;
    g_autofree char *body = number ? edit(th_sql_string(rows, 2), seat, name) : NULL;
    g_autofree char *summary =
        number && th_sql_text(rows, 3) ? edit(th_sql_text(rows, 3), seat, name) : NULL;

    g_clear_pointer(&rows, th_rows_release);
    if (number)
        th_sql_write(db, "UPDATE results SET body = ?, summary = ? WHERE number = ?", "ttl", body,
                     summary, number);
    return number;
}

void th_db_rename_results(th_db *db, int64_t player, const char *name, th_result_edit *edit)
{
    for (int64_t number = 0; (number = rename_next_result(db, player, number, name, edit));)
        continue;
    th_sql_write(db, "UPDATE standings SET name = ? WHERE player = ?", "tl", name, player);
    th_sql_write(db, "UPDATE seats SET name = ? WHERE player = ? AND seat > 0", "tl", name, player);
}

void th_db_delete_player(th_db *db, int64_t player)
{
    static const char *const deletions[] = {
        "DELETE FROM players WHERE id = ?",
        "DELETE FROM tokens WHERE player = ?",
        "DELETE FROM sign_ins WHERE player = ?",
        "DELETE FROM blocks WHERE player = ?1 OR blocked = ?1",
        "DELETE FROM reports WHERE author = ?",
        "UPDATE reports SET reporter = NULL, reason = NULL WHERE reporter = ?",
        "DELETE FROM seeks WHERE player = ?",
        "DELETE FROM aborts WHERE player = ?",
        "DELETE FROM mails WHERE player = ?",
        "DELETE FROM codes WHERE player = ?",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(deletions); i++)
        th_sql_write(db, deletions[i], "l", player);
}

/* Their scores stay, without a name, since their opponents' ratings follow from them. */
void th_db_forget_player(th_db *db, int64_t player)
{
    th_sql_write(db, "DELETE FROM standings WHERE player = ?", "l", player);
    th_sql_write(db, "DELETE FROM mentions WHERE player = ?", "l", player);
    if (db->backend->is_shared)
        th_db_drop_notices_of(db, player);
    db->erases = true;
}
