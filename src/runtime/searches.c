/* Search bots think on threads of their own, at the lowest priority. A game has one thought at a
 * time, whose moves come back through its queue as any player's do.
 *
 * A thought runs a slice at a time. Each payer has a line of thoughts, of which only the first is
 * with the threads, and it goes to the back after its slice. The threads take slices in the order
 * in which they come, so one waits for at most one slice of each other payer's. */
#include "runtime/internal.h"

#define SLICE_US 10000

typedef struct {
    int64_t payer;
    GQueue thinkings;
} line;

struct th_thinking {
    th_job job;
    th_step step;
    th_game_queue *queue;
    th_thought *thought;
    th_timebase time;
    atomic_bool is_cancelled;
    bool is_done;
    line *line;
    GList in_line;
};

static int64_t now_us(void *time)
{
    return th_timebase_extrapolate(time).monotonic_us;
}

/* One that is cancelled is freed here, since the loop has no time for a large tree. */
static void think(th_job *job)
{
    th_thinking *t = (th_thinking *)job;

    if (t->is_cancelled)
        g_clear_pointer(&t->thought, th_thought_free);
    t->is_done =
        !t->thought || th_thought_run(t->thought, (th_search_clock){now_us, &t->time}, SLICE_US);
}

static th_thinking *of_step(th_step *step)
{
    return (th_thinking *)(void *)((char *)step - offsetof(th_thinking, step));
}

static bool play(th_step *step, th_batch *batch)
{
    th_instance_play_search(batch->instance, of_step(step)->thought);
    return true;
}

static void release(th_thinking *t)
{
    th_game_queue *queue = t->queue;

    if (queue->thinking == t)
        queue->thinking = NULL;
    queue->undelivered--;
    th_queues_review(queue);
    g_clear_pointer(&t->thought, th_thought_free);
    g_free(t);
}

static void on_played(th_step *step)
{
    release(of_step(step));
}

/* The batch that has played it may have begun the next. */
static void on_ran(th_step *step)
{
    th_thinking *t = of_step(step);

    if (t->queue->thinking == t)
        t->queue->thinking = NULL;
}

static void submit_first(th_runtime *runtime, line *l)
{
    th_thinking *first = th_queue_first(&l->thinkings);

    if (first)
        th_pool_submit(runtime->thinkers, &first->job);
    else
        g_hash_table_remove(runtime->thinking_lines, &l->payer);
    runtime->flush_us = 0;
}

static void join_line(th_runtime *runtime, th_thinking *t, int64_t payer)
{
    t->line = g_hash_table_lookup(runtime->thinking_lines, &payer);
    if (!t->line) {
        t->line = g_memdup2(&(line){payer}, sizeof(line));
        g_hash_table_insert(runtime->thinking_lines, &t->line->payer, t->line);
    }
    th_enqueue(&t->line->thinkings, &t->in_line, t);
    if (t->line->thinkings.length == 1)
        submit_first(runtime, t->line);
}

/* A game that nobody pays for has a line of its own. */
void th_thinking_start(th_runtime *runtime, th_batch *batch)
{
    th_thinking *t = g_new(th_thinking, 1);

    *t = (th_thinking){{think},
                       {play, on_ran, .done = on_played},
                       batch->queue,
                       g_steal_pointer(&batch->thought),
                       runtime->context.time};
    t->queue->thinking = t;
    t->queue->undelivered++;
    if (runtime->closed || !th_queue_is_held(t->queue))
        release(t);
    else
        join_line(runtime, t, batch->payer ? batch->payer : -t->queue->key);
}

void th_thinking_collect(th_runtime *runtime)
{
    for (th_job *job; (job = th_pool_collect(runtime->thinkers));) {
        th_thinking *t = (th_thinking *)job;
        th_dequeue(&t->line->thinkings, &t->in_line);
        if (!t->is_done)
            th_enqueue(&t->line->thinkings, &t->in_line, t);
        submit_first(runtime, t->line);
        if (!t->is_done)
            continue;
        t->step.arrived = runtime->context.time.now;
        if (t->is_cancelled)
            release(t);
        else
            th_queues_add(t->queue, &t->step);
    }
}

void th_thinking_abandon(th_job *job)
{
    line *l = ((th_thinking *)job)->line;

    for (th_thinking *t; (t = th_queue_pop(&l->thinkings));)
        release(t);
}

void th_thinking_cancel(th_game_queue *queue)
{
    if (queue->thinking)
        queue->thinking->is_cancelled = true;
}
