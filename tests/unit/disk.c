#include "disk.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <sqlite3.h>

/* SQLite gives a VFS's files no context, and each test is a process of its own. */
static struct {
    sqlite3_vfs vfs, *real;
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real_methods;
    GHashTable *paths;  /* of open files */
    GHashTable *synced; /* path -> GBytes */
    int count, failing;
    bool stays_broken;
} disk;

static bool fails(void)
{
    disk.count++;
    return disk.count == disk.failing || (disk.stays_broken && disk.count > disk.failing);
}

static int write_file(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 offset)
{
    if (!fails())
        return disk.real_methods->xWrite(file, bytes, length, offset);
    return disk.failing % 2 ? SQLITE_FULL : SQLITE_IOERR_WRITE;
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    return fails() ? SQLITE_IOERR_TRUNCATE : disk.real_methods->xTruncate(file, size);
}

static int sync_file(sqlite3_file *file, int flags G_GNUC_UNUSED)
{
    sqlite3_int64 size = 0;

    if (fails())
        return SQLITE_IOERR_FSYNC;
    disk.real_methods->xFileSize(file, &size);
    void *bytes = g_malloc0((size_t)size + 1);
    disk.real_methods->xRead(file, bytes, (int)size, 0);
    g_hash_table_insert(disk.synced, g_strdup(g_hash_table_lookup(disk.paths, file)),
                        g_bytes_new_take(bytes, (size_t)size));
    return SQLITE_OK;
}

static int delete_file(sqlite3_vfs *vfs G_GNUC_UNUSED, const char *path, int sync G_GNUC_UNUSED)
{
    if (fails())
        return SQLITE_IOERR_DELETE;
    g_hash_table_remove(disk.synced, path);
    return disk.real->xDelete(disk.real, path, 0);
}

/* The database and its logs come with different methods, but the same ones for plain I/O. */
static int open_file(sqlite3_vfs *vfs G_GNUC_UNUSED, const char *path, sqlite3_file *file,
                     int flags, int *opened)
{
    static sqlite3_io_methods for_logs;
    sqlite3_io_methods *methods = flags & SQLITE_OPEN_MAIN_DB ? &disk.methods : &for_logs;
    int result = disk.real->xOpen(disk.real, path, file, flags, opened);

    if (result != SQLITE_OK)
        return result;
    disk.real_methods = file->pMethods;
    *methods = *file->pMethods;
    methods->xWrite = write_file;
    methods->xTruncate = truncate_file;
    methods->xSync = sync_file;
    file->pMethods = methods;
    g_hash_table_insert(disk.paths, file, g_strdup(path));
    if (!g_hash_table_contains(disk.synced, path))
        g_hash_table_insert(disk.synced, g_strdup(path), g_bytes_new("", 0));
    return SQLITE_OK;
}

void disk_plan(int failing, bool stays_broken)
{
    if (!disk.real) {
        disk.real = sqlite3_vfs_find(NULL);
        disk.vfs = *disk.real;
        disk.vfs.zName = "faulty";
        disk.vfs.xOpen = open_file;
        disk.vfs.xDelete = delete_file;
        disk.paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        disk.synced =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
        sqlite3_vfs_register(&disk.vfs, 1);
    }
    g_hash_table_remove_all(disk.synced);
    disk.count = 0;
    disk.failing = failing;
    disk.stays_broken = stays_broken;
}

void disk_mend(void)
{
    disk.failing = 0;
    disk.stays_broken = false;
}

bool disk_has_failed(void)
{
    return disk.failing > 0 && disk.count >= disk.failing;
}

void disk_lose_unsynced(void)
{
    GHashTableIter each;
    void *path;
    void *bytes;

    g_hash_table_iter_init(&each, disk.synced);
    while (g_hash_table_iter_next(&each, &path, &bytes)) {
        const char *content = g_bytes_get_data(bytes, NULL);
        g_remove(path);
        g_file_set_contents_full(path, content ? content : "", (gssize)g_bytes_get_size(bytes),
                                 G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    }
}
