/* A timer answers one question: when does this turn end? It reads no clock and owns no event.
 * The engine asks when a turn begins and after every input, announces each new deadline, and
 * handles pauses, extensions, warnings and restarts for every timer alike. */
#pragma once

#include <turnhost/ruleset.h>

#pragma GCC visibility push(default)

typedef struct th_turn {
    const json_t *settings; /* checked, with defaults */
    json_t *memory;         /* the timer's own object: empty at first each turn, and saved */
    int64_t number;
    int64_t elapsed_ms; /* the turn's own clock; pauses and quiet hours stop it, an extension winds
                           it back */
    int64_t began_ms;   /* Unix time */
    int64_t since_ms;   /* Unix time: began_ms, or the end of a pause that outlasted the deadline */
    int awaited;
    int finished;       /* of the awaited */
    bool may_end_early; /* somebody is playing, and min_players have joined */
    bool all_finished;  /* never true unless may_end_early */
    bool ending;     /* the turn is over: this is the last call in it, and its answer is ignored */
    json_t *lasting; /* like memory, but kept from turn to turn */
    /* For th_seat_count, th_seat_is_waited_for and th_seat_finish. When turnhostctl lists the
     * deadlines to come it is NULL, and has no seats. */
    th_game *game;
} th_turn;

typedef enum th_ending {
    TH_ENDS_NEVER, /* not by the clock */
    TH_ENDS_NOW,
    TH_ENDS_AFTER, /* when elapsed_ms reaches ms */
    TH_ENDS_AT,    /* when the wall clock reaches ms, a Unix time */
} th_ending;

typedef struct th_deadline {
    th_ending ends;
    int64_t ms;
    const char *reason; /* a constant word, announced if this moves the deadline in mid-turn */
    int64_t ask_in_ms;  /* if above 0, ask again once elapsed_ms has grown by this */
} th_deadline;

typedef struct th_timer {
    th_abi abi; /* TH_TIMER_ABI */
    const char *name;
    const th_setting *settings;

    /* Optional: the checks that a table cannot state. It may rewrite a value's spelling. */
    void (*check)(json_t *settings, th_check *check);

    th_deadline (*decide)(const th_turn *turn);

    /* Optional, for a timer with a clock for each seat: what players are shown. Changes nothing. */
    int64_t (*seat_left_ms)(const th_turn *turn, int seat);
} th_timer;

#define TH_TIMER_ABI                                                                               \
    {                                                                                              \
        1, sizeof(th_timer)                                                                        \
    }

/* A plug-in defines this. */
extern const th_timer th_plugin_timer;

#pragma GCC visibility pop
