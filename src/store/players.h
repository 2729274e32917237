/* Stored players and their tokens. A token is only ever given here as its hash. */
#pragma once

#include "store/store.h"

/* A player's oldest tokens end when there would be more. */
#define TH_MAX_TOKENS 100

typedef struct th_player {
    int64_t id; /* random, so that a save means the same player on any server */
    char *name;
    char *password; /* its hash; NULL for a guest */
    bool admin, banned;
} th_player;

void th_player_clear(th_player *player);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_player, th_player_clear)

/* Each fills player, or returns false. By name, a guest whose tokens have all ended is gone. */
bool th_store_player_by_id(th_store *store, int64_t id, th_player *player);
bool th_store_player_by_name(th_store *store, const char *name, int64_t now_ms, th_player *player);
bool th_store_player_by_token(th_store *store, const char *hash, int64_t now_ms, th_player *player);

/* Gives player an id if it has none, and takes its name from any guest who is gone. */
void th_store_put_player(th_store *store, th_player *player);

/* In the order of their names, from the one after `after`. */
void th_store_list_players(th_store *store, const char *after, int limit,
                           void (*each)(const th_player *player, void *context), void *context);

void th_store_put_token(th_store *store, const char *hash, int64_t player, int64_t expires_ms);
void th_store_end_token(th_store *store, const char *hash);

/* Ends all of a player's tokens but the one to keep, which may be NULL. */
void th_store_end_tokens(th_store *store, int64_t player, const char *keep);

/* Drops some expired tokens, and guests left without one. False once there are no more. */
bool th_store_prune_tokens(th_store *store, int64_t now_ms);
