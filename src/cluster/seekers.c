/* Notifications for those who seek a game, on their way to the other nodes. A frame is lost with
 * its link, and the seeker would wait for ever. So these are stored as notices, which every node
 * reads in order. One commit is under way at a time, and takes all that have gathered. */
#include "base/json.h"
#include "cluster/remote.h"
#include "store/nodes.h"

/* If the database is away for long, later ones are dropped. */
#define MAX_UNSTORED 100000

typedef struct {
    th_step step;
    th_server *server;
    size_t count;
    char *notice;
} storing;

static void write_notice(th_step *step, th_db *db)
{
    th_db_add_notice(db, ((storing *)step)->notice);
}

/* After a failure, the cluster's next change tries again. */
static void on_written(th_step *step)
{
    g_autofree storing *s = (storing *)step;
    th_remote *remote = s->server->remote;

    g_free(s->notice);
    remote->is_storing_news = false;
    if (!step->ok || remote->is_closed)
        return;
    for (size_t i = s->count; i-- > 0;)
        json_array_remove(remote->unstored_news, i);
    th_cluster_refresh(s->server->cluster, true);
    th_seekers_store(s->server);
}

void th_seekers_store(th_server *server)
{
    th_remote *remote = server->remote;
    size_t count = json_array_size(remote->unstored_news);
    th_error unused;

    if (count == 0 || remote->is_storing_news || remote->is_closed ||
        !th_server_is_healthy(server, &unused))
        return;

    json_auto_t *notice = json_pack("{ss sO}", "kind", "seekers", "news", remote->unstored_news);
    storing *s = g_new(storing, 1);
    *s =
        (storing){{.write = write_notice, .done = on_written}, server, count, th_json_text(notice)};
    remote->is_storing_news = true;
    th_runtime_submit(server->runtime, &s->step);
}

void th_seekers_tell(th_server *server, int64_t player, const char *line)
{
    json_t *news = server->remote->unstored_news;

    if (!th_runtime_context(server->runtime)->config->cluster.name ||
        json_array_size(news) >= MAX_UNSTORED)
        return;
    json_array_append_new(news, json_pack("{sI ss}", "to", (json_int_t)player, "line", line));
    th_seekers_store(server);
}

void th_seekers_take(th_server *server, const char *notice)
{
    json_auto_t *read = json_loads(notice, 0, NULL);
    size_t index;
    json_t *one;

    json_array_foreach(json_object_get(read, "news"), index, one) {
        const json_t *line = json_object_get(one, "line");
        th_presence_tell(server, th_get_integer(one, "to"), json_string_value(line),
                         json_string_length(line));
    }
}
