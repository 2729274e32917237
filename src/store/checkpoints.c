/* Copies the write-ahead log into the database on a thread of its own, so that no commit waits for
 * that. A log starts afresh only when a commit finds all of it copied, which under steady load it
 * never would; so now and then the writer copies the last few pages itself. */
#include "store/internal.h"

#define BACKGROUND_PAGES 500
#define MOST_PAGES 4000

static void checkpoint(void *store, void *db)
{
    sqlite3_wal_checkpoint_v2(db, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    g_atomic_int_set(&((th_store *)store)->checkpointing, 0);
}

static int on_commit(void *data, sqlite3 *db, const char *name G_GNUC_UNUSED, int pages)
{
    th_store *store = data;

    store->checkpointed = pages < store->checkpointed ? 0 : store->checkpointed;
    if (g_atomic_int_get(&store->checkpointing))
        return SQLITE_OK;
    if (pages - store->checkpointed >= BACKGROUND_PAGES &&
        (pages < 4 * MOST_PAGES || store->checkpointed < MOST_PAGES)) {
        store->checkpointed = pages;
        g_atomic_int_set(&store->checkpointing, 1);
        g_thread_pool_push(store->checkpointer, store, NULL);
    } else if (pages >= MOST_PAGES) {
        sqlite3_wal_checkpoint_v2(db, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    }
    return SQLITE_OK;
}

bool th_store_checkpoint_aside(th_store *store, th_error *error)
{
    if (sqlite3_open_v2(sqlite3_db_filename(store->db, "main"), &store->second,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK ||
        sqlite3_exec(store->second, "PRAGMA synchronous = FULL; SELECT count(*) FROM numbers", NULL,
                     NULL, NULL) != SQLITE_OK)
        return th_fail(error, TH_UNAVAILABLE, "cannot open the database: %s",
                       sqlite3_errmsg(store->second));
    store->checkpointer = g_thread_pool_new(checkpoint, store->second, 1, TRUE, NULL);
    sqlite3_wal_hook(store->db, on_commit, store);
    return true;
}
