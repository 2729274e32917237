/* Tournaments. */
#include "base/text.h"
#include "ctl/ctl.h"

#include <string.h>

static const char *status_of(const json_t *tournament)
{
    return th_get_boolean(tournament, "cancelled") ? "cancelled"
                                                   : th_get_text(tournament, "status");
}

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* For g_free. */
static char *describe_round(const json_t *t)
{
    int round = (int)th_get_integer(t, "round");

    if (round == 0 && th_get_integer(t, "starts_at") && g_str_equal(status_of(t), "waiting"))
        return th_format_time(th_get_integer(t, "starts_at"), NULL);
    if (round == 0)
        return g_strdup("-");
    return th_get_integer(t, "rounds")
               ? g_strdup_printf("%d of %d", round, (int)th_get_integer(t, "rounds"))
               : g_strdup_printf("%d", round);
}

static void show_tournaments(const json_t *result)
{
    th_table *table = th_table_new();
    size_t index;
    json_t *t;

    th_table_add(table, "TOURNAMENT\tFORMAT\tSTATUS\tROUND\tPLAYERS\tTITLE");
    json_array_foreach(json_object_get(result, "tournaments"), index, t) {
        g_autofree char *round = describe_round(t);
        th_table_add(table, "%s\t%s\t%s\t%s\t%d\t%s", th_get_text(t, "tournament"),
                     th_get_text(t, "format"), status_of(t), round,
                     (int)th_get_integer(t, "entrants"), th_get_text(t, "title"));
    }
    th_table_print(table);
}

static bool list(th_ctl *ctl)
{
    return th_ctl_print(ctl,
                        th_ctl_call_pages(ctl, "tournament.list",
                                          json_pack("{ss?}", "status", ctl->status), "tournaments"),
                        show_tournaments);
}

static bool has_seat(const json_t *seats, size_t seat)
{
    for (size_t i = 0; i < json_array_size(seats); i++) {
        if ((size_t)json_integer_value(json_array_get(seats, i)) == seat)
            return true;
    }
    return false;
}

static void add_player(GString *out, const char *separator, const json_t *game, size_t seat)
{
    const json_t *name = json_array_get(json_object_get(game, "players"), seat - 1);
    const json_t *points = json_array_get(json_object_get(game, "points"), seat - 1);

    if (!name)
        return;
    g_string_append_printf(out, "%s%s", out->len ? separator : "", json_string_value(name));
    if (has_seat(json_object_get(game, "absent"), seat))
        g_string_append(out, " absent");
    else if (points && !th_get_boolean(game, "void"))
        g_string_append_printf(out, " %g", json_number_value(points));
}

static void add_game(th_table *table, const json_t *game, const json_t *teams)
{
    g_autoptr(GString) players = g_string_new(NULL);
    size_t index;
    json_t *team;

    for (size_t i = 0; !teams && i < json_array_size(json_object_get(game, "players")); i++)
        add_player(players, ", ", game, i + 1);
    json_array_foreach(teams, index, team) {
        for (size_t i = 0; i < json_array_size(team); i++)
            add_player(players, i ? " & " : ", ", game,
                       (size_t)json_integer_value(json_array_get(team, i)));
    }
    th_table_add(table, "%d\t%s\t%s\t%s", (int)th_get_integer(game, "round"),
                 th_get_text(game, "game"),
                 th_get_boolean(game, "void") ? "void" : th_get_text(game, "status"), players->str);
}

static void show_games(const json_t *t)
{
    const json_t *games = json_object_get(t, "games");
    const json_t *byes = json_object_get(t, "byes");
    th_table *table = th_table_new();

    th_table_add(table, "ROUND\tGAME\tSTATUS\tPLAYERS");
    for (size_t i = 0, j = 0; i + j < json_array_size(games) + json_array_size(byes);) {
        const json_t *bye = json_array_get(byes, j);
        const json_t *game = json_array_get(games, i);
        bool is_bye =
            !game || (bye && th_get_integer(bye, "round") < th_get_integer(game, "round"));
        if (is_bye)
            th_table_add(table, "%d\t-\tbye\t%s", (int)th_get_integer(bye, "round"),
                         th_get_text(bye, "player"));
        else
            add_game(table, game, json_object_get(t, "teams"));
        *(is_bye ? &j : &i) += 1;
    }
    th_table_print(table);
}

static void show_remarks(const json_t *t)
{
    const json_t *winners = json_object_get(t, "winners");
    const char *early_end = th_get_text(t, "ended_early");
    json_int_t rounds = th_get_integer(t, "rounds");
    json_int_t needed = rounds + 1 - rounds % 2;

    if (g_str_equal(status_of(t), "waiting") && g_str_equal(th_get_text(t, "format"), "swiss") &&
        th_get_integer(t, "seats") == 2 && rounds > 1 && th_get_integer(t, "entrants") < needed)
        printf("\n%d rounds need %d players; if fewer enter, it has fewer rounds.\n", (int)rounds,
               (int)needed);
    if (early_end)
        printf("\nIt ended early: %s.\n", g_str_equal(early_end, "no_pairing")
                                              ? "no further round could be paired"
                                              : "too few players were left");
    for (size_t i = 0; i < json_array_size(winners); i++)
        printf("%s%s%s", i ? ", " : "\nWon by ", json_string_value(json_array_get(winners, i)),
               i + 1 == json_array_size(winners) ? ".\n" : "");
}

