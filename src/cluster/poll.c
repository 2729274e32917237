#include "cluster/poll.h"

#include "base/secret.h"
#include "store/push.h"

#include <string.h>

/* A shard that was handed over and has lain free for longer has had an outage. */
#define MAX_HAND_OVER_MS 2000

/* A smaller change of the database's clock is drift, or an error of measurement. */
#define STEP_US 50000

static th_db *begin(const th_poll *r)
{
    th_db *db = th_store_begin_write(r->environment.store, TH_WRITER_LEASES);

    db->patience_ms = r->lease_ms;
    return db;
}

static bool end(th_poll *r, th_db *db)
{
    return th_store_end(r->environment.store, db, &r->failure);
}

static th_stored_node self(const th_poll *r)
{
    return (th_stored_node){r->epoch, th_store_process(r->environment.store), r->name,
                            .about = r->about};
}

static int64_t monotonic_us(const th_poll *r)
{
    return r->environment.read_clocks(r->environment.context, false).monotonic_us;
}

/* The time that it takes to connect is no part of the lease, or a short one could never be had. */
static th_db *begin_lease(th_poll *r)
{
    th_db *db = begin(r);

    r->leased_ms = monotonic_us(r) / 1000;
    return db;
}

/* The database read its clock at some moment of the trip, so the offset is moved only as far as it
 * must be to agree with that. Returns by how much the clock has been set, unless the skew allows
 * for that already. */
static int64_t read_clock(th_poll *r, th_db *db)
{
    int64_t old_skew_ms = r->skew_ms;
    int64_t old_offset_us = r->offset_us;
    int64_t before_us = monotonic_us(r);
    int64_t wall_us = th_db_clock(db, &r->skew_ms) * 1000;
    int64_t after_us = monotonic_us(r);

    r->trip_us = after_us - before_us;
    r->now_ms = wall_us / 1000 - r->skew_ms;
    r->offset_us = r->epoch ? CLAMP(old_offset_us, wall_us - after_us, wall_us + 999 - before_us)
                            : wall_us - after_us;

    int64_t step_us = r->offset_us - old_offset_us;
    return r->epoch && r->skew_ms == old_skew_ms && ABS(step_us) > STEP_US + r->trip_us ? step_us
                                                                                        : 0;
}

static void add_node(const th_stored_node *stored, void *nodes)
{
    json_t *about = json_loads(stored->about, 0, NULL);
    th_node node = {stored->epoch,
                    stored->process,
                    g_strdup(stored->name),
                    stored->renewed_ms,
                    stored->expires_ms,
                    about,
                    (int)CLAMP(th_get_integer(about, "weight"), 0, TH_SHARDS),
                    th_get_boolean(about, "unlinked")};

    g_array_append_val(nodes, node);
}

static void add_notice(int64_t id, int64_t process, const char *body, void *context)
{
    th_poll *r = context;

    r->last_notice = id;
    if (process != self(r).process)
        g_ptr_array_add(r->notices, g_strdup(body));
}

/* The shards come first, so that one whose node is missing has truly lost it. */
static bool read_state(th_poll *r, int64_t *step_us)
{
    th_db *db = begin(r);

    th_db_list_shards(db, r->shards);
    th_db_list_nodes(db, add_node, g_array_set_size(r->nodes, 0));
    *step_us = read_clock(r, db);
    if (r->last_notice < 0)
        r->last_notice = th_db_last_notice(db);
    th_db_list_notices(db, r->last_notice, add_notice, r);
    if (!th_nodes_find(r->nodes, r->epoch))
        r->epoch = 0;
    return end(r, db);
}

/* A step of the database's clock goes into the skew, so that it ends no lease and no turn. */
static bool look(th_poll *r)
{
    int64_t step_us;

    if (!read_state(r, &step_us))
        return false;
    if (!step_us || !r->epoch)
        return true;

    th_db *db = begin(r);
    th_stored_node node = self(r);
    th_db_change_skew(db, r->skew_ms, r->skew_ms + th_floor_div(step_us + 999, 1000));
    th_db_renew_node(db, &node, r->lease_ms);
    return end(r, db) && read_state(r, &step_us);
}

static bool is_compatible(const th_poll *r, const th_node *node, th_error *why)
{
    if (!*node->name)
        return th_fail(why, TH_CONFLICT,
                       "another turnhostd, which has no cluster group, is running on this "
                       "database; stop it, or give both one");
    if (!*r->name)
        return th_fail(why, TH_CONFLICT,
                       "a cluster is running on this database; give this node a cluster group too");
    if (strcmp(node->name, r->name) == 0)
        return th_fail(why, TH_CONFLICT,
                       "a node named \"%s\" is running already; give this one another cluster.name",
                       r->name);
    return th_get_integer(node->about, "link") == TH_LINK_VERSION ||
           th_fail(why, TH_CONFLICT,
                   "the node %s runs turnhost %s, which cannot work with " PACKAGE_VERSION
                   "; stop every node before this upgrade",
                   node->name, th_get_text(node->about, "version"));
}

/* Finds the nodes that must go before this one joins: its own earlier stay, and any in its way that
 * is dead. */
static bool clear_way(th_poll *r, GArray *doomed)
{
    th_db *db = begin(r);
    bool may_be_restored = r->shards[TH_CHORES_SHARD].boot.number > 0;

    for (guint i = 0; i < r->nodes->len; i++) {
        const th_node *node = th_node_at(r->nodes, i);
        bool is_own = node->process == self(r).process;
        bool is_running = !is_own && th_db_is_connected(db, node->process);
        th_error why;
        may_be_restored &= !is_running;
        if (!is_own && is_compatible(r, node, &why))
            continue;
        if (!is_running) {
            g_array_append_val(doomed, node->epoch);
        } else {
            r->obstacle = why;
            r->obstacle_renewed_ms = node->renewed_ms;
        }
    }
    if (may_be_restored)
        th_db_skip_delivery_ids(db, r->now_ms + r->skew_ms);
    return end(r, db);
}

