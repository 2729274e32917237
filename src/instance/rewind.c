#include "instance/rewind.h"

#include "base/json.h"
#include "game/traits.h"
#include "instance/internal.h"
#include "instance/journal.h"
#include "instance/past.h"

static void set_paused(th_game *game, th_input input)
{
    g_auto(th_outcome) outcome = {0};
    th_error unused;

    if (th_game_status(game) == TH_RUNNING)
        th_game_apply(game, &input, &outcome, &unused);
}

void th_rewind_stop_clock(th_game *past, th_time at, th_paused_by by)
{
    set_paused(past, (th_input){TH_INPUT_PAUSE, at, .pause.on = true});
    if (th_game_paused_by(past) == by)
        return;
    set_paused(past, (th_input){TH_INPUT_PAUSE, at});
    set_paused(past, (th_input){TH_INPUT_PAUSE, at, .pause.on = true, .pause.who = by});
}

/* A halted game's is in its snapshot. NULL if that cannot be read. */
static json_t *todays_entry(th_instance *instance)
{
    if (instance->game)
        return json_incref(th_game_spec(instance->game)->entry);

    th_db *db = th_batch_begin_read(instance->batch);
    g_autoptr(th_journal) journal = th_journal_read(db, &instance->record, TH_FROM_SNAPSHOT);
    th_batch_end_read(instance->batch);
    return th_journal_entry(journal);
}

th_game *th_rewind_keep_script(th_instance *instance, th_game *past, th_error *error)
{
    json_auto_t *entry = past ? todays_entry(instance) : NULL;
    const json_t *own = past ? th_game_spec(past)->entry : NULL;

    if (!json_object_get(entry, "script") || !json_object_get(own, "script") ||
        th_json_differs(entry, own, "mode") || th_json_differs(entry, own, "name") ||
        !(th_json_differs(entry, own, "script") || th_json_differs(entry, own, "files") ||
          th_json_differs(entry, own, "budget")))
        return past;

    g_autoptr(th_game) old = past;
    return th_recover_game(instance, old, entry, error);
}

/* What has happened to a seat since, and is to happen again. */
typedef struct {
    int number;
    int64_t player;
    char *name;
    json_t *brought;
    bool joins, resigns;
} seat_change;

static void clear_seat_change(void *one)
{
    g_free(((seat_change *)one)->name);
    json_decref(((seat_change *)one)->brought);
}

static void list_seat_changes(GArray *list, const th_game *past, const th_game *today,
                              int64_t player)
{
    const th_roster *roster = th_game_roster(today);

    for (int number = 1; number <= roster->player_seats; number++) {
        const th_seat *seat = &roster->seats[number];
        seat_change one = {number, seat->player};
        one.joins = seat->player && !th_roster_seat(th_game_roster(past), number);
        one.resigns = player && seat->player != player &&
                      (seat->flags & (TH_SEAT_RESIGNED | TH_SEAT_AGREES)) == TH_SEAT_RESIGNED;
        one.name = one.joins ? g_strdup(seat->name) : NULL;
        one.brought = one.joins ? json_incref(seat->brought) : NULL;
        if (one.joins || one.resigns)
            g_array_append_val(list, one);
    }
}

static void apply_seat_changes(th_instance *instance, const GArray *list)
{
    th_error unused;

    for (guint i = 0; instance->game && i < list->len; i++) {
        const seat_change *one = &g_array_index(list, seat_change, i);
        th_time at = th_game_now(instance->game);
        if (one->joins)
            th_instance_apply(instance,
                              &(th_input){TH_INPUT_JOIN, at, one->number,
                                          .join.player = one->player, .join.name = one->name,
                                          .join.setup = json_object_get(one->brought, "setup"),
                                          .join.profile = json_object_get(one->brought, "profile")},
                              &unused);
        if (one->resigns && instance->game)
            th_instance_apply(instance, &(th_input){TH_INPUT_RESIGN, at, one->number}, &unused);
    }
    th_followers_reseat(instance);
    if (instance->game)
        th_notify_moved(instance);
}

