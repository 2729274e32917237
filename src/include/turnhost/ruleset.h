/* A ruleset is a table of functions over its own state. It never learns of sockets, storage or
 * clocks, and must be deterministic: its only chance is th_roll. Seats count from 1; seat 0 is a
 * spectator, or nobody. A json_t that a function returns belongs to its caller.
 *
 * One game's calls come one at a time, but from any thread, while other games' run on others. */
#pragma once

#include <turnhost/settings.h>

#pragma GCC visibility push(default)

typedef struct th_game th_game;

/* An actor's number: above 0, and never used twice in a game. */
typedef int th_actor;

typedef enum th_mode { TH_SIMULTANEOUS, TH_SEQUENTIAL } th_mode;
typedef enum th_order { TH_PACED, TH_METER, TH_RANKED } th_order;

#define TH_MAX_SPEED 1000000

/* Every function but create, destroy, save and load is optional. */
typedef struct th_ruleset {
    th_abi abi; /* TH_RULESET_ABI */
    const char *name;
    th_mode mode;    /* the default */
    bool both_modes; /* whether a game may choose the other */
    th_order order;  /* the default */
    const th_setting *options;

    /* The checks that a table cannot state, on a game's whole entry. */
    void (*check)(json_t *entry, th_check *check);

    /* Makes the state of a game that has not begun. options lives as long as the state. */
    void *(*create)(th_game *game, const json_t *options);
    void (*destroy)(void *state);

    /* load fills a state fresh from create; the seats and actors are already back. A save may
     * have been edited, so load reports to check whatever is wrong with it. */
    json_t *(*save)(const void *state);
    void (*load)(void *state, json_t *saved, th_check *check);

    /* As the game begins, seat is called for each taken seat and then start; later, seat is
     * called for each newcomer. If they add no actors, each seat gets one. */
    void (*seat)(void *state, int seat);
    void (*start)(void *state);

    /* The seat is dead already, and its actors are gone. th_resign_reason says why. */
    void (*resign)(void *state, int seat);

    /* Calls th_offer for what seat may do now: all of it, or the ways to go on from prefix. */
    bool (*actions)(const void *state, int seat, const json_t *prefix);

    /* Applies an action, or queues an order; or changes nothing and returns th_refuse. */
    bool (*act)(void *state, int seat, const json_t *action);

    /* Adds to result what can be told of an action, or returns th_refuse. Here the functions
     * that change actors change only the forecast that the player is shown. */
    bool (*preview)(const void *state, int seat, const json_t *action, json_t *result);

    /* A bot's next action, or NULL once it is done. Without it, bots act at random. */
    json_t *(*choose)(void *state, int seat);

    /* Simultaneous mode: all orders are in, and the round is about to run. */
    void (*begin_round)(void *state);

    /* The two ends of each go. In sequential mode its seat's actions come between them, and go
     * supplies the default if there were none; otherwise go carries out the next order. */
    void (*begin_go)(void *state, th_actor actor);
    void (*go)(void *state, th_actor actor);

    void (*end_round)(void *state);

    /* Simultaneous mode: whether the turn that is beginning wants this seat's input. */
    bool (*awaits)(const void *state, int seat);

    /* A seat is shown the members of both objects, which must share no key. common_view is drawn
     * once for everybody, so a game of many seats keeps its bulk there. */
    json_t *(*common_view)(const void *state);
    json_t *(*view)(const void *state, int seat);

    /* Whether the seat's forecast may show the actor. */
    bool (*sees)(const void *state, int seat, th_actor actor);

    /* The seat is about to resign, and still has its actors: th_actor_set_seat can save them. */
    void (*before_resign)(void *state, int seat);

    /* How many seats the rules need. If a game is started with fewer, bots make up the number. */
    int (*least_seats)(const void *state);

    const char *help;   /* how to play, as plain text */
    const char *timers; /* for th_game_use_timer: a JSON object of timers' settings, by name */

    /* The end of an extra turn: see th_game_ask. */
    void (*answered)(void *state);

    /* Calls th_offer for each complete action that a living seat may take, awaited or not. */
    bool (*anytime)(const void *state, int seat);

    /* The seat was awaited, and had not finished when the clock or an admin ended its turn. Without
     * it, the plain bot acts for the seat until it may finish. */
    void (*timeout)(void *state, int seat);

    /* Whether a player may finish the seat's turn now. Without it, a seat whose actor is up must
     * take an action first, if any is on offer. */
    bool (*may_finish)(const void *state, int seat);

    /* A search bot needs actions, and one of these two. resample is called on a copy of the game,
     * and deals afresh all that the seat cannot know. */
    bool perfect_information;
    void (*resample)(void *state, int seat);

    /* How well the seat stands, the higher the better; or false to have the search play on. */
    bool (*evaluate)(const void *state, int seat, double *worth);

    /* The same state for another game, quicker than by save and load; or NULL to use those. */
    void *(*copy)(const void *state, th_game *game);

    /* Changes the seat's forecast, as preview does, by the orders that it has given so far. */
    void (*foresee)(const void *state, int seat);

    /* Calls th_offer_channel for each place where the seat may speak now. With it there are no
     * whispers.
     */
    void (*channels)(const void *state, int seat);

    /* The seat's team, from 1, in a game of so many seats. */
    int (*team)(int seat, int seats);

    /* Accepts a seat's setup, or with 0 the game's; or returns th_refuse. It may be any JSON.
     * Without this function, the game takes none. */
    bool (*check_setup)(const void *state, const json_t *setup, int seat);

    const char *proposals; /* the kinds that are allowed, as a JSON list; NULL for all */
} th_ruleset;

