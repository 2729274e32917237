#include "members.h"

#include <string.h>

enum {
    GET_LINK,
    FOLLOW_LINK,
    FOLLOW_AGAIN,
    SUBSCRIBE,
    COMPETE,
    LOOK = COMPETE + 8,
    SEEK,
    LOOK_AGAIN,
    FIND_DEVICE,
    UNSUBSCRIBE,
    MISS_DEVICE,
    STEPS
};

/* The example of RFC 8291. The simulation has no sender, so nothing is posted. */
#define PUBLIC_KEY                                                                                 \
    "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4"
#define SECRET "BTBZMqHH6r4Tts7J_aSIgg"

static void hear(void *m, const char *bytes, size_t length)
{
    g_string_append_len(((sim_member *)m)->heard, bytes, (gssize)length);
}

static void hang_up(void *m)
{
    ((sim_member *)m)->is_closed = true;
}

void member_disconnect(sim_member *m)
{
    if (!m->server)
        return;
    g_clear_pointer(&m->session, th_session_free);
    g_clear_pointer(&m->request, json_decref);
    g_string_free(m->heard, TRUE);
    m->server = NULL;
    m->is_closed = m->is_signed_in = false;
}

/* Each visit has its own. For g_free. */
static char *name_service(const sim_member *m)
{
    return g_strdup_printf("m%d-%d.push.invalid", m->number, m->visits);
}

static const char *choose_request(sim_member *m, sim_club club, json_t **params)
{
    g_autofree char *service = name_service(m);
    g_autofree char *endpoint = g_strconcat("https://", service, "/", NULL);

    switch (m->step) {
    case GET_LINK:
        m->code_ms = club.now_ms;
        *params = json_pack("{so}", "external", json_sprintf("member-%d", m->number));
        return "admin.token";
    case FOLLOW_LINK:
    case FOLLOW_AGAIN:
        *params = json_pack("{ss}", "code", m->code);
        return "auth.code";
    case SUBSCRIBE:
        *params = json_pack("{ss s{ss ss}}", "endpoint", endpoint, "keys", "p256dh", PUBLIC_KEY,
                            "auth", SECRET);
        return "push.subscribe";
    case LOOK:
    case LOOK_AGAIN:
        *params = json_pack("{ss si}", "player", m->name, "limit", 100);
        return "player.show";
    case SEEK:
        *params = json_pack("{ss}", "preset", "r");
        return "match.seek";
    case FIND_DEVICE:
    case MISS_DEVICE:
        *params = json_pack("{ss}", "name", m->name);
        return "admin.account_show";
    case UNSUBSCRIBE:
        *params = json_pack("{ss}", "endpoint", endpoint);
        return "push.unsubscribe";
    default:
        return tournaments_ask(club.tournament, club.chance, false, false, params);
    }
}

void member_stir(sim_member *m, sim_club club, th_server *server)
{
    const char *method = "auth.resume";
    json_t *params;

    if (!m->server) {
        m->server = server;
        m->heard = g_string_new(NULL);
        m->session = th_session_new(server, (th_link){hear, hang_up, .context = m}, NULL);
    }
    if (m->request || m->is_closed || th_session_is_busy(m->session))
        return;
    if (m->step > FOLLOW_AGAIN && !m->is_signed_in) {
        params = json_pack("{ss}", "token", m->token);
    } else {
        method = choose_request(m, club, &params);
        m->tries++;
    }
    m->request =
        json_pack("{ss si ss so}", "jsonrpc", "2.0", "id", 1, "method", method, "params", params);

    g_autofree char *text = th_json_text(m->request);
    th_session_receive(m->session, text, strlen(text));
}

static const char *take_link(sim_member *m, const json_t *result)
{
    if (!result)
        return "the back end gets no token";
    if (m->name[0] && strcmp(m->name, th_get_text(result, "player")) != 0)
        return "one outside id has two players";
    g_strlcpy(m->name, th_get_text(result, "player"), sizeof m->name);
    g_strlcpy(m->code, th_get_text(result, "code"), sizeof m->code);
    return NULL;
}

