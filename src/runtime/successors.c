/* The games that follow one which is over. If it repeats, it is kept under another id, and a new
 * game takes its own. A rematch is a new game with a new id, and the same players. */
#include "base/check.h"
#include "base/json.h"
#include "base/text.h"
#include "runtime/scripts.h"
#include "runtime/worker.h"

#include <string.h>

/* The entry of one of the config's games, as it was last read; or NULL. */
static json_t *read_config_entry(th_instance *instance, const char *name)
{
    bool is_own = strcmp(name, instance->record.id) == 0;

    if (is_own && instance->config_entry)
        return json_deep_copy(instance->config_entry);

    th_db *db = th_batch_begin_read(instance->batch);
    g_autofree char *body = th_db_get_entry(db, name, NULL);
    json_t *entry = body ? json_loads(body, 0, NULL) : NULL;
    th_scripts *scripts = th_scripts_read(db, is_own ? instance->key : th_db_find_game(db, name));
    th_batch_end_read(instance->batch, db);
    if (!th_scripts_unpack(scripts, entry))
        g_clear_pointer(&entry, json_decref);
    th_scripts_free(scripts);
    return entry;
}

/* The preset or the config's game that it was made from, as that is today; or NULL. */
static json_t *read_source(th_instance *instance)
{
    const char *name = th_get_text(th_game_spec(instance->game)->entry, "name");
    json_t *preset = json_object_get(instance->batch->context.config->presets, name);

    return preset ? json_deep_copy(preset) : read_config_entry(instance, name);
}

/* The game's own settings for a new game, with today's script. If that script does not take them,
 * the new game has today's settings too. */
static json_t *renew_entry(th_instance *instance)
{
    const json_t *own = th_game_spec(instance->game)->entry;
    json_auto_t *source = read_source(instance);
    json_auto_t *entry = json_deep_copy(own);
    g_autoptr(th_check) check = th_check_new(instance->now.wall_ms);

    if (th_game_has_old_rules(instance->game))
        th_entry_take_defaults(entry, source);
    if (!json_object_get(source, "script") || !th_json_differs(own, source, "script"))
        return json_incref(entry);
    th_entry_take_script(entry, source, check);
    if (th_check_count(check) == 0 &&
        th_spec_check(instance->batch->context.catalog, entry, TH_FROM_OUTSIDE, check))
        return json_incref(entry);
    json_object_del(source, "choices");
    json_object_set(source, "unlisted", json_object_get(entry, "unlisted"));
    return json_incref(source);
}

th_succession th_succession_plan(th_instance *instance)
{
    const th_spec *spec = th_game_spec(instance->game);

    if (!spec->repeat)
        return (th_succession){0};
    g_autoptr(th_check) check = th_check_new(0);
    json_auto_t *entry = read_config_entry(instance, instance->record.id);
    if (!entry && instance->record.creator)
        entry = renew_entry(instance);
    if (!th_get_boolean(entry, "repeat") ||
        !th_spec_check(instance->batch->context.catalog, entry, TH_FROM_STORE, check))
        return (th_succession){0};
    for (int64_t number = instance->key;; number++) {
        g_autofree char *id =
            g_strdup_printf("%.*s-%" G_GINT64_FORMAT, TH_MAX_ID_STEM, instance->record.id, number);
        if (th_batch_claim(instance->batch, id))
            return (th_succession){json_incref(entry), g_steal_pointer(&id)};
    }
}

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
    g_ptr_array_add(batch->appends, next->append = th_append_new());
    next->append->key = next->key;
    th_instance_name(next, id);
    next->record.password = g_strdup(instance->record.password);
    next->record.creator = instance->record.creator;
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
    for (guint i = 0; i < players->len; i++) {
        const th_seat *seat = players->pdata[(i + shift) % players->len];
        th_instance_submit(
            next, (th_input){TH_INPUT_JOIN, .player = seat->player, .text = seat->name}, &unused);
    }
    if (next->game && th_game_free_seats(next->game) > 0 &&
        th_game_spec(next->game)->start == TH_START_FULL)
        th_instance_submit(next, (th_input){TH_INPUT_OPEN, .on = !has_free_seats}, &unused);
}

void th_succession_rematch(th_instance *instance)
{
    json_auto_t *entry = renew_entry(instance);
    g_autofree char *id = th_claim_new_id(instance->batch, entry);
    th_error unused;

    json_object_set_new(entry, "repeat", json_false());

    th_instance *next = begin_successor(instance, id, entry);
    seat_again(next, instance->game);
    end_successor(next);
    th_instance_log(instance, TH_INFO, "its rematch is %s", id);
    th_instance_apply(instance, &(th_input){TH_INPUT_REMATCH, instance->now, .text = id}, &unused);
    th_notify_text(instance, "game.rematch", "rematch", id);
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
