/* Who may speak, and who hears. */
#include "base/text.h"
#include "game/internal.h"

#define MAX_CHANNELS 16
#define MAX_CHANNEL_NAME 32
#define SPECTATORS "spectators"

bool th_offer_channel(th_game *game, const char *name, const int *seats, size_t count)
{
    if (!game->call.channels || json_array_size(game->call.channels) == MAX_CHANNELS ||
        !th_is_id(name) || strlen(name) > MAX_CHANNEL_NAME || g_str_equal(name, SPECTATORS))
        return false;

    json_t *list = seats ? json_array() : NULL;
    for (size_t i = 0; seats && i < count; i++) {
        if (th_roster_seat(&game->roster, seats[i]))
            json_array_append_new(list, json_integer(seats[i]));
    }
    json_array_append_new(game->call.channels, json_pack("{ss so*}", "name", name, "seats", list));
    return true;
}

/* It is a question also within an input, so that an error in it halts nothing. */
json_t *th_game_channels(th_game *game, int seat)
{
    if (seat == 0)
        return json_pack("[{ss}]", "name", SPECTATORS);
    if (!game->traits.has_channels || !th_roster_seat(&game->roster, seat))
        return NULL;
    if (game->status != TH_RUNNING)
        return json_pack("[{ss}]", "name", "all");

    th_outcome *outcome = g_steal_pointer(&game->outcome);
    game->call.channels = json_array();
    game->spec.ruleset->channels(game->state, seat);
    game->outcome = outcome;
    return g_steal_pointer(&game->call.channels);
}

json_t *th_game_find_channel(th_game *game, int seat, const char *name, th_error *error)
{
    json_auto_t *channels = th_game_channels(game, seat);
    size_t index;
    json_t *one;

    json_array_foreach(channels, index, one) {
        if (name ? g_str_equal(th_get_text(one, "name"), name) : !json_object_get(one, "seats"))
            return json_incref(one);
    }
    th_fail(error, TH_FORBIDDEN,
            !channels                        ? "This game has no channels."
            : json_array_size(channels) == 0 ? "You may not speak now."
            : name                           ? "You may not speak in that channel now."
                                             : "You may not speak to everybody now.");
    return NULL;
}

static bool is_listed(const json_t *seats, const json_t *seat)
{
    for (size_t i = 0; i < json_array_size(seats); i++) {
        if (json_equal(json_array_get(seats, i), seat))
            return true;
    }
    return false;
}

/* The speaker, and those of the seats that do not refuse to hear them. NULL if one is not taken. */
static GArray *list_hearers(const th_game *game, const th_input *input, const json_t *seats)
{
    g_autoptr(GArray) audience = g_array_new(FALSE, FALSE, sizeof(int));
    size_t index;
    json_t *item;

    g_array_append_val(audience, input->seat);
    json_array_foreach(seats, index, item) {
        int number = (int)CLAMP(json_integer_value(item), 0, INT32_MAX);
        if (!th_roster_seat(&game->roster, number))
            return NULL;
        if (!is_listed(input->chat.blockers, item))
            g_array_append_val(audience, number);
    }
    return g_steal_pointer(&audience);
}

bool th_apply_chat(th_game *game, const th_input *input, th_error *error)
{
    const th_seat *seat = &game->roster.seats[input->seat];
    bool is_governed = game->traits.has_channels || input->chat.channel;
    json_auto_t *channel =
        is_governed ? th_game_find_channel(game, input->seat, input->chat.channel, error) : NULL;
    const json_t *seats = channel ? json_object_get(channel, "seats") : input->chat.to;
    g_autoptr(GArray) audience = seats ? list_hearers(game, input, seats) : NULL;

    if (game->traits.has_channels && input->chat.to)
        return th_fail(error, TH_FORBIDDEN, "This game has no whispers, only its channels.");
    if (is_governed && !channel)
        return false;
    if (seats && !audience)
        return th_fail(error, TH_INVALID_PARAMS, "\"to\" must list seats that are taken.");
    /* A seat can change hands until then, and its history with it. */
    if (seats && game->status == TH_WAITING)
        return th_fail(error, TH_CONFLICT, "Until the game begins, chat goes to everybody.");

    bool is_stand_in = input->chat.is_stand_in && seat->stand_in_name;
    json_t *event =
        json_pack("{ss si ss ss sI so* so* ss*}", "type", "chat", "seat", seat->number, "name",
                  is_stand_in ? seat->stand_in_name : seat->name, "text", input->chat.text, "at",
                  (json_int_t)game->now.wall_ms, "to", json_deep_copy(input->chat.to), "stand_in",
                  is_stand_in ? json_true() : NULL, "channel", th_get_text(channel, "name"));
    th_announce_to(game, TH_EVENT_CHAT, seat->number, event, audience);
    return true;
}

bool th_apply_comment(th_game *game, const th_input *input, th_error *error G_GNUC_UNUSED)
{
    json_t *event =
        json_pack("{ss sn ss ss sI ss}", "type", "chat", "seat", "name", input->comment.name,
                  "text", "", "at", (json_int_t)game->now.wall_ms, "channel", SPECTATORS);

    if (game->status == TH_OVER)
        th_announce(game, TH_EVENT_CHAT, 0, event);
    else
        th_announce_to_spectators(game, TH_EVENT_CHAT, event);
    return true;
}
