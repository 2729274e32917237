/* How a game comes into an instance: from the store, new, or from a save. And how it leaves. */
#include "base/secret.h"
#include "instance/internal.h"
#include "instance/journal.h"
#include "protocol/state.h"

#define SHORT_GAME_LINES 100

/* Short enough to read out. */
#define ID_RANDOM_BYTES 3

/* An unlisted game's id is a secret. It fits whole into the id that a repeating game is kept as. */
#define SECRET_ID_BYTES 10
#define MAX_SECRET_ID_STEM (TH_MAX_ID_STEM - 2 * SECRET_ID_BYTES - 2)

th_instance *th_instance_new(int64_t key)
{
    th_instance *instance = g_new0(th_instance, 1);

    instance->key = key;
    return instance;
}

void th_instance_forget(th_instance *instance)
{
    th_owner_check(&instance->owner);
    th_instance_drop_game(instance);
    th_record_clear(&instance->record);
    g_clear_pointer(&instance->config_entry, json_decref);
    json_decref(instance->owed.succession.entry);
    g_free(instance->owed.succession.kept_as);
    instance->owed = (th_owed){0};
    instance->has_record = instance->is_loaded = false;
}

bool th_unload(th_step *step G_GNUC_UNUSED, th_batch *batch)
{
    th_instance *instance = batch->instance;

    /* A short game that is over is rarely loaded again, and replays at once. */
    if (th_instance_game(instance) &&
        !(th_game_is_over(instance->game) && instance->unsaved <= SHORT_GAME_LINES))
        th_progress_snapshot(instance);
    instance->unloads = true;
    return true;
}

void th_instance_free(th_instance *instance)
{
    th_owner_take(&instance->owner);
    g_queue_init(&instance->subscriptions);
    th_instance_forget(instance);
    g_free(instance);
}

static void adopt(th_instance *instance, th_game *game)
{
    int count = th_game_roster(game)->count + 1;

    th_instance_drop_game(instance);
    instance->game = game;
    instance->by_seat = g_new0(GQueue, count);
    instance->stored_seats = g_new0(th_stored_seat, count);
    th_game_forget_seat_changes(game);
    instance->host = th_game_host(game);
    instance->standings = th_game_roster(game)->standings;
}

/* Tells the game that nobody could reach it for down_ms, until ago_ms before now. */
static void restart(th_instance *instance, int64_t ago_ms, int64_t down_ms)
{
    const th_context *context = &instance->batch->context;
    th_input input = {TH_INPUT_RESTART, instance->now,
                      .restart.grace_ms = context->config->server.restart_grace_ms,
                      .restart.ago_ms = ago_ms, .restart.down_ms = down_ms};
    th_error unused;

    instance->record.progress.boot = instance->batch->tenure.boot.number;
    instance->record.progress.downtime_ms = instance->batch->tenure.boot.downtime_ms;
    th_instance_apply(instance, &input, &unused);
}

/* Whether it is the game that the config has under its id. */
static bool is_named(const th_instance *instance, const th_game *game)
{
    return !instance->record.creator &&
           g_strcmp0(instance->record.id, th_get_text(th_game_spec(game)->entry, "name")) == 0;
}

/* For a game that an earlier release has played. */
static void upgrade(th_instance *instance)
{
    th_error unused;

    instance->result_changed = th_game_is_over(instance->game);
    th_instance_apply(instance,
                      &(th_input){TH_INPUT_UPGRADE, th_game_now(instance->game),
                                  .upgrade.creator = instance->record.creator,
                                  .upgrade.revision = TH_REVISION,
                                  .upgrade.is_named = is_named(instance, instance->game)},
                      &unused);
}

/* The time for which it was halted counts as downtime. */
static void go_on_with_zone(th_instance *instance)
{
    th_instance_log(instance, TH_INFO, "no longer halted: %s", "its time zone is back");
    restart(instance, 0, instance->now.steady_ms - th_game_now(instance->game).steady_ms);
    th_progress_append(instance);
    th_followers_reseat(instance);
    if (instance->game)
        th_notify_reset(instance);
}

static void replay(th_instance *instance, const th_journal *journal)
{
    const th_boot *boot = &instance->batch->tenure.boot;
    int64_t downtime_ms = boot->downtime_ms - instance->record.progress.downtime_ms;
    bool had_no_zone = th_instance_awaits_zone(instance);
    th_error error;
    th_game *game = th_journal_replay(journal, instance->batch->context.catalog, &error);

    if (!game) {
        th_instance_halt(instance, error.message);
        return;
    }
    adopt(instance, game);
    th_progress_assume_seats(instance);
    th_awaited_assume(instance);
    instance->unsaved = th_journal_length(journal);
    instance->now = th_time_later(th_game_now(game), instance->now);
    if (th_game_revision(game) < TH_REVISION)
        upgrade(instance);
    if (instance->game && had_no_zone)
        go_on_with_zone(instance);
    else if (instance->game && instance->record.progress.boot != boot->number)
        restart(instance, MAX(instance->now.steady_ms - boot->up_since_ms, 0),
                MAX(MIN(downtime_ms, boot->up_since_ms - th_game_now(game).steady_ms), 0));
    th_followers_reseat(instance);
}

