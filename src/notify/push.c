#include "notify/push.h"

#include "base/json.h"
#include "base/secret.h"
#include "notify/news.h"
#include "notify/push_crypto.h"

/* How long a player who is awaited can have left before that is noticed. */
#define MAX_HOLD_MS TH_MINUTE_MS

#define LIFETIME_MS (2 * TH_DAY_MS)
#define LEAST_LIFETIME_MS TH_MINUTE_MS
#define TOPIC_DIGITS 32

th_push th_push_new(th_config *config, th_time now)
{
    return (th_push){th_config_ref(config), now, g_string_chunk_new(1024),
                     .news = g_array_new(FALSE, FALSE, sizeof(th_mail))};
}

void th_push_clear(th_push *push)
{
    th_config_unref(push->config);
    g_string_chunk_free(push->texts);
    g_array_unref(push->news);
    g_free(push->key);
}

static const char *keep(th_push *push, const char *text)
{
    return text ? g_string_chunk_insert(push->texts, text) : NULL;
}

static void take_news(const th_mail *news, void *push)
{
    th_mail copy = *news;

    copy.body = keep(push, news->body);
    g_array_append_val(((th_push *)push)->news, copy);
}

static void take_device(const th_device *d, void *push)
{
    ((th_push *)push)->device = (th_device){d->id,
                                            d->player,
                                            NULL,
                                            keep(push, d->endpoint),
                                            keep(push, d->public_key),
                                            keep(push, d->secret),
                                            keep(push, d->site)};
}

static th_mail *news_at(const th_push *push, guint index)
{
    return &g_array_index(push->news, th_mail, index);
}

int64_t th_push_read(th_push *push, th_namer *namer, const char *busy)
{
    g_auto(th_player) player = {0};
    int64_t due_ms =
        th_db_next_push(namer->db, push->now.wall_ms, busy, &push->device.id, take_news, push);

    for (guint i = 0; i < push->news->len; i++) {
        g_autofree char *named = th_names_filled(namer, news_at(push, i)->body, TH_JSON_TEXT);
        news_at(push, i)->body = keep(push, named);
    }
    if (push->news->len > 0 && th_db_player_by_id(namer->db, news_at(push, 0)->player, &player) &&
        !player.banned) {
        th_db_list_devices(namer->db, player.id, push->device.id, push->now.wall_ms, take_device,
                           push);
        push->key = th_db_get_push_key(namer->db);
    }
    return due_ms;
}

static bool is_wanted(const th_push *push, const th_mail *news)
{
    return push->device.endpoint && push->key && th_news_is_true(news, push->now);
}

void th_push_sort(th_push *push, bool is_online)
{
    push->is_online = is_online;
    for (guint i = 0; !push->sent && i < push->news->len; i++) {
        if (is_wanted(push, news_at(push, i)) && !th_news_is_held(news_at(push, i), is_online))
            push->sent = news_at(push, i);
    }
}

/* The message's "kind" and "body". */
static json_t *say(const th_mail *news, const json_t *details)
{
    const char *by = th_get_text(details, "by");

    switch (news->kind) {
    case TH_MAIL_TURN:
        return json_pack("{ss ss}", "kind", "turn", "body", "It is your turn.");
    case TH_MAIL_DEADLINE:
        return json_pack("{ss ss}", "kind", "deadline", "body", "Your time is running out.");
    case TH_MAIL_VOTE:
        return json_pack("{ss ss}", "kind", "vote", "body", "A proposal is waiting for your vote.");
    case TH_MAIL_INVITATION:
        return json_pack("{ss so}", "kind", "invitation", "body",
                         json_sprintf("You are invited by %s.", by ? by : "an admin"));
    case TH_MAIL_BYE:
        return json_pack(
            "{ss so}", "kind", "bye", "body",
            json_sprintf("You have a bye in round %d.", (int)th_get_integer(details, "round")));
    case TH_MAIL_CANCELLATION:
        return json_pack("{ss ss}", "kind", "cancellation", "body", "The tournament is cancelled.");
    default:
        return json_pack("{ss ss}", "kind", "pairing", "body",
                         news->is_pending
                             ? "You are paired, and it is your turn."
                             : "You are paired. Open the game, to show that you are there.");
    }
}

/* Some services refuse a message that does not say whom to contact. */
static char *name_contact(const th_push *push)
{
    const th_config *config = push->config;

    if (config->push.contact)
        return g_strdup(config->push.contact);
    if (config->mail.from)
        return g_strconcat("mailto:", config->mail.from, NULL);
    return push->device.site ? g_strdup(push->device.site)
                             : g_strconcat("mailto:postmaster@", g_get_host_name(), NULL);
}

