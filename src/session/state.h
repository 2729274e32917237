/* The inside of the sessions and of what they share. Its files are listed so that each calls only
 * those above it. */
#pragma once

#include "accounts/guesses.h"
#include "accounts/openid.h"
#include "accounts/updates.h"
#include "base/bucket.h"
#include "base/queue.h"
#include "lobby/director.h"
#include "lobby/matchmaker.h"
#include "session/effects.h"
#include "session/output.h"
#include "session/share.h"
#include "session/shared.h"
#include <stdatomic.h>

/* What the sessions need of a cluster; cluster/remote.h has what each does. */
typedef struct th_router {
    int64_t (*route)(const th_call *call);
    int (*pick_shard)(th_call *call);
    void (*forward)(th_call *call, int64_t key);
    void (*forget)(th_call *call);
    void (*wake)(th_session *session);
    void (*await_notice)(th_call *call);
    void (*orphan)(th_subscriber *subscriber, const th_follow *follow);
    void (*unfollow_all)(th_session *session);
    void (*set_online)(th_server *server, int64_t player, bool is_online);
    bool (*is_online)(const th_server *server, int64_t player);
    void (*tell)(th_server *server, int64_t player, const char *method, const GString *line);
} th_router;

/* For a session that has no client: a relay, or the server's own. Only the first is needed. */
typedef struct th_proxy {
    void (*answer)(void *context, const th_call *call); /* in place of JSON-RPC's answer */
    void (*prepare)(void *context, th_call *call);
    void (*destroy)(void *context);
} th_proxy;

/* A call that is no request. */
typedef struct th_task {
    const th_method *method;
    json_t *params;
    void *state;
    GDestroyNotify free_state;
} th_task;

struct th_session {
    th_subscriber subscriber;
    th_server *server;
    th_link link;
    th_identity *who;
    th_share *share;
    th_bucket requests;
    int64_t unauthenticated_since_ms;

    /* The message in hand, until its last request has been started. */
    json_t *message;
    size_t next;             /* the request to start */
    bool is_large;           /* it is to be freed on a worker */
    th_task task;            /* or this, if it has a method */
    GQueue calls;            /* started and not answered, in order */
    th_error *dismissal;     /* to be sent after the last answer */
    int64_t sleeps_until_ms; /* while it is in the server's sleeping */

    th_output output;
    GString *answers; /* to the batch that is being answered, and not in the output; or NULL */
    GString *held;    /* notifications that must follow an answer; or NULL */
    int holds;        /* calls whose answers those are */
    size_t unsent;    /* in the link, when it was last asked */
    size_t unread;    /* as counted in the share */

    bool was_busy;  /* the link waits to be resumed */
    bool closing;   /* no further message is taken */
    bool closed;    /* the link is not to be used */
    bool detached;  /* its owner has freed it */
    bool one_shot;  /* it lasts for one message */
    bool bad_token; /* which came with a token that is no good */

    int64_t present_as; /* the player whom it makes online, or 0 */

    const th_proxy *proxy; /* NULL for a connection; its context is the link's */

    /* The cluster's. */
    struct th_relay *relay; /* or NULL */
    GSList *channels;
    GHashTable *follows; /* on other nodes, by key; or NULL */

    GList in_all, in_share, in_waiting, in_ready, in_sleeping, in_unauthenticated;
    GList in_answered, in_notified;
};

/* Threads for handlers that take long, and need nothing but their call. */
typedef struct th_aside {
    th_pool *pool;
    atomic_int calls; /* that it has */
    int64_t flush_us; /* how soon it wants its next flush */
} th_aside;

#define TH_REFUSAL_KINDS 14

struct th_server {
    th_runtime *runtime;
    const th_router *router; /* these three are NULL unless the store is shared */
    struct th_cluster *cluster;
    struct th_remote *remote;
    bool is_leaving; /* it is to stop once it has left the cluster */
    th_logger log;
    th_reloader reloader;
    GHashTable *methods;
    GHashTable *tasks; /* the methods that only the nodes call */
    th_shares *shares;
    th_aside hasher, fetcher;
    th_openid *openid;

    GQueue sessions;        /* that count as connections */
    GQueue ready;           /* sessions that may be able to start a call */
    GQueue woken;           /* shares that may have room for one */
    GQueue sleeping;        /* sessions that wait for a time */
    int64_t wake_ms;        /* the earliest of those */
    GQueue unauthenticated; /* sessions that have yet to sign in, the longest waiting first */
    GQueue answered;        /* sessions with an answer to send, or to be closed */
    GQueue notified;        /* sessions with only notifications to send */
    GString *scratch;
    GQueue finished_tasks;
    GHashTable *online; /* a player -> how many sessions make them so */
    th_matchmaker *matchmaker;
    th_director *director;
    th_updater *updater;
    GPtrArray *spare_texts;

    json_t *listeners;
    GString *stop_notice; /* the notification, once a stop has been announced */
    int64_t started_ms, requests, refusals[TH_REFUSAL_KINDS];