void th_instance_load(th_instance *instance, th_needs needs)
{
    g_autoptr(th_journal) journal = NULL;

    if (th_instance_awaits_zone(instance) &&
        instance->record.progress.alarm.steady_ms <= instance->now.steady_ms)
        instance->is_loaded = false;
    if (instance->is_loaded || needs == TH_NEEDS_NOTHING)
        return;
    th_db *db = th_batch_begin_read(instance->batch);
    if (!instance->has_record)
        th_db_get_game(db, instance->key, &instance->record);
    if (needs == TH_NEEDS_GAME && instance->record.id &&
        (th_record_status(&instance->record) != TH_HALTED || th_instance_awaits_zone(instance)))
        journal = th_journal_read(db, &instance->record, TH_FROM_SNAPSHOT);
    if (!th_batch_end_read(instance->batch))
        return;
    instance->has_record = true;
    instance->is_loaded = needs == TH_NEEDS_GAME;
    if (journal)
        replay(instance, journal);
}

void th_instance_name(th_instance *instance, const char *id)
{
    instance->record =
        (th_record){instance->key, g_strdup(id), .status = TH_HALTED,
                    .progress.boot = instance->batch->tenure.boot.number,
                    .progress.downtime_ms = instance->batch->tenure.boot.downtime_ms};
    instance->has_record = instance->is_loaded = true;
    instance->append->is_new = true;
}

/* Adds to its history that an admin did something. */
static void record_act(th_instance *instance, const char *act, const char *by)
{
    json_auto_t *data = json_pack("{ss}", "act", act);
    th_error unused;

    if (instance->game)
        th_instance_apply(instance,
                          &(th_input){TH_INPUT_NOTE, th_instance_time_before_due(instance),
                                      .by = by, .note.members = data},
                          &unused);
}

void th_instance_install(th_instance *instance, th_game *game, const char *act, const char *by)
{
    const char *files = th_get_text(th_game_spec(game)->entry, "files");

    th_game_set_origin(game, instance->record.creator, is_named(instance, game));
    th_awaited_withdraw(instance);
    adopt(instance, game);
    instance->record.progress.unmarked = 0;
    instance->result_changed = th_game_is_over(game) || !instance->append->is_new;
    if (!instance->append->is_new)
        th_db_clear_seats(th_append_db(instance->append), instance->key);
    if (files)
        th_db_use_view(th_append_db_uncounted(instance->append), instance->key, files);
    th_journal_add_origin(instance->append, ++instance->record.progress.inputs, game);
    instance->record.progress.touched_ms = instance->now.wall_ms;
    instance->changed = true;
    th_progress_append(instance);
    if (th_game_status(game) != TH_WAITING || th_game_roster(game)->joined > 0)
        restart(instance, 0, 0);
    th_followers_reseat(instance);
    if (by)
        record_act(instance, act, by);
    th_notify_reset(instance);
}

void th_instance_install_new(th_instance *instance, const json_t *entry)
{
    g_autofree char *seed = th_secret_new(32);

    th_instance_install(instance,
                        th_game_new(instance->batch->context.catalog, entry, seed, instance->now),
                        NULL, NULL);
}

char *th_claim_new_id(th_batch *batch, const json_t *entry)
{
    bool is_secret = th_get_boolean(entry, "unlisted");

    for (;;) {
        g_autofree char *suffix = th_secret_new(is_secret ? SECRET_ID_BYTES : ID_RANDOM_BYTES);
        g_autofree char *id =
            g_strdup_printf("%.*s-%s", is_secret ? MAX_SECRET_ID_STEM : TH_MAX_ID_STEM,
                            th_get_text(entry, "name"), suffix);
        if (th_batch_claim(batch, id))
            return g_steal_pointer(&id);
    }
}

bool th_instance_create(th_instance *instance, th_new_game game)
{
    g_autofree char *made = game.id ? NULL : th_claim_new_id(instance->batch, game.entry);

    if (game.id && !th_batch_claim(instance->batch, game.id))
        return false;
    th_instance_name(instance, game.id ? game.id : made);
    instance->record.password = game.password ? th_secret_seal(game.password) : NULL;
    instance->record.creator = game.creator;
    instance->record.has_creator = game.creator != 0;
    th_instance_install_new(instance, game.entry);
    if (game.by && !game.creator)
        record_act(instance, "create", game.by);
    return true;
}

void th_instance_delete(th_instance *instance)
{
    th_notify_plain(instance, "game.deleted");
    th_progress_append(instance);
    th_instance_forget(instance);
    instance->has_record = instance->is_loaded = true;
    instance->append->is_deleted = instance->batch->lists_review = true;
}

void th_instance_tell_of_pairing(th_instance *instance, int64_t player)
{
    if (!instance->game)
        return;
    /* So that this is newer than the news of the first turn. */
    th_progress_append(instance);
    th_outbox_add_news(instance, player, TH_MAIL_PAIRING, NULL);
}
