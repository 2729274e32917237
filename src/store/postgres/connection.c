#include "store/postgres/connection.h"

#include <poll.h>
#include <string.h>

/* How often a wait looks for an interruption. */
#define POLL_MS 100

/* Past this, the queue is sent, so that its results do not pile up. */
#define MAX_AWAITED 20000

/* Every statement has an index to use. Left to statistics, a plan that is made while a table is
 * small would go on reading all of it. */
#define SETTINGS                                                                                   \
    "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = "  \
    "off; SET plan_cache_mode = force_generic_plan; SET client_min_messages = warning; "

/* Anything less can lose a commit that was acknowledged. It is set even if it is "on" now, so that
 * a reload of the server's config cannot lower it. */
#define DURABILITY                                                                                 \
    "SELECT set_config('synchronous_commit', CASE current_setting('synchronous_commit') WHEN "     \
    "'remote_apply' THEN 'remote_apply' ELSE 'on' END, false); "

/* The server may not have noticed that this connection's forerunner is gone, and keep its locks. */
#define END_FORERUNNER                                                                             \
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid != pg_backend_pid() AND "    \
    "usename = session_user AND application_name = current_setting('application_name') AND "       \
    "application_name != 'turnhost'"

enum {
    BOOL_OID = 16,
    BYTEA_OID = 17,
    INT8_OID = 20,
    TEXT_OID = 25,
    BOOL_ARRAY_OID = 1000,
    BYTEA_ARRAY_OID = 1001,
    INT8_ARRAY_OID = 1016
};

typedef struct {
    enum { STATEMENT, PREPARATION, SYNC } kind;
    const char *sql; /* that is being prepared */
    int tag;
} awaited;

/* A COMMIT that is cancelled while it waits for a standby succeeds, with only a warning. That has
 * no SQLSTATE of its own, and its text may be translated. */
static void on_notice(void *p, const PGresult *notice)
{
    if (g_strcmp0(PQresultErrorField(notice, PG_DIAG_SOURCE_FUNCTION), "SyncRepWaitForLSN") == 0)
        ((th_postgres *)p)->is_unconfirmed = true;
}

void th_postgres_disconnect(th_postgres *p)
{
    g_clear_pointer(&p->handle, PQfinish);
    g_clear_pointer(&p->prepared, g_hash_table_unref);
    g_clear_pointer(&p->awaited, g_array_unref);
}

static void lose(th_postgres *p, const char *why)
{
    g_auto(GStrv) lines = g_regex_split_simple("\\s*\n\\s*", why, G_REGEX_RAW, 0);
    g_autofree char *line = g_strchomp(g_strjoinv(" ", lines));

    th_db_fail(&p->db, TH_FAULT_DATABASE, TH_NO_TAG, line);
    th_postgres_disconnect(p);
}

static bool is_interrupted(const th_postgres *p)
{
    return p->db.interruptions && *p->db.interruptions != p->interruptions;
}

static void dial(th_postgres *p)
{
    g_autofree char *name = p->db.process ? g_strdup_printf("turnhost %" G_GINT64_FORMAT " %d",
                                                            p->db.process, p->db.number)
                                          : g_strdup("turnhost");
    g_autoptr(GString) why = g_string_new(NULL);

    p->handle = th_postgres_dial(p->uri, name, p->last_host, why);
    if (!p->handle) {
        lose(p, why->str);
        return;
    }
    /* Only now, or interruptions that come faster than it can connect would end every try. */
    p->interruptions = p->db.interruptions ? *p->db.interruptions : 0;
    p->is_unconfirmed = false;
    p->prepared = g_hash_table_new(NULL, NULL);
    p->awaited = g_array_new(FALSE, FALSE, sizeof(awaited));
    PQsetNoticeReceiver(p->handle, on_notice, p);
    if (PQsetnonblocking(p->handle, true) != 0 || !PQenterPipelineMode(p->handle)) {
        lose(p, PQerrorMessage(p->handle));
        return;
    }
    g_auto(GStrv) statements = g_strsplit(SETTINGS DURABILITY END_FORERUNNER, "; ", -1);
    for (char **sql = statements; *sql; sql++)
        th_postgres_queue_once(p, *sql);
    PQclear(th_postgres_wait(p));
    if (p->db.failed)
        th_postgres_disconnect(p);
}

void th_postgres_connect(th_postgres *p)
{
    /* The end of a connection is behind whatever the server said before it, and TLS gives that one
     * record at a time. */
    while (p->handle && poll(&(struct pollfd){PQsocket(p->handle), POLLIN}, 1, 0) > 0) {
        if (!PQconsumeInput(p->handle))
            th_postgres_disconnect(p);
    }
    if (p->handle && is_interrupted(p))
        th_postgres_disconnect(p);
    if (!p->handle)
        dial(p);
}

static void expect(th_postgres *p, bool is_queued, awaited what)
{
    if (is_queued)
        g_array_append_val(p->awaited, what);
    else
        lose(p, PQerrorMessage(p->handle));
}

static const Oid type_oids[] = {[TH_SQL_NUMBER] = INT8_OID,        [TH_SQL_FLAG] = BOOL_OID,
                                [TH_SQL_TEXT] = TEXT_OID,          [TH_SQL_BLOB] = BYTEA_OID,
                                [TH_SQL_NUMBERS] = INT8_ARRAY_OID, [TH_SQL_FLAGS] = BOOL_ARRAY_OID,
                                [TH_SQL_BLOBS] = BYTEA_ARRAY_OID};

