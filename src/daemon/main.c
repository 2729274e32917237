/* turnhostd(8). */

#include "base/text.h"
#include "daemon/daemon.h"
#include "rules/catalog.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#define EXIT_USAGE 2

/* EX_CONFIG, by which a service manager knows not to try again. */
#define EXIT_CONFIG 78

static int run(const th_options *options, bool only_check)
{
    g_autoptr(GString) mistakes = g_string_new(NULL);
    g_autoptr(th_config) config = th_daemon_read_config(options, &th_builtin_catalog, mistakes);

    if (config && !th_state_dir_check_database(&config->server, mistakes))
        g_clear_pointer(&config, th_config_unref);
    fputs(mistakes->str, stderr);
    if (!config)
        return only_check ? EXIT_FAILURE : EXIT_CONFIG;
    if (only_check) {
        g_autofree char *shown = th_text_escape(options->config);
        printf("%s: no mistakes\n", shown);
        return EXIT_SUCCESS;
    }
    umask(0077);
    /* A peer that has gone, and a file that may grow no more, are errors to handle. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    return th_daemon_run(options, g_steal_pointer(&config)) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    g_autofree char *path = NULL;
    g_autofree char *state_dir = NULL;
    g_autofree char *level = NULL;
    gboolean only_check = FALSE;
    gboolean version = FALSE;
    const GOptionEntry options[] = {
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, &path, "Read FILE, not " TH_DEFAULT_CONFIG,
         "FILE"},
        {"state-dir", 0, 0, G_OPTION_ARG_FILENAME, &state_dir,
         "Keep state in DIR, whatever the file says", "DIR"},
        {"log-level", 0, 0, G_OPTION_ARG_FILENAME, &level,
         "Log from debug, info, warning or error up", "LEVEL"},
        {"check", 0, 0, G_OPTION_ARG_NONE, &only_check, "Only check the config", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("- host turn-based games");
    g_autoptr(GError) problem = NULL;

    setlocale(LC_CTYPE, "");
    g_option_context_add_main_entries(parser, options, NULL);
    if (!g_option_context_parse(parser, &argc, &argv, &problem) || argc > 1) {
        fprintf(stderr, "turnhostd: %s; see turnhostd --help\n",
                problem ? problem->message : "a config is named with --config");
        return EXIT_USAGE;
    }
    if (version) {
        puts("turnhostd " PACKAGE_VERSION);
        return EXIT_SUCCESS;
    }
    th_options chosen = {path ? path : TH_DEFAULT_CONFIG, state_dir,
                         level ? th_word_index(level, th_level_names) : -1};
    if (level && chosen.log_level < 0) {
        fputs("turnhostd: --log-level is debug, info, warning or error\n", stderr);
        return EXIT_USAGE;
    }
    return run(&chosen, only_check);
}
