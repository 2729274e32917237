/* Runs an author's tests. conf/authoring/testing.lua is what they see, and calls the functions
 * here. */
#include "base/duration.h"
#include "base/json.h"
#include "config/data.h"
#include "config/folder.h"
#include "config/paths.h"
#include "ctl/ctl.h"
#include "offline/offline.h"
#include "rules/catalog.h"
#include "script/script.h"

#include <string.h>

#define SUFFIX "_test.lua"

typedef struct {
    char *folder, *ruleset;
    GPtrArray *configs, *games; /* of the test that is running */
    json_t *results;

    /* Of the call. */
    json_t *params;
    th_offline *offline;
    int seat;
    th_error *error;
} runner;

static th_game *game_of(const runner *r)
{
    return th_offline_game(r->offline);
}

/* An empty Lua table comes as a list. */
static json_t *as_object(json_t *value)
{
    return json_is_array(value) && json_array_size(value) == 0 ? json_object() : json_incref(value);
}

static json_t *start(runner *r)
{
    json_t *entry = json_pack("{ss ss* ss}", "name", "test", "ruleset", r->ruleset, "seed", "1");
    json_auto_t *root =
        json_pack("{s[o] sO*}", "presets", entry, "plugins", json_object_get(r->params, "plugins"));
    const json_t *players = json_object_get(r->params, "players");
    g_autoptr(th_check) check = th_check_new(0);
    const char *key;
    json_t *value;

    json_object_foreach(r->params, key, value) {
        if (!g_strv_contains(
                (const char *[]){"plugins", "players", "setups", "profiles", "name", NULL}, key))
            json_object_set_new(entry, key,
                                g_str_equal(key, "setup") || g_str_equal(key, "proposals")
                                    ? json_incref(value)
                                    : as_object(value));
    }
    th_config *config = th_config_from_json(root, r->folder, &th_builtin_catalog, check);
    if (!th_check_passed(check, TH_INVALID_PARAMS, r->error))
        return NULL;
    entry = json_object_get(config->presets, "test");

    int64_t seats = th_get_integer(entry, "seats");
    r->offline = th_offline_new_with(
        config->catalog, entry, th_get_text(entry, "seed"),
        (int)CLAMP(players ? json_integer_value(players) : seats, 0, seats), r->params, r->error);
    g_ptr_array_add(r->configs, config);
    if (!r->offline)
        return NULL;
    g_ptr_array_add(r->games, r->offline);
    return json_integer(r->games->len);
}

/* Returns true, or the reason for its refusal. */
static json_t *apply(runner *r, th_input input)
{
    th_error refusal;

    input.seat = r->seat;
    return th_offline_apply(r->offline, input, &refusal) ? json_true()
                                                         : json_string(refusal.message);
}

static json_t *act(runner *r)
{
    json_auto_t *action = as_object(json_object_get(r->params, "action"));

    if (json_is_object(action))
        return apply(r, (th_input){TH_INPUT_ACT, .act.action = action});
    th_fail(r->error, TH_INVALID_PARAMS, "an action is a table with names for its keys");
    return NULL;
}

static json_t *finish(runner *r)
{
    return apply(r, (th_input){TH_INPUT_FINISH, .finish.on = true});
}

static json_t *resign(runner *r)
{
    return apply(r, (th_input){.type = TH_INPUT_RESIGN});
}

static json_t *wait_for(runner *r)
{
    const char *text = th_get_text(r->params, "duration");
    int64_t ms;

    if (!text || !th_duration_parse(text, &ms, NULL)) {
        th_fail(r->error, TH_INVALID_PARAMS, "a duration is written like \"10s\" or \"2d\"");
        return NULL;
    }
    th_offline_wait(r->offline, ms);
    return json_true();
}

static json_t *view(runner *r)
{
    return th_offline_view(game_of(r), r->seat);
}

static json_t *actions(runner *r)
{
    return th_game_actions(game_of(r), r->seat, json_object_get(r->params, "prefix"), r->error);
}

static json_t *events(runner *r)
{
    return th_offline_events(r->offline, r->seat, 0);
}

static json_t *forecast(runner *r)
{
    return th_game_forecast(game_of(r), r->seat, th_game_spec(game_of(r))->scheduler.forecast);
}

