#include "config/paths.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

void th_path_make_absolute(char **path, const char *folder)
{
    g_autofree char *given = *path;

    *path = given ? g_canonicalize_filename(given, folder) : NULL;
}

static bool is_installed(void)
{
    g_autofree char *program = realpath("/proc/self/exe", NULL);
    g_autofree char *built = realpath(BUILDDIR, NULL);
    g_autofree char *below = g_strconcat(built, "/", NULL);

    if (!program)
        return g_file_test(PKGDATADIR, G_FILE_TEST_IS_DIR);
    return !built || !g_str_has_prefix(program, below);
}

const char *th_data_folder(void)
{
    return is_installed() ? PKGDATADIR : SRCDIR "/conf";
}

const char *th_web_folder(void)
{
    return is_installed() ? PKGDATADIR "/web" : SRCDIR "/src/web";
}
