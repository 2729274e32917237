/* A batch is what one trip to a worker carries: the steps that were waiting in one game's queue, or
 * one step without a game. It has all that a step may use besides its game, and it collects what
 * the steps yield: changes for the store, and messages to be held until those are on disk. */
#pragma once

#include "base/timebase.h"
#include "bot/thought.h"
#include "config/config.h"
#include "instance/claims.h"
#include "instance/step.h"
#include "store/names.h"
#include "store/nodes.h"
#include "store/store.h"

typedef struct th_instance th_instance;

/* A part of a batch's text. */
typedef struct th_range {
    size_t begin, end;
} th_range;

typedef enum th_message_kind {
    TH_MESSAGE_TEXT,     /* range, for subscription */
    TH_MESSAGE_END,      /* of subscription */
    TH_MESSAGE_LOG,      /* range, at the level in value */
    TH_MESSAGE_EOT,      /* value, in microseconds, for that histogram */
    TH_MESSAGE_LATENESS, /* likewise */
    TH_MESSAGE_FALLBACK, /* value: how many seats the plain bot has played in place of a search */
} th_message_kind;

typedef struct th_message {
    th_message_kind kind;
    th_range range;
    th_subscription *subscription;
    int64_t value;
} th_message;

/* One stay of a shard on this node. */
typedef struct th_tenure {
    int64_t serial; /* what was loaded in an earlier one may be out of date */
    th_boot boot;
    int64_t settles_ms; /* until then, no seat goes offline */
} th_tenure;

/* The server as it stood when a batch was sent off. */
typedef struct th_context {
    th_config *config;
    const th_catalog *catalog;
    th_store *store;
    th_claims *claims;
    th_names *names;
    th_timebase time;
    th_level log_level;
    bool down, stopping;
    bool has_push_key; /* until some browser has asked for that, no move need leave news for one */
} th_context;

static inline bool th_context_pushes(const th_context *context)
{
    return context->has_push_key && context->config->push.hosts->len > 0;
}

struct th_batch {
    th_job job;
    th_context context;
    th_instance *instance;  /* NULL without a game */
    th_tenure tenure;       /* its shard's */
    bool reloads;           /* what the instance holds is not what is on disk */
    bool is_thinking;       /* the game has a thought under way */
    int64_t rests_until_ms; /* its queue's */
    GQueue steps;
    th_logger log; /* its lines are messages */
    th_level log_level;

    /* What it yields. */
    GQueue unrun;       /* steps that are left for the next batch */
    GPtrArray *appends; /* th_append: the game's own, and those of the games that succeed it */
    GPtrArray *claimed; /* ids */
    GString *text;
    GArray *messages;     /* th_message */
    bool has_alarm;       /* if not, the game's alarm stays as it is */
    th_alarm alarm;       /* when the game next needs a step */
    bool holds_game;      /* the instance is worth keeping */
    th_position position; /* with has_alarm, and only on a shared store */
    bool ends_turn;
    th_thought *thought;  /* for its search bots, or NULL */
    size_t unasked_bytes; /* that it stores with no request behind them */
    int64_t payer;        /* for those and the thought: a player, or 0 */
    bool is_unattended;   /* nobody is playing, so the game can rest */
    bool fills_outbox;    /* it leaves something for a webhook, mail or a push */
    bool lists_review;    /* of a tournament, or may do */
    th_namer namer;       /* its failure is any of the store's, which undoes all of the batch */
    int reads;            /* that have begun on the namer's db, and have not ended */

    /* The loop's own. */
    struct th_runtime *runtime;
    struct th_game_queue *queue;
    bool failed, is_concluded;
    GList in_queue, in_stage;
};

th_batch *th_batch_new(const th_store *store);
void th_batch_free(th_batch *batch);

/* Empties it, for another use. */
void th_batch_reset(th_batch *batch);

/* False, with the error for a client, while the server is down or stopping. */
bool th_context_is_up(const th_context *context, th_error *error);

/* Fills error for a client whose request the store has failed. Returns false. */
bool th_fail_unwritable(th_error *error);

th_time th_batch_now(const th_batch *batch);

/* A read of the store, which sees only what is committed. Reads may nest. A failure fails the whole
 * batch, so nothing comes of what is done with a failed read's findings. */
th_db *th_batch_begin_read(th_batch *batch);
bool th_batch_end_read(th_batch *batch);

typedef th_batch th_batch_reading;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_batch_reading, th_batch_end_read)

/* Declares db, as a read that lasts until the end of the block. No ruleset should run meanwhile. */
#define TH_READ(db, batch)                                                                         \
    g_autoptr(th_batch_reading) db##_batch = (batch);                                              \
    th_db *(db) = th_batch_begin_read(db##_batch)

bool th_batch_has_failed(const th_batch *batch);

/* Claims an id for a game. False if it is taken. */
bool th_batch_claim(th_batch *batch, const char *id);

/* What has been added to the text since it had this length. */
th_range th_batch_since(const th_batch *batch, size_t begin);
/* The same for JSON that is to be sent, once the names are put in. */
th_range th_batch_named_since(th_batch *batch, size_t begin);

void th_batch_tell(th_batch *batch, th_subscription *subscription, th_range range);
void th_batch_measure(th_batch *batch, th_message_kind histogram, int64_t us);
