/* Who is connected; and notifications for a player rather than for a game's followers. */
#include "protocol/notifications.h"
#include "session/state.h"

bool th_server_is_online(const th_server *server, int64_t player)
{
    return g_hash_table_contains(server->online, &player) ||
           (server->router && server->router->is_online(server, player));
}

static void count(th_server *server, int64_t player, int change)
{
    int before = GPOINTER_TO_INT(g_hash_table_lookup(server->online, &player));

    if (before + change > 0)
        g_hash_table_insert(server->online, g_memdup2(&player, sizeof player),
                            GINT_TO_POINTER(before + change));
    else
        g_hash_table_remove(server->online, &player);
    if (server->router && (before == 0 || before + change == 0))
        server->router->set_online(server, player, before == 0);
    if (!th_server_is_online(server, player))
        th_matchmaker_lose(server->matchmaker, player);
}

void th_session_update_presence(th_session *session)
{
    int64_t before = session->present_as;
    const GString *notice = session->server->stop_notice;

    session->present_as =
        session->proxy || session->one_shot || session->detached ? 0 : session->who->player;
    if (before && before != session->present_as)
        count(session->server, before, -1);
    if (session->present_as && before != session->present_as)
        count(session->server, session->present_as, 1);
    if (session->present_as && !before && notice)
        th_session_tell(&session->subscriber, notice->str, notice->len, NULL);
}

void th_presence_tell(th_server *server, int64_t player, const char *line, size_t length)
{
    th_share *share =
        player ? th_shares_get(server->shares, player, NULL, th_server_steady_ms(server)) : NULL;

    for (const GList *link = share ? share->sessions.head : server->sessions.head; link;
         link = link->next) {
        th_session *session = link->data;
        if (session->present_as)
            th_session_tell(&session->subscriber, line, length, NULL);
    }
    g_clear_pointer(&share, th_share_unref);
}

void th_server_tell(th_server *server, int64_t player, const char *method, json_t *params)
{
    g_autoptr(GString) line = g_string_new(NULL);

    th_write_notification(line, method, params);
    th_presence_tell(server, player, line->str, line->len);
    if (server->router)
        server->router->tell(server, player, method, line);
}

void th_server_give_notice(th_server *server, int64_t ms)
{
    GString *line = server->stop_notice = g_string_new(NULL);

    th_write_notification(line, "server.notice",
                          json_pack("{ss sI}", "text",
                                    "The server is about to stop. Your games are kept.", "stops_at",
                                    (json_int_t)th_runtime_now(server->runtime).wall_ms + ms));
    th_presence_tell(server, 0, line->str, line->len);
}
