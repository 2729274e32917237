/* The inside of the server and its sessions, for the files of this folder. */
#pragma once

#include "accounts/guesses.h"
#include "base/queue.h"
#include "rpc/method.h"
#include "rpc/output.h"
#include "rpc/share.h"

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
    const th_method *task;   /* or a call to make that is no request, */
    char *text, *token;      /* for a message that a worker has yet to read */
    size_t length;           /* of the text */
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

    /* For remote.h. */
    bool is_internal;       /* it is the server's own, or a relay, and is no connection */
    struct th_relay *relay; /* or NULL */
    GSList *channels;
    GHashTable *follows; /* on other nodes, by key; or NULL */

    GList in_all, in_share, in_waiting, in_ready, in_sleeping, in_unauthenticated;
    GList in_answered, in_notified;
};

#define TH_REFUSAL_KINDS 14

struct th_server {
    th_runtime *runtime;
    th_cluster *cluster; /* these two are NULL unless the store is shared */
    struct th_remote *remote;
    bool is_leaving; /* it is to stop once it has left the cluster */
    th_logger log;
    th_reloader reloader;
    GHashTable *methods;
    th_shares *shares;
    th_pool *hasher;
    int hashings;      /* that it has */
    int64_t hasher_us; /* how soon it wants its next flush */

    GQueue sessions;        /* that count as connections */
    GQueue ready;           /* sessions that may be able to start a call */
    GQueue woken;           /* shares that may have room for one */
    GQueue sleeping;        /* sessions that wait for a time */
    int64_t wake_ms;        /* the earliest of those */
    GQueue unauthenticated; /* sessions that have yet to sign in, the longest waiting first */
    GQueue answered;        /* sessions with an answer to send, or to be closed */
    GQueue notified;        /* sessions with only notifications to send */
    GString *scratch;
    GQueue asked;       /* the server's own calls that have been answered */
    GHashTable *online; /* a player -> how many sessions make them so */
    struct th_pairer *pairer;
    struct th_updater *updater;
    GPtrArray *spare_texts;

    json_t *listeners;
    GString *stop_notice; /* the notification, once a stop has been announced */
    int64_t started_ms, requests, refusals[TH_REFUSAL_KINDS];

    /* Any thread may use these. */
    th_buckets *one_shot_requests, *signups, *chat, *game_guesses, *complaints;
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

/* metrics.c */
extern const th_method th_metrics_task;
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

/* identity.c: a NULL player signs out. Another player than before drops all subscriptions. */
void th_session_sign_in(th_session *session, const th_player *player, const char *token);
void th_session_leave_share(th_session *session);
th_identity *th_identity_new(const th_player *player, const char *token, const char *address);
void th_identity_unref(th_identity *who);

/* These numbers are stored. */
typedef enum {
    TH_ENDED_BY_LOGOUT,
    TH_ENDED_BY_PASSWORD,
    TH_ENDED_BY_BAN,
    TH_ENDED_BY_DELETION
} th_ended_by;

/* After a logout, signs out the player's sessions that have the token; otherwise all the others. */
void th_server_sign_out(th_server *server, int64_t player, const char *token, th_ended_by why);

void th_server_sign_out_network(th_server *server, const char *name);

/* Gives a player's sessions the rights that the player now has. */
void th_server_refresh_player(th_server *server, const th_player *player);

/* notices.c, for a stage in the commit: has the other nodes do those three. */
void th_call_announce_sign_out(th_call *call, int64_t player, const char *token, th_ended_by why);
void th_call_announce_player(th_call *call, const th_player *player);
void th_call_announce_address_ban(th_call *call, const char *network);

/* presence.c: for a session that has signed in or out, or has ended. */
void th_session_update_presence(th_session *session);

/* Sends a notification to a player's clients on every node, or with 0 to all clients. Takes params.
 */
void th_server_tell(th_server *server, int64_t player, const char *method, json_t *params);
void th_call_tell_players(th_call *call);

/* ask.c: makes a call of the server's own, which runs wherever its game is. Takes params. done is
 * called in a later pass, with a result or else an error. */
typedef void th_ask_done(void *context, const json_t *result, const th_error *error);
void th_server_ask(th_server *server, const char *method, json_t *params, th_ask_done *done,
                   void *context);
void th_server_take_answers(th_server *server);

/* entries.c: a th_entries_request's forward, for a server. */
void th_entries_forward(void *server, th_entry_change change, const th_logger *log,
                        th_entries_done *done, void *context);

/* pairer.c: makes games for those who seek one. Times are on the steady clock. */
struct th_pairer *th_pairer_new(th_server *server);
void th_pairer_free(struct th_pairer *pairer);
void th_pairer_pass(th_server *server);
int64_t th_pairer_next_ms(const th_server *server);

/* A player, or with 0 anybody, may have begun to seek; a player's last connection has closed. */
void th_pairer_wake(th_server *server, int64_t player);
void th_pairer_lose(th_server *server, int64_t player);

/* updates.c: carries bans, new names and deletions to the games. */
struct th_updater *th_updater_new(th_server *server);
void th_updates_run(th_server *server);
void th_updates_pass(th_server *server);

/* Lets the calls that wait for updates go on without them; the next start does the rest. */
void th_updates_close(th_server *server);
int64_t th_updates_next_ms(const th_server *server);

/* For a stage on the loop: the call goes on once they are done, or have to wait. */
void th_call_await_updates(th_call *call);

/* request.c: the request's method, if it names one. */
const th_method *th_request_method(const th_session *session, const json_t *request);
th_rate th_request_rate(const th_limits *limits);

/* Each refuses the call unless it is within the rate of requests; or by one who may make it; or,
 * with both of those, well formed. */
bool th_call_charge_request(th_call *call);
bool th_call_check_access(th_call *call);
bool th_call_check(th_call *call);

/* hashing.c: goes on with the calls whose hashing is done. */
void th_server_collect_hashings(th_server *server);
void th_hashing_abandon(th_job *job);

/* call.c: adds a call to the session's. Takes request. Either may be NULL. */
th_call *th_call_new(th_session *session, const th_method *method, json_t *request);

/* Runs its method; or, unless ok, only answers it. */
void th_call_start(th_call *call, bool ok);

/* If it is exclusive, it no longer is. */
void th_call_let_others_go(th_call *call);

/* Runs it again from its beginning, after stages that have stored nothing. */
void th_call_restart(th_call *call);

/* intake.c: takes a message in hand. */
void th_session_take(th_session *session, const char *token, const char *text, size_t length);

/* Starts as much of the message in hand as may start now. It may free a detached session. */
void th_session_advance(th_session *session);

/* session.c: says why, after the answers that are owed, and closes. */
void th_session_dismiss(th_session *session, th_reason reason, const char *why);

th_session *th_session_new_internal(th_server *server, th_link link, const char *address);

/* Both are of the games on any node. */
int th_session_count_following(const th_session *session);
void th_session_unfollow_all(th_session *session);

/* Frees a detached session, once it has no call left. */
void th_session_destroy(th_session *session);

static inline bool th_session_has_message(const th_session *session)
{
    return session->message || session->task;
}

/* Has the next pass advance it, if it has anything left to do. */
static inline void th_session_wake(th_session *session)
{
    if (th_session_has_message(session) || session->was_busy || session->closing)
        th_enqueue(&session->server->ready, &session->in_ready, session);
}
