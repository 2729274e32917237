#include "accounts/email.h"

#include "accounts/players.h"
#include "base/address.h"
#include "base/secret.h"
#include "base/text.h"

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

static void send_code(th_db *db, int64_t player, th_mail_kind kind, const char *address,
                      int64_t now_ms)
{
    g_autofree char *code = th_secret_new(CODE_BYTES);
    g_autofree char *hash = th_secret_hash(code);
    th_mail mail = {0, player, kind, address, now_ms, code};

    th_db_put_code(db, hash, &mail,
                   now_ms + (kind == TH_MAIL_RESET ? RESET_WITHIN_MS : CONFIRM_WITHIN_MS));
    th_db_put_mail(db, &mail);
}

void th_email_remove(th_db *db, th_player *player)
{
    g_clear_pointer(&player->email, g_free);
    g_clear_pointer(&player->unsubscribe, g_free);
    th_db_put_player(db, player);
    th_db_end_codes(db, player->id, TH_MAIL_CONFIRMATION);
    th_db_end_codes(db, player->id, TH_MAIL_RESET);
}

bool th_email_ask_to_confirm(th_db *db, int64_t player, const char *address, const char *client,
                             int64_t now_ms, th_error *error)
{
    g_autofree char *mailbox = th_mailbox_of(address);
    th_allowance allowances[] = {
        th_confirmation_allowance(player, address),
        th_allowance_for(confirmations_by_player, "confirm for %" G_GINT64_FORMAT, player),
        th_allowance_for(confirmations_by_client_at_mailbox, "confirm from %s at %s",
                         client ? client : "", mailbox)};
    int64_t wait_ms = th_db_take_allowances(db, allowances, G_N_ELEMENTS(allowances), now_ms);

    if (wait_ms > 0)
        return th_fail_for_now(error, wait_ms, "requests to confirm an address");
    send_code(db, player, TH_MAIL_CONFIRMATION, address, now_ms);
    return true;
}

/* Returns the address that the code was sent to, for g_free; or NULL. */
static char *find_code(th_db *db, const char *code, th_mail_kind kind, int64_t now_ms,
                       th_player *player, th_error *error)
{
    g_autofree char *hash = th_secret_hash(code);
    g_autofree char *address = NULL;

    if (th_db_player_by_id(db, th_db_find_code(db, hash, kind, now_ms, &address), player))
        return g_steal_pointer(&address);
    th_fail(error, TH_NOT_FOUND, "That link has been used or has run out; ask for another.");
    return NULL;
}

bool th_email_confirm(th_db *db, const char *code, int64_t now_ms, th_player *player,
                      th_error *error)
{
    char *address = find_code(db, code, TH_MAIL_CONFIRMATION, now_ms, player, error);

    if (!address)
        return false;
    th_db_refill_allowance(db, th_confirmation_allowance(player->id, address));
    player->mail_kinds = player->email ? player->mail_kinds : (1 << TH_NEWS_KINDS) - 1;
    th_email_remove(db, player);
    player->email = address;
    player->unsubscribe = th_secret_new(CODE_BYTES);
    th_db_put_player(db, player);
    return true;
}

bool th_email_find_reset(th_db *db, const char *code, int64_t now_ms, th_player *player,
                         th_error *error)
{
    g_autofree char *address = find_code(db, code, TH_MAIL_RESET, now_ms, player, error);

    return address != NULL;
}

static void list_player(const th_player *player, void *players)
{
    g_array_append_val(players, player->id);
}

/* The limits go by what was typed. */
bool th_email_send_reset(th_db *db, const char *typed, const char *client, int64_t now_ms,
                         th_error *error)
{
    g_autofree char *given = g_strstrip(g_strdup(typed));
    g_autoptr(GArray) players = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autofree char *key = th_name_key(given);
    g_auto(th_player) named = {0};
    th_allowance allowances[] = {
        th_allowance_for(resets_by_client, "reset from %s", client ? client : ""),
        th_allowance_for(resets_by_client_of_name, "reset from %s of %s", client ? client : "",
                         key),
        th_allowance_for(resets_of_name, "reset of %s", key)};
    int64_t wait_ms = th_db_take_allowances(db, allowances, G_N_ELEMENTS(allowances), now_ms);

    if (wait_ms > 0)
        return th_fail_for_now(error, wait_ms, "requests for a new password");
    if (th_is_email(given))
        th_db_list_players_by_email(db, given, list_player, players);
    if (players->len == 0 && th_players_find(db, given, now_ms, &named, error))
        list_player(&named, players);
    for (guint i = 0; i < players->len; i++) {
        g_auto(th_player) player = {0};

        th_db_player_by_id(db, g_array_index(players, int64_t, i), &player);
        if (player.email && player.password && !player.banned)
            send_code(db, player.id, TH_MAIL_RESET, player.email, now_ms);
    }
    return true;
}
