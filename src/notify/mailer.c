#include "notify/mailer.h"

#include "base/queue.h"
#include "notify/letter.h"
#include "notify/post.h"
#include "runtime/shards.h"

#define NICENESS 5
#define MAX_DOUBLINGS 9

/* A mail that the relay has not taken after so long no longer holds up the next. */
#define PATIENCE_US ((int64_t)2 * G_USEC_PER_SEC)
#define MAX_AT_ONCE 32

struct th_mailer {
    th_runtime *runtime;
    th_store *store;
    th_names *names;
    th_logger log;
    bool (*is_online)(void *context, int64_t player);
    void *context;
    th_pool *pool;
    bool is_ready;    /* libcurl is */
    GQueue sendings;  /* that are under way, the oldest first */
    int64_t seen;     /* the runtime's outbox count at the last look */
    int64_t due_ms;   /* Unix time: of the next mail that is known */
    int64_t retry_us; /* nothing is tried before this */
    int failures;
    atomic_bool stopping;
};

/* It is a job that reads, then one that sends, and then a step that stores the outcome. */
typedef struct {
    union {
        th_job job;
        th_step step;
    };
    th_mailer *mailer;
    th_letter letter;
    char *busy; /* the players of the others, when it began */
    int64_t due_ms, ended_ms;

    /* The loop's. */
    int64_t player;
    int64_t sent_us; /* when it went to the relay, or 0 */
    GList link;
} sending;

static void free_sending(th_job *job)
{
    sending *s = (sending *)job;

    th_dequeue(&s->mailer->sendings, &s->link);
    th_letter_clear(&s->letter);
    g_free(s->busy);
    g_free(s);
}

th_mailer *th_mailer_new(const th_environment *environment, th_runtime *runtime,
                         bool (*is_online)(void *context, int64_t player), void *context)
{
    th_mailer *mailer = g_new(th_mailer, 1);

    *mailer = (th_mailer){runtime,          environment->store, th_runtime_context(runtime)->names,
                          environment->log, is_online,          context};
    mailer->pool = th_pool_new(environment->executor, (th_pool_options){MAX_AT_ONCE, NICENESS});
    return mailer;
}

void th_mailer_free(th_mailer *mailer)
{
    mailer->stopping = true;
    th_pool_free(mailer->pool, free_sending);
    g_free(mailer);
}

static void read_mail(th_job *job)
{
    sending *s = (sending *)job;
    th_db *db = th_store_begin_read(s->mailer->store);
    th_namer namer = {s->mailer->names, db};
    th_error unused;

    s->due_ms = th_letter_read(&s->letter, &namer, s->busy);
    if (th_store_end(s->mailer->store, db, &unused))
        return;
    g_array_set_size(s->letter.taken, 0);
    s->due_ms = s->letter.now.wall_ms + TH_SECOND_MS;
}

static void send_mail(th_job *job)
{
    sending *s = (sending *)job;

    th_letter_send(&s->letter, &s->mailer->stopping);
}

static void write_outcome(th_step *step, th_db *db)
{
    const sending *s = (sending *)step;

    th_letter_store_outcome(&s->letter, db, s->ended_ms);
}

/* Its player's other mail has been skipped meanwhile, so the store is looked at again. */
static void finish(sending *s, int64_t wait_us)
{
    th_mailer *mailer = s->mailer;

    mailer->due_ms = 0;
    if (wait_us > 0)
        mailer->retry_us = g_get_monotonic_time() + wait_us;
    free_sending(&s->job);
}

static void on_written(th_step *step)
{
    finish((sending *)step, step->ok ? 0 : G_USEC_PER_SEC);
}

static void submit(sending *s, void (*run)(th_job *job))
{
    s->job = (th_job){run};
    th_pool_submit(s->mailer->pool, &s->job);
}

