#include "accounts/tokens.h"

#include "base/secret.h"
#include "store/mail.h"
#include "store/moderation.h"

static bool is_address_welcome(th_db *db, const char *address, th_error *error)
{
    return !th_db_is_address_banned(db, address) ||
           th_fail(error, TH_FORBIDDEN, "Your address is banned from this server.");
}

bool th_tokens_check_arrival(th_db *db, const th_arrival *arrival, int64_t player, th_error *error)
{
    const char *token = arrival->token;
    g_auto(th_player) holder = {0};

    if (!is_address_welcome(db, arrival->address, error))
        return false;
    if (!token)
        return true;
    if (token[strspn(token, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")])
        return th_fail_parameter(error, "token", "must be letters, digits, '-' and '_'.");
    g_autofree char *hash = th_secret_hash(token);
    return !th_db_player_by_token(db, hash, arrival->now_ms, &holder) || holder.id == player ||
           th_fail(error, TH_CONFLICT, "That token is in use; make up another.");
}

char *th_tokens_issue(th_db *db, const th_config *config, const th_arrival *arrival,
                      const th_player *player, th_error *error)
{
    if (player->banned)
        th_fail(error, TH_FORBIDDEN, "This player is banned from this server.");
    if (player->banned || !is_address_welcome(db, arrival->address, error))
        return NULL;
    char *token = arrival->token ? g_strdup(arrival->token) : th_secret_new(TH_TOKEN_BYTES);
    g_autofree char *hash = th_secret_hash(token);
    if (arrival->address && config->accounts.keep_addresses_ms)
        th_db_add_sign_in(db, player->id, arrival->address, arrival->way, arrival->now_ms);
    th_db_put_token(db, hash, player->id, arrival->now_ms + config->accounts.token_lifetime_ms);
    return token;
}

void th_tokens_change_password(th_db *db, th_player *player, const char *hash, const char *keep)
{
    g_free(player->password);
    player->password = g_strdup(hash);
    th_db_put_player(db, player);
    th_db_end_tokens(db, player->id, keep);
    th_db_end_codes(db, player->id, TH_MAIL_RESET);
}
