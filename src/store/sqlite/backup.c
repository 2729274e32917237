/* A copy is built from the rows. The pages themselves may still hold stray bytes of what has been
 * deleted. */
#include "store/sqlite/connection.h"

#include <errno.h>
#include <unistd.h>

/* About a megabyte's worth. One large sync would hold up the daemon's on the same disk. */
#define STEPS_PER_SYNC 10000

typedef struct {
    int file, cause;
} syncing;

static int sync_copy(void *context)
{
    syncing *s = context;

    s->cause = fsync(s->file) == 0 ? 0 : errno;
    return s->cause;
}

const char *th_sqlite_copy_file(const char *from, const char *path, int file)
{
    sqlite3 *handle;
    syncing s = {file};
    char *sql = sqlite3_mprintf("VACUUM INTO %Q", path);
    int result = sqlite3_open_v2(from, &handle, SQLITE_OPEN_READWRITE, NULL);

    if (result == SQLITE_OK) {
        sqlite3_busy_timeout(handle, BUSY_WAIT_MS);
        sqlite3_progress_handler(handle, STEPS_PER_SYNC, sync_copy, &s);
        result = sqlite3_exec(handle, sql, NULL, NULL, NULL);
    }
    sqlite3_close(handle);
    sqlite3_free(sql);
    if (s.cause || sync_copy(&s))
        return g_strerror(s.cause);
    return result == SQLITE_OK ? NULL : sqlite3_errstr(result);
}

const char *th_sqlite_copy(th_db *db, const char *path, int file)
{
    return th_sqlite_copy_file(sqlite3_db_filename(th_sqlite_of(db)->handle, "main"), path, file);
}
