/* A call's way through its stages. */
#include "rpc/remote.h"

#include <string.h>

/* How often a call is run again because another node wrote the same rows. */
#define MAX_CLASHES 8

th_call *th_call_new(th_session *session, const th_method *method, json_t *request)
{
    th_runtime *runtime = session->server->runtime;
    th_call *call = g_new0(th_call, 1);

    call->method = method;
    call->request = request;
    call->server = session->server;
    call->session = session;
    call->config = th_config_ref(th_runtime_context(runtime)->config);
    call->who = g_rc_box_acquire(session->who);
    call->share = th_share_ref(session->share);
    call->result = g_string_new(NULL);
    call->now = th_runtime_now(runtime);
    th_enqueue(&session->calls, &call->link, call);
    return call;
}

/* Freeing a large tree takes as long as many moves. */
typedef struct {
    th_step step;
    json_t *tree;
} disposal;

static bool dispose(th_step *step, th_batch *batch G_GNUC_UNUSED)
{
    g_clear_pointer(&((disposal *)step)->tree, json_decref);
    return true;
}

static void on_disposed(th_step *step)
{
    dispose(step, NULL);
    g_free(step);
}

static void free_call(th_call *call)
{
    if (call->is_large) {
        disposal *d = g_new(disposal, 1);
        *d = (disposal){{dispose, .done = on_disposed, .priority = TH_BACKGROUND},
                        g_steal_pointer(&call->request)};
        th_runtime_submit(call->server->runtime, &d->step);
    }
    if (call->hashing)
        th_password_clear(&call->hashing->work);
    g_free(call->hashing);
    th_player_clear(&call->player);
    g_free(call->text);
    json_decref(call->json);
    json_decref(call->to_tell);
    json_decref(call->request);
    g_string_free(call->result, TRUE);
    th_share_unref(call->share);
    th_identity_unref(call->who);
    th_config_unref(call->config);
    g_free(call);
}

static void wake_share(const th_call *call)
{
    if (call->share->waiting.head)
        th_enqueue(&call->server->woken, &call->share->in_woken, call->share);
}

void th_call_let_others_go(th_call *call)
{
    if (call->is_exclusive) {
        call->is_exclusive = call->share->has_exclusive = false;
        wake_share(call);
    }
}

static void finish(th_call *call)
{
    th_session *session = call->session;

    /* It may have subscribed after its session was signed out. */
    if (call->method && call->method->subscribes && call->who->player != session->who->player)
        th_session_unfollow_all(session);
    th_call_let_others_go(call);
    th_forward_forget(call);
    call->is_done = call->has_run = true;
    th_call_hold_notifications(call);
    if (call->step.ok)
        th_call_tell_players(call);
    while ((call = th_queue_first(&session->calls)) && call->is_done) {
        th_call_answer(th_queue_pop(&session->calls));
        free_call(call);
    }
    th_forward_wake(session);
    th_session_wake(session);
}

bool th_call_is_admitted(const th_call *call)
{
    const th_record *record = th_instance_record(call->instance);

    return !record->password || call->seat || call->who->admin ||
           record->creator == call->who->player || call->step.is_following ||
           th_call_is_invited(call);
}

static bool find_seat(th_call *call)
{
    const th_game *game = th_instance_game(call->instance);
    const th_seat *seat = game ? th_roster_find(th_game_roster(game), call->who->player) : NULL;

    call->seat = seat ? seat->number : 0;
    return game || call->method->target != TH_LIVE_GAME ||
           th_call_fail(call, TH_CONFLICT, "This game is halted until an admin resumes it.");
}

bool th_call_catch_up(th_call *call)
{
    th_instance_catch_up(call->instance);
    return find_seat(call);
}

static bool enter_game(th_call *call)
{
    call->key = th_instance_record(call->instance)->key;
    return find_seat(call) && (!call->method->shows || th_call_is_admitted(call) ||
                               th_call_forbid(call, "password_needed",
                                              "This game has a password; join or watch it first."));
}

/* A call that begins or ends a subscription must be run again, and does no harm by that. */
static bool needs_receipt(const th_call *call)
{
    return call->forwarding.process && !call->next && !call->method->shows &&
           !call->step.resubscribes;
}

static th_edit receipt_of(const th_call *call)
{
    return (th_edit){TH_EDIT_RECEIPT, .body = call->result->str, .first = call->forwarding.process,
                     .last = call->forwarding.number};
}

static bool run_stage(th_step *step, th_batch *batch)
{
    th_call *call = (th_call *)step;

    call->batch = batch;
    call->instance = batch->instance;

    bool ok = (!call->instance || step->creates || enter_game(call)) && call->stage(call);
    /* Whoever else the record names has a seat, or has made the game. */
    if (ok && call->instance && call->who->admin && !call->seat && !call->method->shows &&
        th_instance_has_changes(call->instance) && th_call_record(call)->id)
        th_instance_mention(call->instance, call->who->player, call->who->name);
    if (ok && call->instance && needs_receipt(call) && th_instance_has_changes(call->instance))
        th_instance_add_edit(call->instance, receipt_of(call));
    call->batch = NULL;
    call->instance = NULL;
    return ok;
}

