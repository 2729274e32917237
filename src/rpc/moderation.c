/* Reports, and what moderators and admins do about them. */
#include "store/moderation.h"

#include "base/duration.h"
#include "base/text.h"
#include "rpc/session.h"
#include "runtime/erase.h"

#define MAX_OPEN_REPORTS 20
#define PAGE 100

static bool log_report(th_call *call)
{
    th_log(&call->server->log, TH_INFO, "%s: %s reported a line", call->id, call->who->name);
    return true;
}

static bool store_report(th_call *call)
{
    json_auto_t *line = json_loads(call->text, 0, NULL);

    if (th_db_count_reports_by(call->db, call->who->player) >= MAX_OPEN_REPORTS)
        return th_call_fail(call, TH_TOO_LARGE,
                            "You have %d reports that no moderator has read yet.",
                            MAX_OPEN_REPORTS);

    int64_t seq = th_get_integer(line, "seq");
    th_report report = {0,
                        call->number,
                        call->id,
                        seq,
                        call->who->player,
                        th_db_find_author(call->db, call->number, seq, th_get_text(line, "name")),
                        call->now.wall_ms,
                        th_get_text(call->params, "reason"),
                        call->text};
    if (!th_db_add_report(call->db, &report))
        return th_call_fail(call, TH_CONFLICT, "You have reported that line already.");
    return th_call_then(call, TH_ON_LOOP, log_report);
}

static bool take_line(int64_t seq, const char *body, bool visible, void *context)
{
    th_call *call = context;
    json_auto_t *event = json_loads(body, 0, NULL);
    bool is_chat = g_strcmp0(th_get_text(event, "type"), "chat") == 0 &&
                   th_get_text(event, "name") &&
                   json_string_length(json_object_get(event, "text")) > 0;

    if (visible && is_chat && seq == th_get_integer(call->params, "seq"))
        call->text = g_strdup(body);
    return false;
}

/* Leaves the line that "seq" names in the call's text, and its game's key in the number. */
static bool find_line(th_call *call)
{
    th_db *db = th_call_begin_read(call);

    th_db_read_events(db, call->key, th_get_integer(call->params, "seq") - 1, call->seat, take_line,
                      call);
    th_call_end_read(call, db);
    call->number = call->key;
    return call->text ||
           th_call_fail(call, TH_NOT_FOUND, "You can see no line of chat with that seq.");
}

/* The report keeps the line, since its game may be deleted. */
static bool report(th_call *call)
{
    const char *reason = th_get_text(call->params, "reason");

    if (reason && !th_text_is_plain(reason))
        return th_fail_parameter(&call->step.error, "reason",
                                 "must be one line, without control characters.");
    return find_line(call) && th_call_then(call, TH_IN_COMMIT, store_report);
}

static bool store_block(th_call *call)
{
    json_auto_t *line = json_loads(call->text, 0, NULL);
    int64_t author = th_db_find_author(call->db, call->number, th_get_integer(line, "seq"),
                                       th_get_text(line, "name"));

    th_player_clear(&call->player);
    if (!th_db_player_by_id(call->db, author, &call->player))
        return th_call_fail(call, TH_NOT_FOUND, "Whoever wrote that line is gone.");
    return th_call_block(call, true) &&
           th_reply(call, json_pack("{ss}", "player", call->player.name));
}

static bool block_author(th_call *call)
{
    return find_line(call) && th_call_then(call, TH_IN_COMMIT, store_block);
}

static void add_report(const th_report *r, void *list)
{
    json_array_append_new(list, json_pack("{sI ss ss? ss? sI ss? so?}", "report", (json_int_t)r->id,
                                          "game", r->game, "by", r->reporter_name, "author",
                                          r->author_name, "at", (json_int_t)r->at_ms, "reason",
                                          r->reason, "line", json_loads(r->line, 0, NULL)));
}

static bool list_reports(th_call *call)
{
    json_t *reports = json_array();
    th_db *db = th_call_begin_read(call);

    th_db_list_reports(db, th_get_integer(call->params, "after"), PAGE, add_report, reports);
    th_call_end_read(call, db);
    return th_reply(call, json_pack("{so sO?}", "reports", reports, "next",
                                    json_object_get(json_array_get(reports, PAGE - 1), "report")));
}

