/* Leaves messages for the webhooks in the store, in the commit of what they tell of. */
#include "store/posts.h"
#include "base/json.h"
#include "config/webhooks.h"
#include "host/internal.h"

#define MAX_NAMES 100

static json_t *describe(const th_room *room, const char *event)
{
    const th_game *game = room->game;
    const th_roster *roster = game ? th_game_roster(game) : NULL;
    const json_t *winners = game ? th_game_winners(game) : NULL;
    th_time now = room->host->now;
    json_t *names = json_array();
    json_t *post = json_pack("{ss sI ss ss ss sI}", "event", event, "at", (json_int_t)now.wall_ms,
                             "server", room->host->world.config->server.name, "game",
                             room->record.id, "title", room->record.title, "turn",
                             (json_int_t)(game ? th_game_turn(game) : room->record.progress.turn));

    for (size_t i = 0; i < MIN(json_array_size(winners), MAX_NAMES); i++)
        json_array_append_new(
            names,
            json_string(th_seat_name(game, (int)json_integer_value(json_array_get(winners, i)))));
    for (int seat = 1; roster && seat <= roster->player_seats && json_array_size(names) < MAX_NAMES;
         seat++) {
        if (th_seat_is_pending(&roster->seats[seat]))
            json_array_append_new(names, json_string(roster->seats[seat].name));
    }
    if (roster && !winners)
        json_object_update_new(
            post,
            json_pack("{so si sO}", "deadline",
                      th_json_optional(
                          th_alarm_wall_ms(th_clock_deadline(th_game_clock(game)), now), TH_NEVER),
                      "waiting", roster->awaited - roster->finished, "waiting_for", names));
    else if (roster)
        json_object_set(post, "winners", names);
    json_decref(names);
    return post;
}

void th_room_post(th_room *room, const char *event)
{
    g_autofree char *body = NULL;
    size_t index;
    json_t *hook;

    json_array_foreach(room->host->world.config->webhooks, index, hook) {
        if (!th_webhook_wants(hook, event, room->record.id, room->record.entry))
            continue;
        json_auto_t *post = body ? NULL : describe(room, event);
        body = body ? body : th_json_text(post);
        th_store_add_post(room->host->world.store, th_get_text(hook, "id"), room->host->now.wall_ms,
                          body);
        room->host->posts++;
    }
}
