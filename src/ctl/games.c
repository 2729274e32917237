/* Seeing the server and its games. */
#include "ctl/ctl.h"

#include <string.h>

static void show_status(const json_t *status)
{
    const json_t *games = json_object_get(status, "games");
    g_autofree char *up =
        th_format_span(th_get_integer(status, "now") - th_get_integer(status, "started"));
    th_table *table = th_table_new();
    size_t index;
    json_t *listener;

    th_table_add(table, "server\t%s (turnhost %s), up %s", th_get_text(status, "name"),
                 th_get_text(status, "version"), up);
    if (th_get_boolean(status, "writable"))
        th_table_add(table, "games\t%d running, %d waiting, %d over, %d halted; %d in memory",
                     (int)th_get_integer(games, "running"), (int)th_get_integer(games, "waiting"),
                     (int)th_get_integer(games, "over"), (int)th_get_integer(games, "halted"),
                     (int)th_get_integer(status, "loaded"));
    else
        th_table_add(table, "games\tSTOPPED: the database cannot be written; see the log");
    th_table_add(table, "connections\t%d", (int)th_get_integer(status, "connections"));
    json_array_foreach(json_object_get(status, "listeners"), index, listener) {
        const char *address = th_get_text(listener, "address");
        const char *fingerprint = th_get_text(listener, "fingerprint");
        th_table_add(table, "listening\t%s on port %d of %s%s%s", th_get_text(listener, "protocol"),
                     (int)th_get_integer(listener, "port"), address ? address : "every interface",
                     fingerprint ? ", TLS " : "", fingerprint ? fingerprint : "");
    }
    th_table_print(table);
}

static bool status(th_ctl *ctl)
{
    return th_ctl_print(ctl, th_ctl_call(ctl, "admin.status", json_object()), show_status);
}

static const char *status_of(const json_t *game)
{
    return th_get_boolean(game, "paused") ? "paused" : th_get_text(game, "status");
}

/* With its version, for g_free. */
static char *name_ruleset(const json_t *game)
{
    return g_strjoin(" ", th_get_text(game, "ruleset"), th_get_text(game, "version"), NULL);
}

static void show_games(const json_t *result)
{
    th_table *table = th_table_new();
    size_t index;
    json_t *game;

    th_table_add(table, "GAME\tRULESET\tSTATUS\tTURN\tFREE\tDEADLINE\tTITLE");
    json_array_foreach(json_object_get(result, "games"), index, game) {
        g_autofree char *deadline = th_get_integer(game, "deadline")
                                        ? th_format_time(th_get_integer(game, "deadline"), NULL)
                                        : g_strdup("-");
        g_autofree char *ruleset = name_ruleset(game);
        th_table_add(table, "%s\t%s\t%s\t%" G_GINT64_FORMAT "\t%d\t%s\t%s",
                     th_get_text(game, "game"), ruleset, status_of(game),
                     th_get_integer(game, "turn"), (int)th_get_integer(game, "free"), deadline,
                     th_get_text(game, "title"));
    }
    th_table_print(table);
}

static bool games(th_ctl *ctl)
{
    return th_ctl_print(
        ctl,
        th_ctl_call_pages(ctl, "admin.games",
                          json_pack("{si ss?}", "limit", 1000, "status", ctl->status), "games"),
        show_games);
}

static const char *describe_seat(const json_t *seat)
{
    if (!th_get_boolean(seat, "alive"))
        return th_get_boolean(seat, "resigned") ? "resigned" : "dead";
    if (g_strcmp0(th_get_text(seat, "control"), "ruleset") == 0)
        return th_get_boolean(seat, "bot") ? "bot" : "autopilot";
    if (th_get_boolean(seat, "awaited"))
        return th_get_boolean(seat, "finished") ? "finished" : "NOT FINISHED";
    return th_get_boolean(seat, "away") ? "away" : "-";
}

