/* Reports, and what moderators and admins do about them. */
#include "accounts/players.h"
#include "base/duration.h"
#include "instance/history.h"
#include "methods/methods.h"

#define MAX_OPEN_REPORTS 20
#define PAGE 100

/* A line of chat that a call is about. */
typedef struct {
    int64_t report, key, seq, author;
    char *game; /* NULL if that has been deleted */
    char *body;
} line;

static void free_line(void *state)
{
    g_autofree line *l = state;

    g_free(l->game);
    g_free(l->body);
}

/* Makes the line that "seq" names the call's state. */
static bool find_line(th_call *call)
{
    line *l = th_call_keep(call, g_new0(line, 1), free_line);

    l->seq = th_get_integer(call->params, "seq");
    l->body =
        th_history_find_line(call->instance, &l->seq, call->seat, &l->author, th_call_error(call));
    return l->body != NULL;
}

static bool store_report(th_call *call)
{
    const line *l = call->state;

    if (th_db_count_reports_by(call->db, call->who->player) >= MAX_OPEN_REPORTS)
        return th_call_fail(call, TH_TOO_LARGE,
                            "You have %d reports that no moderator has read yet.",
                            MAX_OPEN_REPORTS);
    th_call_log(call, "%s: %s reported a line", call->id, call->who->name);
    return th_db_add_report(call->db, &(th_report){0, call->key, call->id, l->seq,
                                                   call->who->player, l->author, call->now.wall_ms,
                                                   th_get_text(call->params, "reason"), l->body}) ||
           th_call_fail(call, TH_CONFLICT, "You have reported that line already.");
}

/* The report keeps the line, since its game may be deleted. */
static bool report(th_call *call)
{
    const char *reason = th_get_text(call->params, "reason");

    if (reason && !th_text_is_plain(reason))
        return th_fail_parameter(th_call_error(call), "reason",
                                 "must be one line, without control characters.");
    return find_line(call) && th_call_then(call, TH_IN_COMMIT, store_report);
}

static bool store_block(th_call *call)
{
    g_auto(th_player) author = {0};

    if (!th_db_player_by_id(call->db, ((const line *)call->state)->author, &author))
        return th_call_fail(call, TH_NOT_FOUND, "Whoever wrote that line is gone.");
    return th_call_block(call, author.id, true) &&
           th_reply(call, json_pack("{ss}", "player", author.name));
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

    th_db_list_reports(call->db, th_get_integer(call->params, "after"), PAGE, add_report, reports);
    return th_reply(call, json_pack("{so sO?}", "reports", reports, "next",
                                    json_object_get(json_array_get(reports, PAGE - 1), "report")));
}

static bool dismiss(th_call *call)
{
    int64_t id = th_get_integer(call->params, "report");

    th_call_log_staff(call, "dismissed report %" G_GINT64_FORMAT, id);
    return th_db_dismiss_report(call->db, id) ||
           th_call_fail(call, TH_NOT_FOUND, "There is no such report.");
}

static void take_report(const th_report *r, void *context)
{
    *(line *)context = (line){r->id, r->key, r->seq, r->author, g_strdup(r->game)};
}

/* Makes its line the call's state. */
static const line *find_report(th_call *call, int64_t id)
{
    line *l = th_call_keep(call, g_new0(line, 1), free_line);

    th_db_get_report(call->db, id, take_report, l);
    if (!l->report)
        th_call_fail(call, TH_NOT_FOUND, "There is no such report.");
    return l->report ? l : NULL;
}

static bool redact_in_game(th_call *call)
{
    th_call_log_staff(call, "redacted a line of %s", call->id);
    return th_history_redact(call->instance, ((const line *)call->state)->seq, call->seat,
                             th_call_error(call));
}

/* Once its game is deleted, a line is left only in its reports. */
static bool redact_in_reports(th_call *call)
{
    int64_t id = ((const line *)call->state)->report;

    th_db_dismiss_report(call->db, id);
    th_call_log_staff(call, "redacted the line of report %" G_GINT64_FORMAT, id);
    return true;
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
    report = report ? report : th_db_find_orphaned_report(call->db, game, seq);
    const line *l =
        report ? find_report(call, report)
               : th_call_keep(call,
                              g_memdup2(&(line){.seq = seq, .game = g_strdup(game)}, sizeof(line)),
                              free_line);
    if (!l)
        return false;
    call->id = l->game;
    call->key = l->key;
    return l->game ? th_call_then(call, TH_IN_GAME, redact_in_game)
                   : th_call_then(call, TH_IN_COMMIT, redact_in_reports);
}

