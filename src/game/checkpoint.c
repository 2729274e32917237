#include "game/checkpoint.h"

#include "game/internal.h"

/* Actors and seats are copied only once something is about to change one. */
struct th_checkpoint {
    guint events;
    int64_t seq, spaced_seq;
    th_random random;
    th_actor last_actor, up;
    bool own_actors, over;
    th_sched *sched;
    GPtrArray *roles;
    th_seat *seats;
    int64_t deaths;
    th_plan plan;
    json_t *kept_profiles;
};

void th_checkpoint_begin(th_game *game)
{
    game->call.checkpoint = g_new(th_checkpoint, 1);
    *game->call.checkpoint = (th_checkpoint){th_outcome_event_count(game->outcome),
                                             game->seq,
                                             game->spaced_seq,
                                             game->random,
                                             game->actors.last,
                                             game->actors.up,
                                             game->actors.are_own,
                                             game->outcome->over,
                                             .deaths = game->result.deaths,
                                             .plan = game->turn.plan,
                                             .kept_profiles = json_incref(game->kept_profiles)};
}

void th_checkpoint_keep_seats(const th_game *game)
{
    if (game->call.checkpoint && !game->call.checkpoint->seats)
        game->call.checkpoint->seats =
            g_memdup2(game->roster.seats, sizeof(th_seat) * (size_t)(game->roster.count + 1));
}

static gboolean copy_role(void *actor G_GNUC_UNUSED, void *role, void *roles)
{
    th_role *copy = g_memdup2(role, sizeof *copy);

    copy->name = g_strdup(copy->name);
    g_ptr_array_add(roles, copy);
    return FALSE;
}

void th_checkpoint_keep_actors(const th_game *game)
{
    th_checkpoint *kept = game->call.checkpoint;

    if (!kept || kept->sched)
        return;
    th_checkpoint_keep_seats(game);
    kept->sched = th_sched_copy(game->actors.sched);
    kept->roles = g_ptr_array_new_with_free_func(th_role_free);
    g_tree_foreach(game->actors.roles, copy_role, kept->roles);
}

static void restore_actors(th_game *game, th_checkpoint *kept)
{
    th_sched_free(game->actors.sched);
    game->actors.sched = g_steal_pointer(&kept->sched);
    for (th_actor actor = kept->last_actor + 1; actor <= game->actors.last; actor++)
        th_role_remove(game, actor);
    for (int seat = 1; seat <= game->roster.count; seat++)
        g_clear_pointer(&game->actors.by_seat[seat], g_array_unref);
    for (guint i = 0; i < kept->roles->len; i++) {
        th_role *role = kept->roles->pdata[i];
        th_role_admit(game, *role);
        role->name = NULL;
    }
    game->actors.last = kept->last_actor;
    game->actors.up = kept->up;
    game->actors.are_own = kept->own_actors;
}

static void restore(th_game *game, th_checkpoint *kept)
{
    if (game->outcome->events)
        g_array_set_size(game->outcome->events, kept->events);
    game->seq = kept->seq;
    game->spaced_seq = kept->spaced_seq;
    json_decref(game->kept_profiles);
    game->kept_profiles = json_incref(kept->kept_profiles);
    game->result.deaths = kept->deaths;
    game->turn.plan = kept->plan;
    game->result.has_death = false;
    game->random = kept->random;
    if (game->outcome->over && !kept->over) {
        game->outcome->over = false;
        game->status = game->failure ? TH_HALTED : TH_RUNNING;
        g_clear_pointer(&game->result.winners, json_decref);
    }
    if (kept->sched)
        restore_actors(game, kept);
    for (int number = 1; kept->seats && number <= game->roster.count; number++) {
        th_seat *seat = &game->roster.seats[number];
        th_roster_set(&game->roster, seat, ~kept->seats[number].flags, false);
        th_roster_set(&game->roster, seat, kept->seats[number].flags, true);
        seat->orders = kept->seats[number].orders;
        seat->told_seq = kept->seats[number].told_seq;
        seat->added_ms = kept->seats[number].added_ms;
        seat->lasted = kept->seats[number].lasted;
        seat->rank = kept->seats[number].rank;
        seat->has_score = kept->seats[number].has_score;
        seat->score = kept->seats[number].score;
    }
}

void th_checkpoint_end(th_game *game, bool keep_changes)
{
    th_checkpoint *kept = g_steal_pointer(&game->call.checkpoint);

    if (!keep_changes)
        restore(game, kept);
    g_clear_pointer(&kept->sched, th_sched_free);
    g_clear_pointer(&kept->roles, g_ptr_array_unref);
    json_decref(kept->kept_profiles);
    g_free(kept->seats);
    g_free(kept);
}
