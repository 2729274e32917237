/* Finding and listing games, and the config's entries. */
#include "store/sql/sql.h"
#include "store/sql/tables.h"

#define STATUS_OVER 2

#define LIST_WITH(joined_ids)                                                                      \
    "SELECT {*}, pending, (SELECT max(abs(seat)) FROM seats WHERE player = ?1 AND game = key), "   \
    "(SELECT " joined_ids                                                                          \
    " FROM (SELECT player FROM seats WHERE game = key AND seat > 0 ORDER BY seat LIMIT ?5) AS "    \
    "ids), (SELECT coalesce(summary, body) FROM results WHERE game = key), EXISTS (SELECT 1 FROM " \
    "invitations WHERE player = ?1 AND game = key), (SELECT outcomes FROM results WHERE game = "   \
    "key) FROM "
#define PAGE                                                                                       \
    " NOT (?6 AND coalesce(unlisted, false)) AND NOT (?7 AND EXISTS (SELECT 1 FROM seats JOIN "    \
    "players p ON p.id = player WHERE game = key)) AND id > ?3 ORDER BY id LIMIT ?4"
#define LIST(db, from)                                                                             \
    TH_BY_DIALECT(db, LIST_WITH("group_concat(player)") from PAGE,                                 \
                  LIST_WITH("string_agg(player::text, ',')") from PAGE)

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

/* Returns the place of the next column. A damaged row still gives a game that can be listed. */
static int read_record(th_rows *rows, th_record *record)
{
    *record = (th_record){0};
    int next = th_row_read(th_game_columns, rows, record);
    char **texts[] = {&record->id, &record->title, &record->ruleset};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = *texts[i] ? *texts[i] : g_strdup("");
    return next;
}

int64_t th_db_find_game(th_db *db, const char *id)
{
    return th_sql_number(db, "SELECT key FROM games WHERE id = ?", id);
}

char *th_db_find_created(th_db *db, int64_t player, const char *hash)
{
    return th_sql_copy(db, "SELECT id FROM games WHERE creator = ? AND create_key = ?", player,
                       hash);
}

void th_db_put_create_key(th_db *db, int64_t key, const char *hash)
{
    th_sql_write(db, "UPDATE games SET create_key = ? WHERE key = ?", hash, key);
}

int64_t th_db_last_key(th_db *db)
{
    return db->backend->get_counter(db, "games");
}

bool th_db_get_game(th_db *db, int64_t key, th_record *record)
{
    static const char *sql;
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        th_row_sql(&sql,
                   "SELECT {*}, EXISTS (SELECT 1 FROM players WHERE players.id = games.creator), "
                   "(SELECT id FROM games p WHERE p.key = games.previous) FROM games WHERE key = ?",
                   th_game_columns, TH_ALL_COLUMNS),
        key);

    if (!th_sql_next(rows))
        return false;
    int next = read_record(rows, record);
    record->has_creator = th_sql_integer(rows, next) != 0;
    record->previous_id = th_sql_valid_text(rows, next + 1);
    return true;
}

int th_db_count_games_of(th_db *db, int64_t player, int64_t except)
{
    return (int)th_sql_number(
        db,
        TH_BY_DIALECT(db, COUNT_GAMES_OF("INDEXED BY seats_alive", "INDEXED BY games_unfinished"),
                      COUNT_GAMES_OF("", "")),
        player, except);
}

/* Two statements, so that the second sees what the last holder of the lock has committed. */
void th_sql_check_quota(th_db *db, int64_t player, int64_t most)
{
    if (db->backend->dialect != TH_POSTGRES)
        return;
    th_sql_write(db, "SELECT clash_unless(pg_try_advisory_xact_lock(?))", player);
    th_sql_write(db, "SELECT clash_unless((" COUNT_GAMES_OF("", "") ") <= ?3)", player, (int64_t)0,
                 most);
}

int64_t th_db_count_games(th_db *db, int status)
{
    return th_sql_number(db, "SELECT count(*) FROM games WHERE status = ?", status);
}

