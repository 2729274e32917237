/* Slow work on a game, done on a worker while the room is closed to everything else; and those who
 * wait for it. A worker touches only its task and the game. */
#include "host/internal.h"

/* Past any of these, a game of a quick ruleset goes to the workers too. */
#define MAX_LIGHT_SEATS 64
#define MAX_LIGHT_ACTORS 256
#define MAX_LIGHT_STRAIN_US 10000

/* Strain builds up with inputs that are slower than this, and wears off with those that are
 * faster: an input can seem slow only because the system ran something else meanwhile. */
#define EASY_US 200
#define MAX_STRAIN_US 100000

void th_room_weigh(th_room *room, int64_t took_us)
{
    room->strain_us = CLAMP(room->strain_us + took_us - EASY_US, 0, MAX_STRAIN_US);
}

bool th_room_is_heavy(const th_room *room)
{
    return room->strain_us > MAX_LIGHT_STRAIN_US || !th_game_spec(room->game)->ruleset->quick ||
           th_game_roster(room->game)->count > MAX_LIGHT_SEATS ||
           th_game_actor_count(room->game) > MAX_LIGHT_ACTORS;
}

void th_task_work(void *task)
{
    ((th_task *)task)->work(task);
}

bool th_room_defer(const th_room *room, th_reason reason, th_error *error)
{
    error->reason = reason;
    error->detail = room->record.key;
    error->message[0] = '\0';
    return false;
}

bool th_task_start(th_room *room, th_task *task, th_error *error)
{
    th_room_write_progress(room);
    task->room = room;
    task->answer.text = g_string_new(NULL);
    room->task = task;
    th_room_touch(room);
    th_workers_submit(room->host->workers, task);
    return th_room_defer(room, TH_UNDER_WAY, error);
}

static void answer(th_host *host, th_waiter *waiter, const th_answer *given)
{
    waiter->answer = g_memdup2(given, sizeof *given);
    waiter->queue = &host->answered;
    th_enqueue(waiter->queue, &waiter->link, waiter);
}

static void finish(th_task *task, const th_error *failure)
{
    th_room *room = task->room;

    room->task = NULL;
    if (failure) {
        task->answer.ok = false;
        task->answer.error = *failure;
    }
    th_enqueue(&room->host->released, &room->in_released, room);
    if (!failure)
        task->done(task);
    if (task->owner)
        answer(room->host, task->owner, &task->answer);
    else
        g_string_free(task->answer.text, TRUE);
    if (task->clear)
        task->clear(task);
    g_free(task);
}

void th_room_await(th_room *room)
{
    while (room->task)
        finish(th_workers_await(room->host->workers), NULL);
}

void th_room_settle(th_room *room)
{
    th_error unused;

    th_room_await(room);
    for (th_input input = {0}; input.type != TH_INPUT_BEGIN && room->game &&
                               th_game_due(room->game, th_host_now(room->host), &input);) {
        th_room_apply(room, &input, &unused);
        th_room_await(room);
    }
}

void th_host_wait(th_host *host, th_waiter *waiter, const th_error *why)
{
    th_room *room = th_room_shell(host, why->detail);

    waiter->room = room;
    waiter->key = room->record.key;
    if (why->reason == TH_UNDER_WAY) {
        room->task->owner = waiter;
        return;
    }
    bool again = room->serving == waiter;
    if (!again)
        waiter->arrived = th_host_now(host);
    waiter->queue = &room->waiters;
    waiter->link.data = waiter;
    (again ? g_queue_push_head_link : g_queue_push_tail_link)(waiter->queue, &waiter->link);
    th_room_touch(room);
}

static void free_answer(th_answer *given)
{
    g_string_free(given->text, TRUE);
    g_free(given);
}

void th_waiter_cancel(th_waiter *waiter)
{
    if (waiter->queue)
        th_dequeue(waiter->queue, &waiter->link);
    else if (waiter->room)
        waiter->room->task->owner = NULL;
    g_clear_pointer(&waiter->answer, free_answer);
    waiter->queue = NULL;
    waiter->room = NULL;
}

static void resume(th_waiter *waiter)
{
    th_answer *given = g_steal_pointer(&waiter->answer);

    th_waiter_cancel(waiter);
    waiter->resume(waiter->context, given);
    g_clear_pointer(&given, free_answer);
}

/* Those who waited go first, each as of when they came: a slow action makes nobody else late. */
static void release(th_room *room)
{
    while (!room->task && room->waiters.head) {
        room->serving = room->waiters.head->data;
        room->as_of = room->serving->arrived;
        resume(room->serving);
        room->serving = NULL;
    }
    th_dequeue(&room->host->released, &room->in_released);
    if (room->task)
        return;
    th_room_touch(room);
    if (room->game && !room->host->stopped)
        th_room_tidy(room);
}

static void resume_all(th_host *host)
{
    while (host->answered.head || host->released.head) {
        if (host->answered.head)
            resume(host->answered.head->data);
        else
            release(host->released.head->data);
    }
}

bool th_tasks_collect(th_host *host)
{
    th_task *task = th_workers_collect(host->workers);

    if (task)
        finish(task, NULL);
    resume_all(host);
    return task != NULL;
}

void th_tasks_end(th_host *host, const th_error *failure)
{
    while (th_workers_count(host->workers) > 0)
        finish(th_workers_await(host->workers), failure);
    resume_all(host);
}
