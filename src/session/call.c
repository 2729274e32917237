/* A call's way from one handler to the next, and to its answer. */
#include "lobby/admission.h"
#include "lobby/scoring.h"
#include "session/state.h"
#include "store/nodes.h"

/* How often a call is run again because another node wrote the same rows. */
#define MAX_CLASHES 8

th_call *th_call_new(th_session *session, const th_method *method, json_t *request)
{
    th_runtime *runtime = session->server->runtime;
    th_call *call = g_new0(th_call, 1);

    call->method = method;
    call->flow.request = request;
    call->server = session->server;
    call->session = session;
    call->config = th_config_ref(th_runtime_context(runtime)->config);
    call->who = g_rc_box_acquire(session->who);
    call->flow.share = th_share_ref(session->share);
    call->result = g_string_new(NULL);
    call->now = th_runtime_now(runtime);
    th_enqueue(&session->calls, &call->flow.link, call);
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
    if (call->flow.is_large) {
        disposal *d = g_new(disposal, 1);
        *d = (disposal){{dispose, .done = on_disposed, .priority = TH_BACKGROUND},
                        g_steal_pointer(&call->flow.request)};
        th_runtime_submit(call->server->runtime, &d->step);
    } else if (!call->flow.request)
        json_decref(call->params);
    th_call_keep(call, NULL, NULL);
    th_effects_clear(call);
    json_decref(call->flow.request);
    g_string_free(call->result, TRUE);
    th_share_unref(call->flow.share);
    th_identity_unref(call->who);
    th_config_unref(call->config);
    g_free(call);
}

static void wake_share(const th_call *call)
{
    if (call->flow.share->waiting.head)
        th_enqueue(&call->server->woken, &call->flow.share->in_woken, call->flow.share);
}

void th_call_let_others_go(th_call *call)
{
    if (call->flow.is_exclusive) {
        call->flow.is_exclusive = call->flow.share->has_exclusive = false;
        wake_share(call);
    }
}

static void finish(th_call *call)
{
    const th_router *router = call->server->router;
    th_session *session = call->session;

    /* It may have subscribed after its session was signed out. */
    if (call->method && call->method->subscribes && call->who->player != session->who->player)
        th_session_unfollow_all(session);
    th_call_let_others_go(call);
    if (router)
        router->forget(call);
    call->flow.is_done = call->flow.has_run = true;
    th_call_hold_notifications(call);
    while ((call = th_queue_first(&session->calls)) && call->flow.is_done) {
        th_call_answer(th_queue_pop(&session->calls));
        free_call(call);
    }
    if (router)
        router->wake(session);
    th_session_wake(session);
}

bool th_call_is_admitted(const th_call *call)
{
    const th_record *record = th_instance_record(call->instance);

    return !record->password || call->seat || call->who->admin ||
           record->creator == call->who->player || call->step.is_following ||
           th_admission_is_invited(record, call->who->player, th_get_text(call->params, "code"));
}

static bool find_seat(th_call *call)
{
    const th_game *game = th_instance_game(call->instance);
    const th_seat *seat = game ? th_roster_find(th_game_roster(game), call->who->player) : NULL;

    call->seat = seat ? seat->number : 0;
    return game || call->method->target != TH_LIVE_GAME ||
           th_call_fail(call, TH_CONFLICT, TH_IS_HALTED);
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
                               th_forbid(th_call_error(call), "password_needed",
                                         "This game has a password; join or watch it first."));
}

/* A call that begins or ends a subscription must be run again, and does no harm by that. */
static bool needs_receipt(const th_call *call)
{
    return call->forwarding.process && !call->flow.next && !call->method->shows &&
           !call->step.resubscribes;
}

static void put_receipt(const th_call *call, th_db *db)
{
    th_db_put_receipt(db, call->forwarding.process, call->forwarding.number, call->result->str);
}

static void put_in_names(th_call *call, bool ok)
{
    th_namer *namer = &call->batch->namer;
    th_error *error = &call->step.error;
    g_autofree char *message = ok ? NULL : th_names_filled(namer, error->message, TH_PLAIN_TEXT);

    if (message && !g_str_equal(message, error->message))
        th_error_reword(error, message);
    if (ok && !call->method->keeps_markers)
        th_names_fill(namer, call->result, 0, TH_JSON_TEXT);
}

