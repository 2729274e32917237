#include "notify/compose.h"

#include "base/secret.h"
#include "base/text.h"

#include <string.h>

/* A line with an encoded word has at most 76 bytes, which leaves room for "Subject:" and so many
 * characters of four. */
#define CHARACTERS_PER_WORD 9

/* Of quoted-printable text, with the "=" that continues it. */
#define MAX_LINE 76

static void add_link(GString *out, const th_config *config, const char *path, const char *id)
{
    const char *site = config->mail.link;

    g_string_append_uri_escaped(
        out, site,
        G_URI_RESERVED_CHARS_GENERIC_DELIMITERS G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS "%",
        FALSE);
    g_string_append_printf(out, "%s%s/%s", g_str_has_suffix(site, "/") ? "" : "/", path, id);
}

static void add_time(GString *out, const char *lead, int64_t ms)
{
    g_autoptr(GDateTime) time = ms == TH_NEVER ? NULL : g_date_time_new_from_unix_utc(ms / 1000);
    g_autofree char *when = time ? g_date_time_format(time, "%F %R UTC") : NULL;

    if (when)
        g_string_append_printf(out, " %s %s.", lead, when);
}

static void add_result(GString *out, const json_t *news)
{
    const char *outcome = th_get_text(news, "outcome");
    int rank = (int)th_get_integer(news, "rank");
    int seats = (int)th_get_integer(news, "seats");

    if (!rank) {
        g_string_append_printf(out, "The game was %s.", th_get_text(news, "reason"));
    } else if (g_strcmp0(outcome, "draw") == 0) {
        g_string_append(out, "The game has ended in a draw.");
    } else if (rank > seats) {
        g_string_append(out, "You have lost.");
    } else {
        g_string_append_printf(
            out, "%s Your rank is %d of %d.",
            g_strcmp0(outcome, "win") == 0 ? "You have won." : "The game is over.", rank, seats);
    }
}

static void add_news(GString *out, const th_config *config, const th_mail *mail, th_time now)
{
    json_auto_t *news = json_loads(mail->body, 0, NULL);
    g_autofree char *title =
        th_text_escape(th_get_text(news, "title") ? th_get_text(news, "title") : "");

    g_string_append_printf(out, "\"%s\": ", title);
    if (mail->kind == TH_MAIL_TURN || mail->kind == TH_MAIL_DEADLINE) {
        g_string_append(out, mail->kind == TH_MAIL_TURN ? "It is your turn."
                                                        : "Your time is running out.");
        add_time(out, "The turn ends at", th_alarm_wall_ms(mail->deadline, now));
    } else if (mail->kind == TH_MAIL_VOTE) {
        g_string_append(out, "A proposal is waiting for your vote.");
    } else if (mail->kind == TH_MAIL_PAIRING) {
        g_string_append(
            out, "You are paired, and the game has begun. Open it, to show that you are there.");
    } else if (mail->kind == TH_MAIL_BYE) {
        g_string_append_printf(out, "You have a bye in round %d.",
                               (int)th_get_integer(news, "round"));
    } else if (mail->kind == TH_MAIL_CANCELLATION) {
        g_string_append(out, "The tournament is cancelled.");
    } else if (mail->kind == TH_MAIL_LAPSE) {
        g_string_append_printf(out, "You have missed too many turns, so %s.",
                               th_get_boolean(news, "resigned")
                                   ? "you are out"
                                   : "a bot plays for you until you move");
    } else if (mail->kind == TH_MAIL_INVITATION) {
        g_string_append_printf(out, "You are invited by \"%s\".", th_get_text(news, "by"));
    } else {
        add_result(out, news);
    }
    g_string_append(out, "\r\n");
    if (th_get_text(news, "game"))
        add_link(out, config, "#/game", th_get_text(news, "game"));
    else
        add_link(out, config, "#/tournament", th_get_text(news, "tournament"));
    g_string_append(out, "\r\n\r\n");
}

/* Its body is the code. The first has no name in it, since it may be going to a stranger. */
static void add_request(GString *out, const th_config *config, const th_player *player,
                        const th_mail *mail)
{
    if (mail->kind == TH_MAIL_CONFIRMATION)
        g_string_append(out, "To get mail about your games at this address, open this link.");
    else
        g_string_append_printf(out, "To choose a new password for \"%s\", open this link.",
                               player->name);
    add_time(out, "It works until", mail->expires_ms);
    g_string_append(out, "\r\n\r\n");
    add_link(out, config, mail->kind == TH_MAIL_CONFIRMATION ? "#/confirm" : "#/reset", mail->body);
    g_string_append(out,
                    "\r\n\r\nIf you did not ask for this, ignore it, and nothing will change.\r\n");
}

