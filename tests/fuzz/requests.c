/* Requests through the whole server, to each ruleset. The first byte picks the game. Each line is
 * a message, after a byte that picks who sends it and how much time passes. */
#include "../support/jobs.h"
#include "fuzz.h"

#include <string.h>

#define CLIENTS 3
#define MAX_LINES 30

#define PRESETS                                                                                    \
    "\"presets\": [{\"name\": \"p\", \"ruleset\": \"arena\", \"bots_after\": 60}, {\"name\": "     \
    "\"r\", \"ruleset\": \"tictactoe.lua\", \"rated\": true, \"timer\": {\"max_length\": 60}}]"

/* Mail is only queued, since the daemon has the sender. */
#define MAIL                                                                                       \
    "\"mail\": {\"relay\": \"smtp://127.0.0.1:1\", \"from\": \"g@example.org\", \"link\": "        \
    "\"https://example.org\"}"

static const char *const games[] = {
    "\"ruleset\": \"arena\", \"timer\": {\"type\": \"threshold\"}",
    "\"ruleset\": \"arena\", \"mode\": \"sequential\", \"options\":{\"party\":2}, \"repeat\": true",
    "\"ruleset\": \"tactics\", \"options\": {\"scenario\": \"duel\"}",
    "\"ruleset\": \"tictactoe.lua\", \"timer\": {\"type\": \"bank\", \"initial\": 90}",
    "\"ruleset\": \"conquest.lua\", \"missed_turns\": 1, \"timer\": {\"max_length\": 60}",
};

static th_clocks read_clocks(void *clocks, bool needs_wall G_GNUC_UNUSED)
{
    return *(th_clocks *)clocks;
}

static void check_output(void *context G_GNUC_UNUSED, const char *bytes, size_t length)
{
    for (const char *line = bytes, *end;
         (end = memchr(line, '\n', length - (size_t)(line - bytes))); line = end + 1) {
        json_auto_t *message = json_loadb(line, (size_t)(end - line), JSON_ALLOW_NUL, NULL);
        if (!message)
            g_error("this is not JSON: %.*s", (int)(end - line), line);
    }
}

static void check_log(void *context G_GNUC_UNUSED, th_level level, const char *line)
{
    if (level == TH_ERROR || strstr(line, ": rules: error: "))
        g_error("%s", line);
}

static th_config *config_of(size_t game)
{
    static th_config *configs[G_N_ELEMENTS(games)];

    if (!configs[game]) {
        g_autofree char *text = g_strdup_printf(
            "{\"accounts\": {\"registration\": false}, \"games\": {\"name\": \"g\", \"seed\": 1, "
            "%s}, " PRESETS ", " MAIL "}",
            games[game]);
        json_auto_t *root = json_loads(text, 0, NULL);
        g_autoptr(th_check) check = th_check_new(FUZZ_NOW_MS);
        configs[game] = th_config_from_json(root, "/", &th_builtin_catalog, check);
    }
    return configs[game];
}

static void deliver(GPtrArray *jobs, th_server *server, th_session *session, const char *text)
{
    if (!th_session_is_busy(session))
        th_session_receive(session, text, strlen(text));
    jobs_run_all(jobs, server);
}

char *fuzz_expand(const char *line)
{
    bool has_game = *line != '-';
    g_auto(GStrv) parts = g_strsplit(line + !has_game, " ", 2);

    if (!g_ascii_islower(line[!has_game]))
        return g_strdup(line);
    return g_strdup_printf("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"%s\",\"params\":{%s%s%s}}",
                           parts[0], has_game ? "\"game\":\"g\"" : "",
                           has_game && parts[1] ? "," : "", parts[1] ? parts[1] : "");
}

void fuzz_requests(const char *bytes, size_t length)
{
    th_config *config = config_of((unsigned char)bytes[0] % G_N_ELEMENTS(games));
    th_clocks clocks = {FUZZ_NOW_MS * 1000, 0};
    th_error error;
    G_GNUC_UNUSED g_autoptr(sqlite3) database = fuzz_database_new();
    g_autoptr(th_store) store = th_store_open(FUZZ_DATABASE, TH_DB_WRITER, &error);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    th_server *server = jobs_start_server(
        jobs, (th_environment){config, config->catalog, store, {check_log}, read_clocks, &clocks});
    g_auto(GStrv) lines = g_strsplit(bytes + (length > 0), "\n", MAX_LINES);
    th_session *sessions[CLIENTS];

    for (int i = 0; i < CLIENTS; i++) {
        g_autofree char *hello = g_strdup_printf(
            "{\"jsonrpc\":\"2.0\",\"method\":\"auth.guest\",\"params\":{\"name\":\"p%d\"}}", i);
        g_autofree char *join = fuzz_expand("game.join");
        /* The last is an admin. */
        sessions[i] =
            th_session_new(server, (th_link){check_output}, i < CLIENTS - 1 ? "192.0.2.1" : NULL);
        deliver(jobs, server, sessions[i], hello);
        deliver(jobs, server, sessions[i], join);
    }
    for (char **line = lines; *line; line++) {
        unsigned char how = (unsigned char)**line;
        g_autofree char *message = fuzz_expand(*line + (how != 0));
        int64_t passed_us = how >= 'a' ? (int64_t)70 * G_USEC_PER_SEC : 1000;
        clocks = (th_clocks){clocks.wall_us + passed_us, clocks.monotonic_us + passed_us};
        deliver(jobs, server, sessions[how % CLIENTS], message);
    }
    th_server_stop(server);
    jobs_run_all(jobs, server);
    for (int i = 0; i < CLIENTS; i++)
        th_session_free(sessions[i]);
    jobs_free_server(jobs, server);
}
