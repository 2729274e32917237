#include "store/copy.h"

#include "base/hash.h"
#include "base/text.h"
#include "store/nodes.h"
#include "store/sql/sql.h"
#include "store/sql/tables.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define TELL_EVERY 10000
#define FULL_APPEND_BYTES (1 << 20)

#define MAX_TABLES 96

/* A shard counts its own starts and downtime. In a file they begin again from 0, and a game's
 * downtime is counted back from there. */
static const char *exported(const th_table *t, const th_column *c)
{
    if (t->columns == th_game_columns && g_str_equal(c->name, "downtime"))
        return "coalesce(downtime, 0) - (SELECT s.downtime FROM shards s WHERE shard = key "
               "% " G_STRINGIFY(TH_SHARDS) ")";
    return t->columns == th_game_columns && g_str_equal(c->name, "boot") ? "0" : c->name;
}

/* Takes text, and returns it as a constant, which a statement must be. */
static const char *keep(char *text)
{
    const char *kept = th_intern(text);

    g_free(text);
    return kept;
}

/* The columns that are copied, for g_free: by their names, as they are exported, or as ?. */
static char *list_columns(const th_table *t, bool exports, const char *each)
{
    GString *list = g_string_new(NULL);

    for (const th_column *c = t->columns; c->name && !(c->flags & TH_NOT_COPIED); c++)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                               each      ? each
                               : exports ? exported(t, c)
                                         : c->name);
    return g_string_free(list, FALSE);
}

static const char *insertion(const th_table *t)
{
    g_autofree char *names = list_columns(t, false, NULL);
    g_autofree char *marks = list_columns(t, false, "?");

    return keep(g_strdup_printf("INSERT INTO %s (%s) VALUES (%s)", t->name, names, marks));
}

/* One walk over a database, which sums it up and perhaps copies it. */
typedef struct {
    th_db *from, *to; /* the second may be NULL */
    th_copy_watcher watcher;
    uint64_t sums[MAX_TABLES]; /* by the table's place from 1; the first is the journals' */
    th_append *append;
    th_log_kind kind;
} walk;

static void tell(const walk *w, const char *name, int64_t count, bool is_last)
{
    if (w->watcher.tell && (is_last || count % TELL_EVERY == 0))
        w->watcher.tell(w->watcher.context, w->to ? "copied" : "verified", name, count, is_last);
}

static bool has_failed(const walk *w)
{
    return w->from->failed || (w->to && w->to->failed);
}

static th_rows *scan(const walk *w, const char *sql)
{
    return has_failed(w) ? NULL : w->from->backend->scan(w->from, sql);
}

/* The sum does not depend on the order of the rows. */
static uint64_t walk_table(const walk *w, const th_table *t)
{
    g_autofree char *columns = list_columns(t, w->to && w->from->backend->is_shared, NULL);
    g_autofree char *select = g_strdup_printf("SELECT %s FROM %s WHERE %s", columns, t->name,
                                              t->copies ? t->copies : "true");
    g_autoptr(th_rows) rows = scan(w, select);
    const char *insert = insertion(t);
    int64_t count = 0;
    uint64_t sum = 0;

    while (!has_failed(w) && th_sql_next(rows)) {
        th_value values[TH_MAX_VALUES];
        uint64_t hash = TH_HASH_START;
        int column = 0;
        for (; t->columns[column].name && !(t->columns[column].flags & TH_NOT_COPIED); column++) {
            th_value *value = &values[column];
            *value = w->from->backend->column(rows, column, t->columns[column].type);
            hash = th_hash_number(th_hash_number(hash, value->is_null), value->number);
            for (size_t i = 0; i < value->size; i++)
                hash = th_hash_number(hash, value->bytes[i]);
        }
        if (w->to)
            w->to->backend->write(w->to, insert, values, column);
        sum += th_hash_mix(hash);
        tell(w, t->name, ++count, false);
    }
    tell(w, t->name, count, true);
    return sum;
}

