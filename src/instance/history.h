/* A game's past events, as a seat may see them. These are for a step that waits for the disk. */
#pragma once

#include "instance/batch.h"

typedef struct th_past_event {
    th_event_header header;
    char *body; /* a line of chat has its text, unless that has been taken out */
    bool has_text;
    int64_t author; /* of that text, or 0 */
    int64_t seq;    /* as its onlooker is shown it */
} th_past_event;

/* Sees a seat's events, but only the chat that its own seat may. */
typedef struct th_onlooker {
    int seat, own_seat;
} th_onlooker;

/* As th_past_event, all that a seat was told after a place in the log. */
GArray *th_history_since(th_instance *instance, int64_t place, int seat);

/* Appends the result of game.history. */
void th_history_write(th_instance *instance, int64_t after, th_onlooker onlooker, guint limit,
                      GString *out);

/* A line of chat that the seat may see and that still has its text, for g_free; or NULL. seq
 * is the seat's, and becomes the one that is the same for all, which the line then has too. */
char *th_history_find_line(th_instance *instance, int64_t *seq, int seat, int64_t *author,
                           th_error *error);

/* Takes the text out of a line of chat, and closes its reports. seq is that in a report of the
 * line, or else as the seat sees it. */
bool th_history_redact(th_instance *instance, int64_t seq, int seat, th_error *error);
