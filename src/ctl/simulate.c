/* Many games of bots against bots, for a designer who is balancing one, or the author of a bot. */
#include "base/duration.h"
#include "base/json.h"
#include "base/time.h"
#include "contest/contestant.h"
#include "ctl/ctl.h"
#include "ctl/report.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_GAMES 100
#define DEFAULT_VERIFIED_GAMES 10
#define MAX_GAMES 1000000
#define DEFAULT_PATIENCE_MS (5 * TH_SECOND_MS)
#define BAR_WIDTH 40
#define MAX_SHOWN_MOVES 1000
#define MAX_SHOWN_FORFEITS 10

typedef struct {
    const th_series *series;
    th_report *report;
    th_simulation all; /* what the notes are about */
    int forfeits;
    bool has_failed;
} watcher;

static void show_progress(int64_t done, int64_t games)
{
    g_autofree char *bar = g_strnfill((size_t)(BAR_WIDTH * done / games), '#');

    if (!isatty(STDERR_FILENO))
        return;
    if (done < games)
        fprintf(stderr, "\r[%-*s] %d/%d", BAR_WIDTH, bar, (int)done, (int)games);
    else
        fprintf(stderr, "\r%*s\r", BAR_WIDTH + 20, "");
}

static void show_failure(const th_simulation *simulation, const char *seed)
{
    const json_t *moves = json_object_get(simulation->failure, "moves");
    const json_t *state = json_object_get(simulation->failure, "state");
    const json_t *tables = json_object_get(state, "tables");
    g_autofree char *text =
        th_json_text(json_array_size(tables) == 1 ? json_array_get(tables, 0) : state);
    g_autoptr(GString) out = g_string_new(NULL);
    size_t count = json_array_size(moves);

    g_string_append_printf(out, "the %s of game %d:\n",
                           count > MAX_SHOWN_MOVES ? "last moves" : "moves",
                           (int)simulation->number + 1);
    for (size_t i = count - MIN(count, MAX_SHOWN_MOVES); i < count; i++) {
        const json_t *move = json_array_get(moves, i);
        g_autofree char *action = th_get_text(move, "mishap")
                                      ? g_strdup(th_get_text(move, "mishap"))
                                      : th_json_text(json_object_get(move, "action"));
        g_string_append_printf(out, "  turn %d: seat %d %s\n", (int)th_get_integer(move, "turn"),
                               (int)th_get_integer(move, "seat"), action);
    }
    g_string_append_printf(
        out, "its state:\n  %s\ngame %d of seed %s, playing on from turn %d:\n%s", text,
        (int)simulation->number + 1, seed, (int)th_get_integer(simulation->failure, "turn"),
        th_get_text(simulation->failure, "why"));
    th_print_lines(stderr, out->str);
}

static void show_forfeits(watcher *w, const th_played *game)
{
    size_t index;
    json_t *forfeit;

    json_array_foreach(game->forfeits, index, forfeit) {
        int seat = (int)th_get_integer(forfeit, "seat");
        g_autofree char *line =
            g_strdup_printf("game %d, turn %d: %s in seat %d forfeits, since it %s",
                            (int)game->simulation.number + 1, (int)th_get_integer(forfeit, "turn"),
                            g_array_index(w->series->players, th_contestant, game->bots[seat]).name,
                            seat, th_get_text(forfeit, "reason"));
        if (w->forfeits++ <= MAX_SHOWN_FORFEITS)
            th_print_lines(stderr, w->forfeits <= MAX_SHOWN_FORFEITS
                                       ? line
                                       : "further forfeits are only counted");
    }
}

static void take(void *context, const th_played *game)
{
    watcher *w = context;

    if (game->trace)
        th_print_lines(stderr, game->trace);
    show_forfeits(w, game);
    w->has_failed = game->simulation.failure != NULL;
    if (w->has_failed) {
        show_failure(&game->simulation, w->series->seed);
        return;
    }
    th_report_add(w->report, game);
    w->all.is_inexact |= game->simulation.is_inexact;
    w->all.resamples += game->simulation.resamples;
    w->all.idle_resamples += game->simulation.idle_resamples;
    show_progress(game->simulation.number + 1, w->series->games);
}

