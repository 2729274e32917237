/* Clients of any node, who chat, give orders, seek games, enter tournaments, come and go, and never
 * send anything twice. The first is an admin, and often takes a new name. */
#include "cluster.h"

#include <string.h>

static void hear(void *v, const char *bytes, size_t length)
{
    g_string_append_len(((visitor *)v)->heard, bytes, (gssize)length);
}

static void hang_up(void *v)
{
    ((visitor *)v)->is_closed = true;
}

void visitor_disconnect(visitor *v)
{
    g_clear_pointer(&v->session, th_session_free);
    g_clear_pointer(&v->request, json_decref);
    g_string_truncate(v->heard, 0);
    memset(v->stints, 0, sizeof v->stints);
    v->is_signed_in = v->is_closed = false;
}

/* Takes params. */
static void ask(visitor *v, const char *method, json_t *params)
{
    v->expects_name = v->is_renamed;
    v->request =
        json_pack("{ss si ss so}", "jsonrpc", "2.0", "id", 1, "method", method, "params", params);

    g_autofree char *text = th_json_text(v->request);
    th_session_receive(v->session, text, strlen(text));
}

static bool is_admin(const visitor *v)
{
    return v == v->world->visitors;
}

static void take_new_name(visitor *v)
{
    v->is_renamed = false;
    ask(v, "admin.account_rename",
        json_pack("{ss so}", "name", v->name, "to", json_sprintf("v%d", (int)++v->world->names)));
}

static void play(visitor *v)
{
    world *w = v->world;
    int table = world_below(w, TABLES);
    json_t *params = json_pack("{so}", "game", json_sprintf("%d", table));
    int deed = world_below(w, 20);

    if (!v->stints[table] || deed == 0) {
        ask(v, v->stints[table] ? "game.leave" : "game.join", params);
    } else if (deed < 12) {
        json_object_set_new(params, "text", json_sprintf("%u", w->fates->len));
        g_array_append_vals(w->fates, &(int){-1}, 1);
        ask(v, "game.chat", params);
    } else if (deed < 16) {
        json_object_update_new(params,
                               json_pack("{sI s{si}}", "turn", (json_int_t)v->stints[table]->turn,
                                         "action", "n", deed));
        ask(v, "game.act", params);
    } else if (deed > 16 || world_below(w, 2)) {
        ask(v, "game.state", params);
    } else if (is_admin(v)) {
        json_decref(params);
        take_new_name(v);
    } else {
        json_decref(params);
        v->seeks++;
        ask(v, "match.seek", json_pack("{ss}", "preset", "p"));
    }
}

static void compete(visitor *v)
{
    json_t *params;
    const char *method =
        tournaments_ask(&v->world->tournament, v->world->chance, is_admin(v), false, &params);

    ask(v, method, params);
}

void visitor_stir(visitor *v)
{
    world *w = v->world;

    if (!v->session) {
        v->node = &w->nodes[world_below(w, NODES)];
        if (v->node->is_configured && !v->node->is_frozen && !v->node->is_stopping)
            v->session = th_session_new(v->node->server, (th_link){hear, hang_up, .context = v},
                                        is_admin(v) ? NULL : "192.0.2.1");
    } else if (v->node->is_frozen) {
        return;
    } else if (world_below(w, 400) == 0) {
        visitor_disconnect(v);
    } else if (!v->request && !th_session_is_busy(v->session)) {
        if (v->is_signed_in && world_below(w, is_admin(v) ? 4 : 12) == 0)
            compete(v);
        else if (v->is_signed_in)
            play(v);
        else if (v->token)
            ask(v, "auth.resume", json_pack("{ss}", "token", v->token));
        else
            ask(v, "auth.guest", json_pack("{so}", "name", json_sprintf("v%d", (int)++w->names)));
    }
}

static int table_of(const json_t *params)
{
    return th_get_text(params, "game")[0] - '0';
}

/* A rename that is refused may have been stored, so the visitor signs in again to learn its name.
 */
