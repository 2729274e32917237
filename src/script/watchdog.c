/* Counting steps halves Lua's speed. So an unchecked machine counts none until a timer finds it
 * running, which is soon if it never ends. Lua allows a hook to be set from a signal's handler, but
 * not from another thread. The timer runs on the thread's CPU time, so it wakes nobody. */
#include "script/internal.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

#ifdef SIGEV_THREAD_ID

#define PERIOD_NS 20000000

/* As timer_create(2) names it. */
#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

static _Thread_local lua_State *volatile watched;
static _Thread_local enum { UNTRIED, RUNNING, MISSING } status;

static void on_signal(int number G_GNUC_UNUSED)
{
    if (watched)
        scr_count_steps(watched);
}

static void free_timer(void *timer)
{
    timer_delete(*(timer_t *)timer);
    g_free(timer);
}

static bool start_timer(void)
{
    static GPrivate own = G_PRIVATE_INIT(free_timer);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
    struct timespec period = {.tv_nsec = PERIOD_NS};
    sigset_t signals;
    timer_t timer;

    event.sigev_notify_thread_id = gettid();
    sigemptyset(&signals);
    sigaddset(&signals, SIGVTALRM);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART},
              NULL);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
        return false;
    g_private_set(&own, g_memdup2(&timer, sizeof timer));
    return timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0;
}

bool scr_watch(lua_State *lua)
{
    if (status == UNTRIED)
        status = start_timer() ? RUNNING : MISSING;
    watched = lua;
    return status == RUNNING;
}

#else

bool scr_watch(lua_State *lua G_GNUC_UNUSED)
{
    return false;
}

#endif
