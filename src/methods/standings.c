/* The tables of presets, and players' results. */
#include "lobby/standings.h"
#include "base/buffer.h"
#include "lobby/reliability.h"
#include "methods/methods.h"
#include "protocol/state.h"
#include "store/standings.h"

#define DEFAULT_PAGE 100
#define DEFAULT_RESULTS 20
#define MAX_PAGE_BYTES (1 << 20)

/* A config's game, or a preset that is gone, has a table too. */
static bool list(th_call *call)
{
    const char *preset = th_get_text(call->params, "preset");
    int64_t skipped = th_get_integer(call->params, "after");
    th_standings_query query = {preset, (int)th_get_integer(call->params, "season"),
                                call->who->player, skipped,
                                (int)th_call_integer(call, "limit", DEFAULT_PAGE)};
    json_auto_t *page = th_standings_page(call->db, call->config, query, th_call_error(call));
    g_autofree char *entry = th_db_get_entry(call->db, preset, NULL);

    return page &&
           (json_array_size(json_object_get(page, "standings")) > 0 ||
            json_object_get(page, "seasons") || skipped > 0 || entry ||
            th_call_find_preset(call)) &&
           th_reply(call, json_incref(page));
}

typedef struct {
    GString *out;
    int64_t left;
    int64_t last, next;
} results_page;

static bool add_result(const th_stored_result *result, void *context)
{
    results_page *page = context;

    if (page->left-- == 0 || page->out->len > MAX_PAGE_BYTES) {
        page->next = page->last;
        return false;
    }
    json_auto_t *entry = th_listed_result(result);
    th_json_append(th_put(page->out, page->last ? "," : ""), entry ? entry : json_null());
    page->last = result->number;
    return true;
}

/* Ends the object that the call's result has begun with "results" and "next": the player's, or
 * those of the call's preset. */
static bool write_results(th_call *call, int64_t player, int64_t default_limit)
{
    results_page page = {th_put(call->result, "\"results\":["),
                         th_call_integer(call, "limit", default_limit), .next = TH_NEVER};
    const char *preset = th_get_text(call->params, "preset");
    int64_t before = th_call_integer(call, "after", INT64_MAX);

    if (preset)
        th_db_list_results_of_preset(call->db, preset, player, before, add_result, &page);
    else
        th_db_list_results(call->db, player, player != call->who->player, before, add_result,
                           &page);
    th_json_append_integer(th_put(page.out, "],\"next\":"), page.next);
    th_put(page.out, "}");
    return true;
}

static bool list_results(th_call *call)
{
    th_put(call->result, "{");
    return write_results(call, call->who->player, DEFAULT_PAGE);
}

static bool show_player(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!th_call_find_player(call, &player))
        return false;
    th_reliability r = th_reliability_of(call->db, player.id, call->now.wall_ms);
    json_auto_t *standings = th_standings_of_player(call->db, call->config, player.id, false);
    json_auto_t *head =
        json_pack("{ss so* sb sb sO so so si}", "player", player.name, "program",
                  player.is_program ? json_true() : NULL, "guest", th_player_is_guest(&player),
                  "yours", player.id == call->who->player, "standings", standings, "history",
                  th_standings_history(call->db, standings, player.id, call->now.wall_ms),
                  "reliability", r.is_known ? json_real((double)r.finished / r.games) : json_null(),
                  "recent_games", r.games);
    th_json_append_members(th_put(call->result, "{"), head);
    th_put(call->result, ",");
    return write_results(call, player.id, DEFAULT_RESULTS);
}

static bool list_ratings(th_call *call)
{
    int64_t key = th_db_find_game(call->db, th_get_text(call->params, "game"));

    return th_reply(call, json_pack("{so}", "ratings", th_standings_of_game(call->db, key)));
}

static bool void_result(th_call *call)
{
    const char *id = th_get_text(call->params, "game");
    int64_t number = th_db_void_result(call->db, id, th_get_integer(call->params, "number"));

    if (!number)
        return th_call_fail(call, TH_NOT_FOUND, "No game \"%.64s\" has such a result.", id);
    th_call_log_staff(call, "voided the result of %s", id);
    return th_reply(call, json_pack("{ss sI}", "game", id, "number", (json_int_t)number)) &&
           th_call_then(call, TH_ON_LOOP, th_call_wake_director);
}

static bool list_results_by_id(th_call *call)
{
    results_page page = {th_put(call->result, "{\"results\":["), TH_MAX_LISTED_RESULTS};

    th_db_list_results_by_id(call->db, th_get_text(call->params, "game"), add_result, &page);
    th_put(page.out, "]}");
    return true;
}

#define PAGE_OF_A_TABLE                                                                            \
    {                                                                                              \
        {"preset", .max = 256}, {"season", TH_P_INTEGER, true, 1, INT32_MAX},                      \
            {"after", TH_P_INTEGER, true, 0, INT32_MAX},                                           \
        {                                                                                          \
            "limit", TH_P_INTEGER, true, 1, 1000                                                   \
        }                                                                                          \
    }

const th_method th_standings_methods[] = {
    {"standings.list", list, .place = TH_IN_READ, .reads_standings = true,
     .params = PAGE_OF_A_TABLE, .summary = "A page of a preset's table, the best first."},
    {"admin.standings", list, TH_ADMINS, .place = TH_IN_READ, .reads_standings = true,
     .params = PAGE_OF_A_TABLE, .summary = "As standings.list."},
    {"game.results", list_results, .place = TH_IN_READ,
     .params = {{"after", TH_P_INTEGER, true}, {"limit", TH_P_INTEGER, true, 1, 1000}},
     .summary = "A page of one's own results."},
    {"standings.results", list_results, .place = TH_IN_READ,
     .params = {{"preset", .max = 256},
                {"after", TH_P_INTEGER, true},
                {"limit", TH_P_INTEGER, true, 1, 1000}},
     .summary = "A page of a preset's results."},
    {"game.ratings", list_ratings, .place = TH_IN_READ, .reads_standings = true,
     .params = {{"game", .max = 256}},
     .summary = "What a rated game has done to its players' ratings."},
    {"player.show", show_player, .place = TH_IN_READ, .reads_standings = true,
     .params = {{"player"}, {"after", TH_P_INTEGER, true}, {"limit", TH_P_INTEGER, true, 1, 100}},
     .summary = "A player's standings, and a page of their results."},
    {"admin.void", void_result, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"game", .max = 256}, {"number", TH_P_INTEGER, true, 1}},
     .summary = "Takes a result out of the standings."},
    {"admin.results", list_results_by_id, TH_ADMINS, .place = TH_IN_READ,
     .params = {{"game", .max = 256}}, .summary = "The results of the games that have had an id."},
    {0},
};