static void check_name(visitor *v, const char *method, const json_t *result)
{
    const json_t *seats = json_object_get(result, "seats");

    if (strcmp(method, "admin.account_rename") == 0) {
        v->is_renamed = result != NULL;
        v->is_closed |= !result;
    }
    if (th_get_text(result, "player") || th_get_text(result, "name"))
        g_strlcpy(v->name, th_get_text(result, th_get_text(result, "name") ? "name" : "player"),
                  sizeof v->name);
    for (size_t i = 0; v->expects_name && i < json_array_size(seats); i++) {
        const json_t *seat = json_array_get(seats, i);
        if (th_get_integer(seat, "seat") == th_get_integer(result, "seat") &&
            strcmp(th_get_text(seat, "name"), v->name) != 0)
            world_fail(v->world, "%s still sits as %s", v->name, th_get_text(seat, "name"));
    }
}

static void take_answer(visitor *v, const json_t *answer)
{
    world *w = v->world;
    json_auto_t *request = g_steal_pointer(&v->request);
    const char *method = th_get_text(request, "method");
    const json_t *params = json_object_get(request, "params");
    const json_t *result = json_object_get(answer, "result");
    int64_t code = th_get_integer(json_object_get(answer, "error"), "code");

    if (tournaments_hear(&w->tournament, w->chance, request, answer))
        return;
    if (!method || (code && code != TH_UNAVAILABLE && strcmp(method, "game.act") != 0 &&
                    !(code == TH_NOT_FOUND && strcmp(method, "admin.account_rename") == 0)))
        world_fail(w, "%s is answered with %s", method ? method : "nothing", th_json_text(answer));
    if (strcmp(method, "game.chat") == 0)
        g_array_index(w->fates, int, g_ascii_strtoll(th_get_text(params, "text"), NULL, 10)) =
            result != NULL;
    check_name(v, method, result);
    if (!result)
        return;
    v->is_signed_in = true;
    if (!v->token)
        v->token = g_strdup(th_get_text(result, "token"));
    if (strcmp(method, "game.leave") == 0)
        v->stints[table_of(params)] = NULL;
    if (strcmp(method, "game.join") == 0)
        g_ptr_array_add(w->stints, v->stints[table_of(params)] = g_memdup2(
                                       &(stint){table_of(params), th_get_integer(result, "seq"),
                                                th_get_integer(result, "turn"), json_array()},
                                       sizeof(stint)));
}

static void take_notification(visitor *v, const char *method, const json_t *params)
{
    stint *s = v->stints[table_of(params)];
    size_t index;
    json_t *event;

    if (!s)
        world_fail(v->world, "%s comes for a game that is not followed", method);
    json_array_foreach(json_object_get(params, "events"), index, event) {
        if (!json_object_get(event, "secret") &&
            strcmp(th_get_text(event, "type"), "timed_out") != 0)
            json_array_append(s->events, event);
    }
    if (strcmp(method, "turn.started") != 0)
        return;
    if (th_get_integer(params, "turn") <= s->turn)
        world_fail(v->world, "turn %d begins twice", (int)th_get_integer(params, "turn"));
    s->turn = th_get_integer(params, "turn");
}

static void take_match(visitor *v)
{
    if (v->seeks-- == 0)
        world_fail(v->world, "%s is found more games than they sought", v->name);
}

void visitor_read(visitor *v)
{
    g_auto(GStrv) lines = g_strsplit(g_strchomp(v->heard->str), "\n", -1);

    g_string_truncate(v->heard, 0);
    for (char **line = lines; *line; line++) {
        json_auto_t *message = json_loads(*line, 0, NULL);
        if (g_strcmp0(th_get_text(message, "method"), "match.found") == 0)
            take_match(v);
        else if (g_strcmp0(th_get_text(message, "method"), "tournament.paired") == 0)
            continue;
        else if (th_get_text(message, "method"))
            take_notification(v, th_get_text(message, "method"),
                              json_object_get(message, "params"));
        else
            take_answer(v, message);
    }

    if (v->is_closed)
        visitor_disconnect(v);
}