static void put_lines(const walk *w)
{
    if (w->to && w->append->size > 0 && !has_failed(w))
        w->to->backend->put_lines(w->to, w->append);
    th_append_reset(w->append, w->append->key);
}

static bool take_line(const th_line *line, void *context)
{
    walk *w = context;
    uint64_t hash = th_hash_number(th_hash_number(TH_HASH_START, w->append->key), line->number);

    w->sums[0] += th_hash_mix(th_hash_text(th_hash_text(hash, line->tag), line->body));
    th_append_line(w->append, w->kind, *line);
    if (w->append->size >= FULL_APPEND_BYTES)
        put_lines(w);
    return !has_failed(w);
}

static void walk_all(walk *w)
{
    g_autoptr(th_append) append = w->append = th_append_new(w->from->backend);
    int64_t count = 0;

    for (const th_table *t = th_tables; t->name; t++) {
        g_assert(t - th_tables + 1 < MAX_TABLES);
        if (!(t->flags & TH_NOT_COPIED))
            w->sums[t - th_tables + 1] = walk_table(w, t);
    }

    g_autoptr(th_rows) games = scan(w, "SELECT key FROM games");
    while (!has_failed(w) && th_sql_next(games)) {
        append->key = th_sql_integer(games, 0);
        for (w->kind = 0; w->kind < TH_LOG_KINDS; w->kind++)
            w->from->backend->read_lines(w->from, append->key, w->kind, 0, take_line, w);
        put_lines(w);
        tell(w, "journals", ++count, false);
    }
    tell(w, "journals", count, true);
}

static void copy_all(walk *w)
{
    walk_all(w);
    for (const th_table *t = th_tables; t->name; t++) {
        if (t->columns->flags & TH_COUNTED)
            w->to->backend->set_counter(w->to, t->name,
                                        w->from->backend->get_counter(w->from, t->name));
    }
}

/* NULL, or what went wrong. */
static const char *export_to_file(th_db *db, const char *path, th_error *cause)
{
    g_autoptr(th_store) file = th_store_open(path, TH_DB_WRITER, cause);
    int64_t skew_ms;

    if (!file)
        return cause->message;
    walk w = {db, th_store_begin_write(file, TH_WRITER_GAMES)};
    int64_t now_ms = th_db_clock(db, &skew_ms);
    int64_t idle_since_ms = th_sql_number(db, "SELECT max(alive) FROM shards HAVING max(node) = 0");
    copy_all(&w);
    th_db_set_number(w.to, "alive", idle_since_ms ? idle_since_ms : now_ms - skew_ms);
    /* The copy's first start is then a later one, and skips the ids that webhooks have had since.
     */
    th_db_set_number(w.to, "boot", 1);
    th_db_set_number(w.to, "downtime", 0);
    if (db->failed)
        th_db_fail(w.to, TH_FAULT_DATABASE, TH_NO_TAG, db->failure.message);
    return th_store_end(file, w.to, cause) ? NULL : cause->message;
}

bool th_db_backup(th_db *db, const char *path, th_error *error)
{
    /* It gets its name only when it is whole. */
    g_autofree char *partial = g_strconcat(path, ".partial-XXXXXX", NULL);
    const char *problem;
    th_error cause;

    if (access(path, F_OK) == 0)
        return th_fail(error, TH_CONFLICT, "%s exists already; choose another name", path);
    int file = g_mkstemp(partial);
    if (file < 0) {
        problem = g_strerror(errno);
    } else {
        problem = db->backend->dialect == TH_SQLITE ? th_sqlite_copy(db, partial, file)
                                                    : export_to_file(db, partial, &cause);
        close(file);
        if (!problem && rename(partial, path) != 0)
            problem = g_strerror(errno);
        unlink(partial);
    }
    return !problem || th_fail(error, TH_UNAVAILABLE, "cannot write %s: %s", path, problem);
}

