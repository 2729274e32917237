#include "store/sql/schema.h"

static void write_column(GString *sql, const th_table *table, const th_column *c,
                         th_dialect dialect)
{
    static const char *const types[][4] = {[TH_SQLITE] = {"INTEGER", "INTEGER", "TEXT", "BLOB"},
                                           [TH_POSTGRES] = {"bigint", "boolean", "text", "bytea"}};

    g_string_append_printf(sql, "%s %s", c->name, types[dialect][c->type]);
    if (c->flags & TH_SORTED && dialect == TH_POSTGRES)
        g_string_append(sql, " COLLATE \"C\"");
    if (c->flags & TH_COUNTED && dialect == TH_SQLITE)
        g_string_append(sql, " PRIMARY KEY AUTOINCREMENT");
    else if (c->flags & TH_COUNTED && table->columns != th_game_columns)
        g_string_append_printf(sql, " DEFAULT nextval('%s_counter')", table->name);
    if (c->flags & TH_REQUIRED)
        g_string_append(sql, " NOT NULL");
}

char *th_schema_table(const th_table *table, th_dialect dialect)
{
    GString *sql = g_string_new(NULL);

    g_string_printf(sql, "CREATE TABLE IF NOT EXISTS %s (", table->name);
    for (const th_column *c = table->columns; c->name; c++) {
        if (th_dialect_has(dialect, c->flags))
            write_column(g_string_append(sql, c > table->columns ? ", " : ""), table, c, dialect);
    }
    if (table->key && !(dialect == TH_SQLITE && table->columns->flags & TH_COUNTED))
        g_string_append_printf(sql, ", PRIMARY KEY (%s)", table->key);
    if (table->unique)
        g_string_append_printf(sql, ", UNIQUE (%s)", table->unique);
    g_string_append_c(sql, ')');
    if (dialect == TH_SQLITE && table->flags & TH_CLUSTERED)
        g_string_append(sql, " WITHOUT ROWID");
    /* Half of each page is left free, so that a move's update touches no index. */
    if (dialect == TH_POSTGRES && table->columns == th_game_columns)
        g_string_append(sql, " WITH (fillfactor = 50)");
    return g_string_free(sql, FALSE);
}

/* Takes sql. */
static void run(th_db *db, const th_migrator *m, char *sql)
{
    if (!db->failed)
        m->run(db, sql);
    g_free(sql);
}

/* Takes rows. */
static GHashTable *names_in(th_rows *rows)
{
    g_autoptr(th_rows) own = rows;
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    while (th_sql_next(own))
        g_hash_table_add(names, g_strdup(th_sql_string(own, 0)));
    return names;
}

static void add_table(th_db *db, const th_migrator *m, const th_table *table)
{
    th_dialect dialect = db->backend->dialect;

    if (dialect == TH_POSTGRES && table->columns->flags & TH_COUNTED &&
        table->columns != th_game_columns)
        run(db, m, g_strdup_printf("CREATE SEQUENCE IF NOT EXISTS %s_counter", table->name));
    run(db, m, th_schema_table(table, dialect));
    g_autoptr(GHashTable) present = names_in(th_sql_read(db, m->list_columns, table->name));
    for (const th_column *c = table->columns; c->name; c++) {
        if (!th_dialect_has(dialect, c->flags) || g_hash_table_contains(present, c->name))
            continue;
        GString *sql = g_string_new(NULL);
        g_string_printf(sql, "ALTER TABLE %s ADD COLUMN ", table->name);
        write_column(sql, table, c, dialect);
        run(db, m, g_string_free(sql, FALSE));
    }
}

/* Takes the table's own indexes off the list of those that are to go. */
static void finish_table(th_db *db, const th_migrator *m, const th_table *table,
                         GHashTable *indexes)
{
    g_autoptr(GHashTable) columns = names_in(th_sql_read(db, m->list_columns, table->name));
    GHashTableIter each;
    void *name;

    for (const th_column *c = table->columns; c->name; c++)
        g_hash_table_remove(columns, c->name);
    for (g_hash_table_iter_init(&each, columns); g_hash_table_iter_next(&each, &name, NULL);)
        run(db, m, g_strdup_printf("ALTER TABLE %s DROP COLUMN %s", table->name, (char *)name));
    for (const th_index *i = table->indexes; i->name; i++) {
        if (th_dialect_has(db->backend->dialect, i->flags) &&
            !g_hash_table_remove(indexes, i->name))
            run(db, m,
                g_strdup_printf("CREATE %sINDEX %s ON %s %s", i->flags & TH_UNIQUE ? "UNIQUE " : "",
                                i->name, table->name, i->what));
    }
}

void th_schema_migrate(th_db *db, const th_migrator *m, const char *const *statements)
{
    g_autoptr(GHashTable) indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter each;
    void *name;

    for (const th_table *table = th_tables; table->name; table++) {
        if (!th_dialect_has(db->backend->dialect, table->flags))
            continue;
        add_table(db, m, table);
        g_autoptr(th_rows) rows = th_sql_read(db, m->list_indexes, table->name);
        while (th_sql_next(rows))
            g_hash_table_add(indexes, g_strdup(th_sql_string(rows, 0)));
    }
    for (; *statements; statements++)
        run(db, m, g_strdup(*statements));
    for (const th_table *table = th_tables; table->name; table++) {
        if (th_dialect_has(db->backend->dialect, table->flags))
            finish_table(db, m, table, indexes);
    }
    for (g_hash_table_iter_init(&each, indexes); g_hash_table_iter_next(&each, &name, NULL);)
        run(db, m, g_strdup_printf("DROP INDEX \"%s\"", (char *)name));
}
