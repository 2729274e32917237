/* The inside of a game, for the files of this folder. */
#pragma once

#include "base/random.h"
#include "game/game.h"
#include "game/traits.h"
#include "timer/bank.h"

/* An EOT stops after this many goes, and the next one carries on from there. */
#define MAX_GOES_PER_EOT 100000

/* How long a turn lasts when somebody is playing but nobody is awaited. */
#define IDLE_TURN_MS 1000

#define TH_RULES_FAILED "This game's rules failed on that; the server's log says why."

typedef struct th_role {
    th_actor actor;
    char *name;
    int seat;
    bool automatic;
} th_role;

/* The changes to actors that a preview has asked for. */
typedef struct th_trial {
    GArray *changes;  /* th_change */
    GPtrArray *added; /* th_role, numbered on from last_actor */
    th_actor next;    /* from th_actor_put_next, or 0 */
    GArray *passed;   /* th_entry, from th_forecast_advance */
    th_sched *sched;  /* a copy, as it is after those; NULL while there are none */
} th_trial;

/* What the rules have arranged for the end of this turn, and for the next. */
typedef struct th_plan {
    bool ends_turn;
    bool hides;     /* the next turn is secret */
    bool asks;      /* the seats that have TH_SEAT_ASKED */
    th_actor actor; /* has the next go; or 0 */
    char timer[TH_MAX_TIMER_NAME + 1];
} th_plan;

typedef struct th_checkpoint th_checkpoint;

typedef struct th_host {
    int64_t creator;   /* a player, or 0 */
    bool creator_left; /* they had a seat, and have none now */
    bool is_named;     /* the config names the game */
} th_host;

typedef struct th_turn_state {
    int64_t number;
    bool between;        /* an EOT is done, and the next turn has not begun */
    bool all_finished;   /* the turn may end now */
    bool began_idle;     /* with somebody playing and nobody awaited */
    bool began_up;       /* with a player's actor up */
    bool is_extra;       /* the rules have asked for this turn */
    bool is_thinking;    /* a search bot has yet to move */
    int64_t last_secret; /* the number of the last turn that was; or 0 */
    int bot_turns;       /* in a row, with this one, that have awaited only bots */
    int64_t thinking_ms; /* on the steady clock: since when the search has been waited for */
    th_plan plan;
} th_turn_state;

typedef struct th_timing {
    const th_timer *timer; /* this turn's, which may lag behind the spec's */
    json_t *settings, *memory, *lasting;
    char name[TH_MAX_TIMER_NAME + 1]; /* empty for the entry's own timer */
    bool is_held;        /* paused by its host or players, and then with every other game */
    json_t *idle_timers; /* by name, the "timer" and "lasting" of the others; or NULL */
    th_bank *bank;       /* during a turn with that timer, what is in its memory; or NULL */
    int min_players;
    th_paused_by paused_by;
    int64_t start_ms;      /* the Unix time that the game waits for, or 0 */
    int64_t attended_ms;   /* on the steady clock: when a player last did anything, or was there */
    int64_t grace_ms;      /* on that too: after a restart, nobody loses a seat sooner; or 0 */
    char *deadline_reason; /* why this turn's has last moved, or NULL */
    char *extension_key;   /* of the last extension that had one; or NULL */
    json_t *final_clocks;  /* once the game is over; or NULL */
} th_timing;

typedef struct th_actors {
    th_sched *sched;
    GTree *roles;     /* th_actor -> th_role */
    GArray **by_seat; /* NULL for a seat that has had none */
    th_actor last, up;
    bool are_own;     /* the ruleset adds them itself */
    uint64_t changes; /* in a copy: a hash of the roles that it has added, moved and removed */
} th_actors;

typedef struct th_result {
    json_t *winners;
    int64_t deaths;       /* the last seat's "lasted" */
    th_end_reason reason; /* until the game is over: what it would be, if the rules ended it now */
    bool has_death; /* in this go or input; seats that die in the same one have lasted alike */
} th_result;

/* What holds only during one input or question. */
typedef struct th_game_call {
    th_error *refusal;
    json_t *offers, *channels;
    bool has_added_time;
    th_trial *trial;
    th_checkpoint *checkpoint;
    bool is_anytime, is_timing, is_replaying, is_inexact;
    bool is_starting; /* and the seats have not been given their actors */
} th_game_call;

