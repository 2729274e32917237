/* A method declares its parameters, who may call it, and what it needs of its game. All of that
 * is checked before its function runs, so the function is only the deed. */
#pragma once

#include "host/room.h"
#include "rpc/server.h"
#include "store/players.h"

typedef enum th_param_type {
    TH_P_TEXT,
    TH_P_INTEGER,
    TH_P_BOOLEAN,
    TH_P_OBJECT,
    TH_P_SEATS
} th_param_type;

typedef struct th_param {
    const char *name;
    th_param_type type;
    bool optional;
    int64_t min, max; /* a value, or a text's characters; a max of 0 is none */
} th_param;

typedef enum th_access { TH_PLAYERS, TH_ANYBODY, TH_ADMINS } th_access;

/* Each but the first gives the method a "game" parameter. */
typedef enum th_target {
    TH_NO_GAME,
    TH_ANY_GAME, /* even a halted one */
    TH_LIVE_GAME,
} th_target;

typedef struct th_call th_call;
typedef struct th_job th_job;

typedef bool th_step(th_call *call);

typedef struct th_method {
    const char *name;
    th_step *run;
    th_access access;
    th_target target;
    bool reads;    /* shows the game, so a locked one must have been entered */
    bool diskless; /* works while the store is down */
    th_param params[5];
} th_method;

/* What a call keeps while it waits for its game. A method that fails with TH_BUSY is run again
 * from the top, or from its last th_call_then; after TH_UNDER_WAY, it goes on with next. */
typedef struct th_bookmark {
    const th_method *method;
    th_step *next;
    bool settles; /* next needs the room, caught up */
} th_bookmark;

struct th_call {
    th_bookmark bookmark;
    th_server *server;
    th_session *session;
    json_t *params;
    th_room *room;
    int seat;        /* the caller's, or 0 */
    GString *result; /* JSON; left empty, it is {} */
    th_error error;
    th_job *job; /* set by a method that is waiting for it, and in the call that follows it up */
};

/* Each ends with a row that has no name. */
extern const th_method th_auth_methods[], th_lobby_methods[], th_play_methods[];
extern const th_method th_admin_methods[], th_save_methods[], th_account_methods[];
extern const th_method th_steer_methods[];

/* Checks a request, and runs its method. */
bool th_call_run(th_call *call, const json_t *request);

/* Goes on with a call that has waited for the game with this key; answer may be NULL. */
bool th_call_resume(th_call *call, const json_t *request, int64_t key, const th_answer *answer);

/* Runs next once the call's room is free and has caught up. */
bool th_call_then(th_call *call, th_step *next);

/* Submits an input, and at once runs reply, which must not touch the room and may be NULL. */
bool th_call_submit(th_call *call, th_input input, th_step *reply);

/* The same with th_call_then, which a long EOT can put off. */
bool th_call_submit_then(th_call *call, th_input input, th_step *next);

/* Each makes the call's result: a question's answer, or the state for the caller. */
bool th_call_ask(th_call *call,
                 bool (*ask)(th_game *game, const th_question *question, th_answer *answer));
bool th_reply_state(th_call *call, int seat);

/* Takes result. Returns true. */
bool th_reply(th_call *call, json_t *result);

/* Refuses the call as too soon. Returns false. */
bool th_call_wait(th_call *call, int64_t wait_ms, const char *what);

/* A parameter, or fallback if it is absent. */
int64_t th_call_integer(const th_call *call, const char *name, int64_t fallback);

/* Whether the call's game has no password, or one that the caller is past. */
bool th_call_is_admitted(const th_call *call);

/* lobby.c: game.list, which is also admin.games. */
bool th_list_games(th_call *call);

/* The preset that the call names, with its title, as a new reference; or NULL. */
json_t *th_call_preset(th_call *call);

/* steer.c: the caller's name, for a game's history. */
const char *th_call_author(const th_call *call);
bool th_call_is_host(const th_call *call);

/* Fills player if there is a "player" parameter. */
bool th_call_find_player(th_call *call, th_player *player);

/* The result of admin.show. */
bool th_reply_shown(th_call *call);
