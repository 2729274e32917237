/* A preset's table, and the results that count in it. */
#include "ctl/ctl.h"

#define MAX_SHOWN_SEATS 8

static void show_season(const json_t *season)
{
    int64_t until_ms = th_get_integer(season, "until");
    g_autofree char *until = th_format_time(until_ms, NULL);

    printf("season %d%s%s\n", (int)th_get_integer(season, "season"), until_ms ? ", until " : "",
           until_ms ? until : "");
}

static void show_standings(const json_t *result)
{
    bool is_rated = th_get_boolean(result, "rated");
    th_table *table = th_table_new();
    size_t index;
    json_t *row;

    json_array_foreach(json_object_get(result, "seasons"), index, row) {
        if (th_get_integer(row, "season") == th_get_integer(result, "season"))
            show_season(row);
    }
    th_table_add(table, "PLACE\tPLAYER\t%sGAMES\tWINS\tDRAWS\tLOSSES", is_rated ? "RATING\t" : "");
    json_array_foreach(json_object_get(result, "standings"), index, row) {
        g_autofree char *rating = g_strdup_printf("%d\t", (int)th_get_integer(row, "rating"));
        th_table_add(table, "%d\t%s\t%s%d\t%d\t%d\t%d\t%s", (int)th_get_integer(row, "rank"),
                     th_get_text(row, "player"), is_rated ? rating : "",
                     (int)th_get_integer(row, "games"), (int)th_get_integer(row, "wins"),
                     (int)th_get_integer(row, "draws"), (int)th_get_integer(row, "losses"),
                     th_get_boolean(row, "idle") ? "idle" : "");
    }
    th_table_print(table);
}

static bool standings(th_ctl *ctl)
{
    int64_t season = 0;

    return th_ctl_number(ctl, "--season", ctl->season, 1, INT32_MAX, &season) &&
           th_ctl_print(
               ctl,
               th_ctl_call_pages(ctl, "admin.standings",
                                 json_pack("{ss si so*}", "preset", ctl->args[0], "limit", 1000,
                                           "season", season ? json_integer(season) : NULL),
                                 "standings"),
               show_standings);
}

static void show_results(const json_t *listing)
{
    th_table *table = th_table_new();
    size_t index;
    json_t *row;

    th_table_add(table, "NUMBER\tENDED\tTITLE\tRANKS\tCOUNTS");
    json_array_foreach(json_object_get(listing, "results"), index, row) {
        const json_t *seats = json_object_get(json_object_get(row, "result"), "seats");
        g_autofree char *time = th_format_time(th_get_integer(row, "at"), NULL);
        g_autoptr(GString) ranks = g_string_new(NULL);
        for (size_t i = 0; i < MIN(json_array_size(seats), MAX_SHOWN_SEATS); i++) {
            const json_t *seat = json_array_get(seats, i);
            g_string_append_printf(ranks, "%s%s", i ? ", " : "", th_get_text(seat, "name"));
            if (th_get_integer(seat, "rank"))
                g_string_append_printf(ranks, " %d", (int)th_get_integer(seat, "rank"));
        }
        th_table_add(table, "%" G_GINT64_FORMAT "\t%s\t%s\t%s\t%s", th_get_integer(row, "number"),
                     time, th_get_text(row, "title"), ranks->str,
                     th_get_boolean(row, "void") ? "no, void" : "yes");
    }
    th_table_print(table);
}

static bool results(th_ctl *ctl)
{
    return th_ctl_print(ctl,
                        th_ctl_call(ctl, "admin.results", json_pack("{ss}", "game", ctl->args[0])),
                        show_results);
}

static void show_voided(const json_t *result)
{
    printf("the result of %s (number %" G_GINT64_FORMAT ") no longer counts\n",
           th_get_text(result, "game"), th_get_integer(result, "number"));
}

static bool void_result(th_ctl *ctl)
{
    int64_t number = 0;

    return th_ctl_number(ctl, "a result's number", ctl->args[1], 1, TH_MAX_EXACT, &number) &&
           th_ctl_print(ctl,
                        th_ctl_call(ctl, "admin.void",
                                    json_pack("{ss so*}", "game", ctl->args[0], "number",
                                              number ? json_integer(number) : NULL)),
                        show_voided);
}

const th_command th_standings_commands[] = {
    {"standings", "PRESET", "print its table, the best first", 1, 1, " season ", standings},
    {"results", "GAME", "list the results of the games that have had this id", 1, 1,
     .run = results},
    {"void", "GAME [NUMBER]", "take its result out of the standings", 1, 2, .run = void_result},
    {0},
};