struct th_game {
    const th_catalog *catalog;
    th_spec spec; /* its entry may be shared, so it is replaced and never changed */
    th_traits traits;
    const th_shortcuts *shortcuts;
    void *state; /* the ruleset's */
    th_random random;
    th_status status;
    int64_t seq, spaced_seq; /* of the last event, as in th_event_header */
    int64_t spectators_seq;  /* of the last line that only they were told; or 0 */
    th_time now;             /* of the last input */
    int revision;
    bool has_old_rules; /* it began before revision 2 */

    /* The parts. */
    th_roster roster;
    th_host host;
    th_turn_state turn;
    th_timing timing;
    th_clock clock; /* goes with the timing */
    th_actors actors;
    th_proposals *proposals; /* NULL until there has been one */
    char *rematch;           /* goes with the proposals */
    th_result result;
    json_t *kept_profiles; /* by seat number; NULL until the rules set one. It may be shared */

    /* None of the rest is saved. */
    th_outcome *outcome; /* during an input */
    th_game_call call;
    th_bot_spec *bots;    /* by seat, or NULL if all are the spec's */
    json_t *moves;        /* where actions are recorded, or NULL */
    GHashTable *memories; /* seat -> the GBytes that its search has kept; or NULL */
    bool is_copy, is_search, is_unchecked;
    th_picker picker; /* in a copy, it may take the place of chance for the plain bot */
    uint64_t epoch;
    char *failure;
    GString *trace;  /* NULL while it is empty */
    int stuck_turns; /* since it was made or loaded */
};

/* How one part of a game is saved, loaded, copied for a search, and freed. Each function is
 * optional. The fields that are tied to a member of th_game are saved and loaded without one. */
typedef struct th_part {
    const th_setting *fields; /* its keys in a snapshot */
    void (*save)(const th_game *game, json_t *saved);
    void (*load)(th_game *game, json_t *saved, th_check *check);
    void (*copy)(th_game *copy, const th_game *game);
    void (*clear)(th_game *game);
} th_part;

extern const th_part th_roster_part, th_host_part, th_turn_part, th_timing_part, th_actors_part,
    th_proposals_part, th_result_part, th_profiles_part;

/* All of those, each after the ones that it needs; and then NULL. */
extern const th_part *const th_game_parts[];

/* The function of a kind of input. It checks everything before it changes anything. For an input
 * from a seat, that seat is known to be taken. */
typedef bool th_input_function(th_game *game, const th_input *input, th_error *error);

#define TH_INPUT_FUNCTION(constant, name, source) th_input_function th_apply_##name;
TH_INPUT_KINDS(TH_INPUT_FUNCTION)

/* outcome.c: the first two emit an event of the server's own, and take its body. */
void th_announce(th_game *game, th_event_type type, int seat, json_t *body);
void th_announce_to(th_game *game, th_event_type type, int seat, json_t *body, const GArray *seats);
void th_announce_to_spectators(th_game *game, th_event_type type, json_t *body);
void th_game_redraw(th_game *game, th_redraw redraw);

/* Has the deadline announced, and keeps the reason for the state. */
void th_game_move_deadline(th_game *game, const char *reason);

/* query.c: whether anything is done for a seat that has not finished in time. */
bool th_game_has_timeouts(const th_game *game);

/* turn.c: false if the entry has no such timer. */
bool th_turn_plan_timer(th_game *game, const char *name);

/* require.c: a seat may be NULL, except for the two that ask whether it is alive or unspent. */
bool th_require_running(const th_game *game, th_error *error);
bool th_require_turn(const th_game *game, int64_t turn, th_error *error);
bool th_require_seat(const th_seat *seat, th_error *error);
bool th_require_alive(const th_seat *seat, th_error *error);
bool th_require_unspent(const th_seat *seat, th_error *error);
bool th_require_wanted(const th_game *game, const th_seat *seat, th_error *error);
bool th_require_unfinished(const th_game *game, const th_seat *seat, th_error *error);

/* game.c: a game with its spec and roster, but no scheduler, timer or state. Takes entry. */
th_game *th_game_frame(const th_catalog *catalog, json_t *entry);

/* Takes the entry's th_live_keys. */
void th_game_configure(th_game *game, const json_t *given);

/* defaults.c: gives an entry of the first release the keys that it lacks, as it played. */
void th_entry_migrate(json_t *entry);

/* result.c: ends the game over the heads of its rules. */
void th_game_end_by(th_game *game, th_end_reason reason, const int *winners, size_t count);

