/* GQueue with the link inside its owner, which is in the queue while the link's data is set.
 * th_enqueue and th_dequeue do nothing if it is already as they would leave it. */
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

/* The first owner, or NULL. */
static inline void *th_queue_first(const GQueue *queue)
{
    return queue->head ? queue->head->data : NULL;
}

/* Removes the first owner and returns it, or NULL. */
static inline void *th_queue_pop(GQueue *queue)
{
    void *owner = th_queue_first(queue);

    if (owner)
        th_dequeue(queue, queue->head);
    return owner;
}

/* Moves all of from to the end of to. */
static inline void th_queue_move(GQueue *to, GQueue *from)
{
    if (!from->head)
        return;
    from->head->prev = to->tail;
    *(to->tail ? &to->tail->next : &to->head) = from->head;
    to->tail = from->tail;
    to->length += from->length;
    g_queue_init(from);
}
