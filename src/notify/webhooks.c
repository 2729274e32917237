#include "notify/webhooks.h"

#include "notify/format.h"
#include "notify/post.h"
#include "runtime/shards.h"
#include "store/names.h"

#include <string.h>

#define MAX_HOOKS 64
#define NICENESS 5
#define FIRST_RETRY_US G_USEC_PER_SEC
#define MAX_DOUBLINGS 9
#define MAX_RETRY_AFTER_SECONDS 3600
#define MAX_WAITING 10000

typedef struct {
    json_t *hook;
    int number; /* its place in the config, for the log, since a URL is a secret */
    bool busy;
    int64_t empty_at; /* the runtime's webhook count when it last had no message, or -1 */
    int failures;
    int64_t next_us, next_trim_us;
} receiver;

struct th_webhook_sender {
    th_runtime *runtime;
    th_store *store;
    th_names *names;
    th_logger log;
    th_pool *pool;
    GHashTable *receivers; /* by the hook's id */
    int posting;           /* deliveries that the pool has */
    atomic_bool stopping;
};

/* It is first a job, which reads a message and posts it, and then a step, which stores the outcome.
 */
typedef struct {
    union {
        th_job job;
        th_step step;
    };
    th_webhook_sender *sender;
    json_t *hook;
    int64_t count;  /* the runtime's, before the read */
    int64_t id;     /* 0 if there was no message */
    bool is_unread; /* the store could not say whether there is one */
    th_post_result result;
    bool trims;
    int dropped;
} delivery;

static void free_delivery(th_job *job)
{
    json_decref(((delivery *)job)->hook);
    g_free(job);
}

static void free_receiver(void *data)
{
    json_decref(((receiver *)data)->hook);
    g_free(data);
}

static bool is_in_charge(const th_webhook_sender *sender)
{
    return th_runtime_holds(sender->runtime, TH_CHORES_SHARD);
}

th_webhook_sender *th_webhook_sender_new(const th_environment *environment, th_runtime *runtime)
{
    th_webhook_sender *sender = g_new(th_webhook_sender, 1);

    *sender = (th_webhook_sender){
        runtime,
        environment->store,
        th_runtime_context(runtime)->names,
        environment->log,
        th_pool_new(environment->executor, (th_pool_options){MAX_HOOKS, NICENESS}),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_receiver)};
    return sender;
}

void th_webhook_sender_free(th_webhook_sender *sender)
{
    sender->stopping = true;
    th_pool_free(sender->pool, free_delivery);
    g_hash_table_unref(sender->receivers);
    g_free(sender);
}

typedef struct {
    th_step step;
    char ids[];
} cleanup;

static void drop_unlisted(th_step *step, th_db *db)
{
    th_db_keep_deliveries(db, ((cleanup *)step)->ids);
}

static gboolean is_unlisted(void *id, void *receiver_ G_GNUC_UNUSED, void *ids)
{
    return !strstr(ids, id);
}

void th_webhook_sender_configure(th_webhook_sender *sender, json_t *webhooks)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    size_t index;
    json_t *hook;

    if (json_array_size(webhooks) > 0 && g_hash_table_size(sender->receivers) == 0)
        th_post_init();
    json_array_foreach(webhooks, index, hook) {
        receiver *r = g_hash_table_lookup(sender->receivers, th_get_text(hook, "id"));
        if (!r)
            g_hash_table_insert(sender->receivers, g_strdup(th_get_text(hook, "id")),
                                r = g_memdup2(&(receiver){.empty_at = -1}, sizeof *r));
        json_decref(r->hook);
        r->hook = json_incref(hook);
        r->number = (int)index;
        g_string_append_printf(ids, "%s ", th_get_text(hook, "id"));
    }
    g_hash_table_foreach_remove(sender->receivers, is_unlisted, ids->str);
    if (!is_in_charge(sender))
        return;

    cleanup *c = g_malloc(sizeof *c + ids->len + 1);
    c->step = (th_step){.write = drop_unlisted, .done = th_step_free};
    memcpy(c->ids, ids->str, ids->len + 1);
    th_runtime_submit(sender->runtime, &c->step);
}

static void deliver(th_job *job)
{
    delivery *d = (delivery *)job;
    th_db *db = th_store_begin_read(d->sender->store);
    g_autofree char *stored = th_db_first_delivery(db, th_get_text(d->hook, "id"), &d->id);
    th_namer namer = {d->sender->names, db};
    g_autofree char *named = th_names_filled(&namer, stored, TH_JSON_TEXT);
    th_error unused;

    d->is_unread = !th_store_end(d->sender->store, db, &unused);
    if (d->is_unread || !stored) {
        d->id = 0;
        return;
    }
    json_auto_t *message = json_loads(named, 0, NULL);
    json_object_set_new(message, "id", json_integer(d->id));
    g_autofree char *body = th_webhook_format(d->hook, message);
    d->result = th_post(d->hook, body, &d->sender->stopping);
}

