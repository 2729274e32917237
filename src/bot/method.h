/* A way to search. It works in steps of about one move, between any two of which it can be put
 * aside.
 */
#pragma once

#include "bot/effort.h"
#include "bot/explorer.h"

typedef enum th_progress {
    TH_SEARCHING,
    TH_SEARCHED,
    TH_UNSUITED /* the game has turned out to need another method */
} th_progress;

typedef struct th_search_task {
    th_explorer *explorer;
    th_effort effort;
    uint64_t seed;
    GBytes *memory; /* from the seat's last search; or NULL */
} th_search_task;

typedef struct th_search_method {
    void *(*begin)(const th_search_task *task);
    void (*end)(void *search);

    /* It is not called again once the explorer's copy has failed. */
    th_progress (*step)(void *search);

    /* The best so far, which is complete; or NULL. */
    const th_action *(*best)(void *search);
    int (*playouts)(const void *search);

    /* What is worth keeping for the seat's next search, or NULL. It is optional. */
    GBytes *(*keep)(void *search);
} th_search_method;

extern const th_search_method th_alphabeta, th_mcts;

/* Whether the rules have declared what alpha-beta needs. */
bool th_alphabeta_may_suit(const th_game *game);
