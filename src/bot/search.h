/* The search bot's choice of one action. It plays only on copies of the game, which have dice of
 * their own, and in which the rules deal afresh what the seat cannot know.
 *
 * With two sides, perfect information and an evaluation it is alpha-beta (alphabeta.c). Otherwise,
 * or if that meets dice or a turn of several seats, it is a tree search (mcts.c). */
#pragma once

#include "game/copy.h"

/* The caller's clock. Without now_us there is no bound of time. */
typedef struct th_search_clock {
    int64_t (*now_us)(void *context);
    void *context;
} th_search_clock;

static inline int64_t th_search_now_us(th_search_clock clock)
{
    return clock.now_us ? clock.now_us(clock.context) : 0;
}

typedef struct th_search_request {
    const th_game *game; /* a copy */
    int seat;
    int playouts; /* this and the level as in th_bot_spec */
    uint64_t seed;
    int level;
    GBytes *memory;  /* from the seat's last result; or NULL */
    bool is_checked; /* slower, but it notices every mistake of the rules */
} th_search_request;

typedef struct th_search_result {
    bool is_found;   /* not if the rules have failed, or the search has only just begun */
    json_t *action;  /* NULL to finish */
    bool is_endless; /* no moves seem to let the seat finish, so this one is to be its last */
    int playouts;    /* fewer than were asked for if it was cut short, or the choice is certain */
    char *failure;   /* of the rules; or NULL */
    GBytes *memory;  /* or NULL */
} th_search_result;

void th_search_result_clear(th_search_result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_search_result, th_search_result_clear)

/* A search that can be put aside, even within a playout, and go on later on any thread. Pauses do
 * not change what it finds. */
typedef struct th_searcher th_searcher;

th_searcher *th_searcher_new(const th_search_request *request);
void th_searcher_free(th_searcher *searcher);

/* Searches for at least a move, and then until a time. True once there is no more to do. */
bool th_searcher_run(th_searcher *searcher, th_search_clock clock, int64_t until_us);

/* The best so far. It may be asked for once. */
th_search_result th_searcher_result(th_searcher *searcher);

/* A whole search at once. */
th_search_result th_search(const th_search_request *request);
