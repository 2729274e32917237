/* GQueue with the link inside its owner, which is in the queue while the link's data is set. Both
 * functions do nothing if it is already as they would leave it. */
#pragma once

#include <glib.h>

static inline void th_enqueue(GQueue *queue, GList *link, void *owner)
{
    if (!link->data) {
        link->data = owner;
        g_queue_push_tail_link(queue, link);
    }
}

static inline void th_dequeue(GQueue *queue, GList *link)
{
    if (link->data)
        g_queue_unlink(queue, link);
    link->data = NULL;
}