static bool join(th_poll *r)
{
    g_autoptr(GArray) doomed = g_array_new(FALSE, FALSE, sizeof(int64_t));

    if (!clear_way(r, doomed))
        return false;
    if (r->obstacle.reason != TH_OK)
        return true;
    r->epoch = r->now_ms * 1000 + th_secret_number() % 1000;
    r->has_changed = true;

    th_db *db = begin_lease(r);
    th_stored_node node = self(r);
    for (guint i = 0; i < doomed->len; i++)
        th_db_evict_node(db, g_array_index(doomed, int64_t, i), true);
    th_db_add_node(db, &node, r->lease_ms);
    return end(r, db) && look(r);
}

static bool renew(th_poll *r)
{
    th_db *db = begin_lease(r);
    th_stored_node node = self(r);

    th_db_renew_node(db, &node, r->lease_ms);
    for (int shard = 0; shard < TH_SHARDS; shard++) {
        if (r->states[shard] == TH_SHARD_DRAINED) {
            th_db_release_shard(db, shard, r->epoch, r->has_heir);
            r->has_changed = true;
        }
    }
    if (r->first_open_call)
        th_db_drop_receipts(db, node.process, r->first_open_call);
    if (r->prunes)
        th_db_prune_nodes(db);
    if (r->leaves)
        th_db_evict_node(db, r->epoch, true);
    r->has_changed |= r->leaves;
    return end(r, db);
}

/* A frozen node may be in the middle of a transaction, so its connections are ended first. */
static bool evict_expired(th_poll *r)
{
    const GArray *nodes = r->nodes;
    guint count = 0;

    for (guint i = 0; i < nodes->len; i++) {
        const th_node *node = th_node_at(nodes, i);
        if (node->expires_ms > r->now_ms || node->process == self(r).process)
            continue;
        th_db *db = begin(r);
        th_db_disconnect(db, node->process);
        th_db_evict_node(db, node->epoch, false);
        if (!end(r, db))
            return false;
        g_ptr_array_add(r->evicted, g_strdup(node->name));
        count++;
    }
    r->has_changed |= count > 0;
    return count == 0 || look(r);
}

/* A claim can commit just after its node has been evicted. */
static bool free_stranded(th_poll *r)
{
    for (int shard = 0; shard < TH_SHARDS; shard++) {
        if (!r->shards[shard].node || th_nodes_find(r->nodes, r->shards[shard].node))
            continue;
        th_db *db = begin(r);
        th_db_evict_node(db, r->shards[shard].node, false);
        return end(r, db) && look(r);
    }
    return true;
}

static th_boot next_boot(const th_shard *shard, int64_t now_ms)
{
    int64_t idle_ms = MAX(now_ms - shard->alive_ms, 0);

    if (shard->is_handed_over && idle_ms <= MAX_HAND_OVER_MS)
        return shard->boot;
    return (th_boot){shard->boot.number + 1, now_ms, shard->boot.downtime_ms + idle_ms};
}

static bool claim(th_poll *r)
{
    int64_t heirs[TH_SHARDS];
    th_db *db = NULL;

    th_balance(r->nodes, r->shards, r->now_ms, heirs);
    for (int shard = 0; r->epoch && shard < TH_SHARDS; shard++) {
        if (heirs[shard] != r->epoch)
            continue;
        db = db ? db : begin(r);
        th_db_claim_shard(db, shard, &r->shards[shard], r->epoch,
                          next_boot(&r->shards[shard], r->now_ms));
    }
    if (db && !(end(r, db) && look(r)))
        return false;
    th_balance(r->nodes, r->shards, r->now_ms, heirs);
    return true;
}

/* The claim may have been made by an earlier poll, which then failed. */
static void read_gains(th_poll *r)
{
    th_db *db = NULL;

    for (int i = 0; r->epoch && i < TH_SHARDS; i++) {
        th_shard *shard = &r->shards[i];
        if (shard->node != r->epoch || r->states[i] == TH_SHARD_HELD ||
            r->states[i] == TH_SHARD_DRAINING)
            continue;
        db = db ? db : begin(r);
        shard->is_handed_over &= shard->boot.up_since_ms <= shard->alive_ms;
        r->alarms[i] = g_array_new(FALSE, FALSE, sizeof(th_stored_alarm));
        th_db_list_alarms(db, i, th_stored_alarms_add, r->alarms[i]);
        r->has_changed = true;
    }
    if (!db)
        return;
    r->has_push_key = th_db_has_push_key(db);
    end(r, db);
}

static void run(th_job *job)
{
    th_poll *r = (th_poll *)job;
    bool is_sound = r->epoch ? renew(r) && look(r) && (!r->epoch || evict_expired(r))
                             : look(r) && evict_expired(r) && join(r);

    if (is_sound && free_stranded(r) && claim(r))
        read_gains(r);
}

th_poll *th_poll_new(void)
{
    th_poll *r = g_new0(th_poll, 1);

    r->job.run = run;
    r->nodes = th_nodes_new();
    r->notices = g_ptr_array_new_with_free_func(g_free);
    r->evicted = g_ptr_array_new_with_free_func(g_free);
    return r;
}

void th_poll_free(th_job *job)
{
    th_poll *r = (th_poll *)job;

    for (int shard = 0; shard < TH_SHARDS; shard++)
        g_clear_pointer(&r->alarms[shard], g_array_unref);
    g_array_unref(r->nodes);
    g_ptr_array_unref(r->notices);
    g_ptr_array_unref(r->evicted);
    g_free(r->about);
    g_free(r);
}