/* A code may have run out, or have been used by a try whose answer was lost. */
static const char *take_sign_in(sim_member *m, const json_t *result, int64_t now_ms)
{
    if (!result) {
        m->step = STEPS;
        return m->tries == 1 && ABS(now_ms - m->code_ms) < TH_MINUTE_MS ? "a new link does not work"
                                                                        : NULL;
    }
    g_strlcpy(m->token, th_get_text(result, "token"), sizeof m->token);
    m->is_closed = true;
    return strcmp(m->name, th_get_text(result, "player")) != 0 ? "a link signs in another" : NULL;
}

static guint hash_record(const json_t *page)
{
    json_auto_t *record = json_pack("[O? O?]", json_object_get(page, "results"),
                                    json_object_get(page, "reliability"));
    g_autofree char *text = th_json_text(record);

    return g_str_hash(text);
}

/* It can be judged only if no result came or went while it sought. */
static const char *check_reliability(sim_member *m, const json_t *page)
{
    const json_t *results = json_object_get(page, "results");
    const json_t *share = json_object_get(page, "reliability");
    bool is_too_low = json_is_number(share) && json_number_value(share) < MEMBERS_RELIABILITY;

    if ((size_t)th_get_integer(page, "recent_games") > json_array_size(results))
        return "a game counts twice for reliability";
    if (m->record != hash_record(page))
        return NULL;
    m->refusals += m->is_refused;
    return m->is_refused != is_too_low ? "min_reliability disagrees with a player's page" : NULL;
}

static const char *check_device(const sim_member *m, const json_t *account)
{
    const json_t *devices = json_object_get(account, "devices");
    g_autofree char *service = name_service(m);
    int count = 0;

    for (size_t i = 0; i < json_array_size(devices); i++) {
        g_autofree char *device = th_json_text(json_array_get(devices, i));
        count += strstr(device, service) != NULL;
    }
    if (m->step == FIND_DEVICE)
        return count != m->is_subscribed ? "a subscription is lost, or stored twice" : NULL;
    return count > 0 && !m->may_come_late ? "a subscription outlasts its end" : NULL;
}

static const char *judge(sim_member *m, sim_club club, const json_t *request, const json_t *answer)
{
    json_t *result = json_object_get(answer, "result");
    const json_t *data = json_object_get(json_object_get(answer, "error"), "data");

    switch (m->step) {
    case GET_LINK:
        return take_link(m, result);
    case FOLLOW_LINK:
        return take_sign_in(m, result, club.now_ms);
    case FOLLOW_AGAIN:
        return result ? "a link works twice" : NULL;
    case SUBSCRIBE:
        m->is_subscribed = result != NULL;
        m->may_come_late = m->tries > 1;
        return NULL;
    case LOOK:
        m->record = hash_record(result);
        return NULL;
    case SEEK:
        /* That ends the seek, which would keep the matchmaker busy for days. */
        m->is_closed = true;
        m->is_refused = g_strcmp0(th_get_text(data, "cause"), "unreliable") == 0;
        return result || m->is_refused ? NULL : "a seek is refused for another cause";
    case LOOK_AGAIN:
        return check_reliability(m, result);
    case FIND_DEVICE:
    case MISS_DEVICE:
        return check_device(m, result);
    default:
        tournaments_hear(club.tournament, club.chance, request, answer);
        return NULL;
    }
}

static const char *take_answer(sim_member *m, sim_club club, const json_t *answer)
{
    json_auto_t *request = g_steal_pointer(&m->request);
    int64_t code = th_get_integer(json_object_get(answer, "error"), "code");

    if (code == TH_UNAVAILABLE)
        return NULL;
    if (g_strcmp0(th_get_text(request, "method"), "auth.resume") == 0) {
        m->is_signed_in = true;
        return code ? "a link's token is lost" : NULL;
    }

    const char *fault = judge(m, club, request, answer);
    m->tries = 0;
    if (++m->step >= STEPS) {
        m->step = GET_LINK;
        m->visits++;
        m->is_closed = true;
    }
    return fault;
}

const char *member_read(sim_member *m, sim_club club)
{
    const char *fault = NULL;

    if (!m->server)
        return NULL;

    g_auto(GStrv) lines = g_strsplit(g_strchomp(m->heard->str), "\n", -1);
    g_string_truncate(m->heard, 0);
    for (char **line = lines; *line && !fault; line++) {
        json_auto_t *message = json_loads(*line, 0, NULL);
        if (!json_object_get(message, "method"))
            fault = take_answer(m, club, message);
    }
    if (m->is_closed)
        member_disconnect(m);
    return fault;
}
