/* Tournaments, their entrants and their boards. As in db.h. */
#pragma once

#include "store/db.h"

/* These numbers are stored. */
typedef enum th_format { TH_ROUND_ROBIN, TH_SWISS, TH_KNOCKOUT } th_format;
typedef enum th_entry_state { TH_ENTERED, TH_HAS_LEFT, TH_IS_REMOVED } th_entry_state;

typedef enum th_early_end { TH_NOT_EARLY, TH_TOO_FEW_PLAYERS, TH_NO_PAIRING } th_early_end;

typedef struct th_tournament {
    int64_t key;
    char *id, *preset, *title;
    int format, status;
    int seats, sides;  /* of the preset's games: for players, and their teams or else the same */
    int last_round;    /* after which it ends in any case; or 0 */
    int rounds;        /* as many as it is expected to have; or 0 */
    int round;         /* the last that is paired */
    int early_end;     /* why it had fewer rounds than were planned */
    int64_t starts_ms; /* Unix time, or 0 */
    int64_t revision;  /* grows with each change that a pairing must not miss */
    bool is_unlisted, is_cancelled;

    /* Only read. */
    bool has_open_boards; /* whose games have not ended */
    bool is_being_paired; /* some games of its round are not made yet */
    int entrants;
    bool has_viewer; /* among those who have not left */
} th_tournament;

void th_tournament_clear(th_tournament *tournament);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_tournament, th_tournament_clear)

typedef struct th_entrant {
    int64_t player;
    int number; /* in the order of entry */
    int seed;   /* from 1, for those who were there at the start; or 0 */
    int since;  /* the first round after they last entered */
    th_entry_state state;

    /* Only read. */
    bool exists, is_banned;
    int64_t rating; /* in the preset's table, or -1 */
} th_entrant;

/* A rank of 0 is no place at all. */
typedef struct th_board_seat {
    int64_t player;
    int rank, team;
    bool is_absent;
} th_board_seat;

/* The players of one game; or one player, who has a bye. */
typedef struct th_board {
    int number;
    int round, position; /* the second counts from 0 within the round */
    int replay;          /* 0 for the first game at that position */
    int count;
    th_board_seat *seats;
    bool is_dropped; /* a knockout has gone another way, so it does not count */
    int64_t key;     /* of its game, or 0 */
    char *game;      /* that one's id, or NULL */
    bool has_ended, is_void;
} th_board;

/* A list of th_board that owns their members. */
GArray *th_boards_new(void);

typedef struct th_tournament_filter {
    int64_t viewer;
    bool shows_unlisted; /* even those that the viewer has not entered */
    bool is_viewers;     /* only those that they have entered */
    int status;
    int64_t before; /* a key */
    int limit;
} th_tournament_filter;

typedef void th_each_tournament(const th_tournament *tournament, void *context);

/* Its key, or 0. */
int64_t th_db_find_tournament(th_db *db, const char *id);
bool th_db_get_tournament(th_db *db, int64_t key, th_tournament *tournament);

/* Gives it a key if it has none, and the next revision. */
void th_db_put_tournament(th_db *db, th_tournament *tournament);

/* The newest first. */
void th_db_list_tournaments(th_db *db, const th_tournament_filter *filter, th_each_tournament *each,
                            void *context);
int64_t th_db_count_unfinished_tournaments(th_db *db);

/* The key of the waiting one that is to start first, or 0; and when. */
int64_t th_db_next_start(th_db *db, int64_t *starts_ms);

/* These two give th_entrant, in the order of entry; and th_board, by round, position and replay. */
GArray *th_db_read_entrants(th_db *db, const th_tournament *tournament);
GArray *th_db_read_boards(th_db *db, int64_t tournament);

bool th_db_get_entrant(th_db *db, int64_t tournament, int64_t player, th_entrant *entrant);
int th_db_count_entrants(th_db *db, int64_t tournament);

/* A new one comes last in the order of entry. */
void th_db_put_entrant(th_db *db, int64_t tournament, const th_entrant *entrant);
void th_db_delete_entrant(th_db *db, int64_t tournament, int64_t player);

/* Of one that is stored already, it changes only whether it is dropped. The game of one that is
 * dropped is void. */
void th_db_put_board(th_db *db, int64_t tournament, const th_board *board);
bool th_db_board_needs_game(th_db *db, int64_t tournament, int number);

/* For the commit that makes a board's game, which fails as a clash if the board has one. */
void th_db_take_board(th_db *db, int64_t tournament, int number, int64_t key, const char *game);

/* For a game's commit: its seats have ended so, or with NULL it goes on again. */
void th_db_end_board(th_db *db, int64_t key, const th_board_seat *seats, int count);

/* Makes a game void if it has a board, even before it has a result. */
void th_db_void_board(th_db *db, int64_t key);

/* A tournament is listed for review from the commit that changes it or one of its results. The
 * second lists that of a game, if it has one. */
void th_db_add_review(th_db *db, int64_t tournament);
void th_db_add_review_of_game(th_db *db, int64_t key);

/* The first tournament after a key that is listed, or 0. ids is given its rows, as int64_t. */
int64_t th_db_next_review(th_db *db, int64_t after, GArray *ids);
void th_db_end_reviews(th_db *db, const GArray *ids);
