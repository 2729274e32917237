/* Membership: when to have a poll, and what follows from one. */
#include "cluster/internal.h"

#include <string.h>

#define MAX_PERIOD_MS 500
#define MIN_PERIOD_MS 5
#define RETRY_MS 100
#define MAX_FAILURES 2

/* So many shards are handed over at a time, so that no game waits for all the others. */
#define SLICE 16

/* A peer that renews its lease this long after its link has gone is not simply dead. */
#define OUTLIVED_MS 200

/* A commit may have to wait for a frozen node's lock, until that node's lease has run out. One that
 * takes this much longer has hung, although the lease's own connection may be well. */
#define HUNG_MS 5000

static int64_t period_ms(const th_cluster *c)
{
    return MIN(c->lease_ms / 6, MAX_PERIOD_MS);
}

th_cluster *th_cluster_new(const th_environment *environment, th_runtime *runtime,
                           th_cluster_handler handler)
{
    const th_cluster_settings *settings = &environment->config->cluster;
    th_cluster *c = g_new(th_cluster, 1);

    *c = (th_cluster){*environment,
                      runtime,
                      handler,
                      .pool = th_pool_new(environment->executor, (th_pool_options){1}),
                      .name = g_strdup(settings->name ? settings->name : ""),
                      .process = th_store_process(environment->store),
                      .lease_ms = settings->lease_ms,
                      .last = th_poll_new(),
                      .peers = g_ptr_array_new(),
                      .is_unlinked = settings->name != NULL};
    c->environment.config = NULL;
    c->last->last_notice = -1;
    th_store_set_read_patience(environment->store, c->lease_ms + HUNG_MS);
    return c;
}

void th_cluster_close(th_cluster *c)
{
    th_links_close(c);
    th_store_abandon(c->environment.store);
    th_pool_free(g_steal_pointer(&c->pool), th_poll_free);
}

void th_cluster_free(th_cluster *c)
{
    th_poll_free(&c->last->job);
    g_ptr_array_unref(c->peers);
    g_free(c->name);
    g_free(c);
}

void th_cluster_set_transport(th_cluster *c, th_transport transport)
{
    c->transport = transport;
}

void th_cluster_refresh(th_cluster *c, bool everywhere)
{
    if (c->failures == 0)
        c->next_poll_ms = MIN(c->next_poll_ms, c->began_ms + MIN_PERIOD_MS);
    if (everywhere)
        th_links_ask_to_refresh(c);
}

static void go_down(th_cluster *c, const char *why)
{
    th_error error;

    th_fail(&error, TH_UNAVAILABLE, "%s", why);
    th_runtime_go_down(c->runtime, &error);
    th_store_interrupt(c->environment.store);
    c->interrupted_ms = th_cluster_now_ms(c);
    c->lost_leases++;
    c->epoch = 0;
    c->draining = 0;
    memset(c->states, 0, sizeof c->states);
    th_cluster_refresh(c, false);
}

static bool has_heir(const th_cluster *c)
{
    for (guint i = 0; i < c->last->nodes->len; i++) {
        const th_node *node = th_node_at(c->last->nodes, i);
        if (node->process != c->process && node->due > 0)
            return true;
    }
    return false;
}

static int count_shards(const th_cluster *c, th_shard_state state)
{
    int count = 0;

    for (int shard = 0; shard < TH_SHARDS; shard++)
        count += c->states[shard] == state;
    return count;
}

static bool has_no_link(const th_cluster *c)
{
    bool misses_one = false;

    for (guint i = 0; i < c->peers->len; i++) {
        const th_peer *peer = c->peers->pdata[i];
        if (peer->is_linked)
            return false;
        misses_one |= peer->renewed_ms > peer->heard_ms + OUTLIVED_MS;
    }
    return misses_one || (*c->name && !c->has_had_link);
}

static void start_poll(th_cluster *c, int64_t now_ms)
{
    th_cluster_load load = c->handler.load(c->handler.context);
    th_poll *r = th_poll_new();

    r->has_changed = c->is_unlinked != has_no_link(c);
    c->is_unlinked = has_no_link(c);
    r->environment = c->environment;
    r->name = c->name;
    r->lease_ms = c->lease_ms;
    r->about = th_cluster_about(c, load);
    memcpy(r->states, c->states, sizeof r->states);
    r->has_heir = has_heir(c);
    r->leaves = c->is_leaving && c->draining == 0 && count_shards(c, TH_SHARD_HELD) == 0 &&
                !load.has_unstored;
    r->prunes = c->states[TH_CHORES_SHARD] == TH_SHARD_HELD && c->next_prune_ms <= now_ms;
    r->first_open_call = load.first_open_call > c->dropped_receipts ? load.first_open_call : 0;
    r->epoch = c->epoch;
    r->last_notice = c->last->last_notice;
    r->offset_us = c->last->offset_us;
    r->skew_ms = c->last->skew_ms;
    if (r->prunes)
        c->next_prune_ms = now_ms + TH_HOUR_MS;
    c->has_poll = true;
    c->began_ms = now_ms;
    c->next_poll_ms = now_ms + period_ms(c);
    c->is_joining = !c->epoch;
    th_pool_submit(c->pool, &r->job);
}

