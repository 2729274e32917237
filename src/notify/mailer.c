#include "notify/mailer.h"

#include "notify/compose.h"
#include "notify/post.h"
#include "notify/smtp.h"
#include "runtime/shards.h"

#define NICENESS 5
#define MAX_DOUBLINGS 9

struct th_mailer {
    th_runtime *runtime;
    th_store *store;
    th_logger log;
    bool (*is_online)(void *context, int64_t player);
    void *context;
    th_pool *pool;
    bool is_ready; /* libcurl is */
    bool is_busy, has_job;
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
    th_config *config;
    th_time now;
    int64_t due_ms;
    th_player player;
    GStringChunk *texts;
    GArray *taken;  /* th_mail */
    GArray *wanted; /* those of them that are to be sent */
    th_smtp_result result;
} sending;

static void free_sending(th_job *job)
{
    sending *s = (sending *)job;

    th_config_unref(s->config);
    th_player_clear(&s->player);
    g_string_chunk_free(s->texts);
    g_array_unref(s->taken);
    g_array_unref(s->wanted);
    g_free(s);
}

th_mailer *th_mailer_new(const th_environment *environment, th_runtime *runtime,
                         bool (*is_online)(void *context, int64_t player), void *context)
{
    th_mailer *mailer = g_new(th_mailer, 1);

    *mailer = (th_mailer){
        runtime,          environment->store,
        environment->log, is_online,
        context,          th_pool_new(environment->executor, (th_pool_options){1, NICENESS})};
    return mailer;
}

void th_mailer_free(th_mailer *mailer)
{
    mailer->stopping = true;
    th_pool_free(mailer->pool, free_sending);
    g_free(mailer);
}

static void take_mail(const th_mail *mail, void *context)
{
    sending *s = context;
    th_mail copy = *mail;

    copy.address = mail->address ? g_string_chunk_insert(s->texts, mail->address) : NULL;
    copy.body = g_string_chunk_insert(s->texts, mail->body);
    g_array_append_val(s->taken, copy);
}

static void read_mail(th_job *job)
{
    sending *s = (sending *)job;
    th_db *db = th_store_begin_read(s->mailer->store);
    th_error unused;

    s->due_ms = th_db_next_mail(db, s->now.wall_ms, take_mail, s);
    if (s->taken->len > 0)
        th_db_player_by_id(db, g_array_index(s->taken, th_mail, 0).player, &s->player);
    if (th_store_end(s->mailer->store, db, &unused))
        return;
    g_array_set_size(s->taken, 0);
    s->due_ms = s->now.wall_ms + TH_SECOND_MS;
}

static void send_mail(th_job *job)
{
    sending *s = (sending *)job;
    const char *address = g_array_index(s->wanted, th_mail, 0).address;
    const char *to = address ? address : s->player.email;
    g_autofree char *message = th_compose(s->config, &s->player, to, s->wanted, s->now);

    s->result = th_smtp_send(&s->config->mail, to, message, &s->mailer->stopping);
}

static bool is_wanted(const sending *s, const th_mail *mail)
{
    const th_player *player = &s->player;

    if (mail->kind >= TH_NEWS_KINDS)
        return player->id != 0;
    if (!player->email || !(player->mail_kinds >> mail->kind & 1))
        return false;
    if (mail->kind != TH_MAIL_TURN && mail->kind != TH_MAIL_DEADLINE)
        return true;

    json_auto_t *news = json_loads(mail->body, 0, NULL);
    if (!mail->is_pending || mail->turn != th_get_integer(news, "turn"))
        return false;
    return mail->kind == TH_MAIL_TURN ? !s->mailer->is_online(s->mailer->context, player->id)
                                      : th_alarm_wall_ms(mail->deadline, s->now) != TH_NEVER;
}

/* One that is put off waits as long again as it has, up to an hour. */
static void write_outcome(th_step *step, th_db *db)
{
    const sending *s = (sending *)step;

    for (guint i = 0; i < s->taken->len; i++) {
        const th_mail *mail = &g_array_index(s->taken, th_mail, i);
        if (s->result.outcome == TH_SMTP_DEFERRED)
            th_db_put_off_mail(db, mail->id,
                               s->now.wall_ms +
                                   CLAMP(s->now.wall_ms - mail->at_ms, TH_SECOND_MS, TH_HOUR_MS));
        else
            th_db_delete_mail(db, mail->id);
    }
    if (s->result.outcome != TH_SMTP_DEFERRED && s->wanted->len > 0 &&
        !g_array_index(s->wanted, th_mail, 0).address)
        th_db_set_mailed(db, s->player.id, s->now.wall_ms,
                         s->now.wall_ms + s->config->mail.gather_ms);
}

