/* turnhostd(8). */
#include "base/check.h"
#include "base/text.h"
#include "daemon/daemon.h"
#include "rules/catalog.h"

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>

#define EXIT_USAGE 2

static th_config *load(const char *path, const char *state_dir)
{
    g_autoptr(th_check) check = th_check_new(g_get_real_time() / 1000);
    g_autoptr(th_config) config = th_config_load(path, state_dir, &th_builtin_catalog, check);
    th_error error;

    if (config && th_listen_check(config, &error))
        return g_steal_pointer(&config);
    if (config) {
        g_autofree char *key = g_strdup_printf("listen[%d].tls", (int)error.detail);
        th_check_fail(check, key, "%s", error.message);
    }
    g_autofree char *report = th_check_report(check);
    fputs(report, stderr);
    return NULL;
}

static int run(const char *path, const char *state_dir, bool only_check)
{
    g_autoptr(th_config) config = load(path, state_dir);
    th_error error;

    if (!config)
        return EXIT_FAILURE;
    if (only_check) {
        g_autofree char *shown = th_text_escape(path);
        printf("%s: no mistakes\n", shown);
        return EXIT_SUCCESS;
    }
    umask(0077);
    /* A peer that has gone, and a file that may grow no more, are errors to handle. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (th_daemon_run(config, &error))
        return EXIT_SUCCESS;
    th_log(&th_stderr_logger, TH_ERROR, "%s", error.message);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    g_autofree char *path = NULL;
    g_autofree char *state_dir = NULL;
    gboolean only_check = FALSE;
    gboolean version = FALSE;
    const GOptionEntry options[] = {
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, &path, "Read FILE, not " TH_DEFAULT_CONFIG,
         "FILE"},
        {"state-dir", 0, 0, G_OPTION_ARG_FILENAME, &state_dir,
         "Keep state in DIR, whatever the file says", "DIR"},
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
    return run(path ? path : TH_DEFAULT_CONFIG, state_dir, only_check);
}
