/* Moving a server to PostgreSQL, and seeing its nodes. */
#include "ctl/ctl.h"
#include "store/copy.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static void add_remark(GString *remarks, bool applies, const char *remark)
{
    if (applies)
        g_string_append_printf(remarks, "%s%s", remarks->len ? ", " : "", remark);
}

static void show_nodes(const json_t *result)
{
    const json_t *nodes = json_object_get(result, "nodes");
    const char *config = NULL;
    th_table *table = th_table_new();
    size_t index;
    json_t *node;

    json_array_foreach(nodes, index, node) {
        config = th_get_boolean(node, "self") ? th_get_text(node, "config") : config;
    }
    th_table_add(table, "NODE\tADDRESS\tVERSION\tSHARDS\tGAMES\tCONNECTIONS\tREMARKS");
    json_array_foreach(nodes, index, node) {
        const char *name = th_get_text(node, "name");
        const char *host = th_get_text(node, "address");
        g_autofree char *address = host ? g_strdup_printf(strchr(host, ':') ? "[%s]:%d" : "%s:%d",
                                                          host, (int)th_get_integer(node, "port"))
                                        : g_strdup("-");
        g_autoptr(GString) remarks = g_string_new(NULL);
        add_remark(remarks, th_get_boolean(node, "self"), "this node");
        add_remark(remarks, !th_get_boolean(node, "reachable"), "no link");
        add_remark(remarks, g_strcmp0(config, th_get_text(node, "config")) != 0,
                   "its config differs");
        th_table_add(table, "%s\t%s\t%s\t%d\t%" G_GINT64_FORMAT "\t%d\t%s", name ? name : "-",
                     address, th_get_text(node, "version"), (int)th_get_integer(node, "shards"),
                     th_get_integer(node, "games"), (int)th_get_integer(node, "connections"),
                     remarks->len ? remarks->str : "-");
    }
    th_table_print(table);
}

static bool nodes(th_ctl *ctl)
{
    return th_ctl_print(ctl, th_ctl_call(ctl, "admin.nodes", json_object()), show_nodes);
}

static void tell_progress(void *counts, const char *deed, const char *table, int64_t count,
                          bool is_last)
{
    fprintf(stderr, "%s %s: %" G_GINT64_FORMAT "%s\n", deed, table, count,
            is_last ? "" : " so far");
    json_object_set_new(counts, table, json_integer(count));
}

static void show_migrated(const json_t *result)
{
    printf("migrated and verified %" G_GINT64_FORMAT " games and %" G_GINT64_FORMAT
           " players\nSet server.database in the config to that URI, and start turnhostd.\n",
           th_get_integer(result, "games"), th_get_integer(result, "players"));
}

/* Holding the daemon's lock keeps it from starting meanwhile. Returns the descriptor, or -1. */
static int lock_state_dir(th_ctl *ctl, const char *database)
{
    g_autofree char *path = th_ctl_state_path(ctl, TH_LOCK_FILE);
    int lock = access(database, R_OK) == 0 ? open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600) : -1;

    if (lock < 0) {
        th_fail(&ctl->error, TH_NOT_FOUND, "cannot read %s: %s", database, g_strerror(errno));
    } else if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        th_fail(&ctl->error, TH_CONFLICT, "%s is in use; stop turnhostd first", database);
        close(g_steal_fd(&lock));
    }
    return lock;
}

static bool migrate(th_ctl *ctl)
{
    if (!ctl->to || !th_is_database_uri(ctl->to))
        return th_fail(&ctl->error, TH_INVALID_REQUEST,
                       "migrate needs --to with a URI that begins with postgresql://");

    g_autofree char *path = th_ctl_state_path(ctl, TH_DATABASE_NAME);
    json_auto_t *counts = json_object();
    int lock = path ? lock_state_dir(ctl, path) : -1;
    if (lock < 0)
        return false;

    bool is_done =
        th_store_migrate(path, ctl->to, (th_copy_watcher){tell_progress, counts}, &ctl->error);
    g_autofree char *note = th_ctl_state_path(ctl, TH_DATABASE_NOTE);
    if (is_done)
        g_file_set_contents_full(note, ctl->to, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    close(lock);
    return is_done && th_ctl_print(ctl,
                                   json_pack("{sO sO}", "games", json_object_get(counts, "games"),
                                             "players", json_object_get(counts, "players")),
                                   show_migrated);
}

const th_command th_cluster_commands[] = {
    {"nodes", "", "list the cluster's nodes", 0, 0, .run = nodes},
    {"migrate", "--to URI", "copy a stopped server from SQLite to PostgreSQL", 0, 0, " to ",
     migrate},
    {0},
};