/* The call's text is the deed, and its player's name the object. */
static bool log_deed(th_call *call)
{
    th_call_log_deed(call, call->text, call->player.name);
    return true;
}

/* Takes both. */
static bool then_log(th_call *call, char *deed, char *object)
{
    g_free(call->text);
    g_free(call->player.name);
    call->text = deed;
    call->player.name = object;
    return th_call_then(call, TH_ON_LOOP, log_deed);
}

static bool dismiss(th_call *call)
{
    int64_t id = th_get_integer(call->params, "report");

    if (!th_db_dismiss_report(call->db, id))
        return th_call_fail(call, TH_NOT_FOUND, "There is no such report.");
    return then_log(call, g_strdup("dismissed report"), g_strdup_printf("%" G_GINT64_FORMAT, id));
}

/* Leaves the report's numbers in the call's json. */
static void take_report(const th_report *r, void *context)
{
    th_call *call = context;

    call->json =
        json_pack("{sI ss* sI sI sI}", "report", (json_int_t)r->id, "game", r->game, "key",
                  (json_int_t)r->key, "seq", (json_int_t)r->seq, "author", (json_int_t)r->author);
}

static bool find_report(th_call *call, int64_t id)
{
    th_db *db = th_call_begin_read(call);

    g_clear_pointer(&call->json, json_decref);
    th_db_get_report(db, id, take_report, call);
    return (th_call_end_read(call, db) && call->json) ||
           th_call_fail(call, TH_NOT_FOUND, "There is no such report.");
}

/* The call's json has the line's game and seq. */
static bool redact_in_game(th_call *call)
{
    if (!th_erase_line(call->instance, th_get_integer(call->json, "seq"), &call->step.error))
        return false;
    th_call_log_deed(call, "redacted a line of", call->id);
    return true;
}

/* Once its game is deleted, a line is left only in its reports. */
static bool redact_in_reports(th_call *call)
{
    int64_t id = th_get_integer(call->json, "report");

    th_db_dismiss_report(call->db, id);
    return then_log(call, g_strdup("redacted the line of report"),
                    g_strdup_printf("%" G_GINT64_FORMAT, id));
}

/* A deleted game's id may be another's by now, so its reports come first. */
static bool redact(th_call *call)
{
    const char *game = th_get_text(call->params, "game");
    int64_t seq = th_get_integer(call->params, "seq");
    int64_t report = th_get_integer(call->params, "report");

    if (report ? game || seq : !game || !seq)
        return th_call_fail(call, TH_INVALID_PARAMS,
                            "Give either \"report\", or \"game\" and \"seq\".");
    if (!report) {
        th_db *db = th_call_begin_read(call);
        report = th_db_find_orphaned_report(db, game, seq);
        th_call_end_read(call, db);
    }
    if (!report)
        call->json = json_incref(call->params);
    else if (!find_report(call, report))
        return false;
    call->id = th_get_text(call->json, "game");
    call->key = th_get_integer(call->json, "key");
    return call->id ? th_call_then(call, TH_IN_GAME, redact_in_game)
                    : th_call_then(call, TH_IN_COMMIT, redact_in_reports);
}

/* Fills the call's player with the one that it names, or with the author of its report. */
static bool find_speaker(th_call *call)
{
    int64_t report = th_get_integer(call->params, "report");

    if (!report == !th_get_text(call->params, "player"))
        return th_call_fail(call, TH_INVALID_PARAMS, "Give either \"player\" or \"report\".");
    if (!report)
        return th_call_find_named_player(call);
    th_player_clear(&call->player);
    return find_report(call, report) &&
           (th_db_player_by_id(call->db, th_get_integer(call->json, "author"), &call->player) ||
            th_call_fail(call, TH_NOT_FOUND, "Whoever wrote that line is gone."));
}

