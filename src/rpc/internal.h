/* The inside of the server and its sessions, for the files of this folder. */
#pragma once

#include "base/bucket.h"
#include "base/queue.h"
#include "base/workers.h"
#include "rpc/method.h"
#include "rpc/outbox.h"
#include "store/players.h"

typedef struct th_identity {
    int64_t player; /* 0 until signed in */
    char *name;
    char *token; /* its hash */
    bool admin;
} th_identity;

struct th_session {
    th_server *server;
    th_link link;
    char *address; /* NULL on the admin socket */
    th_identity who;
    GTree *following; /* &key -> th_subscription */
    th_bucket requests;
    int64_t stranger_since_ms;

    th_outbox *outbox; /* NULL while there is nothing to say */
    json_t *message;   /* in hand, while a job or a game keeps it from being finished */
    size_t next;       /* the request of it that is being served */
    th_job *job;
    th_waiter waiter; /* for a game */
    th_bookmark bookmark;
    GString *carried; /* the result so far of the call that waits */
    th_letter unsent; /* committed, but waiting its turn in a burst; or without a text */
    bool closing, closed;
    bool brief;     /* it lasts for one message */
    bool bad_token; /* which came with a token that is no good */

    /* What this pass has changed, to be undone if its commit fails. */
    bool who_changed;
    th_identity who_before;
    GArray *undo;

    GList in_all, in_dirty, in_strangers, in_backlog;
};

#define TH_REFUSAL_KINDS 14

struct th_server {
    th_world world;
    th_host *host;
    GHashTable *methods;
    GQueue sessions, dirty;
    GQueue backlog;   /* sessions with something unsent */
    GQueue strangers; /* sessions that have yet to sign in, the longest waiting first */
    GPtrArray *spare_outboxes;
    th_workers *workers;
    th_buckets *brief_requests, *signups, *chat, *game_guesses;
    th_buckets *failures_by_address, *failures_by_name, *failures_by_both;
    GString *result;
    GString *spelled; /* the letter that is being sent */
    GString *unheard; /* where notifications to a brief session go */
    json_t *listeners;
    int64_t started_ms, requests, refusals[TH_REFUSAL_KINDS];
    int64_t flushed_requests; /* as of the last pass */
};

/* session.c */
th_rate th_request_rate(const th_limits *limits);
void th_session_touch(th_session *session);
GString *th_session_notes(void *data);
void th_session_share(void *data, GBytes *passage);

/* Ends the pass for a session that it touched. With may_defer, mere notifications go into the
 * backlog, from which th_session_send takes them. */
void th_session_flush(th_session *session, bool committed, bool may_defer);
void th_session_send(th_session *session);

/* Says why, and closes. */
void th_session_dismiss(th_session *session, th_reason reason, const char *why);

/* Goes on with the message in hand, now that its job is done. */
void th_session_continue(th_session *session);

/* identity.c: a NULL player signs out. Another player than before drops all subscriptions. */
void th_session_sign_in(th_session *session, const th_player *player, const char *token);
th_subscription *th_session_following(const th_session *session, int64_t key);

/* From a player's seat, or with 0 as a spectator. */
th_subscription *th_session_follow(th_session *session, int64_t key, int64_t player);
void th_session_unfollow(th_session *session, int64_t key);
void th_session_settle_identity(th_session *session, bool committed);

/* Signs out all of a player's sessions. */
void th_server_sign_out(th_server *server, int64_t player);

/* Ends one token, or all but one (or NULL), and signs out the sessions that are on them. */
void th_server_end_token(th_server *server, int64_t player, const char *token);
void th_server_end_other_tokens(th_server *server, int64_t player, const char *token);
