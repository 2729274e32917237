#include "protocol/webhook.h"

#include "base/json.h"

json_t *th_webhook_message(const char *event, const char *server, const th_record *record,
                           const th_game *game, th_time now)
{
    const th_roster *roster = game ? th_game_roster(game) : NULL;
    const json_t *winners = game ? th_game_winners(game) : NULL;
    json_t *names = json_array();
    json_t *message =
        json_pack("{ss sI ss ss ss sI}", "event", event, "at", (json_int_t)now.wall_ms, "server",
                  server, "game", record->id, "title", record->title, "turn",
                  (json_int_t)(game ? th_game_turn(game) : record->progress.turn));

    for (size_t i = 0; i < MIN(json_array_size(winners), TH_WEBHOOK_NAMES); i++)
        json_array_append_new(
            names,
            json_string(th_seat_name(game, (int)json_integer_value(json_array_get(winners, i)))));
    for (int seat = 1;
         roster && seat <= roster->player_seats && json_array_size(names) < TH_WEBHOOK_NAMES;
         seat++) {
        if (th_game_is_seen_waiting(game, seat, 0))
            json_array_append_new(names, json_string(roster->seats[seat].name));
    }
    if (roster && !winners)
        json_object_update_new(
            message,
            json_pack("{so si sO}", "deadline",
                      th_json_optional(
                          th_alarm_wall_ms(th_clock_deadline(th_game_clock(game)), now), TH_NEVER),
                      "waiting",
                      th_game_awaiting(game, 0).awaited - th_game_awaiting(game, 0).finished,
                      "waiting_for", names));
    else if (roster)
        json_object_update_new(message, json_pack("{sO so}", "winners", names, "result",
                                                  th_game_result(game, TH_SUMMARY_SEATS)));
    json_decref(names);
    return message;
}
