/* What a method is written with.
 *
 * A method declares its parameters, who may call it, what it needs of its game, and where its
 * function runs. All of that is checked first, so the function is only the deed. A deed that needs
 * more than one place is done in stages: each names the next with th_call_then, and none runs
 * twice. A stage returns false, by way of th_call_fail, to end the call. */
#pragma once

#include "accounts/password.h"
#include "protocol/params.h"
#include "rpc/server.h"
#include "runtime/invitations.h"

typedef enum th_access { TH_PLAYERS, TH_ANYBODY, TH_ADMINS, TH_MODERATORS } th_access;

/* Each but the first gives the method a "game" parameter. */
typedef enum th_target {
    TH_NO_GAME,
    TH_ANY_GAME, /* even a halted one */
    TH_LIVE_GAME,
} th_target;

/* Where a stage runs, and so what it may use. */
typedef enum th_place {
    TH_IN_GAME,     /* on a worker, in the game's queue: batch, instance and seat */
    TH_IN_NEW_GAME, /* the same, with an instance that it is to create */
    TH_ON_WORKER,   /* batch, through which it can read the store */
    TH_IN_COMMIT,   /* db. It alone can be run again: if the commit fails for another's fault. */
    TH_ON_LOOP,     /* the session, and all of the server */
} th_place;

typedef struct th_call th_call;
typedef bool th_stage(th_call *call);

typedef struct th_method {
    const char *name;
    th_stage *run;
    th_access access;
    th_target target;
    th_place place;
    bool shows;          /* the game, so a locked one must have been entered; it changes nothing */
    bool read_only;      /* it stores nothing either */
    bool is_exit;        /* a way out of a game, which is open to one who may store no more */
    bool subscribes;     /* it may change what the session follows */
    bool diskless;       /* it works while the store is down */
    bool waits_for_disk; /* in its game, it runs once all that the game has done is stored */
    bool overlaps;       /* it need not wait for the commit of an earlier call that also overlaps */
    /* Whether it checks a quota in the store, and so must wait for the player's other such calls.
     */
    bool (*is_exclusive)(const th_limits *limits);
    th_param params[TH_MAX_PARAMS];
    const char *summary; /* for rpc.discover */
} th_method;

/* Whether it waits for its caller's allowance of stored bytes. */
static inline bool th_method_is_metered(const th_method *method)
{
    return (method->place == TH_IN_GAME || method->place == TH_IN_NEW_GAME) && !method->shows &&
           !method->read_only && !method->is_exit;
}

/* Who a session is. It never changes: a session that signs in or out gets another. */
typedef struct th_identity {
    int64_t player; /* 0 until signed in */
    char *name;
    char *token;   /* its hash */
    char *address; /* NULL on the admin socket */
    bool admin, moderator;
} th_identity;

/* A password that is being checked or hashed. */
typedef struct th_hashing {
    th_job job;
    th_call *call;
    th_password_work work;
} th_hashing;

/* How a call stands whose game is on another node, or whose client is. */
typedef struct th_forwarding {
    int64_t number;   /* among its process's forwarded calls; 0 if it is not one */
    int64_t process;  /* the client's node, if that is another; or 0 */
    int64_t key;      /* of its game, or any of the shard in which it creates one */
    int64_t peer;     /* that has it now; or 0 */
    bool is_in_doubt; /* an earlier try may have been stored */
    int following;    /* as the client's node counted */
    int64_t since_ms, sent_us;
    GList in_open, in_parked, in_ready;
} th_forwarding;

struct th_call {
    th_step step;
    const th_method *method;
    th_config *config;
    th_identity *who;
    json_t *params;
    GString *result; /* JSON; left empty, it is {} */
    th_time now;     /* when the stage was started */
    int following;   /* how many games the session followed then */

    /* By the stage's place. */
    th_server *server;
    th_session *session;
    th_batch *batch;
    th_instance *instance;
    int seat; /* the caller's, or 0 */
    th_db *db;

    /* The game for the next stage: by its key, or with 0 by its id. */
    int64_t key;
    const char *id;

    /* For a stage to leave to the next. They are freed with the call. */
    th_player player;
    char *text;
    json_t *json;
    int64_t number;
    th_hashing *hashing;
    th_stage *sequel; /* to follow some stages that methods share */

    /* The framework's own. */
    json_t *request;
    struct th_share *share;
    th_stage *stage, *next;
    th_place place;
    const char *limit; /* the key of the limit that has refused it */
    bool is_suspended, has_run, is_done, is_exclusive, holds_notifications;
    bool in_batch, ends_batch, is_large;
    int clashes;
    json_t *to_tell; /* from th_call_tell */
    int64_t notice;  /* that it has left for the other nodes */
    th_forwarding forwarding;
    GList link;
};

