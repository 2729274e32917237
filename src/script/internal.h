/* How a script is held.
 *
 * A machine is a Lua state that has run a script. Everything that the script can reach is then
 * frozen, and only the state table changes. Both kinds of table are guarded: their contents move to
 * a hidden table behind an empty one, so that every write is seen. That gives read-only views,
 * undo, and a state that can always be saved.
 *
 * A machine takes some 30 KB, and most games' states a few hundred bytes. So between its steps a
 * game with a small state packs it, and gives the machine back for another game to use.
 *
 * A Lua error is a longjmp, so a function that takes a lua_State owns no C memory. */
#pragma once

#include "base/text.h"
#include "game/traits.h"

#include <lauxlib.h>
#include <lua.h>

/* What the function that is running may do. Each includes those before it. */
typedef enum { SCR_LOAD, SCR_READ, SCR_PREVIEW, SCR_WRITE } scr_access;

/* The functions that a script's rules may have. */
typedef enum scr_function {
    SCR_ON_CHECK,
    SCR_ON_SETUP,
    SCR_ON_SEAT,
    SCR_ON_START,
    SCR_ON_RESIGN,
    SCR_ON_ACTIONS,
    SCR_ON_FORBID,
    SCR_ON_ACT,
    SCR_ON_PREVIEW,
    SCR_ON_CHOOSE,
    SCR_ON_BEGIN_ROUND,
    SCR_ON_BEGIN_GO,
    SCR_ON_GO,
    SCR_ON_END_ROUND,
    SCR_ON_AWAITS,
    SCR_ON_COMMON_VIEW,
    SCR_ON_VIEW,
    SCR_ON_SEES,
    SCR_ON_MIGRATE,
    SCR_ON_ANSWERED,
    SCR_ON_ANYTIME,
    SCR_ON_TIMEOUT,
    SCR_ON_MAY_FINISH,
    SCR_ON_RESAMPLE,
    SCR_ON_EVALUATE,
    SCR_ON_CHANNELS,
    SCR_ON_CHECK_SETUP,
    SCR_FUNCTIONS
} scr_function;

/* Ends with NULL. */
extern const char *const scr_functions[];

typedef struct scr_budget {
    int64_t steps, steps_left;
    size_t memory, used;
    int slack; /* both may be passed so many times over */
    int64_t output_left;
    int64_t began_us, cpu_began_us;
    bool lifted, swollen, long_string;
} scr_budget;

typedef struct script {
    lua_State *lua;
    th_game *game;   /* NULL while it is spare, or an entry is checked */
    json_t *entry;   /* that it was opened for, if it is a game's */
    json_t *sources; /* module -> text */
    th_check *check; /* if set, missing modules are read through it */
    char *folder;    /* from here */
    scr_budget budget;
    uint64_t epoch;
    scr_access access;
    bool undoing; /* writes are logged */
    lua_Integer logged;
    bool doomed;              /* the error that is on its way cannot be caught */
    bool refused;             /* and it is game.refuse */
    uint64_t absent;          /* a bit for each scr_function that the rules are known to lack */
    bool has_fixed_functions; /* so they have all the others */
    int least_seats;
    bool is_perfect;
    bool has_inexact_constants;
    char *help;            /* or NULL */
    bool view_is_common;   /* the rules' view takes no seat, so one drawing does for all */
    json_t *scratch;       /* what a call is building, kept here in case it fails */
    GString *scratch_text; /* likewise */
    void (*print)(const char *line); /* for a file of tests; or NULL */
    char *broken;                    /* why the script did not load */
} script;

static inline script *scr_of(lua_State *lua)
{
    return *(script **)lua_getextraspace(lua);
}

/* Places in the registry. Lua keeps the first few for itself, and luaL_ref is not used. */
enum { SCR_RULES = LUA_RIDX_LAST + 1, SCR_STATE, SCR_UNDO_LOG, SCR_VARIABLES, SCR_UNPACKED };

/* budget.c */
lua_State *scr_new_lua(script *s);
void scr_refill(script *s, int slack);

