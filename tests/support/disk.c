#include "disk.h"

#include <fcntl.h>
#include <glib.h>
#include <sqlite3.h>
#include <stdint.h>
#include <unistd.h>

/* What a file had at an offset, and how long it was. */
typedef struct {
    sqlite3_int64 offset, size;
    GBytes *bytes;
} undo;

/* SQLite gives a VFS's files no context, and each test is a process of its own. */
static struct {
    sqlite3_vfs vfs, *real;
    sqlite3_io_methods methods;
    const sqlite3_io_methods *real_methods;
    GHashTable *paths;    /* of open files */
    GHashTable *unsynced; /* path -> GArray of undo, oldest first */
    int count, failing;
    long writes;
    bool stays_broken;
} disk;

static bool fails(void)
{
    disk.count++;
    return disk.count == disk.failing || (disk.stays_broken && disk.count > disk.failing);
}

static void clear_undo(void *step)
{
    g_bytes_unref(((undo *)step)->bytes);
}

static void remember(sqlite3_file *file, sqlite3_int64 offset, sqlite3_int64 length)
{
    const char *path = g_hash_table_lookup(disk.paths, file);
    GArray *steps = g_hash_table_lookup(disk.unsynced, path);
    undo step = {offset};

    if (!steps) {
        g_array_set_clear_func(steps = g_array_new(FALSE, FALSE, sizeof(undo)), clear_undo);
        g_hash_table_insert(disk.unsynced, g_strdup(path), steps);
    }
    disk.real_methods->xFileSize(file, &step.size);
    length = CLAMP(step.size - offset, 0, length);

    void *bytes = g_malloc((size_t)length + 1);
    if (length > 0)
        disk.real_methods->xRead(file, bytes, (int)length, offset);
    step.bytes = g_bytes_new_take(bytes, (size_t)length);
    g_array_append_val(steps, step);
}

static int write_file(sqlite3_file *file, const void *bytes, int length, sqlite3_int64 offset)
{
    if (fails())
        return disk.failing % 2 ? SQLITE_FULL : SQLITE_IOERR_WRITE;
    remember(file, offset, length);
    disk.writes++;
    return disk.real_methods->xWrite(file, bytes, length, offset);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size)
{
    if (fails())
        return SQLITE_IOERR_TRUNCATE;
    remember(file, size, INT32_MAX);
    return disk.real_methods->xTruncate(file, size);
}

static int sync_file(sqlite3_file *file, int flags G_GNUC_UNUSED)
{
    if (fails())
        return SQLITE_IOERR_FSYNC;
    g_hash_table_remove(disk.unsynced, g_hash_table_lookup(disk.paths, file));
    return SQLITE_OK;
}

static int delete_file(sqlite3_vfs *vfs G_GNUC_UNUSED, const char *path, int sync G_GNUC_UNUSED)
{
    if (fails())
        return SQLITE_IOERR_DELETE;
    g_hash_table_remove(disk.unsynced, path);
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

    return SQLITE_OK;
}

long disk_write_count(void)
{
    return disk.writes;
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
        disk.unsynced =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
        sqlite3_vfs_register(&disk.vfs, 1);
    }
    g_hash_table_remove_all(disk.unsynced);
    disk.count = 0;
    disk.failing = failing;
    disk.stays_broken = stays_broken;
}

void disk_break(int failing, bool stays_broken)
{
    disk.failing = disk.count + failing;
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

static gboolean roll_back(void *path, void *list, void *unused G_GNUC_UNUSED)
{
    const GArray *steps = list;
    int file = open(path, O_WRONLY);

    for (guint i = steps->len; file >= 0 && i-- > 0;) {
        const undo *step = &g_array_index(steps, undo, i);
        if (pwrite(file, g_bytes_get_data(step->bytes, NULL), g_bytes_get_size(step->bytes),
                   step->offset) < 0 ||
            ftruncate(file, step->size) != 0)
            g_error("cannot put %s back", (char *)path);
    }
    if (file >= 0)
        close(file);
    return TRUE;
}

void disk_lose_unsynced(void)
{
    g_hash_table_foreach_remove(disk.unsynced, roll_back, NULL);
}
