/* A player's own account: seeing it, blocking others, taking a copy, and deleting it. */
#include "base/text.h"
#include "protocol/state.h"
#include "rpc/session.h"
#include "store/lobby.h"
#include "store/moderation.h"

#define MAX_BLOCKS 1000

/* A page of an export ends once it has so many results, or has gone through so many events. */
#define RESULTS_PER_PAGE 200
#define EVENTS_PER_PAGE 5000

void th_list_name(const char *name, const char *body G_GNUC_UNUSED, void *names)
{
    json_array_append_new(names, json_string(name));
}

static void add_sign_in(const th_sign_in *s, void *list)
{
    json_array_append_new(list, json_pack("{ss ss sI sI sI}", "address", s->address, "way", s->way,
                                          "first", (json_int_t)s->first_ms, "last",
                                          (json_int_t)s->last_ms, "count", (json_int_t)s->count));
}

json_t *th_call_describe_account(th_call *call)
{
    const th_player *player = &call->player;
    json_t *account = th_describe_player(call, player);
    json_t *blocked = json_array();
    json_t *sign_ins = json_array();
    th_db *db = th_call_begin_read(call);

    th_db_list_blocked(db, player->id, th_list_name, blocked);
    th_db_list_sign_ins(db, player->id,
                        call->now.wall_ms - call->config->accounts.keep_addresses_ms, add_sign_in,
                        sign_ins);
    th_call_end_read(call, db);
    json_object_update_new(account, json_pack("{ss? so? so so}", "email", player->email, "mail",
                                              player->email ? th_describe_mail(player) : NULL,
                                              "blocked", blocked, "sign_ins", sign_ins));
    return account;
}

static bool show(th_call *call)
{
    return th_call_read_caller(call) && th_reply(call, th_call_describe_account(call));
}

static bool await_updates(th_call *call)
{
    th_call_await_updates(call);
    return true;
}

bool th_call_block(th_call *call, bool on)
{
    json_auto_t *blocked = json_array();

    if (call->player.id == call->who->player)
        return th_call_fail(call, TH_INVALID_PARAMS, "You cannot block yourself.");
    th_db_list_blocked(call->db, call->who->player, th_list_name, blocked);
    if (on && json_array_size(blocked) >= MAX_BLOCKS)
        return th_call_fail(call, TH_TOO_LARGE, "You can block at most %d players.", MAX_BLOCKS);
    th_db_set_block(call->db, call->who->player, call->player.id, on);
    if (!on)
        return true;
    th_db_add_block_updates(call->db, call->who->player, call->player.id);
    return th_call_then(call, TH_ON_LOOP, await_updates);
}

static bool block(th_call *call)
{
    return th_call_find_named_player(call) &&
           th_call_block(call, th_get_boolean(call->params, "on"));
}

/* An export has the results from the newest back, and then the chat game by game. Its place is
 * "r" and a result's number, or "g", a game's key, a dot and a seq. */
typedef struct {
    json_t *results, *chat;
    int64_t key, last;
    int scanned;
    json_t *names;
    const char *game;
    bool is_full;
} export_page;

static bool export_result(const th_stored_result *result, void *context)
{
    export_page *page = context;

    page->is_full = json_array_size(page->results) == RESULTS_PER_PAGE;
    if (!page->is_full) {
        json_array_append_new(page->results, th_listed_result(result));
        page->last = result->number;
    }
    return !page->is_full;
}

static bool export_line(int64_t seq, const char *body, bool visible G_GNUC_UNUSED, void *context)
{
    export_page *page = context;
    json_auto_t *event =
        g_str_has_prefix(body, "{\"type\":\"chat\"") ? json_loads(body, 0, NULL) : NULL;

    for (size_t i = 0; event && i < json_array_size(page->names); i++) {
        if (json_equal(json_array_get(page->names, i), json_object_get(event, "name")) &&
            json_object_set_new(event, "game", json_string(page->game)) == 0)
            json_array_append(page->chat, event);
    }
    page->last = seq;
    page->scanned += event ? 5 : 1;
    page->is_full = page->scanned >= EVENTS_PER_PAGE;
    return !page->is_full;
}

