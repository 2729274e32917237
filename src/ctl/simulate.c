/* Many games of bots against bots, for a designer who is balancing one. */
#include "offline/simulate.h"
#include "base/numbers.h"

#include "base/json.h"
#include "base/random.h"
#include "base/text.h"
#include "ctl/ctl.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_GAMES 100
#define DEFAULT_VERIFIED_GAMES 10
#define MAX_GAMES 1000000
#define MAX_RESULTS 1000
#define BAR_WIDTH 40
#define MAX_SHOWN_MOVES 1000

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

static void add_one(json_t *number)
{
    json_integer_set(number, json_integer_value(number) + 1);
}

static void count(json_t *report, const th_game *game)
{
    size_t index;
    json_t *seat;

    if (json_array_size(th_game_winners(game)) == 0)
        add_one(json_object_get(report, th_game_is_over(game) ? "no_winner" : "unfinished"));
    json_array_foreach(th_game_winners(game), index, seat)
        add_one(
            json_array_get(json_object_get(report, "wins"), (size_t)json_integer_value(seat) - 1));
}

/* Until the end, the report's mean_ranks are sums. */
static void count_result(json_t *report, const th_game *game)
{
    json_auto_t *result = th_game_result(game, TH_MAX_SEATS);
    size_t index;
    json_t *seat;

    if (json_array_size(json_object_get(report, "results")) < MAX_RESULTS)
        json_array_append_new(json_object_get(report, "results"),
                              result ? th_game_result(game, TH_SUMMARY_SEATS) : json_null());
    json_array_foreach(json_object_get(result, "seats"), index, seat) {
        json_t *sum = json_array_get(json_object_get(report, "mean_ranks"),
                                     (size_t)th_get_integer(seat, "seat") - 1);
        json_real_set(sum, json_real_value(sum) + (double)th_get_integer(seat, "rank"));
    }
}

