/* A database, as functions that speak of games and accounts.
 *
 * A th_db is one connection, which one thread uses at a time, between the begin and the end of
 * store.h. No function here reports failure: the first one is kept in the th_db, later calls do
 * nothing and find nothing, and the end undoes the transaction. A write may not be sent, and so not
 * fail, until then. A callback must not use the th_db. Text that a function returns is for g_free.
 */
#pragma once

#include "base/error.h"
#include "base/owner.h"
#include "store/lines.h"
#include "store/records.h"

#include <stdatomic.h>

typedef enum th_db_role {
    TH_DB_WRITER, /* creates or migrates the database as needed */
    TH_DB_READER, /* sees what was committed before its begin, and waits for no writer */
} th_db_role;

/* Where a failure lies. */
typedef enum th_fault {
    TH_FAULT_DATABASE,
    TH_FAULT_ROWS,  /* with the rows that were touched, so it would happen again */
    TH_FAULT_CLASH, /* with what another node wrote at the same time */
} th_fault;

/* Tags that are nobody's number. After a failure of the second, a new try will name the culprit. */
#define TH_NO_TAG (-1)
#define TH_SEVERAL_TAGS (-2)

typedef struct th_db {
    const struct th_backend *backend;
    th_owner owner;
    int tag;       /* whose writes these are, by the caller's own numbers */
    bool erases;   /* what has been overwritten must not linger in a write-ahead log */
    bool rebuilds; /* nor in the unused parts of pages; this takes as long as a backup */

    bool failed;
    int culprit;      /* the tag of the statement that failed */
    th_error failure; /* its detail is a th_fault */
    bool is_in_doubt; /* the connection was lost with the commit on its way */

    /* For a database that nodes share. */
    bool serializes;                 /* from its first read on, no other such writer runs */
    int64_t patience_ms;             /* for an answer; 0 is without end */
    const atomic_int *interruptions; /* a change ends any wait, and the connection */
    int64_t process;                 /* the same for all of a store's connections */
    int number;                      /* among those */
} th_db;

#define TH_ANY_STATUS (-1)
#define TH_ALL_SHARDS (-1)
#define TH_MAX_LISTED_RESULTS 1001

typedef struct th_game_filter {
    int64_t player; /* whose seats to report */
    bool mine;      /* only the games that they created, sit in or are invited to */
    int status;
    const char *after; /* an id, or "" */
    int limit;
    bool hides_unlisted;
    bool has_no_players; /* only the games none of whose players still exists */
    bool is_configured;  /* only the games that the config names */
} th_game_filter;

typedef void th_each_game(const th_listed_game *game, void *context);
typedef void th_each_name(int64_t player, const char *name, void *context);
typedef void th_each_range(int64_t first, int64_t last, void *context);
typedef void th_each_alarm(int64_t key, th_alarm alarm, bool is_charging, void *context);
typedef void th_each_text(const char *name, const char *body, void *context);
typedef void th_each_save(const th_save *save, void *context);
typedef void th_each_player(const th_player *player, void *context);

/* These return false to stop. */
typedef bool th_each_result(const th_stored_result *result, void *context);
typedef bool th_each_page(const th_page *page, void *context);

/* Copies the database, as of one moment, to a new SQLite file that only its owner can read. */
bool th_db_backup(th_db *db, const char *path, th_error *error);

/* The server's own few numbers; 0 until set. */
int64_t th_db_get_number(th_db *db, const char *name);
void th_db_set_number(th_db *db, const char *name, int64_t value);

/* Games. */
int64_t th_db_last_key(th_db *db);                  /* that any game has ever had */
int64_t th_db_find_game(th_db *db, const char *id); /* its key, or 0 */
/* The id of the game that a player has made with the key of that hash, or NULL. */
char *th_db_find_created(th_db *db, int64_t player, const char *hash);
void th_db_put_create_key(th_db *db, int64_t key, const char *hash);
bool th_db_get_game(th_db *db, int64_t key, th_record *record);
int64_t th_db_count_games(th_db *db, int status);
/* The waiting and running games that a player is alive in, or created and is not out of; but
 * for one key. */
int th_db_count_games_of(th_db *db, int64_t player, int64_t except);
/* In the order of their ids. */
void th_db_list_games(th_db *db, const th_game_filter *filter, th_each_game *each, void *context);
/* A stand-in's seat is negated, and seat 0 is for a creator who has lost theirs. A player of 0
 * frees the seat. One that is alive counts among the player's games. */
void th_db_put_seat(th_db *db, int64_t key, int seat, int64_t player, bool is_alive);
void th_db_clear_seats(th_db *db, int64_t key);
void th_db_set_invitation(th_db *db, int64_t key, int64_t player, bool is_open);

/* Those of a shard, or with TH_ALL_SHARDS of every game. */
void th_db_list_alarms(th_db *db, int shard, th_each_alarm *each, void *context);
bool th_db_is_any_game_charging(th_db *db);
/* It takes the result's turn, time, body, showings and whether it is rated; NULL takes it back. The
 * summary is NULL unless it is shorter than the body. */
void th_db_put_result(th_db *db, int64_t key, const th_stored_result *result, const char *summary);

/* Those with a number below one, the newest first; at most TH_MAX_LISTED_RESULTS. */
void th_db_list_results(th_db *db, int64_t player, bool hides_unlisted, int64_t before,
                        th_each_result *each, void *context);
/* Frees some of the space that deleted games took. False once it has all been given back. */
bool th_db_purge(th_db *db);