static void rest(sending *s, int64_t wait_us)
{
    s->mailer->is_busy = false;
    s->mailer->due_ms = s->due_ms;
    s->mailer->retry_us = g_get_monotonic_time() + wait_us;
    free_sending(&s->job);
}

static void on_written(th_step *step)
{
    rest((sending *)step, step->ok ? 0 : G_USEC_PER_SEC);
}

static void submit(sending *s, void (*run)(th_job *job))
{
    s->job = (th_job){run};
    s->mailer->has_job = true;
    th_pool_submit(s->mailer->pool, &s->job);
}

static void take_result(sending *s)
{
    th_mailer *mailer = s->mailer;
    int seconds = 1 << MIN(mailer->failures, MAX_DOUBLINGS);

    if (s->result.outcome == TH_SMTP_DOWN) {
        th_log(&mailer->log, TH_WARNING, "mail: %s; trying again in %d s", s->result.problem,
               seconds);
        mailer->failures++;
        rest(s, (int64_t)seconds * G_USEC_PER_SEC);
        return;
    }
    if (s->result.outcome != TH_SMTP_SENT)
        th_log(&mailer->log, TH_WARNING, "mail to %s is %s: %s", s->player.name,
               s->result.outcome == TH_SMTP_REFUSED ? "dropped" : "put off", s->result.problem);
    if (s->wanted->len > 0)
        mailer->failures = 0;
    s->step = (th_step){.write = write_outcome, .done = on_written};
    th_runtime_submit(mailer->runtime, &s->step);
}

static void take_job(sending *s)
{
    bool has_read = s->job.run == read_mail;

    s->mailer->has_job = false;
    for (guint i = 0; has_read && i < s->taken->len; i++) {
        if (is_wanted(s, &g_array_index(s->taken, th_mail, i)))
            g_array_append_val(s->wanted, g_array_index(s->taken, th_mail, i));
    }
    if (s->taken->len == 0)
        rest(s, 0);
    else if (has_read && s->wanted->len > 0)
        submit(s, send_mail);
    else
        take_result(s);
}

/* Returns how long it can wait. */
static int64_t look(th_mailer *mailer)
{
    const th_context *context = th_runtime_context(mailer->runtime);
    int64_t count = th_runtime_outbox_count(mailer->runtime);
    int64_t now_ms = context->time.now.wall_ms;
    th_error unused;

    if (mailer->is_busy || !context->config->mail.relay || !th_context_is_up(context, &unused) ||
        !th_runtime_holds(mailer->runtime, TH_CHORES_SHARD))
        return INT64_MAX;
    if (mailer->seen == count && mailer->due_ms > now_ms)
        return mailer->due_ms == TH_NEVER ? INT64_MAX : (mailer->due_ms - now_ms) * 1000;
    if (mailer->retry_us > g_get_monotonic_time())
        return mailer->retry_us - g_get_monotonic_time();
    if (!mailer->is_ready)
        th_post_init();
    mailer->is_ready = mailer->is_busy = true;
    mailer->seen = count;

    sending *s = g_new(sending, 1);
    *s = (sending){.mailer = mailer,
                   .config = th_config_ref(context->config),
                   .now = context->time.now,
                   .texts = g_string_chunk_new(1024),
                   .taken = g_array_new(FALSE, FALSE, sizeof(th_mail)),
                   .wanted = g_array_new(FALSE, FALSE, sizeof(th_mail))};
    submit(s, read_mail);
    return INT64_MAX;
}

int64_t th_mailer_pass(th_mailer *mailer)
{
    th_job *job = mailer->has_job ? th_pool_collect(mailer->pool) : NULL;

    if (job)
        take_job((sending *)job);

    int64_t idle_us = look(mailer);
    return mailer->has_job ? th_pool_flush(mailer->pool) : idle_us;
}
