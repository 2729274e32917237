/* What the store holds, as C values. */
#pragma once

#include "base/showing.h"
#include "base/time.h"

#include <glib.h>
#include <stdbool.h>

/* The parts into which nodes divide the games. It is part of the format. */
#define TH_SHARDS 256

/* A step that visits every shard: odd for that, and large so that neighbours come far apart. */
#define TH_SHARD_STRIDE 97

static inline int th_shard_of(int64_t key)
{
    return (int)(key % TH_SHARDS);
}

/* What changes from move to move. */
typedef struct th_progress {
    int64_t turn, seq, inputs;
    int64_t spaced_seq;  /* as in th_event_header */
    int64_t boot;        /* the start of the server that it last heard of */
    int64_t downtime_ms; /* the server's in all, before that start */
    int free;
    bool paused;
    bool is_charging;   /* a seat's own clock is running */
    int64_t unmarked;   /* the inputs and events since its last waypoint */
    int64_t touched_ms; /* Unix time at which a player last did anything, or it ended */
    th_alarm deadline, alarm;
} th_progress;

/* What is known of a game without loading it. Its key never changes and is never used again; its
 * id can do both. */
typedef struct th_record {
    int64_t key;
    char *id, *title, *ruleset;
    char *version;  /* of its rules, or NULL */
    char *password; /* sealed, or NULL */
    int status;
    char *entry; /* the name of the game or preset that it was made from; may be NULL */
    char *fault; /* why it is halted, or NULL */
    bool is_unlisted;
    char *invitations; /* those that are open, as JSON; or NULL */
    int64_t creator;   /* a player, or 0 */
    int64_t previous;  /* the key of the game that had this id before, or 0 */
    th_progress progress;

    /* From other rows, when it is read by its key. */
    bool has_creator;  /* that player still exists */
    char *previous_id; /* NULL if that game is gone */
} th_record;

th_record th_record_copy(const th_record *record);
void th_record_clear(th_record *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_record, th_record_clear)

/* A game in a listing, for one player. */
typedef struct th_listed_game {
    th_record record;
    int seat; /* theirs, or 0 */
    bool is_pending, is_invited;
    const char *players;  /* the ids of the first TH_LISTED_PLAYERS, between commas; or NULL */
    const char *result;   /* its summary as JSON, or NULL */
    const char *showings; /* as in th_stored_result */
} th_listed_game;

/* An input, or a snapshot of the game after the input of that number. Its body is one line, which
 * the store does not read. */
typedef struct th_page {
    int64_t number;
    uint64_t digest;
    const char *body;
} th_page;

/* The last waypoint before a turn began, or with no turn the last up to an input. */
typedef struct th_waypoint_query {
    int64_t turn, number;
} th_waypoint_query;

/* A game's result, for one of its players. */
typedef struct th_stored_result {
    int64_t number; /* counts all results */
    const char *game, *title, *ruleset;
    int64_t turn, at_ms;
    int seat;
    const char *body;
    const char *entry; /* or NULL */
    bool is_rated, is_void;
    const char *showings; /* as for th_showing_at; NULL if an earlier release stored it */
    const char *stays;    /* only written: as from th_game_stays, or NULL */
} th_stored_result;

#define TH_LISTED_PLAYERS 32

typedef struct th_save {
    int64_t owner; /* 0 for the admin, or minus the key of the game that it is deleted with */
    const char *name, *game;
    int64_t turn, at_ms;
} th_save;

/* A player's oldest tokens end when there would be more. */
#define TH_MAX_TOKENS 100

typedef struct th_player {
    int64_t id; /* random, so that a save means the same player on any server */
    char *name;
    char *password; /* its hash, or NULL */
    bool admin, banned, moderator;
    bool is_linked; /* to an identity elsewhere */
    bool is_program;
    int64_t muted_until_ms;
    char *email;       /* confirmed; or NULL */
    int mail_kinds;    /* bit n: they want th_mail_kind n */
    char *unsubscribe; /* the code that ends all their mail; NULL without an address */
} th_player;

static inline bool th_player_is_guest(const th_player *player)
{
    return !player->password && !player->is_linked;
}

void th_player_clear(th_player *player);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_player, th_player_clear)
