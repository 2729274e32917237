/* The thinking of all of a game's search bots that are to move. It is made from the game, runs
 * anywhere without it, and gives inputs for it. */
#pragma once

#include "bot/search.h"

typedef struct th_thought th_thought;

/* For a game that is thinking. It must be made as soon as that begins: in a turn where seats move
 * together, the others' orders are then not in the copy. */
th_thought *th_thought_new(const th_game *game);
void th_thought_free(th_thought *thought);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_thought, th_thought_free)

/* Thinks for about so long, and returns whether it is done. It can go on later, on any thread. The
 * bots' max_time runs from the first call, also between two, but each search gets a few
 * milliseconds of its own. */
bool th_thought_run(th_thought *thought, th_search_clock clock, int64_t slice_us);

/* Fills input, but for its time, with one that borrows from the thought. False past the last. */
bool th_thought_input(const th_thought *thought, size_t index, th_input *input);

/* Leaves with the game what its searches have kept for their next moves. */
void th_thought_keep(const th_thought *thought, th_game *game);

/* Why the rules failed in a search, or NULL. The plain bot has then played. */
const char *th_thought_failure(const th_thought *thought);
