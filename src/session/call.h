/* A request that is being served, as its handler sees it. */
#pragma once

#include "base/marker.h"
#include "instance/instance.h"
#include "session/method.h"
#include "session/session.h"

/* Who a session is. It never changes: a session that signs in or out gets another. */
typedef struct th_identity {
    int64_t player; /* 0 until signed in */
    char *name;
    char *token;   /* its hash */
    char *address; /* NULL on the admin socket */
    bool admin, moderator;
    char marker[TH_MARKER_BYTES];
} th_identity;

/* How a call stands whose game is on another node, or whose client is. */
typedef struct th_forwarding {
    int64_t number;   /* among its process's forwarded calls; 0 if it is not one */
    int64_t process;  /* the client's node, if that is another; or 0 */
    int64_t key;      /* of its game, or any of the shard in which it creates one */
    int64_t peer;     /* that has it now; or 0 */
    bool is_in_doubt; /* an earlier try may have been stored */
    int following;    /* as the client's node counted */
    int64_t since_ms, sent_us;
    GList in_open, in_parked, in_ready;
} th_forwarding;

/* A call's way from its request to its answer. No handler looks at it. */
typedef struct th_call_flow {
    json_t *request; /* NULL for a task */
    struct th_share *share;
    th_handler *handler, *next;
    th_place place;
    const char *limit; /* the key of the limit that has refused it */
    bool has_run, is_done, is_exclusive, holds_notifications;
    bool in_batch, ends_batch, is_large;
    int waits; /* for things that will resume it */
    int clashes;
    struct th_effects *effects; /* of the handler that has just run, or NULL */
    int64_t notice;             /* the last that it has left for the other nodes */
    GDestroyNotify free_state;
    GList link;
} th_call_flow;

struct th_call {
    th_step step;
    const th_method *method;
    th_config *config;
    th_identity *who;
    json_t *params;
    GString *result; /* JSON; left empty, it is {} */
    th_time now;     /* when the handler was sent off */
    int following;   /* how many games the session followed then */
    void *state;     /* from th_call_keep, of a type that is the method's own */

    /* By the handler's place. */
    th_server *server;
    th_session *session;
    th_batch *batch;
    th_instance *instance;
    int seat; /* the caller's, or 0 */
    th_db *db;

    /* The game that a handler runs in: by its key, or with 0 by its id. */
    int64_t key;
    const char *id;

    th_call_flow flow;
    th_forwarding forwarding;
};

static inline th_error *th_call_error(th_call *call)
{
    return &call->step.error;
}

/* Both return false. The second refuses the call as too soon; limit is the key to name in the log,
 * or NULL. */
bool th_call_fail(th_call *call, th_reason reason, const char *format, ...) TH_PRINTF(3, 4);
bool th_call_fail_for_now(th_call *call, int64_t wait_ms, const char *what, const char *limit);

/* Takes result, which is NULL after a refusal. */
bool th_reply(th_call *call, json_t *result);

/* next runs once all that this handler did is on disk. Returns true. */
bool th_call_then(th_call *call, th_place place, th_handler *next);

/* Gives the call a state for its continuations, and returns it. */
void *th_call_keep(th_call *call, void *state, GDestroyNotify free_state);

/* On the loop: the call goes no further until th_call_resume, for which step.ok says whether it is
 * to go on at all. */
void th_call_suspend(th_call *call);
void th_call_resume(th_call *call);

/* A parameter, or fallback if it is absent. */
int64_t th_call_integer(const th_call *call, const char *name, int64_t fallback);

/* The rest are for a handler in a game. The first runs whatever the handler has made due, and finds
 * the seat anew. It is false if the game has halted and the method needs it live. */
bool th_call_catch_up(th_call *call);

/* Whether the game has no password, or one that the caller is past. */
bool th_call_is_admitted(const th_call *call);