static bool is_to_be_retried(const delivery *d)
{
    return th_post_is_to_be_retried(&d->result);
}

static void write_outcome(th_step *step, th_db *db)
{
    delivery *d = (delivery *)step;

    if (!is_to_be_retried(d))
        th_db_delete_delivery(db, d->id);
    if (d->trims)
        d->dropped = th_db_trim_deliveries(
            db, th_get_text(d->hook, "id"),
            is_to_be_retried(d) ? step->arrived.wall_ms - TH_DAY_MS : 0, MAX_WAITING);
}

static receiver *receiver_of(const delivery *d)
{
    return g_hash_table_lookup(d->sender->receivers, th_get_text(d->hook, "id"));
}

static void on_written(th_step *step)
{
    delivery *d = (delivery *)step;
    receiver *r = receiver_of(d);

    if (r && step->ok && d->dropped > 0)
        th_log(&d->sender->log, TH_WARNING, "webhooks[%d]: gave up on %d messages", r->number,
               d->dropped);
    if (r && !step->ok)
        r->next_us = MAX(r->next_us, g_get_monotonic_time() + FIRST_RETRY_US);
    if (r)
        r->busy = false;
    free_delivery(&d->job);
}

static void put_off(const th_logger *log, receiver *r, const th_post_result *result)
{
    double asked_us =
        CLAMP(result->retry_after_seconds, 0, MAX_RETRY_AFTER_SECONDS) * G_USEC_PER_SEC;
    int64_t wait_us = asked_us > 0 ? MAX((int64_t)asked_us, FIRST_RETRY_US / 10)
                                   : (int64_t)FIRST_RETRY_US << MIN(r->failures, MAX_DOUBLINGS);
    g_autofree char *why =
        result->status ? g_strdup_printf("status %ld", result->status) : g_strdup(result->problem);

    r->failures++;
    r->next_us = g_get_monotonic_time() + wait_us;
    th_log(log, result->status == 429 ? TH_DEBUG : TH_WARNING,
           "webhooks[%d]: %s; trying again in %.0f s", r->number, why,
           (double)wait_us / G_USEC_PER_SEC);
}

static void take_outcome(th_webhook_sender *sender, delivery *d)
{
    receiver *r = receiver_of(d);

    if (r && !d->id) {
        r->busy = false;
        r->empty_at = d->is_unread ? -1 : d->count;
    }
    if (r && d->is_unread)
        r->next_us = g_get_monotonic_time() + FIRST_RETRY_US;
    if (!r || !d->id) {
        free_delivery(&d->job);
        return;
    }
    if (is_to_be_retried(d)) {
        put_off(&sender->log, r, &d->result);
    } else {
        r->failures = 0;
        if (d->result.status >= 300)
            th_log(&sender->log, TH_WARNING,
                   "webhooks[%d]: a message was refused with status %ld; check its url and format",
                   r->number, d->result.status);
    }
    /* Counting the backlog costs more than a delivery does. */
    d->trims = is_to_be_retried(d) || r->next_trim_us <= g_get_monotonic_time();
    if (d->trims)
        r->next_trim_us = g_get_monotonic_time() + G_USEC_PER_SEC;
    d->step = (th_step){.write = write_outcome, .done = on_written};
    th_runtime_submit(sender->runtime, &d->step);
}

/* Returns how long it can wait. */
static int64_t dispatch(th_webhook_sender *sender, receiver *r)
{
    int64_t count = th_runtime_outbox_count(sender->runtime);
    int64_t wait_us = r->next_us - g_get_monotonic_time();
    th_error unused;

    if (r->busy || r->empty_at == count || !is_in_charge(sender) ||
        !th_context_is_up(th_runtime_context(sender->runtime), &unused))
        return INT64_MAX;
    if (wait_us > 0)
        return wait_us;

    delivery *d = g_new(delivery, 1);
    *d = (delivery){
        .job = {deliver}, .sender = sender, .hook = json_incref(r->hook), .count = count};
    r->busy = true;
    sender->posting++;
    th_pool_submit(sender->pool, &d->job);
    return INT64_MAX;
}

int64_t th_webhook_sender_pass(th_webhook_sender *sender)
{
    int64_t idle_us = INT64_MAX;
    GHashTableIter receivers;
    void *r;

    for (th_job *job; sender->posting > 0 && (job = th_pool_collect(sender->pool));) {
        sender->posting--;
        take_outcome(sender, (delivery *)job);
    }
    g_hash_table_iter_init(&receivers, sender->receivers);
    while (g_hash_table_iter_next(&receivers, NULL, &r)) {
        int64_t wait_us = dispatch(sender, r);
        idle_us = MIN(idle_us, wait_us);
    }
    int64_t flush_us = sender->posting > 0 ? th_pool_flush(sender->pool) : INT64_MAX;
    return MIN(idle_us, flush_us);
}
