/* Carries a player's block, ban, new name or departure to their games.
 *
 * The commit that changes the account lists those games, and each game takes itself off the list in
 * the commit of its own change. So the work goes on after a crash, and doing it twice does no harm.
 */
#include "accounts/anonymize.h"
#include "base/text.h"
#include "lobby/scoring.h"
#include "rpc/session.h"
#include "runtime/erase.h"
#include "store/moderation.h"

#define UPDATES_AT_ONCE 16
#define RETRY_MS 5000

typedef struct th_updater {
    th_step step; /* reads the list */
    th_server *server;
    int64_t next_ms;
    int64_t sweeps; /* as last seen */
    int unfinished;
    bool has_progress;
    json_t *listed;
    GQueue waiting, next_waiting; /* calls; the second came after the list was last read */
} th_updater;

static th_update update_of(const json_t *params)
{
    return (th_update){th_get_integer(params, "player"), th_get_integer(params, "key"),
                       (th_update_kind)th_get_integer(params, "kind")};
}

static bool mark_done(th_call *call)
{
    th_update update = update_of(call->params);

    th_instance_add_edit(call->instance,
                         (th_edit){TH_EDIT_UPDATED, .player = update.player, .first = update.kind});
    return true;
}

static bool erase(th_call *call)
{
    return th_erase_player(call->instance, update_of(call->params).player, &call->step.error) &&
           mark_done(call);
}

static void rename_in_game(th_call *call, const th_player *player)
{
    json_auto_t *invitation = th_invitations_find(th_call_record(call), player->id, NULL);

    if (invitation) {
        th_invitations_end(call->instance, invitation);
        th_invitations_add(call->instance, player, NULL);
    }
    th_instance_rename_player(call->instance, player);
}

static bool update_game(th_call *call)
{
    th_update update = update_of(call->params);
    const th_game *game = th_call_game(call);
    const th_seat *seat = game ? th_roster_find(th_game_roster(game), update.player) : NULL;

    if (call->key != update.key)
        return th_call_fail(call, TH_CONFLICT, "Another game has that id by now.");
    if (update.kind == TH_UPDATE_DELETION) {
        th_call_review_access(call, update.player, TH_IS_GONE);
        th_erase_retire(call->instance, update.player);
        return th_call_then(call, TH_IN_GAME, erase);
    }
    th_db *db = th_call_begin_read(call);
    bool exists = th_db_player_by_id(db, update.player, &call->player);
    if (!th_call_end_read(call, db))
        return th_call_fail(call, TH_UNAVAILABLE, "The player cannot be read.");
    if (exists && update.kind == TH_UPDATE_NAME) {
        rename_in_game(call, &call->player);
        return mark_done(call);
    }
    if (seat && call->player.banned)
        th_call_submit(call, (th_input){TH_INPUT_STAND_IN, .seat = seat->number});
    if (!exists)
        th_instance_forget_creator(call->instance, update.player);
    th_call_review_access(call, update.player,
                          !exists               ? TH_IS_GONE
                          : call->player.banned ? TH_IS_BANNED
                                                : TH_IS_BLOCKED);
    return mark_done(call);
}

/* Results are scored first, since scoring reads the names in them. */
static bool update_the_rest(th_call *call)
{
    th_update update = update_of(call->params);
    bool is_deleted = update.kind == TH_UPDATE_DELETION;

    th_player_clear(&call->player);
    if (!update.key && th_score_results(call->db))
        return th_call_then(call, TH_IN_COMMIT, update_the_rest);
    if (!update.key && (is_deleted || th_db_player_by_id(call->db, update.player, &call->player)))
        th_db_rename_results(call->db, update.player,
                             is_deleted ? TH_FORMER_PLAYER : call->player.name,
                             th_rename_in_result);
    if (!update.key && is_deleted) {
        th_erase_from_saves(call->db, 0, update.player);
        th_db_forget_player(call->db, update.player);
    }
    th_db_finish_update(call->db, update);
    return true;
}

