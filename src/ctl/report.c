#include "ctl/report.h"

#include "base/numbers.h"
#include "contest/score.h"
#include "ctl/ctl.h"

#define MAX_RESULTS 1000

typedef struct {
    double total;
    int64_t games, forfeits;
} tally;

struct th_report {
    const th_series *series;
    json_t *json;   /* until the end, its mean_ranks are sums */
    int *rounds;    /* by game */
    tally *tallies; /* by player */
};

static json_t *zeros(int count, json_t *zero)
{
    json_t *list = json_array();

    while (count-- > 0)
        json_array_append_new(list, json_copy(zero));
    json_decref(zero);
    return list;
}

th_report *th_report_new(const th_series *series)
{
    int seats = th_entry_seat_count(series->entry);
    json_t *json = json_pack(
        "{ss ss sI so so si si si so s[]}", "name", th_get_text(series->entry, "name"), "seed",
        series->seed, "games", (json_int_t)series->games, "wins", zeros(seats, json_integer(0)),
        "wins_by_seat", zeros(seats, json_integer(0)), "no_winner", 0, "unfinished", 0,
        "failed_searches", 0, "mean_ranks", zeros(seats, json_real(0)), "results");

    return g_memdup2(
        &(th_report){series, json, g_new(int, series->games), g_new0(tally, series->players->len)},
        sizeof(th_report));
}

void th_report_free(th_report *report)
{
    json_decref(report->json);
    g_free(report->rounds);
    g_free(report->tallies);
    g_free(report);
}

static void add_one(json_t *number)
{
    json_integer_set(number, json_integer_value(number) + 1);
}

/* The member of a list for whoever had that seat. */
static json_t *of_player(const th_report *r, const char *key, const th_played *game,
                         json_int_t seat)
{
    return json_array_get(json_object_get(r->json, key),
                          th_series_place_at(r->series, game->shift, (int)seat));
}

static void count_result(th_report *r, const th_played *game)
{
    json_t *results = json_object_get(r->json, "results");
    size_t index;
    json_t *seat;

    json_integer_set(json_object_get(r->json, "failed_searches"),
                     th_get_integer(r->json, "failed_searches") + game->simulation.failed_searches);
    if (json_array_size(game->winners) == 0)
        add_one(json_object_get(r->json, game->result ? "no_winner" : "unfinished"));
    json_array_foreach(game->winners, index, seat) {
        add_one(of_player(r, "wins", game, json_integer_value(seat)));
        add_one(json_array_get(json_object_get(r->json, "wins_by_seat"),
                               (size_t)json_integer_value(seat) - 1));
    }
    json_array_foreach(json_object_get(game->result, "seats"), index, seat) {
        json_t *sum = of_player(r, "mean_ranks", game, th_get_integer(seat, "seat"));
        json_real_set(sum, json_real_value(sum) + (double)th_get_integer(seat, "rank"));
    }
    if (json_array_size(results) < MAX_RESULTS)
        json_array_append(results, game->summary ? game->summary : json_null());
}

static const char *name_of(const th_report *r, guint player)
{
    return g_array_index(r->series->players, th_contestant, player).name;
}

