/* Frames between two nodes that are serving a game. Each line is a letter and the rest:
 *   a or b   a client of that node sends the request "METHOD MEMBERS", and the nodes talk it over
 *   A or B   that node gets a frame: a letter from @ for its kind, a digit for its channel, and its
 *            bytes, with | for a line's end
 *   others   the first node gets the bytes as they are */
#include "../support/jobs.h"
#include "../support/shared.h"
#include "cluster/cluster.h"
#include "fuzz.h"

#include <string.h>

#define NODES 2
#define MAX_LINES 20

typedef struct node {
    th_server *server;
    th_store *store;
    GPtrArray *jobs;
    GString *sent;
    th_session *session;
    shared_access access;
} node;

static th_clocks read_clocks(void *now_us, bool needs_wall G_GNUC_UNUSED)
{
    return (th_clocks){*(int64_t *)now_us, *(int64_t *)now_us - FUZZ_NOW_MS * 1000};
}

static void ignore_peers(void *n G_GNUC_UNUSED, const json_t *peers G_GNUC_UNUSED)
{
}

static void ignore_drop(void *n G_GNUC_UNUSED, int64_t peer G_GNUC_UNUSED)
{
}

static void ignore_output(void *n G_GNUC_UNUSED, const char *bytes G_GNUC_UNUSED,
                          size_t length G_GNUC_UNUSED)
{
}

static void ignore_applied(void *n G_GNUC_UNUSED, const th_error *error G_GNUC_UNUSED)
{
}

static void send_bytes(void *n, int64_t peer G_GNUC_UNUSED, const char *bytes, size_t length)
{
    g_string_append_len(((node *)n)->sent, bytes, (gssize)length);
}

static th_config *config_of(int index)
{
    static th_config *configs[NODES];

    if (!configs[index]) {
        json_auto_t *root = json_pack("{s{sb} s{ss ss si} s{ss ss}}", "accounts", "registration",
                                      false, "games", "name", "g", "ruleset", "arena", "seed", 1,
                                      "presets", "name", "p", "ruleset", "arena");
        g_autoptr(th_check) check = th_check_new(FUZZ_NOW_MS);
        configs[index] = th_config_from_json(root, "/", &th_builtin_catalog, check);
        configs[index]->cluster = (th_cluster_settings){g_strdup(index ? "b" : "a"),
                                                        .weight = !index, .lease_ms = TH_MINUTE_MS};
    }
    return configs[index];
}

static int64_t process_of(const node *n)
{
    return th_cluster_process(th_server_cluster(n->server));
}

static void receive(node *nodes, int index, const char *bytes, size_t length)
{
    th_cluster_receive(th_server_cluster(nodes[index].server), process_of(&nodes[!index]), bytes,
                       length);
}

static void talk(node *nodes, int64_t *now_us)
{
    for (int i = 0; i < 4 * NODES; i++) {
        node *n = &nodes[i % NODES];
        *now_us += 80000;
        jobs_run_all(n->jobs, n->server);
        g_autoptr(GString) sent = n->sent;
        n->sent = g_string_new(NULL);
        receive(nodes, !(i % NODES), sent->str, sent->len);
    }
}

static void ask(node *n, const char *line)
{
    g_autofree char *request = fuzz_expand(line);

    if (!th_session_is_busy(n->session))
        th_session_receive(n->session, request, strlen(request));
}

static void inject(node *nodes, char *line)
{
    struct {
        uint32_t length, kind;
        int64_t channel;
    } header = {g_htonl((uint32_t)strlen(line + 3)), g_htonl(line[1] & 31),
                GINT64_TO_BE(line[2] & 15)};

    receive(nodes, *line == 'B', (const char *)&header, sizeof header);
    receive(nodes, *line == 'B', g_strdelimit(line + 3, "|", '\n'), strlen(line + 3));
}

static void start(node *nodes, int64_t *now_us)
{
    th_error error;

    for (int i = 0; i < NODES; i++) {
        node *n = &nodes[i];
        n->jobs = g_ptr_array_new();
        n->sent = g_string_new(NULL);
        n->store = shared_open(FUZZ_DATABASE, &n->access);
        n->server = th_server_new(&(th_environment){config_of(i),
                                                    &th_builtin_catalog,
                                                    n->store,
                                                    {0},
                                                    read_clocks,
                                                    now_us,
                                                    jobs_executor(n->jobs)},
                                  &error);
        th_cluster_set_transport(th_server_cluster(n->server),
                                 (th_transport){NULL, ignore_peers, send_bytes, ignore_drop, n});
    }
    talk(nodes, now_us);
    for (int i = 0; i < NODES; i++) {
        th_cluster_linked(th_server_cluster(nodes[i].server), process_of(&nodes[!i]));
        th_server_configure(nodes[i].server, config_of(i),
                            (th_entries_request){NULL, ignore_applied});
        nodes[i].session = th_session_new(nodes[i].server, (th_link){ignore_output}, "192.0.2.1");
    }
    talk(nodes, now_us);
    if (th_cluster_holder(th_server_cluster(nodes[1].server), 0) != process_of(&nodes[0]))
        g_error("the nodes have not met");
}

void fuzz_links(const char *bytes, size_t length G_GNUC_UNUSED)
{
    int64_t now_us = FUZZ_NOW_MS * 1000;
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    node nodes[NODES] = {{.access = {&now_us, .chance = chance}},
                         {.access = {&now_us, .chance = chance}}};
    G_GNUC_UNUSED g_autoptr(sqlite3) database = fuzz_database_new();
    g_auto(GStrv) lines = g_strsplit(bytes, "\n", MAX_LINES);

    start(nodes, &now_us);
    for (char **line = lines; *line; line++) {
        if (**line == 'a' || **line == 'b')
            ask(&nodes[**line == 'b'], *line + 1);
        else if ((**line == 'A' || **line == 'B') && strlen(*line) >= 3)
            inject(nodes, *line);
        else
            receive(nodes, 0, *line, strlen(*line));
        talk(nodes, &now_us);
    }
    for (node *n = nodes; n < nodes + NODES; n++) {
        n->access.is_cut = true;
        th_session_free(n->session);
        jobs_free_server(n->jobs, n->server);
        th_store_close(n->store);
        g_ptr_array_unref(n->jobs);
        g_string_free(n->sent, TRUE);
    }
}
