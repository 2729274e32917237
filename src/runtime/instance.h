/* An instance is one game in memory, with its record and those who follow it. It belongs to the
 * worker that is running a batch of its steps, and these functions are for those steps. Whatever
 * they change goes into the batch, to be stored and then told. */
#pragma once

#include "game/game.h"
#include "runtime/batch.h"

/* NULL while it is halted. Only th_instance_submit may change it. */
th_game *th_instance_game(const th_instance *instance);
const th_record *th_instance_record(const th_instance *instance);

/* Stamps input with the step's time, and applies, journals and tells it. An action that ends its
 * turn brings on the EOT at once. Whatever else the input makes due runs at the next catching up,
 * so one who joins can subscribe in time to hear the start. */
bool th_instance_submit(th_instance *instance, th_input input, th_error *error);

/* Runs the start, EOT and beginning that are due, if any. Afterwards the game may be halted. Every
 * step that needs the game begins and ends with this. */
void th_instance_catch_up(th_instance *instance);

typedef struct th_new_game {
    const char *id;       /* NULL to make one up */
    const json_t *entry;  /* checked; it is shared, and must never change again */
    const char *password; /* in clear, or NULL */
    int64_t creator;      /* a player, or 0 */
    const char *by;       /* the creator's name, an admin's, or NULL for the config */
} th_new_game;

/* For a step that creates. False if the id is taken. */
bool th_instance_create(th_instance *instance, th_new_game game);

/* Whether the batch has anything to store so far. */
bool th_instance_has_changes(const th_instance *instance);

/* Adds an edit that is not the game's own to its commit. */
void th_instance_add_edit(th_instance *instance, th_edit edit);

/* Gives a player their new name, as its creator and in their seat. The history stays as it is. */
void th_instance_rename_player(th_instance *instance, const th_player *player);

/* For a player who no longer exists. */
void th_instance_forget_creator(th_instance *instance, int64_t player);

/* Notes that the game's record has a player under a name, so that it can be found again. */
void th_instance_mention(th_instance *instance, int64_t player, const char *name);

/* Tells its subscribers, and drops them. */
void th_instance_delete(th_instance *instance);

/* Gets a halted game going from what can still be read of it. With a checked entry, it also moves
 * the game, halted or not, to that entry's script. */
bool th_instance_recover(th_instance *instance, const json_t *entry, const char *by,
                         th_error *error);

/* The step's subscriber follows from the player's seat, with 0 as a spectator, or with TH_NOBODY
 * not at all. */
void th_instance_follow(th_instance *instance, th_step *step, int64_t player);

/* It follows as a spectator, who is that player. */
void th_instance_watch(th_instance *instance, th_step *step, int64_t watcher);

/* For a step that waits for the disk: the subscriber follows as it did on another node, and is told
 * what it has missed. */
void th_instance_rejoin(th_instance *instance, th_step *step, const th_follow *follow);

/* From a seat or not. */
bool th_instance_is_followed_by(const th_instance *instance, int64_t player);

/* Appends the protocol's state for a seat, as the step's subscriber is to be sent it. */
void th_instance_write_state(th_instance *instance, const th_step *step, int seat, int64_t viewer,
                             GString *out);

/* Appends the same without seat and view, and with the members of more, which it takes. */
void th_instance_describe(th_instance *instance, json_t *more, GString *out);
