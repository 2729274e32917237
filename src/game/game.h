/* A game is a deterministic state machine: inputs in, outcomes out. It reads no clock; its owner
 * asks th_game_due for the input that time calls for, and applies it like any other. */
#pragma once

#include "base/error.h"
#include "game/clock.h"
#include "game/input.h"
#include "game/outcome.h"
#include "game/proposals.h"
#include "game/result.h"
#include "game/roster.h"
#include "game/spec.h"

/* A game whose ruleset has failed is halted, and good for nothing but th_game_failure. */
typedef enum th_status { TH_WAITING, TH_RUNNING, TH_OVER, TH_HALTED } th_status;
extern const char *const th_status_names[];

/* A journal must replay to what it recorded, so whatever the engine does differently from an
 * earlier release depends on the game's revision. The first release's is 0. */
#define TH_REVISION 2

/* Shares entry, which is checked and must never change again; the game keeps no password. seed is
 * used if entry has none. */
th_game *th_game_new(const th_catalog *catalog, const json_t *entry, const char *seed, th_time now);
void th_game_free(th_game *game);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_game, th_game_free)

/* Applies input and fills outcome, or changes nothing and fills error. Either way the caller
 * clears outcome. Inputs come in the order of their steady times, and while th_game_due is true
 * none but the one due, or a presence with the time of the last. */
bool th_game_apply(th_game *game, const th_input *input, th_outcome *outcome, th_error *error);

/* Why the ruleset failed in the last input, which was then neither applied nor harmless; or NULL.
 */
const char *th_game_failure(const th_game *game);

/* The lines that the ruleset has traced since the last such call, for g_free; or NULL. */
char *th_game_take_trace(th_game *game);

/* Changes with each input, so that a ruleset can budget its work. */
uint64_t th_game_epoch(const th_game *game);

/* Whether an input is being applied, as against a question answered. */
bool th_game_is_in_input(const th_game *game);

/* Tells the game that nothing more is asked of it for now, so that it can take less memory. */
void th_game_rest(th_game *game);

/* Whether the last input has used arithmetic that another machine may round otherwise. */
bool th_game_is_inexact(const th_game *game);

/* How often a bot has taken all the actions that it may in one turn, and not ended it. */
int th_game_stuck_turns(const th_game *game);

/* Whether a later process might replay the last input otherwise: for that reason, or because it ran
 * a plug-in, which may have been changed by then. */
bool th_game_needs_snapshot(const th_game *game);

/* Whether a tick or a beginning is due; if so, fills input with it. */
bool th_game_due(const th_game *game, th_time now, th_input *input);

/* When th_game_due will next be true. */
th_alarm th_game_alarm(const th_game *game);

/* The whole game, as readable JSON that shares nothing with it. Loading checks that in place, and
 * gives a game that plays on exactly alike. */
json_t *th_game_save(const th_game *game);
th_game *th_game_load(const th_catalog *catalog, json_t *saved, th_origin origin, th_check *check);

/* Says where a game comes from, and brings it to this release's ways. For a game that has a
 * journal, that is an input. */
void th_game_set_origin(th_game *game, int64_t creator, bool is_named);
int th_game_revision(const th_game *game);

/* Whether it began before revision 2. Such a game keeps the defaults that it had, its seats may
 * pass unless its rules forbid that, and the mistakes of its script that were tolerated then still
 * are. */
bool th_game_has_old_rules(const th_game *game);

/* A checked entry as this game would take it, with all that it leaves unsaid; a new reference. */
json_t *th_game_complete_entry(const th_game *game, const json_t *entry);

/* Gives a game from the past today's config, seat owners and kicks. Seats that it does not have yet
 * are left to be joined. */
void th_game_inherit(th_game *past, const th_game *today);

/* Its next event comes after this one. */
void th_game_skip_seq(th_game *game, int64_t seq, int64_t spaced_seq);

/* For a game that is not from this journal, whose actions cannot be undone. */
void th_game_forget_actions(th_game *game);

/* Consent to saving and loading is for one load. */
void th_game_use_consent(th_game *game);

/* Other dice from here on, which follow from the old ones and salt. */
void th_game_reseed(th_game *game, int64_t salt);

/* The player who may steer it, or 0. */
int64_t th_game_host(const th_game *game);
bool th_game_has_lost_its_creator(const th_game *game);

/* Whether a player who is no admin may start its clock again. */
bool th_game_may_resume(const th_game *game, int64_t player, bool is_host_here, th_error *error);
th_paused_by th_game_paused_by(const th_game *game);

/* Why this turn's deadline has last moved, or NULL. */
const char *th_game_deadline_reason(const th_game *game);

/* A time zone that its timer needs and the system lacks, or NULL. */
const char *th_game_missing_zone(const th_game *game);

/* When, on the steady clock, a seat that is offline will be away as things stand; or TH_NEVER. */
int64_t th_game_away_ms(const th_game *game, const th_seat *seat);

/* Whether a seat's own clock is running. */
bool th_game_charges_seats(const th_game *game);

/* As of the last input; TH_NEVER unless the timer has a clock for each seat. */
int64_t th_game_seat_left_ms(const th_game *game, int seat);

