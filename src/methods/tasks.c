/* What background jobs need done in a game, on whichever node holds it. No client can call these.
 */
#include "cluster/remote.h"
#include "lobby/admission.h"
#include "lobby/board_games.h"
#include "methods/methods.h"
#include "session/state.h"

static void collect(void *lines, th_level level, const char *line)
{
    json_array_append_new(lines, json_pack("{si ss}", "level", level, "line", line));
}

/* Its result is what the log is to say. */
static bool configure(th_call *call)
{
    static const th_level least = TH_INFO;
    json_auto_t *entry = json_deep_copy(json_object_get(call->params, "entry"));
    const char *name = call->id ? call->id : th_get_text(call->params, "as");
    json_t *lines = json_array();
    th_logger log = call->batch->log;

    call->batch->log = (th_logger){collect, lines, &least};

    bool is_created =
        th_instance_configure(call->instance, (th_entry_change){name, entry, !call->id});
    call->batch->log = log;
    return th_reply(call, json_pack("{so ss*}", "log", lines, "created", is_created ? name : NULL));
}

/* The node that makes the game tells of it, since its answer to the matchmaker may be lost. */
static bool make_match(th_call *call)
{
    const json_t *match = json_object_get(call->params, "match");
    const json_t *players = json_object_get(match, "players");

    if (!th_match_create(call->instance, match, th_call_error(call)))
        return false;
    for (size_t i = 0; i < json_array_size(players); i++)
        th_call_tell(call, th_get_integer(json_array_get(players, i), "player"), "match.found",
                     json_pack("{ss ss}", "game", th_call_record(call)->id, "preset",
                               th_get_text(match, "preset")));
    return true;
}

static bool update_game(th_call *call)
{
    th_update update = {th_get_integer(call->params, "player"), th_get_integer(call->params, "key"),
                        (th_update_kind)th_get_integer(call->params, "kind")};

    if (call->key != update.key)
        return th_call_fail(call, TH_CONFLICT, "Another game has that id by now.");
    th_admission_take_update(call->instance, update);
    return true;
}

static bool make_board(th_call *call)
{
    const json_t *order = json_object_get(call->params, "order");
    const json_t *players = json_object_get(order, "players");

    if (!th_board_create_game(call->instance, order, th_call_error(call)))
        return false;
    for (size_t i = 0; i < json_array_size(players); i++)
        th_call_tell(
            call, th_get_integer(json_array_get(players, i), "player"), "tournament.paired",
            json_pack("{sO sO ss}", "tournament", json_object_get(order, "tournament"), "round",
                      json_object_get(order, "round"), "game", th_call_record(call)->id));
    return true;
}

static bool abort_board(th_call *call)
{
    return th_board_abort_game(call->instance, call->params, th_call_error(call));
}

enum { CREATE, CONFIGURE, MATCH, BOARD, ABORT, UPDATE, TASKS };

const th_method th_task_methods[TASKS + 1] = {
    [CREATE] = {"config:create", configure, TH_ADMINS, .place = TH_IN_NEW_GAME,
                .params = {{"as"}, {"entry", TH_P_OBJECT}}},
    [CONFIGURE] = {"config:update", configure, TH_ADMINS, TH_ANY_GAME,
                   .params = {{"entry", TH_P_OBJECT, true}}},
    [MATCH] = {"match:create", make_match, TH_ADMINS, .place = TH_IN_NEW_GAME,
               .params = {{"match", TH_P_OBJECT}}},
    [BOARD] = {"board:create", make_board, TH_ADMINS, .place = TH_IN_NEW_GAME,
               .params = {{"order", TH_P_OBJECT}}},
    [ABORT] = {"board:abort", abort_board, TH_ADMINS, TH_ANY_GAME,
               .params = {{"key", TH_P_INTEGER}}},
    [UPDATE] = {"update:game", update_game, TH_ADMINS, TH_ANY_GAME,
                .params = {{"player", TH_P_INTEGER},
                           {"key", TH_P_INTEGER},
                           {"kind", TH_P_INTEGER}}},
};

static void on_made(void *matchmaker, const json_t *result G_GNUC_UNUSED,
                    const th_error *error G_GNUC_UNUSED)
{
    th_matchmaker_made(matchmaker);
}

void th_task_make_match(void *server, json_t *match)
{
    th_server_run_task(server, &th_task_methods[MATCH], json_pack("{so}", "match", match), on_made,
                       ((th_server *)server)->matchmaker);
}

static void on_order_done(void *director, const json_t *result G_GNUC_UNUSED, const th_error *error)
{
    th_director_done(director, error);
}

void th_task_send_order(void *server, json_t *order)
{
    bool aborts = json_object_get(order, "game");

    th_server_run_task(server, &th_task_methods[aborts ? ABORT : BOARD],
                       aborts ? order : json_pack("{so}", "order", order), on_order_done,
                       ((th_server *)server)->director);
}

void th_server_wake_director(th_server *server)
{
    th_director_wake(server->director);
    if (server->cluster)
        th_cluster_send_to_all(server->cluster, (th_frame){.kind = TH_FRAME_REVIEWS});
}

typedef struct {
    th_update_done *done;
    void *context;
} sent_update;

static void on_updated(void *context, const json_t *result G_GNUC_UNUSED, const th_error *error)
{
    g_autofree sent_update *sent = context;

    sent->done(sent->context, !error);
}

void th_task_update_game(void *sender, th_update update, const char *game, th_update_done *done,
                         void *context)
{
    th_server_run_task(sender, &th_task_methods[UPDATE],
                       json_pack("{ss sI sI si}", "game", game, "player", (json_int_t)update.player,
                                 "key", (json_int_t)update.key, "kind", update.kind),
                       on_updated, g_memdup2(&(sent_update){done, context}, sizeof(sent_update)));
}

typedef struct {
    th_server *server;
    const th_logger *log;
    th_entries_done *done;
    void *context;
} forwarded_change;

static void on_changed(void *context, const json_t *result, const th_error *error)
{
    g_autofree forwarded_change *c = context;
    size_t index;
    json_t *line;

    json_array_foreach(json_object_get(result, "log"), index, line) {
        th_log(c->log ? c->log : &c->server->log,
               (th_level)CLAMP(th_get_integer(line, "level"), TH_DEBUG, TH_ERROR), "%s",
               th_get_text(line, "line"));
    }
    if (c->log && th_get_text(result, "created"))
        th_log(c->log, TH_INFO, "%s: created", th_get_text(result, "created"));
    c->done(c->context, error);
}

void th_task_configure_game(void *server, th_entry_change change, const th_logger *log,
                            th_entries_done *done, void *context)
{
    th_server_run_task(
        server, &th_task_methods[change.creates ? CREATE : CONFIGURE],
        json_pack("{ss sO*}", change.creates ? "as" : "game", change.name, "entry", change.entry),
        on_changed,
        g_memdup2(&(forwarded_change){server, log, done, context}, sizeof(forwarded_change)));
}

bool th_call_wake_director(th_call *call)
{
    th_server_wake_director(call->server);
    return true;
}