void th_rewind_to(th_instance *instance, th_game *past, th_rewind how)
{
    const th_game *today = th_instance_game(instance);
    g_autoptr(GArray) seat_changes = g_array_new(FALSE, FALSE, sizeof(seat_change));
    int64_t past_seq = th_game_seq(past);

    g_array_set_clear_func(seat_changes, clear_seat_change);
    th_progress_append(instance);
    instance->now = th_time_later(instance->now, th_batch_now(instance->batch));
    th_rewind_stop_clock(past, how.at,
                         today && how.player ? th_game_paused_by(today) : TH_PAUSED_BY_ADMIN);
    if (today) {
        th_game_inherit(past, today);
        list_seat_changes(seat_changes, past, today, how.player);
    }
    if (today && how.player && !th_game_clock(today)->paused)
        set_paused(past, (th_input){TH_INPUT_PAUSE, instance->now});
    th_game_skip_seq(past, instance->record.progress.seq, instance->record.progress.spaced_seq);
    if (how.is_foreign)
        th_db_forget_turns(th_append_db(instance->append), instance->key);
    th_db_put_undone(th_append_db(instance->append), instance->key, past_seq + 1,
                     instance->record.progress.seq);
    if (how.uses_consent)
        th_game_use_consent(past);
    if (how.rolls_anew)
        th_game_reseed(past, instance->record.progress.inputs);
    if (how.is_foreign)
        th_game_forget_actions(past);
    th_instance_install(instance, past, how.act, how.by);
    apply_seat_changes(instance, seat_changes);
    if (!how.player)
        th_outbox_add_message(instance, "rolled_back", NULL);
}

bool th_rewind_to_turn(th_instance *instance, int64_t turn, const char *by, th_error *error)
{
    th_game *past = th_rewind_keep_script(
        instance, th_past_turn(instance->batch, instance->key, turn, error), error);

    if (!past)
        return false;
    th_instance_log(instance, TH_INFO, "rolled back to turn %" G_GINT64_FORMAT, turn);
    th_rewind_to(instance, past, (th_rewind){"rollback", by, .at = th_game_now(past)});
    return true;
}

static th_game *before_last_action(th_instance *instance, int number, th_time *at, th_error *error)
{
    int64_t action = th_game_roster(instance->game)->seats[number].last_action;

    return th_rewind_keep_script(
        instance, th_past_input(instance->batch, instance->key, action, at, error), error);
}

static bool shows_the_same(const th_game *past, const th_game *today, int seat)
{
    json_auto_t *then = seat < 0 ? th_game_common_view(past) : th_game_own_view(past, seat);
    json_auto_t *now = seat < 0 ? th_game_common_view(today) : th_game_own_view(today, seat);

    return then == now || json_equal(then, now);
}

static bool has_any_view_changed(const th_game *past, const th_game *today)
{
    if (!shows_the_same(past, today, -1) || !shows_the_same(past, today, 0))
        return true;
    for (int seat = 1; seat <= th_game_roster(today)->player_seats; seat++) {
        if (th_seat_name(today, seat) &&
            !(th_seat_name(past, seat) && shows_the_same(past, today, seat)))
            return true;
    }
    return false;
}

bool th_rewind_describe_undo(th_instance *instance, th_input *proposal, th_error *error)
{
    const th_game *today = th_instance_game(instance);
    th_time unused;
    g_autoptr(th_game) past = before_last_action(instance, proposal->seat, &unused, error);

    if (!past)
        return false;
    proposal->propose.back_to = th_game_turn(past);
    /* Whether a secret turn has changed a view is itself a secret. */
    proposal->propose.reveals_nothing =
        th_game_last_secret_turn(today) < th_game_turn(past) &&
        (th_game_traits(today)->is_perfect || !has_any_view_changed(past, today));
    return true;
}

void th_rewind_undo(th_instance *instance, int number)
{
    const th_seat *seat = &th_game_roster(instance->game)->seats[number];
    g_autofree char *name = g_strdup(seat->name);
    th_rewind how = {"undo", name, seat->player, .rolls_anew = true};
    th_error error;
    th_game *past = before_last_action(instance, number, &how.at, &error);

    if (!past) {
        th_instance_log(instance, TH_WARNING, "cannot undo: %s", error.message);
        return;
    }
    instance->capacity = TH_AS_PLAYER;
    th_rewind_to(instance, past, how);
}
