/* Players who act late, retry, vanish, resign and return; and an admin. */
#include "sim.h"

#include <string.h>

static void hear(void *client, const char *bytes, size_t length)
{
    g_string_append_len(((sim_client *)client)->heard, bytes, (gssize)length);
}

static void hang_up(void *client)
{
    ((sim_client *)client)->closed = true;
}

static bool is_admin(const sim_client *c)
{
    return c == &c->sim->clients[PLAYERS];
}

static bool is_contestant(const sim_client *c)
{
    return c >= &c->sim->clients[CHEATER];
}

/* Takes request. */
static void transmit(sim_client *c, json_t *request)
{
    g_autofree char *text = th_json_text(request);

    c->sim->requests++;
    c->sim->model->steered |= !is_contestant(c);
    c->sim->model->contested |= is_contestant(c);
    th_session_receive(c->session, text, strlen(text));
    json_decref(request);
}

void sim_ask(sim_client *c, const char *method, json_t *params)
{
    c->request =
        json_pack("{ss si ss so}", "jsonrpc", "2.0", "id", 1, "method", method, "params", params);
    transmit(c, json_incref(c->request));
}

static bool is_retried(const json_t *request)
{
    return json_object_get(json_object_get(request, "params"), "key");
}

void sim_disconnect(sim_client *c)
{
    g_clear_pointer(&c->session, th_session_free);
    g_string_truncate(c->heard, 0);
    c->closed = false;
    if (!is_retried(c->request))
        g_clear_pointer(&c->request, json_decref);
}

static void remember_turn(sim_client *c, const json_t *told)
{
    for (int i = 0; i < GAMES; i++) {
        if (g_strcmp0(th_get_text(told, "game"), sim_games[i].name) == 0 &&
            json_object_get(told, "began"))
            c->turns[i] = th_get_integer(told, "turn");
    }
}

static void take_sign_in(sim_client *c, const json_t *answer)
{
    const char *token = th_get_text(json_object_get(answer, "result"), "token");
    int64_t code = th_get_integer(json_object_get(answer, "error"), "code");

    if (c->token && code == TH_UNAUTHENTICATED)
        sim_fail(c->sim, "%s's token is lost", c->name);
    /* The answer that had the token was lost, and the name with it. */
    if (code == TH_CONFLICT)
        c->name[0]++;
    if (token && !c->token)
        c->token = g_strdup(token);
    c->closed |= !token;
    c->fresh = c->reconnected && !c->closed;
}

static void take_answer(sim_client *c, const json_t *answer)
{
    json_auto_t *request = g_steal_pointer(&c->request);
    const json_t *result = json_object_get(answer, "result");
    const json_t *offers = json_object_get(result, "actions");

    if (!request)
        sim_fail(c->sim, "%s got an answer to nothing: %s", c->name, th_json_text(answer));
    c->fresh = false;
    if (tournaments_hear(&c->sim->tournament, c->sim->chance, request, answer))
        return;
    model_answered(c, request, answer);
    remember_turn(c, result);
    if (json_array_size(offers) > 0) {
        json_decref(c->picked);
        c->picked = json_copy(
            json_array_get(offers, (size_t)sim_below(c->sim, (int)json_array_size(offers))));
        json_object_set(c->picked, "game",
                        json_object_get(json_object_get(request, "params"), "game"));
    }
    if (is_retried(request) &&
        th_get_integer(json_object_get(answer, "error"), "code") == TH_UNAVAILABLE) {
        c->request = json_incref(request);
        c->fresh = true;
    }
}

void sim_read(sim_client *c)
{
    if (c->heard->len > 0) {
        g_auto(GStrv) lines = g_strsplit(g_strchomp(c->heard->str), "\n", -1);
        g_string_truncate(c->heard, 0);
        for (char **line = lines; *line; line++) {
            json_auto_t *message = json_loads(*line, 0, NULL);
            if (strstr(*line, "\"tournament.paired\""))
                continue;
            if (is_contestant(c)) {
                contests_hear(c, *line, message);
                contestant_hears(c, message);
            } else {
                model_hears(c, *line, message);
            }
            if (json_object_get(message, "method"))
                remember_turn(c, json_object_get(message, "params"));
            else if (th_get_integer(message, "id") == 2)
                take_sign_in(c, message);
            else
                take_answer(c, message);
        }
    }
    if (c->closed)
        sim_disconnect(c);
}

static void connect_client(sim_client *c)
{
    c->session = th_session_new(c->sim->server, (th_link){hear, hang_up, .context = c},
                                is_admin(c) ? NULL : c->name);
    c->fresh = false;
    c->reconnected = c->request;
    if (!is_admin(c))
        transmit(c, json_pack("{ss si ss s{ss}}", "jsonrpc", "2.0", "id", 2, "method",
                              c->token ? "auth.resume" : "auth.guest", "params",
                              c->token ? "token" : "name", c->token ? c->token : c->name));
}