/* The service can read a topic, so it is a hash from which no game's id can be guessed. */
static char *name_topic(const th_push *push, const char *game)
{
    g_autofree char *both = g_strconcat(push->device.secret, game, NULL);
    g_autofree char *hash = th_secret_hash(both);

    return g_strdup_printf("Topic: %.*s", TOPIC_DIGITS, hash);
}

/* News of a turn is of no use after its deadline. */
static int64_t lifetime_ms(const th_push *push)
{
    int64_t deadline_ms = th_alarm_wall_ms(push->sent->deadline, push->now);

    return push->sent->is_pending && push->sent->kind != TH_MAIL_VOTE
               ? CLAMP(deadline_ms - push->now.wall_ms, LEAST_LIFETIME_MS, LIFETIME_MS)
               : LIFETIME_MS;
}

void th_push_send(th_push *push, atomic_bool *stopping)
{
    const th_device *device = &push->device;
    json_auto_t *details = json_loads(push->sent->body, 0, NULL);
    json_auto_t *message = say(push->sent, details);
    const char *game = th_get_text(details, "game");
    const char *tournament = th_get_text(details, "tournament");

    json_object_update_new(message,
                           json_pack("{ss* ss* sO*}", "game", game, "tournament", tournament,
                                     "title", json_object_get(details, "title")));
    if (!th_push_allows_endpoint(&push->config->push, device->endpoint)) {
        push->result =
            (th_post_result){.problem = "its host is not in push.hosts", .is_refused = true};
        return;
    }

    g_autofree char *text = th_json_text(message);
    g_autoptr(GByteArray) body =
        th_push_encrypt((th_push_keys){device->public_key, device->secret}, text);
    g_autofree char *origin = th_push_origin(device->endpoint);
    g_autofree char *contact = name_contact(push);
    g_autofree char *token = th_push_authorization(push->key, origin, contact, push->now.wall_ms);
    g_autofree char *authorization = g_strconcat("Authorization: ", token, NULL);
    g_autofree char *topic = name_topic(push, game ? game : tournament);
    g_autofree char *lifetime = g_strdup_printf("TTL: %d", (int)(lifetime_ms(push) / 1000));
    const char *headers[] = {authorization,
                             topic,
                             lifetime,
                             "Urgency: high",
                             "Content-Encoding: aes128gcm",
                             "Content-Type: application/octet-stream",
                             NULL};
    push->result =
        body && token ? th_post_push(&push->config->push, device->endpoint, headers, body, stopping)
                      : (th_post_result){.problem = "a key is damaged", .is_refused = true};
}

static bool is_tried_again(const th_push *push)
{
    return push->sent && !push->result.is_refused && th_post_is_to_be_retried(&push->result);
}

static bool is_gone(const th_push *push)
{
    return push->result.status == 404 || push->result.status == 410;
}

/* The rest of an endpoint is a secret. */
void th_push_log(const th_push *push, const th_logger *log)
{
    const th_post_result *result = &push->result;

    if (!push->sent || result->status / 100 == 2)
        return;

    g_autofree char *origin = th_push_origin(push->device.endpoint);
    g_autofree char *why =
        result->status ? g_strdup_printf("status %ld", result->status) : g_strdup(result->problem);
    th_log(log, is_gone(push) ? TH_DEBUG : TH_WARNING, "a push to %s is %s: %s", origin,
           is_tried_again(push) ? "put off" : "dropped", why);
}

/* The news that is sent stands for all that is older. */
void th_push_store_outcome(const th_push *push, th_db *db, int64_t now_ms)
{
    int64_t asked_ms = (int64_t)(CLAMP(push->result.retry_after_seconds, 0, 3600) * 1000);

    if (is_gone(push))
        th_db_delete_device(db, push->device.player, push->device.endpoint);
    for (guint i = 0; i < push->news->len; i++) {
        th_mail news = *news_at(push, i);
        if (is_wanted(push, &news) && th_news_is_held(&news, push->is_online)) {
            /* It does not grow old while the player is there. */
            news.at_ms = MAX(news.at_ms, now_ms - MAX_HOLD_MS);
            th_db_put_off_push(db, &news, th_news_retry_ms(&news, now_ms));
        } else if (news_at(push, i) == push->sent && is_tried_again(push)) {
            th_db_put_off_push(db, &news, MAX(th_news_retry_ms(&news, now_ms), now_ms + asked_ms));
        } else {
            th_db_delete_push(db, news.id);
        }
    }
}
