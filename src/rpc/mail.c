/* An account's address, what it wants to hear of, and the codes that mail carries. */
#include "store/mail.h"

#include "base/secret.h"
#include "base/text.h"
#include "rpc/session.h"
#include "runtime/shards.h"

#define CODE_BYTES 24
#define CONFIRM_WITHIN_MS TH_DAY_MS
#define RESET_WITHIN_MS TH_HOUR_MS

/* Each counts for whoever asks, so that nobody can use up what an address's owner needs. */
static const th_rate confirmations_by_player = {5, TH_DAY_MS};
static const th_rate confirmations_by_client_at_mailbox = {5, TH_DAY_MS};
static const th_rate resets_by_client = {20, TH_HOUR_MS};
static const th_rate resets_by_client_of_name = {3, TH_DAY_MS};

/* All clients share this. It refills within a link's life, so whoever it refuses has a link that
 * still works. */
static const th_rate resets_of_name = {3, 3 * RESET_WITHIN_MS};

static const char *const news_names[] = {"turn", "deadline", "lapse", "invitation", "result", NULL};

static bool has_mail(th_call *call)
{
    return call->config->mail.relay ||
           th_call_fail(call, TH_FORBIDDEN, "This server sends no mail; ask its admin.");
}

static const char *client_of(const th_call *call)
{
    return call->who->address ? call->who->address : "";
}

static void send_code(th_call *call, int64_t player, th_mail_kind kind, const char *address)
{
    g_autofree char *code = th_secret_new(CODE_BYTES);
    g_autofree char *hash = th_secret_hash(code);
    th_mail mail = {0, player, kind, address, call->now.wall_ms, code};

    th_db_put_code(call->db, hash, &mail,
                   call->now.wall_ms +
                       (kind == TH_MAIL_RESET ? RESET_WITHIN_MS : CONFIRM_WITHIN_MS));
    th_db_put_mail(call->db, &mail);
}

static bool wake_mailer(th_call *call)
{
    th_runtime_check_outbox(call->server->runtime);
    return true;
}

static char *given_address(const th_call *call)
{
    const char *address = th_get_text(call->params, "address");

    return address ? g_strstrip(g_strdup(address)) : NULL;
}

static bool remove_address(th_call *call)
{
    g_clear_pointer(&call->player.email, g_free);
    g_clear_pointer(&call->player.unsubscribe, g_free);
    th_db_put_player(call->db, &call->player);
    th_db_end_codes(call->db, call->player.id, TH_MAIL_CONFIRMATION);
    th_db_end_codes(call->db, call->player.id, TH_MAIL_RESET);
    return true;
}

static bool ask_to_confirm(th_call *call)
{
    g_autofree char *address = given_address(call);
    g_autofree char *mailbox = th_mailbox_of(address);
    th_allowance allowances[] = {
        th_confirmation_allowance(call->player.id, address),
        th_allowance_for(confirmations_by_player, "confirm for %" G_GINT64_FORMAT, call->player.id),
        th_allowance_for(confirmations_by_client_at_mailbox, "confirm from %s at %s",
                         client_of(call), mailbox)};
    int64_t wait_ms =
        th_db_take_allowances(call->db, allowances, G_N_ELEMENTS(allowances), call->now.wall_ms);

    if (wait_ms > 0)
        return th_call_fail_for_now(call, wait_ms, "requests to confirm an address", NULL);
    send_code(call, call->player.id, TH_MAIL_CONFIRMATION, address);
    return th_call_then(call, TH_ON_LOOP, wake_mailer);
}

static bool set_address(th_call *call)
{
    g_autofree char *address = given_address(call);

    if (address && !has_mail(call))
        return false;
    if (address && !th_is_email(address))
        return th_fail_parameter(&call->step.error, "address",
                                 "must be as in ann@example.org, in ASCII.");
    return th_call_read_caller(call) &&
           th_call_prove_password(call, address ? ask_to_confirm : remove_address);
}

/* Fills the call's player, and its text with the address that the code was sent to. */
static bool find_code(th_call *call, th_mail_kind kind)
{
    g_autofree char *hash = th_secret_hash(th_get_text(call->params, "code"));
    th_db *db = th_call_begin_read(call);

    th_player_clear(&call->player);
    g_clear_pointer(&call->text, g_free);

    bool found = th_db_player_by_id(
        db, th_db_find_code(db, hash, kind, call->now.wall_ms, &call->text), &call->player);
    return (th_call_end_read(call, db) && found) ||
           th_call_fail(call, TH_NOT_FOUND,
                        "That link has been used or has run out; ask for another.");
}

static bool reply_player(th_call *call)
{
    return th_reply(call, json_pack("{ss}", "player", call->player.name));
}

static bool confirm(th_call *call)
{
    th_player *player = &call->player;

    if (!find_code(call, TH_MAIL_CONFIRMATION))
        return false;
    th_db_refill_allowance(call->db, th_confirmation_allowance(player->id, call->text));
    player->mail_kinds = player->email ? player->mail_kinds : (1 << TH_NEWS_KINDS) - 1;
    remove_address(call);
    player->email = g_strdup(call->text);
    player->unsubscribe = th_secret_new(CODE_BYTES);
    th_db_put_player(call->db, player);
    return reply_player(call);
}

json_t *th_describe_mail(const th_player *player)
{
    json_t *wanted = json_object();

    for (int kind = 0; kind < TH_NEWS_KINDS; kind++)
        json_object_set_new(wanted, news_names[kind], json_boolean(player->mail_kinds >> kind & 1));
    return wanted;
}

