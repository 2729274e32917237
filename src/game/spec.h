/* What a game is made from: its entry under "games" or "presets", checked. */
#pragma once

#include "sched/sched.h"

#include <turnhost/timer.h>

#define TH_MAX_SEATS 10000
#define TH_MAX_TITLE 100
#define TH_MAX_PASSWORD 256
#define TH_MAX_VERSION 32
#define TH_MAX_TIMERS 32
#define TH_MAX_TIMER_NAME 32

/* The rulesets and timers that an entry may name. Both lists end with NULL. */
typedef struct th_catalog {
    const th_ruleset *const *rulesets;
    const th_timer *const *timers;
    const th_ruleset *scripted; /* plays every entry that has a script. Its check is all that such
                                   an entry's mode and options get */
    const void *const *plugins; /* those of the rulesets and timers that are; may be NULL */
    bool closed;                /* it has its plug-ins, and takes no more */
} th_catalog;

typedef enum th_start { TH_START_FULL, TH_START_NOW } th_start;

typedef enum th_on_lapse { TH_LAPSE_BOT, TH_LAPSE_RESIGN } th_on_lapse;
typedef enum th_on_away { TH_AWAY_SKIP, TH_AWAY_BOT, TH_AWAY_RESIGN } th_on_away;

typedef enum th_bot_type { TH_BOT_PLAIN, TH_BOT_RANDOM, TH_BOT_SEARCH } th_bot_type;

#define TH_MAX_PLAYOUTS 1000000
#define TH_MAX_LEVEL 8

typedef struct th_bot_spec {
    th_bot_type type;
    int playouts; /* or 0 for as many as the level has */
    int64_t max_time_ms;
    int level;                       /* or 0 */
    int64_t (*now_us)(void *unused); /* with this, a game that has no server keeps to max_time */
} th_bot_spec;

typedef struct th_spec {
    json_t *entry;
    const th_ruleset *ruleset;
    th_mode mode;
    th_start start;
    int seats, bots;
    bool repeat, hosted, forfeit, play_on, rated, abort_unplayed, is_in_tournament;
    th_on_lapse on_lapse;
    th_on_away on_away;
    int64_t abandon_after_ms; /* 0 for never */
    int64_t remove_after_ms;  /* likewise */
    int64_t proposal_time_ms;
    int missed_turns;      /* 0 for never */
    int64_t away_after_ms; /* 0 for never */
    th_sched_options scheduler;
    th_bot_spec bot;
    int64_t bot_delay_ms;
} th_spec;

extern const th_setting th_spec_settings[];
extern const th_setting th_timer_settings[]; /* those that every timer has */
extern const char *const th_mode_names[];
extern const th_setting th_bot_settings[];

/* The keys of an entry that a game can take anew after it was created; ends with NULL. */
extern const char *const th_live_keys[];

/* Those that only a script's entry has, and that an upgrade replaces. */
extern const char *const th_script_keys[];

/* What was stored is held to the tables only: the rulesets' and timers' own checks may depend on
 * the date or the system, and must never lock a running game out. */
typedef enum th_origin { TH_FROM_STORE, TH_FROM_OUTSIDE } th_origin;

/* Both check in place, as th_check_settings does. */
bool th_spec_check(const th_catalog *catalog, json_t *entry, th_origin origin, th_check *check);
bool th_timer_check(const th_catalog *catalog, json_t *timer, th_origin origin, th_check *check);

/* A checked entry with all that it leaves unsaid, as a new reference; a copy if it lacked any. */
json_t *th_entry_with_defaults(const json_t *entry);

/* Replaces the values of those keys with another entry's, which may be NULL, or their defaults. */
void th_entry_take_defaults(json_t *entry, const json_t *from);

/* Fills spec from a checked entry, which it borrows. */
void th_spec_read(const th_catalog *catalog, json_t *entry, th_spec *spec);

bool th_catalog_has_plugin(const th_catalog *catalog, const void *ruleset_or_timer);

/* NULL if there is none of that name. */
const th_ruleset *th_ruleset_find(const th_catalog *catalog, const char *name);
const th_timer *th_timer_named(const th_catalog *catalog, const char *type);

/* Gives an entry the ruleset's defaults, and checks its mode, options, timers' names and bot. */
void th_spec_check_rules(const th_ruleset *ruleset, json_t *entry, th_check *check);

/* The timer that checked settings name. */
const th_timer *th_timer_find(const th_catalog *catalog, const json_t *settings);

/* Those of players and of bots together. */
int th_entry_seat_count(const json_t *entry);

/* Whether each of its turns has a deadline. */
bool th_entry_has_time_limit(const json_t *entry);

/* Who may make its games besides an admin: "anybody", only a "match", or only the "admin". */
const char *th_entry_maker(const json_t *entry);

typedef enum th_seating { TH_SEATING_JOINED, TH_SEATING_CHOSEN, TH_SEATING_RANDOM } th_seating;
extern const char *const th_seating_names[];
th_seating th_entry_seating(const json_t *entry);

/* Whether its players may make that kind of proposal. */
bool th_entry_allows(const json_t *entry, const char *kind);

/* For an entry that has no "seats". fixed is the only number that its rules take, or 0. */
void th_entry_default_seats(json_t *entry, int64_t fixed);
