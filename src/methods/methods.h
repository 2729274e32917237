/* The methods, in a file for each family; and what several families share. */
#pragma once

#include "accounts/password.h"
#include "accounts/updates.h"
#include "base/json.h"
#include "base/text.h"
#include "instance/invitations.h"
#include "runtime/entries.h"
#include "session/effects.h"

/* Each ends with a row that has no name. */
extern const th_method th_auth_methods[], th_lobby_methods[], th_play_methods[];
extern const th_method th_server_methods[], th_save_methods[], th_account_methods[];
extern const th_method th_steer_methods[], th_proposal_methods[], th_match_methods[];
extern const th_method th_standings_methods[], th_profile_methods[], th_mail_methods[];
extern const th_method th_moderation_methods[], th_invite_methods[];
extern const th_method th_tournament_methods[], th_push_methods[], th_identity_methods[];

/* tables.c: all of those, and then NULL. */
extern const th_method *const th_method_tables[];

/* The parameters with which a game is made for certain players. */
#define TH_GUEST_PARAMS                                                                            \
    {"invite", TH_P_NAMES, true}, {"links", TH_P_INTEGER, true, 0, TH_MAX_INVITATIONS},            \
    {                                                                                              \
        "unlisted", TH_P_BOOLEAN, true                                                             \
    }
#define TH_KEY_PARAM                                                                               \
    {                                                                                              \
        "key", TH_P_TEXT, true, 1, TH_MAX_KEY                                                      \
    }
#define TH_CODE_PARAM                                                                              \
    {                                                                                              \
        "code", .optional = true, .min = 1, .max = 128                                             \
    }

/* A parameter that holds a password to be set. */
#define TH_NEW_PASSWORD(name)                                                                      \
    {                                                                                              \
        name, TH_P_TEXT, .min = TH_MIN_PASSWORD, .max = TH_MAX_PASSWORD                            \
    }

/* in_game.c, for a handler in a game. */
const th_record *th_call_record(const th_call *call);
th_game *th_call_game(const th_call *call);
bool th_call_submit(th_call *call, th_input input);
bool th_call_is_host(const th_call *call);

/* The caller's marker, or "admin", for a game's history. */
const char *th_call_author(const th_call *call);

bool th_reply_state(th_call *call, int seat);

/* The result of admin.show; and the same with more members. */
bool th_reply_shown(th_call *call);
bool th_reply_shown_with(th_call *call, json_t *more);

/* Each of these returns false or 0, with the error, to refuse: in a rated game, which has none of
 * what; for a stand-in; for a caller who is muted; and past the caller's rate of chat. */
bool th_call_is_unrated(th_call *call, const char *what);

/* For whatever would have somebody else play a seat. */
bool th_call_is_outside_tournament(th_call *call);
bool th_call_is_owner(th_call *call);
bool th_call_may_speak(th_call *call);
bool th_call_take_chat(th_call *call, const char *what, const char *limit);

/* Reads the "by" parameter. */
bool th_call_read_extension(th_call *call, int64_t *ms, bool *in_days);

/* Whether the game has got to the "turn" parameter. */
bool th_call_check_past_turn(th_call *call);

/* Whether the caller may see the game's past as a seat saw it; 0 is a spectator. */
bool th_call_may_see_as(th_call *call, int seat);

/* Fills player with the one whom the "player" parameter names, if that is given. */
bool th_call_find_player(th_call *call, th_player *player);

/* The seat that goes by the name in the "player" parameter. */
int th_call_find_seat(th_call *call);

/* making.c: the preset that the call names, which is the config's; or NULL. */
json_t *th_call_find_preset(th_call *call);

/* Makes a game of that preset, with the call's title, options and guests. Returns the "codes" of
 * its links, if any, in an object; or NULL. creator is 0 for an admin, and id may be NULL. */
json_t *th_call_make_game(th_call *call, int64_t creator, const char *id);

/* Invites or seats a player, and tells them. */
void th_call_add_guest(th_call *call, int64_t player, bool is_seated);

/* auth.c, for a commit. The first signs the caller in, and answers; way is for their list of
 * sign-ins. The second gives a new player the name that the call has. */
bool th_call_admit(th_call *call, const th_player *player, const char *way);
bool th_call_name_newcomer(th_call *call, th_player *player);

/* passwords.c, for a handler that reads. Each has a password hashed, and then calls next in a
 * commit. That gets the hash of the wanted password, if there is one, and the player whose password
 * was given. */
typedef bool th_password_handler(th_call *call, th_player *player, const char *hash);
bool th_call_hash(th_call *call, const char *wanted, th_password_handler *next);
bool th_call_log_in(th_call *call, const char *name, const char *given, th_password_handler *next);
bool th_call_prove_caller(th_call *call, const char *given, const char *wanted,
                          th_password_handler *next);

/* The same with the "password" parameter, if the caller has a password. */
bool th_call_confirm_caller(th_call *call, th_password_handler *next);

/* False, with the error, if too many are waiting to be hashed. Those above ask that too. */
bool th_call_may_hash(th_call *call);

/* profile.c: account.export for a handler that reads, and account.delete for one in a commit. */
bool th_call_export_player(th_call *call, const th_player *player);
bool th_call_delete_player(th_call *call, const th_player *player);

/* In a commit: has the caller block or unblock another player. */
bool th_call_block(th_call *call, int64_t other, bool on);

/* lobby.c: game.list, which is also admin.games. */
bool th_list_games(th_call *call);

/* metrics.c: the number of games of each status, or null while the store is down. */
json_t *th_count_games(th_batch *batch);
extern const th_method th_metrics_task;

/* tasks.c: what background jobs need done in a game, on whichever node holds it. */
extern const th_method th_task_methods[];
th_update_sender th_task_update_game;
void th_task_send_order(void *server, json_t *order);
void th_task_make_match(void *server, json_t *match);
void th_task_configure_game(void *server, th_entry_change change, const th_logger *log,
                            th_entries_done *done, void *context);

/* On the loop: has the tournaments' director look, on whichever node it is. */
void th_server_wake_director(th_server *server);
th_handler th_call_wake_director;
