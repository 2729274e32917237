/* The nodes, and all that goes wrong with them. */
#include "base/check.h"
#include "cluster.h"
#include "sim.h"

#include <glib/gstdio.h>
#include <stdio.h>

#define MISHAPS 40
#define START_US (INT64_C(1805932800000) * 1000)

void world_fail(const world *w, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *why = g_strdup_vprintf(format, args);
    va_end(args);
    printf("not ok - cluster %u, at %" G_GINT64_FORMAT
           ": %s\nBail out! Run it again as: sim %u 1 cluster; its file is %s\n",
           w->seed, w->now_us / 1000, why, w->seed, w->path);
    fflush(stdout);
    _Exit(EXIT_FAILURE);
}

static th_clocks read_clocks(void *context, bool needs_wall G_GNUC_UNUSED)
{
    const node *n = context;

    return (th_clocks){n->world->now_us + n->wall_offset_us,
                       n->world->now_us - START_US + n->monotonic_offset_us};
}

static th_config *make_config(const world *w, int index)
{
    g_autoptr(th_check) check = th_check_new(0);
    json_auto_t *root = json_pack(
        "{s{ss} s{si si si si si si} s[{ss ss} {ss ss s{ss} s{ss}} {ss ss si sf}] s{s[s]} s[]}",
        "server", "restart_grace", "1s", "limits", "chat_per_minute", 0, "sign_in_time", 0,
        "requests_per_second", 0, "signups_per_hour", 0, "stored_per_hour", 0, "games_per_player",
        0, "presets", "name", "p", "ruleset", "ledger", "name", "t", "ruleset", "tictactoe.lua",
        "timer", "max_length", "1h", "season", "every", "10s", "name", "r", "ruleset", "ledger",
        "seats", 12, "min_reliability", MEMBERS_RELIABILITY, "push", "hosts", "*.push.invalid",
        "games");

    for (int table = 0; table < TABLES; table++)
        json_array_append_new(
            json_object_get(root, "games"),
            json_pack("{so ss si si ss s{ss so}}", "name", json_sprintf("%d", table), "ruleset",
                      "ledger", "seats", 99, "seed", (int)w->seed, "start", "now", "timer", "type",
                      "basic", "length", json_sprintf("%dms", 700 + 900 * table)));

    th_config *config = th_config_from_json(root, "/", sim_catalog(), check);
    /* Set by hand, since a build without libpq would refuse it. */
    config->cluster =
        (th_cluster_settings){g_strdup_printf("n%d", index), .weight = 1, .lease_ms = LEASE_MS};
    return config;
}

static void start(node *n)
{
    world *w = n->world;
    th_error error;

    n->wall_offset_us = (int64_t)(world_below(w, 10000) - 5000) * 1000;
    n->monotonic_offset_us = world_below(w, INT32_MAX);
    n->access = (shared_access){&w->database_us, .chance = w->chance, .doubts = n->access.doubts};
    n->environment = (th_environment){n->config,
                                      sim_catalog(),
                                      shared_open(w->path, &n->access),
                                      {audit_log, n},
                                      read_clocks,
                                      n,
                                      jobs_executor(n->jobs)};
    n->server = th_server_new(&n->environment, &error);
    n->process = th_cluster_process(th_server_cluster(n->server));
    th_cluster_set_transport(th_server_cluster(n->server), wires_transport(n));
}

static void kill_node(node *n)
{
    world *w = n->world;

    n->access.is_cut = true;
    for (visitor *v = w->visitors; v < w->visitors + VISITORS; v++) {
        if (v->node == n)
            visitor_disconnect(v);
    }
    for (sim_member *m = w->members; m < w->members + MEMBERS; m++) {
        if (m->server == n->server)
            member_disconnect(m);
    }
    jobs_free_server(n->jobs, g_steal_pointer(&n->server));
    th_store_close(n->environment.store);
    g_clear_pointer(&n->peers, json_decref);
    n->is_frozen = n->is_stopping = n->is_configured = n->is_applying = false;
    wires_reset(w, (int)(n - w->nodes));
}

static void on_applied(void *context, const th_error *error)
{
    node *n = context;

    n->is_applying = false;
    n->is_configured = !error;
}

static sim_club club_of(world *w)
{
    return (sim_club){&w->tournament, w->chance, w->now_us / 1000};
}

