/* What one player is using of the server, across all of their connections; or before sign-in, one
 * address. Whoever is over their share waits, so that nobody else has to. All of it is the loop's.
 */
#pragma once

#include "base/bucket.h"
#include "base/pool.h"
#include "config/config.h"

typedef struct th_share {
    int references;
    int running;        /* calls that are on a worker, or waiting for one */
    bool has_exclusive; /* a call is under way that must be the only one of its kind */
    th_bucket time, stored;
    size_t unread;   /* bytes, of all its sessions */
    GQueue sessions; /* all that it has */
    GQueue waiting;  /* those that wait for one of its calls to end */
    GList in_woken;
    char key[];
} th_share;

typedef struct th_shares th_shares;

th_shares *th_shares_new(void);
void th_shares_free(th_shares *shares);

/* A reference to a player's share, or with 0 to the address's, which may be NULL. A share outlives
 * its last reference for as long as it has anything to pay off. */
th_share *th_shares_get(th_shares *shares, int64_t player, const char *address, int64_t now_ms);
th_share *th_share_ref(th_share *share);
void th_share_unref(th_share *share);

void th_share_charge(th_share *share, const th_limits *limits, int64_t cpu_us, size_t stored_bytes,
                     int64_t now_ms);

/* Whether another call may start. One who has used up their time gets one at a time, in the
 * background. */
bool th_share_has_room(const th_share *share, int64_t now_ms);
th_priority th_share_priority(const th_share *share, int64_t now_ms);

/* How long it must wait before it stores more. */
int64_t th_share_storage_wait_ms(const th_share *share, const th_limits *limits, int64_t now_ms);

/* How long its games on autopilot must wait. They leave half of the allowance to its requests. */
int64_t th_share_autopilot_wait_ms(const th_share *share, const th_limits *limits, int64_t now_ms);

/* Whether so much is unread that a session which has any of it gets no more answers. */
bool th_share_is_congested(const th_share *share, const th_limits *limits);
