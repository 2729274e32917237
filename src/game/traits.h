/* What the engine knows of one game's rules beyond their table. All scripts share one table, so
 * each says here which functions it really has. */
#pragma once

#include "game/game.h"
#include "game/menu.h"

typedef struct th_traits {
    bool chooses, times_out, has_anytime, resamples, evaluates, is_perfect, decides_finish;
    bool has_channels, checks_setup;
    bool views_may_share_keys; /* and then the member of a seat's own view is the one shown */
} th_traits;

#define TH_COMMON_VIEW (-1)

/* Ways in which a ruleset of our own can save work. Each is optional. */
typedef struct th_shortcuts {
    void (*rest)(void *state);
    const char *(*help)(const void *state);

    /* These four are for the functions of game/copy.h. The first is false if no action was taken,
     * and the second if the state cannot be made like the other. */
    bool (*pick_and_act)(void *state, int seat, const json_t *prefix, th_picker picker);
    bool (*assign)(void *state, const void *from);
    uint64_t (*hash)(const void *state);
    bool (*is_sound)(void *state);

    /* For an unchecked copy: the ruleset's choose and then its act. False if it chose nothing. A
     * refusal fails the copy. */
    bool (*choose_and_act)(void *state, int seat);

    /* Appends the members that the ruleset's view would give, or with TH_COMMON_VIEW its
     * common_view, as th_json_append_members writes them. */
    void (*write_view)(const void *state, int seat, GString *out);
} th_shortcuts;

/* For the ruleset's create. */
void th_game_set_traits(th_game *game, th_traits traits, const th_shortcuts *shortcuts);
const th_traits *th_game_traits(const th_game *game);

/* Appends the members of a seat's own view, or of TH_COMMON_VIEW, without braces. */
void th_game_write_view(const th_game *game, int seat, GString *out);

/* As th_emit, for an event's members as text, among which are neither "seq" nor "turn". */
void th_emit_members(th_game *game, const GString *members);

/* Whether it is a search's copy, whose events nobody hears. */
bool th_game_is_copy(const th_game *game);

/* See th_copy_begin_search. */
bool th_game_is_search(const th_game *game);
bool th_game_is_unchecked(const th_game *game);

/* Whether the action that the rules are given is known to be on one of their lists. */
bool th_game_has_listed_action(const th_game *game);

/* Whether the input that is being applied has been accepted before. */
bool th_game_is_replaying(const th_game *game);

/* False if it is an error to make the seat alive. */
bool th_seat_may_revive(const th_game *game, int seat);
#define TH_CANNOT_REVIVE "seat %d has resigned, and cannot be made alive again"

/* See th_game_is_inexact. */
void th_game_mark_inexact(th_game *game);
