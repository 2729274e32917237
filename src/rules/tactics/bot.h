/* The one scorer behind every behaviour. A score is in hundredths of a hit point, times a weight
 * in percent. It uses only what the combatant's side can see. */
#pragma once

#include "rules/tactics/battle.h"

/* A square that the combatant could be on. */
typedef struct spot {
    int square, cost;
    int strides;                /* the points that it takes to get there */
    bool by_step;               /* a Step gets there */
    int worth;                  /* of standing there, less what getting there would cost */
    int strikes[POINTS_PER_GO]; /* of the best Strike from there, after that many attacks */
} spot;

typedef struct survey {
    battle *battle;
    const combatant *self;
    const behaviour *weights;
    const combatant *foes[MAX_COMBATANTS], *ward; /* the latter is its frailest ally, or NULL */
    int threats[MAX_COMBATANTS];                  /* each foe's expected damage from one Strike */
    int foe_count, least_hp, caution;
    GArray *spots; /* the first is where it stands */
} survey;

/* survey.c: analyses the field for c. The caller frees the spots. */
void tac_survey(battle *b, const combatant *c, survey *s);
int tac_danger(const survey *s, int square);

/* The worth of a contest that does damage: by the degrees' halves of it, given from the worst. */
int tac_harm(const survey *s, const combatant *target, const contest *k, dice damage,
             const int halves[4]);
int tac_strike_worth(const survey *s, int from, int attacks, const step *strike, const weapon *w,
                     const combatant *target);

/* worth.c: of one step by s->self as it is; *chance is that of its success, in percent. */
int tac_step_worth(const survey *s, const step *st, const choice *ch, int *chance);

/* bot.c: the next action for c, or false if it is done. */
bool tac_decide(battle *b, combatant *c, plan *p);