#define TH_RULESET_ABI                                                                             \
    {                                                                                              \
        1, sizeof(th_ruleset)                                                                      \
    }

/* A plug-in defines this. */
extern const th_ruleset th_plugin_ruleset;

/* ---- The game ---- */

th_mode th_game_mode(const th_game *game);
th_order th_game_order(const th_game *game);
int th_game_round_speed(const th_game *game);
int64_t th_game_turn(const th_game *game);
int64_t th_game_round(const th_game *game);
bool th_game_is_over(const th_game *game);
void th_game_end(th_game *game, const int *winners, size_t count);

/* The next turn is an extra one, which awaits just these seats, together, and takes no go from the
 * scheduler. Their actions apply at once. Called during a go, the extra turn follows that go. */
void th_game_ask(th_game *game, const int *seats, size_t count);

/* Finishes every seat, and ends this turn whatever its timer says. */
void th_game_end_turn(th_game *game);

/* The next turn is secret: a seat learns only whether it is awaited itself. It lasts its timer's
 * full length unless th_game_end_turn ends it; or 30 seconds, under a bank or with no deadline. */
void th_game_hide_turn(th_game *game);

/* For resign: "resignation" or "timeout". */
const char *th_resign_reason(const th_game *game);

/* What a seat's player has brought, or with 0 the game's setup; or NULL. It is still the game's. */
const json_t *th_game_setup(const th_game *game, int seat);

/* For channels. With seats NULL, everybody hears. False if the name is not one that a channel may
 * have, or there are too many. */
bool th_offer_channel(th_game *game, const char *name, const int *seats, size_t count);

/* The next turn has one of the ruleset's timers. False if there is none of that name. */
bool th_game_use_timer(th_game *game, const char *name);

/* A line for the admin's log. */
void th_trace(th_game *game, const char *format, ...) TH_PRINTF(2, 3);

/* The ruleset cannot go on. In a function that may change the state, this halts the game as it
 * was before the input; in the others it is only logged. */
void th_game_fail(th_game *game, const char *format, ...) TH_PRINTF(2, 3);

/* From 1 to sides, off the game's stream. Not for the functions whose state is const. */
int th_roll(th_game *game, int sides);

/* Tells everybody, or only some seats. Takes event, an object with a "type". */
void th_emit(th_game *game, json_t *event);
void th_emit_to(th_game *game, json_t *event, const int *seats, size_t count);

/* Says which rule an action breaks. Returns false. */
bool th_refuse(th_game *game, const char *format, ...) TH_PRINTF(2, 3);

/* Lists an action, and takes it. An incomplete one comes back as a prefix. Returns the entry,
 * still the game's, to which details may be added. */
json_t *th_offer(th_game *game, json_t *action, bool complete, const char *label, ...)
    TH_PRINTF(4, 5);