/* Each ends with a row that has no name. */
extern const th_method th_auth_methods[], th_lobby_methods[], th_play_methods[];
extern const th_method th_admin_methods[], th_save_methods[], th_account_methods[];
extern const th_method th_steer_methods[], th_contest_methods[], th_discover_methods[];
extern const th_method th_match_methods[], th_standings_methods[], th_profile_methods[];
extern const th_method th_mail_methods[], th_moderation_methods[], th_invite_methods[];

/* Only for th_server_ask. */
extern const th_method th_entry_methods[], th_pairer_methods[], th_update_methods[];

/* All of those, and then NULL. */
extern const th_method *const th_method_tables[];

/* call.c: next runs once all that this stage did is on disk. Returns true. */
bool th_call_then(th_call *call, th_place place, th_stage *next);

/* On the loop: the call goes no further until th_call_resume, for which step.ok says whether it is
 * to go on at all. */
void th_call_suspend(th_call *call);
void th_call_resume(th_call *call);

/* For a stage in a game: runs whatever the stage has made due, and finds the seat anew. False if
 * the game has halted and the method needs it live. */
bool th_call_catch_up(th_call *call);

/* Whether the call's game has no password, or one that the caller is past. */
bool th_call_is_admitted(const th_call *call);

/* stage.c: the first three return false. */
bool th_call_fail(th_call *call, th_reason reason, const char *format, ...) TH_PRINTF(3, 4);

/* Refuses it as forbidden, with a cause for the error's data. */
bool th_call_forbid(th_call *call, const char *cause, const char *format, ...) TH_PRINTF(3, 4);

/* Refuses the call as too soon. limit is the key to name in the log, or NULL. */
bool th_call_fail_for_now(th_call *call, int64_t wait_ms, const char *what, const char *limit);

/* Takes result, which is NULL after a refusal. */
bool th_reply(th_call *call, json_t *result);
bool th_reply_state(th_call *call, int seat);

/* The result of admin.show; and the same with more members. */
bool th_reply_shown(th_call *call);
bool th_reply_shown_with(th_call *call, json_t *more);

/* A parameter, or fallback if it is absent. */
int64_t th_call_integer(const th_call *call, const char *name, int64_t fallback);

/* The caller's name, for a game's history. */
const char *th_call_author(const th_call *call);

/* Logs, from a stage on the loop or a worker, that an admin or a moderator has done something. */
void th_call_log_deed(const th_call *call, const char *deed, const char *object);

/* The stage's own in a commit, and otherwise a read that must be ended. */
th_db *th_call_begin_read(th_call *call);
bool th_call_end_read(th_call *call, th_db *db);

/* Fills the call's player with the caller. False, with the error, if they are gone. */
bool th_call_read_caller(th_call *call);

/* False, with the error, if the caller is muted. It reads the caller. */
bool th_call_may_speak(th_call *call);

/* False, with the error, if a player has blocked the caller. */
bool th_call_may_address(th_call *call, int64_t player, const char *name);

/* False, with the error, if the player is banned, or is a guest and the entry is rated. */
bool th_call_may_seat(th_call *call, const json_t *entry, const th_player *player);

/* For a stage in a game. */
const th_record *th_call_record(const th_call *call);
th_game *th_call_game(const th_call *call);
bool th_call_submit(th_call *call, th_input input);
bool th_call_is_host(const th_call *call);

/* False, with the error that it has none of what, in a rated game. */
bool th_call_is_unrated(th_call *call, const char *what);

/* False, with the error, for a stand-in. */
bool th_call_is_owner(th_call *call);

/* Reads the "by" parameter into an input's ms and on. */
bool th_call_read_extension(th_call *call, th_input *input);

/* Fills the call's player, if there is one of that name. */
bool th_call_find_player(th_call *call, const char *name);

/* The same for a name as somebody typed it; false, with the error, if it is nobody. */
bool th_call_find_typed_player(th_call *call, const char *typed);

/* The same for the "player" parameter, which may be absent; false, with the error, if it is nobody.
 */
bool th_call_find_named_player(th_call *call);

/* hashing.c, for a stage on the loop. False, with the error, if the queue is full. */
bool th_call_may_hash(th_call *call);

/* The next stage waits for the call's hashing. */
void th_call_hash(th_call *call, const char *stored, const char *given, const char *wanted);

/* Gives the call's player the password that was hashed; false, with the error, if it could not be.
 */
bool th_call_take_hash(th_call *call);