/* Takes the seats that have any of the flags off the list of winners. */
void th_result_drop_winners(th_game *game, unsigned flags);

/* Once the input that has ended the game is over: decides who has deserted, and what follows. */
void th_result_close(th_game *game);

/* attendance.c: whether the seat is out of a tournament's game if it misses its next deadline. */
bool th_attendance_is_due(const th_game *game, const th_seat *seat);

/* For a tournament's game that has ended on time: whoever never came has lost it too. */
void th_attendance_close(th_game *game);

/* abort.c: whether the game has abort_unplayed, and the seat, which may be NULL, has yet to move.
 */
bool th_abort_awaits_move(const th_game *game, const th_seat *seat);

/* For seats that are about to be out, or with none for a deadline. True if it has ended the game.
 */
bool th_abort_if_unplayed(th_game *game, const int *leavers, size_t count);

/* absence.c: the seats must be alive. */
void th_absence_resign(th_game *game, const int *seats, size_t count, th_end_reason reason);

/* The other players have had enough of waiting for it. */
void th_absence_remove(th_game *game, th_seat *seat);

/* Deals with the seats that a turn has ended on. */
void th_absence_end_turn(th_game *game, bool by_the_clock);

/* The same for a go that gets no turn. */
void th_absence_skip_go(th_game *game);

/* For when the clock starts, or starts again. */
void th_absence_restart(th_game *game);

/* When, on the steady clock, th_absence_tick next has something to do other than a forfeit. */
int64_t th_absence_next_ms(const th_game *game);
void th_absence_tick(th_game *game);

/* teams.c: gives each seat the team that the entry has for it. */
void th_teams_assign(th_game *game);

/* For seats that have just been marked as resigned: the living seats of the teams that no player is
 * left in. */
GArray *th_teams_list_deserted(const th_game *game, const int *leavers, size_t count);

/* setup.c: gives a seat what its player joins with. */
void th_setup_bring(th_seat *seat, const th_input *join);

/* host.c */
void th_host_set_origin(th_game *game, int64_t creator, bool is_named);

/* For a player who gets a seat, or loses one. */
void th_host_track(th_game *game, int64_t player, bool is_seated);

/* Whether the config or an admin has made it, and newcomers can still sit down. Those who are
 * there then cannot end it, or hurry it on, for those who have yet to come. */
bool th_game_is_open_to_all(const th_game *game);

/* proposals.c: passes and drops the open ones as the game now stands, after any input. */
void th_proposals_review(th_game *game);

/* Drops the open one of a kind, if it rests on what the seat wanted before. */
void th_proposals_withdraw(th_game *game, const th_seat *seat, th_proposal_kind kind);

/* Drops those that the seat has passed over by moving. */
void th_proposals_pass_over(th_game *game, const th_seat *seat);
int64_t th_proposals_next_ms(const th_game *game);

/* proposal_rules.c: why it makes no sense as the game stands, or NULL. */
const char *th_proposal_objection(const th_game *game, const th_proposal *p);

/* False, with the error, unless it can be opened now. */
bool th_proposal_may_open(const th_game *game, const th_proposal *p, th_error *error);
bool th_proposal_needs_vote(const th_game *game, const th_proposal *p, const th_seat *seat);
bool th_proposal_may_vote(const th_game *game, const th_proposal *p, const th_seat *seat,
                          th_error *error);
bool th_proposal_has_passed(const th_game *game, const th_proposal *p);

/* proposals_save.c: the first makes them, if the game has none. */
th_proposals *th_proposals_of(th_game *game);
void th_proposals_clear(th_game *game);
json_t *th_proposals_save(const th_game *game);
void th_proposals_load(th_game *game, const json_t *saved, th_check *check);

/* cycle.c */
void th_cycle_start(th_game *game, bool all_bots);
void th_cycle_seat_newcomer(th_game *game, th_seat *seat);
void th_cycle_end_turn(th_game *game, const char *reason);
void th_cycle_begin_turn(th_game *game);

/* Weighs the roster and asks the timer, after any input. */
void th_cycle_judge(th_game *game);

/* timing.c */
void th_game_set_timer(th_game *game, json_t *settings);

/* For a turn that is beginning: one of the entry's timers, or with an empty name its own. */
void th_timing_switch(th_game *game, const char *name);
void th_timing_ask(th_game *game);

/* As th_game_seat_clocks, whatever the game's status. */
json_t *th_timing_seat_clocks(const th_game *game, th_time now);

