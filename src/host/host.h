/* The games in this process: loading them, ringing their alarms, and storing what they do.
 *
 * Its owner runs it in passes: any number of requests, th_host_work, th_host_commit. Whatever
 * was said to a subscriber during a pass must be held back until that commit, and thrown away if
 * it fails. The host has no event loop and no clock of its own. */
#pragma once

#include "base/log.h"
#include "base/metrics.h"
#include "config/config.h"
#include "game/game.h"
#include "store/games.h"

typedef struct th_clocks {
    int64_t wall_us, monotonic_us;
} th_clocks;

/* All of it is borrowed, for as long as the host lives; the config's games only by th_host_new. */
typedef struct th_world {
    const th_config *config;
    const th_catalog *catalog;
    th_store *store;
    th_logger log;
    th_clocks (*read_clocks)(void *context); /* from any thread */
    void (*wake)(void *context); /* from any thread: asks for a pass. NULL: use no threads */
    void *context;
    /* Reads the config again, for admin.reload: its result, or NULL. May be NULL. */
    json_t *(*reload)(void *context, th_error *error);
} th_world;

typedef struct th_timings {
    th_histogram lateness, eot, commit;
} th_timings;

typedef struct th_host th_host;

/* Brings the stored games into line with the config's entries, and commits that. */
th_host *th_host_new(const th_world *world, th_error *error);

/* Finishes what is under way, snapshots every loaded game and commits. From then on the host
 * changes nothing. */
bool th_host_stop(th_host *host);

/* There must be no subscription left. */
void th_host_free(th_host *host);

/* Takes another config, and brings the games into line with its entries. */
void th_host_configure(th_host *host, const th_config *config);

const th_timings *th_host_timings(const th_host *host);

/* Grows with each message that is left for a webhook. */
int64_t th_host_post_count(const th_host *host);

th_time th_host_now(th_host *host);

/* Does what is due, but only for a few milliseconds, so that requests never wait long. */
void th_host_work(th_host *host);

/* If this fails, every game is back to what is on disk, and the host is down until it can write. */
bool th_host_commit(th_host *host);

/* How long until there is work or something to commit; at most a day. */
int64_t th_host_idle_us(th_host *host);

/* False, with the error for a client, while the host is down. */
bool th_host_is_up(const th_host *host, th_error *error);

size_t th_host_loaded_count(const th_host *host);

/* Writes what the loaded games have changed, so that a listing of the store is up to date. */
void th_host_sync(th_host *host);

/* A record's status, which is halted also if the stored number is none. */
th_status th_record_status(const th_record *record);
