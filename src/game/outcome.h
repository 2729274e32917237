/* What came of an input. */
#pragma once

#include "base/event.h"

#include <glib.h>
#include <stdbool.h>

typedef struct th_event {
    th_event_header header;
    GArray *audience; /* seat numbers, each once; NULL for everybody. 0 is the spectators */
    char *json;
    int64_t *seqs; /* what each of the audience is shown as its "seq" */
} th_event;

/* Appends the body of an event that has a spaced seq, with another in place of that. */
void th_event_write(GString *out, const char *body, int64_t seq);

void th_event_clear(void *data);

/* Whose views an input may have changed. Each includes those before it. */
typedef enum th_redraw {
    TH_REDRAW_NONE,
    TH_REDRAW_INVOLVED, /* the seat that acted, and those that got an event */
    TH_REDRAW_SOON,     /* everybody's, but that can wait to be coalesced */
    TH_REDRAW_ALL,
} th_redraw;

/* What an accepted input did, in the order in which players are told. */
typedef struct th_outcome {
    bool unchanged;    /* a harmless repeat: there is nothing to record or to tell */
    int seat;          /* the one that it came from, or that a join took */
    int64_t turn;      /* the one that it fell in */
    const char *ended; /* why that turn ended, or NULL */
    GArray *events;    /* th_event */
    th_redraw redraw;
    bool started;         /* a turn began */
    const char *deadline; /* why the deadline is announced, or NULL */
    bool over;
    bool reseated;  /* players have changed seats */
    bool proposals; /* the open ones have changed */
    int unsearched; /* the seats that the plain bot has played in place of a search */

    /* What the seats have agreed to, for the game's owner to do. */
    int undo; /* the seat whose last action it is, or 0 */
    bool rematch;
} th_outcome;

static inline guint th_outcome_event_count(const th_outcome *outcome)
{
    return outcome->events ? outcome->events->len : 0;
}

void th_outcome_clear(th_outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_outcome, th_outcome_clear)

/* Makes outcome tell also of the action before it, whose events it takes. */
void th_outcome_precede(th_outcome *outcome, th_outcome *action);

/* A checksum by which a replay can be held to the first run. */
uint64_t th_outcome_digest(const th_outcome *outcome);

static inline th_event *th_outcome_event(const th_outcome *outcome, guint index)
{
    return &g_array_index(outcome->events, th_event, index);
}
