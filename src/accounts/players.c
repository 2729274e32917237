#include "accounts/players.h"

#include "accounts/identities.h"
#include "base/duration.h"
#include "base/lookalike.h"
#include "base/secret.h"
#include "base/text.h"
#include "store/lobby.h"
#include "store/mail.h"
#include "store/moderation.h"
#include "store/push.h"

#define MAX_BLOCKS 1000

const char *const th_news_names[] = {"turn", "deadline", "lapse", "invitation", "result", NULL};

bool th_players_read_caller(th_db *db, int64_t id, th_player *player, th_error *error)
{
    th_player_clear(player);
    return th_db_player_by_id(db, id, player) ||
           th_fail(error, TH_UNAUTHENTICATED, "Your name is no longer yours; sign in again.");
}

bool th_players_find(th_db *db, const char *typed, int64_t now_ms, th_player *player,
                     th_error *error)
{
    g_autofree char *name = th_name_clean(typed, error);

    th_player_clear(player);
    return (name && th_db_player_by_name(db, name, now_ms, player)) ||
           th_fail(error, TH_NOT_FOUND,
                   "There is no player \"%.64s\"; they must have signed in once.", typed);
}

static bool is_reserved(const char *name, bool is_admins)
{
    static const char *const reserved[] = {"admin", "administrator", "moderator", "server",
                                           "system"};

    for (size_t i = 0; !is_admins && i < G_N_ELEMENTS(reserved); i++) {
        if (th_name_imitates(name, reserved[i]))
            return true;
    }
    return th_name_imitates(name, TH_FORMER_PLAYER) ||
           (!is_admins && g_regex_match_simple("^Bot [0-9]+$", name, 0, 0));
}

bool th_players_check_name(th_db *db, const char *name, int64_t player, bool is_admins,
                           int64_t now_ms, th_error *error)
{
    g_auto(th_player) other = {0};

    if (is_reserved(name, is_admins))
        return th_fail(error, TH_CONFLICT,
                       "The name \"%s\" is kept for the server; choose another.", name);
    return !th_db_player_by_lookalike(db, name, player, now_ms, &other) ||
           th_fail(error, TH_CONFLICT,
                   "The name \"%s\" looks too much like \"%s\"; choose another.", name, other.name);
}

char *th_players_make_up_name(th_db *db, int64_t now_ms)
{
    th_error unused;

    for (int64_t least = 100000;; least = MIN(10 * least, TH_MAX_EXACT / 10)) {
        char *name =
            g_strdup_printf("Player %" G_GINT64_FORMAT, least + th_secret_number() % (9 * least));
        if (th_players_check_name(db, name, 0, false, now_ms, &unused))
            return name;
        g_free(name);
    }
}

bool th_player_uses_password(const th_config *config, const th_player *player)
{
    return player->password && config->accounts.passwords;
}

bool th_player_may_speak(th_db *db, int64_t id, int64_t now_ms, th_error *error)
{
    g_auto(th_player) player = {0};

    if (id && !th_players_read_caller(db, id, &player, error))
        return false;
    int64_t left_ms = player.muted_until_ms - now_ms;
    g_autofree char *left =
        left_ms > 0 ? th_duration_format((left_ms / TH_MINUTE_MS + 1) * TH_MINUTE_MS) : NULL;
    return !left ||
           th_fail(error, TH_FORBIDDEN, "A moderator has muted you; that ends within %s.", left);
}

bool th_player_may_address(th_db *db, int64_t from, int64_t to, const char *name, th_error *error)
{
    return !th_db_has_blocked(db, to, from) ||
           th_fail(error, TH_FORBIDDEN, "%s takes no messages or invitations from you.", name);
}

void th_list_name(const char *name, const char *body G_GNUC_UNUSED, void *names)
{
    json_array_append_new(names, json_string(name));
}

bool th_player_block(th_db *db, int64_t player, int64_t blocked, bool on, th_error *error)
{
    json_auto_t *list = json_array();

    if (blocked == player)
        return th_fail(error, TH_INVALID_PARAMS, "You cannot block yourself.");
    th_db_list_blocked(db, player, th_list_name, list);
    if (on && json_array_size(list) >= MAX_BLOCKS)
        return th_fail(error, TH_TOO_LARGE, "You can block at most %d players.", MAX_BLOCKS);
    th_db_set_block(db, player, blocked, on);
    if (on)
        th_db_add_block_updates(db, player, blocked);
    return true;
}

json_t *th_player_describe(const th_player *player, int64_t now_ms)
{
    return json_pack("{ss so* sb sb sb so* so*}", "name", player->name, "program",
                     player->is_program ? json_true() : NULL, "guest", th_player_is_guest(player),
                     "admin", player->admin, "banned", player->banned, "moderator",
                     player->moderator ? json_true() : NULL, "muted_until",
                     player->muted_until_ms > now_ms ? json_integer(player->muted_until_ms) : NULL);
}

json_t *th_player_describe_mail(const th_player *player)
{
    json_t *wanted = json_object();

    for (int kind = 0; kind < TH_NEWS_KINDS; kind++)
        json_object_set_new(wanted, th_news_names[kind],
                            json_boolean(player->mail_kinds >> kind & 1));
    return wanted;
}

static void add_sign_in(const th_sign_in *s, void *list)
{
    json_array_append_new(list, json_pack("{ss ss sI sI sI}", "address", s->address, "way", s->way,
                                          "first", (json_int_t)s->first_ms, "last",
                                          (json_int_t)s->last_ms, "count", (json_int_t)s->count));
}

/* The rest of an endpoint is a secret. */
static void add_device(const th_device *device, void *list)
{
    g_autofree char *origin = th_push_origin(device->endpoint);

    json_array_append_new(
        list, json_pack("{ss? sI}", "service", origin, "at", (json_int_t)device->at_ms));
}

json_t *th_player_describe_account(th_db *db, const th_config *config, const th_player *player,
                                   int64_t now_ms)
{
    json_t *account = th_player_describe(player, now_ms);
    json_t *blocked = json_array();
    json_t *sign_ins = json_array();
    json_t *devices = json_array();

    json_object_update_new(account, th_identities_describe(db, config, player));
    th_db_list_devices(db, player->id, 0, now_ms, add_device, devices);
    th_db_list_blocked(db, player->id, th_list_name, blocked);
    th_db_list_sign_ins(db, player->id, now_ms - config->accounts.keep_addresses_ms, add_sign_in,
                        sign_ins);
    json_object_update_new(account,
                           json_pack("{ss? so? so so so}", "email", player->email, "mail",
                                     player->email ? th_player_describe_mail(player) : NULL,
                                     "blocked", blocked, "sign_ins", sign_ins, "devices", devices));
    return account;
}
