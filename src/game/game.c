/* Making a game, giving it another config, and freeing it. */
#include "game/internal.h"

const char *const th_status_names[] = {"waiting", "running", "over", "halted", NULL};

const th_part *const th_game_parts[] = {&th_roster_part, &th_host_part,     &th_turn_part,
                                        &th_timing_part, &th_actors_part,   &th_proposals_part,
                                        &th_result_part, &th_profiles_part, NULL};

th_game *th_game_frame(const th_catalog *catalog, json_t *entry)
{
    th_game *game = g_new0(th_game, 1);

    game->catalog = catalog;
    th_spec_read(catalog, entry, &game->spec);
    th_roster_init(&game->roster, game->spec.seats, game->spec.bots);
    th_teams_assign(game);
    th_actors_init(game);
    game->timing.memory = json_object();
    game->timing.lasting = json_object();

    const th_ruleset *rules = game->spec.ruleset;
    th_game_set_traits(game,
                       (th_traits){rules->choose, rules->timeout, rules->anytime, rules->resample,
                                   rules->evaluate, rules->perfect_information, rules->may_finish,
                                   rules->channels, rules->check_setup},
                       NULL);
    return game;
}

/* A time that has passed already means nothing, so a game that repeats starts as any other. */
static void read_start(th_game *game)
{
    const char *text = th_get_text(game->spec.entry, "start_at");
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    int64_t ms = time ? g_date_time_to_unix(time) * TH_SECOND_MS : 0;

    game->timing.start_ms = ms > game->now.wall_ms || ms == game->timing.start_ms ? ms : 0;
}

static json_t *without_password(json_t *entry)
{
    if (!json_object_get(entry, "password"))
        return json_incref(entry);
    json_t *copy = json_copy(entry);
    json_object_del(copy, "password");
    return copy;
}

th_game *th_game_new(const th_catalog *catalog, const json_t *entry, const char *seed, th_time now)
{
    json_auto_t *whole = th_entry_with_defaults(entry);
    json_t *own = without_password(whole);
    th_game *game = th_game_frame(catalog, own);

    game->now = now;
    th_game_set_origin(game, 0, false);
    th_random_init(&game->random, th_get_text(own, "seed") ? th_get_text(own, "seed") : seed, 0);
    read_start(game);
    /* The coin is no secret, so it gets a draw from the stream and never the seed itself. */
    game->actors.sched =
        th_sched_new(&game->spec.scheduler, (int64_t)th_random_below(&game->random, TH_MAX_EXACT));
    th_game_set_timer(game, json_object_get(own, "timer"));
    game->state = game->spec.ruleset->create(game, json_object_get(own, "options"));
    return game;
}

void th_game_free(th_game *game)
{
    if (game->state)
        game->spec.ruleset->destroy(game->state);
    for (size_t i = G_N_ELEMENTS(th_game_parts) - 1; i-- > 0;) {
        if (th_game_parts[i]->clear)
            th_game_parts[i]->clear(game);
    }
    json_decref(game->moves);
    g_free(game->bots);
    g_clear_pointer(&game->memories, g_hash_table_unref);
    json_decref(game->spec.entry);
    if (game->trace)
        g_string_free(game->trace, TRUE);
    g_free(game->failure);
    g_free(game);
}

bool th_entry_check_setup(const th_catalog *catalog, const json_t *entry, th_error *error)
{
    const json_t *setup = json_object_get(entry, "setup");
    g_autoptr(th_game) game = setup ? th_game_new(catalog, entry, "setup", (th_time){0}) : NULL;

    return !game || th_game_check_setup(game, setup, 0, error);
}

void th_game_configure(th_game *game, const json_t *given)
{
    json_auto_t *entry = th_game_complete_entry(game, given);
    json_auto_t *old = game->spec.entry;
    json_t *own = json_copy(old);

    for (const char *const *key = th_live_keys; *key; key++) {
        if (json_object_set_new(own, *key, json_deep_copy(json_object_get(entry, *key))) != 0)
            json_object_del(own, *key);
    }
    /* The game may have another script than the entry, and keeps the timers that it uses. */
    if (json_object_update_missing(json_object_get(own, "timers"),
                                   json_object_get(old, "timers")) != 0)
        json_object_set(own, "timers", json_object_get(old, "timers"));
    th_spec_read(game->catalog, own, &game->spec);
    game->roster.standings++;
    read_start(game);
    for (int number = 1; game->spec.away_after_ms == 0 && number <= game->roster.count; number++) {
        if (game->roster.seats[number].flags & TH_SEAT_AWAY)
            th_roster_see(&game->roster, &game->roster.seats[number], game->now.steady_ms);
    }
}

bool th_apply_configure(th_game *game, const th_input *input, th_error *error G_GNUC_UNUSED)
{
    th_game_configure(game, input->configure.entry);
    return true;
}