    /* Any thread may use these. */
    th_buckets *one_shot_requests, *signups, *provider_calls, *chat, *game_guesses, *complaints;
    th_guesses *guesses;
};

static inline const th_limits *th_server_limits(const th_server *server)
{
    return &th_runtime_context(server->runtime)->config->limits;
}

/* As of the last reading of the clocks. */
static inline int64_t th_server_steady_ms(const th_server *server)
{
    return th_runtime_context(server->runtime)->time.now.steady_ms;
}

/* reply.c */
extern const th_reason th_refusal_kinds[TH_REFUSAL_KINDS];
void th_server_count_refusal(th_server *server, th_reason reason);

/* answers.c: a th_subscriber's tell. */
void th_session_tell(th_subscriber *subscriber, const char *text, size_t length, GBytes *shared);

/* Keeps the session's notifications back until the call has been answered. */
void th_call_hold_notifications(th_call *call);

/* Writes the answer of a call that is done, if it has one. */
void th_call_answer(th_call *call);

/* Has the next pass send what the session has, and close it if it is finished. */
void th_session_flush_soon(th_session *session);
void th_session_flush(th_session *session);

/* Brings the session's part of its share's unread bytes up to date. */
void th_session_count_unread(th_session *session);

/* presence.c: for a session that has signed in or out, or has ended. */
void th_session_update_presence(th_session *session);

/* Sends a notification to a player's clients, or with 0 to all clients. The first is for this node,
 * and the second for every node; it takes params. */
void th_presence_tell(th_server *server, int64_t player, const char *line, size_t length);
void th_server_tell(th_server *server, int64_t player, const char *method, json_t *params);

/* identity.c: player may be NULL. */
th_identity *th_identity_new(const th_player *player, const char *token, const char *address);
void th_identity_unref(th_identity *who);

/* The first takes who. Another player than before drops all subscriptions. */
void th_session_become(th_session *session, th_identity *who);
void th_session_sign_in(th_session *session, const th_player *player, const char *token);
void th_session_leave_share(th_session *session);

/* Both are of the games on any node. */
int th_session_count_following(const th_session *session);
void th_session_unfollow_all(th_session *session);

/* As in effects.h, for this node. */
void th_server_sign_out(th_server *server, int64_t player, const char *token, th_ended_by why);
void th_server_sign_out_network(th_server *server, const char *name);
void th_server_refresh_player(th_server *server, const th_player *player);

/* effects.c: does one of those three, as a call on any node has asked. */
void th_server_take_notice(th_server *server, const json_t *notice);

/* request.c: the request's method, if it names one. */
const th_method *th_request_method(const th_session *session, const json_t *request);
th_rate th_request_rate(const th_limits *limits);

/* Each refuses the call unless it is within the rate of requests; or by one who may make it; or,
 * with both of those, well formed. */
bool th_call_charge_request(th_call *call);
bool th_call_check_access(th_call *call);
bool th_call_check(th_call *call);

/* call.c: adds a call to the session's. Takes request. Either may be NULL. */
th_call *th_call_new(th_session *session, const th_method *method, json_t *request);

/* Runs its method; or, unless ok, only answers it. */
void th_call_start(th_call *call, bool ok);

/* If it is exclusive, it no longer is. */
void th_call_let_others_go(th_call *call);

/* Runs it again from its beginning, after handlers that have stored nothing. */
void th_call_restart(th_call *call);

/* Goes on with the calls that it has finished. */
void th_aside_collect(th_aside *aside);
void th_aside_flush(th_aside *aside);
void th_aside_free(th_aside *aside);

/* intake.c: takes a message in hand. */
void th_session_take(th_session *session, const char *token, const char *text, size_t length);

/* Starts as much of the message in hand as may start now. It may free a detached session. */
void th_session_advance(th_session *session);

/* session.c: says why, after the answers that are owed, and closes. */
void th_session_dismiss(th_session *session, th_reason reason, const char *why);

th_session *th_session_new_internal(th_server *server, th_link link, const char *address,
                                    const th_proxy *proxy);

/* Serves a task as a session's only message, and closes. */
void th_session_serve_task(th_session *session, th_task task);

/* tasks.c: makes a call of the server's own, which runs wherever its game is. Takes params. done is
 * called in a later pass, with a result or else an error. */
typedef void th_task_done(void *context, const json_t *result, const th_error *error);
void th_server_run_task(th_server *server, const th_method *method, json_t *params,
                        th_task_done *done, void *context);
void th_server_finish_tasks(th_server *server);

static inline bool th_session_has_message(const th_session *session)
{
    return session->message || session->task.method;
}

/* Has the next pass advance it, if it has anything left to do. */
static inline void th_session_wake(th_session *session)
{
    if (th_session_has_message(session) || session->was_busy || session->closing)
        th_enqueue(&session->server->ready, &session->in_ready, session);
}
