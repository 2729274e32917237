#include "offline/checks.h"

#include "base/check.h"
#include "base/json.h"
#include "bot/search.h"
#include "offline/offline.h"

#include <string.h>

#define MAX_VIEWED 16
#define FEW_PLAYOUTS 3

bool th_verify_fail(th_verifier *v, const th_game *game, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *why = g_strdup_vprintf(format, args);
    va_end(args);
    th_simulation_fail(v->simulation, game, why);
    return false;
}

bool th_verify_sound(th_verifier *v, th_game *game)
{
    g_autofree char *trace = th_game_take_trace(game);
    const char *error = trace ? strstr(trace, "error: ") : NULL;

    v->simulation->is_inexact |= th_game_is_inexact(game);
    if (th_game_failure(game))
        return th_verify_fail(v, game, "%s", th_game_failure(game));
    if (!error)
        return true;
    error += strlen("error: ");

    const char *next = strstr(error, "\nerror: ");
    return th_verify_fail(v, game, "%.*s", (int)(next ? (size_t)(next - error) : strlen(error)),
                          error);
}

th_game *th_verify_reload(th_verifier *v, const th_game *game, const json_t *saved)
{
    g_autoptr(th_check) check = th_check_new(0);
    g_autofree char *text = th_json_text(json_object_get(saved, "state"));
    json_auto_t *copy = json_deep_copy(saved);
    json_auto_t *moves = json_copy(th_game_moves(game));
    th_error error;

    json_object_set_new(copy, "state", json_loads(text, JSON_DECODE_ANY, NULL));

    th_game *twin = th_game_load(v->simulation->catalog, copy, TH_FROM_STORE, check);
    if (th_check_passed(check, TH_CONFLICT, &error))
        th_game_record_moves(twin, moves);
    else
        th_verify_fail(v, game, "its save does not load: %s", error.message);
    return twin;
}

static bool is_saved_as(const th_game *game, const json_t *saved)
{
    json_auto_t *now = th_game_save(game);

    return json_equal(now, saved);
}

static json_t *look_from(th_game *game, int seat)
{
    if (seat && !th_seat_name(game, seat))
        return json_null();
    return json_pack("[o? o? o]", th_game_own_view(game, seat), th_game_channels(game, seat),
                     th_game_forecast(game, seat, th_game_spec(game)->scheduler.forecast));
}

static json_t *look_at(th_game *game)
{
    json_t *seen = json_pack("[o?]", th_game_common_view(game));

    for (int seat = 0; seat <= MIN(th_seat_count(game), MAX_VIEWED); seat++)
        json_array_append_new(seen, look_from(game, seat));
    return seen;
}

bool th_verify_twin(th_verifier *v, th_game *game, th_game *twin, const json_t *saved)
{
    if (!is_saved_as(twin, saved))
        return th_verify_fail(v, game, "saving and loading changes the game");

    json_auto_t *seen = look_at(game);
    json_auto_t *seen_in_twin = look_at(twin);
    return th_verify_sound(v, game) &&
           (is_saved_as(game, saved) ||
            th_verify_fail(v, game, "drawing the views changes the game")) &&
           (json_equal(seen, seen_in_twin) ||
            th_verify_fail(v, game, "saving and loading changes a view"));
}

bool th_verify_view(th_verifier *v, th_game *game, int seat)
{
    json_decref(th_offline_view(game, th_seat_name(game, seat) ? seat : 0));
    json_decref(th_game_channels(game, seat));
    return th_verify_sound(v, game);
}

bool th_verify_apply(th_game *game, th_input input, uint64_t *digest, th_error *error)
{
    g_auto(th_outcome) outcome = {0};
    bool accepted = th_game_apply(game, &input, &outcome, error);

    if (digest)
        *digest = th_outcome_digest(&outcome);
    return accepted;
}

bool th_verify_action(th_verifier *v, th_game *game, int seat, const json_t *action,
                      uint64_t *digest)
{
    th_error error;
    bool accepted =
        th_verify_apply(game,
                        (th_input){TH_INPUT_ACT, .seat = seat, .act.turn = th_game_turn(game),
                                   .act.action = action},
                        digest, &error);
    g_autofree char *text = accepted ? NULL : th_json_text(action);

    return th_verify_sound(v, game) &&
           (accepted || th_verify_fail(v, game, "seat %d is offered %s, which is refused: %s", seat,
                                       text, error.message));
}

