/* A board's "players" are their ids, and its "places" the rank, the team and the absence of each,
 * all with spaces between them. It has no places until its game has ended. */
#include "store/tournaments.h"

#include "store/sql/tables.h"

#define OPEN_BOARDS                                                                                \
    "SELECT 1 FROM boards b WHERE tournament = key AND places ISNULL AND NOT dropped"
#define VIEWER "SELECT 1 FROM entrants WHERE tournament = key AND player = ?1"
#define TOURNAMENTS                                                                                \
    "SELECT {*}, EXISTS (" OPEN_BOARDS "), EXISTS (" OPEN_BOARDS                                   \
    " AND game = 0 AND replay = 0 AND b.round = tournaments.round), (SELECT count(*) FROM "        \
    "entrants WHERE tournament = key AND (state = 0 OR seed > 0)), EXISTS (" VIEWER                \
    " AND state = 0) FROM tournaments WHERE "

#define ENTRANTS                                                                                   \
    "SELECT e.player, number, seed, since, state, id NOTNULL, banned, coalesce(rating, -1) FROM "  \
    "entrants e LEFT JOIN players ON id = e.player LEFT JOIN standings s ON s.player = e.player "  \
    "AND preset = ?2 WHERE tournament = ?1 "

#define NEEDS_GAME "tournament = ?1 AND number = ?2 AND game = 0 AND NOT dropped"

void th_tournament_clear(th_tournament *tournament)
{
    th_row_free(th_tournament_columns, tournament);
    *tournament = (th_tournament){0};
}

static bool next_tournament(th_rows *rows, th_tournament *t)
{
    if (!th_sql_next(rows))
        return false;
    *t = (th_tournament){0};

    int next = th_row_read(th_tournament_columns, rows, t);
    t->has_open_boards = th_sql_integer(rows, next) != 0;
    t->is_being_paired = th_sql_integer(rows, next + 1) != 0;
    t->entrants = (int)th_sql_integer(rows, next + 2);
    t->has_viewer = th_sql_integer(rows, next + 3) != 0;
    return true;
}

int64_t th_db_find_tournament(th_db *db, const char *id)
{
    return th_sql_number(db, "SELECT key FROM tournaments WHERE id = ?", id);
}

bool th_db_get_tournament(th_db *db, int64_t key, th_tournament *tournament)
{
    static const char *sql;
    g_autoptr(th_rows) rows = th_sql_read(
        db, th_row_sql(&sql, TOURNAMENTS "key = ?2", th_tournament_columns, TH_ALL_COLUMNS),
        (int64_t)0, key);

    return next_tournament(rows, tournament);
}

void th_db_put_tournament(th_db *db, th_tournament *tournament)
{
    static const char *sql;
    th_value values[TH_MAX_VALUES];

    if (!tournament->key)
        tournament->key = th_sql_number(db, "SELECT max(key) FROM tournaments") + 1;
    tournament->revision++;
    th_sql_write_values(db,
                        th_row_sql(&sql,
                                   "INSERT INTO tournaments ({*}) VALUES ({?}) ON CONFLICT (key) "
                                   "DO UPDATE SET {* = excluded.*}",
                                   th_tournament_columns, TH_ALL_COLUMNS),
                        values,
                        th_row_values(th_tournament_columns, TH_ALL_COLUMNS, tournament, values));
}

void th_db_list_tournaments(th_db *db, const th_tournament_filter *filter, th_each_tournament *each,
                            void *context)
{
    static const char *sql;
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        th_row_sql(&sql,
                   TOURNAMENTS "key < ?2 AND (?3 < 0 OR status = ?3) AND (NOT ?4 AND (?5 OR NOT "
                               "unlisted) OR EXISTS (" VIEWER ")) ORDER BY key DESC LIMIT ?6",
                   th_tournament_columns, TH_ALL_COLUMNS),
        filter->viewer, filter->before, filter->status, filter->is_viewers, filter->shows_unlisted,
        filter->limit);

    for (th_tournament t; next_tournament(rows, &t); th_tournament_clear(&t))
        each(&t, context);
}

int64_t th_db_count_unfinished_tournaments(th_db *db)
{
    return th_sql_number(db, "SELECT count(*) FROM tournaments WHERE status < 2");
}

