/* A game that repeats: once it is over it is kept under another id, and a new game takes its own.
 */
#include "base/check.h"
#include "base/text.h"
#include "runtime/scripts.h"
#include "runtime/worker.h"

/* Leaves room in an id for a dash and a number. */
#define MAX_ID_STEM (TH_MAX_ID - 20)

/* The config's entry for the game, as it was last read; or NULL. */
static json_t *read_config_entry(th_instance *instance)
{
    if (instance->config_entry)
        return json_deep_copy(instance->config_entry);

    th_db *db = th_batch_begin_read(instance->batch);
    g_autofree char *body = db->backend->get_entry(db, instance->record.id, NULL);
    json_t *entry = body ? json_loads(body, 0, NULL) : NULL;
    th_scripts *scripts = th_scripts_read(db, instance->key);
    th_batch_end_read(instance->batch, db);
    if (!th_scripts_unpack(scripts, entry))
        g_clear_pointer(&entry, json_decref);
    th_scripts_free(scripts);
    return entry;
}

th_succession th_succession_plan(th_instance *instance)
{
    const th_spec *spec = th_game_spec(instance->game);

    if (!spec->repeat)
        return (th_succession){0};
    g_autoptr(th_check) check = th_check_new(0);
    json_auto_t *entry = read_config_entry(instance);
    if (!entry && instance->record.creator)
        entry = json_deep_copy(spec->entry);
    if (!th_get_boolean(entry, "repeat") ||
        !th_spec_check(instance->batch->context.catalog, entry, TH_FROM_STORE, check))
        return (th_succession){0};
    for (int64_t number = instance->key;; number++) {
        g_autofree char *id =
            g_strdup_printf("%.*s-%" G_GINT64_FORMAT, MAX_ID_STEM, instance->record.id, number);
        if (th_batch_claim(instance->batch, id))
            return (th_succession){json_incref(entry), g_steal_pointer(&id)};
    }
}

/* It is stored and not kept loaded. Its alarm starts it, so that a game which ends as it starts
 * cannot recurse. */
static void store_successor(const th_instance *instance, const json_t *entry)
{
    th_batch *batch = instance->batch;
    th_instance *next = th_instance_new(th_claims_next_key(batch->context.claims));

    th_owner_take(&next->owner);
    next->batch = batch;
    next->now = instance->now;
    g_ptr_array_add(batch->appends, next->append = th_append_new());
    next->append->key = next->key;
    th_instance_name(next, instance->record.id);
    next->record.password = g_strdup(instance->record.password);
    next->record.creator = instance->record.creator;
    next->record.previous = instance->key;
    th_instance_install_new(next, entry);
    th_owner_release(&next->owner);
    th_instance_free(next);
}

void th_succession_carry_out(th_instance *instance, th_succession plan)
{
    if (!plan.entry)
        return;
    th_instance_log(instance, TH_INFO, "kept as %s; a new game takes the name", plan.kept_as);
    store_successor(instance, plan.entry);
    json_decref(plan.entry);
    g_clear_pointer(&instance->config_entry, json_decref);
    g_free(instance->record.id);
    instance->record.id = plan.kept_as;
    th_append_record(instance->append, &instance->record);
    instance->changed = true;
}