static void stir_member(world *w)
{
    sim_member *m = &w->members[world_below(w, MEMBERS)];
    const node *n = &w->nodes[world_below(w, NODES)];

    if (n->is_configured && !n->is_frozen && !n->is_stopping &&
        (!m->server || m->server == n->server))
        member_stir(m, club_of(w), n->server);
}

static void run_node(node *n)
{
    world *w = n->world;
    th_error error;

    for (int count = world_below(w, (int)n->jobs->len + 2); count > 0 && n->jobs->len > 0; count--)
        jobs_run(n->jobs, (guint)world_below(w, (int)n->jobs->len));
    th_server_pass(n->server);
    if (!n->is_configured && !n->is_applying && th_server_is_healthy(n->server, &error)) {
        n->is_applying = true;
        th_server_configure(n->server, n->config, (th_entries_request){NULL, on_applied, n});
    }
    for (visitor *v = w->visitors; v < w->visitors + VISITORS; v++) {
        if (v->node == n)
            visitor_read(v);
    }
    for (sim_member *m = w->members; m < w->members + MEMBERS; m++) {
        const char *fault = m->server == n->server ? member_read(m, club_of(w)) : NULL;
        if (fault)
            world_fail(w, "%s", fault);
    }
    if (n->is_stopping && th_server_has_stopped(n->server))
        kill_node(n);
}

/* Time passes while work is under way too, so that a mishap finds it at any stage. */
static void run_for(world *w, int64_t ms, bool with_visitors)
{
    for (int64_t end_us = w->now_us + ms * 1000; w->now_us < end_us;) {
        int64_t step_us = 40000;
        wires_carry(w);
        for (node *n = w->nodes; n < w->nodes + NODES; n++) {
            if (n->server && !n->is_frozen)
                run_node(n);
            if (n->server && !n->is_frozen &&
                (n->jobs->len > 0 || th_server_idle_us(n->server) == 0))
                step_us = 1000;
            else if (n->server && !n->is_frozen)
                step_us = MIN(step_us, MAX(th_server_idle_us(n->server), 1000));
        }
        audit_deadlines(w);
        if (with_visitors && world_below(w, 2))
            visitor_stir(&w->visitors[world_below(w, VISITORS)]);
        if (with_visitors && world_below(w, 6) == 0)
            stir_member(w);
        w->now_us += step_us;
        w->database_us += step_us;
    }
}

static void run_a_while(world *w)
{
    run_for(w, world_below(w, 2) ? world_below(w, 300) : world_below(w, 3 * LEASE_MS), true);
}

static void cut_wires(node *n, bool is_cut)
{
    world *w = n->world;

    for (int other = 0; other < NODES; other++)
        w->wires[n - w->nodes][other].is_cut = w->wires[other][n - w->nodes].is_cut = is_cut;
}

static void heal(world *w)
{
    for (node *n = w->nodes; n < w->nodes + NODES; n++) {
        n->is_frozen = n->access.is_cut = false;
        n->access.doubt = 0;
        cut_wires(n, false);
        if (!n->server)
            start(n);
    }
}

static void calm_down(world *w)
{
    for (int rounds = 0; rounds < 3; rounds++) {
        heal(w);
        run_for(w, LEASE_MS, true);
    }
}

/* Its games must run elsewhere within the lease and two seconds. */
static void lose_for_good(node *n)
{
    world *w = n->world;
    bool lost[TH_SHARDS];

    calm_down(w);
    for (int shard = 0; shard < TH_SHARDS; shard++)
        lost[shard] = th_runtime_holds(th_server_runtime(n->server), shard);
    if (world_below(w, 2))
        kill_node(n);
    else
        n->is_frozen = true;
    run_for(w, LEASE_MS + 2000, true);
    audit_shards(w, lost);
}

static void step_database_clock(world *w)
{
    calm_down(w);
    w->database_us += (world_below(w, 2) ? 1 : -1) * (int64_t)(200 + world_below(w, 100000)) * 1000;
    run_for(w, LEASE_MS, true);
}