/* For work that Lua does in C, where no step is counted. */
void scr_charge(lua_State *lua, double steps);

/* An error that no pcall stops. The format is lua_pushfstring's. */
int scr_doom(lua_State *lua, const char *format, ...);

/* guard.c */
typedef enum { SCR_PLAIN, SCR_FROZEN, SCR_STATEFUL } scr_kind;

/* Pushes the table that really holds a table's contents. */
scr_kind scr_push_contents(lua_State *lua, int table);

/* Pushes a member of such contents, whatever their metatable says, and returns its type. */
int scr_push_member(lua_State *lua, int contents, const char *key);

/* Makes the empty table stand for the one at the top, which is popped. */
void scr_guard(lua_State *lua, int table, scr_kind kind);

/* The same for a table of the state, which may be guarded already. */
void scr_fill_state_table(lua_State *lua, int table);

/* As #, but a function of the contents alone, also where there are holes. */
lua_Integer scr_length(lua_State *lua, int table);

/* Takes back the writes that were made while undoing was set; or forgets them. */
void scr_undo(lua_State *lua);
void scr_end_undo(script *s);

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

#define SCR_FEW_KEYS 16
typedef struct scr_field {
    const char *name;
    size_t length;
    int value; /* its place on the stack, just above its key */
} scr_field;

/* For a table of a few keys that are all strings: pushes each key and value, lists them in order,
 * and returns how many. For any other it pushes nothing, and returns 0. The stack must have room.
 */
int scr_push_fields(lua_State *lua, int contents, scr_field fields[SCR_FEW_KEYS]);
int scr_pairs(lua_State *lua);
int scr_next(lua_State *lua);
int scr_sort(lua_State *lua);

/* library.c: makes the globals. */
void scr_open_library(lua_State *lua);

/* The script has used arithmetic that another machine may round otherwise. */
void scr_note_inexact(lua_State *lua);

/* pattern.c: at most how many steps a search could take. */
double scr_pattern_cost(lua_State *lua, int subject, int pattern);

/* operators.c: pushes a script's text, with each # and ^ made a call of ours. */
void scr_push_with_own_operators(lua_State *lua, const char *text);
void scr_open_operators(lua_State *lua);

/* What # gives for a table. */
lua_Integer scr_border(lua_State *lua, int table);

/* print.c */
int scr_print(lua_State *lua);

/* An address differs from run to run, so a table or a function becomes the name of its type. */
void scr_hide_address(lua_State *lua, int argument);

/* arguments.c: each fails unless the script may do that now, and has given what is needed. */
th_game *scr_game_for(lua_State *lua, scr_access needed);
int scr_check_int(lua_State *lua, int argument);
int scr_check_seat(lua_State *lua, int argument);

/* A seat, a list of them or nil, as an array that Lua owns. */
const int *scr_check_seats(lua_State *lua, int argument, size_t *count);

/* turns.c */
int scr_ask(lua_State *lua);
int scr_end_turn(lua_State *lua);
int scr_put_next(lua_State *lua);
int scr_use_timer(lua_State *lua);
int scr_time_left(lua_State *lua);
int scr_over(lua_State *lua);
int scr_hide_turn(lua_State *lua);
int scr_add_time(lua_State *lua);

/* players.c */
int scr_team(lua_State *lua);
int scr_setup(lua_State *lua);
int scr_profile(lua_State *lua);
int scr_set_profile(lua_State *lua);

/* Bodies for a scr_call, of the rules' channels and check_setup. */
int scr_list_channels(lua_State *lua);
int scr_check_setup(lua_State *lua);

/* api.c: pushes the "game" table. */
void scr_push_api(lua_State *lua);
int scr_random(lua_State *lua);

/* emit.c */
int scr_emit(lua_State *lua);

/* convert.c: the value as JSON, which stays in the script's scratch. With as_object, it must be a
 * table with names for keys. */
json_t *scr_to_json(lua_State *lua, int value, bool as_object);
json_t *scr_to_nested_json(lua_State *lua, int value, int depth);
void scr_push_json(lua_State *lua, const json_t *json);