/* The parameters with which a game is made for certain players. */
#define TH_GUEST_PARAMS                                                                            \
    {"invite", TH_P_NAMES, true}, {"links", TH_P_INTEGER, true, 0, TH_MAX_INVITATIONS},            \
    {                                                                                              \
        "unlisted", TH_P_BOOLEAN, true                                                             \
    }

#define TH_CODE_PARAM                                                                              \
    {                                                                                              \
        "code", .optional = true, .min = 1, .max = 128                                             \
    }

/* Makes a retry safe. */
#define TH_KEY_PARAM                                                                               \
    {                                                                                              \
        "key", TH_P_TEXT, true, 1, TH_MAX_KEY                                                      \
    }

/* A parameter that holds a password to be set. */
#define TH_NEW_PASSWORD(name)                                                                      \
    {                                                                                              \
        name, TH_P_TEXT, .min = TH_MIN_PASSWORD, .max = TH_MAX_PASSWORD                            \
    }

/* auth.c, for a stage on a worker that has read the caller: checks the "password" parameter, and
 * then has sequel run in a commit. */
bool th_call_prove_password(th_call *call, th_stage *sequel);

/* Whether a name, which has been cleaned, can go to the player with that id; or with 0 to a new
 * one. */
bool th_call_check_new_name(th_call *call, const char *name, int64_t player);

/* standings.c, for a stage on a worker: sequel runs on one, once every result so far is scored. */
bool th_call_then_scored(th_call *call, th_stage *sequel);

/* invite.c, for a stage that has made a game: keeps seats as "invite" and "links" say, and seats
 * the "players". Before the game is made, the first checks all that. Returns the codes, or NULL. */
bool th_call_check_guests(th_call *call, const json_t *entry);
json_t *th_call_invite_guests(th_call *call);

/* admission.c: false if the entry lists its players, and none of those names is among the keys,
 * which are as from th_db_listed_as. The second asks that of a player, and sets the error. */
bool th_entry_admits(const json_t *entry, const char *keys);
bool th_call_is_listed(th_call *call, const json_t *entry, int64_t player, const char *name);

/* Gives the caller a seat, if they may have one. Both go by the "code" parameter too. */
bool th_call_sit_down(th_call *call);
bool th_call_is_invited(const th_call *call);

/* Closes what a block has closed to a player in the call's game; after the other two, all that was
 * open to them or from them. */
typedef enum th_access_change { TH_IS_BLOCKED, TH_IS_BANNED, TH_IS_GONE } th_access_change;
void th_call_review_access(th_call *call, int64_t player, th_access_change change);

/* steer.c: the seat of the player whom the "player" parameter names; or 0, with the error. */
int th_call_find_seat(th_call *call);

/* presence.c, for any stage: sends a player's clients a notification once the call has succeeded.
 * Takes params. */
void th_call_tell(th_call *call, int64_t player, const char *method, json_t *params);

/* lobby.c: game.list, which is also admin.games. */
bool th_list_games(th_call *call);

/* except is the key of a game that would not be a further one, or 0. */
bool th_call_has_room_for_a_game(th_call *call, int64_t except);

/* The preset that the call names, which is the config's; or NULL. */
json_t *th_call_find_preset(th_call *call);

/* For the store's listings: appends each name to a JSON array. */
void th_list_name(const char *name, const char *body, void *names);

/* Whether a player may have a game made from the entry: by seeking one, or else directly. */
bool th_call_may_make(th_call *call, const json_t *entry, bool by_seeking);

/* The same with the call's title and options, as a new reference; or NULL. */
json_t *th_call_preset(th_call *call);

/* contest.c: whether the game has got to the "turn" parameter. */
bool th_call_check_past_turn(th_call *call);

/* Whether the caller may see the game's past as a seat saw it; 0 is a spectator. */
bool th_call_may_see_as(th_call *call, int64_t seat);

/* metrics.c, for a stage on a worker: leaves the number of games of each status in the call's json,
 * or null while the store is down. */
void th_call_count_games(th_call *call);

/* accounts.c: a player as admin.accounts lists them. */
json_t *th_describe_player(const th_call *call, const th_player *player);

/* profile.c: account.export and account.delete for the call's player, on a worker and in a commit.
 */
bool th_call_export_player(th_call *call);
bool th_call_delete_player(th_call *call);

/* profile.c, in a commit: has the caller block or unblock the call's player. */
bool th_call_block(th_call *call, bool on);

/* mail.c: whether the player wants each kind of news. */
json_t *th_describe_mail(const th_player *player);

/* profile.c: all that is known of the call's player. standings.c: their standings. Each for a
 * worker. */
json_t *th_call_describe_account(th_call *call);
json_t *th_call_list_standings(th_call *call);
