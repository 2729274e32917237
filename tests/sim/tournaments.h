/* Tournaments, for a single server and a cluster alike: what clients ask of them, and what must
 * hold of them in the store. Their preset is "t", and nobody plays their games: an admin decides
 * some, and the rest are lost on time. */
#pragma once

#include "base/json.h"
#include "store/db.h"

/* What the clients last heard. */
typedef struct sim_tournament {
    char id[72], game[72];
    bool is_waiting, is_over;
    int entrants;
} sim_tournament;

/* Returns the method of a client's next request, and gives its params. */
const char *tournaments_ask(const sim_tournament *t, GRand *chance, bool is_admin,
                            bool may_roll_back, json_t **params);

/* False if the request is none of those. */
bool tournaments_hear(sim_tournament *t, GRand *chance, const json_t *request,
                      const json_t *answer);

/* For a server that has been left alone for a while. NULL, or what is wrong. rounds is given how
 * many have been paired in all. */
char *tournaments_audit(th_db *db, int *rounds);
