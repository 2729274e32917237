#include "store/store.h"

#include "base/secret.h"
#include "store/backend.h"
#include "store/nodes.h"

#include <string.h>

/* A file's are all opened at the start, when descriptors are still to be had. A database that is
 * further away needs more to do the same work. */
#define FILE_READERS 4
#define SHARED_READERS 8

#define RETRY_US 100000

struct th_store {
    const th_backend *backend;
    int64_t process;
    int opened;
    th_db *writers[TH_WRITERS]; /* NULL for those that it lacks */
    int64_t epoch, commits[TH_WRITERS];
    atomic_int interruptions;
    atomic_bool is_abandoned;
    int64_t read_patience_ms;

    pthread_mutex_t lock;
    pthread_cond_t returned;
    th_db *readers[SHARED_READERS]; /* those that are free */
    int free;
};

static th_db *open_one(th_store *store, const char *location, th_db_role role, th_error *error)
{
    th_db *db = store->backend->open(location, role, store->opened == 0, error);

    if (db) {
        db->interruptions = &store->interruptions;
        db->process = store->process;
        db->number = store->opened++;
    }
    if (db && store->writers[0] && store->backend->share)
        store->backend->share(db, store->writers[0]);
    return db;
}

th_store *th_store_open_backend(const th_backend *backend, const char *location, th_db_role role,
                                th_error *error)
{
    g_autoptr(th_store) store = g_new0(th_store, 1);
    int writers = backend->is_shared ? TH_WRITERS : 1;
    int readers = backend->is_shared ? SHARED_READERS : FILE_READERS;

    store->backend = backend;
    store->process = th_secret_number();
    pthread_mutex_init(&store->lock, NULL);
    pthread_cond_init(&store->returned, NULL);
    for (int i = 0; role == TH_DB_WRITER && i < writers; i++) {
        if (!(store->writers[i] = open_one(store, location, role, error)))
            return NULL;
        store->writers[i]->serializes = i == TH_WRITER_OTHER;
    }
    for (; store->free < (role == TH_DB_WRITER ? readers : 1); store->free++) {
        if (!(store->readers[store->free] = open_one(store, location, TH_DB_READER, error)))
            return NULL;
    }
    return g_steal_pointer(&store);
}

th_store *th_store_open(const char *location, th_db_role role, th_error *error)
{
    if (!g_str_has_prefix(location, "postgresql://") && !g_str_has_prefix(location, "postgres://"))
        return th_store_open_backend(&th_sqlite_backend, location, role, error);
#ifdef HAVE_POSTGRES
    return th_store_open_backend(&th_postgres_backend, location, role, error);
#else
    th_fail(error, TH_UNAVAILABLE, "PostgreSQL needs a turnhost that was built with libpq");
    return NULL;
#endif
}

bool th_store_check_uri(const char *uri G_GNUC_UNUSED, th_error *error G_GNUC_UNUSED)
{
#ifdef HAVE_POSTGRES
    if (!th_postgres_reads_uri(uri))
        return th_fail(error, TH_INVALID_PARAMS,
                       "is not a URI that libpq can read; check the names of its parameters, and "
                       "its %% escapes");
#endif
    return true;
}

void th_store_close(th_store *store)
{
    for (int i = 0; i < store->free; i++)
        store->backend->close(store->readers[i]);
    for (int i = 0; i < TH_WRITERS && store->writers[i]; i++)
        store->backend->close(store->writers[i]);
    pthread_cond_destroy(&store->returned);
    pthread_mutex_destroy(&store->lock);
    g_free(store);
}

bool th_store_is_shared(const th_store *store)
{
    return store->backend->is_shared;
}

const th_backend *th_store_backend(const th_store *store)
{
    return store->backend;
}

int64_t th_store_process(const th_store *store)
{
    return store->process;
}

static th_db *begin(th_db *db)
{
    db->failed = db->is_in_doubt = false;
    db->tag = TH_NO_TAG;
    db->backend->begin(db);
    return db;
}

th_db *th_store_begin_read(th_store *store)
{
    pthread_mutex_lock(&store->lock);
    while (store->free == 0)
        pthread_cond_wait(&store->returned, &store->lock);
    th_db *db = store->readers[--store->free];
    pthread_mutex_unlock(&store->lock);
    th_owner_take(&db->owner);
    db->patience_ms = store->read_patience_ms;
    return begin(db);
}

th_db *th_store_begin_write(th_store *store, th_writer writer)
{
    th_db *db = store->writers[store->backend->is_shared ? writer : TH_WRITER_GAMES];

    th_owner_take(&db->owner);
    return begin(db);
}

/* Whether a commit that is in doubt was made. */
static bool find_out(th_store *store, th_db *db, int64_t commit)
{
    for (; !store->is_abandoned; g_usleep(RETRY_US)) {
        th_db_close_writer(begin(db), store->epoch, db->number, commit);
        if (!db->backend->end(db))
            continue;
        int64_t last = th_db_last_commit(begin(db), store->epoch, db->number);
        if (db->backend->end(db))
            return last == commit;
    }
    return false;
}

static bool end_fenced(th_store *store, th_db *db)
{
    int64_t commit = store->commits[db->number] + 1;

    th_db_fence(db, store->epoch, db->number, commit);

    bool made = db->backend->end(db);
    th_error failure = db->failure;
    int culprit = db->culprit;
    made = made || (db->is_in_doubt && find_out(store, db, commit));
    store->commits[db->number] += made;
    db->culprit = culprit;
    db->failure = failure;
    if (!made && culprit == TH_NO_TAG && failure.detail == TH_FAULT_ROWS)
        th_fail(&db->failure, TH_UNAVAILABLE, "this node's lease has been taken from it");
    return made;
}

bool th_store_end(th_store *store, th_db *db, th_error *error)
{
    bool is_writer = db->number < TH_WRITERS && db == store->writers[db->number];

    db->tag = TH_NO_TAG;

    bool is_fenced = is_writer && db->number != TH_WRITER_LEASES && store->epoch;
    bool sound = is_fenced ? end_fenced(store, db) : db->backend->end(db);
    if (!sound)
        *error = db->failure;
    th_owner_release(&db->owner);
    if (!is_writer) {
        pthread_mutex_lock(&store->lock);
        store->readers[store->free++] = db;
        pthread_cond_signal(&store->returned);
        pthread_mutex_unlock(&store->lock);
    }
    return sound;
}

void th_store_set_epoch(th_store *store, int64_t epoch)
{
    store->epoch = epoch;
    memset(store->commits, 0, sizeof store->commits);
}

void th_store_set_read_patience(th_store *store, int64_t ms)
{
    store->read_patience_ms = ms;
}

void th_store_interrupt(th_store *store)
{
    store->interruptions++;
}

void th_store_abandon(th_store *store)
{
    store->is_abandoned = true;
    store->interruptions++;
}
