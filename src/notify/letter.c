#include "notify/letter.h"

#include "notify/compose.h"
#include "notify/news.h"

/* The relay may have delivered each of those. */
#define MAX_UNANSWERED 3

/* How long a player who is awaited can have left before that is noticed. */
#define MAX_HOLD_MS (5 * TH_MINUTE_MS)

static GArray *new_mails(void)
{
    return g_array_new(FALSE, FALSE, sizeof(th_mail));
}

th_letter th_letter_new(th_config *config, th_time now)
{
    return (th_letter){th_config_ref(config),
                       now,
                       .texts = g_string_chunk_new(1024),
                       .taken = new_mails(),
                       .wanted = new_mails(),
                       .held = new_mails(),
                       .unwanted = new_mails()};
}

void th_letter_clear(th_letter *letter)
{
    th_config_unref(letter->config);
    th_player_clear(&letter->player);
    g_string_chunk_free(letter->texts);
    g_array_unref(letter->taken);
    g_array_unref(letter->wanted);
    g_array_unref(letter->held);
    g_array_unref(letter->unwanted);
}

static void take_mail(const th_mail *mail, void *context)
{
    th_letter *letter = context;
    th_mail copy = *mail;

    copy.address = mail->address ? g_string_chunk_insert(letter->texts, mail->address) : NULL;
    copy.body = g_string_chunk_insert(letter->texts, mail->body);
    g_array_append_val(letter->taken, copy);
}

static const th_mail *first_of(const GArray *mails)
{
    return &g_array_index(mails, th_mail, 0);
}

int64_t th_letter_read(th_letter *letter, th_namer *namer, const char *busy)
{
    int64_t due_ms = th_db_next_mail(namer->db, letter->now.wall_ms, busy, take_mail, letter);

    for (guint i = 0; i < letter->taken->len; i++) {
        th_mail *mail = &g_array_index(letter->taken, th_mail, i);
        g_autofree char *named = th_names_filled(namer, mail->body, TH_JSON_TEXT);
        mail->body = g_string_chunk_insert(letter->texts, named);
    }
    if (letter->taken->len > 0)
        th_db_player_by_id(namer->db, first_of(letter->taken)->player, &letter->player);
    return due_ms;
}

static bool is_wanted(const th_letter *letter, const th_mail *mail)
{
    const th_player *player = &letter->player;

    if (!player->id || player->banned)
        return false;
    if (!th_mail_is_news(mail->kind))
        return mail->expires_ms > letter->now.wall_ms;
    return player->email && player->mail_kinds & th_mail_choice(mail->kind) &&
           th_news_is_true(mail, letter->now);
}

void th_letter_sort(th_letter *letter, bool is_online)
{
    for (guint i = 0; i < letter->taken->len; i++) {
        const th_mail *mail = &g_array_index(letter->taken, th_mail, i);
        bool waits = th_news_is_held(mail, is_online);
        if (is_wanted(letter, mail))
            g_array_append_vals(waits ? letter->held : letter->wanted, mail, 1);
        else
            g_array_append_vals(letter->unwanted, mail, 1);
    }
}

void th_letter_send(th_letter *letter, atomic_bool *stopping)
{
    const char *address = first_of(letter->wanted)->address;
    const char *to = address ? address : letter->player.email;
    g_autofree char *message =
        th_compose(letter->config, &letter->player, to, letter->wanted, letter->now);

    letter->result = th_smtp_send(&letter->config->mail, to, message, stopping);
}

static bool is_tried_again(const th_letter *letter, const th_mail *mail)
{
    return letter->result.outcome == TH_SMTP_DEFERRED ||
           (letter->result.outcome == TH_SMTP_UNANSWERED && mail->unanswered + 1 < MAX_UNANSWERED);
}

void th_letter_log(const th_letter *letter, const th_logger *log)
{
    const char *name = letter->player.name ? letter->player.name : "a former player";

    if (letter->unwanted->len > 0 && !th_mail_is_news(first_of(letter->unwanted)->kind))
        th_log(log, TH_WARNING, "mail to %s is dropped: its link no longer works", name);
    else if (letter->unwanted->len > 0)
        th_log(log, TH_DEBUG, "mail to %s: left out %u that are no longer true or wanted", name,
               letter->unwanted->len);
    if (letter->result.outcome != TH_SMTP_SENT)
        th_log(log, TH_WARNING, "mail to %s is %s: %s", name,
               is_tried_again(letter, first_of(letter->wanted)) ? "put off" : "dropped",
               letter->result.problem);
}

/* A confirmation that has reached nobody can be asked for again. */
static void drop(th_db *db, const th_mail *mail, bool may_have_arrived)
{
    th_db_delete_mail(db, mail->id);
    if (mail->kind == TH_MAIL_CONFIRMATION && !may_have_arrived && mail->unanswered == 0)
        th_db_refill_allowance(db, th_confirmation_allowance(mail->player, mail->address));
}

static void put_off(th_db *db, const th_mail *mail, int64_t now_ms)
{
    th_db_put_off_mail(db, mail, th_news_retry_ms(mail, now_ms));
}

void th_letter_store_outcome(const th_letter *letter, th_db *db, int64_t now_ms)
{
    const th_smtp_result *result = &letter->result;
    const th_mail *first = letter->wanted->len > 0 ? first_of(letter->wanted) : NULL;

    for (guint i = 0; i < letter->unwanted->len; i++)
        drop(db, &g_array_index(letter->unwanted, th_mail, i), false);
    for (guint i = 0; i < letter->held->len; i++) {
        th_mail mail = g_array_index(letter->held, th_mail, i);
        /* It does not grow old while the player is there. */
        mail.at_ms = MAX(mail.at_ms, now_ms - MAX_HOLD_MS);
        put_off(db, &mail, now_ms);
    }
    for (guint i = 0; first && i < letter->wanted->len; i++) {
        th_mail mail = g_array_index(letter->wanted, th_mail, i);
        mail.unanswered += result->outcome == TH_SMTP_UNANSWERED;
        if (is_tried_again(letter, first))
            put_off(db, &mail, now_ms);
        else
            drop(db, &mail, result->outcome == TH_SMTP_SENT);
    }
    if (first && th_mail_is_news(first->kind) && !is_tried_again(letter, first))
        th_db_set_mailed(db, letter->player.id, now_ms, now_ms + letter->config->mail.gather_ms);
}
