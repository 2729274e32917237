/* Makes games for those who seek one; in a cluster, on the node that does the chores.
 *
 * Seeks are in the store. A pass reads them all, and has a game made for each group. The commit
 * that makes the game also takes its players' seeks, and fails if one has gone. So nobody is paired
 * twice, or after cancelling. All but the last function are for the loop. */
#pragma once

#include "instance/instance.h"
#include "runtime/runtime.h"

typedef struct th_matchmaker th_matchmaker;

typedef enum th_presence {
    TH_IS_OFFLINE,
    TH_IS_ONLINE,
    TH_MAY_BE_ONLINE, /* on a node to which there is no link */
} th_presence;

typedef struct th_matchmaker_hooks {
    th_presence (*find)(void *context, int64_t player);
    void (*tell)(void *context, int64_t player, const char *method, json_t *params);

    /* Has th_match_create run on some node, and then calls th_matchmaker_made. Takes match. */
    void (*make)(void *context, json_t *match);
    void *context;
} th_matchmaker_hooks;

th_matchmaker *th_matchmaker_new(th_runtime *runtime, th_matchmaker_hooks hooks);
void th_matchmaker_free(th_matchmaker *matchmaker);
void th_matchmaker_pass(th_matchmaker *p);
void th_matchmaker_made(th_matchmaker *p);

/* On the steady clock. */
int64_t th_matchmaker_next_ms(const th_matchmaker *p);

/* A player, or with 0 anybody, may have begun to seek; a player's last connection has closed. */
void th_matchmaker_wake(th_matchmaker *p, int64_t player);
void th_matchmaker_lose(th_matchmaker *p, int64_t player);

/* For a step that creates. match has the "preset", and its "players", each with a "player". */
bool th_match_create(th_instance *instance, const json_t *match, th_error *error);
