/* Games on other nodes.
 *
 * A call whose game is elsewhere is forwarded whole. Its session has a channel to that node, at
 * whose far end is a relay: a session that stands in for it, with the same identity. What the relay
 * is sent comes back in order, so answers and notifications keep the order that they have on one
 * node. A session has one forwarded call under way at a time.
 *
 * If a link is lost with a call on it, the call is in doubt. A forwarded call that stores anything
 * stores a receipt with it, so the shard's next holder can tell whether to run it or only to
 * answer.
 *
 * The session's own node remembers which games it follows elsewhere, and how far it has been told.
 * When such a game moves, the subscription is an orphan until it rejoins the game. */
#pragma once

#include "cluster/cluster.h"
#include "session/state.h"

/* A change to any of these needs a new TH_LINK_VERSION. */
enum {
    TH_FRAME_IDENTITY = TH_FIRST_FRAME_KIND, /* opens the channel, if need be; JSON */
    TH_FRAME_CALL,                           /* some numbers, and the request */
    TH_FRAME_REJOIN,                         /* a mark */
    TH_FRAME_CLOSE,
    TH_FRAME_OUTPUT, /* from the relay: lines, each a notification, a mark or an answer */

    /* In these, the channel is a player. */
    TH_FRAME_ONLINE,
    TH_FRAME_OFFLINE,
    TH_FRAME_TELL, /* a notification; with 0, for every client */
    TH_FRAME_SEEKS,
    TH_FRAME_REVIEWS, /* a tournament is listed for one; it has no player */
};

/* The numbers before a call's request, each followed by a space. */
enum { TH_CALL_NUMBER, TH_CALL_KEY, TH_CALL_FOLLOWING, TH_CALL_IN_DOUBT, TH_CALL_NUMBERS };

/* An answer is this mark, three numbers in the same way, and the result or the refusal's message as
 * JSON. The reason TH_MOVED has as its detail a key of the shard that is not there. */
#define TH_MARK_ANSWER '='
#define TH_MOVED (-1)
enum { TH_ANSWER_NUMBER, TH_ANSWER_REASON, TH_ANSWER_DETAIL, TH_ANSWER_NUMBERS };

typedef struct th_channel {
    int64_t number, peer;
    th_session *session;
    th_identity *who; /* as the relay was last told */
} th_channel;

typedef struct th_remote {
    /* forward.c */
    GHashTable *routes; /* a game's id -> its key, for some that have been elsewhere */
    GHashTable *calls;  /* those that are open, by number */
    GQueue open;        /* the same, the oldest first */
    GQueue parked;      /* those that wait for a shard, a link or their session */
    GQueue ready;       /* those that are to be tried in the next pass */
    int64_t last_call, forwarded;
    int next_shard;
    th_histogram delays;
    bool is_closed;

    /* channels.c and following.c */
    GHashTable *channels; /* by number */
    int64_t last_channel;
    GQueue orphans;

    /* relay.c */
    GHashTable *relays;
    GQueue finished;  /* relays that are to be freed */
    GQueue abandoned; /* relays whose link has gone, and whose call has not ended */

    /* notices.c */
    GQueue announcing; /* calls */

    /* seekers.c */
    json_t *unstored_news;
    bool is_storing_news;

    /* presence.c */
    GHashTable *online; /* a peer -> the set of players who are connected to it */
    bool has_chores;
} th_remote;

/* remote.c: gives a server on a shared store its cluster. Closing fails all that is under way. */
void th_remote_open(th_server *server, const th_environment *environment);
void th_remote_pass(th_server *server);
bool th_remote_has_work(const th_server *server);
void th_remote_close(th_server *server);
void th_remote_free(th_server *server);

/* channels.c: the session's channel to a linked peer, whose relay then has this identity. */
th_channel *th_channel_open(th_session *session, int64_t peer, th_identity *who);
void th_channel_send(const th_channel *channel, int kind, const GString *text);
void th_channels_close(th_session *session);
void th_channels_lose(th_server *server, int64_t peer);

/* Takes a TH_FRAME_OUTPUT. False if it is malformed. */
bool th_channels_receive(th_server *server, int64_t peer, th_frame frame);

/* following.c: a th_subscriber's orphan. */
void th_follows_orphan(th_subscriber *subscriber, const th_follow *follow);
bool th_follows_take_mark(th_channel *channel, const char *line);
void th_follows_lose(const th_channel *channel);
void th_follows_clear(th_session *session);

/* Sends each orphan to its game, if that can be reached. One whose session has a call under way in
 * that game waits for th_follows_take_answer. */
void th_follows_place(th_server *server);
void th_follows_take_answer(const th_call *call);

/* False while the session's subscription to a game has yet to reach that game's holder. */
bool th_follows_is_at(const th_session *session, int64_t key, int64_t holder);

/* Has a session rejoin a game whose shard is held. done is told whether that is over with, or is to
 * be tried again. If the game is gone, gone has the notification that says so. */
typedef void th_rejoin_done(void *context, const th_follow *follow, bool is_over,
                            const GString *gone);
void th_session_rejoin(th_session *session, const th_follow *follow, th_rejoin_done *done,
                       void *context);

/* forward.c: the key by which a call that is about to enter its game is to be forwarded; or 0. */
int64_t th_forward_route(const th_call *call);
void th_forward_learn(th_server *server, const char *id, int64_t key);

/* The shard in which a call is to create a game. */
int th_forward_pick_shard(th_call *call);

/* Has the call done from its beginning by the holder of a key's shard. */
void th_call_forward(th_call *call, int64_t key);

/* For a call that ends. */
void th_forward_forget(th_call *call);

/* Has the session's first call tried again, if it is parked. */
void th_forward_wake(th_session *session);
void th_forward_pass(th_server *server);
bool th_forward_take_answer(th_server *server, int64_t peer, const char *line, size_t length);
void th_forward_lose(th_server *server, int64_t peer);
void th_forwarding_write_metrics(const th_server *server, GString *out);

/* relay.c */
GHashTable *th_relays_new(void);
bool th_relays_receive(th_server *server, int64_t peer, th_frame frame);
void th_relays_lose(th_server *server, int64_t peer);
void th_relays_pass(th_server *server);

/* notices.c: a call that has left a notice waits, for a second at most, until the other nodes have
 * acted on it. */
void th_notices_await(th_call *call);
void th_notices_pass(th_server *server);

/* seekers.c: sends a notification to a player's clients on the other nodes, link or no link. */
void th_seekers_tell(th_server *server, int64_t player, const char *line);
void th_seekers_store(th_server *server);
void th_seekers_take(th_server *server, const char *notice);

/* presence.c */
bool th_presence_is_elsewhere(const th_server *server, int64_t player);
void th_presence_announce(th_server *server, int64_t player, bool is_online);
void th_presence_tell_peers(th_server *server, int64_t player, const char *method,
                            const GString *line);
void th_presence_link(th_server *server, int64_t peer);
void th_presence_lose(th_server *server, int64_t peer);
void th_presence_receive(th_server *server, int64_t peer, th_frame frame);