static void export_chat(th_db *db, int64_t player, export_page *page)
{
    while (page->key && !page->is_full) {
        g_auto(th_record) record = {0};
        json_auto_t *names = page->names = json_array();
        th_db_list_mentions(db, player, page->key, th_list_name, names);
        page->game = th_db_get_game(db, page->key, &record) ? record.id : NULL;
        if (page->game && json_array_size(names) > 0)
            th_db_read_events(db, page->key, page->last, 0, export_line, page);
        if (page->is_full)
            return;
        page->key = th_db_next_mention(db, player, page->key);
        page->last = 0;
        page->is_full = page->key && (page->scanned += 50) >= EVENTS_PER_PAGE;
    }
}

static bool export_page_of(th_call *call)
{
    const char *after = th_get_text(call->params, "after");
    char *rest = "";
    int64_t number = after ? g_ascii_strtoll(after + 1, &rest, 10) : INT64_MAX;
    export_page page = {json_array(), json_array()};
    json_t *account = th_call_describe_account(call);
    json_t *standings = th_call_list_standings(call);
    th_db *db = th_call_begin_read(call);

    if (!after || *after == 'r')
        th_db_list_results(db, call->player.id, false, number, export_result, &page);
    if (!page.is_full) {
        bool resumes = after && *after == 'g';
        page.key = resumes ? number : th_db_next_mention(db, call->player.id, 0);
        page.last = resumes && *rest ? g_ascii_strtoll(rest + 1, NULL, 10) : 0;
        export_chat(db, call->player.id, &page);
    }
    th_call_end_read(call, db);

    g_autofree char *next =
        page.key ? g_strdup_printf("g%" G_GINT64_FORMAT ".%" G_GINT64_FORMAT, page.key, page.last)
                 : g_strdup_printf("r%" G_GINT64_FORMAT, page.last);
    return th_reply(call, json_pack("{so so so so ss?}", "account", account, "standings", standings,
                                    "results", page.results, "chat", page.chat, "next",
                                    page.is_full ? next : NULL));
}

bool th_call_export_player(th_call *call)
{
    return th_call_then_scored(call, export_page_of);
}

static bool export_own(th_call *call)
{
    return th_call_read_caller(call) && th_call_export_player(call);
}

static bool end_sessions(th_call *call)
{
    if (call->method->access == TH_ADMINS)
        th_call_log_deed(call, "deleted", call->player.name);
    else
        th_log(&call->server->log, TH_INFO, "%s deleted their account", call->player.name);
    if (call->who->player == call->player.id)
        th_session_sign_in(call->session, NULL, NULL);
    th_server_sign_out(call->server, call->player.id, NULL, TH_ENDED_BY_DELETION);
    th_call_await_updates(call);
    return true;
}

bool th_call_delete_player(th_call *call)
{
    th_db_delete_player(call->db, call->player.id);
    th_db_add_updates(call->db, call->player.id, TH_UPDATE_DELETION);
    th_call_announce_sign_out(call, call->player.id, NULL, TH_ENDED_BY_DELETION);
    return th_call_then(call, TH_ON_LOOP, end_sessions);
}

static bool delete_own(th_call *call)
{
    if (!th_call_read_caller(call))
        return false;
    if (!call->player.password)
        return th_call_then(call, TH_IN_COMMIT, th_call_delete_player);
    return th_get_text(call->params, "password")
               ? th_call_prove_password(call, th_call_delete_player)
               : th_fail_parameter(&call->step.error, "password",
                                   "is missing: an account needs it.");
}

const th_method th_profile_methods[] = {
    {"account.show", show, .place = TH_ON_WORKER,
     .summary = "One's address, choices of mail, blocks and recent sign-ins."},
    {"account.export", export_own, .place = TH_ON_WORKER,
     .params = {{"after", .optional = true, .min = 2, .max = 64}},
     .summary = "A page of all that the server has about oneself."},
    {"account.delete", delete_own, .place = TH_ON_WORKER,
     .params = {{"password", .optional = true, .max = TH_MAX_PASSWORD}},
     .summary = "Deletes one's account, name and chat, for good."},
    {"player.block", block, .place = TH_IN_COMMIT, .params = {{"player"}, {"on", TH_P_BOOLEAN}},
     .summary = "Keeps a player from being paired with oneself, or addressing one."},
    {0},
};
