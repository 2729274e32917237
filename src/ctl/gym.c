/* A program plays a game over standard input and output, with a line for each request and answer.
 */
#include "base/check.h"
#include "base/json.h"
#include "base/text.h"
#include "contest/contestant.h"
#include "ctl/ctl.h"
#include "offline/match.h"

#include <string.h>

#define MAX_LINE_BYTES (1 << 20)
#define MAX_CLONES 10000
#define MAX_SEED 100

typedef struct {
    th_simulation simulation;
    th_contestant *players; /* by seat */
    json_t *bots;           /* that those were read from */
    th_match *match;        /* NULL until the first reset */
    char *seed;             /* of the last reset that had one */
    int64_t resets;         /* since that */
    GHashTable *clones;
    int last_clone;
    GString *out;
    th_error error;
} gym;

static bool check_rules(gym *g)
{
    const char *failure = th_game_failure(g->simulation.game);

    return !failure || th_fail(&g->error, TH_CONFLICT, "The rules have failed: %s", failure);
}

/* Once the game is over, it is as the first outside seat is shown it. */
static bool show_next(gym *g)
{
    int seat = th_match_to_move(g->match);

    for (int other = 1; !seat && other <= th_seat_count(g->simulation.game); other++)
        seat = g->players[other].is_outside ? other : 0;
    return check_rules(g) && th_match_observe(g->match, MAX(seat, 1), NULL, g->out, &g->error);
}

static bool read_players(gym *g, json_t *bots, th_contestant *players)
{
    const json_t *entry = g->simulation.entry;
    int seats = th_entry_seat_count(entry);
    const char *key;
    json_t *name;
    gint64 seat;

    for (seat = 1; seat <= seats; seat++)
        players[seat].is_outside = true;
    json_object_foreach(bots, key, name) {
        if (!g_ascii_string_to_signed(key, 10, 1, seats, &seat, NULL) || !json_is_string(name))
            return th_fail(
                &g->error, TH_INVALID_PARAMS,
                "\"bots\" names a bot for some of the seats 1 to %d, as in {\"1\": \"search\"}.",
                seats);
        if (!th_contestant_read(g->simulation.catalog, entry, json_string_value(name),
                                &players[seat], &g->error))
            return false;
        if (players[seat].is_outside)
            return th_fail(&g->error, TH_INVALID_PARAMS, "Only simulate runs an exec: bot.");
    }
    return true;
}

/* To check a bot takes longer than a short game does. */
static bool seat_players(gym *g, json_t *bots)
{
    if (g->players && (bots == g->bots || json_equal(bots, g->bots)))
        return true;

    g_autofree th_contestant *players =
        g_new0(th_contestant, th_entry_seat_count(g->simulation.entry) + 1);
    if (!read_players(g, bots, players))
        return false;
    g_free(g->players);
    json_decref(g->bots);
    g->players = g_steal_pointer(&players);
    g->bots = json_incref(bots);
    return true;
}

static bool take_seed(gym *g, const json_t *seed)
{
    g_autofree char *text =
        json_is_integer(seed) ? th_json_text(seed) : g_strdup(json_string_value(seed));

    if (!text || !*text || g_utf8_strlen(text, -1) > MAX_SEED)
        return th_fail(&g->error, TH_INVALID_PARAMS,
                       "A seed is a whole number, or a text of 1 to 100 characters.");
    g_free(g->seed);
    g->seed = g_steal_pointer(&text);
    g->resets = 0;
    return true;
}

/* The games after a seed are those that simulate plays with it. */
static bool reset(gym *g, json_t *request, int seat G_GNUC_UNUSED)
{
    const json_t *seed = json_object_get(request, "seed");

    if ((seed && !take_seed(g, seed)) || !seat_players(g, json_object_get(request, "bots")))
        return false;

    g_autofree char *own_seed = g_strdup_printf("%s/%" G_GINT64_FORMAT, g->seed, g->resets++);
    g_clear_pointer(&g->match, th_match_free);
    th_simulation_clear(&g->simulation);
    g_hash_table_remove_all(g->clones);
    g->simulation = (th_simulation){g->simulation.catalog, g->simulation.entry, own_seed,
                                    .players = g->players};
    g->match = th_match_new(&g->simulation);
    g->simulation.seed = NULL;
    return show_next(g);
}

static bool observe(gym *g, json_t *request, int seat)
{
    return check_rules(g) &&
           th_match_observe(g->match, seat, json_object_get(request, "prefix"), g->out, &g->error);
}

static bool step(gym *g, json_t *request, int seat)
{
    const json_t *prefix;

    if (!g->players[seat].is_outside && th_match_to_move(g->match))
        return th_fail(&g->error, TH_NOT_YOUR_TURN, "A built-in bot plays seat %d.", seat);

    bool has_moved = th_match_move(g->match, seat, request, &prefix, &g->error);

    if (!check_rules(g) || !has_moved)
        return false;
    return prefix ? th_match_observe(g->match, seat, prefix, g->out, &g->error) : show_next(g);
}

static bool make_clone(gym *g, json_t *request G_GNUC_UNUSED, int seat G_GNUC_UNUSED)
{
    if (g_hash_table_size(g->clones) == MAX_CLONES)
        return th_fail(&g->error, TH_CONFLICT, "There are %d clones already; drop some.",
                       MAX_CLONES);
    if (!check_rules(g))
        return false;
    g_hash_table_insert(g->clones, GINT_TO_POINTER(++g->last_clone), th_match_save(g->match));
    g_string_append_printf(g->out, "{\"clone\":%d}", g->last_clone);
    return true;
}

static void *clone_key(const json_t *request)
{
    return GINT_TO_POINTER((int)th_get_integer(request, "clone"));
}

