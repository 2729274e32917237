/* Finding and listing games, and the config's entries. */
#include "store/sql/sql.h"

#define COLUMNS                                                                                    \
    "key, id, title, ruleset, password, status, creator, previous, turn, seq, inputs, boot, "      \
    "free, paused, touched, deadline_wall, deadline_steady, alarm_wall, alarm_steady, fault, "     \
    "entry, charging, unmarked, downtime, unlisted, invitations"
#define COLUMN_COUNT 26
#define STATUS_OVER 2

#define LIST_WITH(joined_names)                                                                    \
    "SELECT " COLUMNS ", pending, (SELECT max(abs(seat)) FROM seats WHERE player = ?1 AND game = " \
    "key), (SELECT " joined_names                                                                  \
    " FROM (SELECT name FROM seats WHERE game = key AND seat > 0 ORDER BY seat LIMIT ?5) AS "      \
    "names), (SELECT coalesce(summary, body) FROM results WHERE game = key), EXISTS (SELECT 1 "    \
    "FROM invitations WHERE player = ?1 AND game = key), (SELECT outcomes FROM results WHERE "     \
    "game = key) FROM "
#define PAGE                                                                                       \
    " NOT (?6 AND coalesce(unlisted, false)) AND NOT (?7 AND EXISTS (SELECT 1 FROM seats JOIN "    \
    "players p ON p.id = player WHERE game = key)) AND id > ?3 ORDER BY id LIMIT ?4"
#define LIST(db, from)                                                                             \
    TH_BY_DIALECT(db, LIST_WITH("group_concat(name, char(10))") from PAGE,                         \
                  LIST_WITH("string_agg(name, chr(10))") from PAGE)

/* Neither index has the games that are over. */
#define COUNT_GAMES_OF(alive_index, unfinished_index)                                              \
    "SELECT count(*) FROM games WHERE +status < 2 AND key != ?2 AND key IN (SELECT game FROM "     \
    "seats " alive_index                                                                           \
    " WHERE player = ?1 AND alive UNION SELECT key FROM games " unfinished_index                   \
    " WHERE creator = ?1 AND status < 2 AND NOT EXISTS (SELECT 1 FROM seats WHERE player = ?1 "    \
    "AND game = key AND seat >= 0 AND NOT alive))"

#define MINE(seats, created)                                                                       \
    "(SELECT game AS own FROM " seats " UNION SELECT key FROM " created                            \
    " UNION SELECT game FROM invitations WHERE player = ?1) AS mine CROSS JOIN games WHERE key = " \
    "own AND (?2 < 0 OR status = ?2) AND"

/* These too read nothing of the games that are over. */
#define MINE_IN_PLAY(seats_index, unfinished_index, status_index)                                  \
    MINE("seats " seats_index " WHERE player = ?1 AND ended ISNULL",                               \
         "games " unfinished_index                                                                 \
         " WHERE creator = ?1 AND status < 2 UNION SELECT key FROM games " status_index            \
         " WHERE ?2 = 3 AND status = 3 AND creator = ?1")

#define ALARMS                                                                                     \
    "SELECT key, alarm_wall, alarm_steady, charging FROM games WHERE (alarm_wall < ?1 OR "         \
    "alarm_steady < ?1)"

static th_alarm read_alarm(th_rows *rows, int column)
{
    return (th_alarm){th_sql_integer(rows, column), th_sql_integer(rows, column + 1)};
}

static bool next_record(th_rows *rows, th_record *record)
{
    if (!th_sql_next(rows))
        return false;
    *record = (th_record){
        .key = th_sql_integer(rows, 0),
        .id = g_utf8_make_valid(th_sql_string(rows, 1), -1),
        .title = g_utf8_make_valid(th_sql_string(rows, 2), -1),
        .ruleset = g_utf8_make_valid(th_sql_string(rows, 3), -1),
        .password = g_strdup(th_sql_text(rows, 4)),
        .status = (int)th_sql_integer(rows, 5),
        .creator = th_sql_integer(rows, 6),
        .previous = th_sql_integer(rows, 7),
        .progress.turn = th_sql_integer(rows, 8),
        .progress.seq = th_sql_integer(rows, 9),
        .progress.inputs = th_sql_integer(rows, 10),
        .progress.boot = th_sql_integer(rows, 11),
        .progress.free = (int)th_sql_integer(rows, 12),
        .progress.paused = (int)th_sql_integer(rows, 13),
        .progress.touched_ms = th_sql_integer(rows, 14),
        .progress.deadline = read_alarm(rows, 15),
        .progress.alarm = read_alarm(rows, 17),
        .fault = th_sql_valid_text(rows, 19),
        .entry = th_sql_valid_text(rows, 20),
        .progress.is_charging = (int)th_sql_integer(rows, 21),
        .progress.unmarked = th_sql_integer(rows, 22),
        .progress.downtime_ms = th_sql_integer(rows, 23),
        .is_unlisted = th_sql_integer(rows, 24) != 0,
        .invitations = th_sql_valid_text(rows, 25),
    };
    return true;
}

int64_t th_db_find_game(th_db *db, const char *id)
{
    return th_sql_number(db, "SELECT key FROM games WHERE id = ?", "t", id);
}

