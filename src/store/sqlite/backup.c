#include "store/sqlite/connection.h"

#include <errno.h>
#include <unistd.h>

/* Synced a megabyte at a time. One large sync would hold up the daemon's on the same disk. */
#define PAGES_PER_SYNC 256

static const char *copy_pages(sqlite3 *from, const char *path, int file)
{
    sqlite3 *copy;
    int result = sqlite3_open_v2(path, &copy, SQLITE_OPEN_READWRITE, NULL);
    int cause = 0;

    if (result == SQLITE_OK)
        result = sqlite3_exec(copy, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
    sqlite3_backup *backup =
        result == SQLITE_OK ? sqlite3_backup_init(copy, "main", from, "main") : NULL;
    result = backup ? SQLITE_OK : sqlite3_errcode(copy);
    while (backup && result == SQLITE_OK && cause == 0) {
        result = sqlite3_backup_step(backup, PAGES_PER_SYNC);
        cause = fsync(file) == 0 ? 0 : errno;
    }
    sqlite3_backup_finish(backup);
    sqlite3_close(copy);
    if (cause)
        return g_strerror(cause);
    return result == SQLITE_DONE ? NULL : sqlite3_errstr(result);
}

const char *th_sqlite_copy_pages(th_db *db, const char *path, int file)
{
    /* The first read fixes what the transaction sees. */
    th_sql_number(db, "SELECT count(*) FROM numbers");
    return copy_pages(th_sqlite_of(db)->handle, path, file);
}

const char *th_sqlite_copy_file(const char *from, const char *path, int file)
{
    sqlite3 *handle;
    int result = sqlite3_open_v2(from, &handle, SQLITE_OPEN_READWRITE, NULL);
    const char *problem =
        result == SQLITE_OK ? copy_pages(handle, path, file) : sqlite3_errstr(result);

    sqlite3_close(handle);
    return problem;
}
