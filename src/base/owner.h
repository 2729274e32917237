/* Which thread may touch a struct. A struct that changes hands is released by one thread and taken
 * by the next; its accessors check that they run on the thread that holds it. */
#pragma once

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>

typedef struct th_owner {
    pthread_t thread;
    bool held;
} th_owner;

static inline void th_owner_check(const th_owner *owner)
{
    g_assert(owner->held && pthread_equal(owner->thread, pthread_self()));
}

static inline void th_owner_take(th_owner *owner)
{
    g_assert(!owner->held);
    *owner = (th_owner){pthread_self(), true};
}

static inline void th_owner_release(th_owner *owner)
{
    th_owner_check(owner);
    owner->held = false;
}
