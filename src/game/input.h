/* The one way that anything happens to a game. */
#pragma once

#include "base/time.h"

#include <glib.h>
#include <turnhost/settings.h>

#define TH_MAX_KEY 128

/* Every kind of input: its constant, its name in a journal, and who gives it. A kind needs a codec
 * in input.c and a function th_apply_NAME; the program does not build without either. */
#define TH_INPUT_KINDS(KIND)                                                                       \
    KIND(TICK, tick, TH_FROM_SERVER)   /* the game's alarm has rung */                             \
    KIND(BEGIN, begin, TH_FROM_SERVER) /* the EOT is done and told, and the next turn begins */    \
    KIND(JOIN, join, TH_FROM_SERVER)                                                               \
    KIND(LEAVE, leave, TH_FROM_SERVER)                                                             \
    KIND(BOT, bot, TH_FROM_SERVER)         /* what a search has found for the seat */              \
    KIND(COMMENT, comment, TH_FROM_SERVER) /* a spectator's line of chat */                        \
    KIND(REMATCH, rematch, TH_FROM_SERVER)                                                         \
    KIND(UPGRADE, upgrade, TH_FROM_SERVER) /* see th_game_set_origin */                            \
    KIND(CONFIGURE, configure, TH_FROM_SERVER)                                                     \
    KIND(RESTART, restart, TH_FROM_SERVER)                                                         \
    KIND(RENAME, rename, TH_FROM_SERVER) /* for a seat of an earlier release's */                  \
    KIND(PRESENCE, presence, TH_FROM_SEAT)                                                         \
    KIND(START, start, TH_FROM_SEAT)                                                               \
    KIND(ACT, act, TH_FROM_SEAT)                                                                   \
    KIND(FINISH, finish, TH_FROM_SEAT)                                                             \
    KIND(AUTOPILOT, autopilot, TH_FROM_SEAT)                                                       \
    KIND(AGREE, agree, TH_FROM_SEAT)                                                               \
    KIND(RESIGN, resign, TH_FROM_SEAT)                                                             \
    KIND(CHAT, chat, TH_FROM_SEAT)                                                                 \
    KIND(STAND_IN, stand_in, TH_FROM_SEAT)                                                         \
    KIND(PROPOSE, propose, TH_FROM_SEAT)                                                           \
    KIND(VOTE, vote, TH_FROM_SEAT)                                                                 \
    KIND(END_TURN, end_turn, TH_FROM_HOST)                                                         \
    KIND(PAUSE, pause, TH_FROM_HOST)                                                               \
    KIND(EXTEND, extend, TH_FROM_HOST)                                                             \
    KIND(OPEN, open, TH_FROM_HOST) /* starts the game */                                           \
    KIND(HAND_OVER, hand_over, TH_FROM_HOST)                                                       \
    KIND(RELIEVE, relieve, TH_FROM_HOST) /* the seat goes to autopilot until its player acts */    \
    KIND(NOTE, note, TH_FROM_HOST)                                                                 \
    KIND(END, end, TH_FROM_HOST)

#define TH_INPUT_CONSTANT(constant, name, source) TH_INPUT_##constant,
typedef enum th_input_type { TH_INPUT_KINDS(TH_INPUT_CONSTANT) } th_input_type;

/* An admin counts as a host. */
typedef enum th_input_source { TH_FROM_SERVER, TH_FROM_SEAT, TH_FROM_HOST } th_input_source;

th_input_source th_input_source_of(th_input_type type);

/* Who has stopped the clock. These numbers are stored. */
typedef enum th_paused_by {
    TH_PAUSED_BY_ANYBODY, /* or nobody */
    TH_PAUSED_BY_HOST,
    TH_PAUSED_BY_PLAYERS,
    TH_PAUSED_BY_ADMIN,
    TH_PAUSED_WITH_ALL, /* by an admin, with every other game */
} th_paused_by;

/* As what somebody has steered a game. These numbers are stored; an old journal has only the first.
 */
typedef enum th_capacity { TH_AS_ANYBODY, TH_AS_PLAYER, TH_AS_ADMIN } th_capacity;

/* It borrows its texts and its JSON. The member of the union is the one with its kind's name. */
typedef struct th_input {
    th_input_type type;
    th_time at;
    int seat;       /* that it comes from or is about; or 0 */
    const char *by; /* the host's name for the history, or NULL to leave no event */
    th_capacity capacity;
    int64_t number;   /* its place in the journal, or 0 */
    bool is_replayed; /* it has been accepted before */
    union {
        /* The seat is a free one, an imported one, or 0 for the lowest. Before revision 2, an
         * imported seat went to whoever had its name, unless needs_code was set. */
        struct {
            int64_t player;
            const char *name;
            bool needs_code;
            const json_t *setup, *profile; /* either may be NULL */
            bool is_chosen;                /* the player has asked for this seat */
        } join;
        struct {
            const char *name;
        } comment;
        struct {
            int64_t player; /* if they have no seat */
        } leave;
        struct {
            int64_t turn;
            const json_t *action; /* NULL to finish */
            bool found_nothing;
        } bot;
        struct {
            const char *id;
        } rematch;
        struct {
            int64_t revision, creator;
            bool is_named;
        } upgrade;
        struct {
            const json_t *entry; /* checked; its th_live_keys count */
        } configure;
        /* The server came up ago_ms before this, after being down for down_ms. */
        struct {
            int64_t grace_ms, ago_ms, down_ms;
        } restart;
        struct {
            int64_t player;
            const char *name;
        } rename;
        struct {
            bool on;
        } presence, autopilot, agree;
        struct {
            bool all_bots;
        } start, open;
        struct {
            int64_t turn;
            const json_t *action;
            const char *key; /* for a retry; or NULL */
            int max_orders;  /* in a turn, or 0; it only refuses, so it is not stored */
        } act;
        struct {
            int64_t turn;
            bool on;
        } finish;
        struct {
            bool timed_out;
        } resign;
        /* A server leaves the text empty, and stores it apart from the journal. */
        struct {
            const char *text;
            const json_t *to; /* seats, or NULL for everybody */
            bool is_stand_in;
            const char *channel;    /* or NULL */
            const json_t *blockers; /* the seats in that which refuse to hear the speaker */
        } chat;
        struct {
            int64_t player; /* or 0 */
            const char *name;
        } stand_in;
        /* Past its kind, as in th_proposal. */
        struct {
            const char *kind;
            int64_t by_ms, back_to, target;
            bool in_days, reveals_nothing;
        } propose;
        struct {
            int64_t proposal;
            bool yes;
        } vote;
        struct {
            bool on;
            int64_t who; /* a th_paused_by */
        } pause;
        struct {
            int64_t ms;
            bool in_days;
            const char *key; /* for a retry; or NULL */
        } extend;
        struct {
            int64_t player; /* 0 for the ruleset */
            const char *name;
            bool is_kick;
            int64_t grace_ms;
        } hand_over;
        struct {
            const json_t *members; /* for its event */
        } note;
        struct {
            const json_t *winners; /* NULL to abort */
        } end;
    };
} th_input;

/* Appends input as JSON. */
void th_input_write(const th_input *input, GString *out);

/* False if object is no input, or lacks what its kind needs. The input borrows from it. */
bool th_input_read(const json_t *object, th_input *input);