static bool try_offer(th_verifier *v, th_game *game, int seat, const json_t *action)
{
    g_autofree char *text = th_json_text(action);
    th_error error;
    json_auto_t *preview = th_game_preview(game, seat, action, &error);

    return th_verify_sound(v, game) &&
           (preview || th_verify_fail(v, game, "seat %d is offered %s, which is refused: %s", seat,
                                      text, error.message)) &&
           th_verify_action(v, game, seat, action, NULL);
}

bool th_verify_offers(th_verifier *v, th_game *game, int seat, size_t most)
{
    th_error error;
    json_auto_t *offers = th_game_actions(game, seat, NULL, &error);
    json_auto_t *saved = th_game_save(game);
    size_t count = json_array_size(offers);
    size_t first = count > most ? th_random_below(&v->chance, count) : 0;

    for (size_t i = 0; i < MIN(count, most) && !v->simulation->failure; i++) {
        const json_t *offer = json_array_get(offers, (first + i) % count);
        g_autoptr(th_game) copy =
            th_get_boolean(offer, "complete") ? th_verify_reload(v, game, saved) : NULL;
        if (copy)
            try_offer(v, copy, seat, json_object_get(offer, "action"));
    }
    return th_verify_sound(v, game) && !v->simulation->failure;
}

/* A seat knows all that a spectator does. */
static json_t *known_to(th_game *copy, int seat)
{
    th_error unused;

    return json_pack("[o o o? o?]", th_offline_view(copy, seat), th_offline_view(copy, 0),
                     th_game_actions(copy, seat, NULL, &unused), th_game_channels(copy, seat));
}

/* Resamples the copy for the seat. */
static bool keeps_secrets(th_verifier *v, const th_game *game, th_game *copy, int seat)
{
    json_auto_t *state = th_copy_state(copy);
    json_auto_t *before = known_to(copy, seat);

    th_copy_resample(copy, seat);

    json_auto_t *dealt = th_copy_state(copy);
    json_auto_t *after = known_to(copy, seat);
    v->simulation->resamples += th_game_traits(game)->resamples;
    v->simulation->idle_resamples += th_game_traits(game)->resamples && json_equal(state, dealt);
    return th_game_failure(copy) || json_equal(before, after) ||
           th_verify_fail(v, game,
                          "resample changes what seat %d sees or is offered, or what a spectator "
                          "sees: either that shows "
                          "a secret, or resample deals afresh what it knows",
                          seat);
}

bool th_verify_secrets(th_verifier *v, const th_game *game)
{
    bool resamples = th_game_traits(game)->resamples && th_game_status(game) == TH_RUNNING;

    for (int seat = 1; resamples && seat <= MIN(th_seat_count(game), MAX_VIEWED); seat++) {
        g_autoptr(th_game) copy = th_seat_is_alive(game, seat)
                                      ? th_game_copy(game, th_random_below(&v->chance, UINT64_MAX))
                                      : NULL;
        if (copy && !keeps_secrets(v, game, copy, seat))
            return false;
    }
    return true;
}

bool th_verify_search(th_verifier *v, th_game *game, int seat)
{
    const th_traits *traits = th_game_traits(game);
    const json_t *bot = json_object_get(v->simulation->entry, "bot");
    bool searches = traits->resamples || traits->evaluates ||
                    g_strcmp0(th_get_text(bot, "type"), "search") == 0;
    uint64_t seed = th_random_below(&v->chance, UINT64_MAX);
    g_autoptr(th_game) copy = searches ? th_game_copy(game, seed) : NULL;

    if (!copy)
        return true;
    if (!keeps_secrets(v, game, copy, seat))
        return false;

    g_auto(th_search_result) found =
        th_game_failure(copy)
            ? (th_search_result){.failure = g_strdup(th_game_failure(copy))}
            : th_search(&(th_search_request){copy, seat, FEW_PLAYOUTS, seed, .is_checked = true});
    return !found.failure || th_verify_fail(v, game, "in a search: %s", found.failure);
}