/* With $1 for each ? or ?1. */
static char *translate(const char *sql)
{
    GString *text = g_string_new(NULL);

    for (int count = 0; *sql; sql++) {
        g_string_append_c(text, *sql == '?' ? '$' : *sql);
        if (*sql == '?' && !g_ascii_isdigit(sql[1]))
            g_string_append_printf(text, "%d", ++count);
    }
    return g_string_free(text, FALSE);
}

static void name_statement(th_postgres *p, const char *sql, const th_value *values, int count,
                           char *name, size_t size)
{
    int number = GPOINTER_TO_INT(g_hash_table_lookup(p->prepared, sql));
    Oid oids[TH_MAX_VALUES];

    g_snprintf(name, size, "s%d", number ? number : ++p->last_prepared);
    if (number)
        return;
    for (int i = 0; i < count; i++)
        oids[i] = type_oids[values[i].type];
    g_autofree char *text = translate(sql);
    g_hash_table_insert(p->prepared, (char *)sql, GINT_TO_POINTER(p->last_prepared));
    expect(p, PQsendPrepare(p->handle, name, text, count, oids),
           (awaited){PREPARATION, sql, p->db.tag});
}

void th_postgres_queue(th_postgres *p, const char *sql, const th_value *values, int count)
{
    uint64_t numbers[TH_MAX_VALUES];
    const char *bytes[TH_MAX_VALUES];
    int sizes[TH_MAX_VALUES];
    int formats[TH_MAX_VALUES];
    char name[16];

    if (p->handle && p->awaited->len >= MAX_AWAITED)
        PQclear(th_postgres_wait(p));
    if (p->handle)
        name_statement(p, sql, values, count, name, sizeof name);
    for (int i = 0; i < count; i++) {
        const th_value *value = &values[i];
        bool is_flag = value->type == TH_SQL_FLAG;
        numbers[i] =
            GUINT64_TO_BE(is_flag ? (uint64_t)(value->number != 0) << 56 : (uint64_t)value->number);
        bytes[i] = value->is_null || value->bytes ? value->bytes : (char *)&numbers[i];
        sizes[i] = value->bytes ? (int)value->size : is_flag ? 1 : (int)sizeof *numbers;
        formats[i] = 1;
    }
    if (p->handle)
        expect(p, PQsendQueryPrepared(p->handle, name, count, bytes, sizes, formats, 1),
               (awaited){STATEMENT, .tag = p->db.tag});
}

void th_postgres_queue_once(th_postgres *p, const char *sql)
{
    if (p->handle)
        expect(p, PQsendQueryParams(p->handle, sql, 0, NULL, NULL, NULL, NULL, 1),
               (awaited){STATEMENT, .tag = p->db.tag});
}

void th_postgres_send(th_postgres *p)
{
    if (p->handle)
        expect(p, PQpipelineSync(p->handle), (awaited){.kind = SYNC});
}

/* False if the connection is lost first. */
static bool await_result(th_postgres *p)
{
    for (int64_t waited_ms = 0; p->handle && PQisBusy(p->handle);) {
        int unsent = PQflush(p->handle);
        struct pollfd socket = {PQsocket(p->handle), POLLIN | (unsent ? POLLOUT : 0)};
        bool is_silent = unsent >= 0 && PQisBusy(p->handle) && poll(&socket, 1, POLL_MS) == 0;
        waited_ms += is_silent ? POLL_MS : 0;
        if (unsent < 0 || !PQconsumeInput(p->handle))
            lose(p, PQerrorMessage(p->handle));
        else if (is_silent &&
                 (is_interrupted(p) || (p->db.patience_ms && waited_ms >= p->db.patience_ms)))
            lose(p, "it does not answer");
    }
    return p->handle != NULL;
}

/* By the SQLSTATE: 22 is bad data, 23 a constraint, 40 a deadlock, 54 a limit, and XX damage. */
static th_fault fault_of(const char *state)
{
    if (g_str_has_prefix(state, "40") || strcmp(state, "23505") == 0)
        return TH_FAULT_CLASH;
    return g_regex_match_simple("^(22|23|54|XX00[12])", state, 0, 0) ? TH_FAULT_ROWS
                                                                     : TH_FAULT_DATABASE;
}

static void take_error(th_postgres *p, const PGresult *result, const awaited *what)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *severity = PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED);
    const char *why = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);

    if (what->kind == PREPARATION)
        g_hash_table_remove(p->prepared, what->sql);
    if (PQresultStatus(result) == PGRES_PIPELINE_ABORTED)
        return;
    if (!state || !why || g_strcmp0(severity, "ERROR") != 0)
        lose(p, why ? why : PQerrorMessage(p->handle));
    else
        th_db_fail(&p->db, fault_of(state), what->tag, why);
}

PGresult *th_postgres_wait(th_postgres *p)
{
    PGresult *last = NULL;

    th_postgres_send(p);
    for (guint i = 0; p->handle && i < p->awaited->len && await_result(p); i++) {
        awaited what = g_array_index(p->awaited, awaited, i);
        PGresult *result = PQgetResult(p->handle);
        ExecStatusType status = PQresultStatus(result);
        if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK &&
            status != PGRES_PIPELINE_SYNC)
            take_error(p, result, &what);
        if (what.kind == SYNC) {
            PQclear(result);
            continue;
        }
        PQclear(last);
        last = result;
        /* Each statement's results end with a NULL. */
        if (await_result(p))
            PQclear(PQgetResult(p->handle));
    }
    if (p->handle && p->is_unconfirmed)
        lose(p, "a commit was cancelled before a standby had it");
    if (p->handle)
        g_array_set_size(p->awaited, 0);
    if (p->db.failed)
        g_clear_pointer(&last, PQclear);
    return last;
}