#define UPDATE                                                                                     \
    {                                                                                              \
        {"player", TH_P_INTEGER}, {"key", TH_P_INTEGER},                                           \
        {                                                                                          \
            "kind", TH_P_INTEGER                                                                   \
        }                                                                                          \
    }

const th_method th_update_methods[] = {
    {"update:game", update_game, TH_ADMINS, TH_ANY_GAME, .waits_for_disk = true, .params = UPDATE},
    {"update:rest", update_the_rest, TH_ADMINS, .place = TH_IN_COMMIT, .params = UPDATE},
    {0},
};

th_updater *th_updater_new(th_server *server)
{
    return g_memdup2(&(th_updater){.server = server, .next_ms = TH_NEVER}, sizeof(th_updater));
}

static void release(GQueue *calls)
{
    for (th_call *call; (call = g_queue_pop_head(calls));)
        th_call_resume(call);
}

static void finish_round(th_updater *u, bool is_all_done)
{
    int64_t now_ms = th_server_steady_ms(u->server);

    if (!is_all_done)
        u->next_ms = MIN(u->next_ms, now_ms + (u->has_progress ? 0 : RETRY_MS));
    if (!u->has_progress)
        release(&u->waiting);
}

static void on_updated(void *context, const json_t *result G_GNUC_UNUSED, const th_error *error)
{
    th_updater *u = context;

    u->has_progress |= !error;
    if (--u->unfinished == 0)
        finish_round(u, false);
}

static void add_update(th_update update, const char *game, void *listed)
{
    json_array_append_new(listed, json_pack("{ss* sI sI si}", "game", game, "player",
                                            (json_int_t)update.player, "key",
                                            (json_int_t)update.key, "kind", update.kind));
}

static bool read_list(th_step *step, th_batch *batch)
{
    th_db *db = th_batch_begin_read(batch);

    th_db_list_updates(db, UPDATES_AT_ONCE, add_update, ((th_updater *)step)->listed);
    return th_batch_end_read(batch, db);
}

static void on_listed(th_step *step)
{
    th_updater *u = (th_updater *)step;
    json_auto_t *listed = g_steal_pointer(&u->listed);
    size_t index;
    json_t *update;

    u->unfinished = (int)json_array_size(listed);
    json_array_foreach(listed, index, update) {
        th_server_ask(u->server, json_object_get(update, "game") ? "update:game" : "update:rest",
                      json_incref(update), on_updated, u);
    }
    if (u->unfinished == 0)
        finish_round(u, step->ok);
}

void th_updates_run(th_server *server)
{
    server->updater->next_ms = INT64_MIN;
}

void th_call_await_updates(th_call *call)
{
    g_queue_push_tail(&call->server->updater->next_waiting, call);
    th_updates_run(call->server);
    th_call_suspend(call);
}

int64_t th_updates_next_ms(const th_server *server)
{
    const th_updater *u = server->updater;

    if (u->unfinished > 0)
        return TH_NEVER;
    return u->sweeps == th_runtime_sweep_count(server->runtime) ? u->next_ms : INT64_MIN;
}

void th_updates_pass(th_server *server)
{
    th_updater *u = server->updater;
    th_error unused;

    if (th_updates_next_ms(server) > th_server_steady_ms(server))
        return;
    th_queue_move(&u->waiting, &u->next_waiting);
    u->next_ms = TH_NEVER;
    u->sweeps = th_runtime_sweep_count(server->runtime);
    u->has_progress = false;
    if (!th_server_is_healthy(server, &unused)) {
        finish_round(u, false);
        return;
    }
    u->unfinished = 1;
    u->listed = json_array();
    u->step = (th_step){read_list, .done = on_listed, .priority = TH_BACKGROUND};
    th_runtime_submit(server->runtime, &u->step);
}

void th_updates_close(th_server *server)
{
    release(&server->updater->waiting);
    release(&server->updater->next_waiting);
}
