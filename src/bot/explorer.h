/* The copy of a game that a search plays on, and the actions that it has met there. */
#pragma once

#include "base/random.h"
#include "game/copy.h"

/* One action, wherever it is offered. */
typedef struct th_action {
    uint64_t key;
    json_t *json; /* NULL to finish */
    guint number; /* in the order in which they were met, from 0 */
    bool is_complete;
} th_action;

typedef struct th_option {
    const th_action *action;
    float lean; /* as in th_menu_item */
    bool is_sharp;
} th_option;

typedef struct th_explorer {
    th_game *root; /* the position that is searched, which is never played on */
    th_game *copy;
    int seat; /* to move there */
    GHashTable *actions;
    GArray *options;
    bool has_finished; /* some line has ended the seat's turn */
} th_explorer;

/* False if the game cannot be copied. Either way it has to be cleared. */
bool th_explorer_init(th_explorer *explorer, const th_game *game, int seat, bool is_checked);
void th_explorer_clear(th_explorer *explorer);

/* Begins again, with a copy that is checked. */
void th_explorer_check(th_explorer *explorer);

/* Puts the copy back to the root, with new dice. */
void th_explorer_restart(th_explorer *explorer, uint64_t seed);

/* What the seat can do in the copy, which is at least to finish; or only its sharp offers. The
 * th_options are good until the next call. */
const GArray *th_explorer_list(th_explorer *explorer, int seat, const json_t *prefix,
                               bool only_sharp);

/* Plays a complete action, and sets *seat to whoever is to move then, or 0. False if the rules
 * refuse what they have listed. */
bool th_explorer_play(th_explorer *explorer, int *seat, const th_action *action);

/* Whether its actions take all the memory that they may. */
bool th_explorer_is_full(const th_explorer *explorer);

void th_shuffle_options(GArray *options, th_random *chance);

/* The same for seats that play together, and above 0. */
int th_side_of(const th_game *game, int seat);
