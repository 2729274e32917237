/* What the seats of a game can agree on. At most one proposal of each kind is open at a time. */
#pragma once

#include "base/time.h"

#include <glib.h>
#include <turnhost/ruleset.h>

/* These numbers are stored. */
typedef enum th_proposal_kind {
    TH_PROPOSE_DRAW,
    TH_PROPOSE_PAUSE,
    TH_PROPOSE_EXTEND,
    TH_PROPOSE_ABORT,
    TH_PROPOSE_UNDO,
    TH_PROPOSE_REMATCH,
    TH_PROPOSE_REMOVE,
    TH_PROPOSAL_KINDS
} th_proposal_kind;
extern const char *const th_proposal_kind_names[];
#define TH_PROPOSAL_KIND_LIST "draw, pause, extend, abort, undo, rematch or remove"

typedef struct th_proposal {
    int64_t id; /* 0 while none is open */
    th_proposal_kind kind;
    int seat;
    int64_t turn;
    int64_t expires_ms;   /* on the steady clock */
    int64_t by_ms;        /* for extend, */
    bool in_days;         /* and whether that was given in days */
    int64_t back_to;      /* for undo: the turn, or 0 if an earlier release took the proposal, */
    bool reveals_nothing; /* and whether that is known */
    int target;           /* for remove: the seat */
} th_proposal;

/* A seat whose proposal has failed waits before it makes that kind again. */
typedef struct th_cooldown {
    int seat;
    th_proposal_kind kind;
    int failures;
    int64_t until_ms;
} th_cooldown;

typedef struct th_proposals {
    int64_t last_id;
    th_proposal open[TH_PROPOSAL_KINDS];
    GArray *cooldowns;
} th_proposals;

/* The open ones, as the protocol shows them; now is for their times. */
json_t *th_game_proposals(const th_game *game, th_time now);

/* The open one with that id, or NULL. */
const th_proposal *th_game_proposal(const th_game *game, int64_t id);

/* The id of the open one of a kind, or else the id that the next will get. */
int64_t th_game_proposal_id(const th_game *game, th_proposal_kind kind);

/* The id of the game that its players agreed to go on to, or NULL. */
const char *th_game_rematch(const th_game *game);