static void take_result(sending *s)
{
    th_mailer *mailer = s->mailer;
    int seconds = 1 << MIN(mailer->failures, MAX_DOUBLINGS);

    if (s->letter.result.outcome != TH_SMTP_DOWN) {
        if (s->sent_us)
            mailer->failures = 0;
        th_letter_log(&s->letter, &mailer->log);
        s->ended_ms = th_runtime_now(mailer->runtime).wall_ms;
        s->step = (th_step){.write = write_outcome, .done = on_written};
        th_runtime_submit(mailer->runtime, &s->step);
    } else if (s->sent_us < mailer->retry_us) {
        /* Another has met the same outage since this one set out. */
        finish(s, 0);
    } else {
        th_log(&mailer->log, TH_WARNING, "mail: %s; trying again in %d s", s->letter.result.problem,
               seconds);
        mailer->failures++;
        finish(s, (int64_t)seconds * G_USEC_PER_SEC);
    }
}

static void take_reading(sending *s)
{
    th_mailer *mailer = s->mailer;

    mailer->due_ms = MIN(mailer->due_ms, s->due_ms);
    if (s->letter.taken->len == 0) {
        free_sending(&s->job);
        return;
    }
    s->player = g_array_index(s->letter.taken, th_mail, 0).player;
    th_letter_sort(&s->letter, mailer->is_online(mailer->context, s->player));
    if (s->letter.wanted->len == 0) {
        take_result(s);
        return;
    }
    s->sent_us = g_get_monotonic_time();
    submit(s, send_mail);
}

static void begin_reading(th_mailer *mailer, const th_context *context)
{
    GString *busy = g_string_new(",");
    sending *s = g_new(sending, 1);

    for (const GList *link = mailer->sendings.head; link; link = link->next)
        g_string_append_printf(busy, "%" G_GINT64_FORMAT ",", ((sending *)link->data)->player);
    *s = (sending){.mailer = mailer,
                   .letter = th_letter_new(context->config, context->time.now),
                   .busy = g_string_free(busy, FALSE)};
    if (!mailer->is_ready)
        th_post_init();
    mailer->is_ready = true;
    mailer->seen = th_runtime_outbox_count(mailer->runtime);
    mailer->due_ms = TH_NEVER;
    th_enqueue(&mailer->sendings, &s->link, s);
    submit(s, read_mail);
}

/* Returns how long it can wait. */
static int64_t look(th_mailer *mailer)
{
    const th_context *context = th_runtime_context(mailer->runtime);
    const sending *last = g_queue_peek_tail(&mailer->sendings);
    int64_t now_ms = context->time.now.wall_ms;
    th_error unused;

    if (!context->config->mail.relay || !th_context_is_up(context, &unused) ||
        !th_runtime_holds(mailer->runtime, TH_CHORES_SHARD) || (last && !last->sent_us) ||
        mailer->sendings.length >= MAX_AT_ONCE)
        return INT64_MAX;
    if (mailer->seen == th_runtime_outbox_count(mailer->runtime) && mailer->due_ms > now_ms)
        return mailer->due_ms == TH_NEVER ? INT64_MAX : (mailer->due_ms - now_ms) * 1000;

    int64_t wait_us =
        MAX(mailer->retry_us, last ? last->sent_us + PATIENCE_US : 0) - g_get_monotonic_time();
    if (wait_us > 0)
        return wait_us;
    begin_reading(mailer, context);
    return INT64_MAX;
}

int64_t th_mailer_pass(th_mailer *mailer)
{
    bool is_active = mailer->sendings.length > 0;

    for (th_job *job; is_active && (job = th_pool_collect(mailer->pool));) {
        if (job->run == read_mail)
            take_reading((sending *)job);
        else
            take_result((sending *)job);
    }

    int64_t idle_us = look(mailer);
    int64_t flush_us = mailer->sendings.head ? th_pool_flush(mailer->pool) : INT64_MAX;
    return MIN(idle_us, flush_us);
}
