/* What many methods' stages have in common. */
#include "base/duration.h"
#include "base/json.h"
#include "base/text.h"
#include "rpc/session.h"
#include "store/lobby.h"

bool th_call_fail(th_call *call, th_reason reason, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    th_failv(&call->step.error, reason, format, args);
    va_end(args);
    return false;
}

bool th_call_forbid(th_call *call, const char *cause, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    th_failv(&call->step.error, TH_FORBIDDEN, format, args);
    va_end(args);
    return th_error_set_cause(&call->step.error, cause);
}

bool th_call_fail_for_now(th_call *call, int64_t wait_ms, const char *what, const char *limit)
{
    g_autofree char *wait =
        wait_ms > 10 * TH_MINUTE_MS
            ? th_duration_format((wait_ms + TH_MINUTE_MS - 1) / TH_MINUTE_MS * TH_MINUTE_MS)
            : g_strdup_printf("%.1f s", (double)(wait_ms + 49) / 1000);

    th_call_fail(call, TH_RATE_LIMITED, "Too many %s; try again in %s.", what, wait);
    call->step.error.detail = wait_ms;
    call->limit = limit;
    return false;
}

bool th_reply(th_call *call, json_t *result)
{
    if (result)
        th_json_append(call->result, result);
    json_decref(result);
    return result != NULL;
}

bool th_reply_state(th_call *call, int seat)
{
    th_instance_write_state(call->instance, &call->step, seat, call->who->player, call->result);
    return true;
}

bool th_reply_shown(th_call *call)
{
    return th_reply_shown_with(call, NULL);
}

bool th_reply_shown_with(th_call *call, json_t *more)
{
    const th_game *game = th_call_game(call);
    const th_record *record = th_call_record(call);
    json_t *waiting = json_array();

    for (int number = 1; game && number <= th_seat_count(game); number++) {
        const th_seat *seat = &th_game_roster(game)->seats[number];
        if (th_seat_is_pending(seat))
            json_array_append_new(waiting, json_string(seat->name));
    }

    json_t *members = json_pack("{so ss? ss?}", "waiting_for", waiting, "fault", record->fault,
                                "entry", record->entry);
    json_object_update(members, more);
    th_instance_describe(call->instance, members, call->result);
    return true;
}

int64_t th_call_integer(const th_call *call, const char *name, int64_t fallback)
{
    return json_object_get(call->params, name) ? th_get_integer(call->params, name) : fallback;
}

const char *th_call_author(const th_call *call)
{
    return call->who->name ? call->who->name : "admin";
}

void th_call_log_deed(const th_call *call, const char *deed, const char *object)
{
    const th_logger *log = call->batch ? &call->batch->log : &call->server->log;
    const th_identity *who = call->who;
    const char *role = who->admin || !who->address ? "admin" : "moderator";

    if (who->name)
        th_log(log, TH_INFO, "the %s %s %s %s", role, who->name, deed, object);
    else
        th_log(log, TH_INFO, "an admin %s %s", deed, object);
}

const th_record *th_call_record(const th_call *call)
{
    return th_instance_record(call->instance);
}

th_game *th_call_game(const th_call *call)
{
    return th_instance_game(call->instance);
}

bool th_call_submit(th_call *call, th_input input)
{
    return th_instance_submit(call->instance, input, &call->step.error);
}

bool th_call_is_host(const th_call *call)
{
    const th_identity *who = call->who;

    return who->admin || (who->player && who->player == th_game_host(th_call_game(call)));
}

bool th_call_is_unrated(th_call *call, const char *what)
{
    return !th_game_is_rated(th_call_game(call)) ||
           th_call_fail(call, TH_FORBIDDEN, "A rated game has no %s.", what);
}

bool th_call_is_owner(th_call *call)
{
    const th_seat *seat = th_roster_seat(th_game_roster(th_call_game(call)), call->seat);

    return !seat || seat->player == call->who->player ||
           th_call_fail(call, TH_FORBIDDEN, "A stand-in cannot do that.");
}

bool th_call_read_extension(th_call *call, th_input *input)
{
    const char *by = th_get_text(call->params, "by");

    return (by && th_duration_parse(by, &input->ms, &input->on) && input->ms > 0) ||
           th_call_fail(call, TH_INVALID_PARAMS,
                        "The time to extend by must be a duration such as 90s or 1h30m, of up "
                        "to ten years.");
}

th_db *th_call_begin_read(th_call *call)
{
    return call->db ? call->db : th_batch_begin_read(call->batch);
}

bool th_call_end_read(th_call *call, th_db *db)
{
    return call->db || th_batch_end_read(call->batch, db);
}

bool th_call_find_player(th_call *call, const char *name)
{
    th_db *db = th_call_begin_read(call);

    th_player_clear(&call->player);

    bool found = th_db_player_by_name(db, name, call->now.wall_ms, &call->player);
    return th_call_end_read(call, db) && found;
}

bool th_call_find_typed_player(th_call *call, const char *typed)
{
    g_autofree char *name = th_name_clean(typed, &call->step.error);

    return (name && th_call_find_player(call, name)) ||
           th_call_fail(call, TH_NOT_FOUND,
                        "There is no player \"%.64s\"; they must have signed in once.", typed);
}

bool th_call_find_named_player(th_call *call)
{
    return !th_get_text(call->params, "player") ||
           th_call_find_typed_player(call, th_get_text(call->params, "player"));
}

bool th_call_read_caller(th_call *call)
{
    th_db *db = th_call_begin_read(call);

    th_player_clear(&call->player);

    bool found = th_db_player_by_id(db, call->who->player, &call->player);
    return (th_call_end_read(call, db) && found) ||
           th_call_fail(call, TH_UNAUTHENTICATED, "Your name is no longer yours; sign in again.");
}

bool th_call_may_speak(th_call *call)
{
    if (!call->who->player)
        return true;
    if (!th_call_read_caller(call))
        return false;

    int64_t left_ms = call->player.muted_until_ms - call->now.wall_ms;
    g_autofree char *left =
        left_ms > 0 ? th_duration_format((left_ms / TH_MINUTE_MS + 1) * TH_MINUTE_MS) : NULL;
    return !left || th_call_fail(call, TH_FORBIDDEN,
                                 "A moderator has muted you; that ends within %s.", left);
}

bool th_call_may_address(th_call *call, int64_t player, const char *name)
{
    th_db *db = th_call_begin_read(call);
    bool is_blocked = th_db_has_blocked(db, player, call->who->player);

    return (th_call_end_read(call, db) && !is_blocked) ||
           th_call_fail(call, TH_FORBIDDEN, "%s takes no messages or invitations from you.", name);
}

bool th_call_may_seat(th_call *call, const json_t *entry, const th_player *player)
{
    if (player->banned)
        return th_call_fail(call, TH_FORBIDDEN, "%s is banned.", player->name);
    return !th_get_boolean(entry, "rated") || player->password ||
           th_call_forbid(call, "account_needed",
                          "A rated game is for accounts, and %s is a guest.", player->name);
}
