#include "store/sqlite/functions.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* Synced a megabyte at a time. One large sync would hold up the daemon's on the same disk. */
#define PAGES_PER_SYNC 256

/* NULL, or what went wrong. file is open on path. */
static const char *copy_to(th_db *db, const char *path, int file)
{
    sqlite3 *copy;
    int result = sqlite3_open_v2(path, &copy, SQLITE_OPEN_READWRITE, NULL);
    int cause = 0;

    /* The first read fixes what the transaction sees. */
    th_sql_number(db, "SELECT count(*) FROM numbers", "");
    if (result == SQLITE_OK)
        result = sqlite3_exec(copy, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
    sqlite3_backup *backup =
        result == SQLITE_OK ? sqlite3_backup_init(copy, "main", th_sqlite_of(db)->handle, "main")
                            : NULL;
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

bool th_sqlite_backup(th_db *db, const char *path, th_error *error)
{
    /* It gets its name only when it is whole. */
    g_autofree char *partial = g_strconcat(path, ".partial-XXXXXX", NULL);
    const char *problem;

    if (access(path, F_OK) == 0)
        return th_fail(error, TH_CONFLICT, "%s exists already; choose another name", path);
    int file = g_mkstemp(partial);
    if (file < 0) {
        problem = g_strerror(errno);
    } else {
        problem = copy_to(db, partial, file);
        close(file);
        if (!problem && rename(partial, path) != 0)
            problem = g_strerror(errno);
        unlink(partial);
    }
    return !problem || th_fail(error, TH_UNAVAILABLE, "cannot write %s: %s", path, problem);
}
