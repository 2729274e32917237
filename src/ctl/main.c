/* Finds the command, and checks its arguments. */
#include "base/text.h"
#include "ctl/ctl.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define EXIT_USAGE 2

/* The options before this index go with every command. */
#define COMMON_OPTIONS 7

static const th_command *const tables[] = {
    th_game_commands,     th_invitation_commands, th_steer_commands,     th_save_commands,
    th_account_commands,  th_moderation_commands, th_standings_commands, th_cluster_commands,
    th_forecast_commands, th_calendar_commands,   th_simulate_commands,  th_author_commands,
    th_upgrade_commands,  th_play_commands,       th_test_commands,      th_tournament_commands};

static GPtrArray *list_commands(void)
{
    GPtrArray *all = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const th_command *command = tables[i]; command->name; command++)
            g_ptr_array_add(all, (th_command *)command);
    }
    return all;
}

static char *summarize(const GPtrArray *commands)
{
    GString *text = g_string_new("Commands:");

    for (guint i = 0; i < commands->len; i++) {
        const th_command *command = commands->pdata[i];
        g_autofree char *line = g_strconcat(command->name, " ", command->usage, NULL);
        g_string_append_printf(text, "\n  %-30s %s", line, command->summary);
    }
    return g_string_free(text, FALSE);
}

static bool find_command(th_ctl *ctl, const GPtrArray *commands, char **words)
{
    g_autofree const char **names = g_new0(const char *, commands->len + 1);

    if (!words[0])
        return th_fail(&ctl->error, TH_INVALID_REQUEST,
                       "name a command; turnhostctl --help lists them");
    g_autofree char *two = g_strjoin(" ", words[0], words[1], NULL);
    for (guint i = 0; i < commands->len; i++) {
        const th_command *command = commands->pdata[i];
        int length = strchr(command->name, ' ') ? 2 : 1;
        names[i] = command->name;
        if (strcmp(command->name, length == 2 ? two : words[0]) == 0 && (length == 1 || words[1])) {
            ctl->command = command;
            ctl->args = words + length;
            return true;
        }
    }
    const char *given =
        g_strv_contains((const char *[]){"account", "address", "tournament", NULL}, words[0])
            ? two
            : words[0];
    g_autofree char *advice = th_word_advice(given, names);
    return th_fail(&ctl->error, TH_INVALID_REQUEST, "there is no command \"%s\"; %s", given,
                   advice);
}

static bool check_usage(th_ctl *ctl, const GOptionEntry *options)
{
    const th_command *command = ctl->command;
    int count = (int)g_strv_length(ctl->args);

    for (const GOptionEntry *option = options + COMMON_OPTIONS; option->long_name; option++) {
        g_autofree char *word = g_strconcat(" ", option->long_name, " ", NULL);
        bool given = option->arg == G_OPTION_ARG_NONE ? *(gboolean *)option->arg_data
                                                      : *(char **)option->arg_data != NULL;
        if (given && !(command->options && strstr(command->options, word)))
            return th_fail(&ctl->error, TH_INVALID_REQUEST, "%s takes no --%s", command->name,
                           option->long_name);
    }
    return (count >= command->least && count <= command->most) ||
           th_fail(&ctl->error, TH_INVALID_REQUEST, "usage: turnhostctl %s %s", command->name,
                   command->usage);
}

static int run(th_ctl *ctl, const GOptionEntry *options, char **argv, const gboolean *version)
{
    g_autoptr(GPtrArray) commands = list_commands();
    g_autofree char *summary = summarize(commands);
    g_autoptr(GOptionContext) parser = g_option_context_new("COMMAND - steer a turnhost server");
    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) problem = NULL;

    g_option_context_set_summary(parser, summary);
    g_option_context_add_main_entries(parser, options, NULL);
    if (!g_option_context_parse_strv(parser, &words, &problem))
        th_fail(&ctl->error, TH_INVALID_REQUEST, "%s; see turnhostctl --help", problem->message);
    else if (*version)
        return puts("turnhostctl " PACKAGE_VERSION) < 0;
    else if (find_command(ctl, commands, words + 1) && check_usage(ctl, options) &&
             ctl->command->run(ctl) &&
             ((fflush(stdout) == 0 && !ferror(stdout)) ||
              th_fail(&ctl->error, TH_UNAVAILABLE, "cannot write all of the output")))
        return EXIT_SUCCESS;

    g_autofree char *message = th_text_escape(ctl->error.message);
    if (ctl->error.reason != TH_OK)
        fprintf(stderr, "turnhostctl: %s\n", message);
    return ctl->error.reason == TH_INVALID_REQUEST ? EXIT_USAGE : EXIT_FAILURE;
}

