/* Search bots think on threads of their own, at the lowest priority. A game has one thought at a
 * time, whose moves come back through its queue as any player's do. */
#include "runtime/loop.h"

struct th_thinking {
    th_job job;
    th_step step;
    th_game_queue *queue;
    th_thought *thought;
    th_timebase time;
    atomic_bool is_cancelled;
};

static int64_t now_us(void *context)
{
    const th_thinking *t = context;

    return t->is_cancelled ? INT64_MAX : th_timebase_extrapolate(&t->time).monotonic_us;
}

static void think(th_job *job)
{
    th_thinking *t = (th_thinking *)job;

    th_thought_run(t->thought, (th_search_clock){now_us, t});
}

static th_thinking *of_step(th_step *step)
{
    return (th_thinking *)(void *)((char *)step - offsetof(th_thinking, step));
}

static bool play(th_step *step, th_batch *batch)
{
    const th_thought *thought = of_step(step)->thought;
    th_instance *instance = batch->instance;
    th_input input;
    th_error unused;

    if (th_thought_failure(thought) && instance->game)
        th_trace(instance->game, "error: in a search, so the plain bot plays: %s",
                 th_thought_failure(thought));
    for (size_t i = 0; th_thought_input(thought, i, &input); i++)
        th_instance_submit(instance, input, &unused);
    batch->is_thinking = false;
    return true;
}

static void release(th_thinking *t)
{
    th_game_queue *queue = t->queue;

    if (queue->thinking == t)
        queue->thinking = NULL;
    queue->undelivered--;
    th_queues_review(queue);
    th_thought_free(t->thought);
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
        th_pool_submit(runtime->thinkers, &t->job);
    runtime->flush_us = 0;
}

void th_thinking_collect(th_runtime *runtime)
{
    for (th_job *job; (job = th_pool_collect(runtime->thinkers));) {
        th_thinking *t = (th_thinking *)job;
        t->step.arrived = runtime->context.time.now;
        if (t->is_cancelled)
            release(t);
        else
            th_queues_add(t->queue, &t->step);
    }
}

void th_thinking_abandon(th_job *job)
{
    release((th_thinking *)job);
}

void th_thinking_cancel(th_game_queue *queue)
{
    if (queue->thinking)
        queue->thinking->is_cancelled = true;
}
