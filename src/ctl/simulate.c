/* Many games of bots against bots, for a designer who is balancing one. */
#include "game/simulate.h"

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

static int by_size(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void print_lines(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; *line; line++) {
        g_autofree char *safe = th_text_escape(*line);
        fprintf(stderr, "%s\n", safe);
    }
}

/* NULL, once that has been reported, if the rules fail. */
static th_game *play_one(const th_ctl *ctl, const json_t *entry, const char *seed, int64_t number)
{
    g_autofree char *own_seed = g_strdup_printf("%s/%d", seed, (int)number);
    g_autoptr(GString) fault = g_string_new(NULL);
    const th_catalog *catalog = ctl->loaded->catalog;
    g_autoptr(th_game) game = ctl->verify ? th_simulate_verified(catalog, entry, own_seed, fault)
                                          : th_simulate(catalog, entry, own_seed);
    g_autofree char *trace = th_game_take_trace(game);

    if (trace)
        print_lines(trace);
    if (fault->len == 0 && !th_game_failure(game))
        return g_steal_pointer(&game);
    fprintf(stderr, "game %d of seed %s, playing on from turn %d:\n", (int)number + 1, seed,
            (int)th_game_turn(game));
    print_lines(fault->len ? fault->str : th_game_failure(game));
    return NULL;
}

static json_t *play(const th_ctl *ctl, const json_t *entry, const char *seed, int64_t games)
{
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
        g_autoptr(th_game) game = play_one(ctl, entry, seed, i);
        if (!game)
            return NULL;
        count(report, game);
        count_result(report, game);
        rounds[i] = (int)th_game_turn(game);
        show_progress(i + 1, games);
    }
    average_ranks(report);
    qsort(rounds, (size_t)games, sizeof *rounds, by_size);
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
        puts("verified: saves, replays, views and listed actions");
}

static bool simulate(th_ctl *ctl)
{
    int64_t games = ctl->verify ? DEFAULT_VERIFIED_GAMES : DEFAULT_GAMES;

    if (!th_ctl_number(ctl, "--games", ctl->games, 1, MAX_GAMES, &games))
        return false;
    if (ctl->seed && (!g_utf8_validate(ctl->seed, -1, NULL) || !th_text_is_plain(ctl->seed) ||
                      strlen(ctl->seed) > TH_MAX_SEED))
        return th_fail(&ctl->error, TH_INVALID_REQUEST, "--seed must be a line of at most %d bytes",
                       TH_MAX_SEED);
    json_auto_t *entry = th_ctl_find_entry(ctl, ctl->args[0]);
    const char *seed = ctl->seed ? ctl->seed : th_get_text(entry, "seed");
    return entry && th_ctl_print(ctl, play(ctl, entry, seed ? seed : "1", games), show_report);
}

const th_command th_simulate_commands[] = {
    {"simulate", "NAME [--games N]", "play a game or preset with bots, with no daemon", 1, 1,
     " games seed verify ", simulate},
    {0},
};