static int run_and_clean_up(th_ctl *ctl, const GOptionEntry *options, char **argv,
                            const gboolean *version)
{
    setlocale(LC_CTYPE, "");
    signal(SIGPIPE, SIG_IGN);

    int status = run(ctl, options, argv, version);
    th_ctl_hang_up(ctl);
    for (const GOptionEntry *option = options; option->long_name; option++) {
        if (option->arg == G_OPTION_ARG_FILENAME)
            g_free(*(char **)option->arg_data);
        else if (option->arg == G_OPTION_ARG_FILENAME_ARRAY)
            g_strfreev(*(char ***)option->arg_data);
    }
    g_free(ctl->database);
    g_clear_pointer(&ctl->loaded, th_config_unref);
    return status;
}

#define FLAG(name, member, help)                                                                   \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_NONE, &ctl.member, help, NULL                                     \
    }

/* Texts are taken as file names, which GLib passes on without converting them. */
#define TEXT(name, member, value, help)                                                            \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_FILENAME, &ctl.member, help, value                                \
    }

int main(int argc G_GNUC_UNUSED, char **argv)
{
    th_ctl ctl = {0};
    gboolean version = FALSE;
    const GOptionEntry options[] = {
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, &ctl.config, "Read FILE, not " TH_DEFAULT_CONFIG,
         "FILE"},
        TEXT("state-dir", state_dir, "DIR", "Find the daemon in DIR"),
        TEXT("server", server, "HOST:PORT", "Call a remote daemon, over TLS"),
        TEXT("user", user, "NAME", "The admin account there"),
        TEXT("fingerprint", fingerprint, "SHA256", "Trust only this certificate there"),
        FLAG("json", json, "Print JSON"),
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        TEXT("status", status, "STATUS", "games: only waiting, running, over or halted ones"),
        TEXT("as", as, "GAME", "create, load, import: the new game's id"),
        TEXT("to", to, "URI", "migrate: the PostgreSQL database"),
        TEXT("players", players, "A,B", "create: seat these players at once"),
        TEXT("invite", invite, "A,B", "create: keep seats for these players"),
        TEXT("links", links, "N", "create: keep seats for so many links"),
        FLAG("unlisted", unlisted, "create: keep it out of the lobby"),
        TEXT("rounds", rounds, "N", "tournament create: how many"),
        TEXT("starts-at", starts_at, "TIME", "tournament create: as \"2027-01-04 18:00 UTC\""),
        FLAG("csv", csv, "tournament show: its table, for a spreadsheet"),
        TEXT("season", season, "N", "standings: that season's table"),
        TEXT("code", code, "CODE", "uninvite: the invitation's code"),
        FLAG("claim", claim, "import: changes nothing, since an import always gives codes"),
        TEXT("title", title, "TITLE", "create: its title"),
        TEXT("setup", setup, "JSON", "create, simulate, play: the game's setup"),
        {"choose", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &ctl.choices,
         "create, simulate, play: one of the preset's choices", "NAME=VALUE"},
        FLAG("all", all, "pause, resume, extend, say, upgrade: every game"),
        FLAG("ruleset", ruleset, "seat: to the ruleset"),
        FLAG("bots", bots, "start: with bots in every free seat"),
        {"winner", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &ctl.winners, "end: a seat that wins",
         "SEAT"},
        FLAG("draw", draw, "end: as a draw"),
        FLAG("off", off, "account admin, moderator, bot: take that back"),
        TEXT("after", after, "TIME", "calendar: begin at TIME (RFC 3339)"),
        TEXT("count", count, "N", "calendar, forecast: how many entries"),
        TEXT("order", order, "ORDER", "forecast: paced, meter or ranked"),
        TEXT("ties", ties, "RULE", "forecast: added, players, coin or alternate"),
        TEXT("threshold", threshold, "N", "forecast: a full meter, in the meter order"),
        TEXT("round-speed", round_speed, "N", "forecast: the round marker's speed"),
        TEXT("seed", seed, "SEED", "forecast, simulate, play: what chance follows from"),
        TEXT("games", games, "N", "simulate: how many"),
        FLAG("verify", verify, "simulate: check saves, replays, actions and mishaps"),
        TEXT("bot", bot, "BOT,...",
             "simulate: plain, random, search, search:PLAYOUTS, search:TIME, level:N or "
             "exec:COMMAND"),
        TEXT("move-time", move_time, "TIME", "simulate: how long an exec: bot may take to answer"),
        TEXT("script", script, "FILE", "forecast: run a script; - is standard input"),
        {0},
    };

    return run_and_clean_up(&ctl, options, argv, &version);
}
