/* Saving and loading games. */
#include "host/saves.h"

#include "base/text.h"
#include "rpc/internal.h"

#include <string.h>

#define MAX_SAVES_PER_GAME 20

static bool check_name(th_call *call)
{
    return th_is_id(th_get_text(call->params, "name")) ||
           th_fail(&call->error, TH_INVALID_PARAMS, "A save's \"name\" is " TH_ID_RULE ".");
}

static int64_t owner_of(const th_call *call)
{
    return call->bookmark.method->access == TH_ADMINS ? 0 : -th_room_record(call->room)->key;
}

static bool export_then(th_call *call, th_step *next)
{
    th_answer answer = {.text = call->result};

    call->bookmark = (th_bookmark){call->bookmark.method, next, next != NULL};
    if (th_save_export(call->room, &answer))
        return !next || next(call);
    call->error = answer.error;
    return false;
}

/* The result so far is the export. */
static bool keep_export(th_call *call)
{
    const char *name = th_get_text(call->params, "name");
    const th_record *record = th_room_record(call->room);

    th_save_keep(call->room, owner_of(call), name, call->result->str);
    g_string_truncate(call->result, 0);
    return th_reply(call, json_pack("{ss ss sI}", "name", name, "game", record->id, "turn",
                                    (json_int_t)record->progress.turn));
}

static bool save(th_call *call)
{
    return check_name(call) && export_then(call, keep_export);
}

static bool list(th_call *call)
{
    return th_reply(call, json_pack("{so}", "saves", th_save_list(call->server->host, 0)));
}

static bool export_game(th_call *call)
{
    return export_then(call, NULL);
}

/* The result so far is the name of the save that has the position before, if any. */
static bool reply_loaded(th_call *call)
{
    json_t *replaced = json_loads(call->result->str, JSON_DECODE_ANY, NULL);

    th_room_describe(call->room, json_pack("{so?}", "replaced", replaced),
                     g_string_truncate(call->result, 0));
    return true;
}

static bool import_document(th_call *call, json_t *document)
{
    call->room = th_save_import(call->server->host, document, th_get_text(call->params, "as"),
                                th_call_author(call), &call->error);
    return call->room && reply_loaded(call);
}

static bool import_game(th_call *call)
{
    return import_document(call, json_object_get(call->params, "save"));
}

/* A save goes back over the game that it came from, whose position is saved in turn. */
static bool load(th_call *call)
{
    th_host *host = call->server->host;
    json_auto_t *document =
        check_name(call) ? th_save_read(host, 0, th_get_text(call->params, "name"), &call->error)
                         : NULL;
    const char *as = th_get_text(call->params, "as");
    const char *own = th_get_text(document, "game");

    if (!document)
        return false;
    th_room *room =
        own && (!as || strcmp(as, own) == 0) ? th_room_open(host, own, &call->error) : NULL;
    if (!room)
        return call->error.reason != TH_BUSY && import_document(call, document);
    g_autofree char *kept = g_strdup_printf("%.50s.before-load", own);
    call->bookmark = (th_bookmark){call->bookmark.method, reply_loaded, true};
    return th_save_restore(room, document, kept, false, th_call_author(call), &call->error);
}

static bool is_creator(th_call *call)
{
    return th_room_record(call->room)->creator == call->session->who.player ||
           th_fail(&call->error, TH_FORBIDDEN,
                   "Only the player who created this game can save and load it.");
}

static bool all_agree(th_call *call)
{
    const th_roster *roster = th_game_roster(th_room_game(call->room));

    for (int number = 1; number <= roster->player_seats; number++) {
        const th_seat *seat = th_roster_seat(roster, number);
        if (seat && number != call->seat && !th_seat_is_bot_played(seat) &&
            !(seat->flags & (TH_SEAT_AGREES | TH_SEAT_RESIGNED)))
            return th_fail(&call->error, TH_CONFLICT,
                           "%s has not agreed to saving and loading; they do so with game.agree.",
                           seat->name);
    }
    return true;
}

static bool agree(th_call *call)
{
    return th_call_submit(
        call,
        (th_input){TH_INPUT_AGREE, .seat = call->seat, .on = th_get_boolean(call->params, "on")},
        NULL);
}

static bool has_room_for(th_call *call, const char *name)
{
    json_auto_t *saves = th_save_list(call->server->host, owner_of(call));
    size_t others = 0;

    for (size_t i = 0; i < json_array_size(saves); i++)
        others += strcmp(th_get_text(json_array_get(saves, i), "name"), name) != 0;
    return others < MAX_SAVES_PER_GAME ||
           th_fail(&call->error, TH_CONFLICT,
                   "A game has at most %d saves; use one of their names again.",
                   MAX_SAVES_PER_GAME);
}

static bool save_own(th_call *call)
{
    if (!is_creator(call) || !check_name(call) || !all_agree(call) ||
        !has_room_for(call, th_get_text(call->params, "name")))
        return false;
    if (th_game_status(th_room_game(call->room)) != TH_RUNNING)
        return th_fail(&call->error, TH_CONFLICT, "Only a running game can be saved.");
    return export_then(call, keep_export);
}

static bool list_own(th_call *call)
{
    return is_creator(call) &&
           th_reply(call,
                    json_pack("{so}", "saves", th_save_list(call->server->host, owner_of(call))));
}

static bool show_own(th_call *call)
{
    return th_reply_state(call, call->seat);
}

/* A player cannot resume a game, so it goes on at once, unless an admin had paused it. */
static bool load_own(th_call *call)
{
    if (!is_creator(call) || !check_name(call) || !all_agree(call))
        return false;
    json_auto_t *document = th_save_read(call->server->host, owner_of(call),
                                         th_get_text(call->params, "name"), &call->error);
    bool paused = th_game_clock(th_room_game(call->room))->paused;
    call->bookmark = (th_bookmark){call->bookmark.method, show_own, true};
    return document &&
           th_save_restore(call->room, document, NULL, !paused, th_call_author(call), &call->error);
}

const th_method th_save_methods[] = {
    {"game.agree", agree, .target = TH_LIVE_GAME, .params = {{"on", TH_P_BOOLEAN}}},
    {"game.save", save_own, .target = TH_LIVE_GAME, .params = {{"name"}}},
    {"game.saves", list_own, .target = TH_ANY_GAME},
    {"game.load", load_own, .target = TH_LIVE_GAME, .params = {{"name"}}},
    {"admin.save", save, TH_ADMINS, TH_LIVE_GAME, .params = {{"name"}}},
    {"admin.saves", list, TH_ADMINS},
    {"admin.load", load, TH_ADMINS, .params = {{"name"}, {"as", .optional = true}}},
    {"admin.export", export_game, TH_ADMINS, TH_LIVE_GAME},
    {"admin.import", import_game, TH_ADMINS,
     .params = {{"save", TH_P_OBJECT}, {"as", .optional = true}}},
    {0},
};
