/* Joins the links between nodes to the cluster. */
#include "daemon/daemon.h"

static void on_linked(void *cluster, int64_t peer)
{
    th_cluster_linked(cluster, peer);
}

static void on_received(void *cluster, int64_t peer, const char *bytes, size_t length)
{
    th_cluster_receive(cluster, peer, bytes, length);
}

static void on_unlinked(void *cluster, int64_t peer)
{
    th_cluster_unlinked(cluster, peer);
}

static void on_newcomer(void *cluster)
{
    th_cluster_refresh(cluster, false);
}

static void set_peers(void *mesh, const json_t *peers)
{
    th_mesh_set_peers(mesh, peers);
}

static void send_bytes(void *mesh, int64_t peer, const char *bytes, size_t length)
{
    th_mesh_send(mesh, peer, bytes, length);
}

static void drop(void *mesh, int64_t peer)
{
    th_mesh_drop(mesh, peer);
}

th_mesh *th_daemon_open_mesh(th_daemon *d, int socket, th_error *error)
{
    th_cluster *cluster = th_server_cluster(d->server);
    th_mesh *mesh = th_mesh_new(
        d->base, socket, d->config->cluster.address, th_cluster_process(cluster),
        (th_mesh_handler){on_linked, on_received, on_unlinked, on_newcomer, cluster}, error);

    if (mesh)
        th_cluster_set_transport(
            cluster, (th_transport){th_mesh_card(mesh), set_peers, send_bytes, drop, mesh});
    return mesh;
}
