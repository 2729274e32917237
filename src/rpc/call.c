/* Holds a request to what its method declares. */
#include "base/json.h"
#include "base/text.h"
#include "rpc/internal.h"

static const th_param game_param = {"game", TH_P_TEXT, .min = 1, .max = 256};

bool th_reply(th_call *call, json_t *result)
{
    th_json_append(call->result, result);
    json_decref(result);
    return true;
}

bool th_call_wait(th_call *call, int64_t wait_ms, const char *what)
{
    th_fail(&call->error, TH_RATE_LIMITED, "Too many %s; try again in %.1f s.", what,
            (double)(wait_ms + 49) / 1000);
    call->error.detail = wait_ms;
    return false;
}

int64_t th_call_integer(const th_call *call, const char *name, int64_t fallback)
{
    return json_object_get(call->params, name) ? th_get_integer(call->params, name) : fallback;
}

static bool is_within(const th_param *param, int64_t value)
{
    return value >= param->min && (param->max == 0 || value <= param->max);
}

static bool is_seat_list(const json_t *value)
{
    size_t index;
    json_t *item;

    json_array_foreach(value, index, item) {
        if (!json_is_integer(item))
            return false;
    }
    return json_array_size(value) > 0 && json_array_size(value) <= TH_MAX_SEATS;
}

static bool fits(const th_param *param, const json_t *value)
{
    switch (param->type) {
    case TH_P_TEXT:
        return json_is_string(value) &&
               is_within(param, g_utf8_strlen(json_string_value(value), -1));
    case TH_P_INTEGER:
        return json_is_integer(value) && is_within(param, json_integer_value(value));
    case TH_P_BOOLEAN:
        return json_is_boolean(value);
    case TH_P_OBJECT:
        return json_is_object(value);
    default:
        return is_seat_list(value);
    }
}

static bool check_param(th_call *call, const th_param *param)
{
    static const char *const kinds[] = {"a string", "a whole number", "true or false", "an object",
                                        "a list of seat numbers"};
    const json_t *value = json_object_get(call->params, param->name);
    const char *unit = param->type == TH_P_TEXT ? " characters" : "";
    char range[64] = "";

    if (param->optional && (!value || json_is_null(value))) {
        json_object_del(call->params, param->name);
        return true;
    }
    if (fits(param, value))
        return true;
    if (param->max)
        g_snprintf(range, sizeof range, " of %d to %d%s", (int)param->min, (int)param->max, unit);
    else if (param->min)
        g_snprintf(range, sizeof range, " of at least %d%s", (int)param->min, unit);
    return th_fail(&call->error, TH_INVALID_PARAMS, "The parameter \"%s\" %s %s%s.", param->name,
                   value ? "must be" : "is missing: it is", kinds[param->type], range);
}

static bool check_params(th_call *call, const th_method *method)
{
    const char *names[G_N_ELEMENTS(method->params) + 2] = {0};
    size_t count = 0;
    const char *key;
    json_t *value;

    for (; count < G_N_ELEMENTS(method->params) && method->params[count].name; count++)
        names[count] = method->params[count].name;
    names[count] = method->target == TH_NO_GAME ? NULL : game_param.name;
    json_object_foreach(call->params, key, value) {
        if (!g_strv_contains(names, key)) {
            g_autofree char *advice = th_word_advice(key, names);
            return th_fail(&call->error, TH_INVALID_PARAMS, "%s has no parameter \"%.64s\"; %s",
                           method->name, key, advice);
        }
    }
    if (method->target != TH_NO_GAME && !check_param(call, &game_param))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!check_param(call, &method->params[i]))
            return false;
    }
    return true;
}

static bool check_access(th_call *call, const th_method *method)
{
    const th_session *session = call->session;

    if (method->access == TH_ANYBODY || (method->access == TH_ADMINS && !session->address))
        return true;
    if (!session->who.player && session->brief)
        return th_host_is_up(call->server->host, &call->error) &&
               th_fail(
                   &call->error, TH_UNAUTHENTICATED, "%s",
                   session->bad_token
                       ? "That token is unknown, or has ended; sign in again."
                       : "Sign in first, and send the token as \"Authorization: Bearer TOKEN\".");
    if (!session->who.player)
        return th_fail(&call->error, TH_UNAUTHENTICATED,
                       "Sign in first, with auth.guest, auth.login, auth.register or auth.resume.");
    return method->access == TH_PLAYERS || session->who.admin ||
           th_fail(&call->error, TH_FORBIDDEN, "Only an admin may do that.");
}

bool th_call_is_admitted(const th_call *call)
{
    const th_record *record = th_room_record(call->room);
    const th_session *session = call->session;

    return !record->password || call->seat || session->who.admin ||
           record->creator == session->who.player || th_session_following(session, record->key);
}

