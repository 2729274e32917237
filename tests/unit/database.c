#include "database.h"

#include "store/sql/sql.h"

#include <unistd.h>

void database_end(th_store *store, th_db *db)
{
    th_error error;

    ck_assert_msg(th_store_end(store, db, &error), "%s", error.message);
}

th_store *database_open(const database *d)
{
    th_error error;
    th_store *store = th_store_open(d->location, TH_DB_WRITER, &error);

    ck_assert_msg(store, "%s", error.message);
    return store;
}

static char *make_schema(const char *uri)
{
    g_autofree char *name =
        g_strdup_printf("s%d_%" G_GINT64_FORMAT, getpid(), g_get_monotonic_time());
    g_autofree char *sql = g_strconcat("CREATE SCHEMA ", name, NULL);
    g_autoptr(th_store) store = database_open(&(database){.location = (char *)uri});
    th_db *db = th_store_begin_write(store, TH_WRITER_OTHER);

    th_sql_write(db, sql);
    database_end(store, db);
    return g_strconcat(uri, "&options=-csearch_path%3D", name, NULL);
}

database *database_new(void)
{
    const char *uri = g_getenv("TURNHOST_POSTGRES");
    database *d = g_new(database, 1);

    d->folder = make_folder();
    d->location = uri ? make_schema(uri) : g_build_filename(d->folder, TH_DATABASE_NAME, NULL);
    d->store = database_open(d);
    return d;
}

void database_free(database *d)
{
    th_store_close(d->store);
    remove_folder(d->folder);
    g_free(d->location);
    g_free(d);
}