static bool mute(th_call *call)
{
    int64_t ms;
    bool in_days;

    if (!th_duration_parse(th_get_text(call->params, "for"), &ms, &in_days))
        return th_fail_parameter(&call->step.error, "for",
                                 "must be a duration such as 2h or 3d, or 0 to lift it.");
    if (!find_speaker(call))
        return false;
    if (call->who->address && !call->who->admin && (call->player.admin || call->player.moderator))
        return th_call_fail(call, TH_FORBIDDEN,
                            "Only an admin can mute or unmute a moderator or an admin.");
    call->player.muted_until_ms = ms ? call->now.wall_ms + ms : 0;
    th_db_put_player(call->db, &call->player);
    th_reply(call, th_describe_player(call, &call->player));

    g_autofree char *time = th_duration_format(ms);
    return then_log(call, g_strdup(ms ? "muted" : "unmuted"),
                    ms ? g_strdup_printf("%s for %s", call->player.name, time)
                       : g_strdup(call->player.name));
}

static bool list_address_bans(th_call *call)
{
    json_t *list = json_array();
    th_db *db = th_call_begin_read(call);

    th_db_list_address_bans(db, th_list_name, list);
    th_call_end_read(call, db);
    return th_reply(call, json_pack("{so}", "addresses", list));
}

static bool apply_address_ban(th_call *call)
{
    bool on = th_get_boolean(call->params, "on");

    th_call_log_deed(call, on ? "banned the address" : "unbanned the address", call->text);
    if (on)
        th_server_sign_out_network(call->server, call->text);
    return true;
}

static bool ban_address(th_call *call)
{
    th_network network;
    bool on = th_get_boolean(call->params, "on");

    g_free(call->text);
    call->text = th_network_read_group(th_get_text(call->params, "address"), &network);
    if (!call->text)
        return th_fail_parameter(&call->step.error, "address",
                                 "must be an IP address, or a network such as 192.0.2.0/24.");
    if (!th_db_set_address_ban(call->db, call->text, &network, on, call->now.wall_ms))
        return th_call_fail(call, TH_NOT_FOUND,
                            "The list of bans has no %s; a network's ban is lifted as a whole.",
                            call->text);
    if (on)
        th_call_announce_address_ban(call, call->text);
    return list_address_bans(call) && th_call_then(call, TH_ON_LOOP, apply_address_ban);
}

static bool announce(th_call *call)
{
    g_autofree char *text = th_line_clean(th_get_text(call->params, "text"), &call->step.error);

    if (!text)
        return false;
    th_call_log_deed(call, "told everybody:", text);
    th_call_tell(call, 0, "server.notice", json_pack("{ss}", "text", text));
    return true;
}

const th_method th_moderation_methods[] = {
    {"game.report", report, .target = TH_ANY_GAME, .shows = true,
     .params = {{"seq", TH_P_INTEGER, false, 1}, {"reason", .optional = true, .max = 500}},
     .summary = "Shows a line of chat to the moderators."},
    {"game.block_author", block_author, .target = TH_ANY_GAME, .shows = true,
     .params = {{"seq", TH_P_INTEGER, false, 1}},
     .summary = "Blocks whoever wrote a line of chat."},
    {"moderation.reports", list_reports, TH_MODERATORS, .place = TH_ON_WORKER,
     .params = {{"after", TH_P_INTEGER, true}}, .summary = "A page of the open reports."},
    {"moderation.dismiss", dismiss, TH_MODERATORS, .place = TH_IN_COMMIT,
     .params = {{"report", TH_P_INTEGER}}, .summary = "Closes a report, and leaves its line."},
    {"moderation.redact", redact, TH_MODERATORS, .place = TH_ON_WORKER, .waits_for_disk = true,
     .params = {{"game", .optional = true},
                {"seq", TH_P_INTEGER, true, 1},
                {"report", TH_P_INTEGER, true, 1}},
     .summary = "Empties a line of chat, for good."},
    {"moderation.mute", mute, TH_MODERATORS, .place = TH_IN_COMMIT,
     .params = {{"for"}, {"player", .optional = true}, {"report", TH_P_INTEGER, true, 1}},
     .summary = "Keeps a player from chatting for a time."},
    {"admin.address_ban", ban_address, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"address", .max = 100}, {"on", TH_P_BOOLEAN}},
     .summary = "Bans an address or a network, or lifts that."},
    {"admin.address_bans", list_address_bans, TH_ADMINS, .place = TH_ON_WORKER,
     .summary = "The banned addresses."},
    {"admin.announce", announce, TH_ADMINS, .place = TH_ON_LOOP,
     .params = {{"text", .min = 1, .max = 1000}},
     .summary = "Tells everybody who is connected something."},
    {0},
};
