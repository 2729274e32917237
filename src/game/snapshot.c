/* A whole game as JSON. This is a stored format: keys may be added, and never changed. */
#include "game/internal.h"

#define MAX_ACTORS 1000000

static const char *const saved_statuses[] = {"waiting", "running", "over", NULL};

static const th_setting role_fields[] = {
    {TH_FIELD(th_role, actor, TH_INTEGER), .required = true, .min = 1, .max = INT32_MAX},
    {TH_FIELD(th_role, name, TH_TEXT), .required = true, .min = 1, .max = 256},
    {TH_FIELD(th_role, seat, TH_INTEGER), .max = TH_MAX_SEATS},
    {.name = "automatic", .type = TH_BOOLEAN, TH_MEMBER(th_role, automatic)},
    {0},
};

static const th_setting random_fields[] = {
    {"seed", TH_TEXT, .required = true, .min = 1, .max = TH_MAX_SEED},
    {"drawn", TH_INTEGER, .max = TH_MAX_EXACT},
    {0},
};

static const th_setting idle_timer_fields[] = {
    {"timer", TH_GROUP, .required = true},
    {"lasting", TH_GROUP, .required = true},
    {0},
};

static const th_setting game_fields[] = {
    {TH_FIELD(th_game, status, TH_CHOICE), .required = true, .choices = saved_statuses},
    {TH_FIELD(th_game, turn, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_game, seq, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_game, now, TH_GROUP), .required = true, .members = th_time_fields},
    {TH_FIELD(th_game, clock, TH_GROUP), .required = true, .members = th_clock_fields},
    {TH_FIELD(th_game, between, TH_BOOLEAN), .fallback = "false"},
    {TH_FIELD(th_game, all_finished, TH_BOOLEAN), .fallback = "false"},
    {TH_FIELD(th_game, began_idle, TH_BOOLEAN), .fallback = "false"},
    {TH_FIELD(th_game, began_up, TH_BOOLEAN), .fallback = "false"},
    {TH_FIELD(th_game, own_actors, TH_BOOLEAN), .fallback = "false"},
    {TH_FIELD(th_game, last_actor, TH_INTEGER), .max = INT32_MAX / 2},
    {TH_FIELD(th_game, up, TH_INTEGER), .max = INT32_MAX},
    {TH_FIELD(th_game, start_ms, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_game, revision, TH_INTEGER), .max = TH_REVISION},
    {TH_FIELD(th_game, has_old_rules, TH_BOOLEAN)},
    {TH_FIELD(th_game, creator, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_game, creator_left, TH_BOOLEAN)},
    {TH_FIELD(th_game, is_named, TH_BOOLEAN)},
    {TH_FIELD(th_game, attended_ms, TH_INTEGER), .min = -TH_MAX_EXACT, .max = TH_MAX_EXACT},
    {TH_FIELD(th_game, grace_ms, TH_INTEGER), .min = -TH_MAX_EXACT, .max = TH_MAX_EXACT},
    {TH_FIELD(th_game, end_reason, TH_CHOICE), .choices = th_end_reason_names},
    {TH_FIELD(th_game, deaths, TH_INTEGER), .max = TH_MAX_EXACT / 2},
    {TH_FIELD(th_game, paused_by, TH_INTEGER), .max = TH_PAUSED_WITH_ALL},
    {TH_FIELD(th_game, is_held, TH_BOOLEAN)},
    {TH_FIELD(th_game, is_extra, TH_BOOLEAN)},
    {TH_FIELD(th_game, bot_turns, TH_INTEGER), .max = INT32_MAX / 2},
    {TH_FIELD(th_game, is_thinking, TH_BOOLEAN)},
    {TH_FIELD(th_game, thinking_ms, TH_INTEGER), .min = -TH_MAX_EXACT, .max = TH_MAX_EXACT},
    {"plan", TH_GROUP, .members = th_plan_fields},
    {"timer_name", TH_TEXT, .max = TH_MAX_TIMER_NAME, .fallback = ""},
    {.name = "idle_timers", .type = TH_GROUP},
    {"deadline_reason", TH_TEXT, .max = 256},
    {TH_FIELD(th_game, extension_key, TH_TEXT), .min = 1, .max = TH_MAX_KEY},
    {"rematch", TH_TEXT, .min = 1, .max = 256},
    {"final_clocks", TH_INTEGER, .list = TH_MAX_SEATS, .min = -TH_MAX_EXACT, .max = TH_MAX_EXACT},
    {"proposals", TH_GROUP, .members = th_proposals_fields},
    {"arrivals", TH_INTEGER, .max = TH_MAX_EXACT, .fallback = "0"},
    {"timer_lasting", TH_GROUP, .fallback = "{}"},
    {"entry", TH_GROUP, .required = true},
    {"timer", TH_GROUP, .required = true},
    {"timer_memory", TH_GROUP, .fallback = "{}"},
    {"random", TH_GROUP, .required = true, .members = random_fields},
    {"winners", TH_INTEGER, .list = TH_MAX_SEATS, .min = 1, .max = TH_MAX_SEATS},
    {"seats", TH_GROUP, .list = TH_MAX_SEATS, .members = th_seat_fields},
    {"actors", TH_GROUP, .list = MAX_ACTORS, .members = role_fields},
    {"scheduler", TH_GROUP, .required = true},
    {"state", TH_ANY, .required = true},
    {0},
};

