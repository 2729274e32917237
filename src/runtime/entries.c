#include "runtime/entries.h"

#include "base/duration.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "instance/run.h"
#include "instance/scripts.h"
#include "instance/view_files.h"
#include "store/lobby.h"
#include "timer/timers.h"

#include <string.h>

/* So many games are dealt with at a time. */
#define MAX_UNFINISHED 128

/* A game that may have to change. */
typedef struct {
    char *name;
    size_t offset; /* of its entry in the config */
    enum { CREATE, UPDATE, RELEASE } kind;
} change;

typedef struct {
    th_step step; /* first the comparison, and last the removal of the entries that are gone */
    th_runtime *runtime;
    th_entries_request request;
    th_config *config;
    GArray *changes;
    GHashTable *listed; /* the keys of the names on the entries' lists of players */
    guint next;
    int unfinished;
    th_error error;
} application;

typedef struct {
    th_step step;
    application *application;
    const change *change;
} change_step;

int th_shard_for_id(const char *id)
{
    return (int)(th_hash_mix(th_hash_text(TH_HASH_START, id)) % TH_SHARDS);
}

/* Its entry is a new reference. */
static th_entry_change read_change(const change_step *s)
{
    size_t offset = s->change->offset;

    return (th_entry_change){
        s->change->name,
        s->change->kind == RELEASE ? NULL : th_config_next_game(s->application->config, &offset),
        s->change->kind == CREATE};
}

static bool apply_change(th_step *step, th_batch *batch)
{
    th_entry_change c = read_change((change_step *)step);

    if (th_instance_configure(batch->instance, c) && step->log)
        th_log(&batch->log, TH_INFO, "%s: created", c.name);
    json_decref(c.entry);
    return true;
}

static void finish_changes(th_step *step, th_db *db)
{
    const application *a = (application *)step;

    th_db_set_listed_names(db, a->listed);
    for (guint i = 0; i < a->changes->len; i++) {
        const change *c = &g_array_index(a->changes, change, i);
        if (c->kind == RELEASE)
            th_db_delete_entry(db, c->name);
    }
}

static void on_applied(th_step *step)
{
    application *a = (application *)step;

    if (!step->ok)
        a->error = step->error;
    a->request.done(a->request.context, a->error.reason == TH_OK ? NULL : &a->error);
    th_config_unref(a->config);
    g_array_unref(a->changes);
    g_hash_table_unref(a->listed);
    g_free(a);
}

static void submit_changes(application *a);

static void on_forwarded(void *context, const th_error *error)
{
    application *a = context;

    if (error && error->reason == TH_UNAVAILABLE)
        a->error = *error;
    a->unfinished--;
    submit_changes(a);
}

/* A game that has just been deleted, or halted by its own damage, is no reason to give up. */
static void on_changed(th_step *step)
{
    g_autofree change_step *s = (change_step *)step;
    application *a = s->application;
    th_error error;
    bool is_up = step->ok || th_context_is_up(th_runtime_context(a->runtime), &error);

    if (!is_up || !(step->elsewhere || step->has_clashed)) {
        on_forwarded(a, is_up ? NULL : &error);
        return;
    }
    th_entry_change c = read_change(s);
    a->request.forward(a->request.forwarder, c, a->request.log, on_forwarded, a);
    json_decref(c.entry);
}

static void submit_changes(application *a)
{
    for (; a->next < a->changes->len && a->unfinished < MAX_UNFINISHED && a->error.reason == TH_OK;
         a->unfinished++) {
        const change *c = &g_array_index(a->changes, change, a->next++);
        change_step *s = g_new(change_step, 1);
        *s = (change_step){{apply_change, .done = on_changed,
                            .id = c->kind == CREATE ? NULL : c->name, .creates = c->kind == CREATE,
                            .shard = th_shard_for_id(c->name),
                            .needs = c->kind == RELEASE ? TH_NEEDS_NOTHING : TH_NEEDS_GAME,
                            .priority = TH_BACKGROUND, .log = a->request.log},
                           a,
                           c};
        th_runtime_submit(a->runtime, &s->step);
    }
    if (a->unfinished > 0)
        return;
    a->step = (th_step){.write = finish_changes, .done = on_applied};
    th_runtime_submit(a->runtime, &a->step);
}

static void compare_entry(application *a, th_batch *batch, const json_t *entry, size_t offset)
{
    const char *name = th_get_text(entry, "name");
    g_autofree char *text = th_entry_text(entry, NULL);
    g_auto(th_record) record = {0};
    bool applied;
    th_db *db = th_batch_begin_read(batch);
    g_autofree char *stored = th_db_get_entry(db, name, &applied);
    bool exists = th_db_get_game(db, th_db_find_game(db, name), &record);

    th_batch_end_read(batch);
    if (!exists || !applied || strcmp(stored, text) != 0 || record.password ||
        th_get_text(entry, "password"))
        g_array_append_vals(a->changes, &(change){g_strdup(name), offset, exists ? UPDATE : CREATE},
                            1);
}

static void add_name(const char *name, const char *body G_GNUC_UNUSED, void *names)
{
    g_hash_table_add(names, g_strdup(name));
}

static void note_listed(application *a, const json_t *entry)
{
    const json_t *names = json_object_get(entry, "players");

    for (size_t i = 0; i < json_array_size(names); i++)
        g_hash_table_add(a->listed, th_name_key(json_string_value(json_array_get(names, i))));
}

/* Lists the games that may have to change, so that the rest need not be loaded. */
static bool compare(th_step *step, th_batch *batch)
{
    application *a = (application *)step;
    g_autoptr(GHashTable) unnamed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    th_db *db = th_batch_begin_read(batch);
    size_t offset = 0;
    size_t next = 0;

    th_db_list_entries(db, add_name, unnamed);
    th_batch_end_read(batch);
    for (json_t *entry; (entry = th_config_next_game(a->config, &next)); offset = next) {
        g_hash_table_remove(unnamed, th_get_text(entry, "name"));
        compare_entry(a, batch, entry, offset);
        note_listed(a, entry);
        json_decref(entry);
    }
    for (void *at = json_object_iter(a->config->presets); at;
         at = json_object_iter_next(a->config->presets, at))
        note_listed(a, json_object_iter_value(at));
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(unnamed), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        th_log(&batch->log, TH_WARNING,
               "%s: is no longer in the config; the game is kept, but will not repeat",
               (char *)name->data);
        g_array_append_vals(a->changes, &(change){g_strdup(name->data), 0, RELEASE}, 1);
    }
    return true;
}

static void store_views(th_step *step, th_db *db)
{
    th_view_files_store(db, ((application *)step)->config);
}

static void on_compared(th_step *step)
{
    if (step->ok)
        submit_changes((application *)step);
    else
        on_applied(step);
}

static void clear_change(void *c)
{
    g_free(((change *)c)->name);
}

void th_entries_apply(th_runtime *runtime, th_entries_request request)
{
    application *a = g_new(application, 1);

    *a = (application){{compare, .write = store_views, .done = on_compared,
                        .priority = TH_BACKGROUND, .log = request.log},
                       runtime,
                       request,
                       th_config_ref(th_runtime_context(runtime)->config),
                       g_array_new(FALSE, FALSE, sizeof(change)),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(a->changes, clear_change);
    th_runtime_submit(runtime, &a->step);
}
