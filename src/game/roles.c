/* The part of a game that is its actors: the scheduler, and each actor's name and seat. */
#include "base/hash.h"
#include "game/internal.h"

#define MAX_ACTORS 1000000

static int by_number(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

void th_role_free(void *role)
{
    g_free(((th_role *)role)->name);
    g_free(role);
}

void th_actors_init(th_game *game)
{
    game->actors.roles = g_tree_new_full(by_number, NULL, NULL, th_role_free);
    game->actors.by_seat = g_new0(GArray *, game->roster.count + 1);
}

th_role *th_role_find(const th_game *game, th_actor actor)
{
    if (game->call.trial && actor > game->actors.last &&
        (guint)(actor - game->actors.last) <= game->call.trial->added->len)
        return game->call.trial->added->pdata[actor - game->actors.last - 1];
    return g_tree_lookup(game->actors.roles, GINT_TO_POINTER(actor));
}

void th_role_admit(th_game *game, th_role role)
{
    GArray **actors = &game->actors.by_seat[role.seat];

    game->actors.changes = th_hash_mix(th_hash_number(game->actors.changes + (uint64_t)role.actor,
                                                      2 * role.seat + role.automatic));
    g_tree_insert(game->actors.roles, GINT_TO_POINTER(role.actor), g_memdup2(&role, sizeof role));
    if (role.seat == 0)
        return;
    if (!*actors)
        *actors = g_array_new(FALSE, FALSE, sizeof(th_actor));
    g_array_append_val(*actors, role.actor);
}

void th_role_remove(th_game *game, th_actor actor)
{
    game->actors.changes = th_hash_mix(game->actors.changes - (uint64_t)actor);
    g_tree_remove(game->actors.roles, GINT_TO_POINTER(actor));
}

bool th_actor_exists(const th_game *game, th_actor actor)
{
    return th_role_find(game, actor) != NULL;
}

int th_actor_seat(const th_game *game, th_actor actor)
{
    const th_role *role = th_role_find(game, actor);

    return role ? role->seat : 0;
}

int th_game_active(const th_game *game)
{
    const th_role *role =
        game->spec.mode == TH_SEQUENTIAL ? th_role_find(game, game->actors.up) : NULL;

    return role && !role->automatic ? role->seat : 0;
}

th_awaiting th_game_awaiting(const th_game *game, int viewer)
{
    const th_seat *own = th_roster_seat(&game->roster, viewer);

    if (!game->roster.is_secret)
        return (th_awaiting){th_game_active(game), game->roster.awaited, game->roster.finished};
    if (!own || !th_seat_is_awaited(own))
        return (th_awaiting){0};
    return (th_awaiting){th_game_active(game) == viewer ? viewer : 0, 1, !th_seat_is_pending(own)};
}

static const th_setting role_fields[] = {
    {TH_FIELD(th_role, actor, TH_INTEGER), .required = true, .min = 1, .max = INT32_MAX},
    {TH_FIELD(th_role, name, TH_TEXT), .required = true, .min = 1, .max = 256},
    {TH_FIELD(th_role, seat, TH_INTEGER), .max = TH_MAX_SEATS},
    {.name = "automatic", .type = TH_BOOLEAN, TH_MEMBER(th_role, automatic)},
    {0},
};

static const th_setting fields[] = {
    {"own_actors", TH_BOOLEAN, TH_MEMBER(th_game, actors.are_own)},
    {"last_actor", TH_INTEGER, TH_MEMBER(th_game, actors.last), .max = INT32_MAX / 2},
    {"up", TH_INTEGER, TH_MEMBER(th_game, actors.up), .max = INT32_MAX},
    {"actors", TH_GROUP, .list = MAX_ACTORS, .members = role_fields},
    {"scheduler", TH_GROUP, .required = true},
    {0},
};

static gboolean save_role(void *actor G_GNUC_UNUSED, void *role, void *list)
{
    json_array_append_new(list, th_settings_write(role_fields, role));
    return FALSE;
}

static void save(const th_game *game, json_t *saved)
{
    json_t *actors = json_array();

    g_tree_foreach(game->actors.roles, save_role, actors);
    json_object_set_new(saved, "actors", actors);
    json_object_set_new(saved, "scheduler", th_sched_save(game->actors.sched));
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
        if (role.actor <= last || role.actor > game->actors.last ||
            !th_sched_has(game->actors.sched, role.actor))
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
    if (json_array_size(list) != th_sched_count(game->actors.sched))
        th_check_fail(check, "actors", "must list every one of the scheduler's actors");
}

static void load(th_game *game, json_t *saved, th_check *check)
{
    th_check_enter(check, "scheduler");
    game->actors.sched =
        th_sched_load(&game->spec.scheduler, json_object_get(saved, "scheduler"), check);
    th_check_leave(check);
    if (game->actors.sched)
        load_roles(game, json_object_get(saved, "actors"), check);
}

static gboolean copy_role(void *actor G_GNUC_UNUSED, void *data, void *copy)
{
    th_role role = *(th_role *)data;

    role.name = g_strdup(role.name);
    th_role_admit(copy, role);
    return FALSE;
}

static void copy_actors(th_game *copy, const th_game *game)
{
    copy->actors = game->actors;
    copy->actors.sched = th_sched_copy(game->actors.sched);
    th_actors_init(copy);
    g_tree_foreach(game->actors.roles, copy_role, copy);
    copy->actors.changes = game->is_copy ? game->actors.changes : 0;
}

static void clear(th_game *game)
{
    for (int seat = 0; seat <= game->roster.count; seat++)
        g_clear_pointer(&game->actors.by_seat[seat], g_array_unref);
    g_free(game->actors.by_seat);
    g_tree_destroy(game->actors.roles);
    g_clear_pointer(&game->actors.sched, th_sched_free);
}

void th_actors_assign(th_game *copy, const th_game *from)
{
    if (copy->actors.changes == from->actors.changes) {
        th_sched_assign(copy->actors.sched, from->actors.sched);
        copy->actors.up = from->actors.up;
        copy->actors.are_own = from->actors.are_own;
    } else {
        clear(copy);
        copy_actors(copy, from);
    }
}

const th_part th_actors_part = {fields, save, load, copy_actors, clear};