static bool choose(th_call *call)
{
    if (!th_call_read_caller(call))
        return false;
    if (!call->player.email)
        return th_call_fail(call, TH_CONFLICT, "Add an address and confirm it first.");
    for (int kind = 0; kind < TH_NEWS_KINDS; kind++) {
        const json_t *given = json_object_get(call->params, news_names[kind]);
        if (given)
            call->player.mail_kinds = (call->player.mail_kinds & ~(1 << kind)) | json_is_true(given)
                                                                                     << kind;
    }
    th_db_put_player(call->db, &call->player);
    return th_reply(call, th_describe_mail(&call->player));
}

static bool unsubscribe(th_call *call)
{
    th_player_clear(&call->player);
    if (!th_db_player_by_unsubscribe(call->db, th_get_text(call->params, "code"), &call->player))
        return th_call_fail(call, TH_NOT_FOUND,
                            "That link is for an address that no account has any more.");
    call->player.mail_kinds = 0;
    th_db_put_player(call->db, &call->player);
    return true;
}

static void list_player(const th_player *player, void *players)
{
    g_array_append_val(players, player->id);
}

/* The limits go by what was typed, so the answer is the same whether or not there is such an
 * account. */
static bool send_reset(th_call *call)
{
    g_autofree char *given = g_strstrip(g_strdup(th_get_text(call->params, "name")));
    g_autoptr(GArray) players = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autofree char *key = th_name_key(given);
    th_allowance allowances[] = {
        th_allowance_for(resets_by_client, "reset from %s", client_of(call)),
        th_allowance_for(resets_by_client_of_name, "reset from %s of %s", client_of(call), key),
        th_allowance_for(resets_of_name, "reset of %s", key)};
    int64_t wait_ms =
        th_db_take_allowances(call->db, allowances, G_N_ELEMENTS(allowances), call->now.wall_ms);

    if (wait_ms > 0)
        return th_call_fail_for_now(call, wait_ms, "requests for a new password", NULL);
    if (th_is_email(given))
        th_db_list_players_by_email(call->db, given, list_player, players);
    if (players->len == 0 && th_call_find_typed_player(call, given))
        list_player(&call->player, players);
    for (guint i = 0; i < players->len; i++) {
        g_auto(th_player) player = {0};
        th_db_player_by_id(call->db, g_array_index(players, int64_t, i), &player);
        if (player.email && !player.banned)
            send_code(call, player.id, TH_MAIL_RESET, player.email);
    }
    return th_call_then(call, TH_ON_LOOP, wake_mailer);
}

static bool forgot(th_call *call)
{
    return has_mail(call) && th_call_then(call, TH_IN_COMMIT, send_reset);
}

static bool end_sessions(th_call *call)
{
    th_log(&call->server->log, TH_INFO, "%s chose a new password, by mail", call->player.name);
    th_server_sign_out(call->server, call->player.id, NULL, TH_ENDED_BY_PASSWORD);
    return reply_player(call);
}

static bool store_password(th_call *call)
{
    if (!find_code(call, TH_MAIL_RESET) || !th_call_take_hash(call))
        return false;
    th_db_put_player(call->db, &call->player);
    th_db_end_codes(call->db, call->player.id, TH_MAIL_RESET);
    th_db_end_tokens(call->db, call->player.id, NULL);
    th_call_announce_sign_out(call, call->player.id, NULL, TH_ENDED_BY_PASSWORD);
    return th_call_then(call, TH_ON_LOOP, end_sessions);
}

static bool hash_password(th_call *call)
{
    if (!th_call_may_hash(call))
        return false;
    th_call_hash(call, NULL, NULL, th_get_text(call->params, "password"));
    return th_call_then(call, TH_IN_COMMIT, store_password);
}

static bool reset(th_call *call)
{
    return find_code(call, TH_MAIL_RESET) && th_call_then(call, TH_ON_LOOP, hash_password);
}

#define CODE                                                                                       \
    {                                                                                              \
        "code", .min = 1, .max = 128                                                               \
    }

const th_method th_mail_methods[] = {
    {"account.email", set_address, .place = TH_ON_WORKER,
     .params = {{"password", .max = TH_MAX_PASSWORD},
                {"address", .optional = true, .max = 2 * (int64_t)TH_MAX_EMAIL}},
     .summary = "Asks an address to confirm itself, or removes one's address."},
    {"account.mail", choose, .place = TH_IN_COMMIT,
     .params = {{"turn", TH_P_BOOLEAN, true},
                {"deadline", TH_P_BOOLEAN, true},
                {"lapse", TH_P_BOOLEAN, true},
                {"invitation", TH_P_BOOLEAN, true},
                {"result", TH_P_BOOLEAN, true}},
     .summary = "Chooses what one is mailed about."},
    {"auth.confirm", confirm, TH_ANYBODY, .place = TH_IN_COMMIT, .params = {CODE},
     .summary = "Confirms an address."},
    {"auth.unsubscribe", unsubscribe, TH_ANYBODY, .place = TH_IN_COMMIT, .params = {CODE},
     .summary = "Ends all mail about games."},
    {"auth.forgot", forgot, TH_ANYBODY, .place = TH_ON_LOOP,
     .params = {{"name", .min = 1, .max = TH_MAX_EMAIL}},
     .summary = "Has a link for a new password mailed."},
    {"auth.reset", reset, TH_ANYBODY, .place = TH_ON_WORKER,
     .params = {CODE, TH_NEW_PASSWORD("password")},
     .summary = "Sets a new password by such a link's code."},
    {0},
};