static gboolean save_role(void *actor G_GNUC_UNUSED, void *role, void *list)
{
    json_array_append_new(list, th_settings_write(role_fields, role));
    return FALSE;
}

json_t *th_game_save(const th_game *game)
{
    json_t *saved = th_settings_write(game_fields, game);
    json_t *actors = json_array();

    g_tree_foreach(game->roles, save_role, actors);
    json_object_set_new(saved, "arrivals", json_integer(game->roster.arrivals));
    json_object_update_new(saved, json_pack("{ss* ss* so* so*}", "deadline_reason",
                                            game->deadline_reason, "rematch", game->rematch,
                                            "final_clocks", json_deep_copy(game->final_clocks),
                                            "proposals", th_proposals_save(game)));
    json_object_update_new(saved, json_pack("{so ss so*}", "plan", th_plan_save(game), "timer_name",
                                            game->timer_name, "idle_timers",
                                            json_deep_copy(game->idle_timers)));
    th_timing_write(game);
    json_object_set_new(saved, "timer_lasting", json_deep_copy(game->timer_lasting));
    json_object_update_new(
        saved,
        json_pack("{so so so s{ss sI} so* so so so so}", "entry", json_deep_copy(game->spec.entry),
                  "timer", json_deep_copy(game->timer_settings), "timer_memory",
                  json_deep_copy(game->timer_memory), "random", "seed", game->random.seed, "drawn",
                  (json_int_t)game->random.drawn, "winners", json_deep_copy(game->winners), "seats",
                  th_roster_save(&game->roster), "actors", actors, "scheduler",
                  th_sched_save(game->sched), "state", game->spec.ruleset->save(game->state)));
    return saved;
}

static void load_roles(th_game *game, const json_t *list, th_check *check)
{
    th_actor last = 0;
    size_t index;
    json_t *item;

    json_array_foreach(list, index, item) {
        th_role role = {0};
        th_settings_read(role_fields, item, &role);
        role.automatic |= role.seat == 0;
        th_check_enter(check, "actors[%zu]", index);
        if (role.actor <= last || role.actor > game->last_actor ||
            !th_sched_has(game->sched, role.actor))
            th_check_fail(check, "actor",
                          "must be one of the scheduler's actors, in order, up to last_actor");
        else if (role.seat && !th_roster_seat(&game->roster, role.seat))
            th_check_fail(check, "seat", "must be a seat that is taken, or 0");
        else
            th_role_admit(game,
                          (th_role){role.actor, g_strdup(role.name), role.seat, role.automatic});
        th_check_leave(check);
        last = role.actor;
        g_free(role.name);
    }
    if (json_array_size(list) != th_sched_count(game->sched))
        th_check_fail(check, "actors", "must list every one of the scheduler's actors");
}

