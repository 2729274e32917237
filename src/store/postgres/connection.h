/* One connection to PostgreSQL, in libpq's pipeline mode. Writes are only queued. They are sent
 * with the next read or with the commit, so a transaction that only writes is one trip. */
#pragma once

#include "store/sql/sql.h"

#include <libpq-fe.h>

typedef struct th_postgres {
    th_db db;
    th_db_role role;
    char *uri;
    PGconn *handle;       /* NULL until it is needed, and after it is lost */
    int interruptions;    /* the store's count when it connected */
    GHashTable *prepared; /* the address of a statement's text -> its number */
    int last_prepared;
    GArray *awaited; /* what has been queued and not answered, in order */
    bool has_written, has_lock;
    bool is_unconfirmed; /* the server has stopped waiting for a standby to have a commit */

    atomic_int *last_host; /* of the URI's, the one that the store last reached */
    atomic_int own_last_host;

    struct th_bulk *bulk; /* logs.c */
    bool is_one_by_one;   /* the bulk has failed, and is not used until a commit succeeds */
} th_postgres;

static inline th_postgres *th_postgres_of(th_db *db)
{
    return (th_postgres *)db;
}

/* dial.c: begins with the host that was last reached. Returns NULL after adding to why. */
PGconn *th_postgres_dial(const char *uri, const char *name, atomic_int *last_host, GString *why);

/* connection.c. The first connects if need be. */
void th_postgres_connect(th_postgres *p);
void th_postgres_disconnect(th_postgres *p);

void th_postgres_queue(th_postgres *p, const char *sql, const th_value *values, int count);

/* For a statement whose text does not last. */
void th_postgres_queue_once(th_postgres *p, const char *sql);

/* Sends all that is queued, and returns the last result for PQclear; or NULL after a failure. */
PGresult *th_postgres_wait(th_postgres *p);

/* The same, but its results are left for the next wait. */
void th_postgres_send(th_postgres *p);

/* schema.c: within a transaction. */
void th_postgres_prepare_schema(th_db *db, bool may_migrate);

/* logs.c: the first five as in th_backend. */
void th_postgres_put_lines(th_db *db, const th_append *append);
void th_postgres_put_progress(th_db *db, const th_append *append);
void th_postgres_read_lines(th_db *db, int64_t key, th_log_kind kind, int64_t after,
                            th_each_line *each, void *context);
void th_postgres_clear_lines(th_db *db, int64_t key);
bool th_postgres_purge(th_db *db);

/* Queues what the first two have gathered, unless the transaction has failed. */
void th_postgres_flush_bulk(th_postgres *p);
void th_postgres_free_bulk(th_postgres *p);
