/* An instance is one game in memory, with its record and those who follow it. It belongs to the
 * worker that is running a batch of its steps, and these functions are for those steps. Whatever
 * they change goes into the batch, to be stored and then told. */
#pragma once

#include "game/game.h"
#include "instance/batch.h"

#define TH_IS_HALTED "This game is halted until an admin resumes it."

/* NULL while it is halted. Only th_instance_submit may change it. */
th_game *th_instance_game(const th_instance *instance);
const th_record *th_instance_record(const th_instance *instance);
th_batch *th_instance_batch(const th_instance *instance);

/* Adds a line about the game to the log, with names for its markers. */
void th_instance_log(const th_instance *instance, th_level level, const char *format, ...)
    TH_PRINTF(3, 4);

/* Stamps input with the step's time, and applies, journals and tells it. An action that ends its
 * turn brings on the EOT at once. Whatever else the input makes due runs at the next catching up,
 * so one who joins can subscribe in time to hear the start. */
bool th_instance_submit(th_instance *instance, th_input input, th_error *error);

typedef struct th_seat_wish {
    int seat;            /* or 0 for the lowest */
    bool is_chosen;      /* by the player */
    const json_t *setup; /* or NULL */
} th_seat_wish;

/* The same for a join. The player brings their profile. */
bool th_instance_seat(th_instance *instance, int64_t player, th_seat_wish wish, th_error *error);

/* The same for chat or a note, whose own text is empty. */
bool th_instance_say(th_instance *instance, th_input input, int64_t author, const char *text,
                     th_error *error);

/* The players' seats' names as they are shown, from seat 1 on; an empty seat's is empty. */
GStrv th_instance_seat_names(th_instance *instance);

/* A client sends back a name where the rules have offered its marker. So an action that they refuse
 * is tried again as this gives it: with markers for the seats' names. NULL if it has none. */
json_t *th_instance_mark_names(th_instance *instance, const json_t *action);

/* Runs the start, EOT and beginning that are due, if any. Afterwards the game may be halted. Every
 * step that needs the game begins and ends with this. */
void th_instance_catch_up(th_instance *instance);

typedef struct th_new_game {
    const char *id;       /* NULL to make one up */
    const json_t *entry;  /* checked; it is shared, and must never change again */
    const char *password; /* in clear, or NULL */
    int64_t creator;      /* a player, or 0 */
    const char *by;       /* an admin's name for the history, or NULL */
} th_new_game;

/* For a step that creates. False if the id is taken. */
bool th_instance_create(th_instance *instance, th_new_game game);

/* Whether the batch has anything to store so far. */
bool th_instance_has_changes(const th_instance *instance);

/* For other changes that are to be in the game's commit. */
th_append *th_instance_append(const th_instance *instance);

/* For a player who has a new name, or none any more. */
void th_instance_rename(th_instance *instance, int64_t player, bool exists);

/* Leaves news for a player who has been given this game in a tournament. */
void th_instance_tell_of_pairing(th_instance *instance, int64_t player);

/* Sends everybody the state afresh, after a change to the past. */
void th_instance_reset_followers(th_instance *instance);

/* Ends a player's subscriptions. */
void th_instance_evict(th_instance *instance, int64_t player);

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
