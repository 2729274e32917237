/* Steering games: one, or all that are running. */
#include "base/json.h"
#include "base/text.h"
#include "ctl/ctl.h"

#include <stdio.h>
#include <string.h>

/* Takes params. */
static bool steer(th_ctl *ctl, json_t *params)
{
    return th_ctl_print(ctl, th_ctl_call(ctl, ctl->command->method, params), th_show_game);
}

static char *join_from(const th_ctl *ctl, guint first)
{
    return g_strv_length(ctl->args) > first ? g_strjoinv(" ", ctl->args + first) : NULL;
}

void th_show_tally(const json_t *result, const char *done, const char *refused)
{
    th_table *table = th_table_new();
    const char *game;
    json_t *why;

    json_object_foreach(json_object_get(result, "refused"), game, why)
        th_table_add(table, "%s\t%s", game, json_string_value(why));
    th_table_print(table);
    printf("games: %zu %s, %zu %s\n", json_array_size(json_object_get(result, "games")), done,
           json_object_size(json_object_get(result, "refused")), refused);
}

static void show_all(const json_t *result)
{
    th_show_tally(result, "done", "refused");
}

/* Takes params, which have all but the game. */
static bool steer_all(th_ctl *ctl, json_t *params)
{
    json_auto_t *listed = th_ctl_call_pages(
        ctl, "admin.games", json_pack("{si ss}", "limit", 1000, "status", "running"), "games");
    json_auto_t *asked = params;
    json_auto_t *result = json_pack("{s[] s{}}", "games", "refused");
    size_t index;
    json_t *game;

    json_array_foreach(json_object_get(listed, "games"), index, game) {
        const char *id = th_get_text(game, "game");
        json_object_set_new(asked, "game", json_string(id));
        json_auto_t *done = th_ctl_call(ctl, ctl->command->method, json_incref(asked));
        if (done && th_get_boolean(done, "paused") && g_str_equal(ctl->command->name, "resume"))
            json_object_set_new(json_object_get(result, "refused"), id,
                                json_string("It was paused by itself, and stays so."));
        else if (done)
            json_array_append_new(json_object_get(result, "games"), json_string(id));
        else if (ctl->error.detail == TH_CONFLICT || ctl->error.detail == TH_NOT_FOUND)
            json_object_set_new(json_object_get(result, "refused"), id,
                                json_string(ctl->error.message));
        else
            return false;
    }
    return listed && th_ctl_print(ctl, json_incref(result), show_all);
}

/* Only extend has words after the game's. */
static bool steer_one_or_all(th_ctl *ctl)
{
    g_autofree char *by = join_from(ctl, !ctl->all);

    if ((!ctl->all && !ctl->args[0]) || !by != (ctl->command->most == 1))
        return th_fail(&ctl->error, TH_INVALID_REQUEST, "usage: turnhostctl %s %s",
                       ctl->command->name, ctl->command->usage);
    return ctl->all
               ? steer_all(ctl, json_pack("{ss* so*}", "by", by, "all", by ? NULL : json_true()))
               : steer(ctl, json_pack("{ss ss*}", "game", ctl->args[0], "by", by));
}

static bool start(th_ctl *ctl)
{
    return steer(
        ctl, json_pack("{ss so*}", "game", ctl->args[0], "bots", ctl->bots ? json_true() : NULL));
}

/* Each word may be several seats, with commas between them. */
static bool add_winners(th_ctl *ctl, char **words, json_t *seats)
{
    for (; words && *words; words++) {
        g_auto(GStrv) parts = g_strsplit(*words, ",", -1);
        for (char **part = parts; *part; part++) {
            int64_t seat = 0;
            if (!th_ctl_number(ctl, "a winner's seat", g_strstrip(*part), 1, TH_MAX_SEATS, &seat))
                return false;
            json_array_append_new(seats, json_integer(seat));
        }
    }
    return true;
}

