/* Putting a game back: to a save, to a turn, or to before an action. All of these are for a step.
 *
 * The game keeps its id, password, history and subscribers, and today's config, script, seat owners
 * and kicks. The events since that point stay in the history, marked as undone. */
#pragma once

#include "instance/instance.h"

typedef struct th_rewind {
    const char *act, *by; /* for the history */
    /* The player who asks, or 0 for an admin. For a player, the game is paused only if it is now,
     * and other seats that have resigned stay so unless they agree to loading. */
    int64_t player;
    th_time at;      /* the past game's time, at which its clock stops */
    bool is_foreign; /* it is not known to be a point of this game's play so far */
    bool rolls_anew, uses_consent;
} th_rewind;

/* Takes past, which may be NULL, and returns it on the script that the game has today; or NULL,
 * with the error, if the script's migrate fails. */
th_game *th_rewind_keep_script(th_instance *instance, th_game *past, th_error *error);

/* Has a proposal say what an undo of its seat's last action, which must be on disk, would do. */
bool th_rewind_describe_undo(th_instance *instance, th_input *proposal, th_error *error);

/* Takes past, which is from th_rewind_keep_script. */
void th_rewind_to(th_instance *instance, th_game *past, th_rewind how);

/* To the beginning of a turn, all of which must be on disk. */
bool th_rewind_to_turn(th_instance *instance, int64_t turn, const char *by, th_error *error);

/* Stops a game's clock at a time, whoever had paused it before. */
void th_rewind_stop_clock(th_game *past, th_time at, th_paused_by by);
