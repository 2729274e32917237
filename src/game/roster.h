/* The seats of a game, and so who "all players" are. Every count follows from the seats' flags
 * and is kept up as they change, so each costs O(1) to read. */
#pragma once

#include "base/time.h"

#include <glib.h>
#include <turnhost/settings.h>

enum {
    TH_SEAT_TAKEN = 1 << 0,
    TH_SEAT_BOT = 1 << 1,
    TH_SEAT_DEAD = 1 << 2,
    TH_SEAT_RESIGNED = 1 << 3,
    TH_SEAT_AUTOPILOT = 1 << 4,
    TH_SEAT_CONTROLLED = 1 << 5, /* taken over by the ruleset */
    TH_SEAT_AWAY = 1 << 6,
    TH_SEAT_ONLINE = 1 << 7,
    TH_SEAT_WANTED = 1 << 8, /* the ruleset wants its input this turn */
    TH_SEAT_FINISHED = 1 << 9,
    TH_SEAT_SPENT = 1 << 10,       /* finished by the ruleset, for good */
    TH_SEAT_AGREES = 1 << 11,      /* to the creator's saving and loading */
    TH_SEAT_ACTED = 1 << 12,       /* its player has given an order or finished, this turn */
    TH_SEAT_LAPSED = 1 << 13,      /* on autopilot only until its player acts */
    TH_SEAT_DISOWNED = 1 << 14,    /* taken from its player, for good */
    TH_SEAT_COVERED = 1 << 15,     /* played as a bot for as long as it is away */
    TH_SEAT_FORFEITED = 1 << 16,   /* it has lost by its own clock */
    TH_SEAT_ASKED = 1 << 17,       /* for the extra turn to come */
    TH_SEAT_OVERDUE = 1 << 18,     /* finished by the timer */
    TH_SEAT_MOVED = 1 << 19,       /* in any turn */
    TH_SEAT_HAD_GO = 1 << 20,      /* some turn has wanted it */
    TH_SEAT_TOOK_ACTION = 1 << 21, /* this turn, by its player or a bot */
    TH_SEAT_REPLACED = 1 << 22,    /* a bot has played it since it has been away */
    TH_SEAT_DESERTED = 1 << 23,    /* it ended the game left to a bot, or caused its abort */
    TH_SEAT_TIMED_OUT = 1 << 24,   /* it was made to resign */
    TH_SEAT_RETURNS = 1 << 25,     /* from its lapse, once this secret turn is over */
    TH_SEAT_CAME = 1 << 26, /* in a tournament: its player has been online, or done anything */
    TH_SEAT_LATE = 1 << 27, /* the rules have ended the game for its missed deadline */
};

/* What a seat has done in one turn. */
#define TH_SEAT_OF_A_TURN                                                                          \
    (TH_SEAT_FINISHED | TH_SEAT_SPENT | TH_SEAT_ACTED | TH_SEAT_OVERDUE | TH_SEAT_TOOK_ACTION)

typedef struct th_seat {
    int number;
    unsigned flags;
    char *name;
    int64_t player;    /* 0 for a bot, and for an imported seat that nobody has claimed */
    int64_t arrival;   /* orders the players by when they sat down */
    int64_t seen_ms;   /* on the steady clock: when it was last online or heard from */
    int64_t seated_ms; /* on that too: when its player got it, if that was in a turn; or 0 */
    int64_t absent_ms; /* how long earlier turns have waited for it since it was last seen */
    int64_t stand_in;  /* another player who may play it, or 0 */
    char *stand_in_name;
    int missed;         /* turns in a row */
    int orders;         /* given this turn */
    GPtrArray *keys;    /* "TURN:KEY", from the last two turns in which it used any */
    GList offline_link; /* data is set while it is in that queue */
    bool changed;
    int votes;            /* bit n: it agrees to the open proposal of kind n */
    int64_t last_action;  /* the number of that input, if it can be undone; or 0 */
    int64_t told_seq;     /* the "seq" of the last hidden event that it was told; or 0 */
    int64_t added_ms;     /* for its bank, during an input */
    int team;             /* or 0 */
    json_t *brought;      /* the "setup" and "profile" of the player who sat down; or NULL */
    int64_t first_player; /* that player */

    /* For the result. */
    int64_t lasted; /* orders the dead by when they died */
    int rank;       /* from the rules, or 0 */
    bool has_score;
    double score;
} th_seat;