const th_spec *th_game_spec(const th_game *game);
const th_roster *th_game_roster(const th_game *game);
const th_clock *th_game_clock(const th_game *game);
th_status th_game_status(const th_game *game);

/* Of the last event, as in th_event_header. */
int64_t th_game_seq(const th_game *game);
int64_t th_game_spaced_seq(const th_game *game);

/* The "seq" of the last that a seat was told; with 0 the spectators, and with -1 everybody. */
int64_t th_game_seq_for(const th_game *game, int seat);
bool th_game_has_spectators_chat(const th_game *game);

size_t th_game_actor_count(const th_game *game);

/* Of the last input. */
th_time th_game_now(const th_game *game);

/* The Unix time at which a game that is waiting will start, or TH_NEVER. */
int64_t th_game_start_ms(const th_game *game);

/* The milliseconds left to each player's seat; NULL unless the timer has such clocks. Once the game
 * is over, they stand still. */
json_t *th_game_seat_clocks(const th_game *game, th_time now);

/* The seat that is up in sequential mode, or 0. */
int th_game_active(const th_game *game);

/* Whether this turn is one that the rules have asked for, and whether it awaits only bots. */
bool th_game_is_extra_turn(const th_game *game);
bool th_game_is_bots_turn(const th_game *game);

/* Whom the turn awaits, as far as a seat may know, or with 0 a spectator. */
typedef struct th_awaiting {
    int active, awaited, finished;
} th_awaiting;
th_awaiting th_game_awaiting(const th_game *game, int viewer);
bool th_game_is_secret_turn(const th_game *game);

/* The number of the last turn that was, or 0. */
int64_t th_game_last_secret_turn(const th_game *game);

/* Whether the turn is waiting for the seat, and the viewer may know that. */
bool th_game_is_seen_waiting(const th_game *game, int seat, int viewer);

/* Where a seat may speak now, or with 0 a spectator; NULL if the rules leave chat alone. */
json_t *th_game_channels(th_game *game, int seat);

/* One of those: with name NULL, the first that everybody hears. NULL, with the error, for none. */
json_t *th_game_find_channel(th_game *game, int seat, const char *name, th_error *error);

/* Whether the rules accept a seat's setup, or with 0 the game's. */
bool th_game_check_setup(th_game *game, const json_t *setup, int seat, th_error *error);

/* The same for the setup of a checked entry, if it has one. */
bool th_entry_check_setup(const th_catalog *catalog, const json_t *entry, th_error *error);

/* What the rules have set for the player who brought a profile to the seat, still the game's; NULL
 * if there is none, or another has the seat now. */
const json_t *th_game_kept_profile(const th_game *game, int seat);

/* Whether several seats may move in this turn, none after another. */
bool th_game_is_together(const th_game *game);

/* Whether its bots get turns of their own, to search in or to be watched in. */
bool th_game_is_paced(const th_game *game);

/* The bot that plays a seat. A simulation can seat its own, which a save does not keep. */
const th_bot_spec *th_game_bot(const th_game *game, int seat);
void th_game_set_bot(th_game *game, int seat, th_bot_spec bot);

/* What a seat's search has kept for its next one, still the game's; or NULL. A save has none. */
GBytes *th_game_memory(const th_game *game, int seat);
void th_game_set_memory(th_game *game, int seat, GBytes *memory);

/* Whether the turn is waiting for a TH_INPUT_BOT: for any seat, and for one. */
bool th_game_is_thinking(const th_game *game);
bool th_game_is_thinking_for(const th_game *game, int seat);

/* From now on, each action that is taken is appended to the list, with its turn and seat. */
void th_game_record_moves(th_game *game, json_t *moves);
json_t *th_game_moves(const th_game *game);

/* How to play, or NULL. It is good until the next call on the game. */
const char *th_game_help(const th_game *game);

/* The seats that a newcomer could take now. */
int th_game_free_seats(const th_game *game);

/* Whether the seat's action with this turn and retry key was accepted. */
bool th_game_knows_key(const th_game *game, int seat, int64_t turn, const char *key);

/* A list of seats, still the game's; NULL until it is over. */
const json_t *th_game_winners(const th_game *game);

/* Counts the player's seat, if they have one, as changed. */
void th_game_touch_seat(th_game *game, int64_t player);

/* As th_roster_forget_changes. */
void th_game_forget_seat_changes(th_game *game);

/* The rest show the game to a seat, or with 0 to a spectator, and change nothing. The two parts
 * of a view may each be NULL; see th_ruleset. */
json_t *th_game_common_view(const th_game *game);
json_t *th_game_own_view(const th_game *game, int seat);
json_t *th_game_forecast(th_game *game, int seat, int count);

/* Whether the seat's forecast begins with an actor that is up: there is one, and it is in sight. */
bool th_game_shows_who_is_up(const th_game *game, int seat);
bool th_game_is_turn_of(const th_game *game, int seat);
bool th_game_may_finish(th_game *game, int seat);
json_t *th_game_actions(th_game *game, int seat, const json_t *prefix, th_error *error);
json_t *th_game_preview(th_game *game, int seat, const json_t *action, th_error *error);