/* The player whom the call names, or the author of its report. */
static bool find_speaker(th_call *call, th_player *player)
{
    const char *name = th_get_text(call->params, "player");
    int64_t report = th_get_integer(call->params, "report");

    if (!report == !name)
        return th_call_fail(call, TH_INVALID_PARAMS, "Give either \"player\" or \"report\".");
    if (name)
        return th_players_find(call->db, name, call->now.wall_ms, player, th_call_error(call));
    const line *l = find_report(call, report);
    return l && (th_db_player_by_id(call->db, l->author, player) ||
                 th_call_fail(call, TH_NOT_FOUND, "Whoever wrote that line is gone."));
}

static bool mute(th_call *call)
{
    g_auto(th_player) player = {0};
    int64_t ms;

    if (!th_duration_parse(th_get_text(call->params, "for"), &ms, NULL))
        return th_fail_parameter(th_call_error(call), "for",
                                 "must be a duration such as 2h or 3d, or 0 to lift it.");
    if (!find_speaker(call, &player))
        return false;
    if (call->who->address && !call->who->admin && (player.admin || player.moderator))
        return th_call_fail(call, TH_FORBIDDEN,
                            "Only an admin can mute or unmute a moderator or an admin.");
    player.muted_until_ms = ms ? call->now.wall_ms + ms : 0;
    th_db_put_player(call->db, &player);
    g_autofree char *time = th_duration_format(ms);
    th_call_log_staff(call, "%s %s%s%s", ms ? "muted" : "unmuted", player.name, ms ? " for " : "",
                      ms ? time : "");
    return th_reply(call, th_player_describe(&player, call->now.wall_ms));
}

static bool list_address_bans(th_call *call)
{
    json_t *list = json_array();

    th_db_list_address_bans(call->db, th_list_name, list);
    return th_reply(call, json_pack("{so}", "addresses", list));
}

static bool ban_address(th_call *call)
{
    th_network network;
    bool on = th_get_boolean(call->params, "on");
    g_autofree char *name = th_network_read_group(th_get_text(call->params, "address"), &network);

    if (!name)
        return th_fail_parameter(th_call_error(call), "address",
                                 "must be an IP address, or a network such as 192.0.2.0/24.");
    if (!th_db_set_address_ban(call->db, name, &network, on, call->now.wall_ms))
        return th_call_fail(call, TH_NOT_FOUND,
                            "The list of bans has no %s; a network's ban is lifted as a whole.",
                            name);
    if (on)
        th_call_sign_out_network(call, name);
    th_call_log_staff(call, "%s the address %s", on ? "banned" : "unbanned", name);
    return list_address_bans(call);
}

static bool announce(th_call *call)
{
    g_autofree char *text = th_line_clean(th_get_text(call->params, "text"), th_call_error(call));

    if (!text)
        return false;
    th_call_log_staff(call, "told everybody: %s", text);
    th_call_tell(call, 0, "server.notice", json_pack("{ss}", "text", text));
    return true;
}

const th_method th_moderation_methods[] = {
    {"game.block_author", block_author, .target = TH_ANY_GAME, .shows = true,
     .waits_for_disk = true, .params = {{"seq", TH_P_INTEGER, false, 1}},
     .summary = "Blocks whoever wrote a line of chat."},
    {"game.report", report, .target = TH_ANY_GAME, .shows = true, .waits_for_disk = true,
     .params = {{"seq", TH_P_INTEGER, false, 1}, {"reason", .optional = true, .max = 500}},
     .summary = "Shows a line of chat to the moderators."},
    {"moderation.reports", list_reports, TH_MODERATORS, .place = TH_IN_READ,
     .params = {{"after", TH_P_INTEGER, true}}, .summary = "A page of the open reports."},
    {"moderation.dismiss", dismiss, TH_MODERATORS, .place = TH_IN_COMMIT,
     .params = {{"report", TH_P_INTEGER}}, .summary = "Closes a report, and leaves its line."},
    {"moderation.redact", redact, TH_MODERATORS, .place = TH_IN_READ, .waits_for_disk = true,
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
    {"admin.address_bans", list_address_bans, TH_ADMINS, .place = TH_IN_READ,
     .summary = "The banned addresses."},
    {"admin.announce", announce, TH_ADMINS, .place = TH_ON_LOOP,
     .params = {{"text", .min = 1, .max = 1000}},
     .summary = "Tells everybody who is connected something."},
    {0},
};
