#include "base/json.h"
#include "game/internal.h"

void th_game_set_traits(th_game *game, th_traits traits, const th_shortcuts *shortcuts)
{
    static const th_shortcuts none = {0};

    game->traits = traits;
    game->shortcuts = shortcuts ? shortcuts : &none;
}

const th_traits *th_game_traits(const th_game *game)
{
    return &game->traits;
}

void th_game_rest(th_game *game)
{
    if (game->shortcuts->rest)
        game->shortcuts->rest(game->state);
}

const char *th_game_help(const th_game *game)
{
    return game->shortcuts->help ? game->shortcuts->help(game->state) : game->spec.ruleset->help;
}

void th_game_write_view(const th_game *game, int seat, GString *out)
{
    if (game->shortcuts->write_view) {
        game->shortcuts->write_view(game->state, seat, out);
        return;
    }
    json_auto_t *view =
        seat == TH_COMMON_VIEW ? th_game_common_view(game) : th_game_own_view(game, seat);
    th_json_append_members(out, view);
}

bool th_game_is_copy(const th_game *game)
{
    return game->is_copy;
}

bool th_game_is_search(const th_game *game)
{
    return game->is_search;
}

bool th_game_is_unchecked(const th_game *game)
{
    return game->is_unchecked;
}

bool th_game_has_listed_action(const th_game *game)
{
    return game->call.is_anytime || game->is_copy;
}

bool th_game_is_replaying(const th_game *game)
{
    return game->outcome && game->call.is_replaying;
}

void th_game_mark_inexact(th_game *game)
{
    game->call.is_inexact |= game->outcome != NULL;
}

bool th_game_is_inexact(const th_game *game)
{
    return game->call.is_inexact;
}

bool th_game_needs_snapshot(const th_game *game)
{
    return game->call.is_inexact || th_catalog_has_plugin(game->catalog, game->spec.ruleset) ||
           th_catalog_has_plugin(game->catalog, game->timing.timer);
}