static const char *subject_of(const GArray *mails)
{
    static const char *const subjects[] = {
        [TH_MAIL_TURN] = "It is your turn",
        [TH_MAIL_DEADLINE] = "A deadline is near",
        [TH_MAIL_LAPSE] = "You have missed your turns",
        [TH_MAIL_INVITATION] = "You are invited to a game",
        [TH_MAIL_RESULT] = "A game is over",
        [TH_MAIL_VOTE] = "Your vote is awaited",
        [TH_MAIL_PAIRING] = "Your next round has begun",
        [TH_MAIL_BYE] = "You have a bye",
        [TH_MAIL_CANCELLATION] = "A tournament is cancelled",
        [TH_MAIL_CONFIRMATION] = "Confirm your address",
        [TH_MAIL_RESET] = "Choose a new password",
    };

    return mails->len > 1 ? "News of your games" : subjects[g_array_index(mails, th_mail, 0).kind];
}

/* As RFC 2047 says, unless it is plain ASCII. */
static void add_subject(GString *out, const char *server, const char *subject)
{
    g_autofree char *name = th_text_escape(server);
    g_autofree char *text = g_strdup_printf("%s: %s", name, subject);

    g_string_append(out, "Subject:");
    if (g_str_is_ascii(text) && !strstr(text, "=?")) {
        g_string_append_printf(out, " %s\r\n", text);
        return;
    }
    for (const char *at = text, *end; *at; at = end) {
        end = g_utf8_offset_to_pointer(at, MIN(g_utf8_strlen(at, -1), CHARACTERS_PER_WORD));
        g_autofree char *word = g_base64_encode((const guchar *)at, (gsize)(end - at));
        g_string_append_printf(out, " =?UTF-8?B?%s?=\r\n", word);
    }
}

/* A retry has the same id, so that a mail program shows it once. One that says more has another. */
static void add_id(GString *out, const th_config *config, const GArray *mails, const char *text)
{
    g_autoptr(GString) all = g_string_new(text);

    for (guint i = 0; i < mails->len; i++)
        g_string_append_printf(all, " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                               g_array_index(mails, th_mail, i).player,
                               g_array_index(mails, th_mail, i).id);

    g_autofree char *hash = th_secret_hash(all->str);
    g_string_append_printf(out, "Message-ID: <%.32s%s>\r\n", hash, strrchr(config->mail.from, '@'));
}

/* The daemon keeps the C locale, in which the names of days and months are English. */
static void add_headers(GString *out, const th_config *config, const char *to, int64_t now_ms)
{
    g_autoptr(GDateTime) now = g_date_time_new_from_unix_utc(now_ms / 1000);
    g_autofree char *date = g_date_time_format(now, "%a, %d %b %Y %T +0000");

    g_string_append_printf(out,
                           "From: <%s>\r\nTo: <%s>\r\nDate: %s\r\nAuto-Submitted: "
                           "auto-generated\r\nMIME-Version: 1.0\r\nContent-Type: text/plain; "
                           "charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n",
                           config->mail.from, to, date);
}

/* As RFC 2045, 6.7 has it. Eight bits would need BODY=8BITMIME, which libcurl does not send. */
static void add_quoted_printable(GString *out, const char *text)
{
    int column = 0;

    for (const char *at = text; *at; at++) {
        if (at[0] == '\r' && at[1] == '\n') {
            g_string_append_len(out, at++, 2);
            column = 0;
            continue;
        }
        bool is_plain = *at == ' ' ? at[1] != '\r' : g_ascii_isgraph(*at) && *at != '=';
        int width = is_plain ? 1 : 3;
        if (column + width >= MAX_LINE) {
            g_string_append(out, "=\r\n");
            column = 0;
        }
        if (is_plain)
            g_string_append_c(out, *at);
        else
            g_string_append_printf(out, "=%02X", (unsigned char)*at);
        column += width;
    }
}

static char *text_of(const th_config *config, const th_player *player, const GArray *mails,
                     th_time now)
{
    const th_mail *first = &g_array_index(mails, th_mail, 0);
    GString *out = g_string_new(NULL);

    if (!th_mail_is_news(first->kind)) {
        add_request(out, config, player, first);
        return g_string_free(out, FALSE);
    }
    for (guint i = 0; i < mails->len; i++)
        add_news(out, config, &g_array_index(mails, th_mail, i), now);
    add_link(g_string_append(out, "-- \r\nTo get no more mail like this: "), config,
             "#/unsubscribe", player->unsubscribe);
    return g_string_free(g_string_append(out, "\r\n"), FALSE);
}

char *th_compose(const th_config *config, const th_player *player, const char *to,
                 const GArray *mails, th_time now)
{
    g_autofree char *text = text_of(config, player, mails, now);
    GString *out = g_string_new(NULL);

    add_headers(out, config, to, now.wall_ms);
    add_id(out, config, mails, text);
    add_subject(out, config->server.name, subject_of(mails));
    if (th_mail_is_news(g_array_index(mails, th_mail, 0).kind)) {
        add_link(g_string_append(out, "List-Unsubscribe: <"), config, "unsubscribe",
                 player->unsubscribe);
        g_string_append(out, ">\r\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n");
    }
    add_quoted_printable(g_string_append(out, "\r\n"), text);
    return g_string_free(out, FALSE);
}
