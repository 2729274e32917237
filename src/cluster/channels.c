/* A session's channels to other nodes, and what comes back on them. */
#include "base/json.h"
#include "cluster/remote.h"

#include <string.h>

void th_channel_send(const th_channel *channel, int kind, const GString *text)
{
    th_cluster_send(
        channel->session->server->cluster, channel->peer,
        (th_frame){kind, channel->number, text ? text->str : NULL, text ? text->len : 0});
}

static th_channel *find_or_add(th_session *session, int64_t peer)
{
    th_remote *remote = session->server->remote;

    for (const GSList *link = session->channels; link; link = link->next) {
        if (((th_channel *)link->data)->peer == peer)
            return link->data;
    }
    th_channel *channel = g_new(th_channel, 1);
    *channel = (th_channel){++remote->last_channel, peer, session};
    g_hash_table_insert(remote->channels, &channel->number, channel);
    session->channels = g_slist_prepend(session->channels, channel);
    return channel;
}

th_channel *th_channel_open(th_session *session, int64_t peer, th_identity *who)
{
    th_channel *channel = find_or_add(session, peer);

    if (channel->who == who)
        return channel;
    g_clear_pointer(&channel->who, th_identity_unref);
    channel->who = g_rc_box_acquire(who);

    g_autoptr(GString) text = g_string_new(NULL);
    json_auto_t *identity =
        json_pack("{sI ss? ss? sb sb}", "player", (json_int_t)who->player, "name", who->name,
                  "address", who->address, "admin", who->admin, "moderator", who->moderator);
    th_json_append(text, identity);
    th_channel_send(channel, TH_FRAME_IDENTITY, text);
    return channel;
}

static void free_channel(th_channel *channel)
{
    th_session *session = channel->session;

    session->channels = g_slist_remove(session->channels, channel);
    g_hash_table_remove(session->server->remote->channels, &channel->number);
    th_identity_unref(channel->who);
    g_free(channel);
}

/* A call that is under way on one is still answered. */
void th_channels_close(th_session *session)
{
    while (session->channels) {
        th_channel_send(session->channels->data, TH_FRAME_CLOSE, NULL);
        free_channel(session->channels->data);
    }
}

void th_channels_lose(th_server *server, int64_t peer)
{
    g_autoptr(GList) channels = g_hash_table_get_values(server->remote->channels);

    for (const GList *link = channels; link; link = link->next) {
        if (((th_channel *)link->data)->peer == peer) {
            th_follows_lose(link->data);
            free_channel(link->data);
        }
    }
}

/* An answer can close the channel, so it is looked for anew for each line. */
static bool take_line(th_server *server, int64_t peer, int64_t number, const char *line,
                      size_t length)
{
    if (*line == TH_MARK_ANSWER)
        return th_forward_take_answer(server, peer, line, length);

    th_channel *channel = g_hash_table_lookup(server->remote->channels, &number);
    if (!channel || channel->peer != peer)
        return true;
    if (*line != '{')
        return th_follows_take_mark(channel, line);
    th_session_tell(&channel->session->subscriber, line, length, NULL);
    return true;
}

bool th_channels_receive(th_server *server, int64_t peer, th_frame frame)
{
    for (const char *line = frame.bytes, *end = line + frame.length; line < end;) {
        const char *last = memchr(line, '\n', (size_t)(end - line));
        if (!last || !take_line(server, peer, frame.channel, line, (size_t)(last + 1 - line)))
            return false;
        line = last + 1;
    }
    return true;
}
