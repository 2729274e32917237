/* How a method is declared.
 *
 * A method's row gives its parameters, who may call it, what it needs of its game, and where its
 * handler runs. All of that is checked before the handler is called. Most methods are that one
 * function. One that needs a second place names a continuation with th_call_then. */
#pragma once

#include "config/config.h"
#include "protocol/params.h"

typedef enum th_access { TH_PLAYERS, TH_ANYBODY, TH_ADMINS, TH_MODERATORS } th_access;

/* A method whose target is not TH_NO_GAME takes a "game" parameter. */
typedef enum th_target {
    TH_NO_GAME,
    TH_ANY_GAME, /* even a halted one */
    TH_LIVE_GAME,
} th_target;

/* Where a handler runs, and so which of the call's members it may use. */
typedef enum th_place {
    TH_IN_GAME,     /* on a worker, in the game's queue: batch, instance and seat */
    TH_IN_NEW_GAME, /* the same, with an instance that it is to create */
    TH_IN_READ,     /* on a worker: batch, and db, which reads */
    TH_ON_WORKER,   /* batch */
    TH_ON_HASHER,   /* the thread for passwords: nothing but the call's state */
    TH_ON_FETCHER,  /* one of the threads that wait for providers: likewise */
    TH_IN_COMMIT,   /* db. The handler runs again if another's rows make the commit fail. */
    TH_ON_LOOP,     /* session, and all of the server */
} th_place;

typedef struct th_call th_call;

/* Returns false, with the call's error filled, to refuse. In a cluster a call can begin again from
 * its first handler, if nothing that it did has been stored. */
typedef bool th_handler(th_call *call);

typedef struct th_method {
    const char *name;
    th_handler *run;
    th_access access;
    th_target target;
    th_place place;
    bool shows; /* the game, so one with a password must have been entered; it changes nothing */
    bool read_only;      /* it stores nothing that counts against its caller */
    bool is_exit;        /* a way out of a game, which is open to one who may store no more */
    bool subscribes;     /* it may change what the session follows */
    bool diskless;       /* it works while the store is down */
    bool waits_for_disk; /* in its game, it runs once the game's earlier steps are stored */
    bool overlaps;       /* it need not wait for the commit of an earlier call that also overlaps */
    bool reads_standings; /* so every result so far is scored first */
    bool keeps_markers;   /* in its result, where any other method's get the players' names */

    /* Whether it checks a quota in the store, and so must wait for the player's other such calls.
     */
    bool (*is_exclusive)(const th_limits *limits);
    th_param params[TH_MAX_PARAMS];
    const char *summary; /* for rpc.discover */
} th_method;

/* Whether it waits for its caller's allowance of stored bytes. */
static inline bool th_method_is_metered(const th_method *method)
{
    return (method->place == TH_IN_GAME || method->place == TH_IN_NEW_GAME) && !method->shows &&
           !method->read_only && !method->is_exit;
}
