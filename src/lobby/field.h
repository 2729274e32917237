/* A tournament as a whole, in memory: its entrants, its boards, and what they add up to.
 *
 * No score is stored. A board has the places of its game, which that game's own commit writes and
 * takes back, and the standings are worked out from the boards whenever they are needed. So they
 * are right after a void or a rollback. Points are counted in halves. */
#pragma once

#include "store/tournaments.h"

/* Whoever is absent in so many rounds is no longer paired. */
#define TH_MAX_ABSENCES 2

typedef struct th_competitor {
    th_entrant entrant;
    int points, buchholz;
    int berger; /* in quarters of a point */
    int byes, absences;
    int last_place;  /* at a knockout's table */
    bool has_played; /* or been paired */
    int rank;        /* from th_field_rank */
} th_competitor;

typedef struct th_field {
    th_tournament tournament;
    GPtrArray *competitors; /* by seed, and then in the order of entry */
    GHashTable *by_player;
    GArray *boards;  /* th_board, by round, position and replay */
    GArray *dropped; /* th_board: the others */
    int last_board;  /* the highest number */
} th_field;

/* NULL if there is no such tournament. */
th_field *th_field_read(th_db *db, int64_t key);
void th_field_free(th_field *field);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_field, th_field_free)

/* Takes both lists, which are as the store gives them. */
th_field *th_field_new(th_tournament tournament, GArray *entrants, GArray *boards);

static inline th_board *th_field_board(const th_field *field, guint index)
{
    return &g_array_index(field->boards, th_board, index);
}

/* Whoever has a seat at a board is found. */
th_competitor *th_field_find(const th_field *field, int64_t player);

/* Whether they are to be paired again. */
bool th_competitor_is_in(const th_competitor *competitor);

/* What a seat has got at a board of a round robin or a Swiss. */
int th_board_points(const th_field *field, const th_board *board, int seat);

/* The competitors who are shown, the best first, each with their rank. */
GPtrArray *th_field_rank(const th_field *field);

/* How many rounds a tournament that begins with so many players needs; 0 if that is not known. */
int th_expected_rounds(const th_tournament *tournament, int players);

/* How many it can have at most. */
int th_most_rounds(const th_tournament *tournament, int players);

/* How many players meet at once: a table, or in a round robin of equal teams a team. */
int th_group_size(const th_tournament *tournament);
