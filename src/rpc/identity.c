/* Who a session is and which games it follows. A failed commit undoes both. */
#include "rpc/internal.h"

#define NOT_FOLLOWING (-1)

typedef struct {
    int64_t key;
    int64_t player; /* as it was before: a player, 0 for a spectator, or NOT_FOLLOWING */
} undo_step;

static void clear_identity(th_identity *who)
{
    g_free(who->name);
    g_free(who->token);
    *who = (th_identity){0};
}

th_subscription *th_session_following(const th_session *session, int64_t key)
{
    return g_tree_lookup(session->following, &key);
}

static th_subscription *set_following(th_session *session, int64_t key, int64_t player)
{
    th_subscription *subscription = th_session_following(session, key);

    if (subscription && player == NOT_FOLLOWING) {
        g_tree_remove(session->following, &key);
        g_clear_pointer(&subscription, th_subscription_end);
    } else if (subscription) {
        th_subscription_set_player(subscription, player);
    } else if (player != NOT_FOLLOWING) {
        subscription =
            th_subscribe(session->server->host, key,
                         (th_subscriber){th_session_notes, th_session_share, session}, player);
        g_tree_insert(session->following, g_memdup2(&key, sizeof key), subscription);
    }
    return subscription;
}

th_subscription *th_session_follow(th_session *session, int64_t key, int64_t player)
{
    const th_subscription *before = th_session_following(session, key);
    undo_step step = {key, before ? th_subscription_player(before) : NOT_FOLLOWING};

    if (!session->undo)
        session->undo = g_array_new(FALSE, FALSE, sizeof(undo_step));
    g_array_append_val(session->undo, step);
    th_session_touch(session);
    return set_following(session, key, player);
}

void th_session_unfollow(th_session *session, int64_t key)
{
    th_session_follow(session, key, NOT_FOLLOWING);
}

static void note_stranger(th_session *session)
{
    th_server *server = session->server;

    th_dequeue(&server->strangers, &session->in_strangers);
    if (!session->who.player && session->address) {
        session->stranger_since_ms = th_host_now(server->host).steady_ms;
        th_enqueue(&server->strangers, &session->in_strangers, session);
    }
}

void th_session_sign_in(th_session *session, const th_player *player, const char *token)
{
    th_identity who = {0};

    if (player)
        who = (th_identity){player->id, g_strdup(player->name), g_strdup(token), player->admin};
    /* The admin socket follows games as nobody. */
    if (!player || who.player != session->who.player) {
        for (GTreeNode *first; (first = g_tree_node_first(session->following));)
            th_session_unfollow(session, *(int64_t *)g_tree_node_key(first));
    }
    if (session->who_changed)
        clear_identity(&session->who);
    else
        session->who_before = session->who;
    session->who = who;
    session->who_changed = true;
    th_session_touch(session);
    note_stranger(session);
}

void th_session_settle_identity(th_session *session, bool committed)
{
    for (guint i = session->undo && !committed ? session->undo->len : 0; i-- > 0;) {
        undo_step step = g_array_index(session->undo, undo_step, i);
        set_following(session, step.key, step.player);
    }
    g_clear_pointer(&session->undo, g_array_unref);
    if (session->who_changed && !committed) {
        clear_identity(&session->who);
        session->who = session->who_before;
        note_stranger(session);
    } else if (session->who_changed) {
        clear_identity(&session->who_before);
    }
    session->who_changed = false;
}

static void sign_out_where(th_server *server, int64_t player, const char *token, bool on_token)
{
    for (GList *link = server->sessions.head; link; link = link->next) {
        th_session *session = link->data;
        if (session->who.player == player &&
            (g_strcmp0(session->who.token, token) == 0) == on_token) {
            th_session_sign_in(session, NULL, NULL);
            g_string_append(th_session_notes(session),
                            "{\"jsonrpc\":\"2.0\",\"method\":\"auth.ended\",\"params\":{}}\n");
        }
    }
}

void th_server_end_token(th_server *server, int64_t player, const char *token)
{
    th_store_end_token(server->world.store, token);
    sign_out_where(server, player, token, true);
}

void th_server_end_other_tokens(th_server *server, int64_t player, const char *token)
{
    th_store_end_tokens(server->world.store, player, token);
    sign_out_where(server, player, token, false);
}

void th_server_sign_out(th_server *server, int64_t player)
{
    sign_out_where(server, player, NULL, false);
}