static bool run_on_worker(th_step *step, th_batch *batch)
{
    th_call *call = (th_call *)step;

    call->batch = batch;
    call->instance = batch->instance;
    call->db = call->flow.place == TH_IN_READ ? th_batch_begin_read(batch) : NULL;
    bool ok = (!call->instance || step->creates || enter_game(call)) && call->flow.handler(call);
    if (g_steal_pointer(&call->db))
        th_batch_end_read(batch);
    if (ok && call->instance && needs_receipt(call) && th_instance_has_changes(call->instance))
        put_receipt(call, th_append_db_uncounted(th_instance_append(call->instance)));
    put_in_names(call, ok);
    call->batch = NULL;
    call->instance = NULL;
    return ok;
}

static void run_in_commit(th_step *step, th_db *db)
{
    th_call *call = (th_call *)step;

    call->db = db;
    call->flow.next = NULL;
    th_effects_clear(call);
    g_string_truncate(call->result, 0);
    step->ok = call->flow.handler(call);
    if (step->ok && needs_receipt(call))
        put_receipt(call, db);
    call->db = NULL;
}

typedef struct {
    th_job job;
    th_call *call;
} aside_job;

static void run_aside(th_job *job)
{
    th_call *call = ((aside_job *)job)->call;

    call->step.ok = call->flow.handler(call);
}

static void put_aside(th_aside *aside, th_call *call)
{
    aside->calls++;
    aside->flush_us = 0;
    th_pool_submit(aside->pool, g_memdup2(&(aside_job){{run_aside}, call}, sizeof(aside_job)));
}

void th_aside_collect(th_aside *aside)
{
    for (th_job *job; aside->calls > 0 && (job = th_pool_collect(aside->pool)); g_free(job)) {
        aside->calls--;
        th_call_resume(((aside_job *)job)->call);
    }
}

void th_aside_flush(th_aside *aside)
{
    aside->flush_us = aside->calls > 0 ? th_pool_flush(aside->pool) : INT64_MAX;
}

static void abandon(th_job *job)
{
    th_call *call = ((aside_job *)job)->call;

    g_free(job);
    call->step.ok = th_server_is_healthy(call->server, &call->step.error);
    th_call_resume(call);
}

void th_aside_free(th_aside *aside)
{
    th_pool_free(aside->pool, abandon);
}

static void on_ran(th_step *step)
{
    th_call *call = (th_call *)step;

    call->flow.share->running--;
    if (call->who->address && !call->who->admin)
        th_share_charge(call->flow.share, &call->config->limits, step->cpu_us, step->stored_bytes,
                        th_server_steady_ms(call->server));
    wake_share(call);
    call->flow.has_run = !call->flow.next && !step->elsewhere;
    if (call->method->overlaps && th_session_has_message(call->session))
        th_session_wake(call->session);
}

static void on_done(th_step *step)
{
    th_call *call = (th_call *)step;

    if (step->elsewhere || (!step->ok && call->forwarding.is_in_doubt)) {
        call->server->router->forward(call,
                                      step->elsewhere ? step->elsewhere : call->forwarding.key);
    } else if (step->has_clashed && !step->write && ++call->flow.clashes <= MAX_CLASHES) {
        th_call_restart(call);
    } else {
        if (step->id || step->key || step->write)
            th_call_hold_notifications(call);
        th_call_resume(call);
    }
}

static void submit(th_call *call)
{
    const th_router *router = call->server->router;
    th_session *session = call->session;
    bool in_game = call->flow.place == TH_IN_GAME;
    th_step *step = &call->step;
    int64_t elsewhere = router && in_game && !call->key ? router->route(call) : 0;

    memset(step, 0, offsetof(th_step, error));
    if (elsewhere) {
        router->forward(call, elsewhere);
        return;
    }
    if (call->flow.place == TH_IN_COMMIT) {
        step->write = run_in_commit;
    } else {
        step->run = run_on_worker;
        step->ran = on_ran;
        call->flow.share->running++;
    }
    step->done = on_done;
    step->is_admins = call->who->admin || (!call->who->player && !call->who->address);
    step->is_metered = th_method_is_metered(call->method);
    step->waits_for_disk = in_game && call->method->waits_for_disk;
    step->key = in_game ? call->key : 0;
    step->id = in_game && !call->key ? call->id : NULL;
    step->creates = call->flow.place == TH_IN_NEW_GAME;
    step->shard = step->creates && router ? router->pick_shard(call) : 0;
    step->priority = th_share_priority(call->flow.share, call->now.steady_ms);
    step->subscriber = &session->subscriber;
    step->may_subscribe = call->method->subscribes && !session->detached;
    call->following =
        session->relay ? call->forwarding.following : th_session_count_following(session);
    th_runtime_submit(call->server->runtime, step);
}

