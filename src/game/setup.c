/* What players bring to a game, and the profiles that they take away. */
#include "base/json.h"
#include "base/marker.h"
#include "game/internal.h"

#define MAX_SETUP_BYTES (16 << 10)
#define MAX_PROFILE_BYTES (64 << 10)

static size_t size_of(const json_t *value)
{
    g_autofree char *text = th_json_text(value);

    return strlen(text);
}

/* It is a question also within an input, so that an error in it halts nothing. */
bool th_game_check_setup(th_game *game, const json_t *setup, int seat, th_error *error)
{
    if (!game->traits.checks_setup)
        return th_fail_parameter(error, "setup", "is not for this game, which takes none.");
    if (size_of(setup) > MAX_SETUP_BYTES)
        return th_fail(error, TH_TOO_LARGE, "A setup has at most 16 KiB.");
    if (th_marker_is_in(setup))
        return th_fail_parameter(error, "setup", "must be without control characters.");

    th_outcome *outcome = g_steal_pointer(&game->outcome);
    th_fail(error, TH_INVALID_PARAMS, "The rules do not allow that setup.");
    game->call.refusal = error;
    bool is_sound = game->spec.ruleset->check_setup(game->state, setup, seat);
    game->call.refusal = NULL;
    game->outcome = outcome;
    error->reason = is_sound ? TH_OK : TH_INVALID_PARAMS;
    return is_sound;
}

void th_setup_bring(th_seat *seat, const th_input *join)
{
    const json_t *profile = join->join.profile;
    const json_t *setup = join->join.setup;
    json_auto_t *before = seat->brought;

    if (!setup && !profile && !before)
        return;
    seat->brought = json_pack(
        "{so* so*}", "setup", json_deep_copy(setup ? setup : json_object_get(before, "setup")),
        "profile", json_deep_copy(profile ? profile : json_object_get(before, "profile")));
}

const json_t *th_game_setup(const th_game *game, int seat)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);

    return json_object_get(own ? own->brought : seat ? NULL : game->spec.entry, "setup");
}

const json_t *th_seat_profile(const th_game *game, int seat)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);

    return own ? json_object_get(own->brought, "profile") : NULL;
}

bool th_seat_set_profile(th_game *game, int seat, json_t *profile)
{
    json_auto_t *own = profile;
    char digits[TH_INTEGER_BYTES];

    if (!own || size_of(own) > MAX_PROFILE_BYTES)
        return false;
    if (!game->outcome || game->is_copy || !th_roster_seat(&game->roster, seat))
        return true;
    if (!game->kept_profiles || game->kept_profiles->refcount > 1) {
        json_auto_t *shared = game->kept_profiles;
        game->kept_profiles = shared ? json_copy(shared) : json_object();
    }
    json_object_set(game->kept_profiles, th_integer_text(seat, digits), own);
    return true;
}

const json_t *th_game_kept_profile(const th_game *game, int seat)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);
    char digits[TH_INTEGER_BYTES];

    return own && own->player && own->player == own->first_player
               ? json_object_get(game->kept_profiles, th_integer_text(seat, digits))
               : NULL;
}

static const th_setting fields[] = {
    {.name = "kept_profiles", .type = TH_GROUP},
    {0},
};

static void save(const th_game *game, json_t *saved)
{
    json_object_set_new(saved, "kept_profiles", json_deep_copy(game->kept_profiles));
}

static void load(th_game *game, json_t *saved, th_check *check G_GNUC_UNUSED)
{
    game->kept_profiles = json_deep_copy(json_object_get(saved, "kept_profiles"));
}

static void clear(th_game *game)
{
    json_decref(game->kept_profiles);
}

const th_part th_profiles_part = {fields, save, load, NULL, clear};
