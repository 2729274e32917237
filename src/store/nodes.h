/* What the nodes on a shared database keep in it about themselves. As in db.h.
 *
 * A node is one stay of a process in the cluster, and its epoch is never used again. Its times are
 * by the database's clock, less the skew: see th_db_clock. A transaction that writes any of this
 * must not read, so that it is sent in one piece and a frozen node holds no lock. */
#pragma once

#include "store/db.h"

typedef struct th_stored_node {
    int64_t epoch, process;
    const char *name;
    int64_t renewed_ms, expires_ms;
    const char *about; /* what it tells the others, which the store does not read */
} th_stored_node;

/* The start of the server that a shard's games are to hear of. */
typedef struct th_boot {
    int64_t number, up_since_ms;
    int64_t downtime_ms; /* in all, before it */
} th_boot;

typedef struct th_shard {
    int64_t node; /* an epoch, or 0 */
    th_boot boot;
    int64_t alive_ms;    /* when its games were last looked after, if it has no node */
    bool is_handed_over; /* its last node stored all, and left it for another */
    int64_t last_key;
} th_shard;

typedef void th_each_node(const th_stored_node *node, void *context);
typedef void th_each_notice(int64_t id, int64_t process, const char *body, void *context);

/* The database's Unix time, and how far that is ahead of the steady clock. */
int64_t th_db_clock(th_db *db, int64_t *skew_ms);

/* Only if the skew is still as it was. */
void th_db_change_skew(th_db *db, int64_t from_ms, int64_t to_ms);

/* Neither reads the node's times. The first fails if a living node has the name, and the second
 * does nothing for one that has been evicted. */
void th_db_add_node(th_db *db, const th_stored_node *node, int64_t lease_ms);
void th_db_renew_node(th_db *db, const th_stored_node *node, int64_t lease_ms);

/* The living, the oldest first. */
void th_db_list_nodes(th_db *db, th_each_node *each, void *context);

/* If the node's lease has run out, or even_if_leased: waits for its commit in progress, makes every
 * later one fail, and frees its shards. */
void th_db_evict_node(th_db *db, int64_t epoch, bool even_if_leased);

/* A process's connections. Ending them frees whatever a frozen one has locked. */
bool th_db_is_connected(th_db *db, int64_t process);
void th_db_disconnect(th_db *db, int64_t process);

void th_db_list_shards(th_db *db, th_shard shards[TH_SHARDS]);
void th_db_count_shard_games(th_db *db, int64_t counts[TH_SHARDS]);

/* Only if it is still as it was seen, which is free. */
void th_db_claim_shard(th_db *db, int shard, const th_shard *seen, int64_t epoch, th_boot boot);
void th_db_release_shard(th_db *db, int shard, int64_t epoch, bool is_handed_over);

/* The result of a process's call that was committed, or NULL. */
char *th_db_get_receipt(th_db *db, int64_t process, int64_t call);
void th_db_put_receipt(th_db *db, int64_t process, int64_t call, const char *result);
void th_db_drop_receipts(th_db *db, int64_t process, int64_t before_call);

/* What every node must hear of. Adding one reads, and returns its id; they commit in that order. */
int64_t th_db_add_notice(th_db *db, const char *body);
int64_t th_db_last_notice(th_db *db);
void th_db_list_notices(th_db *db, int64_t after, th_each_notice *each, void *context);

/* Those that have the member "player" with this id, and "name" after it. */
void th_db_drop_notices_of(th_db *db, int64_t player);

/* Drops the notices, and what is left of evicted nodes, from a week ago. */
void th_db_prune_nodes(th_db *db);

/* For store.c. A node numbers the commits of each of its writers. The first, as a commit's last
 * statement, fails unless the writer is open and has made just the commits before. The second
 * closes it unless it has made this one, so that what the third then says is final. */
void th_db_fence(th_db *db, int64_t epoch, int writer, int64_t commit);
void th_db_close_writer(th_db *db, int64_t epoch, int writer, int64_t commit);
int64_t th_db_last_commit(th_db *db, int64_t epoch, int writer);
