/* The games that follow one which is over. If it repeats, it is kept under another id, and a new
 * game takes its own. A rematch is a new game with a new id, and the same players. */
#include "base/check.h"
#include "base/json.h"
#include "base/text.h"
#include "instance/internal.h"
#include "instance/scripts.h"

#include <string.h>

/* It is stored and not kept loaded. Its alarm starts it, so that a game which ends as it starts
 * cannot recurse. It is in the same shard, so that one commit can have both. */
static th_instance *begin_successor(const th_instance *instance, const char *id,
                                    const json_t *entry)
{
    th_batch *batch = instance->batch;
    th_instance *next =
        th_instance_new(th_claims_next_key(batch->context.claims, th_shard_of(instance->key)));

    th_owner_take(&next->owner);
    next->batch = batch;
    next->now = instance->now;
    g_ptr_array_add(batch->appends, next->append = th_append_new(instance->append->backend));
    next->append->key = next->key;
    th_instance_name(next, id);
    next->record.password = g_strdup(instance->record.password);
    next->record.creator = instance->record.creator;
    next->record.has_creator = instance->record.has_creator;
    next->record.previous = strcmp(id, instance->record.id) == 0 ? instance->key : 0;
    th_instance_install_new(next, entry);
    return next;
}

static void end_successor(th_instance *next)
{
    th_progress_append(next);
    th_owner_release(&next->owner);
    th_instance_free(next);
}

/* The seat in the team before, if all teams are of one size and have only players' seats. */
static int move_with_team(const th_game *game, int seat)
{
    const json_t *teams = json_object_get(th_game_spec(game)->entry, "teams");
    size_t count = json_array_size(teams);
    size_t team = (size_t)th_seat_team(game, seat) - 1;
    const json_t *own = json_array_get(teams, team);
    size_t place = 0;

    for (size_t i = 0; i < count; i++) {
        if (json_array_size(json_array_get(teams, i)) != json_array_size(own) ||
            th_game_spec(game)->bots > 0)
            return seat;
    }
    while (json_integer_value(json_array_get(own, place)) != seat)
        place++;
    return (int)json_integer_value(
        json_array_get(json_array_get(teams, (team ? team : count) - 1), place));
}

/* A setup that the rules no longer accept is left behind. */
static void join_again(th_instance *next, const th_seat *seat, int number)
{
    json_auto_t *profile = th_instance_read_profile(next, seat->player);
    th_input input = {TH_INPUT_JOIN, next->now, number,
                      .join = {seat->player, seat->name,
                               .setup = json_object_get(seat->brought, "setup"), profile}};
    th_error unused;

    if (th_instance_apply(next, &input, &unused) || !next->game)
        return;
    input.join.setup = NULL;
    th_instance_apply(next, &input, &unused);
}

/* The first to have had a seat takes the last, unless the game was aborted. Bots fill as many seats
 * as they did. */
static void seat_again(th_instance *next, const th_game *game)
{
    const th_roster *before = th_game_roster(game);
    guint shift = !th_game_was_aborted(game);
    g_autoptr(GPtrArray) players = g_ptr_array_new();
    bool has_free_seats = false;
    th_error unused;

    for (int number = 1; number <= before->player_seats; number++) {
        has_free_seats |= !th_roster_seat(before, number);
        if (before->seats[number].player)
            g_ptr_array_add(players, &before->seats[number]);
    }
    for (guint i = 0; next->game && i < players->len; i++) {
        const th_seat *seat = players->pdata[(i + shift) % players->len];
        int in_team = seat->team && shift ? move_with_team(game, seat->number) : seat->number;
        join_again(next, seat, seat->team ? in_team : 0);
    }
    if (next->game && th_game_free_seats(next->game) > 0 &&
        th_game_spec(next->game)->start == TH_START_FULL)
        th_instance_apply(
            next, &(th_input){TH_INPUT_OPEN, next->now, .open.all_bots = !has_free_seats}, &unused);
}

void th_succession_rematch(th_instance *instance)
{
    json_auto_t *entry = th_succession_entry(instance);
    g_autofree char *id = th_claim_new_id(instance->batch, entry);
    th_error unused;

    json_object_set_new(entry, "repeat", json_false());
    if (json_object_get(entry, "teams"))
        json_object_set_new(entry, "seating", json_string("chosen"));

    th_instance *next = begin_successor(instance, id, entry);
    seat_again(next, instance->game);
    end_successor(next);
    th_instance_log(instance, TH_INFO, "its rematch is %s", id);
    th_instance_apply(instance, &(th_input){TH_INPUT_REMATCH, instance->now, .rematch.id = id},
                      &unused);
    th_notify_value(instance, "game.rematch", "rematch", json_string(id));
}

void th_succession_carry_out(th_instance *instance, th_succession plan)
{
    if (!plan.entry)
        return;
    th_instance_log(instance, TH_INFO, "kept as %s; a new game takes the name", plan.kept_as);
    end_successor(begin_successor(instance, instance->record.id, plan.entry));
    json_decref(plan.entry);
    g_clear_pointer(&instance->config_entry, json_decref);
    g_free(instance->record.id);
    instance->record.id = plan.kept_as;
    th_append_record(instance->append, &instance->record);
    instance->changed = instance->result_changed = true;
}