static void steer(sim_client *c, json_t *params)
{
    static const char *const methods[] = {"admin.pause",    "admin.resume", "admin.resume",
                                          "admin.resume",   "admin.resume", "admin.extend",
                                          "admin.end_turn", "admin.show"};
    const char *method = methods[sim_below(c->sim, G_N_ELEMENTS(methods))];

    if (strcmp(method, "admin.extend") == 0)
        json_object_set_new(params, "by", json_sprintf("%" G_GINT64_FORMAT "ms", c->sim->unit_ms));
    sim_ask(c, method, params);
}

/* Takes params. */
static void act(sim_client *c, int game, json_t *params)
{
    bool picked = g_strcmp0(th_get_text(c->picked, "game"), sim_games[game].name) == 0;
    json_int_t number = ++c->sim->orders;

    if (sim_games[game].name[0] == 'l') {
        json_object_set_new(params, "action", json_pack("{sI}", "n", number));
    } else if (picked && th_get_boolean(c->picked, "complete")) {
        json_object_set(params, "action", json_object_get(c->picked, "action"));
        g_clear_pointer(&c->picked, json_decref);
    } else {
        json_object_update_new(
            params,
            json_pack("{sO*}", "prefix", picked ? json_object_get(c->picked, "action") : NULL));
        g_clear_pointer(&c->picked, json_decref);
        sim_ask(c, "game.actions", params);
        return;
    }
    json_object_update_new(params, json_pack("{sI so}", "turn", (json_int_t)c->turns[game], "key",
                                             json_sprintf("%d", (int)number)));
    sim_ask(c, "game.act", params);
}

/* Between two states, which place it in the history if they agree. */
static void foresee(sim_client *c, json_t *params)
{
    static const char *const methods[] = {"game.state", "game.forecast", "game.state"};

    c->request = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
        json_array_append_new(c->request, json_pack("{ss si ss sO}", "jsonrpc", "2.0", "id", 1,
                                                    "method", methods[i], "params", params));
    json_decref(params);
    transmit(c, json_incref(c->request));
}

static void play(sim_client *c, int game, json_t *params)
{
    static const char *const plain[] = {"game.join",  "game.join",  "game.join",   "game.state",
                                        "game.watch", "game.leave", "game.history"};
    sim *s = c->sim;
    int deed = sim_below(s, 100);

    if (deed < 35) {
        act(c, game, params);
    } else if (deed < 60) {
        json_object_set_new(params, "turn", json_integer(c->turns[game]));
        sim_ask(c, deed < 57 ? "game.finish" : "game.unfinish", params);
    } else if (deed < 64) {
        json_object_set_new(params, "on", json_boolean(deed == 60));
        sim_ask(c, "game.autopilot", params);
    } else if (deed < 68) {
        json_object_set_new(params, "text", json_sprintf("%d", (int)++s->orders));
        sim_ask(c, "game.chat", params);
    } else if (deed < 72) {
        foresee(c, params);
    } else if (deed == 72 && sim_below(s, sim_games[game].name[0] == 'l' ? 30 : 2) == 0) {
        sim_ask(c, "game.resign", params);
    } else {
        const char *method = plain[sim_below(s, G_N_ELEMENTS(plain))];
        if (strcmp(method, "game.history") == 0)
            json_object_update_new(
                params, json_pack("{sI si}", "after", (json_int_t)c->turns[game] * 3, "limit", 20));
        sim_ask(c, method, params);
    }
}

void sim_stir(sim_client *c)
{
    sim *s = c->sim;
    int game = sim_below(s, GAMES);

    if (!c->session) {
        connect_client(c);
    } else if (sim_below(s, is_contestant(c) ? 100 : 25) == 0) {
        sim_disconnect(c);
        s->model->steered = true;
    } else if (th_session_is_busy(c->session) || (!c->token && !is_admin(c))) {
        return;
    } else if (c->request && c->fresh) {
        c->fresh = false;
        transmit(c, json_incref(c->request));
    } else if (!c->request && is_contestant(c)) {
        contestant_stir(c);
    } else if (!c->request && is_admin(c) && s->contest.game[0] && sim_below(s, 25) == 0) {
        contestant_judge(c);
    } else if (!c->request && sim_below(s, is_admin(c) ? 2 : 20) == 0) {
        json_t *params;
        const char *method = tournaments_ask(&s->tournament, s->chance, is_admin(c), true, &params);
        sim_ask(c, method, params);
    } else if (!c->request) {
        for (int i = 0; i < GAMES; i++)
            game = g_strcmp0(th_get_text(c->picked, "game"), sim_games[i].name) == 0 ? i : game;
        json_t *params = json_pack("{ss}", "game", sim_games[game].name);
        is_admin(c) ? steer(c, params) : play(c, game, params);
    }
}
