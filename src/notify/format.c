#include "notify/format.h"

#include "base/json.h"
#include "base/text.h"

#include <string.h>

#define MAX_NAMES 10
#define DISCORD_SUPPRESS_EMBEDS 4

/* Slack has no way to escape its marks for bold, struck out, code and italic. So it gets characters
 * that look like them. */
static const char *slack_literal(const char *at, const char *start)
{
    static const char marks[] = "&<>*~`_";
    static const char *const literals[] = {"&amp;",  "&lt;",   "&gt;",  "\u2217",
                                           "\u223c", "\u02cb", "\u02cd"};
    bool is_within_word = at > start && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);

    return strchr(marks, *at) && !(*at == '_' && is_within_word)
               ? literals[strchr(marks, *at) - marks]
               : NULL;
}

static void add_literal(GString *out, const char *text, bool discord)
{
    for (const char *start = text; text && *text; text++) {
        if (!discord && slack_literal(text, start))
            g_string_append(out, slack_literal(text, start));
        else if (discord && g_ascii_ispunct(*text))
            g_string_append_c(g_string_append_c(out, '\\'), *text);
        else
            g_string_append_c(out, *text);
        /* A zero-width space, since both still act on a bare @everyone or address. */
        if (strchr("@:#", *text) || (*text == '.' && g_ascii_isalpha(text[1])))
            g_string_append(out, "\u200b");
    }
}

static void add_names(GString *out, const json_t *names, int64_t count, bool discord)
{
    size_t shown = MIN(json_array_size(names), MAX_NAMES);

    for (size_t i = 0; i < shown; i++) {
        g_string_append(out, i ? ", " : "");
        add_literal(out, json_string_value(json_array_get(names, i)), discord);
    }
    if (count > (int64_t)shown)
        g_string_append_printf(out, " and %d more", (int)(count - (int64_t)shown));
}

/* Each shows this in the reader's own zone. */
static void add_time(GString *out, int64_t ms, bool discord)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(ms / 1000);
    g_autofree char *plain = time ? g_date_time_format(time, "%F %R UTC") : g_strdup("?");

    if (discord)
        g_string_append_printf(out, "<t:%" G_GINT64_FORMAT ":f>", ms / 1000);
    else
        g_string_append_printf(out, "<!date^%" G_GINT64_FORMAT "^{date_short_pretty} {time}|%s>",
                               ms / 1000, plain);
}

static const char *describe_turn(const char *event)
{
    static const char *const events[] = {"warning",  "paused",      "resumed",
                                         "extended", "rolled_back", NULL};
    static const char *const phrases[] = {"is about to end", "is paused", "goes on",
                                          "has more time", "is to be played again"};
    int index = th_word_index(event, events);

    return index < 0 ? "has begun" : phrases[index];
}

static void write_sentence(GString *out, const json_t *message, bool discord)
{
    const char *event = th_get_text(message, "event");
    const json_t *winners = json_object_get(message, "winners");
    const char *reason = th_get_text(json_object_get(message, "result"), "reason");

    add_literal(out, th_get_text(message, "title"), discord);
    if (g_strcmp0(event, "game_halted") == 0) {
        g_string_append(out, " has halted, and needs its admin.");
    } else if (g_strcmp0(event, "lapsed") == 0) {
        const json_t *players = json_object_get(message, "players");
        add_names(g_string_append(out, ": "), players, (int64_t)json_array_size(players), discord);
        g_string_append(out, " missed too many turns.");
        return;
    } else if (g_strcmp0(reason, "abandoned") == 0 || g_strcmp0(reason, "aborted") == 0) {
        g_string_append_printf(out, " is over. It was %s.", reason);
    } else if (winners) {
        g_string_append(out, json_array_size(winners) ? " is over. Won by " : " is over");
        add_names(out, winners, (int64_t)json_array_size(winners), discord);
        g_string_append_c(out, '.');
    } else {
        g_string_append_printf(out, ", turn %" G_GINT64_FORMAT ", %s.",
                               th_get_integer(message, "turn"), describe_turn(event));
    }
    if (th_get_integer(message, "deadline")) {
        add_time(g_string_append(out, " Deadline: "), th_get_integer(message, "deadline"), discord);
        g_string_append_c(out, '.');
    }
    if (th_get_integer(message, "waiting") > 0) {
        add_names(g_string_append(out, " Waiting for "), json_object_get(message, "waiting_for"),
                  th_get_integer(message, "waiting"), discord);
        g_string_append_c(out, '.');
    }
}

char *th_webhook_format(const json_t *hook, const json_t *message)
{
    const char *format = th_get_text(hook, "format");
    const char *site = th_get_text(hook, "link");
    bool discord = strcmp(format, "discord") == 0;
    g_autofree char *link =
        site ? g_strconcat(
                   site, g_str_has_suffix(site, "/") ? "" : "/", "#/game/",
                   th_get_text(message, json_object_get(message, "kept_as") ? "kept_as" : "game"),
                   NULL)
             : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    json_auto_t *body = NULL;

    write_sentence(text, message, discord);
    if (link)
        g_string_append_printf(text, " <%s>", link);
    if (strcmp(format, "json") == 0)
        json_object_update_new(body = json_deep_copy(message), json_pack("{ss*}", "link", link));
    else if (discord)
        body = json_pack("{ss s{s[]} si}", "content", text->str, "allowed_mentions", "parse",
                         "flags", DISCORD_SUPPRESS_EMBEDS);
    else
        body = json_pack("{ss sb sb sb}", "text", text->str, "link_names", false, "unfurl_links",
                         false, "unfurl_media", false);
    return th_json_text(body);
}
