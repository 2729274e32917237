/* The peers, and the frames on the links to them. */
#include "base/buffer.h"
#include "cluster/internal.h"

#include <string.h>

/* A frame may have a whole save. */
#define MAX_FRAME_BYTES (UINT32_C(1) << 29)

/* The channel of a ping is the last notice that its sender has acted on. */
enum { PING, REFRESH };

/* Each member has its highest byte first. */
typedef struct {
    uint32_t length, kind;
    int64_t channel;
} header;

th_peer *th_links_find(const th_cluster *cluster, int64_t process)
{
    for (guint i = 0; i < cluster->peers->len; i++) {
        if (((th_peer *)cluster->peers->pdata[i])->process == process)
            return cluster->peers->pdata[i];
    }
    return NULL;
}

static void put_frame(th_peer *peer, th_frame frame)
{
    header h = {g_htonl((uint32_t)frame.length), g_htonl((uint32_t)frame.kind),
                GINT64_TO_BE(frame.channel)};

    if (peer && peer->is_linked)
        th_put_bytes(th_put_bytes(peer->output, (const char *)&h, sizeof h),
                     frame.bytes ? frame.bytes : "", frame.length);
}

void th_cluster_send(th_cluster *cluster, int64_t peer, th_frame frame)
{
    put_frame(th_links_find(cluster, peer), frame);
}

void th_cluster_send_to_all(th_cluster *cluster, th_frame frame)
{
    for (guint i = 0; i < cluster->peers->len; i++)
        put_frame(cluster->peers->pdata[i], frame);
}

void th_links_ping(th_cluster *cluster)
{
    th_cluster_send_to_all(cluster, (th_frame){PING, cluster->last->last_notice});
}

void th_links_ask_to_refresh(th_cluster *cluster)
{
    th_cluster_send_to_all(cluster, (th_frame){REFRESH});
}

void th_links_flush(th_cluster *cluster)
{
    for (guint i = 0; i < cluster->peers->len; i++) {
        th_peer *peer = cluster->peers->pdata[i];
        if (peer->output->len == 0)
            continue;
        cluster->transport.send(cluster->transport.context, peer->process, peer->output->str,
                                peer->output->len);
        peer->output = th_string_recycle(peer->output);
    }
}

static void end_link(th_cluster *cluster, th_peer *peer)
{
    if (!peer || !peer->is_linked)
        return;
    peer->is_linked = false;
    peer->heard_ms = th_cluster_now_ms(cluster);
    peer->input = th_string_recycle(peer->input);
    peer->output = th_string_recycle(peer->output);
    cluster->handler.unlinked(cluster->handler.context, peer->process);
    th_cluster_refresh(cluster, false);
}

static void drop_link(th_cluster *cluster, th_peer *peer)
{
    if (peer->is_linked)
        cluster->transport.drop(cluster->transport.context, peer->process);
    end_link(cluster, peer);
}

void th_cluster_unlinked(th_cluster *cluster, int64_t peer)
{
    end_link(cluster, th_links_find(cluster, peer));
}

void th_cluster_linked(th_cluster *cluster, int64_t process)
{
    th_peer *peer = th_links_find(cluster, process);

    if (!peer)
        return;
    end_link(cluster, peer);
    if (peer->is_missed)
        th_log(&cluster->environment.log, TH_INFO, "has a link to the node %s again", peer->name);
    peer->is_linked = cluster->has_had_link = true;
    peer->is_missed = false;
    peer->heard_ms = peer->linked_ms = th_cluster_now_ms(cluster);
    th_links_ping(cluster);
    cluster->handler.linked(cluster->handler.context, process);
    th_cluster_refresh(cluster, false);
}

static bool take_frame(th_cluster *cluster, th_peer *peer, th_frame frame)
{
    if (frame.kind >= TH_FIRST_FRAME_KIND)
        return cluster->handler.frame(cluster->handler.context, peer->process, frame);
    if (frame.kind == PING)
        peer->last_notice = frame.channel;
    else if (frame.kind == REFRESH)
        th_cluster_refresh(cluster, false);
    return true;
}

/* False if one of them is not understood. */
static bool take_frames(th_cluster *cluster, th_peer *peer)
{
    GString *input = peer->input;
    size_t taken = 0;

    for (header h; input->len - taken >= sizeof h;) {
        memcpy(&h, input->str + taken, sizeof h);

        size_t length = g_ntohl(h.length);
        char *bytes = input->str + taken + sizeof h;
        if (length > MAX_FRAME_BYTES)
            return false;
        if (input->len - taken - sizeof h < length)
            break;
        char next = bytes[length];
        bytes[length] = '\0';
        if (!take_frame(cluster, peer,
                        (th_frame){(int)g_ntohl(h.kind), GINT64_FROM_BE(h.channel), bytes, length}))
            return false;
        bytes[length] = next;
        taken += sizeof h + length;
    }
    if (taken == input->len)
        peer->input = th_string_recycle(input);
    else if (taken > 0)
        g_string_erase(input, 0, (gssize)taken);
    return true;
}