char *th_db_find_created(th_db *db, int64_t player, const char *hash)
{
    return th_sql_copy(db, "SELECT id FROM games WHERE creator = ? AND create_key = ?", "lt",
                       player, hash);
}

int64_t th_db_last_key(th_db *db)
{
    return db->backend->get_counter(db, "games");
}

bool th_db_get_game(th_db *db, int64_t key, th_record *record)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    "SELECT " COLUMNS
                    ", (SELECT name FROM players WHERE players.id = games.creator), (SELECT id "
                    "FROM games p WHERE p.key = games.previous) FROM games WHERE key = ?",
                    "l", key);

    if (!next_record(rows, record))
        return false;
    record->creator_name = th_sql_valid_text(rows, COLUMN_COUNT);
    record->previous_id = th_sql_valid_text(rows, COLUMN_COUNT + 1);
    return true;
}

int th_db_count_games_of(th_db *db, int64_t player, int64_t except)
{
    return (int)th_sql_number(
        db,
        TH_BY_DIALECT(db, COUNT_GAMES_OF("INDEXED BY seats_alive", "INDEXED BY games_unfinished"),
                      COUNT_GAMES_OF("", "")),
        "ll", player, except);
}

/* Two statements, so that the second sees what the last holder of the lock has committed. */
void th_sql_check_quota(th_db *db, int64_t player, int64_t most)
{
    if (db->backend->dialect != TH_POSTGRES)
        return;
    th_sql_write(db, "SELECT clash_unless(pg_try_advisory_xact_lock(?))", "l", player);
    th_sql_write(db, "SELECT clash_unless((" COUNT_GAMES_OF("", "") ") <= ?3)", "lll", player,
                 (int64_t)0, most);
}

int64_t th_db_count_games(th_db *db, int status)
{
    return th_sql_number(db, "SELECT count(*) FROM games WHERE status = ?", "i", status);
}

/* Several texts, so that each gets the index that suits it. */
static const char *choose_listing(const th_db *db, const th_game_filter *filter)
{
    bool may_be_over = filter->status == TH_ANY_STATUS || filter->status == STATUS_OVER;

    if (filter->is_configured)
        return LIST(db,
                    "games WHERE id IN (SELECT name FROM entries) AND (?2 < 0 OR status = ?2) AND");
    if (filter->mine && may_be_over)
        return LIST(db, MINE("seats WHERE player = ?1", "games WHERE creator = ?1"));
    if (filter->mine)
        return TH_BY_DIALECT(
            db,
            LIST(db, MINE_IN_PLAY("INDEXED BY seats_in_play", "INDEXED BY games_unfinished",
                                  "INDEXED BY games_by_status")),
            LIST(db, MINE_IN_PLAY("", "", "")));
    return filter->status == TH_ANY_STATUS ? LIST(db, "games WHERE")
                                           : LIST(db, "games WHERE status = ?2 AND");
}

void th_db_list_games(th_db *db, const th_game_filter *filter, th_each_game *each, void *context)
{
    const char *sql = choose_listing(db, filter);
    g_autoptr(th_rows) rows = th_sql_read(db, sql, "litiiff", filter->player, filter->status,
                                          filter->after, filter->limit, TH_LISTED_PLAYERS,
                                          filter->hides_unlisted, filter->has_no_players);
    for (th_record record; next_record(rows, &record); th_record_clear(&record)) {

        int seat = (int)th_sql_integer(rows, COLUMN_COUNT + 1);
        record.players = th_sql_valid_text(rows, COLUMN_COUNT + 2);
        record.result = th_sql_valid_text(rows, COLUMN_COUNT + 3);
        record.is_invited = th_sql_integer(rows, COLUMN_COUNT + 4) != 0;
        record.showings = th_sql_valid_text(rows, COLUMN_COUNT + 5);
        each(&record, seat, th_sql_has_bit(rows, COLUMN_COUNT, seat), context);
    }
}

void th_db_list_alarms(th_db *db, int shard, th_each_alarm *each, void *context)
{
    g_autoptr(th_rows) rows =
        shard == TH_ALL_SHARDS
            ? th_sql_read(db, ALARMS, "l", TH_NEVER)
            : th_sql_read(db, ALARMS " AND key % " G_STRINGIFY(TH_SHARDS) " = ?2", "li", TH_NEVER,
                          shard);

    while (th_sql_next(rows))
        each(th_sql_integer(rows, 0), read_alarm(rows, 1), (int)th_sql_integer(rows, 3), context);
}

bool th_db_is_any_game_charging(th_db *db)
{
    return th_sql_number(db, "SELECT 1 FROM games WHERE charging LIMIT 1", "");
}

char *th_db_get_entry(th_db *db, const char *name, bool *applied)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT body, applied FROM entries WHERE name = ?", "t", name);
    bool found = th_sql_next(rows);

    if (applied)
        *applied = found && (int)th_sql_integer(rows, 1);
    return found ? g_strdup(th_sql_string(rows, 0)) : NULL;
}

void th_db_delete_entry(th_db *db, const char *name)
{
    th_sql_write(db, "DELETE FROM entries WHERE name = ?", "t", name);
}

void th_db_list_entries(th_db *db, th_each_text *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db, "SELECT name FROM entries", "");

    while (th_sql_next(rows))
        each(th_sql_string(rows, 0), NULL, context);
}