/* A game's past. */
void th_db_read_snapshot(th_db *db, int64_t key, th_each_page *each, void *context);
void th_db_read_inputs(th_db *db, int64_t key, int64_t after, th_each_page *each, void *context);
void th_db_read_lines(th_db *db, int64_t key, th_log_kind kind, int64_t after, th_each_line *each,
                      void *context);

/* A snapshot takes the place of the last, and a waypoint is kept. */
void th_db_put_snapshot(th_db *db, int64_t key, th_page page);
void th_db_put_waypoint(th_db *db, int64_t key, int64_t turn, th_page page);

/* For an origin in the journal. It takes the place of the snapshot, and takes back the waypoints of
 * that turn and later ones. */
void th_db_put_origin(th_db *db, int64_t key, int64_t turn, int64_t number);
int64_t th_db_last_origin(th_db *db, int64_t key);

/* No turn so far leads to what follows. */
void th_db_forget_turns(th_db *db, int64_t key);
void th_db_put_undone(th_db *db, int64_t key, int64_t first, int64_t last);

/* The events that are undone, in order, from the first range that ends after a seq. */
void th_db_read_undone(th_db *db, int64_t key, int64_t after, th_each_range *each, void *context);
/* Returns its body, or NULL if it is an origin. If there is none, page is left alone. next is
 * given the number of the following one, or 0. */
char *th_db_find_waypoint(th_db *db, int64_t key, th_waypoint_query query, th_page *page,
                          int64_t *next);
void th_db_put_script(th_db *db, int64_t key, const char *hash, const char *body);
void th_db_read_scripts(th_db *db, int64_t key, th_each_text *each, void *context);
char *th_db_get_save(th_db *db, int64_t owner, const char *name);
void th_db_put_save(th_db *db, const th_save *save, const char *body);
void th_db_delete_save(th_db *db, int64_t owner, const char *name);
void th_db_list_saves(th_db *db, int64_t owner, th_each_save *each, void *context);

/* The files of a view, by their hash. They are kept while a game uses them, or the config. The last
 * function drops those that are unused, and then ends the config's uses. */
#define TH_CONFIG_KEY 0
char *th_db_get_view(th_db *db, const char *hash);
bool th_db_has_view(th_db *db, const char *hash);
void th_db_put_view(th_db *db, const char *hash, const char *body);
void th_db_use_view(th_db *db, int64_t key, const char *hash);
void th_db_prune_views(th_db *db);

/* The config's games as last read. applied, which may be NULL, tells whether the game took all
 * of its entry. The list has no bodies. */
char *th_db_get_entry(th_db *db, const char *name, bool *applied);
void th_db_list_entries(th_db *db, th_each_text *each, void *context);
void th_db_put_entry(th_db *db, const char *name, const char *body, bool applied);
void th_db_delete_entry(th_db *db, const char *name);

/* Players. By name, a guest whose tokens have all ended is gone. A token is its hash. */
bool th_db_player_by_id(th_db *db, int64_t id, th_player *player);
bool th_db_player_by_name(th_db *db, const char *name, int64_t now_ms, th_player *player);
bool th_db_player_by_token(th_db *db, const char *token, int64_t now_ms, th_player *player);
/* Of those whose names look like this one, any but one player. */
bool th_db_player_by_lookalike(th_db *db, const char *name, int64_t except, int64_t now_ms,
                               th_player *player);
/* Recalculates, for that, some of the skeletons that another version has stored. False once there
 * are no more. */
bool th_db_index_names(th_db *db);
bool th_db_player_by_unsubscribe(th_db *db, const char *code, th_player *player);
void th_db_list_players_by_email(th_db *db, const char *email, th_each_player *each, void *context);
/* Gives the name of each of the players, which are int64_t, who has one. The second keeps the name
 * of one who has no account here. */
typedef void th_each_known(int64_t player, const char *name, bool is_program, void *context);
void th_db_read_names(th_db *db, const GArray *players, th_each_known *each, void *context);
void th_db_keep_name(th_db *db, int64_t player, const char *name);

/* In the order of their names. */
void th_db_list_players(th_db *db, const char *after, int limit, th_each_player *each,
                        void *context);
/* Gives player an id if it has none, and takes its name from any guest who is gone. */
void th_db_put_player(th_db *db, th_player *player);
void th_db_put_token(th_db *db, const char *token, int64_t player, int64_t expires_ms);
void th_db_end_token(th_db *db, const char *token);
/* All of a player's but the one to keep, which may be NULL. */
void th_db_end_tokens(th_db *db, int64_t player, const char *keep);
/* Drops some expired tokens, and guests left without one. False once there are no more. */
bool th_db_prune_tokens(th_db *db, int64_t now_ms);

/* Messages that a webhook has yet to get. The first is the oldest; no id is used twice. */
char *th_db_first_delivery(th_db *db, const char *hook, int64_t *id);
void th_db_put_delivery(th_db *db, const char *hook, int64_t at_ms, const char *body);
void th_db_delete_delivery(th_db *db, int64_t id);
/* Drops those from before a time, and all but the newest few. Returns how many went. */
int th_db_trim_deliveries(th_db *db, const char *hook, int64_t before_ms, int keep);
/* Makes later ids higher than any that a copy of this database can have given out by now. */
void th_db_skip_delivery_ids(th_db *db, int64_t now_ms);
int64_t th_db_count_deliveries(th_db *db);
/* Drops those of any webhook whose id is not in the text. */
void th_db_keep_deliveries(th_db *db, const char *hooks);