static void add_turn(th_table *table, const json_t *game)
{
    g_autofree char *left = th_format_span(th_get_integer(game, "left"));
    g_autofree char *deadline = th_format_time(th_get_integer(game, "deadline"), NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    size_t index;
    json_t *name;

    th_table_add(table, "turn\t%" G_GINT64_FORMAT "; %d of %d finished",
                 th_get_integer(game, "turn"), (int)th_get_integer(game, "finished"),
                 (int)th_get_integer(game, "awaited"));
    if (th_get_text(game, "paused_by"))
        th_table_add(table, "paused by\t%s", th_get_text(game, "paused_by"));
    if (!json_is_integer(json_object_get(game, "left")))
        th_table_add(table, "time left\tno limit");
    else
        th_table_add(table, "time left\t%s (%s)", left,
                     th_get_boolean(game, "paused") ? "paused" : deadline);
    json_array_foreach(json_object_get(game, "waiting_for"), index, name)
        g_string_append_printf(names, "%s%s", index ? ", " : "", json_string_value(name));
    if (json_object_get(game, "waiting_for"))
        th_table_add(table, "waiting for\t%s",
                     th_get_boolean(game, "secret") ? "(a secret)"
                     : names->len                   ? names->str
                                                    : "nobody");
}

void th_table_add_result(th_table *table, const json_t *result)
{
    size_t index;
    json_t *seat;

    if (th_get_text(result, "reason"))
        th_table_add(table, "ended by\t%s", th_get_text(result, "reason"));
    json_array_foreach(json_object_get(result, "seats"), index, seat) {
        const json_t *score = json_object_get(seat, "score");
        g_autofree char *scored =
            score ? g_strdup_printf(", with %g", json_number_value(score)) : g_strdup("");
        if (th_get_integer(seat, "rank"))
            th_table_add(table, "rank %d\t%s%s", (int)th_get_integer(seat, "rank"),
                         th_get_text(seat, "name"), scored);
    }
}

void th_show_game(const json_t *game)
{
    g_autofree char *ruleset = name_ruleset(game);
    th_table *table = th_table_new();
    size_t index;
    json_t *item;

    th_table_add(table, "game\t%s: %s (%s)", th_get_text(game, "game"), th_get_text(game, "title"),
                 ruleset);
    th_table_add(table, "status\t%s; free seats: %d", status_of(game),
                 (int)th_get_integer(game, "free"));
    if (th_get_integer(game, "kept") > 0)
        th_table_add(table, "kept seats\t%d", (int)th_get_integer(game, "kept"));
    json_array_foreach(json_object_get(game, "invited"), index, item)
        th_table_add(table, "%s\t%s", index ? "" : "invited",
                     json_is_string(item) ? json_string_value(item) : "(a link)");
    if (g_strcmp0(th_get_text(game, "status"), "running") == 0)
        add_turn(table, game);
    g_auto(GStrv) fault =
        g_strsplit(th_get_text(game, "fault") ? th_get_text(game, "fault") : "", "\n", -1);
    for (char **line = fault; *line; line++)
        th_table_add(table, "%s\t%s", line == fault ? "fault" : "", *line);
    json_array_foreach(json_object_get(game, "winners"), index, item)
        th_table_add(table, "winner\tseat %d", (int)json_integer_value(item));
    th_table_add_result(table, json_object_get(game, "result"));
    json_array_foreach(json_object_get(game, "proposals"), index, item)
        th_table_add(table, "proposed\t%s, by seat %d", th_get_text(item, "kind"),
                     (int)th_get_integer(item, "seat"));
    th_table_print(table);

    table = th_table_new();
    json_array_foreach(json_object_get(game, "seats"), index, item) {
        const char *presence = th_get_boolean(item, "online") ? "online" : "offline";
        int team = (int)th_get_integer(item, "team");
        g_autofree char *side = team ? g_strdup_printf(", team %d", team) : g_strdup("");
        th_table_add(table, "  seat %d%s\t%s\t%s\t%s", (int)th_get_integer(item, "seat"), side,
                     th_get_text(item, "name"), describe_seat(item),
                     th_get_boolean(item, "bot") ? "" : presence);
    }
    th_table_print(table);
}

static void show_reloaded(const json_t *report)
{
    th_table *table = th_table_new();
    const char *kind;
    json_t *lines;

    json_object_foreach((json_t *)report, kind, lines) {
        for (size_t i = 0; i < json_array_size(lines); i++)
            th_table_add(table, "%s\t%s", strcmp(kind, "changed") == 0 ? "changed" : "NOT CHANGED",
                         json_string_value(json_array_get(lines, i)));
    }
    if (table->len == 0)
        th_table_add(table, "nothing has changed");
    th_table_print(table);
}

static bool reload(th_ctl *ctl)
{
    return th_ctl_print(ctl, th_ctl_call(ctl, "admin.reload", json_object()), show_reloaded);
}

const th_command th_game_commands[] = {
    {"status", "", "the server at a glance", 0, 0, .run = status},
    {"reload", "", "apply the config again, and say what changed", 0, 0, .run = reload},
    {"games", "", "list the games", 0, 0, " status ", games},
    {0},
};