int64_t th_db_next_start(th_db *db, int64_t *starts_ms)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT key, starts FROM tournaments WHERE status = 0 AND starts > 0 ORDER BY starts LIMIT "
        "1");
    bool is_found = th_sql_next(rows);

    *starts_ms = is_found ? th_sql_integer(rows, 1) : TH_NEVER;
    return is_found ? th_sql_integer(rows, 0) : 0;
}

static bool next_entrant(th_rows *rows, th_entrant *entrant)
{
    if (!th_sql_next(rows))
        return false;
    *entrant = (th_entrant){th_sql_integer(rows, 0),
                            (int)th_sql_integer(rows, 1),
                            (int)th_sql_integer(rows, 2),
                            (int)th_sql_integer(rows, 3),
                            (th_entry_state)th_sql_integer(rows, 4),
                            th_sql_integer(rows, 5) != 0,
                            th_sql_integer(rows, 6) != 0,
                            th_sql_integer(rows, 7)};
    return true;
}

GArray *th_db_read_entrants(th_db *db, const th_tournament *tournament)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, ENTRANTS "ORDER BY number", tournament->key, tournament->preset);
    GArray *entrants = g_array_new(FALSE, FALSE, sizeof(th_entrant));

    for (th_entrant entrant; next_entrant(rows, &entrant);)
        g_array_append_val(entrants, entrant);
    return entrants;
}

bool th_db_get_entrant(th_db *db, int64_t tournament, int64_t player, th_entrant *entrant)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, ENTRANTS "AND e.player = ?3", tournament, (const char *)"", player);

    return next_entrant(rows, entrant);
}

int th_db_count_entrants(th_db *db, int64_t tournament)
{
    return (int)th_sql_number(db, "SELECT count(*) FROM entrants WHERE tournament = ?", tournament);
}

void th_db_put_entrant(th_db *db, int64_t tournament, const th_entrant *e)
{
    th_sql_write(db,
                 "INSERT INTO entrants VALUES (?1, ?2, (SELECT coalesce(max(number), 0) + 1 FROM "
                 "entrants WHERE tournament = ?1), ?3, ?4, ?5) ON CONFLICT (tournament, player) DO "
                 "UPDATE SET seed = ?3, since = ?4, state = ?5",
                 tournament, e->player, e->seed, e->since, e->state);
}

void th_db_delete_entrant(th_db *db, int64_t tournament, int64_t player)
{
    th_sql_write(db, "DELETE FROM entrants WHERE tournament = ? AND player = ?", tournament,
                 player);
}

/* 0 at the end of the text. */
static int64_t take_number(const char **text)
{
    return g_ascii_strtoll(*text, (char **)text, 10);
}

static void read_seats(th_board *board, const char *players, const char *places)
{
    GArray *seats = g_array_new(FALSE, FALSE, sizeof(th_board_seat));

    for (th_board_seat seat; (seat.player = take_number(&players));) {
        seat.rank = (int)take_number(&places);
        seat.team = (int)take_number(&places);
        seat.is_absent = take_number(&places) != 0;
        g_array_append_val(seats, seat);
    }
    board->count = (int)seats->len;
    board->seats = (th_board_seat *)(void *)g_array_free(seats, FALSE);
}

static void clear_board(void *board)
{
    g_free(((th_board *)board)->seats);
    g_free(((th_board *)board)->game);
}

GArray *th_boards_new(void)
{
    GArray *boards = g_array_new(FALSE, FALSE, sizeof(th_board));

    g_array_set_clear_func(boards, clear_board);
    return boards;
}

GArray *th_db_read_boards(th_db *db, int64_t tournament)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT number, round, position, replay, dropped, game, game_id, EXISTS (SELECT 1 FROM "
        "voids WHERE voids.game = boards.game), players, places FROM boards WHERE tournament = ? "
        "ORDER BY round, position, replay",
        tournament);
    GArray *boards = th_boards_new();

    while (th_sql_next(rows)) {
        th_board board = {(int)th_sql_integer(rows, 0),
                          (int)th_sql_integer(rows, 1),
                          (int)th_sql_integer(rows, 2),
                          (int)th_sql_integer(rows, 3),
                          .is_dropped = th_sql_integer(rows, 4) != 0,
                          .key = th_sql_integer(rows, 5),
                          .game = th_sql_valid_text(rows, 6),
                          .has_ended = th_sql_text(rows, 9) != NULL,
                          .is_void = th_sql_integer(rows, 7) != 0};
        read_seats(&board, th_sql_string(rows, 8), board.is_void ? "" : th_sql_string(rows, 9));
        g_array_append_val(boards, board);
    }
    return boards;
}