static bool end(th_ctl *ctl)
{
    json_auto_t *seats = json_array();

    if ((ctl->winners && ctl->draw) || (!ctl->winners && ctl->args[1]))
        return th_fail(&ctl->error, TH_INVALID_REQUEST, "usage: turnhostctl end %s",
                       ctl->command->usage);
    return add_winners(ctl, ctl->winners, seats) && add_winners(ctl, ctl->args + 1, seats) &&
           steer(ctl, json_pack("{ss sO* sb}", "game", ctl->args[0], "winners",
                                ctl->winners ? seats : NULL, "draw", ctl->draw));
}

static void show_rolled_back(const json_t *game)
{
    th_show_game(game);
    printf("\"resume %s\" starts its clock.\n", th_get_text(game, "game"));
}

static bool roll_back(th_ctl *ctl)
{
    int64_t turn = 0;

    return th_ctl_number(ctl, "the turn", ctl->args[1], 1, TH_MAX_EXACT, &turn) &&
           th_ctl_print(
               ctl,
               th_ctl_call(ctl, "admin.rollback",
                           json_pack("{ss sI}", "game", ctl->args[0], "turn", (json_int_t)turn)),
               show_rolled_back);
}

/* NULL without a list. A name that is not UTF-8 is a null, for the server to refuse. */
json_t *th_ctl_split_names(const char *list)
{
    g_auto(GStrv) names = list ? g_strsplit(list, ",", -1) : NULL;
    json_t *array = list ? json_array() : NULL;

    for (char **name = names; name && *name; name++) {
        if (*g_strstrip(*name))
            json_array_append_new(array, g_utf8_validate(*name, -1, NULL) ? json_string(*name)
                                                                          : json_null());
    }
    return array;
}

static void show_created(const json_t *game)
{
    const json_t *codes = json_object_get(game, "codes");

    th_show_game(game);
    if (codes)
        puts("Each of these, after the server's URL, seats one player:");
    for (size_t i = 0; i < json_array_size(codes); i++)
        printf("#/join/%s/%s\n", th_get_text(game, "game"),
               json_string_value(json_array_get(codes, i)));
}

static bool create(th_ctl *ctl)
{
    json_auto_t *options = th_ctl_read_choices(ctl);
    int64_t links = 0;

    return options && th_ctl_number(ctl, "--links", ctl->links, 1, TH_MAX_SEATS, &links) &&
           th_ctl_print(ctl,
                        th_ctl_call(ctl, "admin.create",
                                    json_pack("{ss ss? ss? so* sO* so* so* so* so*}", "preset",
                                              ctl->args[0], "as", ctl->as, "title", ctl->title,
                                              "setup", th_ctl_read_setup(ctl), "options",
                                              ctl->choices ? options : NULL, "players",
                                              th_ctl_split_names(ctl->players), "invite",
                                              th_ctl_split_names(ctl->invite), "links",
                                              links ? json_integer(links) : NULL, "unlisted",
                                              ctl->unlisted ? json_true() : NULL)),
                        show_created);
}

static void show_deleted(const json_t *result)
{
    printf("deleted %s\n", th_get_text(result, "game"));
}

static bool delete_game(th_ctl *ctl)
{
    return th_ctl_print(ctl,
                        th_ctl_call(ctl, "admin.delete", json_pack("{ss}", "game", ctl->args[0])),
                        show_deleted);
}

static bool kick(th_ctl *ctl)
{
    return steer(ctl, json_pack("{ss ss}", "game", ctl->args[0], "player", ctl->args[1]));
}

static bool give_seat(th_ctl *ctl)
{
    int64_t seat = 0;

    if (!ctl->args[2] == !ctl->ruleset)
        return th_fail(&ctl->error, TH_INVALID_REQUEST, "name a player, or --ruleset");
    return th_ctl_number(ctl, "the seat", ctl->args[1], 1, TH_MAX_SEATS, &seat) &&
           steer(ctl, json_pack("{ss sI ss?}", "game", ctl->args[0], "seat", (json_int_t)seat,
                                "player", ctl->args[2]));
}

static bool say(th_ctl *ctl)
{
    g_autofree char *text = join_from(ctl, !ctl->all);

    if (!text)
        return th_fail(&ctl->error, TH_INVALID_REQUEST, "usage: turnhostctl say %s",
                       ctl->command->usage);
    if (!ctl->all)
        return steer(ctl, json_pack("{ss ss}", "game", ctl->args[0], "text", text));

    json_auto_t *announced = th_ctl_call(ctl, "admin.announce", json_pack("{ss}", "text", text));
    return announced && steer_all(ctl, json_pack("{ss}", "text", text));
}

