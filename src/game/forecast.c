/* The goes that are coming, as a seat may see them, and as an action would change them. */
#include "base/json.h"
#include "game/internal.h"

/* A forecast looks at most this far for entries that a seat may see. */
#define MAX_LOOKAHEAD (16 * TH_MAX_FORECAST)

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

static void begin_trial(th_game *game, th_trial *trial)
{
    *trial = (th_trial){.changes = g_array_new(FALSE, FALSE, sizeof(th_change)),
                        .added = g_ptr_array_new_with_free_func(th_role_free),
                        .passed = g_array_new(FALSE, FALSE, sizeof(th_entry))};
    game->call.trial = trial;
}

static void end_trial(th_game *game)
{
    th_trial *trial = g_steal_pointer(&game->call.trial);

    g_array_unref(trial->changes);
    g_ptr_array_unref(trial->added);
    g_array_unref(trial->passed);
    g_clear_pointer(&trial->sched, th_sched_free);
}

th_actor th_forecast_advance(th_game *game)
{
    th_trial *trial = game->call.trial;

    if (!trial)
        return TH_ROUND_END;
    if (!trial->sched)
        trial->sched = th_sched_copy(game->actors.sched);
    for (guint i = 0; i < trial->changes->len; i++)
        th_sched_change(trial->sched, g_array_index(trial->changes, th_change, i));
    g_array_set_size(trial->changes, 0);

    th_entry entry = th_sched_next(trial->sched);
    g_array_append_val(trial->passed, entry);
    return entry.actor;
}

/* Shows the go of an actor that was put next, if that is an extra one. Returns how many of the
 * scheduler's entries it passes over, as th_plan_take_go does. */
static int foresee_plan(th_game *game, int seat, GHashTable *unseen, json_t *forecast)
{
    th_actor actor =
        game->call.trial && game->call.trial->next ? game->call.trial->next : game->turn.plan.actor;
    int skipped = th_actor_exists(game, actor) ? th_plan_count_skipped(game, actor) : 0;
    g_autofree th_entry *first = skipped == 1 ? th_look_ahead(game, 0, 1) : NULL;

    if (skipped == TH_EXTRA_GO)
        show_entry(game, seat, (th_entry){.actor = actor}, unseen, forecast);
    return first && first->actor == TH_ROUND_END ? 0 : MAX(skipped, 0);
}

static json_t *list_entries(th_game *game, int seat, int count)
{
    json_t *forecast = json_array();
    g_autoptr(GHashTable) unseen = g_hash_table_new(NULL, NULL);

    if (game->status != TH_RUNNING || game->roster.is_secret)
        return forecast;
    if (game->actors.up)
        show_entry(game, seat, (th_entry){.actor = game->actors.up}, unseen, forecast);

    int skipped =
        (int)json_array_size(forecast) < count ? foresee_plan(game, seat, unseen, forecast) : 0;
    for (int depth = count, looked = 0;
         (int)json_array_size(forecast) < count && depth <= MAX_LOOKAHEAD; depth *= 2) {
        g_autofree th_entry *all = th_look_ahead(game, skipped, skipped + depth);
        for (; looked < depth && (int)json_array_size(forecast) < count; looked++) {
            th_entry entry = all[skipped + looked];
            entry.round -= all[skipped].round - th_game_round(game);
            show_entry(game, seat, entry, unseen, forecast);
        }
    }
    return forecast;
}

json_t *th_game_forecast(th_game *game, int seat, int count)
{
    th_trial trial;

    if (!game->spec.ruleset->foresee || !seat || game->status != TH_RUNNING)
        return list_entries(game, seat, count);
    begin_trial(game, &trial);
    game->spec.ruleset->foresee(game->state, seat);

    json_t *forecast = list_entries(game, seat, count);
    end_trial(game);
    return forecast;
}

bool th_game_shows_who_is_up(const th_game *game, int seat)
{
    const th_ruleset *rules = game->spec.ruleset;

    return game->actors.up && !game->roster.is_secret &&
           (!rules->sees || rules->sees(game->state, seat, game->actors.up));
}

json_t *th_game_preview(th_game *game, int seat, const json_t *action, th_error *error)
{
    const th_ruleset *rules = game->spec.ruleset;
    json_auto_t *result = json_object();
    th_trial trial;

    if (!th_require_able(game, th_roster_seat(&game->roster, seat), action, &game->call.is_anytime,
                         error))
        return NULL;
    th_fail(error, TH_ILLEGAL_ACTION, "The rules do not allow that action.");
    begin_trial(game, &trial);
    game->call.refusal = error;
    bool legal = !rules->preview || rules->preview(game->state, seat, action, result);
    if (legal)
        json_object_set_new(result, "forecast",
                            list_entries(game, seat, game->spec.scheduler.forecast));
    end_trial(game);
    game->call.is_anytime = false;
    game->call.refusal = NULL;
    return legal ? json_incref(result) : NULL;
}
