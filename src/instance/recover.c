/* Getting a halted game going again, and moving a game to another script. */
#include "base/check.h"
#include "instance/internal.h"
#include "instance/journal.h"

static th_game *salvage(th_instance *instance, th_error *error)
{
    th_db *db = th_batch_begin_read(instance->batch);
    g_auto(th_record) stored = {0};
    g_autoptr(th_journal) journal = th_journal_read(db, &instance->record, TH_FROM_ORIGIN);
    th_error cause;

    th_db_get_game(db, instance->key, &stored);
    th_batch_end_read(instance->batch);
    if (stored.progress.inputs != instance->record.progress.inputs) {
        th_fail(error, TH_UNAVAILABLE, "This game's last moves are not on disk yet; try again.");
        return NULL;
    }
    th_game *game = th_journal_salvage(journal, instance->batch->context.catalog, &cause);
    if (!game)
        th_fail(error, TH_CONFLICT,
                "This game cannot go on: %s. Load a save of it, or restore a backup.",
                cause.message);
    return game;
}

th_game *th_recover_game(const th_instance *instance, const th_game *old, const json_t *entry,
                         th_error *error)
{
    g_autoptr(th_check) check = th_check_new(0);
    json_auto_t *saved = th_game_save(old);
    th_game *game = NULL;
    th_error cause;

    if (entry)
        th_entry_take_script(json_object_get(saved, "entry"), entry, check);
    if (th_check_count(check) == 0)
        game = th_game_load(instance->batch->context.catalog, saved, TH_FROM_STORE, check);
    if (!th_check_passed(check, TH_CONFLICT, &cause))
        th_fail(error, TH_CONFLICT, "This game stays as it was: %s", cause.message);
    return game;
}

bool th_instance_recover(th_instance *instance, const json_t *entry, const char *by,
                         th_error *error)
{
    g_autoptr(th_game) salvaged = th_instance_game(instance) ? NULL : salvage(instance, error);
    const th_game *old = instance->game ? instance->game : salvaged;
    th_game *game = old ? th_recover_game(instance, old, entry, error) : NULL;

    if (!game)
        return false;
    th_game_skip_seq(game, instance->record.progress.seq, instance->record.progress.spaced_seq);
    th_instance_log(instance, TH_INFO, "%s; going on from turn %" G_GINT64_FORMAT,
                    entry ? "upgraded" : "no longer halted", th_game_turn(game));
    th_instance_install(instance, game, entry ? "upgrade" : "revive", by);
    return true;
}
