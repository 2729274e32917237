/* An export has the results from the newest back, and then the chat game by game. Its place is "r"
 * and a result's number, or "g", a game's key, a dot and a seq. */
#include "accounts/export.h"

#include "protocol/state.h"
#include "store/chat.h"
#include "store/profiles.h"

#define RESULTS_PER_PAGE 200
#define LINES_PER_PAGE 1000

typedef struct {
    json_t *results, *chat;
    char *next;
} page;

static bool add_result(const th_stored_result *result, void *context)
{
    page *p = context;

    json_array_append_new(p->results, th_listed_result(result));
    if (json_array_size(p->results) == RESULTS_PER_PAGE)
        p->next = g_strdup_printf("r%" G_GINT64_FORMAT, result->number);
    return !p->next;
}

static void add_line(const th_chat_line *line, const char *game, void *context)
{
    page *p = context;
    json_t *event = json_loads(line->body, 0, NULL);

    json_object_set_new(event, "game", json_string(game));
    json_array_append_new(p->chat, event ? event : json_null());
    if (json_array_size(p->chat) == LINES_PER_PAGE)
        p->next = g_strdup_printf("g%" G_GINT64_FORMAT ".%" G_GINT64_FORMAT, line->key, line->seq);
}

static void add_profile(const char *preset, const char *body, void *profiles)
{
    json_array_append_new(profiles, json_pack("{ss so?}", "preset", preset, "profile",
                                              json_loads(body, JSON_DECODE_ANY, NULL)));
}

json_t *th_export_page(th_db *db, int64_t player, const char *after)
{
    char *rest = "";
    int64_t number = after ? g_ascii_strtoll(after + 1, &rest, 10) : INT64_MAX;
    page p = {json_array(), json_array()};
    th_chat_line last = {.author = player};
    json_t *profiles = json_array();

    if (!after)
        th_db_list_profiles(db, player, add_profile, profiles);
    if (after && *after == 'g')
        last = (th_chat_line){number, *rest ? g_ascii_strtoll(rest + 1, NULL, 10) : 0, player};
    else
        th_db_list_results(db, player, false, number, add_result, &p);
    if (!p.next)
        th_db_list_chat_by(db, &last, LINES_PER_PAGE, add_line, &p);
    g_autofree char *next = p.next;
    return json_pack("{so so so ss?}", "results", p.results, "chat", p.chat, "profiles", profiles,
                     "next", next);
}
