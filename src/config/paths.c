#include "config/paths.h"

#include "base/text.h"

#include <glib.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void th_path_make_absolute(char **path, const char *folder)
{
    g_autofree char *given = *path;

    *path = given ? g_canonicalize_filename(given, folder) : NULL;
}

/* NULL for a program that runs where it was built. */
static void *find_installed(void *unused G_GNUC_UNUSED)
{
    g_autofree char *program = realpath("/proc/self/exe", NULL);
    g_autofree char *built = realpath(BUILDDIR, NULL);
    g_autofree char *below = g_strconcat(built, "/", NULL);
    g_autofree char *beside =
        program ? g_canonicalize_filename("../../share/turnhost", program) : g_strdup(PKGDATADIR);

    if (g_file_test(beside, G_FILE_TEST_IS_DIR))
        return (char *)th_intern(beside);
    return built && (!program || g_str_has_prefix(program, below)) ? NULL : PKGDATADIR;
}

static const char *installed_folder(void)
{
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, find_installed, NULL);
}

const char *th_data_folder(void)
{
    return installed_folder() ? installed_folder() : SRCDIR "/conf";
}

const char *th_games_folder(void)
{
    return installed_folder() ? installed_folder() : SRCDIR "/conf/games";
}

char *th_web_folder(void)
{
    return installed_folder() ? g_build_filename(installed_folder(), "web", NULL)
                              : g_strdup(SRCDIR "/src/web");
}

char *th_path_read_secret(const char *path, const char *key, th_check *check)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *text = NULL;

    if (!g_file_get_contents(path, &text, NULL, &problem)) {
        th_check_fail(check, key, "%s", problem->message);
        return NULL;
    }
    const char *line = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0);
    return g_strndup(line, strcspn(line, "\r\n"));
}

void th_path_check_certificates(const char *path, const char *key, th_check *check)
{
    if (!path)
        return;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        th_check_fail(check, key, "there is no file %s", path);
        return;
    }

    BIO *file = BIO_new_file(path, "r");
    X509 *first = file ? PEM_read_bio_X509_AUX(file, NULL, NULL, NULL) : NULL;
    if (!first)
        th_check_fail(check, key, "cannot read a PEM certificate from %s", path);
    X509_free(first);
    BIO_free(file);
    ERR_clear_error();
}
