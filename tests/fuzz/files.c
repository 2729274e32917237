/* The targets that read what an admin writes: schedules, configs, tactics' data and saves. What
 * passes its checks is also played. */
#include "base/duration.h"
#include "base/json.h"
#include "config/config.h"
#include "fuzz.h"
#include "offline/simulate.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define INPUTS_PLAYED 6

/* Larger games and budgets are only slower. */
static bool make_small(json_t *entry)
{
    const json_t *options = json_object_get(entry, "options");

    if (json_object_get(entry, "script"))
        json_object_set_new(entry, "budget", json_pack("{si si}", "steps", 300000, "memory", 4));
    return (uint64_t)th_get_integer(entry, "seats") < 10 &&
           (uint64_t)th_get_integer(entry, "bots") < 10 &&
           (uint64_t)th_get_integer(options, "party") < 5;
}

static void look_at(th_game *game, int seat)
{
    th_error error;
    json_auto_t *offers = th_game_actions(game, seat, NULL, &error);

    json_decref(th_game_common_view(game));
    json_decref(th_game_own_view(game, seat));
    json_decref(th_game_forecast(game, seat, 20));
    json_decref(th_game_seat_clocks(game, th_game_now(game)));
    if (json_array_size(offers) > 0)
        json_decref(th_game_preview(game, seat,
                                    json_object_get(json_array_get(offers, 0), "action"), &error));
}

/* Takes game. Whatever it comes to must load again. */
static void play(th_game *game)
{
    G_GNUC_UNUSED g_autoptr(th_game) own = game;

    g_autoptr(th_check) check = th_check_new(FUZZ_NOW_MS);
    th_error error;

    for (int i = 0; i < INPUTS_PLAYED && th_game_status(game) < TH_OVER; i++) {
        g_auto(th_outcome) outcome = {0};
        th_input input = th_simulated_input(game);
        look_at(game, MIN(i % 2, th_seat_count(game)));
        th_game_alarm(game);
        th_game_apply(game, &input, &outcome, &error);
    }
    if (th_game_failure(game))
        return;
    json_auto_t *saved = th_game_save(game);
    g_autoptr(th_game) again = th_game_load(&th_builtin_catalog, saved, TH_FROM_STORE, check);
    if (!th_check_passed(check, TH_CONFLICT, &error) || !again)
        g_error("a game's own save does not load: %s", error.message);
}

static void play_entry(json_t *entry)
{
    th_time now = {FUZZ_NOW_MS, FUZZ_NOW_MS};
    th_game *game = make_small(entry) ? th_game_new(&th_builtin_catalog, entry, "seed", now) : NULL;
    th_error error;

    for (int player = 1; game && player <= th_get_integer(entry, "seats"); player++) {
        g_auto(th_outcome) outcome = {0};
        th_game_apply(game,
                      &(th_input){TH_INPUT_JOIN, now, .join.player = player, .join.name = "Ann"},
                      &outcome, &error);
    }
    if (game)
        play(game);
}

/* Lines of key=value are a timer's settings; those that begin with a dot, its quiet hours'. */
static void fuzz_schedules(const char *bytes, size_t length G_GNUC_UNUSED)
{
    g_auto(GStrv) lines = g_strsplit(bytes, "\n", 16);
    g_autoptr(th_check) check = th_check_new(FUZZ_NOW_MS);
    json_auto_t *entry = json_pack("{ss ss s{}}", "name", "g", "ruleset", "arena", "timer");
    json_t *timer = json_object_get(entry, "timer");

    for (char **line = lines; *line; line++) {
        g_auto(GStrv) pair = g_strsplit(*line, "=", 2);
        int64_t ms;
        int64_t again_ms = -1;
        if (!pair[0] || !pair[1])
            continue;
        g_autofree char *spelled =
            th_duration_parse(pair[1], &ms, NULL) ? th_duration_format(ms) : NULL;
        if (spelled && (!th_duration_parse(spelled, &again_ms, NULL) || again_ms != ms))
            g_error("%s is written as %s", pair[1], spelled);
        if (pair[0][0] == '.' && !json_is_object(json_object_get(timer, "quiet")))
            json_object_set_new(timer, "quiet", json_object());
        json_t *group = pair[0][0] == '.'                  ? json_object_get(timer, "quiet")
                        : strcmp(pair[0], "start_at") == 0 ? entry
                                                           : timer;
        json_object_set_new(group, pair[0] + (pair[0][0] == '.'), json_string(pair[1]));
    }
    if (th_spec_check(&th_builtin_catalog, entry, TH_FROM_OUTSIDE, check))
        play_entry(entry);
}

/* A path to the bytes. */
static char *as_file(const char *bytes, size_t length, int *file)
{
    *file = memfd_create("fuzz", 0);
    if (write(*file, bytes, length) < 0)
        g_error("cannot write a file");
    return g_strdup_printf("/proc/self/fd/%d", *file);
}

static void play_config(th_config *config, th_check *check)
{
    g_free(th_check_report(check));
    if (!config)
        return;
    json_auto_t *entry = th_config_next_game(config, &(size_t){0});
    if (entry)
        play_entry(entry);
    th_config_unref(config);
}

static void fuzz_config(const char *bytes, size_t length)
{
    g_autoptr(th_check) check = th_check_new(FUZZ_NOW_MS);
    th_catalog no_plugins = th_builtin_catalog;
    int file;
    g_autofree char *path = as_file(bytes, length, &file);

    no_plugins.closed = true;
    play_config(th_config_load(path, NULL, &no_plugins, check), check);
    close(file);
}

static void fuzz_tactics(const char *bytes, size_t length)
{
    g_autoptr(th_check) check = th_check_new(FUZZ_NOW_MS);
    int file;
    g_autofree char *path = as_file(bytes, length, &file);
    json_auto_t *root =
        json_pack("{s{ss ss si si s{ss ss}}}", "games", "name", "g", "ruleset", "tactics", "seats",
                  1, "bots", 1, "options", "scenario", "s", "base", path);

    play_config(th_config_from_json(root, "/", &th_builtin_catalog, check), check);
    close(file);
}

static void fuzz_saves(const char *bytes, size_t length)
{
    g_autoptr(th_check) check = th_check_new(FUZZ_NOW_MS);
    json_auto_t *saved = json_loadb(bytes, length, 0, NULL);
    th_game *game = saved && make_small(json_object_get(saved, "entry"))
                        ? th_game_load(&th_builtin_catalog, saved, TH_FROM_OUTSIDE, check)
                        : NULL;

    if (game)
        play(game);
}

const fuzz_target fuzz_targets[] = {
    {"requests", fuzz_requests}, {"framing", fuzz_framing},
    {"links", fuzz_links},       {"schedules", fuzz_schedules},
    {"config", fuzz_config},     {"tactics", fuzz_tactics},
    {"saves", fuzz_saves},       {0},
};