static bool lack_clone(gym *g)
{
    return th_fail(&g->error, TH_NOT_FOUND, "There is no such clone; a reset drops them all.");
}

static bool restore(gym *g, json_t *request, int seat G_GNUC_UNUSED)
{
    const th_match_position *position = g_hash_table_lookup(g->clones, clone_key(request));

    return position ? th_match_restore(g->match, position, &g->error) && show_next(g)
                    : lack_clone(g);
}

static bool drop(gym *g, json_t *request, int seat G_GNUC_UNUSED)
{
    g_string_append(g->out, "{}");
    return g_hash_table_remove(g->clones, clone_key(request)) || lack_clone(g);
}

static bool describe(gym *g, json_t *request G_GNUC_UNUSED, int seat G_GNUC_UNUSED)
{
    const json_t *entry = g->simulation.entry;
    json_auto_t *info =
        json_pack("{ss ss si sO*}", "name", th_get_text(entry, "name"), "ruleset",
                  th_get_text(entry, "ruleset"), "seats", th_entry_seat_count(entry), "teams",
                  json_object_get(entry, "teams"));

    th_json_append(g->out, info);
    return true;
}

#define METHOD                                                                                     \
    {                                                                                              \
        "method", TH_TEXT, .max = 100                                                              \
    }
#define SEAT                                                                                       \
    {                                                                                              \
        "seat", TH_ANY                                                                             \
    }

static const th_setting no_members[] = {METHOD, {0}};
static const th_setting reset_members[] = {METHOD, {"seed", TH_ANY}, {"bots", TH_GROUP}, {0}};
static const th_setting observe_members[] = {METHOD, SEAT, {"prefix", TH_GROUP}, {0}};
static const th_setting clone_members[] = {
    METHOD, {"clone", TH_INTEGER, .required = true, .max = INT32_MAX}, {0}};

/* A step may have all of an offer's members, so th_match_move checks those that count. */
static const struct {
    const char *name;
    const th_setting *members;
    bool (*run)(gym *g, json_t *request, int seat);
    bool needs_game;
} methods[] = {
    {"info", no_members, describe},
    {"reset", reset_members, reset},
    {"observe", observe_members, observe, true},
    {"step", NULL, step, true},
    {"clone", no_members, make_clone, true},
    {"restore", clone_members, restore, true},
    {"drop", clone_members, drop, true},
};

static bool read_seat(gym *g, const json_t *request, int *seat)
{
    const json_t *given = json_object_get(request, "seat");
    int seats = th_seat_count(g->simulation.game);

    if (given && (json_integer_value(given) < 1 || json_integer_value(given) > seats))
        return th_fail(&g->error, TH_INVALID_PARAMS, "The seats are 1 to %d.", seats);
    *seat = given ? (int)json_integer_value(given) : MAX(th_match_to_move(g->match), 1);
    return true;
}

static bool check_members(gym *g, const th_setting *members, json_t *request)
{
    g_autoptr(th_check) check = th_check_new(0);

    th_check_settings(check, members, request);
    return th_check_passed(check, TH_INVALID_PARAMS, &g->error);
}

static bool serve(gym *g, const char *line, size_t length)
{
    json_error_t problem;
    json_auto_t *request = th_json_read(line, length, &problem);
    int seat = 0;

    if (!request)
        return th_fail(&g->error, TH_PARSE_ERROR, "That is not JSON: %s.", problem.text);
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (g_strcmp0(th_get_text(request, "method"), methods[i].name) != 0)
            continue;
        if (methods[i].needs_game && !g->match)
            return th_fail(&g->error, TH_CONFLICT, "There is no game yet; begin with reset.");
        return (!methods[i].members || check_members(g, methods[i].members, request)) &&
               (!methods[i].needs_game || read_seat(g, request, &seat)) &&
               methods[i].run(g, request, seat);
    }
    return th_fail(
        &g->error, TH_INVALID_REQUEST,
        "A request has a \"method\": info, reset, observe, step, clone, restore or drop.");
}

static void answer(gym *g, bool is_served)
{
    g_autofree char *trace = g->match ? th_game_take_trace(g->simulation.game) : NULL;

    if (trace)
        th_print_lines(stderr, trace);
    if (!is_served) {
        g_autofree char *message = g_utf8_make_valid(g->error.message, -1);
        json_auto_t *refusal = json_pack("{s{ss ss}}", "error", "reason",
                                         th_reason_word(g->error.reason), "message", message);
        th_json_append(g_string_truncate(g->out, 0), refusal);
    }
    puts(g->out->str);
    g_string_truncate(g->out, 0);
}

/* Keeps no more of it than one byte past the limit. False at the end of the input. */
static bool read_line(GString *line)
{
    int byte;

    g_string_truncate(line, 0);
    while ((byte = getc_unlocked(stdin)) != EOF && byte != '\n') {
        if (line->len <= MAX_LINE_BYTES)
            g_string_append_c(line, (char)byte);
    }
    return byte != EOF || line->len > 0;
}

bool th_ctl_run_gym(th_ctl *ctl, const json_t *entry, const char *seed)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GHashTable) clones =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)th_match_position_free);
    gym g = {{ctl->loaded->catalog, entry}, .seed = g_strdup(seed), .clones = clones, .out = out};

    while (fflush(stdout) == 0 && read_line(line)) {
        if (line->len > MAX_LINE_BYTES)
            answer(&g, th_fail(&g.error, TH_INVALID_REQUEST, "A line may have at most 1 MiB."));
        else if (strspn(line->str, " \t\r") < line->len)
            answer(&g, serve(&g, line->str, line->len));
    }
    g_clear_pointer(&g.match, th_match_free);
    th_simulation_clear(&g.simulation);
    json_decref(g.bots);
    g_free(g.players);
    g_free(g.seed);
    return true;
}
