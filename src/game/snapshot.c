/* A whole game as JSON. This is a stored format: keys may be added, and never changed. */
#include "game/internal.h"

static const char *const saved_statuses[] = {"waiting", "running", "over", NULL};

static const th_setting random_fields[] = {
    {"seed", TH_TEXT, .required = true, .min = 1, .max = TH_MAX_SEED},
    {"drawn", TH_INTEGER, .max = TH_MAX_EXACT},
    {0},
};

/* What is in none of the parts. */
static const th_setting own_fields[] = {
    {TH_FIELD(th_game, status, TH_CHOICE), .required = true, .choices = saved_statuses},
    {TH_FIELD(th_game, seq, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_game, spaced_seq, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_game, spectators_seq, TH_INTEGER), .max = TH_MAX_EXACT},
    {TH_FIELD(th_game, now, TH_GROUP), .required = true, .members = th_time_fields},
    {TH_FIELD(th_game, revision, TH_INTEGER), .max = TH_REVISION},
    {TH_FIELD(th_game, has_old_rules, TH_BOOLEAN)},
    {"entry", TH_GROUP, .required = true},
    {"random", TH_GROUP, .required = true, .members = random_fields},
    {"state", TH_ANY, .required = true},
    {0},
};

static void add_fields(GArray *all, const th_setting *rows)
{
    for (; rows->name; rows++)
        g_array_append_vals(all, rows, 1);
}

/* Those of the game and of all its parts, for g_free. */
static th_setting *list_fields(void)
{
    GArray *all = g_array_sized_new(TRUE, FALSE, sizeof(th_setting), 63);

    add_fields(all, own_fields);
    for (const th_part *const *part = th_game_parts; *part; part++)
        add_fields(all, (*part)->fields);
    return (th_setting *)(void *)g_array_free(all, FALSE);
}

static bool is_blank(const th_setting *row, const json_t *value)
{
    if (row->type == TH_ANY || row->required)
        return false;
    return json_is_false(value) || (json_is_integer(value) && json_integer_value(value) == 0) ||
           (json_is_array(value) && json_array_size(value) == 0) ||
           (json_is_object(value) && json_object_size(value) == 0) ||
           (json_is_string(value) && json_string_length(value) == 0);
}

/* A key that is left out loads as zero or empty. */
static void drop_blanks(const th_setting *rows, json_t *object)
{
    for (; rows->name; rows++) {
        json_t *value = json_object_get(object, rows->name);

        for (size_t i = 0; rows->members && i < json_array_size(value); i++)
            drop_blanks(rows->members, json_array_get(value, i));
        if (rows->members && json_is_object(value))
            drop_blanks(rows->members, value);
        if (is_blank(rows, value))
            json_object_del(object, rows->name);
    }
}

json_t *th_game_save(const th_game *game)
{
    g_autofree th_setting *fields = list_fields();
    json_t *saved = th_settings_write(fields, game);

    for (const th_part *const *part = th_game_parts; *part; part++) {
        if ((*part)->save)
            (*part)->save(game, saved);
    }
    json_object_update_new(
        saved, json_pack("{so s{ss sI} so}", "entry", json_deep_copy(game->spec.entry), "random",
                         "seed", game->random.seed, "drawn", (json_int_t)game->random.drawn,
                         "state", game->spec.ruleset->save(game->state)));
    drop_blanks(fields, saved);
    return saved;
}

/* What the engine relies on and no table can state. */
static void check_consistent(const th_game *game, th_check *check)
{
    bool sequential = game->spec.mode == TH_SEQUENTIAL;

    if (game->actors.up &&
        (!sequential || game->turn.is_extra || !th_actor_exists(game, game->actors.up)))
        th_check_fail(check, "up", "must be 0, or in sequential mode one of the actors");
    if (game->status != TH_RUNNING &&
        (game->turn.between || game->turn.all_finished || game->turn.began_idle ||
         game->clock.paused || game->turn.is_extra || game->turn.is_thinking))
        th_check_fail(check, "status", "must be \"running\" for a game that is in a turn");
    if (game->status == TH_WAITING && th_sched_count(game->actors.sched) > 0)
        th_check_fail(check, "status", "cannot be \"waiting\" once there are actors");
    for (int number = 1; sequential && !game->turn.is_extra && number <= game->roster.count;
         number++) {
        if ((bool)(game->roster.seats[number].flags & TH_SEAT_WANTED) !=
            (number == th_game_active(game)))
            th_check_fail(check, "up", "must be an actor of the one seat that is \"wanted\"");
    }
}

static void load_state(th_game *game, json_t *saved, th_check *check)
{
    const json_t *random = json_object_get(saved, "random");

    /* Whatever create rolls was rolled when the game was new, so the stream is set again. */
    th_random_init(&game->random, th_get_text(random, "seed"), th_get_integer(random, "drawn"));
    th_random stream = game->random;
    game->state = game->spec.ruleset->create(game, json_object_get(game->spec.entry, "options"));
    game->random = stream;
    th_check_enter(check, "state");
    game->spec.ruleset->load(game->state, json_object_get(saved, "state"), check);
    th_check_leave(check);
}

th_game *th_game_load(const th_catalog *catalog, json_t *saved, th_origin origin, th_check *check)
{
    g_autofree th_setting *fields = list_fields();
    size_t before = th_check_count(check);

    if (!th_check_settings(check, fields, saved))
        return NULL;
    th_check_enter(check, "entry");
    bool has_entry = th_spec_check(catalog, json_object_get(saved, "entry"), origin, check);
    th_check_leave(check);
    if (!th_timing_check(catalog, saved, origin, check) || !has_entry)
        return NULL;
    th_entry_migrate(json_object_get(saved, "entry"));
    g_autoptr(th_game) game = th_game_frame(catalog, json_copy(json_object_get(saved, "entry")));
    th_settings_read(fields, saved, game);
    for (const th_part *const *part = th_game_parts; *part; part++) {
        if ((*part)->load)
            (*part)->load(game, saved, check);
    }
    if (game->actors.sched)
        check_consistent(game, check);
    if (th_check_count(check) == before)
        load_state(game, saved, check);
    return th_check_count(check) > before ? NULL : g_steal_pointer(&game);
}
