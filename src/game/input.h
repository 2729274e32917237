/* The one way that anything happens to a game, and what came of it. */
#pragma once

#include "base/time.h"

#include <glib.h>
#include <turnhost/settings.h>

#define TH_MAX_KEY 128

typedef enum th_input_type {
    TH_INPUT_TICK,  /* the game's alarm has rung */
    TH_INPUT_BEGIN, /* the EOT is done and told: the next turn begins */
    TH_INPUT_JOIN,  /* player, text (the name), seat (a free one, or 0 for the lowest), on (before
                       revision 2: no  imported seat goes by its name); seat may also be an imported
                       one */
    /* From a seat: */
    TH_INPUT_LEAVE,     /* or from a player who has no seat */
    TH_INPUT_PRESENCE,  /* on */
    TH_INPUT_START,     /* on (bots fill every seat) */
    TH_INPUT_ACT,       /* turn, data (the action), text (a retry key, or NULL) */
    TH_INPUT_FINISH,    /* turn, on (false to unfinish) */
    TH_INPUT_AUTOPILOT, /* on */
    TH_INPUT_AGREE,     /* on */
    TH_INPUT_RESIGN,    /* on (for running out of time) */
    TH_INPUT_CHAT, /* text, data (a list of seats, or NULL for everybody), on (from the stand-in) */
    TH_INPUT_STAND_IN, /* player (or 0), text (the name) */
    TH_INPUT_PROPOSE, /* text (the kind); to extend, ms and on (that is in days); to undo or remove,
                         data (its "turn" and "reveals", or its "target") */
    TH_INPUT_VOTE,    /* turn (the proposal's id), on */
    /* From an admin or the game's host, whose name is the text: */
    TH_INPUT_END_TURN,
    TH_INPUT_PAUSE,     /* on (false to resume), ms (a th_paused_by) */
    TH_INPUT_EXTEND,    /* ms, on (that is in days), data (a retry's "key", or NULL) */
    TH_INPUT_OPEN,      /* starts the game; on (bots fill every seat) */
    TH_INPUT_HAND_OVER, /* seat, player (0 for the ruleset), data (its "name"), on (a kick), ms (a
                           grace) */
    TH_INPUT_RELIEVE,   /* seat, which goes to autopilot until its player acts */
    TH_INPUT_NOTE,      /* data (members for the event) */
    TH_INPUT_END,       /* data (a list of winners, or NULL to abort) */
    /* From the server: */
    TH_INPUT_BOT, /* what a search has found for a seat: turn, data (an action, or NULL to finish),
                     on (it found nothing) */
    TH_INPUT_REMATCH, /* text (the id of the game that was made for it) */
    TH_INPUT_UPGRADE, /* turn (the revision, or 0 for 1), player (the creator), on (the config names
                         it): see th_game_set_origin */
    TH_INPUT_CONFIGURE, /* data (a checked entry, of which th_live_keys count) */
    TH_INPUT_RESTART, /* ms (the grace), ago_ms (since the server came up), down_ms (before that) */
    TH_INPUT_RENAME,  /* player, or else a seat that has none; text (the new name) */
} th_input_type;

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

/* Borrows its text and data. */
typedef struct th_input {
    th_input_type type;
    th_time at;
    int seat;
    int64_t player, turn, ms, ago_ms, down_ms;
    bool on;
    const char *text;
    const json_t *data;
    th_capacity capacity;
    int max_orders; /* a seat's actions in a turn, or 0; it only refuses, so it is not journalled */
    int64_t number; /* its place in the journal, or 0 */
    bool is_replayed; /* it has been accepted before */
} th_input;

/* Appends input as JSON. */
void th_input_write(const th_input *input, GString *out);

/* False if object is no input. The input borrows from it. */
bool th_input_read(const json_t *object, th_input *input);

typedef struct th_event {
    int64_t seq;
    char *json;
    GArray *audience; /* seat numbers, each once; NULL for everybody */
} th_event;

void th_event_clear(void *data);

/* Whose views an input may have changed. Each includes those before it. */
typedef enum th_redraw {
    TH_REDRAW_NONE,
    TH_REDRAW_INVOLVED, /* the seat that acted, and those that got an event */
    TH_REDRAW_SOON,     /* everybody's, but that can wait to be coalesced */
    TH_REDRAW_ALL,
} th_redraw;

/* What an accepted input did, in the order in which players are told. */
typedef struct th_outcome {
    bool unchanged;    /* a harmless repeat: there is nothing to record or to tell */
    int seat;          /* the one that it came from, or that a join took */
    int64_t turn;      /* the one that it fell in */
    const char *ended; /* why that turn ended, or NULL */
    GArray *events;    /* th_event */
    th_redraw redraw;
    bool started;         /* a turn began */
    const char *deadline; /* why the deadline is announced, or NULL */
    bool over;
    bool proposals; /* the open ones have changed */
    int unsearched; /* the seats that the plain bot has played in place of a search */

    /* What the seats have agreed to, for the game's owner to do. */
    int undo; /* the seat whose last action it is, or 0 */
    bool rematch;
} th_outcome;

static inline guint th_outcome_event_count(const th_outcome *outcome)
{
    return outcome->events ? outcome->events->len : 0;
}

void th_outcome_clear(th_outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_outcome, th_outcome_clear)

/* Makes outcome tell also of the action before it, whose events it takes. */
void th_outcome_precede(th_outcome *outcome, th_outcome *action);

/* A checksum by which a replay can be held to the first run. */
uint64_t th_outcome_digest(const th_outcome *outcome);
