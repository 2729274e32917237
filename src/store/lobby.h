/* Who may play with whom: seeks, aborts, blocks and lists of players. As in db.h. */
#pragma once

#include "store/db.h"

typedef struct th_seek {
    int64_t player;
    bool exists; /* only read: the player has not been deleted */
    const char *preset;
    int64_t since_ms;
    double mu;
    const char *party; /* as from th_party_name; empty for one who seeks alone */
    bool takes_programs;

    /* Only read. */
    bool is_guest, is_program;
    int64_t held_until_ms; /* as from th_db_held_until_ms */
    bool goes_first;       /* another player has aborted their last game */
    const char *listed_as; /* as from th_db_listed_as, but never NULL */
} th_seek;

typedef void th_each_seek(const th_seek *seek, void *context);
typedef void th_each_block(int64_t player, int64_t blocked, void *context);

/* A player has one seek. One for the same preset and party keeps its time. */
void th_db_put_seek(th_db *db, const th_seek *seek);

/* The preset that the player seeks, for g_free; or NULL. */
char *th_db_sought_preset(th_db *db, int64_t player);

/* Only if it began by then. True if there was one. */
bool th_db_end_seek(th_db *db, int64_t player, int64_t latest_ms);

/* For the commit that makes their game, which fails as a clash unless they have sought since then.
 */
void th_db_take_seek(th_db *db, int64_t player, int64_t since_ms);

/* The oldest first. */
void th_db_list_seeks(th_db *db, th_each_seek *each, void *context);
void th_db_list_blocks_of_seekers(th_db *db, th_each_block *each, void *context);

/* For each player of a game that has been aborted. */
void th_db_put_abort(th_db *db, int64_t player, bool is_cause, int64_t now_ms);

/* The Unix time before which a player who has caused aborts is not paired; or 0. */
int64_t th_db_held_until_ms(th_db *db, int64_t player);
void th_db_prune_aborts(th_db *db, int64_t now_ms);

void th_db_set_block(th_db *db, int64_t player, int64_t blocked, bool on);
bool th_db_has_blocked(th_db *db, int64_t player, int64_t blocked);

/* Each gets only a name. */
void th_db_list_blocked(th_db *db, int64_t player, th_each_text *each, void *context);

/* Whether anybody who has a seat in the game has blocked the player. */
bool th_db_is_blocked_in(th_db *db, int64_t key, int64_t player);

/* False if one of the game's players is gone or banned, or has blocked another. */
bool th_db_may_meet_again(th_db *db, int64_t key);

/* Takes the keys of all the names on the config's lists of players. Each stands for the first
 * account that has it from then on, for as long as it is on any list. */
void th_db_set_listed_names(th_db *db, GHashTable *keys);

/* The keys that stand for a player, a line each; or NULL. */
char *th_db_listed_as(th_db *db, int64_t player);