/* Checks an action against a table. Returns a checked copy, or NULL after th_refuse. */
json_t *th_read_action(th_game *game, const th_setting *table, const json_t *action);

/* ---- Seats ---- */

int th_seat_count(const th_game *game);

/* NULL if the seat is empty. */
const char *th_seat_name(const th_game *game, int seat);
bool th_seat_is_alive(const th_game *game, int seat);

/* Whether the turn awaits the seat, and it has not finished. */
bool th_seat_is_waited_for(const th_game *game, int seat);

/* As of the last input: what is in its bank, or else the time to the deadline; -1 for no limit. */
int64_t th_seat_time_left_ms(const th_game *game, int seat);

/* Adds to the seat's bank, if it has one, once this input is over. ms may be negative. */
void th_seat_add_time(th_game *game, int seat, int64_t ms);

/* 0 in a game without teams. */
int th_seat_team(const th_game *game, int seat);

/* What the seat's player had kept in this preset when they sat down, still the game's; or NULL. */
const json_t *th_seat_profile(const th_game *game, int seat);

/* Takes what they are to keep, which is stored with the result. False if it has over 64 KiB. */
bool th_seat_set_profile(th_game *game, int seat, json_t *profile);

/* Death also removes the seat's actors. It is a failure to revive a seat that resigned. */
void th_seat_set_alive(th_game *game, int seat, bool alive);

/* Takes a seat from its player, to be played as a bot, or gives it back. */
void th_seat_set_controlled(th_game *game, int seat, bool controlled);

/* The seat is done for this turn, with no unfinish. In sequential mode its go is spent. */
void th_seat_finish(th_game *game, int seat);

/* For the game's result, until the input that ends it is over. Seats with a rank come first, by
 * that; then those with a score, the highest first; and then the rest, winners first. */
void th_seat_set_score(th_game *game, int seat, double score);
void th_seat_set_rank(th_game *game, int seat, int rank);

/* ---- Actors ---- */

typedef struct th_actor_spec {
    const char *name;
    int seat;       /* 0 for none */
    bool automatic; /* go plays it, and its seat is never asked */
    int speed;
    int actions; /* goes a round in the ranked order; 0 is 1 */
} th_actor_spec;

th_actor th_actor_add(th_game *game, const th_actor_spec *spec);

/* Values past the scheduler's limits are clamped. An actor that is gone is ignored. */
void th_actor_remove(th_game *game, th_actor actor);
void th_actor_set_speed(th_game *game, th_actor actor, int speed);
void th_actor_set_priority(th_game *game, th_actor actor, int priority);
void th_actor_shift(th_game *game, th_actor actor, int percent);

/* Speeds that the forecast knows of. The first lasts until so many rounds have ended, this one
 * included; then the actor has the speed that it would have had without it. The second begins at
 * that time. rounds is from 1 to 1,000. th_actor_set_speed cancels both. */
void th_actor_set_speed_for(th_game *game, th_actor actor, int speed, int rounds);
void th_actor_set_speed_after(th_game *game, th_actor actor, int speed, int rounds);

/* Gives it the next go. In sequential mode the order goes on from there, as round a table. In
 * simultaneous mode the go is an extra one. */
void th_actor_put_next(th_game *game, th_actor actor);

/* For preview and foresee: passes the scheduler's next go in the forecast, so that further changes
 * take effect after it. Returns its actor, or 0 for the end of a round. */
th_actor th_forecast_advance(th_game *game);

/* Gives an actor to another seat. If it is up, its go ends. Not for a preview. */
void th_actor_set_seat(th_game *game, th_actor actor, int seat);

bool th_actor_exists(const th_game *game, th_actor actor);
int th_actor_seat(const th_game *game, th_actor actor);

/* The first of the seat's actors, or 0. In seat or start, if the rules have added no actor, this
 * gives each seat its own there and then. */
th_actor th_seat_actor(th_game *game, int seat);

/* How full its meter is, in percent of the threshold; 0 in the ranked order. */
int64_t th_actor_readiness(const th_game *game, th_actor actor);

/* The actor whose go it is, or 0. */
th_actor th_actor_up(const th_game *game);

#pragma GCC visibility pop