static json_t *status(runner *r)
{
    const th_game *game = game_of(r);
    int64_t left_ms = th_seat_time_left_ms(game, r->seat);
    json_t *awaited = json_array();

    for (int seat = 1; seat <= th_seat_count(game); seat++) {
        if (th_game_is_turn_of(game, seat))
            json_array_append_new(awaited, json_integer(seat));
    }
    return json_pack(
        "{so so? sO? so? sO? so sI}", "awaited", awaited, "channels",
        th_game_channels(game_of(r), r->seat), "profile", th_game_kept_profile(game, r->seat),
        "result", th_game_result(game, TH_MAX_SEATS), "winners", th_game_winners(game), "time_left",
        th_json_optional(left_ms, -1), "turn", (json_int_t)th_game_turn(game));
}

/* Both have the state as the text of its save. */
static json_t *get_state(runner *r)
{
    json_auto_t *saved = th_game_save(game_of(r));
    g_autofree char *text = th_json_text(json_object_get(saved, "state"));

    if (json_object_get(th_game_spec(game_of(r))->entry, "script"))
        return json_string(text);
    th_fail(r->error, TH_CONFLICT, "only a script's state can be read and set");
    return NULL;
}

static json_t *set_state(runner *r)
{
    json_auto_t *saved = th_game_save(game_of(r));

    json_object_update_new(json_object_get(saved, "state"),
                           json_loads(th_get_text(r->params, "state"), 0, NULL));
    return th_offline_restore(r->offline, saved, r->error) ? json_true() : NULL;
}

/* The text of a module, from the test's folder or else its game's. */
static json_t *read_module(runner *r)
{
    const char *name = th_get_text(r->params, "name");
    g_autofree char *stem = g_strdelimit(g_strdup(name), ".", '/');
    g_autofree char *own = g_strconcat(r->folder, "/", stem, ".lua", NULL);
    g_autofree char *above = g_strconcat(r->folder, "/../", stem, ".lua", NULL);
    bool is_above = g_strcmp0(r->ruleset, "..") == 0 && !g_file_test(own, G_FILE_TEST_EXISTS);
    g_autoptr(th_check) check = th_check_new(0);
    json_auto_t *file = th_data_read_script(is_above ? above : own, check);

    return th_check_passed(check, TH_NOT_FOUND, r->error)
               ? json_incref(json_object_get(file, "text"))
               : NULL;
}

static json_t *report(runner *r)
{
    json_array_append_new(r->results,
                          json_pack("{sO sb sO*}", "name", json_object_get(r->params, "name"),
                                    "passed", !json_object_get(r->params, "error"), "error",
                                    json_object_get(r->params, "error")));
    g_ptr_array_set_size(r->games, 0);
    g_ptr_array_set_size(r->configs, 0);
    return json_true();
}

static void print_line(const char *text)
{
    th_print_lines(stderr, text);
}

/* An error that a server would only log fails a test. */
static bool is_sound(runner *r)
{
    g_autofree char *trace = th_game_take_trace(game_of(r));
    const char *error = trace ? strstr(trace, "error: ") : NULL;

    if (trace && error != trace) {
        g_autofree char *printed =
            g_strndup(trace, error ? (size_t)(error - trace) - 1 : strlen(trace));
        print_line(printed);
    }
    error = th_game_failure(game_of(r)) ? th_game_failure(game_of(r)) : error;
    return !error || th_fail(r->error, TH_CONFLICT, "the rules failed: %s", error);
}

static json_t *call(void *context, const char *name, json_t *params, th_error *error)
{
    static const struct {
        const char *name;
        json_t *(*run)(runner *r);
    } calls[] = {{"start", start},        {"report", report},      {"act", act},
                 {"finish", finish},      {"resign", resign},      {"wait", wait_for},
                 {"view", view},          {"actions", actions},    {"events", events},
                 {"forecast", forecast},  {"status", status},      {"get_state", get_state},
                 {"module", read_module}, {"set_state", set_state}};
    runner *r = context;
    guint number = (guint)th_get_integer(params, "game");
    size_t i = 0;

    while (i + 1 < G_N_ELEMENTS(calls) && strcmp(calls[i].name, name) != 0)
        i++;
    r->params = params;
    r->error = error;
    r->offline = number >= 1 && number <= r->games->len ? r->games->pdata[number - 1] : NULL;
    r->seat = (int)CLAMP(th_get_integer(params, "seat"), 0, TH_MAX_SEATS + 1);
    if (calls[i].run != start && calls[i].run != report && calls[i].run != read_module &&
        (!r->offline || (r->seat && !th_seat_name(game_of(r), r->seat)))) {
        th_fail(error, TH_NOT_FOUND,
                r->offline ? "nobody has that seat"
                           : "that game is from another test; start one in each");
        return NULL;
    }
    json_auto_t *result = calls[i].run(r);
    return !r->offline || is_sound(r) ? json_incref(result) : NULL;
}

