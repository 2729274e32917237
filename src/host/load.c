/* Getting a game back from its journal: to play it, or to mend it. */
#include "base/check.h"
#include "host/internal.h"
#include "host/journal.h"

/* A longer journal is replayed on a worker, even for a quick ruleset. */
#define MAX_LIGHT_BYTES 65536

typedef struct {
    th_task task;
    const th_catalog *catalog;
    th_journal *journal;
    int64_t seq;
    json_t *entry; /* whose script to move to, or NULL */
    char *by;
    th_game *game;
} loading;

static void clear(th_task *task)
{
    loading *l = (loading *)task;

    th_journal_free(l->journal);
    json_decref(l->entry);
    g_free(l->by);
    g_clear_pointer(&l->game, th_game_free);
}

static void replay(th_task *task)
{
    loading *l = (loading *)task;

    l->game = th_journal_replay(l->journal, l->catalog, &task->answer.error);
}

static void take_game(th_task *task)
{
    loading *l = (loading *)task;
    th_room *room = task->room;

    if (l->game)
        th_room_take_loaded(room, g_steal_pointer(&l->game), th_journal_length(l->journal));
    else
        th_room_halt(room, task->answer.error.message);
}

th_room *th_room_load(th_host *host, int64_t key)
{
    th_room *room = th_room_shell(host, key);
    th_error unused;

    th_room_touch(room);
    if (room->record.id)
        return room;
    if (!th_store_get_game(host->world.store, key, &room->record))
        return NULL;
    g_hash_table_replace(host->by_id, room->record.id, room);
    if (th_record_status(&room->record) == TH_HALTED)
        return room;

    const th_ruleset *ruleset = th_ruleset_find(host->world.catalog, room->record.ruleset);
    loading l = {{replay, take_game, clear, room},
                 host->world.catalog,
                 th_journal_read(host->world.store, &room->record, TH_FROM_SNAPSHOT)};
    if (th_store_is_spoiled(host->world.store)) {
        clear(&l.task);
    } else if (ruleset && ruleset->quick && th_journal_size(l.journal) <= MAX_LIGHT_BYTES) {
        replay(&l.task);
        take_game(&l.task);
        clear(&l.task);
    } else {
        th_task_start(room, g_memdup2(&l, sizeof l), &unused);
    }
    return room;
}

/* The game keeps its options, and gains the defaults of those that are new. */
static void take_script(json_t *own, const json_t *entry)
{
    json_object_set(own, "script", json_object_get(entry, "script"));
    json_object_set(own, "budget", json_object_get(entry, "budget"));
    json_object_set(own, "ruleset", json_object_get(entry, "ruleset"));
    json_object_update_missing(json_object_get(own, "options"), json_object_get(entry, "options"));
}

static void mend(th_task *task)
{
    loading *l = (loading *)task;
    th_error *error = &task->answer.error;
    g_autoptr(th_check) check = th_check_new(0);
    th_error cause;
    g_autoptr(th_game) salvaged =
        task->room->game ? NULL : th_journal_salvage(l->journal, l->catalog, &cause);
    const th_game *old = salvaged ? salvaged : task->room->game;
    json_auto_t *saved = old ? th_game_save(old) : NULL;
    json_t *own = json_object_get(saved, "entry");

    if (!old) {
        th_fail(error, TH_CONFLICT,
                "This game cannot go on: %s. Load a save of it, or restore a backup.",
                cause.message);
        return;
    }

    json_object_set_new(saved, "seq", json_integer(MAX(th_game_seq(old), l->seq)));
    if (l->entry && !json_object_get(own, "script"))
        th_check_fail(check, NULL, "only a game of a Lua script can be upgraded");
    else if (l->entry &&
             !json_equal(json_object_get(own, "mode"), json_object_get(l->entry, "mode")))
        th_check_fail(check, NULL, "its mode is %s, and cannot change", th_get_text(own, "mode"));
    else if (l->entry)
        take_script(own, l->entry);
    l->game = th_check_count(check) ? NULL : th_game_load(l->catalog, saved, TH_FROM_STORE, check);
    task->answer.ok = th_check_passed(check, TH_CONFLICT, &cause) ||
                      th_fail(error, TH_CONFLICT, "This game stays as it was: %s", cause.message);
}

static void take_mended(th_task *task)
{
    loading *l = (loading *)task;

    if (!l->game)
        return;
    th_room_log(task->room, TH_INFO, "%s; going on from turn %" G_GINT64_FORMAT,
                l->entry ? "upgraded" : "no longer halted", th_game_turn(l->game));
    th_room_install(task->room, g_steal_pointer(&l->game), l->entry ? "upgrade" : "revive", l->by);
}

bool th_room_mend(th_room *room, const json_t *entry, const char *by, th_error *error)
{
    const th_world *world = &room->host->world;
    loading *l = g_new(loading, 1);

    th_room_write_progress(room);
    *l = (loading){{mend, take_mended, clear},
                   world->catalog,
                   th_journal_read(world->store, &room->record,
                                   room->game ? TH_FROM_SNAPSHOT : TH_FROM_ORIGIN),
                   room->record.progress.seq,
                   json_deep_copy(entry),
                   g_strdup(by)};
    return th_task_start(room, &l->task, error);
}
