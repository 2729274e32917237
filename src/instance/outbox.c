/* What a game leaves in its commit for webhooks, and for players' mail and pushes. */
#include "base/json.h"
#include "config/webhooks.h"
#include "instance/internal.h"
#include "protocol/webhook.h"
#include "store/push.h"

#define PUSH_DELAY_MS 3000

void th_outbox_add_message(th_instance *instance, const char *event, json_t *details)
{
    const th_config *config = instance->batch->context.config;
    g_autofree char *body = NULL;
    size_t index;
    json_t *hook;

    json_array_foreach(config->webhooks, index, hook) {
        if (!th_webhook_wants(hook, event, instance->record.id, instance->record.entry,
                              instance->record.password || instance->record.is_unlisted))
            continue;
        json_auto_t *message =
            body ? NULL
                 : th_webhook_message(event, config->server.name, &instance->record, instance->game,
                                      instance->now);
        json_object_update(message, details);
        body = body ? body : th_json_text(message);
        th_db_put_delivery(th_append_db(instance->append), th_get_text(hook, "id"),
                           instance->now.wall_ms, body);
        instance->batch->fills_outbox = true;
    }
    json_decref(details);
}

bool th_outbox_takes_news(const th_instance *instance)
{
    const th_context *context = &instance->batch->context;

    return context->config->mail.relay || th_context_pushes(context);
}

/* A player at the board is likely to move soon, and then a sender need never look. */
static bool can_wait(const th_instance *instance, int64_t player, th_mail_kind kind)
{
    const th_seat *seat = th_roster_find(th_game_roster(instance->game), player);

    return (kind == TH_MAIL_TURN || kind == TH_MAIL_VOTE) && seat && seat->flags & TH_SEAT_ONLINE;
}

void th_outbox_add_news(th_instance *instance, int64_t player, th_mail_kind kind, json_t *details)
{
    const th_mail_settings *settings = &instance->batch->context.config->mail;
    const th_game *game = instance->game;
    json_auto_t *news = details ? details : json_object();
    bool is_pushed = th_context_pushes(&instance->batch->context) && kind != TH_MAIL_LAPSE &&
                     kind != TH_MAIL_RESULT;

    if ((!settings->relay && !is_pushed) || !player)
        return;
    json_object_update_missing_new(news,
                                   json_pack("{ss sO sI}", "game", instance->record.id, "title",
                                             json_object_get(th_game_spec(game)->entry, "title"),
                                             "turn", (json_int_t)th_game_turn(game)));

    g_autofree char *body = th_json_text(news);
    bool waits = can_wait(instance, player, kind);
    th_mail mail = {0, player, kind, .at_ms = instance->now.wall_ms, body};
    th_mail push = mail;
    mail.at_ms += waits ? MIN(settings->gather_ms, TH_MINUTE_MS) : 0;
    push.at_ms += waits ? PUSH_DELAY_MS : 0;
    if (settings->relay)
        th_db_put_news(th_append_db(instance->append), instance->key, &mail, settings->gather_ms);
    if (is_pushed)
        th_db_put_push(th_append_db_uncounted(instance->append), instance->key, &push);
    instance->batch->fills_outbox = true;
}

static void warn_awaited(th_instance *instance)
{
    const th_roster *roster = th_game_roster(instance->game);

    for (int number = 1; number <= roster->player_seats; number++) {
        const th_seat *seat = &roster->seats[number];
        if (!th_seat_is_pending(seat))
            continue;
        th_outbox_add_news(instance, seat->player, TH_MAIL_DEADLINE, NULL);
        th_outbox_add_news(instance, seat->stand_in, TH_MAIL_DEADLINE, NULL);
    }
}

/* In a game without winners, those who share the first place have drawn. */
static void tell_results(th_instance *instance, const char *kept_as)
{
    const th_roster *roster = th_game_roster(instance->game);
    json_auto_t *result = th_game_result(instance->game, TH_MAX_SEATS);
    const json_t *seats = json_object_get(result, "seats");
    g_autofree char *showings = th_game_showings(instance->game);
    size_t index;
    json_t *seat;

    json_array_foreach(seats, index, seat) {
        int number = (int)th_get_integer(seat, "seat");
        th_showing showing = th_showing_at(showings, (size_t)roster->player_seats, number);
        th_outbox_add_news(
            instance, roster->seats[number].player, TH_MAIL_RESULT,
            json_pack("{ss* sO si sO ss*}", "game", kept_as, "rank", json_object_get(seat, "rank"),
                      "seats", (int)json_array_size(seats), "reason",
                      json_object_get(result, "reason"), "outcome", th_showing_name(showing)));
    }
}

static void tell_of_lapses(th_instance *instance, const th_outcome *outcome)
{
    json_auto_t *names = NULL;

    for (guint i = 0; i < th_outcome_event_count(outcome); i++) {
        const th_event_header *event = &th_outcome_event(outcome, i)->header;
        const th_seat *seat = event->type == TH_EVENT_LAPSED
                                  ? th_roster_seat(th_game_roster(instance->game), event->seat)
                                  : NULL;

        if (!seat)
            continue;
        th_outbox_add_news(instance, seat->player, TH_MAIL_LAPSE,
                           json_pack("{sb}", "resigned", (seat->flags & TH_SEAT_RESIGNED) != 0));
        names = names ? names : json_array();
        if (json_array_size(names) < TH_WEBHOOK_NAMES)
            json_array_append_new(names, json_string(seat->name));
    }
    if (names)
        th_outbox_add_message(instance, "lapsed", json_pack("{sO}", "players", names));
}

void th_outbox_add_outcome(th_instance *instance, const th_outcome *outcome, const char *kept_as)
{
    static const char *const told[] = {"warning", "paused", "resumed", "extended", NULL};
    bool sends_mail = instance->batch->context.config->mail.relay;
    bool begins = outcome->started && !th_game_is_bots_turn(instance->game);

    tell_of_lapses(instance, outcome);
    if (outcome->over)
        th_outbox_add_message(instance, "game_over", json_pack("{ss*}", "kept_as", kept_as));
    else if (begins)
        th_outbox_add_message(instance, "turn_started", NULL);
    else if (outcome->deadline && g_strv_contains(told, outcome->deadline))
        th_outbox_add_message(instance, outcome->deadline, NULL);
    if (sends_mail && outcome->over)
        tell_results(instance, kept_as);
    else if (th_outbox_takes_news(instance) && g_strcmp0(outcome->deadline, "warning") == 0)
        warn_awaited(instance);
}
