/* Reading a game, in place or on a worker. */
#include "host/internal.h"

typedef struct {
    th_task task;
    th_question question;
} asking;

static void work(th_task *task)
{
    const th_question *question = &((asking *)task)->question;

    task->answer.ok = question->ask(task->room->game, question, &task->answer);
}

static void done(th_task *task)
{
    th_room_log_trace(task->room);
}

static void clear(th_task *task)
{
    json_decref(((asking *)task)->question.params);
}

bool th_room_ask(th_room *room, th_question question, th_answer *answer)
{
    if (room->game && th_room_is_heavy(room)) {
        asking *a = g_new(asking, 1);
        question.params = json_deep_copy(question.params);
        *a = (asking){{work, done, clear}, question};
        return th_task_start(room, &a->task, &answer->error);
    }
    answer->ok = question.ask(room->game, &question, answer);
    th_room_log_trace(room);
    return answer->ok;
}