static void show_results(const json_t *summary)
{
    size_t index;
    json_t *test;

    json_array_foreach(json_object_get(summary, "tests"), index, test) {
        const char *error = th_get_text(test, "error");
        g_autofree char *line =
            g_strdup_printf("%s %s%s%s", error ? "FAILED" : "ok    ", th_get_text(test, "name"),
                            error ? "\n       " : "", error ? error : "");
        th_print_lines(stdout, line);
    }
    printf("%d passed, %d failed\n", (int)th_get_integer(summary, "passed"),
           (int)th_get_integer(summary, "failed"));
}

static bool summarize(th_ctl *ctl, json_t *results)
{
    int count = (int)json_array_size(results);
    int passed = 0;

    for (int i = 0; i < count; i++)
        passed += th_get_boolean(json_array_get(results, (size_t)i), "passed");
    if (count == 0)
        return th_fail(&ctl->error, TH_NOT_FOUND,
                       "there is no test in that; write test(\"name\", function() ... end)");
    th_ctl_print(
        ctl, json_pack("{sO si si}", "tests", results, "passed", passed, "failed", count - passed),
        show_results);
    return passed == count;
}

/* NAME.lua for NAME_test.lua; or else the game's folder that the test is in, or just below. */
static char *find_ruleset(const char *folder, const char *base)
{
    g_autofree char *parent = g_path_get_dirname(folder);

    if (th_is_game_folder(folder))
        return g_strdup(".");
    if (!g_str_has_suffix(base, SUFFIX))
        return th_is_game_folder(parent) ? g_strdup("..") : NULL;

    g_autofree char *script =
        g_strdup_printf("%.*s.lua", (int)(strlen(base) - strlen(SUFFIX)), base);
    g_autofree char *path = g_build_filename(folder, script, NULL);
    return g_strdup(th_is_game_folder(parent) && !g_file_test(path, G_FILE_TEST_EXISTS) ? ".."
                                                                                        : script);
}

static bool run_file(const char *harness, const char *path, json_t *results)
{
    g_autoptr(th_check) check = th_check_new(0);
    json_auto_t *file = th_data_read_script(path, check);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *ruleset = find_ruleset(folder, base);
    g_autoptr(GPtrArray) configs = g_ptr_array_new_with_free_func((GDestroyNotify)th_config_unref);
    g_autoptr(GPtrArray) games = g_ptr_array_new_with_free_func((GDestroyNotify)th_offline_free);
    runner r = {folder, ruleset, configs, games, results};

    if (!th_ctl_passed(check))
        return false;
    g_autofree char *problem = th_script_run_tests(harness, base, th_get_text(file, "text"),
                                                   &(th_test_host){call, &r, print_line});
    if (problem)
        print_line(problem);
    return !problem;
}

/* A folder stands for the files of tests in it, and in its folder "tests". */
static bool run_path(const char *harness, const char *path, json_t *results)
{
    g_autoptr(GList) files = NULL;
    bool has_run = true;

    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return run_file(harness, path, results);
    for (const char *const *below = (const char *[]){"", "tests", NULL}; *below; below++) {
        g_autofree char *folder = g_build_filename(path, *below, NULL);
        g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            if (name[0] != '.' && (g_str_has_suffix(name, SUFFIX) || g_str_equal(name, "test.lua")))
                files = g_list_insert_sorted(files, g_build_filename(folder, name, NULL),
                                             (GCompareFunc)strcmp);
        }
    }
    for (const GList *file = files; file; file = file->next) {
        has_run = has_run && run_file(harness, file->data, results);
        g_free(file->data);
    }
    return has_run;
}

static bool test(th_ctl *ctl)
{
    g_autofree char *path = g_build_filename(th_data_folder(), "authoring", "testing.lua", NULL);
    g_autoptr(th_check) check = th_check_new(0);
    json_auto_t *harness = th_data_read_script(path, check);
    json_auto_t *results = json_array();
    bool has_run = th_ctl_passed(check);

    for (char **file = ctl->args; has_run && *file; file++)
        has_run = run_path(th_get_text(harness, "text"), *file, results);
    return has_run && summarize(ctl, results);
}

const th_command th_test_commands[] = {
    {"test", "FOLDER|FILE ...", "run a ruleset's tests, with no daemon", 1, 1000, .run = test},
    {0},
};