void th_db_void_board(th_db *db, int64_t key)
{
    th_sql_write(
        db, "INSERT INTO voids SELECT game FROM boards WHERE game = ? ON CONFLICT DO NOTHING", key);
    th_sql_write(db,
                 "INSERT INTO unscored (game, number) SELECT game, results.number FROM results "
                 "JOIN boards USING (game) WHERE game = ?",
                 key);
}

void th_db_put_board(th_db *db, int64_t tournament, const th_board *b)
{
    g_autoptr(GString) players = g_string_new(NULL);

    for (int i = 0; i < b->count; i++)
        g_string_append_printf(players, "%" G_GINT64_FORMAT " ", b->seats[i].player);
    th_sql_write(db,
                 "INSERT INTO boards VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 0, NULL, ?8) ON CONFLICT "
                 "(tournament, number) DO UPDATE SET dropped = ?7",
                 tournament, b->number, b->round, b->position, b->replay, players->str,
                 b->is_dropped, (const char *)(b->has_ended ? "" : NULL));
    if (b->is_dropped && b->key)
        th_db_void_board(db, b->key);
}

bool th_db_board_needs_game(th_db *db, int64_t tournament, int number)
{
    return th_sql_number(db, "SELECT 1 FROM boards WHERE " NEEDS_GAME, tournament, number);
}

/* The update comes first, since it waits for any other node that is making the same game. */
void th_db_take_board(th_db *db, int64_t tournament, int number, int64_t key, const char *game)
{
    th_sql_write(db, "UPDATE boards SET game = ?3, game_id = ?4 WHERE " NEEDS_GAME, tournament,
                 number, key, game);
    th_sql_write(db,
                 "SELECT clash_unless(count(*) = 1) FROM boards WHERE tournament = ? AND number = "
                 "? AND game = ?",
                 tournament, number, key);
    th_db_add_review(db, tournament);
}

void th_db_end_board(th_db *db, int64_t key, const th_board_seat *seats, int count)
{
    g_autoptr(GString) places = g_string_new(NULL);

    for (int i = 0; seats && i < count; i++)
        g_string_append_printf(places, "%d %d %d ", seats[i].rank, seats[i].team,
                               seats[i].is_absent);
    th_sql_write(db, "UPDATE boards SET places = ? WHERE game = ?",
                 (const char *)(seats ? places->str : NULL), key);
    th_sql_write(db,
                 "INSERT INTO voids SELECT game FROM boards WHERE game = ? AND dropped ON CONFLICT "
                 "DO NOTHING",
                 key);
    th_db_add_review_of_game(db, key);
}

void th_db_add_review(th_db *db, int64_t tournament)
{
    th_sql_write(db, "INSERT INTO reviews (tournament) VALUES (?)", tournament);
}

void th_db_add_review_of_game(th_db *db, int64_t key)
{
    th_sql_write(
        db, "INSERT INTO reviews (tournament) SELECT tournament FROM boards WHERE game = ?", key);
}

int64_t th_db_next_review(th_db *db, int64_t after, GArray *ids)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    "SELECT tournament, id FROM reviews WHERE tournament = (SELECT min(tournament) "
                    "FROM reviews WHERE tournament > ?)",
                    after);
    int64_t tournament = 0;

    while (th_sql_next(rows)) {
        tournament = th_sql_integer(rows, 0);
        g_array_append_vals(ids, &(int64_t){th_sql_integer(rows, 1)}, 1);
    }
    return tournament;
}

/* One by one, since a row with a lower id may have been committed after they were read. */
void th_db_end_reviews(th_db *db, const GArray *ids)
{
    for (guint i = 0; i < ids->len; i++)
        th_sql_write(db, "DELETE FROM reviews WHERE id = ?", g_array_index(ids, int64_t, i));
}