static void cause_mishap(world *w)
{
    node *n = &w->nodes[world_below(w, NODES)];
    int kind = world_below(w, 24);

    w->faults++;
    if (!n->server || n->is_stopping)
        return;
    if (kind < 2) {
        kill_node(n);
    } else if (kind < 7) {
        n->is_frozen = true;
    } else if (kind < 9 && !n->is_frozen) {
        n->is_stopping = true;
        th_server_stop(n->server);
    } else if (kind < 12) {
        cut_wires(n, true);
    } else if (kind < 16 && !n->is_frozen) {
        wires_reset(w, (int)(n - w->nodes));
    } else if (kind < 18) {
        n->access.is_cut = true;
    } else if (kind < 21) {
        n->access.doubt = 1 + world_below(w, 20);
    } else if (kind == 21) {
        for (int i = 0; i < NODES; i++)
            w->nodes[i].access.is_cut = true;
    } else if (kind == 22) {
        lose_for_good(n);
    } else {
        step_database_clock(w);
    }
}

/* Nothing is on its way, so all that is stored has been told. */
static bool is_quiet(const world *w)
{
    bool is_quiet = true;

    for (int i = 0; i < NODES; i++) {
        is_quiet &= !th_runtime_is_busy(th_server_runtime(w->nodes[i].server)) &&
                    th_server_idle_us(w->nodes[i].server) > 0;
        for (int j = 0; j < NODES; j++)
            is_quiet &= w->wires[i][j].flying->len == 0;
    }
    return is_quiet;
}

static void free_stint(void *s)
{
    json_decref(((stint *)s)->events);
    g_free(s);
}

static void set_up(world *w)
{
    for (int i = 0; i < MEMBERS; i++)
        w->members[i].number = i;
    w->store = shared_open(w->path, &w->access);
    w->stints = g_ptr_array_new_with_free_func(free_stint);
    w->fates = g_array_new(FALSE, FALSE, sizeof(int));
    w->ended = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < NODES; i++)
        w->nodes[i] = (node){w, make_config(w, i), .jobs = g_ptr_array_new()};
    for (int i = 0; i < NODES * NODES; i++)
        w->wires[i / NODES][i % NODES].flying = g_string_new(NULL);
    for (int i = 0; i < VISITORS; i++)
        w->visitors[i] = (visitor){w, .heard = g_string_new(NULL)};
}

static void tear_down(world *w)
{
    for (node *n = w->nodes; n < w->nodes + NODES; n++) {
        kill_node(n);
        th_config_unref(n->config);
        g_ptr_array_unref(n->jobs);
    }
    for (int i = 0; i < NODES * NODES; i++)
        g_string_free(w->wires[i / NODES][i % NODES].flying, TRUE);
    for (int i = 0; i < VISITORS; i++) {
        g_string_free(w->visitors[i].heard, TRUE);
        g_free(w->visitors[i].token);
    }
    th_store_close(w->store);
    g_ptr_array_unref(w->stints);
    g_array_unref(w->fates);
    g_hash_table_unref(w->ended);
    g_remove(w->path);
}

void world_run(guint32 seed, int number, const char *folder)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
    g_autofree char *path = g_build_filename(folder, TH_DATABASE_NAME, NULL);
    world w = {seed, chance, path, START_US, START_US, {&w.database_us}};

    set_up(&w);
    calm_down(&w);
    while (w.faults < MISHAPS) {
        for (int count = 1 + world_below(&w, 2); count > 0; count--) {
            cause_mishap(&w);
            run_a_while(&w);
        }
        heal(&w);
        run_a_while(&w);
    }
    calm_down(&w);
    run_for(&w, LEASE_MS, false);
    while (!is_quiet(&w))
        run_for(&w, 1, false);
    audit_history(&w);
    printf("%s %d - cluster %u: %d s, %d turns, %u lines, %d rounds, %d seasons, %d visits, %d "
           "mishaps, %d commits in "
           "doubt\n",
           w.turns > 50 && w.members[0].visits > 0 && w.fates->len > 200 ? "ok" : "not ok", number,
           seed, (int)((w.now_us - START_US) / G_USEC_PER_SEC), (int)w.turns, w.fates->len,
           w.rounds, w.seasons, w.members[0].visits, (int)w.faults,
           (int)(w.nodes[0].access.doubts + w.nodes[1].access.doubts + w.nodes[2].access.doubts));
    fflush(stdout);
    tear_down(&w);
}
