/* Adding, changing and removing actors. */
#include "base/numbers.h"
#include "game/internal.h"

static void change(th_game *game, th_change what)
{
    th_checkpoint_keep_actors(game);
    if (game->call.trial)
        g_array_append_val(game->call.trial->changes, what);
    else
        th_sched_change(game->actors.sched, what);
}

static th_actor add(th_game *game, const th_actor_spec *spec)
{
    const th_seat *seat = th_roster_seat(&game->roster, spec->seat);
    th_role role = {
        .actor = game->call.trial ? game->actors.last + (int)game->call.trial->added->len + 1
                                  : ++game->actors.last,
        .name = g_strdup(spec->name),
        .seat = seat ? seat->number : 0,
        .automatic = spec->automatic || !seat,
    };
    bool player = !role.automatic && !(seat->flags & TH_SEAT_BOT);

    th_checkpoint_keep_actors(game);
    if (game->call.trial)
        g_ptr_array_add(game->call.trial->added, g_memdup2(&role, sizeof role));
    else
        th_role_admit(game, role);
    change(game, (th_change){TH_OP_ADD, role.actor, spec->speed, player, spec->actions});
    return role.actor;
}

th_actor th_actor_add(th_game *game, const th_actor_spec *spec)
{
    game->actors.are_own |= !game->call.trial;
    return add(game, spec);
}

void th_actors_add_default(th_game *game, int seat)
{
    if (!game->actors.are_own && th_seat_is_alive(game, seat))
        add(game, &(th_actor_spec){.name = th_seat_name(game, seat),
                                   .seat = seat,
                                   .speed = game->spec.scheduler.round_speed});
}

void th_actors_add_first(th_game *game)
{
    for (int number = 1; game->call.is_starting && number <= game->roster.count; number++)
        th_actors_add_default(game, number);
    game->call.is_starting = false;
}

void th_actors_stand_down(th_game *game)
{
    th_seat *seat = th_roster_seat(&game->roster, th_game_active(game));

    game->actors.up = 0;
    if (seat) {
        th_roster_set(&game->roster, seat, TH_SEAT_WANTED | TH_SEAT_OF_A_TURN, false);
        seat->orders = 0;
    }
}

static void take_from_seat(th_game *game, const th_role *role)
{
    GArray *actors = game->actors.by_seat[role->seat];

    if (role->actor == game->actors.up)
        th_actors_stand_down(game);
    for (guint i = 0; actors && i < actors->len; i++) {
        if (g_array_index(actors, th_actor, i) == role->actor)
            g_array_remove_index(actors, i);
    }
}

void th_actor_set_seat(th_game *game, th_actor actor, int seat)
{
    const th_role *role = game->outcome ? th_role_find(game, actor) : NULL;

    if (!role || !th_roster_seat(&game->roster, seat))
        return;
    th_checkpoint_keep_actors(game);
    take_from_seat(game, role);
    th_role_admit(game, (th_role){actor, g_strdup(role->name), seat, role->automatic});
    /* In the order that loading a save gives. */
    g_array_sort(game->actors.by_seat[seat], th_compare_ints);
}

void th_actor_remove(th_game *game, th_actor actor)
{
    const th_role *role = th_role_find(game, actor);

    change(game, (th_change){.op = TH_OP_REMOVE, .actor = actor});
    if (!role || game->call.trial)
        return;
    take_from_seat(game, role);
    th_role_remove(game, actor);
}

void th_actors_remove_all(th_game *game, int seat)
{
    const GArray *actors = game->actors.by_seat[seat];

    for (guint i = actors ? actors->len : 0; i-- > 0;)
        th_actor_remove(game, g_array_index(actors, th_actor, i));
}

bool th_actors_any_due(const th_game *game)
{
    for (int seat = 1; seat <= game->roster.player_seats; seat++) {
        const GArray *actors =
            th_seat_is_playing(&game->roster.seats[seat]) ? game->actors.by_seat[seat] : NULL;
        for (guint i = 0; actors && i < actors->len; i++) {
            th_actor actor = g_array_index(actors, th_actor, i);
            if (!th_role_find(game, actor)->automatic && th_sched_is_due(game->actors.sched, actor))
                return true;
        }
    }
    return false;
}

void th_actor_set_speed(th_game *game, th_actor actor, int speed)
{
    change(game, (th_change){.op = TH_OP_SPEED, .actor = actor, .value = speed});
}

void th_actor_set_speed_for(th_game *game, th_actor actor, int speed, int rounds)
{
    change(game, (th_change){TH_OP_SPEED, actor, speed, .rounds = MAX(rounds, 1)});
}

void th_actor_set_speed_after(th_game *game, th_actor actor, int speed, int rounds)
{
    change(game, (th_change){TH_OP_LATER_SPEED, actor, speed, .rounds = rounds});
}

void th_actor_set_priority(th_game *game, th_actor actor, int priority)
{
    change(game, (th_change){.op = TH_OP_PRIORITY, .actor = actor, .value = priority});
}

void th_actor_shift(th_game *game, th_actor actor, int percent)
{
    change(game, (th_change){.op = TH_OP_SHIFT, .actor = actor, .value = percent});
}

th_actor th_seat_actor(th_game *game, int seat)
{
    th_actors_add_first(game);

    const GArray *actors = th_roster_seat(&game->roster, seat) ? game->actors.by_seat[seat] : NULL;

    return actors && actors->len > 0 ? g_array_index(actors, th_actor, 0) : 0;
}

int64_t th_actor_readiness(const th_game *game, th_actor actor)
{
    int64_t meter = th_sched_meter(game->actors.sched, actor);
    int64_t threshold = th_sched_threshold(game->actors.sched);

    return meter / threshold * 100 + meter % threshold * 100 / threshold;
}

th_actor th_actor_up(const th_game *game)
{
    return game->actors.up;
}

void th_actors_rename_seat(th_game *game, th_seat *seat, const char *name)
{
    const GArray *actors = game->actors.by_seat[seat->number];

    for (guint i = 0; actors && i < actors->len; i++) {
        th_role *role = th_role_find(game, g_array_index(actors, th_actor, i));
        if (role && g_str_equal(role->name, seat->name)) {
            g_free(role->name);
            role->name = g_strdup(name);
        }
    }
    th_roster_rename(&game->roster, seat, name);
}
