/* sim [FIRST [COUNT]] runs COUNT seeds from FIRST, as TAP: each for some thousands of turns, which
 * is from days to years. Each seed is then run on a cluster, for some minutes. A third argument,
 * single or cluster, picks one of the two. TURNHOST_SIM_LOG=1 prints the server's log too. */
#include "cluster.h"
#include "sim.h"

#include <glib/gstdio.h>
#include <openssl/rand.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_SEEDS 1

/* Also run by default: a client leaves a game just as its node has dropped the subscription. */
#define LEAVING_SEED 2076
#define DEFAULT_UNITS 2000

/* Thursday 2027-03-25 00:00 UTC, three days before Europe's clocks change. */
#define EPOCH_MS INT64_C(1805932800000)

void sim_fail(const sim *s, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *why = g_strdup_vprintf(format, args);
    va_end(args);
    printf("not ok - seed %u, at %" G_GINT64_FORMAT
           ": %s\nBail out! Run it again as: sim %u 1; its files are in %s\n",
           s->seed, sim_now_ms(s), why, s->seed, s->folder);
    fflush(stdout);
    _Exit(EXIT_FAILURE);
}

/* In place of OpenSSL's, so that ids, tokens and the games' own seeds follow from the seed too. */
int RAND_bytes(unsigned char *buf, int num)
{
    for (int i = 0; i < num; i++)
        buf[i] = (unsigned char)g_random_int();
    return 1;
}

static double run_seed(guint32 seed, int number, char *folder)
{
    static const int64_t units_ms[] = {2 * TH_MINUTE_MS, 20 * TH_MINUTE_MS, 3 * TH_HOUR_MS,
                                       8 * TH_HOUR_MS};
    g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
    sim s = {seed, chance, units_ms[seed % G_N_ELEMENTS(units_ms)],
             1,    folder, .model = model_new()};

    g_random_set_seed(seed);
    s.clocks.wall_us = (EPOCH_MS + seed / 4 % 2 * 217 * TH_DAY_MS) * 1000;
    for (int i = 0; i < CLIENTS; i++) {
        s.clients[i] = (sim_client){&s, .heard = g_string_new(NULL)};
        g_snprintf(s.clients[i].name, sizeof s.clients[i].name, i < CHEATER ? "a%d" : "A%d_",
                   i < CHEATER ? i : i - CHEATER);
    }
    sim_run(&s, DEFAULT_UNITS * s.unit_ms);

    double days = (double)s.clocks.monotonic_us / 1000 / TH_DAY_MS;
    printf("%s %d - seed %u: %.0f days, %d turns, %d contests, %d rounds, %d seasons, "
           "%d visits, %d refusals, %d requests, %d mishaps\n",
           s.turns > 100 && s.results > 10 && s.members[0].visits > 0 &&
                   g_hash_table_size(s.model->fates) > 20
               ? "ok"
               : "not ok",
           number, seed, days, (int)s.turns, (int)s.results, s.rounds, s.seasons,
           s.members[0].visits, s.members[0].refusals, (int)s.requests, (int)s.faults);
    fflush(stdout);
    for (int i = 0; i < CLIENTS; i++) {
        g_free(s.clients[i].token);
        g_string_free(s.clients[i].heard, TRUE);
        json_decref(s.clients[i].request);
        json_decref(s.clients[i].picked);
    }
    model_free(s.model);
    return days;
}

static void run_cluster(guint32 seed, int number, const char *folder)
{
    g_random_set_seed(seed);
    world_run(seed, number, folder);
}

int main(int argc, char **argv)
{
    guint32 first = argc > 1 ? (guint32)g_ascii_strtoull(argv[1], NULL, 10) : 1;
    int count = argc > 2 ? (int)g_ascii_strtoll(argv[2], NULL, 10) : DEFAULT_SEEDS;
    const char *kind = argc > 3 ? argv[3] : "";
    const char *parent = g_access("/dev/shm", W_OK) == 0 ? "/dev/shm" : g_get_tmp_dir();
    g_autofree char *folder = g_mkdtemp(g_build_filename(parent, "turnhost-sim-XXXXXX", NULL));
    double days = 0;
    int number = 0;

    for (int i = 0; i < count && strcmp(kind, "cluster") != 0; i++)
        days += run_seed(first + (guint32)i, ++number, folder);
    for (int i = 0; i < count && strcmp(kind, "single") != 0; i++)
        run_cluster(first + (guint32)i, ++number, folder);
    if (argc == 1)
        run_cluster(LEAVING_SEED, ++number, folder);
    g_rmdir(folder);
    printf("# %.1f server-years\n1..%d\n", days / 365.25, number);
    return 0;
}
