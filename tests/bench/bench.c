/* The measurements that need no daemon. Each prints one number, for bench.py to compare:
 *   bench go ACTORS ORDER    nanoseconds of CPU for a go, with a forecast kept up
 *   bench next ACTORS ORDER  the same, with no forecast
 *   bench finish SEATS DIR   the same for a game.finish, through RPC, runtime and store
 *   bench bank SEATS DIR     the same under the bank timer
 *   bench search PLAYOUTS DIR  playouts of Connect Four in a second of CPU, from the empty board */
#include "../support/jobs.h"
#include "base/check.h"
#include "base/text.h"
#include "bot/search.h"
#include "offline/offline.h"
#include "rules/catalog.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#define GOES 3000000
#define FINISHES 60000
#define SEARCHES 10

/* The requests that share a commit, as on a busy server. */
#define PASS_SIZE 8

static double cpu_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double measure_go(int actors, th_order order, bool foreseen)
{
    g_autoptr(th_sched) sched =
        th_sched_new(&(th_sched_options){order, TH_TIES_ADDED, 100, 100}, 1);
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (th_actor actor = 1; actor <= actors; actor++)
        th_sched_change(sched, (th_change){TH_OP_ADD, actor, g_rand_int_range(chance, 1, 1001)});
    double began_ns = cpu_ns();
    for (int i = 0; i < GOES; i++) {
        th_sched_next(sched);
        if (foreseen)
            th_sched_peek(sched, 11);
    }
    return (cpu_ns() - began_ns) / GOES;
}

static th_clocks read_clocks(void *context G_GNUC_UNUSED, bool needs_wall G_GNUC_UNUSED)
{
    int64_t now_us = g_get_monotonic_time();

    return (th_clocks){now_us, now_us};
}

static void hear(void *context G_GNUC_UNUSED, const char *bytes, size_t length G_GNUC_UNUSED)
{
    if (g_str_has_prefix(bytes, "{\"jsonrpc\":\"2.0\",\"id\":1,\"error\""))
        g_error("refused: %s", bytes);
}

static void call(th_session *session, const char *method, const char *params)
{
    char text[200];
    int length = g_snprintf(text, sizeof text,
                            "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"%s\",\"params\":{%s}}",
                            method, params);

    th_session_receive(session, text, (size_t)length);
}

/* Every seat is connected. All but one finish and unfinish in turn, so that no EOT is counted. */
static double finish_in_turn(GPtrArray *jobs, th_server *server, int seats)
{
    g_autoptr(GPtrArray) sessions = g_ptr_array_new_with_free_func((GDestroyNotify)th_session_free);

    g_assert(seats > 1);
    for (int seat = 0; seat < seats; seat++) {
        g_autofree char *name = g_strdup_printf("\"name\":\"p%d\"", seat);
        g_ptr_array_add(sessions, th_session_new(server, (th_link){.send = hear}, NULL));
        call(sessions->pdata[seat], "auth.guest", name);
        call(sessions->pdata[seat], "game.join", "\"game\":\"g\"");
        jobs_run_all(jobs, server);
    }
    double began_ns = cpu_ns();
    for (int i = 0; i < FINISHES; i++) {
        call(sessions->pdata[i % (seats - 1)],
             i / (seats - 1) % 2 ? "game.unfinish" : "game.finish", "\"game\":\"g\",\"turn\":1");
        if (i % PASS_SIZE == PASS_SIZE - 1)
            jobs_run_all(jobs, server);
    }
    return (cpu_ns() - began_ns) / FINISHES;
}

static double measure_finish(int seats, bool banks, const char *folder)
{
    json_auto_t *root =
        json_pack("{s{ss ss si so*}}", "games", "name", "g", "ruleset", "arena", "seats", seats,
                  "timer", banks ? json_pack("{ss ss}", "type", "bank", "initial", "1d") : NULL);
    g_autoptr(th_check) check = th_check_new(0);
    g_autoptr(th_config) config = th_config_from_json(root, folder, &th_builtin_catalog, check);
    g_autofree char *path = g_build_filename(folder, TH_DATABASE_NAME, NULL);
    th_error error;
    g_autoptr(th_store) store = th_store_open(path, TH_DB_WRITER, &error);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    th_server *server =
        store ? jobs_start_server(jobs, (th_environment){config, &th_builtin_catalog, store,
                                                         .read_clocks = read_clocks})
              : NULL;

    if (!server)
        g_error("cannot store a game in %s", folder);
    double result = finish_in_turn(jobs, server, seats);
    jobs_free_server(jobs, server);
    return result;
}

static double measure_search(int playouts, const char *folder)
{
    json_auto_t *root = json_pack("{s{ss ss}}", "presets", "name", "p", "ruleset", "connect4.lua");
    g_autoptr(th_check) check = th_check_new(0);
    g_autoptr(th_config) config = th_config_from_json(root, folder, &th_builtin_catalog, check);
    g_autoptr(th_offline) offline =
        th_offline_new(config->catalog, json_object_get(config->presets, "p"), "1", 2);
    double began_ns = cpu_ns();
    int played = 0;

    for (uint64_t seed = 0; seed < SEARCHES; seed++) {
        g_autoptr(th_game) copy = th_game_copy(th_offline_game(offline), 0);
        g_auto(th_search_result) found = th_search(&(th_search_request){copy, 1, playouts, seed});
        played += found.playouts;
    }
    return played * 1e9 / (cpu_ns() - began_ns);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    int size = (int)g_ascii_strtoll(argv[2], NULL, 10);
    if (strcmp(argv[1], "search") == 0)
        return printf("%.1f\n", measure_search(size, argv[3])) < 0;
    bool banks = strcmp(argv[1], "bank") == 0;
    printf("%.1f\n", banks || strcmp(argv[1], "finish") == 0
                         ? measure_finish(size, banks, argv[3])
                         : measure_go(size, (th_order)th_word_index(argv[3], th_order_names),
                                      strcmp(argv[1], "go") == 0));
    return EXIT_SUCCESS;
}
