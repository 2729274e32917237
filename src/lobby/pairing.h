/* Which of those who seek the same preset are to play together.
 *
 * They are sorted by skill, and each in turn takes the nearest above it whom it may play. Two may
 * play if each is within the other's range, which widens as one waits, and neither has blocked the
 * other. A program plays only those who take programs. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct th_seeker {
    int64_t player;
    double mu;
    int64_t waited_ms;
    const void *data; /* the caller's */
    bool goes_first;  /* it takes the nearest on either side, before the others choose */
    guint partners;   /* for whom it stands too */
    bool is_program, takes_programs;
} th_seeker;

typedef struct th_pairing {
    guint seats;
    int64_t bots_after_ms; /* one who has waited so long plays with fewer; TH_NEVER for never */
    bool (*is_blocked)(int64_t player, int64_t other, void *context); /* by either */
    void (*found)(th_seeker *const *group, guint count, void *context);
    void *context;
    const json_t *entry; /* whose teams those with partners must fit into */
} th_pairing;

/* Sorts seekers, which are th_seeker. */
void th_pair(GArray *seekers, const th_pairing *pairing);