static bool take_room(th_call *call, th_room *room)
{
    const th_game *game = room ? th_room_game(room) : NULL;
    const th_seat *seat =
        game ? th_roster_find(th_game_roster(game), call->session->who.player) : NULL;

    call->room = room;
    call->seat = seat ? seat->number : 0;
    return room &&
           (game || call->bookmark.method->target != TH_LIVE_GAME ||
            th_fail(&call->error, TH_CONFLICT, "This game is halted until an admin resumes it."));
}

static bool find_target(th_call *call, const th_method *method)
{
    return take_room(call, th_room_open(call->server->host, th_get_text(call->params, "game"),
                                        &call->error)) &&
           (!method->reads || th_call_is_admitted(call) ||
            th_fail(&call->error, TH_FORBIDDEN,
                    "This game has a password; join or watch it first."));
}

static bool settle(th_call *call, int64_t key)
{
    return th_host_is_up(call->server->host, &call->error) &&
           check_access(call, call->bookmark.method) &&
           take_room(call, th_room_open_key(call->server->host, key, &call->error)) &&
           call->bookmark.next(call);
}

bool th_call_then(th_call *call, th_step *next)
{
    call->bookmark = (th_bookmark){call->bookmark.method, next, true};
    return settle(call, th_room_record(call->room)->key);
}

static bool submit(th_call *call, th_input input, th_bookmark bookmark)
{
    bool done = th_room_submit(call->room, input, &call->error);

    if (done || call->error.reason == TH_UNDER_WAY)
        call->bookmark = bookmark;
    return done;
}

bool th_call_submit(th_call *call, th_input input, th_step *reply)
{
    th_error unused;

    if (!submit(call, input, (th_bookmark){call->bookmark.method, reply}))
        return false;
    th_room_catch_up(call->room, &unused);
    return !reply || reply(call);
}

bool th_call_submit_then(th_call *call, th_input input, th_step *next)
{
    return submit(call, input, (th_bookmark){call->bookmark.method, next, true}) &&
           th_call_then(call, next);
}

static bool take_answer(th_call *call, int64_t key, const th_answer *answer)
{
    th_subscription *subscription = th_session_following(call->session, key);

    if (answer->view_hash && subscription)
        th_subscription_saw(subscription, answer->seat, answer->view_hash);
    if (!answer->ok)
        call->error = answer->error;
    return answer->ok;
}

bool th_call_ask(th_call *call,
                 bool (*ask)(th_game *game, const th_question *question, th_answer *answer))
{
    th_answer answer = {.text = call->result};

    call->bookmark = (th_bookmark){call->bookmark.method};
    th_room_ask(call->room, (th_question){ask, call->seat, call->params}, &answer);
    return take_answer(call, th_room_record(call->room)->key, &answer);
}

bool th_reply_state(th_call *call, int seat)
{
    th_answer answer = {.text = g_string_truncate(call->result, 0)};

    call->bookmark = (th_bookmark){call->bookmark.method};
    th_room_ask_state(call->room, seat, &answer);
    return take_answer(call, th_room_record(call->room)->key, &answer);
}

bool th_call_resume(th_call *call, const json_t *request, int64_t key, const th_answer *answer)
{
    if (!answer && !call->bookmark.settles)
        return th_call_run(call, request);
    call->params = json_object_get(request, "params");
    if (answer && !take_answer(call, key, answer))
        return false;
    if (answer)
        g_string_append_len(call->result, answer->text->str, (gssize)answer->text->len);
    if (call->bookmark.settles)
        return settle(call, key);
    return !call->bookmark.next || call->bookmark.next(call);
}

static bool refuse_unknown(th_call *call, const char *name)
{
    g_autofree const char **known =
        (const char **)g_hash_table_get_keys_as_array(call->server->methods, NULL);
    g_autofree char *advice = th_word_advice(name, known);

    return th_fail(&call->error, TH_METHOD_NOT_FOUND, "There is no method \"%.64s\"; %s", name,
                   advice);
}

bool th_call_run(th_call *call, const json_t *request)
{
    const char *name = th_get_text(request, "method");

    if (!name || g_strcmp0(th_get_text(request, "jsonrpc"), "2.0") != 0)
        return th_fail(&call->error, TH_INVALID_REQUEST,
                       "A request is an object with \"jsonrpc\": \"2.0\", a \"method\", an \"id\" "
                       "and perhaps \"params\".");
    const th_method *method = g_hash_table_lookup(call->server->methods, name);
    if (!method)
        return refuse_unknown(call, name);
    call->bookmark = (th_bookmark){method};
    if (!check_access(call, method))
        return false;

    /* Some libraries say "no parameters" with null or an empty list. */
    call->params = json_object_get(request, "params");
    if (json_is_null(call->params) ||
        (json_is_array(call->params) && json_array_size(call->params) == 0))
        call->params = NULL;
    if (call->params && !json_is_object(call->params))
        return th_fail(&call->error, TH_INVALID_PARAMS,
                       "Parameters are named: \"params\" must be an object.");
    return check_params(call, method) &&
           (method->diskless || th_host_is_up(call->server->host, &call->error)) &&
           (method->target == TH_NO_GAME || find_target(call, method)) && method->run(call);
}