static void write_stage(th_step *step, th_db *db)
{
    th_call *call = (th_call *)step;

    call->db = db;
    call->next = NULL;
    g_string_truncate(call->result, 0);
    step->ok = call->stage(call);
    if (step->ok && needs_receipt(call))
        th_db_put_receipt(db, call->forwarding.process, call->forwarding.number, call->result->str);
    call->db = NULL;
}

static void on_ran(th_step *step)
{
    th_call *call = (th_call *)step;

    call->share->running--;
    if (call->who->address && !call->who->admin)
        th_share_charge(call->share, &call->config->limits, step->cpu_us, step->stored_bytes,
                        th_server_steady_ms(call->server));
    wake_share(call);
    call->has_run = !call->next && !step->elsewhere;
    if (call->method->overlaps && th_session_has_message(call->session))
        th_session_wake(call->session);
}

static void on_done(th_step *step)
{
    th_call *call = (th_call *)step;

    if (step->elsewhere || (!step->ok && call->forwarding.is_in_doubt)) {
        th_call_forward(call, step->elsewhere ? step->elsewhere : call->forwarding.key);
    } else if (step->has_clashed && !step->write && ++call->clashes <= MAX_CLASHES) {
        th_call_restart(call);
    } else {
        if (step->id || step->key || step->write)
            th_call_hold_notifications(call);
        th_call_resume(call);
    }
}

static void submit(th_call *call)
{
    th_session *session = call->session;
    bool in_game = call->place == TH_IN_GAME;
    th_step *step = &call->step;
    int64_t elsewhere = call->server->cluster && in_game && !call->key ? th_forward_route(call) : 0;

    memset(step, 0, offsetof(th_step, error));
    if (elsewhere) {
        th_call_forward(call, elsewhere);
        return;
    }
    if (call->place == TH_IN_COMMIT) {
        step->write = write_stage;
    } else {
        step->run = run_stage;
        step->ran = on_ran;
        call->share->running++;
    }
    step->done = on_done;
    step->is_admins = call->who->admin || (!call->who->player && !call->who->address);
    step->is_metered = th_method_is_metered(call->method);
    step->waits_for_disk = in_game && call->method->waits_for_disk;
    step->key = in_game ? call->key : 0;
    step->id = in_game && !call->key ? call->id : NULL;
    step->creates = call->place == TH_IN_NEW_GAME;
    step->shard = step->creates && call->server->cluster ? th_forward_pick_shard(call) : 0;
    step->priority = th_share_priority(call->share, call->now.steady_ms);
    step->subscriber = &session->subscriber;
    step->may_subscribe = call->method->subscribes && !session->detached;
    call->following =
        session->relay ? call->forwarding.following : th_session_count_following(session);
    th_runtime_submit(call->server->runtime, step);
}

/* Between two stages, the caller may have been signed out, or the disk may have failed. */
static bool may_go_on(th_call *call)
{
    call->now = th_runtime_now(call->server->runtime);
    return call->place == TH_ON_LOOP ||
           (th_call_check_access(call) &&
            (call->method->diskless || th_server_is_healthy(call->server, &call->step.error)));
}

void th_call_resume(th_call *call)
{
    call->is_suspended = false;
    while (call->step.ok && call->next) {
        call->step.ok = !call->stage || may_go_on(call);
        call->stage = g_steal_pointer(&call->next);
        if (call->step.ok && call->place != TH_ON_LOOP) {
            submit(call);
            return;
        }
        call->step.ok = call->step.ok && call->stage(call);
        if (call->is_suspended)
            return;
    }
    if (call->step.ok && call->notice)
        th_notices_await(call);
    else
        finish(call);
}

void th_call_suspend(th_call *call)
{
    call->is_suspended = true;
}

bool th_call_then(th_call *call, th_place place, th_stage *next)
{
    call->place = place;
    call->next = next;
    return true;
}

static bool begin(th_call *call)
{
    return th_call_then(call, call->method->place, call->method->run);
}

static bool take_receipt(th_call *call)
{
    call->forwarding.is_in_doubt = false;
    if (!call->text)
        return begin(call);
    g_string_assign(call->result, call->text);
    return true;
}

static bool read_receipt(th_call *call)
{
    const th_forwarding *f = &call->forwarding;
    th_db *db = th_batch_begin_read(call->batch);

    call->text = th_db_get_receipt(db, f->process ? f->process : db->process, f->number);
    return th_batch_end_read(call->batch, db) && th_call_then(call, TH_ON_LOOP, take_receipt);
}

void th_call_restart(th_call *call)
{
    th_player_clear(&call->player);
    g_clear_pointer(&call->text, g_free);
    g_clear_pointer(&call->json, json_decref);
    g_clear_pointer(&call->to_tell, json_decref);
    g_string_truncate(call->result, 0);
    call->number = call->key = 0;
    call->id = call->method->target == TH_NO_GAME ? NULL : th_get_text(call->params, "game");
    call->stage = NULL;
    call->has_run = false;
    th_call_start(call, true);
}

void th_call_start(th_call *call, bool ok)
{
    call->step.ok =
        ok && (call->forwarding.is_in_doubt ? th_call_then(call, TH_ON_WORKER, read_receipt)
                                            : begin(call));
    th_call_resume(call);
}