/* Several texts, so that each gets the index that suits it. */
static const char *choose_listing(const th_db *db, const th_game_filter *filter)
{
    enum { ALL, BY_STATUS, CONFIGURED, OWN, OWN_IN_PLAY, LISTINGS };
    const char *patterns[LISTINGS] = {
        LIST(db, "games WHERE"), LIST(db, "games WHERE status = ?2 AND"),
        LIST(db, "games WHERE id IN (SELECT name FROM entries) AND (?2 < 0 OR status = ?2) AND"),
        LIST(db, MINE("seats WHERE player = ?1", "games WHERE creator = ?1")),
        TH_BY_DIALECT(
            db,
            LIST(db, MINE_IN_PLAY("INDEXED BY seats_in_play", "INDEXED BY games_unfinished",
                                  "INDEXED BY games_by_status")),
            LIST(db, MINE_IN_PLAY("", "", "")))};
    static const char *texts[2][LISTINGS];
    int chosen = filter->status == TH_ANY_STATUS ? ALL : BY_STATUS;

    if (filter->is_configured)
        chosen = CONFIGURED;
    else if (filter->mine)
        chosen = chosen == ALL || filter->status == STATUS_OVER ? OWN : OWN_IN_PLAY;
    return th_row_sql(&texts[db->backend->dialect][chosen], patterns[chosen], th_game_columns,
                      TH_ALL_COLUMNS);
}

void th_db_list_games(th_db *db, const th_game_filter *filter, th_each_game *each, void *context)
{
    const char *sql = choose_listing(db, filter);
    g_autoptr(th_rows) rows =
        th_sql_read(db, sql, filter->player, filter->status, filter->after, filter->limit,
                    TH_LISTED_PLAYERS, filter->hides_unlisted, filter->has_no_players);

    for (th_listed_game game; th_sql_next(rows); th_record_clear(&game.record)) {
        int next = read_record(rows, &game.record);

        game.seat = (int)th_sql_integer(rows, next + 1);
        game.is_pending = th_sql_has_bit(rows, next, game.seat);
        game.players = th_sql_text(rows, next + 2);
        game.result = th_sql_text(rows, next + 3);
        game.is_invited = th_sql_integer(rows, next + 4) != 0;
        game.showings = th_sql_text(rows, next + 5);
        each(&game, context);
    }
}

void th_db_put_seat(th_db *db, int64_t key, int seat, int64_t player, bool is_alive)
{
    if (player)
        th_sql_write(db,
                     "INSERT INTO seats (game, seat, player, alive) VALUES (?1, ?2, ?3, ?4) ON "
                     "CONFLICT (game, seat) DO UPDATE "
                     "SET player = ?3, alive = ?4",
                     key, seat, player, is_alive);
    else
        th_sql_write(db, "DELETE FROM seats WHERE game = ? AND seat = ?", key, seat);
}

void th_db_clear_seats(th_db *db, int64_t key)
{
    th_sql_write(db, "DELETE FROM seats WHERE game = ?", key);
}

void th_db_set_invitation(th_db *db, int64_t key, int64_t player, bool is_open)
{
    th_sql_write(db,
                 is_open ? "INSERT INTO invitations VALUES (?, ?) ON CONFLICT DO NOTHING"
                         : "DELETE FROM invitations WHERE player = ? AND game = ?",
                 player, key);
}

void th_db_list_alarms(th_db *db, int shard, th_each_alarm *each, void *context)
{
    g_autoptr(th_rows) rows =
        shard == TH_ALL_SHARDS
            ? th_sql_read(db, ALARMS, TH_NEVER)
            : th_sql_read(db, ALARMS " AND key % " G_STRINGIFY(TH_SHARDS) " = ?2", TH_NEVER, shard);

    while (th_sql_next(rows))
        each(th_sql_integer(rows, 0), read_alarm(rows, 1), (int)th_sql_integer(rows, 3), context);
}

bool th_db_is_any_game_charging(th_db *db)
{
    return th_sql_number(db, "SELECT 1 FROM games WHERE charging LIMIT 1");
}

char *th_db_get_entry(th_db *db, const char *name, bool *applied)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT body, applied FROM entries WHERE name = ?", name);
    bool found = th_sql_next(rows);

    if (applied)
        *applied = found && (int)th_sql_integer(rows, 1);
    return found ? g_strdup(th_sql_string(rows, 0)) : NULL;
}

void th_db_put_entry(th_db *db, const char *name, const char *body, bool applied)
{
    th_sql_write(db,
                 "INSERT INTO entries VALUES (?1, ?2, ?3) ON CONFLICT (name) DO UPDATE SET body = "
                 "?2, applied = ?3",
                 name, body, applied);
}

void th_db_delete_entry(th_db *db, const char *name)
{
    th_sql_write(db, "DELETE FROM entries WHERE name = ?", name);
}

void th_db_list_entries(th_db *db, th_each_text *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db, "SELECT name FROM entries");

    while (th_sql_next(rows))
        each(th_sql_string(rows, 0), NULL, context);
}