static void come_up(th_cluster *c)
{
    c->epoch = c->last->epoch;
    c->refusal.reason = TH_OK;
    th_store_set_epoch(c->environment.store, c->epoch);
    th_runtime_come_up(c->runtime);
    if (c->lost_leases > 0)
        th_log(&c->environment.log, TH_INFO, "the database can be written again");
}

/* A small server's games are in the first few shards, or a stride apart; this order splits both.
 * Shard 0 goes last, so the chores stay where they are. */
static void hand_over_excess(th_cluster *c)
{
    int held = count_shards(c, TH_SHARD_HELD);
    int excess = c->is_leaving ? held : held - th_nodes_find(c->last->nodes, c->epoch)->due;

    if (held + count_shards(c, TH_SHARD_ELSEWHERE) < TH_SHARDS)
        return;
    if (has_heir(c))
        excess = MIN(excess, SLICE);
    for (int i = 1; i <= TH_SHARDS && c->draining < excess; i++) {
        int shard = i * TH_SHARD_STRIDE * TH_SHARD_STRIDE % TH_SHARDS;
        if (c->states[shard] == TH_SHARD_HELD) {
            c->states[shard] = TH_SHARD_DRAINING;
            c->draining++;
            th_runtime_hand_over(c->runtime, shard);
        }
    }
}

static void take_shards(th_cluster *c)
{
    const th_poll *r = c->last;

    for (int shard = 0; shard < TH_SHARDS; shard++) {
        if (r->states[shard] == TH_SHARD_DRAINED) {
            c->states[shard] = TH_SHARD_ELSEWHERE;
        } else if (r->states[shard] != TH_SHARD_ELSEWHERE && r->shards[shard].node != c->epoch) {
            go_down(c, "it has forgotten which shards this node holds");
            return;
        }
        if (r->alarms[shard]) {
            c->states[shard] = TH_SHARD_HELD;
            th_runtime_adopt(c->runtime, shard, &r->shards[shard], r->alarms[shard]);
        }
    }
    if (r->alarms[TH_CHORES_SHARD] || c->peers->len > 0)
        th_runtime_check_outbox(c->runtime);
    hand_over_excess(c);
    if (c->is_leaving)
        th_cluster_refresh(c, false);
}

static void warn_if_idle(th_cluster *c)
{
    bool is_idle = c->last->epoch && !c->is_leaving;

    for (guint i = 0; i < c->last->nodes->len; i++)
        is_idle &= th_node_at(c->last->nodes, i)->weight == 0;
    if (is_idle && !c->is_idle)
        th_log(&c->environment.log, TH_WARNING,
               "no node has a cluster.weight above 0, so no game runs");
    c->is_idle = is_idle;
}

/* What a poll has read is worth having even if this node has gone down meanwhile. */
static void take_view(th_cluster *c)
{
    const th_poll *r = c->last;

    th_histogram_add(&c->trips, r->trip_us);
    th_runtime_set_clock(c->runtime, r->offset_us, r->skew_ms);
    c->dropped_receipts = MAX(c->dropped_receipts, r->first_open_call);
    c->evictions += r->evicted->len;
    if (r->has_push_key)
        th_runtime_note_push_key(c->runtime);
    for (guint i = 0; i < r->evicted->len; i++)
        th_log(&c->environment.log, TH_WARNING,
               "the lease of the node \"%s\" has run out; its games move",
               (char *)r->evicted->pdata[i]);
    if (r->obstacle.reason == TH_OK)
        th_links_update(c);
    for (int shard = 0; shard < TH_SHARDS; shard++) {
        const th_node *holder = th_nodes_find(r->nodes, r->shards[shard].node);
        c->holders[shard] = holder ? holder->process : 0;
    }
    for (guint i = 0; i < r->nodes->len; i++) {
        int64_t left_ms = MAX(th_node_at(r->nodes, i)->expires_ms - r->now_ms, MIN_PERIOD_MS);
        c->next_poll_ms = MIN(c->next_poll_ms, th_cluster_now_ms(c) + left_ms);
    }
    for (guint i = 0; i < r->notices->len; i++)
        c->handler.notice(c->handler.context, r->notices->pdata[i]);
    warn_if_idle(c);
    if (r->notices->len > 0)
        th_links_ping(c);
    if (r->has_changed)
        th_links_ask_to_refresh(c);
}

/* A node in the way is waited for, as it may be frozen; until it is seen to renew its lease. */
static void take_obstacle(th_cluster *c, const th_poll *r)
{
    if (r->obstacle.reason == TH_OK || c->last->obstacle.reason == TH_OK ||
        r->obstacle_renewed_ms == c->last->obstacle_renewed_ms)
        return;
    if (c->refusal.reason == TH_OK && c->lost_leases > 0)
        th_log(&c->environment.log, TH_ERROR, "cannot join again: %s", r->obstacle.message);
    c->refusal = r->obstacle;
}

