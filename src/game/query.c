/* Questions to a game, none of which changes it. */
#include "base/json.h"
#include "game/internal.h"

/* A forecast looks at most this far for entries that a seat may see. */
#define MAX_LOOKAHEAD (16 * TH_MAX_FORECAST)

const th_spec *th_game_spec(const th_game *game)
{
    return &game->spec;
}

const th_roster *th_game_roster(const th_game *game)
{
    return &game->roster;
}

const th_clock *th_game_clock(const th_game *game)
{
    return &game->clock;
}

th_status th_game_status(const th_game *game)
{
    return game->status;
}

int64_t th_game_turn(const th_game *game)
{
    return game->turn;
}

int64_t th_game_seq(const th_game *game)
{
    return game->seq;
}

size_t th_game_actor_count(const th_game *game)
{
    return th_sched_count(game->sched);
}

th_time th_game_now(const th_game *game)
{
    return game->now;
}

uint64_t th_game_epoch(const th_game *game)
{
    return game->epoch;
}

bool th_game_is_in_input(const th_game *game)
{
    return game->outcome != NULL;
}

bool th_game_is_extra_turn(const th_game *game)
{
    return game->is_extra;
}

bool th_game_is_together(const th_game *game)
{
    return game->is_extra || game->spec.mode == TH_SIMULTANEOUS;
}

int th_game_free_seats(const th_game *game)
{
    bool open = game->status == TH_WAITING ||
                (game->status == TH_RUNNING && game->spec.start == TH_START_NOW);

    return open ? game->spec.seats - game->roster.joined : 0;
}

const json_t *th_game_winners(const th_game *game)
{
    return game->winners;
}

void th_game_take_seat_changes(th_game *game, GString *out)
{
    th_roster_take_changes(&game->roster, out);
}

json_t *th_game_common_view(const th_game *game)
{
    return game->spec.ruleset->common_view ? game->spec.ruleset->common_view(game->state) : NULL;
}

json_t *th_game_own_view(const th_game *game, int seat)
{
    return game->spec.ruleset->view ? game->spec.ruleset->view(game->state, seat) : NULL;
}

/* unseen spares asking the ruleset about each of an actor's goes. */
static void show_entry(const th_game *game, int seat, th_entry entry, GHashTable *unseen,
                       json_t *forecast)
{
    const th_role *role = th_role_find(game, entry.actor);

    if (!role)
        json_array_append_new(forecast, json_pack("{sI}", "round", (json_int_t)entry.round));
    else if (g_hash_table_contains(unseen, role))
        return;
    else if (game->spec.ruleset->sees && !game->spec.ruleset->sees(game->state, seat, entry.actor))
        g_hash_table_add(unseen, (void *)role);
    else
        json_array_append_new(forecast, json_pack("{ss so}", "actor", role->name, "seat",
                                                  th_json_optional(role->seat, 0)));
}

th_entry *th_look_ahead(th_game *game, int count)
{
    th_entry *entries = g_new(th_entry, count);
    const GArray *changes = game->trial ? game->trial->changes : NULL;

    if (changes && changes->len > 0) {
        th_sched_preview(game->sched, (const th_change *)(void *)changes->data, changes->len,
                         entries, (size_t)count);
        return entries;
    }
    for (int i = 0; i < count; i++)
        entries[i] = th_sched_peek(game->sched, (size_t)i);
    return entries;
}

/* Shows the go of an actor that was put next, if that is an extra one. Returns how many of the
 * scheduler's entries it passes over, as th_plan_take_go does. */
static int foresee_plan(th_game *game, int seat, GHashTable *unseen, json_t *forecast)
{
    th_actor actor = game->trial && game->trial->next ? game->trial->next : game->plan.actor;
    int skipped = th_actor_exists(game, actor) ? th_plan_count_skipped(game, actor) : 0;
    g_autofree th_entry *first = skipped == 1 ? th_look_ahead(game, 1) : NULL;

    if (skipped == TH_EXTRA_GO)
        show_entry(game, seat, (th_entry){.actor = actor}, unseen, forecast);
    return first && first->actor == TH_ROUND_END ? 0 : MAX(skipped, 0);
}

json_t *th_game_forecast(th_game *game, int seat, int count)
{
    json_t *forecast = json_array();
    g_autoptr(GHashTable) unseen = g_hash_table_new(NULL, NULL);

    if (game->status != TH_RUNNING)
        return forecast;
    if (game->up)
        show_entry(game, seat, (th_entry){.actor = game->up}, unseen, forecast);

    int skipped =
        (int)json_array_size(forecast) < count ? foresee_plan(game, seat, unseen, forecast) : 0;
    for (int depth = count, looked = 0;
         (int)json_array_size(forecast) < count && depth <= MAX_LOOKAHEAD; depth *= 2) {
        g_autofree th_entry *all = th_look_ahead(game, skipped + depth);
        for (; looked < depth && (int)json_array_size(forecast) < count; looked++) {
            th_entry entry = all[skipped + looked];
            entry.round -= all[skipped].round - th_game_round(game);
            show_entry(game, seat, entry, unseen, forecast);
        }
    }
    return forecast;
}

json_t *th_game_preview(th_game *game, int seat, const json_t *action, th_error *error)
{
    const th_ruleset *rules = game->spec.ruleset;
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(th_change));
    g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(th_role_free);
    th_trial trial = {changes, added};
    json_auto_t *result = json_object();

    if (!th_require_able(game, th_roster_seat(&game->roster, seat), action, &game->is_listed,
                         error))
        return NULL;
    th_fail(error, TH_ILLEGAL_ACTION, "The rules do not allow that action.");
    game->trial = &trial;
    game->refusal = error;
    bool legal = !rules->preview || rules->preview(game->state, seat, action, result);
    if (legal)
        json_object_set_new(result, "forecast",
                            th_game_forecast(game, seat, game->spec.scheduler.forecast));
    game->trial = NULL;
    game->is_listed = false;
    game->refusal = NULL;
    return legal ? json_incref(result) : NULL;
}
