/* What it takes to go on following a game on another node: who follows, and how far they have been
 * told. A subscriber that relays to another node is told of both in marks, which are lines among
 * its notifications, so that the two cannot come apart. */
#pragma once

#include "base/text.h"

#include <glib.h>

typedef struct th_position {
    int64_t seq, turn, inputs, deadline_ms, status;
    char id[TH_MAX_ID + 1];
} th_position;

/* What a subscriber has asked to be sent. */
typedef struct th_wants {
    bool actions, patches;
} th_wants;

typedef struct th_follow {
    int64_t key;
    int64_t player, watcher; /* as in th_instance_follow and th_instance_watch */
    th_wants wants;
    th_position told;
} th_follow;

/* Each is the first character of its line. */
typedef enum th_mark {
    TH_MARK_FOLLOWS = '+',  /* all of a th_follow */
    TH_MARK_MOVES = '@',    /* only its key and position */
    TH_MARK_ENDS = '-',     /* only its key */
    TH_MARK_ORPHANED = '!', /* all of it; the game has left the node */
} th_mark;

void th_mark_write(GString *out, th_mark mark, const th_follow *follow);

/* Fills what the line has. False if it is no mark. */
bool th_mark_read(const char *line, th_follow *follow);