static void print_fields(const char *what, json_t *fields)
{
    static const char *const dull[] = {"game",  "seq", "type",  "view", "events",
                                       "state", "at",  "began", NULL};
    g_autofree char *now = th_format_time(g_get_real_time() / 1000, NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    const char *key;
    json_t *value;

    g_string_printf(line, "%s  %s", now, what);
    json_object_foreach(fields, key, value) {
        if (!g_strv_contains(dull, key) && !json_is_null(value))
            th_json_append(
                g_string_append_c(g_string_append(g_string_append_c(line, ' '), key), '='), value);
    }
    g_autofree char *safe = th_text_escape(line->str);
    puts(safe);
}

static void print_notification(const th_ctl *ctl, const json_t *notification)
{
    json_t *params = json_object_get(notification, "params");
    g_autofree char *text = th_json_text(notification);
    size_t index;
    json_t *event;

    if (ctl->json)
        puts(text);
    else if (!json_object_get(params, "events"))
        print_fields(th_get_text(notification, "method"), params);
    json_array_foreach(ctl->json ? NULL : json_object_get(params, "events"), index, event)
        print_fields(th_get_text(event, "type"), event);
}

static bool follow(th_ctl *ctl)
{
    json_auto_t *game = th_ctl_call(ctl, "admin.follow", json_pack("{ss}", "game", ctl->args[0]));
    bool going = game && g_strcmp0(th_get_text(game, "status"), "over") != 0;

    if (game && !ctl->json)
        th_show_game(game);
    while (going && fflush(stdout) == 0) {
        json_auto_t *notification = th_ctl_listen(ctl);
        if (!th_get_text(notification, "method"))
            return th_fail(&ctl->error, TH_UNAVAILABLE, "turnhostd has closed the connection");
        print_notification(ctl, notification);
        going = !g_regex_match_simple("^(game\\.over|game\\.deleted|auth\\.ended)$",
                                      th_get_text(notification, "method"), 0, 0);
    }
    return game != NULL;
}

const th_command th_steer_commands[] = {
    {"show", "GAME", "who is holding the turn up, and the time left", 1, 1, .run = steer_one_or_all,
     "admin.show"},
    {"follow", "GAME", "print what happens in it, as it does", 1, 1, .run = follow},
    {"create", "PRESET [--as GAME]", "make a game", 1, 1,
     " as title choose setup players invite links unlisted ", create, "admin.create"},
    {"delete", "GAME", "delete a game and its history", 1, 1, .run = delete_game},
    {"start", "GAME [--bots]", "begin with the players present", 1, 1, " bots ", start,
     "admin.start"},
    {"end", "GAME [--winner SEAT ... | --draw]", "end the game; with neither, abort it", 1,
     TH_MAX_SEATS, " winner draw ", end, "admin.end"},
    {"rollback", "GAME TURN", "go back to the start of a turn, paused", 2, 2, .run = roll_back},
    {"end-turn", "GAME", "end the turn now", 1, 1, .run = steer_one_or_all, "admin.end_turn"},
    {"pause", "GAME|--all", "stop the clock", 0, 1, " all ", steer_one_or_all, "admin.pause"},
    {"resume", "GAME|--all", "start the clock again, or revive a halted game", 0, 1, " all ",
     steer_one_or_all, "admin.resume"},
    {"extend", "GAME|--all DURATION", "move the deadline back", 1, 16, " all ", steer_one_or_all,
     "admin.extend"},
    {"kick", "GAME PLAYER", "take a player's seat away", 2, 2, .run = kick, "admin.kick"},
    {"seat", "GAME N PLAYER|--ruleset", "give a seat to another player, or to a bot", 2, 3,
     " ruleset ", give_seat, "admin.seat"},
    {"say", "GAME|--all TEXT", "tell its players, or everybody, something", 1, 1000, " all ", say,
     "admin.say"},
    {0},
};