/* Puts the time that the rules have added into the banks. */
void th_timing_take_added(th_game *game);

/* Tells the timer that the turn is over. */
void th_timing_close(th_game *game);

/* Brings the timer's memory up to date, for saving. */
void th_timing_write(const th_game *game);
void th_timing_clear(th_game *game);

/* timing_save.c: checks the timers in a snapshot. */
bool th_timing_check(const th_catalog *catalog, json_t *saved, th_origin origin, th_check *check);

/* timing.c, for the host and for proposals. */
void th_game_pause(th_game *game, th_paused_by by);

/* Why the deadline cannot be moved back by so much, or NULL. */
const char *th_extension_objection(const th_game *game, int64_t ms);

/* Returns by how much it has moved. */
int64_t th_game_extend(th_game *game, int64_t ms, bool in_days);

/* checkpoint.c: before any change to a seat's flags, or to an actor. */
void th_checkpoint_keep_seats(const th_game *game);
void th_checkpoint_keep_actors(const th_game *game);

/* bot.c: gives a ruleset-controlled seat's orders, or plays out its go. */
void th_bot_play(th_game *game, th_seat *seat);

/* For a player who has run out of time: acts for their seat until it may finish. */
void th_bot_make_due_move(th_game *game, th_seat *seat);

/* Has the plain bot move for the seats whose search has been given up. */
void th_bot_tick(th_game *game);

/* pace.c: the turns that wait for no player. */
void th_pace_begin_turn(th_game *game);

/* Notes whether a search bot is waited for, after any input. */
void th_pace_review(th_game *game);

/* Whether the turn must not end early yet; and whether it ends now, whatever its timer says. */
bool th_pace_holds(const th_game *game, int64_t elapsed_ms);
bool th_pace_ends_turn(const th_game *game, int64_t elapsed_ms);

/* When, on the steady clock, either of those can change or a search is given up. */
int64_t th_pace_next_ms(const th_game *game);
int64_t th_pace_give_up_ms(const th_game *game);

/* plan.c: how many of the scheduler's entries the actor that was put next passes over. It is
 * TH_EXTRA_GO if its go is an extra one. */
#define TH_EXTRA_GO (-1)
int th_plan_count_skipped(th_game *game, th_actor actor);

/* The scheduler's next actor, or the one that was put next. */
th_actor th_plan_take_go(th_game *game);

/* The scheduler's next entries, as a preview would have them; for g_free. No round ends
 * among the first skipped of them. */
th_entry *th_look_ahead(th_game *game, int skipped, int count);

/* offers.c: what the rules list for a seat, or NULL after they have refused the prefix. */
json_t *th_list_offers(th_game *game, int seat, const json_t *prefix);

/* Sets *is_anytime. False, with the error, unless the seat, which may be NULL, can take the action
 * now as far as the turn goes. */
bool th_require_able(th_game *game, const th_seat *seat, const json_t *action, bool *is_anytime,
                     th_error *error);

/* The second is for rules that leave it to us: whether the seat must act, if it has any offer. */
bool th_rules_let_finish(th_game *game, int seat);
bool th_must_take_an_offer(const th_game *game, int seat);

/* Has the rules apply an action; and notes that they have. */
bool th_take_action(th_game *game, int seat, const json_t *action);
void th_note_action(th_game *game, int seat);

/* menu.c: false if the picker has taken no action, or the rules refuse it. */
bool th_pick_and_act(th_game *game, int seat, const json_t *prefix, th_picker picker);

/* roles.c */
void th_actors_init(th_game *game);
th_role *th_role_find(const th_game *game, th_actor actor);
void th_role_admit(th_game *game, th_role role);
void th_role_remove(th_game *game, th_actor actor);
void th_role_free(void *role);

/* For two copies that have come from the same game. */
void th_actors_assign(th_game *copy, const th_game *from);

/* actors.c */
void th_actors_add_default(th_game *game, int seat);
void th_actors_add_first(th_game *game);
void th_actors_remove_all(th_game *game, int seat);

/* Renames a seat, and its actors that have its name. */
void th_actors_rename_seat(th_game *game, th_seat *seat, const char *name);

/* Whether any playing seat has an actor that will come up. */
bool th_actors_any_due(const th_game *game);

/* Ends the go of the actor that is up, if any. */
void th_actors_stand_down(th_game *game);

/* seating.c: the seat has a new player, whom the turn has not been waiting for. */
void th_seating_note_arrival(th_game *game, th_seat *seat);
