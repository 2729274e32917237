/* A room is one game as its host holds it, with those who follow it. A pointer to one is good
 * until the next th_host_work or th_host_commit, or for as long as it has a subscription.
 *
 * Whatever may take long in a game is done on a worker, and meanwhile its room is not to be
 * touched. So a function here that takes an error may also fail with one of these two, which the
 * caller passes to th_host_wait:
 *   TH_BUSY       nothing was done; try again when the waiter is resumed
 *   TH_UNDER_WAY  it is being done; the waiter is resumed with the answer */
#pragma once

#include "host/host.h"

typedef struct th_room th_room;
typedef struct th_subscription th_subscription;

typedef struct th_answer {
    bool ok;
    GString *text;      /* JSON */
    uint64_t view_hash; /* of the view in it, or 0 */
    int seat;           /* whose view that is */
    th_error error;
} th_answer;

typedef struct th_waiter {
    /* An answer is given in the pass that journals what it tells of. NULL: try again. */
    void (*resume)(void *context, const th_answer *answer);
    void *context;
    int64_t key; /* of the game that it waits for, or last did */

    /* The host's own. */
    th_room *room; /* set while it waits */
    th_time arrived;
    th_answer *answer;
    GQueue *queue;
    GList link;
} th_waiter;

void th_host_wait(th_host *host, th_waiter *waiter, const th_error *why);
void th_waiter_cancel(th_waiter *waiter);

/* Loads the game if need be, and runs whatever is overdue in it. */
th_room *th_room_open(th_host *host, const char *id, th_error *error);
th_room *th_room_open_key(th_host *host, int64_t key, th_error *error);

/* A new game from a checked entry, which it shares. id must be free; NULL makes one up. password is
 * in clear. admin is who made it, or NULL for a player or the config. The room may be busy already:
 * only its record can be read. */
th_room *th_room_create(th_host *host, const char *id, const json_t *entry, const char *password,
                        int64_t creator, const char *admin);

/* NULL while it is halted. Only its engine's side may be read; the ruleset is asked below. */
th_game *th_room_game(const th_room *room);
const th_record *th_room_record(const th_room *room);

/* The player who may steer it, or 0. */
int64_t th_room_host(const th_room *room);

/* Tells its subscribers, whom the caller must then drop. */
void th_room_delete(th_room *room);

/* Runs the start, EOT or beginning that is due, if any. Afterwards the game may be halted. */
bool th_room_catch_up(th_room *room, th_error *error);

/* Stamps input with the time, applies, journals and tells it. What it brings on runs at the next
 * catching up, so one who joins can subscribe in time to hear the start. */
bool th_room_submit(th_room *room, th_input input, th_error *error);

typedef struct th_question {
    /* On any thread. game is NULL if it is halted. */
    bool (*ask)(th_game *game, const struct th_question *question, th_answer *answer);
    int seat;
    json_t *params;
} th_question;

/* Appends to the answer's text, or fills its error. */
bool th_room_ask(th_room *room, th_question question, th_answer *answer);

/* Gets a halted game going from what can still be read of it. With a checked entry, it also moves
 * the game, halted or not, to that entry's script. */
bool th_room_mend(th_room *room, const json_t *entry, const char *by, th_error *error);

typedef struct th_subscriber {
    GString *(*outbox)(void *context); /* where to append a notification and a line end, now */
    void (*share)(void *context, GBytes *passage); /* appends there, in the middle of one */
    void *context;
} th_subscriber;

/* Follows the game with that key, which is open unless the host is down: from the player's seat,
 * or with a player of 0 as a spectator. */
th_subscription *th_subscribe(th_host *host, int64_t key, th_subscriber subscriber, int64_t player);
void th_subscription_set_player(th_subscription *subscription, int64_t player);
void th_subscription_end(th_subscription *subscription);
int64_t th_subscription_player(const th_subscription *subscription);

/* The view with this hash is the last that it was sent. */
void th_subscription_saw(th_subscription *subscription, int seat, uint64_t view_hash);

/* Asks for the protocol's state for a seat. */
bool th_room_ask_state(th_room *room, int seat, th_answer *answer);

/* Appends the same without seat and view, and with the members of more, which it takes. */
void th_room_describe(th_room *room, json_t *more, GString *out);

/* Appends the result of game.history. */
void th_room_write_history(th_room *room, int seat, int64_t after, int limit, GString *out);