static void show_tournament(const json_t *t)
{
    bool has_ties = !g_str_equal(th_get_text(t, "format"), "knockout");
    th_table *table = th_table_new();
    json_auto_t *alone = json_pack("{s[O]}", "tournaments", t);
    size_t index;
    json_t *row;

    show_tournaments(alone);
    show_remarks(t);
    putchar('\n');
    th_table_add(table, "PLACE\tPLAYER\tPOINTS%s", has_ties ? "\tBUCHHOLZ\tS-B" : "");
    json_array_foreach(json_object_get(t, "standings"), index, row) {
        g_autofree char *ties = g_strdup_printf("%.10g\t%.10g\t", number_of(row, "buchholz"),
                                                number_of(row, "sonneborn_berger"));
        th_table_add(table, "%d\t%s\t%g\t%s%s", (int)th_get_integer(row, "rank"),
                     th_get_text(row, "player"), number_of(row, "points"), has_ties ? ties : "",
                     th_get_boolean(row, "withdrawn") ? "withdrawn" : "");
    }
    th_table_print(table);
    if (json_array_size(json_object_get(t, "games")) == 0)
        return;
    putchar('\n');
    show_games(t);
}

/* A spreadsheet takes a cell for a formula by its first sign, also in its wide form or after
 * characters that draw nothing. And where it splits at semicolons, a cell can begin after one. */
static void print_cell(const char *text)
{
    g_autoptr(GRegex) formula = g_regex_new(
        "(^|;)(?=[\\s\\p{Z}\\p{C}\"]*[-=+@\\x{FF1D}\\x{FF0B}\\x{FF0D}\\x{FF20}])", 0, 0, NULL);
    g_autofree char *safe = g_regex_replace(formula, text, -1, 0, "\\1'", 0, NULL);
    g_autoptr(GString) cell = g_string_new(safe);

    g_string_replace(cell, "\"", "\"\"", 0);
    printf("\"%s\"", cell->str);
}

static void show_csv(const json_t *t)
{
    size_t index;
    json_t *row;

    printf("rank,player,points,buchholz,sonneborn_berger,withdrawn\r\n");
    json_array_foreach(json_object_get(t, "standings"), index, row) {
        printf("%d,", (int)th_get_integer(row, "rank"));
        print_cell(th_get_text(row, "player"));
        printf(",%.10g,%.10g,%.10g,%s\r\n", number_of(row, "points"), number_of(row, "buchholz"),
               number_of(row, "sonneborn_berger"), th_get_boolean(row, "withdrawn") ? "yes" : "no");
    }
}

static bool show_one(th_ctl *ctl, const char *id)
{
    return th_ctl_print(ctl,
                        th_ctl_call(ctl, "tournament.show", json_pack("{ss}", "tournament", id)),
                        ctl->csv ? show_csv : show_tournament);
}

static bool show(th_ctl *ctl)
{
    return ctl->csv && ctl->json
               ? th_fail(&ctl->error, TH_INVALID_REQUEST, "--csv does not go with --json")
               : show_one(ctl, ctl->args[0]);
}

static bool create(th_ctl *ctl)
{
    int64_t rounds = 0;

    if (!th_ctl_number(ctl, "--rounds", ctl->rounds, 1, INT32_MAX, &rounds))
        return false;

    json_auto_t *made = th_ctl_call(
        ctl, "tournament.create",
        json_pack("{ss ss ss? so? ss? so?}", "preset", ctl->args[0], "format", ctl->args[1],
                  "title", ctl->title, "rounds", rounds ? json_integer(rounds) : NULL, "starts_at",
                  ctl->starts_at, "players", th_ctl_split_names(ctl->players)));
    return made && show_one(ctl, th_get_text(made, "tournament"));
}

static bool change(th_ctl *ctl)
{
    json_auto_t *done =
        th_ctl_call(ctl, ctl->command->method,
                    json_pack("{ss ss*}", "tournament", ctl->args[0], "player", ctl->args[1]));

    return done && show_one(ctl, ctl->args[0]);
}

const th_command th_tournament_commands[] = {
    {"tournament list", "", "list the tournaments, the newest first", 0, 0, " status ", list},
    {"tournament create", "PRESET FORMAT", "make a round_robin, a swiss or a knockout", 2, 2,
     " title rounds starts-at players ", create},
    {"tournament show", "ID", "print its table and its games", 1, 1, " csv ", show},
    {"tournament add", "ID NAME", "enter a player", 2, 2, .run = change, "tournament.add"},
    {"tournament remove", "ID NAME", "withdraw a player", 2, 2, .run = change, "tournament.remove"},
    {"tournament start", "ID", "begin it now", 1, 1, .run = change, "tournament.start"},
    {"tournament cancel", "ID", "end it, and abort its running games", 1, 1, .run = change,
     "tournament.cancel"},
    {0},
};
