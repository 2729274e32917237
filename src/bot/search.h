/* Monte Carlo tree search over copies of a game.
 *
 * Each playout begins with a fresh copy, in which the rules deal afresh what the searching seat
 * cannot know, and which has dice of its own. So a node of the tree is not a position. It is the
 * moves that led there, as far as the seat to move has seen them: those that others make in the
 * same turn count only once the turn is over. A move is weighed against the times that it was on
 * offer, since another deal may offer others.
 *
 * Where nothing is hidden and no die has been rolled, a node is one position after all. There the
 * search keeps the list of moves, and passes proven results up the tree. */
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
    int playouts;
    uint64_t seed;
} th_search_request;

typedef struct th_search_result {
    bool is_found;   /* not if the rules have failed, or no playout has ended */
    json_t *action;  /* the caller's; NULL to finish */
    bool is_endless; /* no moves seem to let the seat finish, so this one is to be its last */
    int playouts;    /* fewer than were asked for if it was cut short, or the choice is certain */
    char *failure;   /* of the rules, for g_free; or NULL */
} th_search_result;

/* A search that can be put aside, even within a playout, and go on later on any thread. Pauses do
 * not change what it finds. */
typedef struct th_searcher th_searcher;

/* It borrows the request's game. */
th_searcher *th_searcher_new(const th_search_request *request);
void th_searcher_free(th_searcher *searcher);

/* Searches for at least a move, and then until a time. True once there is no more to do. */
bool th_searcher_run(th_searcher *searcher, th_search_clock clock, int64_t until_us);

/* The best so far. */
th_search_result th_searcher_result(th_searcher *searcher);

/* A whole search at once. */
th_search_result th_search(const th_search_request *request);