static void take_failure(th_cluster *c, th_poll *r)
{
    c->next_poll_ms = th_cluster_now_ms(c) + RETRY_MS;
    if (++c->failures >= MAX_FAILURES && c->epoch)
        go_down(c, r->failure.message);
    else if (c->failures == MAX_FAILURES && c->lost_leases == 0)
        th_log(&c->environment.log, TH_ERROR, "cannot use the database: %s; trying again",
               r->failure.message);
    th_poll_free(&r->job);
}

static void finish_poll(th_cluster *c, th_poll *r)
{
    c->has_poll = false;
    if (r->failure.reason != TH_OK) {
        take_failure(c, r);
        return;
    }
    take_obstacle(c, r);
    th_poll_free(&c->last->job);
    c->last = r;
    c->failures = 0;
    c->expires_ms = r->leased_ms + c->lease_ms;
    c->has_left = r->leaves && !c->is_joining;
    if (c->epoch && !r->epoch && !c->has_left)
        go_down(c, "this node's lease has been taken from it");
    take_view(c);
    if (c->is_joining && r->epoch)
        come_up(c);
    if (c->epoch && !c->has_left)
        take_shards(c);
    c->handler.changed(c->handler.context);
}

static void find_drained(th_cluster *c)
{
    for (int shard = 0; c->draining > 0 && shard < TH_SHARDS; shard++) {
        if (c->states[shard] == TH_SHARD_DRAINING && !th_runtime_has_games_of(c->runtime, shard)) {
            c->states[shard] = TH_SHARD_DRAINED;
            if (--c->draining == 0)
                th_cluster_refresh(c, false);
        }
    }
}

static bool may_start_poll(const th_cluster *c)
{
    return !c->has_poll && !c->has_left &&
           (c->epoch || (!c->is_leaving && th_runtime_has_drained(c->runtime)));
}

/* While it is down, a commit that is in doubt may be waiting on a connection that is dead. */
static void tick(th_cluster *c, int64_t now_ms)
{
    c->next_tick_ms = now_ms + period_ms(c);
    if (!c->epoch && !c->has_poll && now_ms - c->interrupted_ms >= c->lease_ms &&
        !th_runtime_has_drained(c->runtime)) {
        c->interrupted_ms = now_ms;
        th_store_interrupt(c->environment.store);
    }
    th_links_tick(c);
    c->handler.changed(c->handler.context);
}

/* Before anything is made of a poll, since the runtime may have gone down while that ran. */
static void check_lease(th_cluster *c, int64_t now_ms)
{
    if (!c->epoch || c->has_left)
        return;
    if (th_runtime_context(c->runtime)->down)
        go_down(c, th_runtime_last_failure(c->runtime));
    else if (c->expires_ms <= now_ms)
        go_down(c, "this node's lease ran out before it could be renewed");
    else if (th_runtime_commit_age_ms(c->runtime) > c->lease_ms + HUNG_MS)
        go_down(c, "it has not answered a commit");
}

void th_cluster_pass(th_cluster *c)
{
    int64_t now_ms = th_cluster_now_ms(c);
    th_job *job = c->has_poll ? th_pool_collect(c->pool) : NULL;

    check_lease(c, now_ms);
    if (job) {
        finish_poll(c, (th_poll *)job);
        check_lease(c, now_ms);
    }
    if (c->next_tick_ms <= now_ms)
        tick(c, now_ms);
}

void th_cluster_flush(th_cluster *c)
{
    int64_t now_ms = th_cluster_now_ms(c);

    /* A shard whose last commit has failed was not handed over. */
    check_lease(c, now_ms);
    find_drained(c);
    if (c->next_poll_ms <= now_ms && may_start_poll(c))
        start_poll(c, now_ms);
    c->flush_us = c->has_poll ? th_pool_flush(c->pool) : INT64_MAX;
    th_links_flush(c);
}

int64_t th_cluster_idle_us(const th_cluster *c)
{
    int64_t next_ms = may_start_poll(c) ? MIN(c->next_poll_ms, c->next_tick_ms) : c->next_tick_ms;

    for (guint i = 0; i < c->peers->len; i++) {
        if (((const th_peer *)c->peers->pdata[i])->output->len > 0)
            return 0;
    }
    if (c->epoch && !c->has_left)
        next_ms = MIN(next_ms, c->expires_ms);

    int64_t wait_us = next_ms * 1000 - th_runtime_monotonic_us(c->runtime);
    return CLAMP(wait_us, 0, c->flush_us);
}

void th_cluster_leave(th_cluster *c)
{
    c->is_leaving = true;
    th_cluster_refresh(c, false);
}

bool th_cluster_has_left(const th_cluster *c)
{
    return c->has_left ||
           (c->is_leaving && !c->epoch && !(c->has_poll && c->is_joining && c->failures == 0));
}

const th_error *th_cluster_refusal(const th_cluster *c)
{
    return c->refusal.reason == TH_OK ? NULL : &c->refusal;
}

bool th_cluster_is_cut_off(const th_cluster *c)
{
    const th_node *own = th_nodes_find(c->last->nodes, c->epoch);

    return own && own->is_unlinked && own->due == 0;
}

int64_t th_cluster_process(const th_cluster *c)
{
    return c->process;
}
