/* The real server on a virtual clock, network and disk, with its jobs run in any order, all from
 * one seed; and a model that knows only what clients, webhooks, listings and the log are told. */
#pragma once

#include "../support/jobs.h"
#include "base/json.h"
#include "members.h"

#define PLAYERS 7
#define GAMES 8

/* The clients are the players, the admin, and then the contestants. */
#define CHEATER (PLAYERS + 1)
#define CONTESTANTS 3
#define CLIENTS (CHEATER + CONTESTANTS)

typedef struct sim sim;

typedef struct sim_client {
    sim *sim;
    char name[8];
    char *token;
    th_session *session;  /* NULL while it is not connected */
    GString *heard;       /* and not yet read */
    json_t *request;      /* unanswered; an action is sent again, even after a crash */
    json_t *picked;       /* from the last menu: "game", "action" and "complete" */
    int64_t turns[GAMES]; /* as it last heard, which may be long ago */
    bool fresh, closed;   /* its request is to be sent again; the server has hung up */
    bool reconnected;     /* its request was sent on an earlier connection */
} sim_client;

/* What the config says of a game's timer, for the model to reckon with. */
typedef struct sim_game {
    const char *name, *entry, *timer;
    enum { BY_LENGTH, BY_SLOT, BY_OTHER } ends;
    int units; /* its length, in the seed's unit of time */
    bool ends_early;
} sim_game;

extern const sim_game sim_games[GAMES];

/* The contest that is being played, as the contestants last heard. */
typedef struct sim_contest {
    char game[72];
    int64_t turn, proposal;
    const char *kind; /* of that proposal */
    bool is_over;
} sim_contest;

typedef struct sim_model sim_model;

struct sim {
    guint32 seed;
    GRand *chance;
    int64_t unit_ms; /* what this seed's turns are measured in */
    int stretch;     /* a reload multiplies every length by 1 or 2 */
    char *folder;
    th_clocks clocks;
    th_config *config;
    th_environment environment;
    GPtrArray *jobs;   /* steps and commits that have been handed over, and have not run */
    bool is_applying;  /* the config's games */
    th_server *server; /* NULL while it is down */
    bool faulty;       /* the disk is about to fail, or has */
    sim_client clients[CLIENTS];
    sim_contest contest;
    sim_tournament tournament;
    sim_member members[MEMBERS];
    int rounds, seasons; /* of tournaments, and of their preset */
    sim_model *model;
    int64_t orders, requests, turns, results, faults, down_ms;
};

#define sim_below(s, n) g_rand_int_range((s)->chance, 0, (n))
#define sim_now_ms(s) ((s)->clocks.wall_us / 1000)

/* main.c */
G_GNUC_NORETURN void sim_fail(const sim *s, const char *format, ...) TH_PRINTF(2, 3);

/* mishaps.c */
void sim_run(sim *s, int64_t span_ms);

/* players.c: something that a client might do next, without a pass. */
void sim_stir(sim_client *client);
void sim_read(sim_client *client);
void sim_disconnect(sim_client *client);

/* Takes params. */
void sim_ask(sim_client *client, const char *method, json_t *params);

/* contestants.c: a contestant's next request, and an admin's order for their game. */
void contestant_stir(sim_client *client);
void contestant_judge(sim_client *admin);
void contestant_hears(sim_client *client, const json_t *message);

/* contests.c: somebody has asked for a deed in the present contest, whether or not it came about.
 */
void contests_consent(sim *s, const char *name, const char *deed);
void contests_log(sim *s, const char *line);
void contests_hear(sim_client *client, const char *line, const json_t *message);
void contests_check(sim *s, th_db *db);

/* A kill between a commit and its log lines loses the lines, so this reads the store instead. */
void contests_recover(sim *s);

/* Long after the contestants have left. */
void contests_audit(sim *s);

/* ledger.c: rulesets that tell of every order and go, and give each seat a secret. */
const th_catalog *sim_catalog(void);

/* model.c and messages.c */
sim_model *model_new(void);
void model_free(sim_model *model);
void model_log(void *context, th_level level, const char *line);

/* After each pass; is_idle if the server has nothing left to do at this moment. */
void model_check(sim *s, bool is_idle);
void model_restarted(sim *s);
void model_clock_stepped(sim *s, int64_t by_ms);
void model_hears(sim_client *client, const char *line, const json_t *message);
void model_answered(sim_client *client, const json_t *request, const json_t *answer);

/* Reads all history from the store, and holds it to what was acknowledged and foretold. */
void model_audit(sim *s);

struct sim_model {
    GHashTable *games;    /* key -> what was last listed */
    GHashTable *turns;    /* a game's id -> the last turn that a webhook was told of */
    GPtrArray *ends;      /* "ID REASON TURN", from the log of this pass */
    GHashTable *fates;    /* an order's or a chat line's number -> whether it must be there */
    json_t *told;         /* events that somebody has heard, each with its game's "key" */
    json_t *forecasts;    /* each with its "game" and "seq" */
    GHashTable *out;      /* "GAME NAME" -> the last turn told of when they resigned */
    GHashTable *consents; /* "GAME NAME DEED" */
    json_t *contests;     /* by id, as they were last listed */
    bool contested;       /* a contestant has sent something since */
    int64_t up_ms;        /* when the server last came up, until that has been checked */
    bool steered;         /* an order of an admin's or a player's has come since the last listing */
    GArray *running;      /* th_record: the config's games, as last read from the store */
    int64_t skew_ms;      /* likewise */
    long read_after;      /* the disk's count of writes at that time */
    int64_t grace_ms[GAMES]; /* after a restart, for each game's present turn */
};
