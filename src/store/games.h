/* What is known of each stored game without loading it. A game's key never changes and is never
 * used again; its id can do both. */
#pragma once

#include "base/time.h"
#include "store/store.h"

/* What changes from move to move. */
typedef struct th_progress {
    int64_t turn, seq, inputs;
    int64_t boot; /* the start of the server that it last heard of */
    int free;
    bool paused;
    int64_t touched_ms; /* Unix time at which a player last did anything, or it ended */
    th_alarm deadline, alarm;
} th_progress;

typedef struct th_record {
    int64_t key;
    char *id, *title, *ruleset;
    char *password; /* sealed, or NULL */
    int status;
    char *entry;      /* the name of the game or preset that it was made from; may be NULL */
    char *fault;      /* why it is halted, or NULL */
    int64_t creator;  /* a player, or 0 */
    int64_t previous; /* the key of the game that had this id before, or 0 */
    th_progress progress;
} th_record;

void th_record_clear(th_record *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_record, th_record_clear)

/* 0 if there is no such game. */
int64_t th_store_game_key(th_store *store, const char *id);
bool th_store_get_game(th_store *store, int64_t key, th_record *record);

/* Returns the new game's key. The rest of its record is yet to be put. */
int64_t th_store_add_game(th_store *store, const char *id);

/* Puts all but the progress. */
void th_store_put_game(th_store *store, const th_record *record);

/* pending has bit n set if seat n is awaited and has not finished. */
void th_store_put_progress(th_store *store, int64_t key, const th_progress *progress,
                           const void *pending, size_t size);

/* A player of 0 frees the seat. Its stand-in has the seat's number negated. */
void th_store_put_seat(th_store *store, int64_t key, int seat, int64_t player, bool alive);
void th_store_clear_seats(th_store *store, int64_t key);

/* The games in one of the statuses, a bit for each, that a player created or is alive in; apart
 * from the one with the key `except`. */
int th_store_count_games_of(th_store *store, int64_t player, unsigned statuses, int64_t except);
int64_t th_store_count_games(th_store *store, int status);

#define TH_ANY_STATUS (-1)

typedef struct th_game_filter {
    int64_t player; /* whose seats to report */
    bool mine;      /* only the games that they created or sit in */
    int status;
    const char *after; /* an id, or "" */
    int limit;
} th_game_filter;

typedef void th_each_game(const th_record *record, int seat, bool pending, void *context);

/* In the order of their ids. */
void th_store_list_games(th_store *store, const th_game_filter *filter, th_each_game *each,
                         void *context);

void th_store_list_alarms(th_store *store, void (*each)(int64_t key, th_alarm alarm, void *context),
                          void *context);

/* The game is gone at once; th_store_purge then frees its journal bit by bit, and returns false
 * when there is nothing left to free. */
void th_store_delete_game(th_store *store, int64_t key);
bool th_store_purge(th_store *store);

/* The config's entries as last read: a body for g_free, or NULL. applied, which may be NULL,
 * tells whether the game took all of it. */
char *th_store_get_entry(th_store *store, const char *name, bool *applied);
void th_store_put_entry(th_store *store, const char *name, const char *body, bool applied);
void th_store_delete_entry(th_store *store, const char *name);
GPtrArray *th_store_list_entries(th_store *store);
