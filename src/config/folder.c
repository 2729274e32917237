#include "config/folder.h"

#include "base/view_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_DEPTH 8
#define MAX_NAMES 10000

typedef struct {
    const char *folder;
    char *inside; /* what the real path of any of its files begins with */
    th_check *check;
    json_t *files;
    size_t bytes;
    int names;
} walk;

bool th_is_game_folder(const char *path)
{
    g_autofree char *rules = g_build_filename(path, TH_RULES_FILE, NULL);

    return g_file_test(rules, G_FILE_TEST_EXISTS);
}

static bool add_file(walk *w, const char *path, const char *name)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *shown = g_filename_display_name(path);
    g_autoptr(GError) problem = NULL;
    g_autofree char *bytes = NULL;
    struct stat status;
    size_t length;

    if (!real || !g_str_has_prefix(real, w->inside) || !th_view_file_type(real))
        return th_check_fail(w->check, NULL,
                             "%s is a link to no file of the view; copy the file there", shown);
    if (!g_utf8_validate(name, -1, NULL))
        return th_check_fail(w->check, NULL, "the name of %s is not UTF-8; rename it", shown);
    if (stat(real, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size > TH_MAX_VIEW_FILE_BYTES))
        return th_check_fail(w->check, NULL, "%s must be a file of at most %d MiB", shown,
                             TH_MAX_VIEW_FILE_BYTES >> 20);
    if (!g_file_get_contents(real, &bytes, &length, &problem))
        return th_check_fail(w->check, NULL, "%s", problem->message);
    w->bytes += length;
    if (w->bytes > TH_MAX_VIEW_BYTES || json_object_size(w->files) == TH_MAX_VIEW_FILES)
        return th_check_fail(w->check, NULL, "the view in %s may have %d files and %d MiB in all",
                             w->folder, TH_MAX_VIEW_FILES, TH_MAX_VIEW_BYTES >> 20);

    g_autofree char *text = g_base64_encode((const guchar *)bytes, length);
    json_object_set_new(w->files, name, json_string_nocheck(text));
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static bool add_folder(walk *w, const char *below, int depth)
{
    g_autofree char *folder = g_build_filename(w->folder, below, NULL);
    g_autoptr(GError) problem = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &problem);
    bool added = entries || th_check_fail(w->check, NULL, "%s", problem->message);

    for (const char *entry; added && (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        g_autofree char *name = g_build_filename(below, entry, NULL);
        if (entry[0] == '.' || g_str_equal(entry, "node_modules") || g_str_equal(name, "tests"))
            continue;
        if (++w->names > MAX_NAMES || depth > MAX_DEPTH)
            added = th_check_fail(w->check, NULL, "%s may hold %d files, and folders %d deep",
                                  w->folder, MAX_NAMES, MAX_DEPTH);
        else if (g_file_test(path, G_FILE_TEST_IS_DIR))
            added = add_folder(w, name, depth + 1);
        else if (th_view_file_type(entry))
            added = add_file(w, path, name);
    }
    return added;
}

json_t *th_folder_read_view(const char *path, th_check *check)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *inside = g_strconcat(real ? real : path, "/", NULL);
    json_auto_t *files = json_object();
    walk w = {path, inside, check, files};

    return add_folder(&w, "", 0) ? json_incref(files) : NULL;
}
