/* Carries a player's block, ban, new name or departure to their games.
 *
 * The commit that changes the account lists those games, and each game takes itself off the list in
 * the commit of its own change. So the work goes on after a crash, and doing it twice does no harm.
 * Each player's list is worked on by itself, so nobody waits for another's. All of these functions
 * are for the loop. */
#pragma once

#include "runtime/runtime.h"
#include "store/moderation.h"

typedef struct th_updater th_updater;

typedef void th_update_done(void *context, bool is_done);

/* Has a game take an update, on whichever node holds it. done is called in a later pass. */
typedef void th_update_sender(void *sender, th_update update, const char *game,
                              th_update_done *done, void *context);

th_updater *th_updater_new(th_runtime *runtime, th_update_sender *send, void *sender);

/* Works on one player's list, and calls done once it is empty or the rest must wait for a node or
 * for the database. While the server is down, that is at once. */
void th_updater_run(th_updater *updater, int64_t player, th_update_done *done, void *context);

/* Has the next pass look for lists that were left unfinished. */
void th_updater_wake(th_updater *updater);
void th_updater_pass(th_updater *updater);

/* On the steady clock. */
int64_t th_updater_next_ms(const th_updater *updater);
