#include "store/store.h"

/* All are opened at the start, when descriptors are still to be had. */
#define READERS 4

struct th_store {
    th_db *writer; /* or NULL */
    pthread_mutex_t lock;
    pthread_cond_t returned;
    th_db *readers[READERS]; /* those that are free */
    int free;
};

th_store *th_store_open(const char *path, th_db_role role, th_error *error)
{
    g_autoptr(th_store) store = g_new0(th_store, 1);

    pthread_mutex_init(&store->lock, NULL);
    pthread_cond_init(&store->returned, NULL);
    if (role == TH_DB_WRITER && !(store->writer = th_sqlite_backend.open(path, role, error)))
        return NULL;
    for (; store->free < (store->writer ? READERS : 1); store->free++) {
        store->readers[store->free] = th_sqlite_backend.open(path, TH_DB_READER, error);
        if (!store->readers[store->free])
            return NULL;
    }
    return g_steal_pointer(&store);
}

void th_store_close(th_store *store)
{
    for (int i = 0; i < store->free; i++)
        store->readers[i]->backend->close(store->readers[i]);
    if (store->writer)
        store->writer->backend->close(store->writer);
    pthread_cond_destroy(&store->returned);
    pthread_mutex_destroy(&store->lock);
    g_free(store);
}

static th_db *begin(th_db *db)
{
    th_owner_take(&db->owner);
    db->failed = false;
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
    return begin(db);
}

th_db *th_store_begin_write(th_store *store)
{
    return begin(store->writer);
}

bool th_store_end(th_store *store, th_db *db, th_error *error)
{
    bool sound = db->backend->end(db);

    if (!sound) {
        *error = db->failure;
        error->detail = db->failure_is_local;
    }
    th_owner_release(&db->owner);
    if (db != store->writer) {
        pthread_mutex_lock(&store->lock);
        store->readers[store->free++] = db;
        pthread_cond_signal(&store->returned);
        pthread_mutex_unlock(&store->lock);
    }
    return sound;
}
