/* The pool with real threads, and the alarms against a plain list. */
#include "base/pool.h"
#include "runtime/alarms.h"
#include "support.h"

#include <semaphore.h>

#define JOBS 3000
#define KEYS 40

typedef struct {
    th_job job;
    sem_t *gate; /* to wait at, or NULL */
    int runs;
} counted_job;

static void count_run(th_job *job)
{
    counted_job *counted = (counted_job *)job;

    if (counted->gate)
        sem_wait(counted->gate);
    counted->runs++;
}

static void wake(void *woken)
{
    sem_post(woken);
}

/* As the loop would: it sleeps for as long as the pool says, so a lost wake-up hangs. */
static void collect(th_pool *pool, sem_t *woken, int count)
{
    while (count > 0) {
        int64_t wait_us = th_pool_flush(pool);
        if (wait_us == INT64_MAX)
            sem_wait(woken);
        else
            g_usleep((gulong)wait_us);
        for (th_job *job; (job = th_pool_collect(pool)); count--)
            ck_assert_int_eq(((counted_job *)job)->runs, 1);
    }
}

static void discard(th_job *job G_GNUC_UNUSED)
{
    ck_abort_msg("a job was left");
}

START_TEST(every_job_runs_once_while_others_hold_their_threads)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(_i);
    g_autofree counted_job *jobs = g_new0(counted_job, JOBS);
    int held = 0;
    sem_t woken;
    sem_t gate;

    sem_init(&woken, 0, 0);
    sem_init(&gate, 0, 0);

    th_pool *pool =
        th_pool_new((th_executor){wake, .context = &woken}, (th_pool_options){64, 0, 32});
    for (int i = 0, unheld = 0; i < JOBS; i++) {
        bool holds = i % (JOBS / 20) == 0;
        jobs[i] =
            (counted_job){{count_run, (th_priority)g_rand_int_range(chance, 0, TH_PRIORITIES)},
                          holds ? &gate : NULL};
        th_pool_submit(pool, &jobs[i].job);
        *(holds ? &held : &unheld) += 1;
        if (i == JOBS - 1 || g_rand_int_range(chance, 0, 50) == 0) {
            collect(pool, &woken, unheld);
            unheld = 0;
        }
    }
    for (int i = 0; i < held; i++)
        sem_post(&gate);
    collect(pool, &woken, held);
    th_pool_free(pool, discard);
}
END_TEST

static int64_t due_ms(th_alarm alarm, int64_t skew_ms)
{
    return alarm.wall_ms == TH_NEVER ? alarm.steady_ms
                                     : MIN(alarm.steady_ms, alarm.wall_ms - skew_ms);
}

static int64_t any_time(GRand *chance)
{
    return g_rand_int_range(chance, 0, 3) ? g_rand_int_range(chance, 0, 100) : TH_NEVER;
}

START_TEST(alarms_ring_in_order_however_they_and_the_clock_are_moved)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(_i);
    th_alarms *alarms = th_alarms_new(0);
    th_alarm model[KEYS];
    int64_t skew_ms = 0;

    for (int key = 0; key < KEYS; key++)
        model[key] = TH_NO_ALARM;
    for (int round = 0; round < 3000; round++) {
        int key = g_rand_int_range(chance, 1, KEYS);
        int first = 0;
        model[key] = (th_alarm){any_time(chance), any_time(chance)};
        th_alarms_set(alarms, key, model[key], key % 2);
        if (round % 20 == 0)
            th_alarms_set_skew(alarms, skew_ms = g_rand_int_range(chance, -50, 50));
        for (key = 1; key < KEYS; key++)
            first = due_ms(model[key], skew_ms) < due_ms(model[first], skew_ms) ? key : first;
        ck_assert_int_eq(th_alarms_first_ms(alarms), due_ms(model[first], skew_ms));
        if (first && round % 3 == 0) {
            bool slow;
            ck_assert_int_eq(th_alarms_take(alarms, &slow), first);
            ck_assert_int_eq(slow, first % 2);
            model[first] = TH_NO_ALARM;
        }
    }
    th_alarms_free(alarms);
}
END_TEST

void add_pool_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_job_runs_once_while_others_hold_their_threads, 0, 3);
    tcase_add_loop_test(tests, alarms_ring_in_order_however_they_and_the_clock_are_moved, 0, 3);
}
