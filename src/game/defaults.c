/* The keys of an entry that get their defaults only when a game takes the entry. A default can
 * depend on a player's choices, and a game that began in an earlier release keeps its own. */
#include "game/internal.h"

static json_t *defaults_for(const json_t *entry)
{
    const char *replacement = th_get_boolean(entry, "rated") ? "resign" : "bot";

    return json_pack("{sb sb ss ss sb ss}", "hosted", th_get_integer(entry, "seats") == 1,
                     "forfeit", true, "on_lapse", replacement, "on_away", replacement, "play_on",
                     true, "abandon_after", "4w");
}

/* Takes values. */
static json_t *complete(const json_t *entry, json_t *values)
{
    json_auto_t *whole = json_copy((json_t *)entry);

    json_object_update_missing_new(whole, values);
    return json_incref(json_object_size(whole) > json_object_size(entry) ? whole : (json_t *)entry);
}

json_t *th_entry_with_defaults(const json_t *entry)
{
    return complete(entry, defaults_for(entry));
}

json_t *th_game_complete_entry(const th_game *game, const json_t *entry)
{
    json_t *values = defaults_for(game->spec.entry);

    if (th_game_has_old_rules(game))
        json_object_update_existing(values, game->spec.entry);
    return complete(entry, values);
}

void th_entry_take_defaults(json_t *entry, const json_t *from)
{
    json_t *values = defaults_for(entry);

    json_object_update_existing(values, (json_t *)from);
    json_object_update_new(entry, values);
}

void th_entry_migrate(json_t *entry)
{
    json_object_update_missing_new(entry, json_pack("{sb ss ss sb ss}", "forfeit", false,
                                                    "on_lapse", "bot", "on_away", "skip", "play_on",
                                                    false, "abandon_after", "0"));
}
