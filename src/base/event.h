/* What the server knows of an event. It does not look into an event's body. */
#pragma once

#include <stdint.h>

/* These letters are stored. */
typedef enum th_event_type {
    TH_EVENT_RULES = 'r', /* whatever a ruleset emits */
    TH_EVENT_CHAT = 'c',
    TH_EVENT_ADMIN = 'a',
    TH_EVENT_STAND_IN = 's',
    TH_EVENT_PROPOSAL = 'p',
    TH_EVENT_RESIGNED = 'g',
    TH_EVENT_TIMED_OUT = 't', /* and so out of the game */
    TH_EVENT_LATE = 'o',      /* for one turn */
    TH_EVENT_LAPSED = 'l',
} th_event_type;

typedef struct th_event_header {
    int64_t seq, turn;
    th_event_type type;
    int seat; /* that it comes from or is about; or 0 */
} th_event_header;
