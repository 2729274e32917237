/* A room is one game as its host holds it, with those who follow it. A pointer to one is good
 * until the next th_host_work or th_host_commit, or for as long as it has a subscription. */
#pragma once

#include "host/host.h"

typedef struct th_room th_room;
typedef struct th_subscription th_subscription;

/* Loads the game if need be, and runs whatever is overdue in it. */
th_room *th_room_open(th_host *host, const char *id, th_error *error);

/* The game that had this one's id until it ended, or NULL. */
th_room *th_room_open_previous(th_room *room);

/* A new game from a checked entry. id must be free; NULL makes one up. password is in clear. */
th_room *th_room_create(th_host *host, const char *id, const json_t *entry, const char *password,
                        int64_t creator);

/* NULL while it is halted. Only to be read and asked: inputs go through the room. */
th_game *th_room_game(const th_room *room);
const th_record *th_room_record(const th_room *room);

/* Runs the start, EOT or beginning that is due, if any. Returns the time for the next input. */
th_time th_room_catch_up(th_room *room);

/* Stamps input with the time, applies, journals and tells it; then catches up with what it
 * brought on. */
bool th_room_submit(th_room *room, th_input input, th_error *error);

/* Seats a player without catching up, so that they can subscribe in time to hear the start. */
bool th_room_join(th_room *room, int64_t player, const char *name, th_error *error);

/* Gets a halted game going from what can still be read of it. */
bool th_room_revive(th_room *room, th_error *error);

typedef struct th_subscriber {
    GString *(*outbox)(void *context); /* where to append a notification and a line end, now */
    void *context;
} th_subscriber;

/* Follows the game with that key, which is open unless the host is down: from the player's seat,
 * or with a player of 0 as a spectator. */
th_subscription *th_subscribe(th_host *host, int64_t key, th_subscriber subscriber, int64_t player);
void th_subscription_set_player(th_subscription *subscription, int64_t player);
void th_subscription_end(th_subscription *subscription);
int64_t th_subscription_player(const th_subscription *subscription);

/* Appends the protocol's state for a seat. subscription is that of whoever will get it, or NULL. */
void th_room_write_state(th_room *room, int seat, th_subscription *subscription, GString *out);

/* The same without the view, as an object. */
json_t *th_room_describe(th_room *room);

/* Appends the result of game.history. */
void th_room_write_history(th_room *room, int seat, int64_t after, int limit, GString *out);
