/* Who a session is. */
#include "base/address.h"
#include "protocol/notifications.h"
#include "session/state.h"

#include <string.h>

th_identity *th_identity_new(const th_player *player, const char *token, const char *address)
{
    th_identity *who = g_rc_box_new0(th_identity);

    if (player)
        *who = (th_identity){player->id, g_strdup(player->name), g_strdup(token),
                             .admin = player->admin, .moderator = player->moderator};
    who->address = g_strdup(address);
    th_marker_write(who->player, who->marker);
    return who;
}

static void clear_identity(void *data)
{
    th_identity *who = data;

    g_free(who->name);
    g_free(who->token);
    g_free(who->address);
}

void th_identity_unref(th_identity *who)
{
    g_rc_box_release_full(who, clear_identity);
}

int th_session_count_following(const th_session *session)
{
    return th_subscriber_count(&session->subscriber) +
           (session->follows ? (int)g_hash_table_size(session->follows) : 0);
}

void th_session_unfollow_all(th_session *session)
{
    th_subscriber_clear(&session->subscriber);
    if (session->server->router)
        session->server->router->unfollow_all(session);
}

void th_session_leave_share(th_session *session)
{
    th_share *share = g_steal_pointer(&session->share);

    th_dequeue(&share->sessions, &session->in_share);
    th_dequeue(&share->waiting, &session->in_waiting);
    share->unread -= session->unread;
    session->unread = 0;
    th_share_unref(share);
}

void th_session_become(th_session *session, th_identity *who)
{
    th_server *server = session->server;
    th_identity *before = session->who;
    int64_t now_ms = th_runtime_now(server->runtime).steady_ms;

    /* The admin socket follows games as nobody. */
    if (!who->player || who->player != before->player)
        th_session_unfollow_all(session);
    if (!session->share || who->player != before->player) {
        if (session->share)
            th_session_leave_share(session);
        session->share = th_shares_get(server->shares, who->player, who->address, now_ms);
        th_enqueue(&session->share->sessions, &session->in_share, session);
        th_session_wake(session);
    }
    session->who = who;
    th_identity_unref(before);
    th_session_update_presence(session);
    th_dequeue(&server->unauthenticated, &session->in_unauthenticated);
    if (!who->player && who->address) {
        session->unauthenticated_since_ms = now_ms;
        th_enqueue(&server->unauthenticated, &session->in_unauthenticated, session);
    }
}

void th_session_sign_in(th_session *session, const th_player *player, const char *token)
{
    th_session_become(session, th_identity_new(player, token, session->who->address));
}

static void sign_out(th_session *session, th_ended_by why)
{
    static const char *const notices[] = {TH_AUTH_ENDED("logout"), TH_AUTH_ENDED("password"),
                                          TH_AUTH_ENDED("ban"), TH_AUTH_ENDED("deleted")};

    th_session_sign_in(session, NULL, NULL);
    th_session_tell(&session->subscriber, notices[why], strlen(notices[why]), NULL);
}

void th_server_sign_out_network(th_server *server, const char *name)
{
    th_network network;
    struct in6_addr address;

    for (const GList *link = th_network_parse(name, &network) ? server->sessions.head : NULL; link;
         link = link->next) {
        const th_identity *who = ((th_session *)link->data)->who;
        if (who->player && who->address && th_address_parse_group(who->address, &address) &&
            th_network_holds(&network, address))
            sign_out(link->data, TH_ENDED_BY_BAN);
    }
}

void th_server_sign_out(th_server *server, int64_t player, const char *token, th_ended_by why)
{
    th_share *share = th_shares_get(server->shares, player, NULL, th_server_steady_ms(server));

    for (const GList *link = share->sessions.head; link;) {
        th_session *session = link->data;
        link = link->next;
        if (session->relay ||
            (g_strcmp0(session->who->token, token) == 0) != (why == TH_ENDED_BY_LOGOUT))
            continue;
        sign_out(session, why);
    }
    th_share_unref(share);
}

void th_server_refresh_player(th_server *server, const th_player *player)
{
    th_share *share = th_shares_get(server->shares, player->id, NULL, th_server_steady_ms(server));

    for (const GList *link = share->sessions.head; link; link = link->next)
        th_session_sign_in(link->data, player, ((th_session *)link->data)->who->token);
    th_share_unref(share);
}