/* What may well be a mistake, and need not be. */
static void show_notes(const th_simulation *all, bool has_never_ended)
{
    if (has_never_ended)
        fputs(
            "note: no game has come to an end; if one should, see that the rules call game.over\n",
            stderr);
    if (all->resamples > 0 && all->idle_resamples == all->resamples)
        fputs("note: resample has never changed the state that it was given, so a search bot may "
              "see secrets\n",
              stderr);
    if (all->is_inexact)
        fputs(
            "note: the rules use a function such as math.sin or math.log, whose last digit differs "
            "between machines; so the server stores the whole game after each move that does\n",
            stderr);
}

/* NULL, once that has been reported, if the rules fail. */
static json_t *play(const th_series *series)
{
    g_autoptr(th_report) report = th_report_new(series);
    watcher w = {series, report};

    th_series_play(series, take, &w);

    json_t *json = w.has_failed ? NULL : th_report_finish(report);
    if (json && series->verifies)
        show_notes(&w.all, th_get_integer(json, "unfinished") == series->games);
    return json;
}

/* Cuts the text at each comma that is outside quotes, which a command may have. */
static GPtrArray *split_names(char *text)
{
    GPtrArray *names = g_ptr_array_new();
    char quote = '\0';

    for (char *at = text, *name = text; name; at++) {
        if (*at == '\0' || (*at == ',' && !quote)) {
            char *next = *at ? at + 1 : NULL;
            *at = '\0';
            g_ptr_array_add(names, g_strstrip(name));
            name = next;
        } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = quote ? '\0' : *at;
        }
    }
    return names;
}

static bool read_players(th_ctl *ctl, const json_t *entry, GArray *players)
{
    g_autoptr(GPtrArray) names = split_names(ctl->bot);

    if (ctl->bot && ctl->verify)
        return th_fail(&ctl->error, TH_INVALID_REQUEST,
                       "--verify plays with its own bots; leave out --bot");
    if ((int)names->len > th_entry_seat_count(entry))
        return th_fail(&ctl->error, TH_INVALID_REQUEST,
                       "--bot names more bots than the game has seats");
    g_array_set_size(players, names->len);
    for (guint i = 0; i < names->len; i++) {
        if (!th_contestant_read(ctl->loaded->catalog, entry, names->pdata[i],
                                &g_array_index(players, th_contestant, i), &ctl->error))
            return false;
    }
    return true;
}

static bool read_patience(th_ctl *ctl, int64_t *ms)
{
    return !ctl->move_time ||
           (th_duration_parse(ctl->move_time, ms, NULL) && *ms > 0 && *ms <= TH_HOUR_MS) ||
           th_fail(&ctl->error, TH_INVALID_REQUEST,
                   "--move-time takes a duration of up to 1h, such as 30s");
}

static bool simulate(th_ctl *ctl)
{
    g_autoptr(GArray) players = g_array_new(FALSE, TRUE, sizeof(th_contestant));
    th_series series = {.games = ctl->verify ? DEFAULT_VERIFIED_GAMES : DEFAULT_GAMES,
                        ctl->verify,
                        players,
                        DEFAULT_PATIENCE_MS};

    if (!th_ctl_number(ctl, "--games", ctl->games, 1, MAX_GAMES, &series.games) ||
        !read_patience(ctl, &series.patience_ms))
        return false;
    json_auto_t *entry = th_ctl_find_entry(ctl, ctl->args[0]);
    series.entry = entry;
    series.seed = entry ? th_ctl_seed(ctl, entry, "1") : NULL;
    series.catalog = entry ? ctl->loaded->catalog : NULL;
    return series.seed && read_players(ctl, entry, players) &&
           th_ctl_print(ctl, play(&series), th_report_show);
}

const th_command th_simulate_commands[] = {
    {"simulate", "NAME [--games N]", "play a game or preset with bots, with no daemon", 1, 1,
     " games seed verify bot move-time choose setup ", simulate},
    {0},
};