void th_report_add(th_report *report, const th_played *game)
{
    const th_series *series = report->series;
    size_t index;
    json_t *item;

    count_result(report, game);
    report->rounds[game->simulation.number] = game->simulation.rounds;
    for (guint i = 0; i < series->players->len; i++) {
        report->tallies[i].games += game->scores[i] >= 0;
        report->tallies[i].total += MAX(game->scores[i], 0);
    }
    json_array_foreach(game->forfeits, index, item)
        report->tallies[game->bots[th_get_integer(item, "seat")]].forfeits++;
    json_array_foreach(series->players->len ? json_object_get(game->summary, "seats") : NULL, index,
                       item) {
        g_autofree char *name =
            g_utf8_make_valid(name_of(report, (guint)game->bots[th_get_integer(item, "seat")]), -1);
        json_object_set_new(item, "bot", json_string(name));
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

static json_t *describe_bots(const th_report *r)
{
    json_t *bots = json_array();

    for (guint i = 0; i < r->series->players->len; i++) {
        const tally *one = &r->tallies[i];
        g_autofree char *name = g_utf8_make_valid(name_of(r, i), -1);
        if (one->games == 0)
            continue;
        json_t *bot = json_pack("{ss sI}", "bot", name, "forfeits", (json_int_t)one->forfeits);
        json_object_update_new(bot, th_score_describe(one->total, one->games));
        json_array_append_new(bots, bot);
    }
    return bots;
}

json_t *th_report_finish(th_report *report)
{
    int64_t games = report->series->games;
    int *rounds = report->rounds;

    average_ranks(report->json);
    qsort(rounds, (size_t)games, sizeof *rounds, th_compare_ints);
    json_object_update_new(report->json,
                           json_pack("{s{si si si si} sb so}", "rounds", "min", rounds[0], "median",
                                     rounds[games / 2], "p90", rounds[games * 9 / 10], "max",
                                     rounds[games - 1], "verified", report->series->verifies,
                                     "bots", describe_bots(report)));
    return json_incref(report->json);
}

static void add_share(th_table *table, const char *what, int64_t times, int64_t games)
{
    th_table_add(table, "%s\t%d\t%.1f%%", what, (int)times, 100.0 * (double)times / (double)games);
}

/* For g_free. Null is beyond all numbers, on the side that the score is. */
static char *format_elo(const json_t *elo, const json_t *score)
{
    if (json_is_null(elo))
        return g_strdup(json_real_value(score) > 0.5 ? "+inf" : "-inf");
    return g_strdup_printf("%+d", (int)json_integer_value(elo));
}

static void show_bots(const json_t *bots)
{
    th_table *table = th_table_new();
    size_t index;
    json_t *bot;

    th_table_add(table, "BOT\tSCORE\t95%% INTERVAL\tELO\t95%% INTERVAL\tFORFEITS");
    json_array_foreach(bots, index, bot) {
        const json_t *low = json_array_get(json_object_get(bot, "interval"), 0);
        const json_t *high = json_array_get(json_object_get(bot, "interval"), 1);
        g_autofree char *elo =
            format_elo(json_object_get(bot, "elo"), json_object_get(bot, "score"));
        g_autofree char *least =
            format_elo(json_array_get(json_object_get(bot, "elo_interval"), 0), low);
        g_autofree char *most =
            format_elo(json_array_get(json_object_get(bot, "elo_interval"), 1), high);
        g_autofree char *name = g_strdelimit(g_strdup(th_get_text(bot, "bot")), "\t", ' ');
        th_table_add(table, "%s\t%.1f%%\t%.1f%% to %.1f%%\t%s\t%s to %s\t%d", name,
                     100 * json_real_value(json_object_get(bot, "score")),
                     100 * json_real_value(low), 100 * json_real_value(high), elo, least, most,
                     (int)th_get_integer(bot, "forfeits"));
    }
    th_table_print(table);
}

void th_report_show(const json_t *report)
{
    const json_t *rounds = json_object_get(report, "rounds");
    const json_t *bots = json_object_get(report, "bots");
    int64_t games = th_get_integer(report, "games");
    th_table *table = th_table_new();
    size_t index;
    json_t *wins;

    printf("%s: %d games, seed %s\n", th_get_text(report, "name"), (int)games,
           th_get_text(report, "seed"));
    json_array_foreach(json_object_get(report, "wins_by_seat"), index, wins) {
        g_autofree char *what = g_strdup_printf("seat %zu won", index + 1);
        add_share(table, what, json_integer_value(wins), games);
    }
    add_share(table, "no seat won", th_get_integer(report, "no_winner"), games);
    add_share(table, "unfinished", th_get_integer(report, "unfinished"), games);
    th_table_print(table);
    json_array_foreach(json_object_get(report, "mean_ranks"), index, wins) {
        if (json_is_real(wins))
            printf("%s %.2f%s",
                   index                   ? ","
                   : json_array_size(bots) ? "mean rank, in the order of --bot:"
                                           : "mean rank, by seat:",
                   json_real_value(wins),
                   index + 1 == json_array_size(json_object_get(report, "wins")) ? "\n" : "");
    }
    printf("rounds: least %d, median %d, 90th percentile %d, most %d\n",
           (int)th_get_integer(rounds, "min"), (int)th_get_integer(rounds, "median"),
           (int)th_get_integer(rounds, "p90"), (int)th_get_integer(rounds, "max"));
    if (json_array_size(bots) > 0)
        show_bots(bots);
    if (th_get_integer(report, "failed_searches") > 0)
        printf("the rules failed in %d searches, and the plain bot made those moves\n",
               (int)th_get_integer(report, "failed_searches"));
    if (th_get_boolean(report, "verified"))
        puts("verified: saves, replays, views and listed actions; time-outs, resignations and "
             "empty seats");
}