static void average_ranks(json_t *report)
{
    int64_t finished = th_get_integer(report, "games") - th_get_integer(report, "unfinished");
    size_t index;
    json_t *sum;

    json_array_foreach(json_object_get(report, "mean_ranks"), index, sum)
        json_array_set_new(json_object_get(report, "mean_ranks"), index,
                           finished ? json_real(json_real_value(sum) / (double)finished)
                                    : json_null());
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

/* False, once that has been reported, if the rules fail. */
static bool play_one(const th_ctl *ctl, th_simulation *simulation, const char *seed)
{
    g_autofree char *own_seed = g_strdup_printf("%s/%d", seed, (int)simulation->number);

    simulation->seed = own_seed;
    (ctl->verify ? th_simulate_verified : th_simulate)(simulation);
    simulation->seed = NULL;

    g_autofree char *trace = th_game_take_trace(simulation->game);
    if (trace)
        th_print_lines(stderr, trace);
    if (simulation->failure)
        show_failure(simulation, seed);
    return !simulation->failure;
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

static json_t *play(const th_ctl *ctl, const json_t *entry, const GArray *bots, const char *seed,
                    int64_t games)
{
    th_simulation all = {0};
    json_auto_t *report = json_pack(
        "{ss ss sI s[] si si s[] s[]}", "name", th_get_text(entry, "name"), "seed", seed, "games",
        (json_int_t)games, "wins", "no_winner", 0, "unfinished", 0, "mean_ranks", "results");
    g_autofree int *rounds = g_new(int, games);

    for (int64_t seat = th_get_integer(entry, "seats") + th_get_integer(entry, "bots"); seat > 0;
         seat--) {
        json_array_append_new(json_object_get(report, "wins"), json_integer(0));
        json_array_append_new(json_object_get(report, "mean_ranks"), json_real(0));
    }
    for (int64_t i = 0; i < games; i++) {
        g_auto(th_simulation)
            one = {ctl->loaded->catalog, entry, .number = i, .bots = bots->len ? bots : NULL};
        if (!play_one(ctl, &one, seed))
            return NULL;
        count(report, one.game);
        count_result(report, one.game);
        rounds[i] = one.rounds;
        all.is_inexact |= one.is_inexact;
        all.resamples += one.resamples;
        all.idle_resamples += one.idle_resamples;
        show_progress(i + 1, games);
    }
    if (ctl->verify)
        show_notes(&all, th_get_integer(report, "unfinished") == games);
    average_ranks(report);
    qsort(rounds, (size_t)games, sizeof *rounds, th_compare_ints);
    json_object_set_new(report, "rounds",
                        json_pack("{si si si si}", "min", rounds[0], "median", rounds[games / 2],
                                  "p90", rounds[games * 9 / 10], "max", rounds[games - 1]));
    json_object_set_new(report, "verified", json_boolean(ctl->verify));
    return json_incref(report);
}

static void add_share(th_table *table, const char *what, int64_t times, int64_t games)
{
    th_table_add(table, "%s\t%d\t%.1f%%", what, (int)times, 100.0 * (double)times / (double)games);
}

static void show_report(const json_t *report)
{
    const json_t *rounds = json_object_get(report, "rounds");
    int64_t games = th_get_integer(report, "games");
    th_table *table = th_table_new();
    size_t index;
    json_t *wins;

    printf("%s: %d games, seed %s\n", th_get_text(report, "name"), (int)games,
           th_get_text(report, "seed"));
    json_array_foreach(json_object_get(report, "wins"), index, wins) {
        g_autofree char *what = g_strdup_printf("seat %zu won", index + 1);
        add_share(table, what, json_integer_value(wins), games);
    }
    add_share(table, "no seat won", th_get_integer(report, "no_winner"), games);
    add_share(table, "unfinished", th_get_integer(report, "unfinished"), games);
    th_table_print(table);
    json_array_foreach(json_object_get(report, "mean_ranks"), index, wins) {
        if (json_is_real(wins))
            printf("%s %.2f%s", index ? "," : "mean rank, by seat:", json_real_value(wins),
                   index + 1 == json_array_size(json_object_get(report, "wins")) ? "\n" : "");
    }
    printf("rounds: least %d, median %d, 90th percentile %d, most %d\n",
           (int)th_get_integer(rounds, "min"), (int)th_get_integer(rounds, "median"),
           (int)th_get_integer(rounds, "p90"), (int)th_get_integer(rounds, "max"));
    if (th_get_boolean(report, "verified"))
        puts("verified: saves, replays, views and listed actions; time-outs, resignations and "
             "empty seats");
}

/* A word is a type, with "search:200" for its playouts; or the name of one of the preset's choices.
 */
static json_t *read_bot(th_ctl *ctl, const json_t *entry, const char *word)
{
    const json_t *named =
        json_object_get(json_object_get(json_object_get(entry, "choices"), "bot"), word);
    g_auto(GStrv) parts = g_strsplit(word, ":", 2);
    json_auto_t *bot = json_object_get(entry, "bot") ? json_deep_copy(json_object_get(entry, "bot"))
                                                     : json_object();
    int64_t playouts = 0;

    if (named)
        return json_deep_copy(named);
    json_object_set_new(
        bot, "type", json_string(parts[0] && g_utf8_validate(parts[0], -1, NULL) ? parts[0] : ""));
    if (parts[0] &&
        !th_ctl_number(ctl, "a bot's playouts", parts[1], 1, th_bot_settings[1].max, &playouts))
        return NULL;
    if (playouts)
        json_object_set_new(bot, "playouts", json_integer(playouts));
    return json_incref(bot);
}

static bool read_bots(th_ctl *ctl, const json_t *entry, GArray *bots)
{
    g_auto(GStrv) words = g_strsplit(ctl->bot ? ctl->bot : "", ",", -1);

    if (ctl->bot && ctl->verify)
        return th_fail(&ctl->error, TH_INVALID_REQUEST,
                       "--verify plays with its own bots; leave out --bot");
    if (g_strv_length(words) > th_get_integer(entry, "seats") + th_get_integer(entry, "bots"))
        return th_fail(&ctl->error, TH_INVALID_REQUEST,
                       "--bot names more bots than the game has seats");
    for (char **word = words; *word; word++) {
        g_autoptr(th_check) check = th_check_new(0);
        json_auto_t *varied = json_deep_copy(entry);
        th_bot_spec bot = {0};
        if (json_object_set_new(varied, "bot", read_bot(ctl, entry, g_strstrip(*word))) != 0)
            return false;
        th_spec_check(ctl->loaded->catalog, varied, TH_FROM_OUTSIDE, check);
        if (!th_check_passed(check, TH_INVALID_REQUEST, &ctl->error))
            return false;
        th_settings_read(th_bot_settings, json_object_get(varied, "bot"), &bot);
        g_array_append_val(bots, bot);
    }
    return true;
}

static bool simulate(th_ctl *ctl)
{
    int64_t games = ctl->verify ? DEFAULT_VERIFIED_GAMES : DEFAULT_GAMES;

    if (!th_ctl_number(ctl, "--games", ctl->games, 1, MAX_GAMES, &games))
        return false;
    json_auto_t *entry = th_ctl_find_entry(ctl, ctl->args[0]);
    const char *seed = entry ? th_ctl_seed(ctl, entry, "1") : NULL;
    g_autoptr(GArray) bots = g_array_new(FALSE, FALSE, sizeof(th_bot_spec));
    return seed && read_bots(ctl, entry, bots) &&
           th_ctl_print(ctl, play(ctl, entry, bots, seed, games), show_report);
}

const th_command th_simulate_commands[] = {
    {"simulate", "NAME [--games N]", "play a game or preset with bots, with no daemon", 1, 1,
     " games seed verify bot choose setup ", simulate},
    {0},
};
