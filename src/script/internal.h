/* How a script is held.
 *
 * Each game has a Lua state of its own. Once the script has been run, everything that it can reach
 * is frozen; from then on only the state table changes. Both kinds of table are guarded: their
 * contents move to a hidden table behind an empty one, so that every write is seen. That gives
 * read-only views, undo, and a state that can always be saved.
 *
 * A Lua error is a longjmp, so a function that takes a lua_State owns no C memory. */
#pragma once

#include "base/text.h"
#include "game/game.h"

#include <lauxlib.h>
#include <lua.h>

/* What the function that is running may do. Each includes those before it. */
typedef enum { SCR_LOAD, SCR_READ, SCR_PREVIEW, SCR_WRITE } scr_access;

typedef struct scr_budget {
    int64_t steps, steps_left;
    size_t memory, used;
    int64_t output_left;
    int64_t began_us, cpu_began_us;
    bool lifted, swollen, long_string;
} scr_budget;

typedef struct script {
    lua_State *lua;
    th_game *game;   /* NULL while an entry is checked */
    json_t *sources; /* module -> text */
    th_check *check; /* if set, missing modules are read through it */
    char *folder;    /* from here */
    scr_budget budget;
    uint64_t epoch;
    scr_access access;
    bool undoing; /* writes are logged */
    lua_Integer logged;
    bool doomed;  /* the error that is on its way cannot be caught */
    bool refused; /* and it is game.refuse */
    bool started;
    json_t *scratch; /* what a call is building, kept here in case it fails */
    char *broken;    /* why the script did not load */
} script;

static inline script *scr_of(lua_State *lua)
{
    return *(script **)lua_getextraspace(lua);
}

/* In the registry. */
#define SCR_RULES "rules"
#define SCR_STATE "state"

/* budget.c */
lua_State *scr_new_lua(script *s);
void scr_refill(script *s, int64_t steps);

/* For work that Lua does in C, where no step is counted. */
void scr_charge(lua_State *lua, double steps);

/* An error that no pcall stops. The format is lua_pushfstring's. */
int scr_doom(lua_State *lua, const char *format, ...);

/* guard.c */
typedef enum { SCR_PLAIN, SCR_FROZEN, SCR_STATEFUL } scr_kind;

/* Pushes the table that really holds a table's contents. */
scr_kind scr_push_contents(lua_State *lua, int table);

/* Makes the empty table stand for the one at the top, which is popped. */
void scr_guard(lua_State *lua, int table, scr_kind kind);

/* As #, but a function of the contents alone, also where there are holes. */
lua_Integer scr_length(lua_State *lua, int table);
void scr_begin_undo(lua_State *lua);
void scr_undo(lua_State *lua);

/* freeze.c: freezes all that the value at the top reaches, and pops it. */
void scr_freeze(lua_State *lua);

/* Puts back any of the script's own variables that has changed, and returns its name. */
const char *scr_restore_variables(lua_State *lua);
int scr_setmetatable(lua_State *lua);
int scr_getmetatable(lua_State *lua);

/* order.c: n if the keys are exactly 1 to n, and otherwise -1. Both take unguarded contents. */
lua_Integer scr_list_length(lua_State *lua, int contents);

/* Pushes a list of the keys, in order, and returns how many. */
lua_Integer scr_push_keys(lua_State *lua, int contents);
int scr_pairs(lua_State *lua);
int scr_next(lua_State *lua);
int scr_sort(lua_State *lua);

/* library.c: makes the globals. */
void scr_open_library(lua_State *lua);

/* pattern.c: at most how many steps a search could take. */
double scr_pattern_cost(lua_State *lua, int subject, int pattern);

/* api.c: pushes the "game" table. */
void scr_push_api(lua_State *lua);
int scr_random(lua_State *lua);

/* convert.c: the value as JSON, which stays in the script's scratch. With as_object, it must be a
 * table with names for keys. */
json_t *scr_to_json(lua_State *lua, int value, bool as_object);
void scr_push_json(lua_State *lua, const json_t *json);

/* Fails unless a string or number can be JSON. */
void scr_check_scalar(lua_State *lua, int value);
json_t *scr_scalar_json(lua_State *lua, int value);

/* codec.c: fills saved with the state, and pushes the state from it. */
void scr_save_state(lua_State *lua, json_t *saved);
void scr_push_saved_state(lua_State *lua, const json_t *saved);

/* machine.c: runs the script of an entry. If that fails, broken is set. */
void scr_open(script *s, const json_t *entry);
void scr_close(script *s);

/* Runs body, with data as its one argument. Returns its error, with a traceback, for g_free. */
char *scr_protect(script *s, scr_access access, lua_CFunction body, void *data);

/* call.c: rules[name](state, seat, actor, json), leaving out what is 0 or NULL at the end. */
typedef struct scr_call {
    const char *name;
    int first, second;
    const json_t *json;
    enum { SCR_NOTHING, SCR_TRUTH, SCR_OBJECT, SCR_LIST, SCR_REASON } wants;
    bool may_refuse;
    bool absent, truth;
    json_t *result;
} scr_call;

/* Returns its error, for g_free. */
char *scr_try(script *s, scr_access access, scr_call *c);

/* False if it failed or refused, either of which the game has been told. */
bool scr_invoke(const void *state, scr_access access, scr_call *c);
bool scr_has(const void *state, const char *name);

/* menu.c */
bool scr_actions(const void *state, int number, const json_t *prefix);

/* By the script's forbid; or else by its menu, if it has one. */
bool scr_is_allowed(const script *s, int number, const json_t *action);

/* entry.c */
void scr_check_entry(json_t *entry, th_check *check);
