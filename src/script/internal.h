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
 * A search has machines that are unchecked. Their tables are all plain, # is Lua's own, and steps
 * are counted only in a call that the watchdog has found running. A script may put a constant into
 * its state and change it there, which such a machine gets wrong. So its constants have a checksum,
 * and if that changes the search begins again in an ordinary machine.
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

typedef struct scr_pool scr_pool;

typedef struct script {
    lua_State *lua;
    th_game *game;   /* NULL while it is spare, or an entry is checked */
    json_t *entry;   /* that it was opened for, if it is a game's */
    json_t *sources; /* module -> text */
    th_check *check; /* if set, missing modules are read through it */
    char *folder;    /* from here */
    scr_budget budget;
    bool is_unchecked;
    uint64_t checksum;        /* of its constants as they were loaded, if it is */
    scr_pool *pool;           /* for its small blocks, if it is unchecked */
    GHashTable *known_offers; /* those that are constants -> th_menu_item; or NULL */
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
enum {
    SCR_RULES = LUA_RIDX_LAST + 1,
    SCR_STATE,
    SCR_UNDO_LOG,
    SCR_VARIABLES,
    SCR_UNPACKED,
    SCR_CONSTANTS
};

/* budget.c */
lua_State *scr_new_lua(script *s);
void scr_refill(script *s, int slack);

/* Has steps counted until the next refill. It may be called in a signal's handler. */
void scr_count_steps(lua_State *lua);

/* For work that Lua does in C, where no step is counted. */
void scr_charge(lua_State *lua, double steps);

/* An error that no pcall stops. The format is lua_pushfstring's. */
int scr_doom(lua_State *lua, const char *format, ...);

/* watchdog.c: calls scr_count_steps, after every few milliseconds of this thread's CPU time, for
 * the machine that it is then watching. False if the system cannot do that. NULL watches none. */
bool scr_watch(lua_State *lua);

/* pool.c: as Lua's allocator. What a pool has held is given back only with the whole. */
scr_pool *scr_pool_new(void);
void scr_pool_free(scr_pool *pool);
void *scr_pool_resize(scr_pool *pool, void *block, size_t old_size, size_t size);
size_t scr_pool_size(const scr_pool *pool);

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

/* Whether the table was made as the script loaded. */
bool scr_is_constant(lua_State *lua, int table);

/* Whether an unchecked machine's constants and variables are as they were loaded. */
bool scr_is_intact(script *s);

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

/* A large machine is neither packed nor kept. */
bool scr_is_worth_sharing(const script *s);

/* pack.c: the room that a packed state may take. */
typedef struct scr_packing {
    int most_tables;
    size_t most_bytes;
    char *buffer; /* for g_free */
    size_t length, size;
    bool fits;
} scr_packing;

/* Both are for scr_protect. The first takes a scr_packing. The second makes the state from what
 * was packed, or an empty state from NULL. */
int scr_pack_state(lua_State *lua);
int scr_unpack_state(lua_State *lua);

/* packed_hash.c: the same for states with the same contents; or 0 for one that is very deep. */
uint64_t scr_hash_packed(GBytes *packed);

/* state.c: the ruleset's state. It has a machine, or else is packed. */
typedef struct scr_state {
    th_game *game;
    script *machine;
    GBytes *packed;
    bool started;
} scr_state;

/* Gives it a machine, if it has none. */
script *scr_machine_of(const void *state);

/* As scr_protect, for what the server does itself: that is outside the script's budget. */
char *scr_unbudgeted(script *s, lua_CFunction body, void *data);

/* As th_ruleset and th_shortcuts have them. */
void scr_destroy(void *state);
void *scr_copy(const void *state, th_game *game);
void scr_rest(void *state);
bool scr_assign(void *state, const void *from);
uint64_t scr_hash(const void *state);
bool scr_is_sound(void *state);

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
    lua_CFunction body;      /* to run in place of the plain call, or NULL */
    const th_picker *picker; /* for such a body */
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

/* By the script's forbid; or else by its menu, if it has one. */
bool scr_is_allowed(script *s, int number, const json_t *action);

/* pick.c: as th_shortcuts' functions. */
bool scr_pick_and_act(script *s, int number, const json_t *prefix, th_picker picker);
bool scr_choose_and_act(script *s, int number);

/* entry.c */
void scr_check_entry(json_t *entry, th_check *check);
