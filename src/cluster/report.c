/* What a node tells the others, its admin and a monitor. */
#include "base/json.h"
#include "cluster/internal.h"

#include <string.h>

static const th_config *config_of(const th_cluster *cluster)
{
    return th_runtime_context(cluster->runtime)->config;
}

char *th_cluster_about(const th_cluster *cluster, th_cluster_load load)
{
    const th_config *config = config_of(cluster);
    json_auto_t *about = json_pack(
        "{ss si ss? si sb sI sI sO?}", "version", PACKAGE_VERSION, "link", TH_LINK_VERSION,
        "config", config->digest, "weight", cluster->is_leaving ? 0 : config->cluster.weight,
        "unlinked", cluster->is_unlinked, "connections", (json_int_t)load.connections, "loaded",
        (json_int_t)th_runtime_loaded_count(cluster->runtime), "card", cluster->transport.card);

    return th_json_text(about);
}

void th_cluster_compare(const th_cluster *cluster, th_peer *peer, const th_node *node)
{
    const th_logger *log = &cluster->environment.log;
    const char *version = th_get_text(node->about, "version");
    bool config_differs =
        g_strcmp0(th_get_text(node->about, "config"), config_of(cluster)->digest) != 0;

    if (!peer->is_compared && version && strcmp(version, PACKAGE_VERSION) != 0)
        th_log(log, TH_WARNING, "the node %s runs turnhost %s, and this one " PACKAGE_VERSION,
               node->name, version);
    if (config_differs && !peer->config_differs)
        th_log(log, TH_WARNING,
               "the config of the node %s differs from this one's; copy it to every node, and "
               "reload each",
               node->name);
    if (!config_differs && peer->config_differs)
        th_log(log, TH_INFO, "the config of the node %s agrees with this one's again", node->name);
    peer->is_compared = true;
    peer->config_differs = config_differs;
}

static json_t *describe(const th_cluster *cluster, const th_node *node, const int64_t *games)
{
    const th_peer *peer = th_links_find(cluster, node->process);
    const json_t *about = node->about;
    const json_t *card = json_object_get(about, "card");
    bool is_own = node->process == cluster->process;
    json_int_t count = 0;

    for (int shard = 0; shard < TH_SHARDS; shard++)
        count += cluster->last->shards[shard].node == node->epoch ? games[shard] : 0;
    return json_pack(
        "{ss? sb sO? sO? sO? sO? sb si sI sO? sI}", "name", *node->name ? node->name : NULL, "self",
        is_own, "address", json_object_get(card, "address"), "port", json_object_get(card, "port"),
        "version", json_object_get(about, "version"), "config", json_object_get(about, "config"),
        "reachable", is_own || (peer && peer->is_linked), "shards", node->held, "games", count,
        "loaded", json_object_get(about, "loaded"), "connections",
        (json_int_t)(is_own ? cluster->handler.load(cluster->handler.context).connections
                            : th_get_integer(about, "connections")));
}

json_t *th_cluster_describe(const th_cluster *cluster, const int64_t games[TH_SHARDS])
{
    const GArray *nodes = cluster->last->nodes;
    json_t *list = json_array();

    for (guint i = 0; i < nodes->len; i++) {
        size_t place = 0;
        while (place < json_array_size(list) &&
               g_strcmp0(th_get_text(json_array_get(list, place), "name"),
                         th_node_at(nodes, i)->name) < 0)
            place++;
        json_array_insert_new(list, place, describe(cluster, th_node_at(nodes, i), games));
    }
    return list;
}

void th_cluster_write_metrics(const th_cluster *cluster, GString *out)
{
    int held = 0;
    int unreachable = 0;
    int links = 0;
    int differing = 0;

    for (int shard = 0; shard < TH_SHARDS; shard++) {
        held += th_runtime_holds(cluster->runtime, shard);
        unreachable += !th_cluster_holder(cluster, shard);
    }
    for (guint i = 0; i < cluster->peers->len; i++) {
        links += ((const th_peer *)cluster->peers->pdata[i])->is_linked;
        differing += ((const th_peer *)cluster->peers->pdata[i])->config_differs;
    }
    th_metric(out, "nodes", "gauge", "Nodes that have a lease.", cluster->last->nodes->len);
    th_metric(out, "node_links", "gauge", "Other nodes that this one has a link to.", links);
    th_metric(out, "differing_configs", "gauge",
              "Other nodes whose config differs from this one's.", differing);
    th_metric(out, "shards_held", "gauge", "Shards that this node holds.", held);
    th_metric(out, "shards_unreachable", "gauge",
              "Shards that neither this node nor a linked one holds.", unreachable);
    th_metric(out, "leases_lost_total", "counter",
              "Times that this node has lost its lease or the database.", cluster->lost_leases);
    th_metric(out, "evictions_total", "counter", "Expired leases that this node has ended.",
              cluster->evictions);
    th_metric_histogram(out, "database_delay_seconds", "The time of a trip to the database.",
                        &cluster->trips);
}