#define SCR_NEEDS_NAMES "a table with names for its keys is needed here"
#define SCR_MAX_DEPTH 32
#define SCR_CHECKED_BYTES_PER_STEP 4

/* What a value counts for in the budget of output, besides its text. jansson takes about this. */
#define SCR_BYTES_PER_VALUE 80

/* Each fails past the limit on what is sent. The first also charges for one key or value. */
void scr_count_output(lua_State *lua, size_t bytes);
void scr_check_depth(lua_State *lua, int depth);

/* Fails unless a string or number can be JSON. */
void scr_check_scalar(lua_State *lua, int value);
json_t *scr_scalar_json(lua_State *lua, int value);

/* write.c: appends the members of what scr_to_json would give as an object, with no tree made. If
 * it fails, out may have a part of them. */
void scr_write_members(lua_State *lua, int value, GString *out);

/* codec.c: fills saved with the state, and pushes the state from it. */
void scr_save_state(lua_State *lua, json_t *saved);
void scr_push_saved_state(lua_State *lua, const json_t *saved);

/* machine.c: runs the script of an entry. If that fails, broken is set. */
void scr_open(script *s, const json_t *entry);
const char *scr_main_module(const json_t *entry);
void scr_close(script *s);

/* Pushes text as a function. */
void scr_compile(lua_State *lua, const char *text, const char *file);

/* Runs body, with data as its one argument. Returns its error, with a traceback, for g_free. */
char *scr_protect(script *s, scr_access access, lua_CFunction body, void *data);

/* spares.c: a machine for the game, with any state in it. */
script *scr_borrow(th_game *game);
void scr_give_back(script *s);

/* A larger machine may hold a large state, and is neither packed nor kept. */
#define SCR_MAX_SHARED_BYTES (512 << 10)
bool scr_is_worth_sharing(const script *s);

/* pack.c: the room that a packed state may take. */
#define SCR_MAX_PACKED_TABLES 255
typedef struct scr_packing {
    int most_tables;
    size_t most_bytes;
    char *buffer;   /* of that size */
    GBytes *packed; /* NULL if it does not fit */
} scr_packing;

/* Both are for scr_protect. The first takes a scr_packing. The second makes the state from what
 * was packed, or an empty state from NULL. */
int scr_pack_state(lua_State *lua);
int scr_unpack_state(lua_State *lua);

/* call.c: rules[function](state, seat, actor, json), leaving out what is 0 or NULL at the end. */
typedef struct scr_call {
    scr_function function;
    int first, second;
    const json_t *json;
    enum {
        SCR_NOTHING,
        SCR_TRUTH,
        SCR_NUMBER,
        SCR_OBJECT,
        SCR_MEMBERS,
        SCR_LIST,
        SCR_REASON
    } wants;
    GString *members;     /* where SCR_MEMBERS are appended */
    const json_t *sought; /* an action; an SCR_LIST that offers it gives found, and no result */
    bool may_refuse;
    lua_CFunction body; /* to run in place of the plain call, or NULL */
    bool absent, truth, found;
    double number;
    json_t *result;
} scr_call;

/* Looks at the rules at the top, before they are frozen, for calls that can be saved. */
void scr_survey_rules(lua_State *lua);

/* Returns its error, for g_free. */
char *scr_try(script *s, scr_access access, scr_call *c);

/* False if it failed or refused, either of which the game has been told. */
bool scr_invoke(script *s, scr_access access, scr_call *c);
bool scr_has(script *s, scr_function function);

/* listed.c: true if the menu at the top plainly has a complete offer of the action. */
bool scr_lists_action(lua_State *lua, const json_t *action);

/* menu.c */
bool scr_offer(script *s, scr_function list, int number, const json_t *prefix);
bool scr_act_at_random(script *s, int number, bool may_pass);

/* By the script's forbid; or else by its menu, if it has one. */
bool scr_is_allowed(script *s, int number, const json_t *action);

/* entry.c */
void scr_check_entry(json_t *entry, th_check *check);
