/* An empty database for each input. Copying one takes a fraction of the time of making its schema.
 */
#include "fuzz.h"
#include "store/store.h"

#define TEMPLATE "file:template?mode=memory&cache=shared"

static sqlite3 *open_database(const char *uri)
{
    sqlite3 *database;

    if (sqlite3_open_v2(uri, &database,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI,
                        NULL) != SQLITE_OK)
        g_error("%s: %s", uri, sqlite3_errmsg(database));
    return database;
}

sqlite3 *fuzz_database_new(void)
{
    static sqlite3 *template;
    sqlite3 *database = open_database(FUZZ_DATABASE);

    if (!template) {
        th_error error;
        template = open_database(TEMPLATE);
        th_store_close(th_store_open(TEMPLATE, TH_DB_WRITER, &error));
    }
    sqlite3_backup *copy = sqlite3_backup_init(database, "main", template, "main");
    if (!copy || sqlite3_backup_step(copy, -1) != SQLITE_DONE)
        g_error("the template cannot be copied: %s", sqlite3_errmsg(database));
    sqlite3_backup_finish(copy);
    return database;
}
