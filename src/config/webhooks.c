#include "config/webhooks.h"

#include "base/secret.h"
#include "base/text.h"

#include <string.h>

#define ID_DIGITS 16

static const char *const formats[] = {"json", "discord", "slack", NULL};
static const char *const events[] = {"turn_started", "warning", "game_over", "game_halted",
                                     "paused",       "resumed", "extended",  "lapsed",
                                     "rolled_back",  NULL};

/* A webhook that names no events gets the first so many. */
#define USUAL_EVENTS 4

const th_setting th_webhook_table[] = {
    {"url", TH_TEXT, .required = true, .min = 1, .max = 2000},
    {"format", TH_CHOICE, .choices = formats, .fallback = "json"},
    {"secret", TH_TEXT, .min = 1, .max = 256},
    {"events", TH_CHOICE, .choices = events, .list = 16},
    {"games", TH_TEXT, .min = 1, .max = TH_MAX_ID, .list = 1000},
    {"link", TH_TEXT, .min = 1, .max = 300},
    {0},
};

void th_check_web_url(th_check *check, const char *key, const char *text)
{
    g_autoptr(GUri) uri = text ? g_uri_parse(text, G_URI_FLAGS_ENCODED, NULL) : NULL;
    bool web = uri && g_uri_get_host(uri) && g_uri_get_host(uri)[0] &&
               g_regex_match_simple("^https?$", g_uri_get_scheme(uri), 0, 0);

    if (text && (!web || strchr(text, ' ')))
        th_check_fail(check, key, "must be a URL that begins with https:// or http://");
}

void th_webhooks_check(json_t *list, th_check *check)
{
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t index;
    json_t *hook;

    json_array_foreach(list, index, hook) {
        const char *url = th_get_text(hook, "url");
        bool plain = g_strcmp0(th_get_text(hook, "format"), "json") == 0;
        char *id = th_secret_hash(url ? url : "");
        id[ID_DIGITS] = '\0';
        json_object_set_new(hook, "id", json_string(id));
        th_check_enter(check, "webhooks[%zu]", index);
#ifndef HAVE_CURL
        th_check_fail(check, NULL, "needs a turnhost that was built with libcurl");
#endif
        th_check_web_url(check, "url", url);
        th_check_web_url(check, "link", th_get_text(hook, "link"));
        if (!g_hash_table_add(ids, id))
            th_check_fail(check, "url",
                          "is that of an earlier webhook; list all of its games and events there");
        if (plain != (json_object_get(hook, "secret") != NULL))
            th_check_fail(check, "secret",
                          plain ? "is missing; add a long random text, to sign the messages with"
                                : "is only for the format \"json\"");
        th_check_leave(check);
    }
}

static bool lists(const json_t *list, const char *word)
{
    for (size_t i = 0; word && i < json_array_size(list); i++) {
        if (strcmp(json_string_value(json_array_get(list, i)), word) == 0)
            return true;
    }
    return false;
}

bool th_webhook_wants(const json_t *hook, const char *event, const char *game, const char *entry,
                      bool is_private)
{
    const json_t *games = json_object_get(hook, "games");
    const json_t *named = json_object_get(hook, "events");

    return (named ? lists(named, event) : th_word_index(event, events) < USUAL_EVENTS) &&
           (games ? lists(games, game) || lists(games, entry) : !is_private);
}