/* Read freely; change only through the functions below. */
typedef struct th_roster {
    th_seat *seats; /* by number, so [0] is unused */
    int count;
    int player_seats;
    int joined;  /* players' seats that are taken */
    int living;  /* of those */
    int playing; /* alive, and controlled by a player who is not away */
    int online;
    int awaited;
    int finished;    /* of the awaited */
    guint8 *pending; /* bit n: seat n is awaited and has not finished */
    bool is_secret;  /* no seat may learn which others the turn awaits */
    int64_t arrivals;
    int lowest_free;         /* no seat below it is free */
    GHashTable *by_player;   /* &th_seat.player -> th_seat */
    GHashTable *by_stand_in; /* likewise; NULL until there is one */
    int64_t handovers;       /* counts the changes to either */
    int64_t standings;       /* counts the changes that could give the game another host */
    GQueue offline;          /* who may go away, longest unseen first */
    GArray *changed;         /* seat numbers */
    GArray *flipped;         /* if set, it is given each seat that begins or ceases to be pending */
} th_roster;

/* Seats the bots, after the players' seats. */
void th_roster_init(th_roster *roster, int player_seats, int bots);
void th_roster_clear(th_roster *roster);

/* The same seats, each on autopilot and with nobody behind it. */
void th_roster_copy(th_roster *copy, const th_roster *roster);

/* Gives such a copy what the rules can have changed in another. */
void th_roster_rewind(th_roster *copy, const th_roster *from);

/* NULL unless that seat exists and is taken. */
th_seat *th_roster_seat(const th_roster *roster, int number);

/* The seat that a player has, or stands in for. */
th_seat *th_roster_find(const th_roster *roster, int64_t player);

/* Seats a player in a free seat; with 0 in the lowest, which must exist. */
th_seat *th_roster_take(th_roster *roster, int number, int64_t player, const char *name,
                        int64_t now_ms);
/* Seats bots in free seats, until so many seats in all are taken. */
void th_roster_fill(th_roster *roster, int taken);
void th_roster_assign(th_roster *roster, th_seat *seat, int64_t player);
void th_roster_rename(th_roster *roster, th_seat *seat, const char *name);
void th_roster_name_stand_in(th_roster *roster, th_seat *seat, int64_t player, const char *name);
void th_roster_vacate(th_roster *roster, th_seat *seat);

/* Before the game begins: has two seats, of which either may be free, change players. */
void th_roster_swap(th_roster *roster, th_seat *a, th_seat *b, int64_t now_ms);

/* A lapsed seat's player has moved. In a secret turn, that takes effect only with the second, which
 * is for the turn's end. */
void th_roster_take_back(th_roster *roster, th_seat *seat);
void th_roster_admit_returns(th_roster *roster);

/* For each turn. Going into a secret one or out of it, all seats count as changed. */
void th_roster_set_secret(th_roster *roster, bool is_secret);

/* Counts the seat among those that have changed. */
void th_roster_touch(th_roster *roster, th_seat *seat);

void th_roster_set(th_roster *roster, th_seat *seat, unsigned flags, bool on);

/* Puts the seat last in the queue of those who may go away, if its player is offline. */
void th_roster_note_offline(th_roster *roster, th_seat *seat);

/* The seat's player was there just now: they are not away, and their absence counts from now. */
void th_roster_see(th_roster *roster, th_seat *seat, int64_t now_ms);

void th_roster_mark_away(th_roster *roster, th_seat *seat);

/* Whether any seat that is not a bot's is not this player's. */
bool th_roster_has_others(const th_roster *roster, int64_t player);

/* Of the players who are not away and have not resigned, the first who sat down; or NULL. */
const th_seat *th_roster_first(const th_roster *roster);

static inline bool th_seat_has_agreed(const th_seat *seat, int kind_of_proposal)
{
    return seat->votes >> kind_of_proposal & 1;
}

/* Whether it was imported, and has no player on this server yet. */
bool th_seat_is_unclaimed(const th_seat *seat);

bool th_seat_is_bot_played(const th_seat *seat);
bool th_seat_is_playing(const th_seat *seat);
bool th_seat_is_awaited(const th_seat *seat);
bool th_seat_is_pending(const th_seat *seat);

/* Whether the turn wants it, and it is alive and has not finished, whoever plays it. */
bool th_seat_is_to_move(const th_seat *seat);

/* Appends its members as the protocol shows them, without braces. */
void th_seat_write(const th_seat *seat, bool hides_turn, GString *out);

/* Empties the list of the seats that have changed. */
void th_roster_forget_changes(th_roster *roster);