/* What an earlier migration left is replaced, as long as no daemon has run on it. */
static void clear_target(th_db *to, th_copy_watcher watcher)
{
    int64_t skew_ms;
    int64_t now_ms = th_db_clock(to, &skew_ms);

    th_sql_write(to, "LOCK nodes");
    if (th_sql_number(to, "SELECT count(*) FROM nodes WHERE NOT gone AND expires > ?",
                      now_ms - skew_ms))
        th_db_fail(to, TH_FAULT_DATABASE, TH_NO_TAG,
                   "it is in use; stop every turnhostd that runs on it");
    if (th_sql_number(to,
                      "SELECT EXISTS (SELECT 1 FROM nodes) AND (EXISTS (SELECT 1 FROM games) OR "
                      "EXISTS (SELECT 1 FROM players))"))
        th_db_fail(to, TH_FAULT_DATABASE, TH_NO_TAG,
                   "it holds a server already; name an empty database, or drop this one and create "
                   "it again");
    int64_t games = th_sql_number(to, "SELECT count(*) FROM games");
    if (games > 0)
        watcher.tell(watcher.context, "replacing an earlier migration's", "games", games, true);
    th_sql_write(to, "TRUNCATE logs, deleted, nodes, writers");
    for (const th_table *t = th_tables; t->name; t++) {
        if (!(t->flags & TH_NOT_COPIED))
            th_sql_write(to, keep(g_strconcat("TRUNCATE ", t->name, NULL)));
    }
}

static void import(th_db *from, th_db *to, th_copy_watcher watcher)
{
    walk copied = {from, to, watcher};
    walk stored = {to, NULL, watcher};

    clear_target(to, watcher);
    if (!to->failed)
        copy_all(&copied);
    if (from->failed)
        th_db_fail(to, TH_FAULT_DATABASE, TH_NO_TAG, from->failure.message);
    if (!to->failed)
        walk_all(&stored);
    if (memcmp(copied.sums, stored.sums, sizeof stored.sums) != 0)
        th_db_fail(to, TH_FAULT_DATABASE, TH_NO_TAG, "the copy differs from the original");
    th_sql_write(
        to, "UPDATE shards SET node = 0, handed_over = false, boot = ?, downtime = ?, alive = ?",
        th_db_get_number(from, "boot"), th_db_get_number(from, "downtime"),
        th_db_get_number(from, "alive"));
}

/* A copy of the file, in today's format. It needs no name once it is open. */
static th_store *open_current(const char *path, th_error *error)
{
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    g_autofree char *copy = g_strconcat(path, ".migrating", NULL);
    th_store *store = NULL;
    int file = open(copy, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const char *problem = file < 0 ? g_strerror(errno) : th_sqlite_copy_file(path, copy, file);

    if (file >= 0)
        close(file);
    if (problem)
        th_fail(error, TH_UNAVAILABLE, "cannot make a working copy of %s: %s", path, problem);
    else
        store = th_store_open(copy, TH_DB_WRITER, error);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *name = g_strconcat(copy, suffixes[i], NULL);
        unlink(name);
    }
    return store;
}

bool th_store_migrate(const char *path, const char *uri, th_copy_watcher watcher, th_error *error)
{
    g_autoptr(th_store) target = th_store_open(uri, TH_DB_WRITER, error);
    g_autoptr(th_store) source = target ? open_current(path, error) : NULL;
    th_error cause;

    if (!source)
        return false;
    th_db *from = th_store_begin_write(source, TH_WRITER_GAMES);
    th_db *to = th_store_begin_write(target, TH_WRITER_OTHER);
    import(from, to, watcher);
    th_store_end(source, from, &cause);
    return th_store_end(target, to, &cause) ||
           th_fail(error, TH_CONFLICT, "cannot migrate to that database: %s", cause.message);
}
