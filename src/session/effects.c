#include "session/effects.h"

#include "base/json.h"
#include "runtime/shards.h"
#include "session/state.h"
#include "store/nodes.h"

typedef struct th_effects {
    json_t *lines, *notices, *tells;
    GArray *awaited;
    bool wakes_outbox;
    th_identity *identity;
} th_effects;

static th_effects *effects_of(th_call *call)
{
    if (!call->flow.effects)
        call->flow.effects = g_memdup2(&(th_effects){json_array(), json_array(), json_array(),
                                                     g_array_new(FALSE, FALSE, sizeof(int64_t))},
                                       sizeof(th_effects));
    return call->flow.effects;
}

void th_effects_clear(th_call *call)
{
    g_autofree th_effects *e = g_steal_pointer(&call->flow.effects);

    if (!e)
        return;
    json_decref(e->lines);
    json_decref(e->notices);
    json_decref(e->tells);
    g_array_unref(e->awaited);
    g_clear_pointer(&e->identity, th_identity_unref);
}

void th_call_log(th_call *call, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    json_array_append_new(effects_of(call)->lines, json_vsprintf(format, args));
    va_end(args);
}

void th_call_log_staff(th_call *call, const char *format, ...)
{
    const th_identity *who = call->who;
    va_list args;

    va_start(args, format);
    g_autofree char *deed = g_strdup_vprintf(format, args);
    va_end(args);
    if (who->name)
        th_call_log(call, "the %s %s %s", who->admin || !who->address ? "admin" : "moderator",
                    who->name, deed);
    else
        th_call_log(call, "an admin %s", deed);
}

void th_call_tell(th_call *call, int64_t player, const char *method, json_t *params)
{
    json_array_append_new(
        effects_of(call)->tells,
        json_pack("{sI ss so}", "player", (json_int_t)player, "method", method, "params", params));
}

void th_call_sign_in(th_call *call, const th_player *player, const char *token)
{
    effects_of(call)->identity = th_identity_new(player, token, call->who->address);
}

/* Takes notice. */
static void announce(th_call *call, json_t *notice)
{
    g_autofree char *body = th_json_text(notice);

    if (call->server->router)
        call->flow.notice = th_db_add_notice(call->db, body);
    json_array_append_new(effects_of(call)->notices, notice);
}

void th_call_sign_out(th_call *call, int64_t player, const char *token, th_ended_by why)
{
    announce(call, json_pack("{ss sI ss? si}", "kind", "sign_out", "player", (json_int_t)player,
                             "token", token, "why", why));
}

void th_call_refresh_player(th_call *call, const th_player *player)
{
    announce(call, json_pack("{ss sI ss sb sb}", "kind", "player", "player", (json_int_t)player->id,
                             "name", player->name, "admin", player->admin, "moderator",
                             player->moderator));
}

void th_call_sign_out_network(th_call *call, const char *network)
{
    announce(call, json_pack("{ss ss}", "kind", "address", "network", network));
}

void th_call_announce_push_key(th_call *call)
{
    announce(call, json_pack("{ss}", "kind", "push_key"));
}

void th_call_await_updates(th_call *call, int64_t player)
{
    g_array_append_val(effects_of(call)->awaited, player);
}

void th_call_wake_outbox(th_call *call)
{
    effects_of(call)->wakes_outbox = true;
}

void th_server_take_notice(th_server *server, const json_t *notice)
{
    const char *kind = th_get_text(notice, "kind");
    th_player player = {th_get_integer(notice, "player"), (char *)th_get_text(notice, "name"),
                        .admin = th_get_boolean(notice, "admin"),
                        .moderator = th_get_boolean(notice, "moderator")};
    int64_t why = th_get_integer(notice, "why");

    if (player.id)
        th_names_forget(th_runtime_context(server->runtime)->names, player.id);
    if (g_strcmp0(kind, "sign_out") == 0 && why >= 0 && why <= TH_ENDED_BY_DELETION)
        th_server_sign_out(server, player.id, th_get_text(notice, "token"), (th_ended_by)why);
    else if (g_strcmp0(kind, "push_key") == 0)
        th_runtime_note_push_key(server->runtime);
    else if (g_strcmp0(kind, "player") == 0)
        th_server_refresh_player(server, &player);
    else if (g_strcmp0(kind, "address") == 0 && th_get_text(notice, "network"))
        th_server_sign_out_network(server, th_get_text(notice, "network"));
}

GArray *th_effects_apply(th_call *call)
{
    th_effects *e = call->flow.effects;
    GArray *awaited = g_array_ref(e->awaited);
    size_t index;
    json_t *one;

    th_call_hold_notifications(call);
    json_array_foreach(e->lines, index, one)
        th_log(&call->server->log, TH_INFO, "%s", json_string_value(one));
    if (e->identity)
        th_session_become(call->session, g_steal_pointer(&e->identity));
    json_array_foreach(e->notices, index, one)
        th_server_take_notice(call->server, one);
    json_array_foreach(e->tells, index, one)
        th_server_tell(call->server, th_get_integer(one, "player"), th_get_text(one, "method"),
                       json_incref(json_object_get(one, "params")));
    if (e->wakes_outbox)
        th_runtime_check_outbox(call->server->runtime);
    th_effects_clear(call);
    return awaited;
}