void th_cluster_receive(th_cluster *cluster, int64_t process, const char *bytes, size_t length)
{
    th_peer *peer = th_links_find(cluster, process);

    if (!peer || !peer->is_linked)
        return;
    peer->heard_ms = th_cluster_now_ms(cluster);
    th_put_bytes(peer->input, bytes, length);
    if (take_frames(cluster, peer))
        return;
    th_log(&cluster->environment.log, TH_ERROR,
           "the node %s sent something that this one does not understand", peer->name);
    drop_link(cluster, peer);
}

void th_links_tick(th_cluster *cluster)
{
    int64_t now_ms = th_cluster_now_ms(cluster);

    for (guint i = 0; i < cluster->peers->len; i++) {
        th_peer *peer = cluster->peers->pdata[i];
        if (now_ms - peer->heard_ms < cluster->lease_ms / 2 || peer->is_missed)
            continue;
        th_log(&cluster->environment.log, TH_WARNING,
               peer->is_linked ? "the node %s has fallen silent"
                               : "has no link to the node %s; if that is running, check both "
                                 "nodes' cluster.address, and any firewall",
               peer->name);
        peer->is_missed = true;
        drop_link(cluster, peer);
    }
    th_links_ping(cluster);
}

static void remove_peer(th_cluster *cluster, guint index)
{
    drop_link(cluster, cluster->peers->pdata[index]);

    g_autofree th_peer *peer = g_ptr_array_steal_index(cluster->peers, index);
    g_string_free(peer->input, TRUE);
    g_string_free(peer->output, TRUE);
    g_free(peer->name);
}

void th_links_close(th_cluster *cluster)
{
    while (cluster->peers->len > 0)
        remove_peer(cluster, 0);
}

static bool has_process(const GArray *nodes, int64_t process)
{
    for (guint i = 0; i < nodes->len; i++) {
        if (th_node_at(nodes, i)->process == process)
            return true;
    }
    return false;
}

static th_peer *add_peer(th_cluster *cluster, const th_node *node)
{
    th_peer *peer = g_new(th_peer, 1);

    *peer = (th_peer){node->process, g_strdup(node->name), .heard_ms = th_cluster_now_ms(cluster),
                      .input = g_string_new(NULL), .output = g_string_new(NULL)};
    g_ptr_array_add(cluster->peers, peer);
    th_log(&cluster->environment.log, TH_INFO, "the node %s is in the cluster", peer->name);
    return peer;
}

void th_links_update(th_cluster *cluster)
{
    const th_poll *r = cluster->last;
    json_auto_t *cards = json_array();

    if (!cluster->transport.set_peers)
        return;
    for (guint i = cluster->peers->len; i-- > 0;) {
        const th_peer *peer = cluster->peers->pdata[i];
        if (has_process(r->nodes, peer->process))
            continue;
        th_log(&cluster->environment.log, TH_INFO, "the node %s has left the cluster", peer->name);
        remove_peer(cluster, i);
    }
    for (guint i = 0; i < r->nodes->len; i++) {
        const th_node *node = th_node_at(r->nodes, i);
        th_peer *peer = th_links_find(cluster, node->process);
        if (node->process == cluster->process)
            continue;
        peer = peer ? peer : add_peer(cluster, node);
        peer->renewed_ms = node->renewed_ms + r->skew_ms - r->offset_us / 1000;
        th_cluster_compare(cluster, peer, node);
        json_array_append_new(cards, json_pack("{sI sO?}", "process", (json_int_t)node->process,
                                               "card", json_object_get(node->about, "card")));
    }
    cluster->transport.set_peers(cluster->transport.context, cards);
}

int64_t th_cluster_holder(const th_cluster *cluster, int shard)
{
    if (th_runtime_holds(cluster->runtime, shard))
        return cluster->process;

    const th_peer *peer = th_links_find(cluster, cluster->holders[shard]);
    return peer && peer->is_linked ? peer->process : 0;
}

bool th_cluster_has_seen(const th_cluster *cluster, int64_t notice)
{
    for (guint i = 0; i < cluster->peers->len; i++) {
        const th_peer *peer = cluster->peers->pdata[i];
        if (peer->is_linked && peer->last_notice < notice)
            return false;
    }
    return true;
}

bool th_cluster_is_whole(const th_cluster *cluster)
{
    for (guint i = 0; i < cluster->peers->len; i++) {
        const th_peer *peer = cluster->peers->pdata[i];
        if (!peer->is_linked || th_cluster_now_ms(cluster) - peer->linked_ms < TH_SECOND_MS)
            return false;
    }
    return true;
}
