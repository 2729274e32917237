/* The games that a session follows on other nodes, and the way back to one that has moved. */
#include "cluster/remote.h"
#include "protocol/notifications.h"

typedef struct {
    th_follow follow;
    th_session *session; /* NULL once it has ended, while it is rejoining on this node */
    enum { ORPHANED, REJOINING_HERE, REJOINING_THERE, THERE } state;
    int64_t peer; /* in the last two */
    GList in_orphans;
} followed;

typedef struct {
    th_step step;
    th_follow follow;
    th_rejoin_done *done;
    void *context;
} rejoining;

static bool rejoin(th_step *step, th_batch *batch)
{
    th_instance_rejoin(batch->instance, step, &((rejoining *)step)->follow);
    return true;
}

static void on_rejoined(th_step *step)
{
    g_autofree rejoining *r = (rejoining *)step;
    bool is_gone = !step->ok && step->error.reason == TH_NOT_FOUND;
    g_autoptr(GString) gone = is_gone ? g_string_new(NULL) : NULL;

    if (gone)
        th_notification_end(th_notification_begin(gone, "game.deleted", r->follow.told.id));
    r->done(r->context, &r->follow, step->ok || is_gone, gone);
}

void th_session_rejoin(th_session *session, const th_follow *follow, th_rejoin_done *done,
                       void *context)
{
    rejoining *r = g_new(rejoining, 1);

    *r = (rejoining){{rejoin, .done = on_rejoined, .key = follow->key,
                      .subscriber = &session->subscriber, .may_subscribe = true,
                      .waits_for_disk = true},
                     *follow,
                     done,
                     context};
    th_runtime_submit(session->server->runtime, &r->step);
}

static followed *find(const th_session *session, int64_t key)
{
    return session->follows ? g_hash_table_lookup(session->follows, &key) : NULL;
}

static void end(void *data)
{
    followed *f = data;

    th_dequeue(&f->session->server->remote->orphans, &f->in_orphans);
    f->session = NULL;
    if (f->state != REJOINING_HERE)
        g_free(f);
}

static followed *put(th_session *session, const th_follow *follow)
{
    followed *f = g_new(followed, 1);

    *f = (followed){*follow, session};
    if (!session->follows)
        session->follows = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, end);
    g_hash_table_replace(session->follows, &f->follow.key, f);
    th_forward_learn(session->server, follow->told.id, follow->key);
    return f;
}

static void remove_followed(const followed *f)
{
    th_forward_wake(f->session);
    g_hash_table_remove(f->session->follows, &(int64_t){f->follow.key});
}

static void make_orphan(followed *f)
{
    f->state = ORPHANED;
    f->peer = 0;
    th_enqueue(&f->session->server->remote->orphans, &f->in_orphans, f);
}

void th_follows_orphan(th_subscriber *subscriber, const th_follow *follow)
{
    make_orphan(put((th_session *)subscriber, follow));
}

bool th_follows_take_mark(th_channel *channel, const char *line)
{
    th_session *session = channel->session;
    th_follow marked;

    if (!th_mark_read(line, &marked))
        return false;

    followed *f = *line == TH_MARK_FOLLOWS ? put(session, &marked) : find(session, marked.key);
    if (!f)
        return true;

    bool is_from_holder = f->peer == channel->peer;
    if (*line == TH_MARK_FOLLOWS) {
        f->state = THERE;
        f->peer = channel->peer;
        th_forward_wake(session);
    } else if (*line == TH_MARK_ENDS && (is_from_holder || f->state == ORPHANED)) {
        remove_followed(f);
    } else if (!is_from_holder) {
        return true;
    } else if (*line == TH_MARK_MOVES) {
        f->follow.told = marked.told;
    } else {
        f->follow = marked;
        make_orphan(f);
        th_cluster_refresh(session->server->cluster, false);
    }
    return true;
}

static void orphan_if_on(void *key G_GNUC_UNUSED, void *f, void *peer)
{
    if (((followed *)f)->peer == *(int64_t *)peer)
        make_orphan(f);
}

void th_follows_lose(const th_channel *channel)
{
    if (channel->session->follows)
        g_hash_table_foreach(channel->session->follows, orphan_if_on, &(int64_t){channel->peer});
}

void th_follows_clear(th_session *session)
{
    g_clear_pointer(&session->follows, g_hash_table_unref);
}

static void on_rejoined_here(void *context, const th_follow *follow G_GNUC_UNUSED, bool is_over,
                             const GString *gone)
{
    followed *f = context;

    if (!f->session) {
        g_free(f);
        return;
    }
    make_orphan(f);
    if (gone)
        th_session_tell(&f->session->subscriber, gone->str, gone->len, NULL);
    if (is_over)
        remove_followed(f);
}

static void place(followed *f, int64_t holder)
{
    th_session *session = f->session;
    g_autoptr(GString) mark = g_string_new(NULL);

    th_dequeue(&session->server->remote->orphans, &f->in_orphans);
    if (holder == th_cluster_process(session->server->cluster)) {
        f->state = REJOINING_HERE;
        th_session_rejoin(session, &f->follow, on_rejoined_here, f);
        return;
    }
    f->state = REJOINING_THERE;
    f->peer = holder;
    th_mark_write(mark, TH_MARK_ORPHANED, &f->follow);
    th_channel_send(th_channel_open(session, holder, session->who), TH_FRAME_REJOIN, mark);
}

/* That call may change or end the subscription, and a rejoin behind it would undo that. */
static bool has_call_under_way(const followed *f)
{
    const th_call *call = th_queue_first(&f->session->calls);

    return call && call->forwarding.peer && call->forwarding.key == f->follow.key;
}

void th_follows_take_answer(const th_call *call)
{
    const followed *f = find(call->session, call->forwarding.key);

    if (f && f->state == ORPHANED)
        th_cluster_refresh(call->server->cluster, false);
}

void th_follows_place(th_server *server)
{
    for (GList *link = server->remote->orphans.head; link && !server->remote->is_closed;) {
        followed *f = link->data;
        int64_t holder = th_cluster_holder(server->cluster, th_shard_of(f->follow.key));
        link = link->next;
        if (holder && !has_call_under_way(f))
            place(f, holder);
    }
}

bool th_follows_is_at(const th_session *session, int64_t key, int64_t holder)
{
    const followed *f = find(session, key);

    if (f)
        return f->state == THERE && f->peer == holder;
    return holder == th_cluster_process(session->server->cluster) ||
           !th_subscriber_follows(&session->subscriber, key);
}