/* Between two handlers, the caller may have been signed out, or the disk may have failed. */
static bool may_go_on(th_call *call)
{
    call->now = th_runtime_now(call->server->runtime);
    return call->flow.place == TH_ON_LOOP ||
           (th_call_check_access(call) &&
            (call->method->diskless || th_server_is_healthy(call->server, &call->step.error)));
}

static void on_updated(void *call, bool is_done G_GNUC_UNUSED)
{
    th_call_resume(call);
}

/* It waits itself meanwhile, since an update can be over at once. */
static void take_effects(th_call *call)
{
    g_autoptr(GArray) awaited = th_effects_apply(call);

    call->flow.waits += (int)awaited->len + 1;
    for (guint i = 0; i < awaited->len; i++)
        th_updater_run(call->server->updater, g_array_index(awaited, int64_t, i), on_updated, call);
    call->flow.waits--;
}

/* False if the call is now on another thread. */
static bool run_next(th_call *call)
{
    th_server *server = call->server;

    call->step.ok = !call->flow.handler || may_go_on(call);
    call->flow.handler = g_steal_pointer(&call->flow.next);
    if (!call->step.ok || call->flow.place == TH_ON_LOOP) {
        call->step.ok = call->step.ok && call->flow.handler(call);
        return true;
    }
    if (call->flow.place == TH_ON_HASHER || call->flow.place == TH_ON_FETCHER)
        put_aside(call->flow.place == TH_ON_HASHER ? &server->hasher : &server->fetcher, call);
    else
        submit(call);
    return false;
}

void th_call_resume(th_call *call)
{
    th_call_flow *flow = &call->flow;

    for (flow->waits -= flow->waits > 0; flow->waits == 0;) {
        if (call->step.ok && flow->effects) {
            take_effects(call);
        } else if (call->step.ok && flow->next) {
            if (!run_next(call))
                return;
        } else if (call->step.ok && flow->notice) {
            call->server->router->await_notice(call);
        } else {
            finish(call);
            return;
        }
    }
}

static bool run_method(th_call *call)
{
    return th_call_then(call, call->method->place, call->method->run);
}

static bool score(th_call *call)
{
    return th_standings_update(call->db, call->config, call->now.wall_ms)
               ? th_call_then(call, TH_IN_COMMIT, score)
               : run_method(call);
}

static bool look_for_unscored(th_call *call)
{
    return th_standings_are_due(call->db, call->config, call->now.wall_ms)
               ? th_call_then(call, TH_IN_COMMIT, score)
               : run_method(call);
}

static bool begin(th_call *call)
{
    return call->method->reads_standings ? th_call_then(call, TH_IN_READ, look_for_unscored)
                                         : run_method(call);
}

static bool end_doubt(th_call *call)
{
    call->forwarding.is_in_doubt = false;
    return call->state || begin(call);
}

/* The state is the receipt, if there is one. */
static bool read_receipt(th_call *call)
{
    const th_forwarding *f = &call->forwarding;
    const char *receipt = th_call_keep(
        call, th_db_get_receipt(call->db, f->process ? f->process : call->db->process, f->number),
        g_free);

    g_string_assign(call->result, receipt ? receipt : "");
    return th_call_then(call, TH_ON_LOOP, end_doubt);
}

void th_call_restart(th_call *call)
{
    th_call_keep(call, NULL, NULL);
    th_effects_clear(call);
    g_string_truncate(call->result, 0);
    call->key = 0;
    call->flow.handler = NULL;
    call->flow.has_run = false;
    th_call_start(call, true);
}

void th_call_start(th_call *call, bool ok)
{
    call->id = ok && call->method->target != TH_NO_GAME ? th_get_text(call->params, "game") : NULL;
    call->step.ok =
        ok &&
        (call->forwarding.is_in_doubt ? th_call_then(call, TH_IN_READ, read_receipt) : begin(call));
    th_call_resume(call);
}