/* What the engine relies on and no table can state. */
static void check_consistent(const th_game *game, th_check *check)
{
    bool sequential = game->spec.mode == TH_SEQUENTIAL;

    if (game->up && (!sequential || game->is_extra || !th_actor_exists(game, game->up)))
        th_check_fail(check, "up", "must be 0, or in sequential mode one of the actors");
    if (game->status != TH_RUNNING && (game->between || game->all_finished || game->began_idle ||
                                       game->clock.paused || game->is_extra || game->is_thinking))
        th_check_fail(check, "status", "must be \"running\" for a game that is in a turn");
    if (game->status == TH_WAITING && th_sched_count(game->sched) > 0)
        th_check_fail(check, "status", "cannot be \"waiting\" once there are actors");
    for (int number = 1; sequential && !game->is_extra && number <= game->roster.count; number++) {
        if ((bool)(game->roster.seats[number].flags & TH_SEAT_WANTED) !=
            (number == th_game_active(game)))
            th_check_fail(check, "up", "must be an actor of the one seat that is \"wanted\"");
    }
}

static bool check_settings(const th_catalog *catalog, json_t *saved, th_origin origin,
                           th_check *check)
{
    const char *name;
    json_t *idle;

    if (!th_check_settings(check, game_fields, saved))
        return false;
    th_check_enter(check, "entry");
    bool sound = th_spec_check(catalog, json_object_get(saved, "entry"), origin, check);
    th_check_leave(check);
    th_check_enter(check, "timer");
    sound &= th_timer_check(catalog, json_object_get(saved, "timer"), origin, check);
    th_check_leave(check);
    json_object_foreach(json_object_get(saved, "idle_timers"), name, idle) {
        th_check_enter(check, "idle_timers.%s", name);
        sound &= th_check_settings(check, idle_timer_fields, idle) &&
                 th_timer_check(catalog, json_object_get(idle, "timer"), origin, check);
        th_check_leave(check);
    }
    return sound;
}

th_game *th_game_load(const th_catalog *catalog, json_t *saved, th_origin origin, th_check *check)
{
    size_t before = th_check_count(check);

    if (!check_settings(catalog, saved, origin, check))
        return NULL;
    th_entry_migrate(json_object_get(saved, "entry"));
    g_autoptr(th_game) game = th_game_frame(catalog, json_copy(json_object_get(saved, "entry")));
    const json_t *random = json_object_get(saved, "random");
    th_settings_read(game_fields, saved, game);
    th_random_init(&game->random, th_get_text(random, "seed"), th_get_integer(random, "drawn"));
    th_plan_load(game, json_object_get(saved, "plan"));
    g_strlcpy(game->timer_name, th_get_text(saved, "timer_name"), sizeof game->timer_name);
    game->idle_timers = json_deep_copy(json_object_get(saved, "idle_timers"));
    th_game_set_timer(game, json_object_get(saved, "timer"));
    json_object_update(game->timer_memory, json_object_get(saved, "timer_memory"));
    json_object_update(game->timer_lasting, json_object_get(saved, "timer_lasting"));
    if (game->status == TH_OVER) {
        game->winners = json_array();
        json_array_extend(game->winners, json_object_get(saved, "winners"));
    }
    game->roster.arrivals = th_get_integer(saved, "arrivals");
    th_roster_load(&game->roster, json_object_get(saved, "seats"), check);
    th_proposals_load(game, json_object_get(saved, "proposals"), check);
    game->deadline_reason = g_strdup(th_get_text(saved, "deadline_reason"));
    game->rematch = g_strdup(th_get_text(saved, "rematch"));
    game->final_clocks = json_deep_copy(json_object_get(saved, "final_clocks"));

    th_check_enter(check, "scheduler");
    game->sched = th_sched_load(&game->spec.scheduler, json_object_get(saved, "scheduler"), check);
    th_check_leave(check);
    if (!game->sched)
        return NULL;
    load_roles(game, json_object_get(saved, "actors"), check);
    check_consistent(game, check);
    if (th_check_count(check) > before)
        return NULL;

    /* Whatever create rolls was rolled when the game was new. */
    th_random stream = game->random;
    game->state = game->spec.ruleset->create(game, json_object_get(game->spec.entry, "options"));
    game->random = stream;
    th_check_enter(check, "state");
    game->spec.ruleset->load(game->state, json_object_get(saved, "state"), check);
    th_check_leave(check);
    return th_check_count(check) > before ? NULL : g_steal_pointer(&game);
}
