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

/* An event's "seq" must not tell anybody how many events were hidden from them.
 *
 * So an event for everybody has the next multiple of TH_SEQ_STEP. The hidden ones that follow count
 * on from there, and each seat is shown its own count in place of that. The spectators' count
 * begins half a step up, so that their lines can later be shown among a seat's. */
#define TH_SEQ_STEP INT64_C(100000)
#define TH_SPECTATORS_SEQ (TH_SEQ_STEP / 2)

static inline int64_t th_seq_floor(int64_t seq)
{
    return seq - seq % TH_SEQ_STEP;
}

typedef struct th_event_header {
    int64_t seq; /* its place in the game's log, which no player is told */
    int64_t turn;
    th_event_type type;
    int seat;           /* that it comes from or is about; or 0 */
    int64_t spaced_seq; /* the "seq" in its body; 0 if an earlier release put its place there */
} th_event_header;
