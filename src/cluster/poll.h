/* One poll with the database. The loop fills in what it wants, and a thread the rest. */
#pragma once

#include "cluster/balance.h"
#include "runtime/shards.h"

/* Nodes that differ in this cannot understand each other's frames and notices. */
#define TH_LINK_VERSION 2

typedef enum th_shard_state {
    TH_SHARD_ELSEWHERE,
    TH_SHARD_HELD,
    TH_SHARD_DRAINING, /* its games are being stored */
    TH_SHARD_DRAINED,  /* it is to be released */
} th_shard_state;

typedef struct th_poll {
    th_job job;
    th_environment environment;
    const char *name;
    int64_t lease_ms;
    char *about;
    th_shard_state states[TH_SHARDS];
    bool has_heir; /* another node will take what this one releases */
    bool leaves, prunes;
    int64_t first_open_call; /* or 0, to drop no receipt */

    /* The poll brings these up to date. */
    int64_t epoch;              /* 0 to join; and afterwards, if it is not a member */
    int64_t last_notice;        /* -1 at first */
    int64_t offset_us, skew_ms; /* as in th_runtime_set_clock */

    th_error failure;  /* unless its reason is TH_OK, nothing else that was found counts */
    th_error obstacle; /* why it has not joined, if that is another node */
    int64_t obstacle_renewed_ms;
    int64_t leased_ms; /* on the monotonic clock, no later than its lease began or was renewed */
    int64_t now_ms, trip_us;
    GArray *nodes;
    th_shard shards[TH_SHARDS];
    GArray *alarms[TH_SHARDS]; /* for each shard that it has gained */
    bool has_push_key;         /* read only with those */
    GPtrArray *notices;        /* the others' */
    GPtrArray *evicted;        /* their names */
    bool has_changed;          /* something that the others should look at */
} th_poll;

th_poll *th_poll_new(void);
void th_poll_free(th_job *job);
