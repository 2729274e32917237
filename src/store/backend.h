/* A database, as one table of functions that speak of games and accounts.
 *
 * A th_db is one connection, which one thread uses at a time, between begin and end. No function in
 * between reports failure: the first one is kept in the th_db, later calls do nothing and find
 * nothing, and end undoes the transaction. A callback must not use the th_db. Text that a function
 * returns is for g_free. */
#pragma once

#include "base/error.h"
#include "base/owner.h"
#include "store/append.h"

typedef struct th_backend th_backend;

typedef struct th_db {
    const th_backend *backend;
    th_owner owner;
    bool failed;
    bool failure_is_local; /* it lies with the rows that were touched, and not with the database */
    th_error failure;
} th_db;

typedef enum th_db_role {
    TH_DB_WRITER, /* creates or migrates the database as needed */
    TH_DB_READER, /* sees what was committed before its begin, and waits for no writer */
} th_db_role;

#define TH_ANY_STATUS (-1)

typedef struct th_game_filter {
    int64_t player; /* whose seats to report */
    bool mine;      /* only the games that they created or sit in */
    int status;
    const char *after; /* an id, or "" */
    int limit;
} th_game_filter;

typedef void th_each_game(const th_record *record, int seat, bool pending, void *context);
typedef void th_each_range(int64_t first, int64_t last, void *context);
typedef void th_each_alarm(int64_t key, th_alarm alarm, bool is_charging, void *context);
typedef void th_each_text(const char *name, const char *body, void *context);
typedef void th_each_save(const th_save *save, void *context);
typedef void th_each_player(const th_player *player, void *context);

/* These return false to stop. */
typedef bool th_each_result(const th_stored_result *result, void *context);
typedef bool th_each_page(const th_page *page, void *context);
typedef bool th_each_event(int64_t seq, const char *body, bool visible, void *context);

struct th_backend {
    th_db *(*open)(const char *location, th_db_role role, th_error *error);
    void (*close)(th_db *db);
    void (*begin)(th_db *db);
    /* For a writer, true once all is on disk. */
    bool (*end)(th_db *db);
    /* Copies what a reader sees to a new file that only its owner can read. */
    bool (*backup)(th_db *db, const char *path, th_error *error);

    /* The server's own few numbers; 0 until set. */
    int64_t (*get_number)(th_db *db, const char *name);
    void (*set_number)(th_db *db, const char *name, int64_t value);

    /* Games. */
    void (*append)(th_db *db, const th_append *append);
    int64_t (*last_key)(th_db *db);                  /* that any game has ever had */
    int64_t (*find_game)(th_db *db, const char *id); /* its key, or 0 */
    bool (*get_game)(th_db *db, int64_t key, th_record *record);
    int64_t (*count_games)(th_db *db, int status);
    /* The waiting and running games that a player is alive in, or created and is not out of; but
     * for one key. */
    int (*count_games_of)(th_db *db, int64_t player, int64_t except);
    /* In the order of their ids. */
    void (*list_games)(th_db *db, const th_game_filter *filter, th_each_game *each, void *context);
    void (*list_alarms)(th_db *db, th_each_alarm *each, void *context);
    bool (*is_any_game_charging)(th_db *db);
    /* Those with a number below one, the newest first. */
    void (*list_results)(th_db *db, int64_t player, int64_t before, th_each_result *each,
                         void *context);
    /* Frees some of the space that deleted games took. False once it has all been given back. */
    bool (*purge)(th_db *db);

    /* A game's past. */
    void (*read_snapshot)(th_db *db, int64_t key, th_each_page *each, void *context);
    void (*read_inputs)(th_db *db, int64_t key, int64_t after, th_each_page *each, void *context);
    /* Every event after a seq, each with whether the seat may see it. */
    void (*read_events)(th_db *db, int64_t key, int64_t after, int seat, th_each_event *each,
                        void *context);
    /* The events that are undone, in order, from the first range that ends after a seq. */
    void (*read_undone)(th_db *db, int64_t key, int64_t after, th_each_range *each, void *context);
    /* Returns its body, or NULL if it is an origin. If there is none, page is left alone. next is
     * given the number of the following one, or 0. */
    char *(*find_waypoint)(th_db *db, int64_t key, th_waypoint_query query, th_page *page,
                           int64_t *next);
    void (*read_scripts)(th_db *db, int64_t key, th_each_text *each, void *context);
    char *(*get_save)(th_db *db, int64_t owner, const char *name);
    void (*delete_save)(th_db *db, int64_t owner, const char *name);
    void (*list_saves)(th_db *db, int64_t owner, th_each_save *each, void *context);

    /* The config's games as last read. applied, which may be NULL, tells whether the game took all
     * of its entry. The list has no bodies. */
    char *(*get_entry)(th_db *db, const char *name, bool *applied);
    void (*list_entries)(th_db *db, th_each_text *each, void *context);
    void (*delete_entry)(th_db *db, const char *name);

    /* Players. By name, a guest whose tokens have all ended is gone. A token is its hash. */
    bool (*player_by_id)(th_db *db, int64_t id, th_player *player);
    bool (*player_by_name)(th_db *db, const char *name, int64_t now_ms, th_player *player);
    bool (*player_by_token)(th_db *db, const char *token, int64_t now_ms, th_player *player);
    /* In the order of their names. */
    void (*list_players)(th_db *db, const char *after, int limit, th_each_player *each,
                         void *context);
    /* Gives player an id if it has none, and takes its name from any guest who is gone. */
    void (*put_player)(th_db *db, th_player *player);
    void (*put_token)(th_db *db, const char *token, int64_t player, int64_t expires_ms);
    void (*end_token)(th_db *db, const char *token);
    /* All of a player's but the one to keep, which may be NULL. */
    void (*end_tokens)(th_db *db, int64_t player, const char *keep);
    /* Drops some expired tokens, and guests left without one. False once there are no more. */
    bool (*prune_tokens)(th_db *db, int64_t now_ms);

    /* Messages that a webhook has yet to get. The first is the oldest; no id is used twice. */
    char *(*first_delivery)(th_db *db, const char *hook, int64_t *id);
    void (*delete_delivery)(th_db *db, int64_t id);
    /* Drops those from before a time, and all but the newest few. Returns how many went. */
    int (*trim_deliveries)(th_db *db, const char *hook, int64_t before_ms, int keep);
    /* Drops those of any webhook whose id is not in the text. */
    void (*keep_deliveries)(th_db *db, const char *hooks);
};

/* Its location is a file's path. */
extern const th_backend th_sqlite_backend;
