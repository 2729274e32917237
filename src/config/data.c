#include "config/data.h"

#include "config/file.h"
#include "config/paths.h"

#include <string.h>
#include <sys/stat.h>

json_t *th_data_read_script(const char *path, th_check *check)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *text = NULL;
    struct stat status;
    size_t length;

    if (stat(path, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size > TH_MAX_SCRIPT_BYTES))
        th_check_fail(check, NULL, "%s must be a file of at most 1 MiB", path);
    else if (!g_file_get_contents(path, &text, &length, &problem))
        th_check_fail(check, NULL, "%s", problem->message);
    else if (!g_utf8_validate_len(text, length, NULL))
        th_check_fail(check, NULL, "%s is not UTF-8 text; save it as UTF-8", path);
    else
        return json_pack("{so ss}", "path", json_string_nocheck(path), "text",
                         text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0));
    return NULL;
}

json_t *th_data_read(const char *name, th_check *check, void *context)
{
    th_data_files *files = context;
    const char *const folders[] = {files->folder, th_games_folder()};

    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_canonicalize_filename(name, folders[i]);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        if (!g_str_has_suffix(name, ".lua"))
            return th_config_file_read(path, check);
        files->script = files->script ? files->script : g_strdup(path);
        return th_data_read_script(path, check);
    }
    if (g_path_is_absolute(name))
        th_check_fail(check, NULL, "there is no file %s", name);
    else
        th_check_fail(check, NULL, "there is no file \"%s\" in %s or in %s", name, folders[0],
                      folders[1]);
    return NULL;
}

void th_data_find_views(th_data_files *files, const char *ruleset, json_t *views, th_check *check)
{
    static const char *const suffixes[] = {".js", ".css"};
    g_autofree char *folder =
        files->script ? g_path_get_dirname(files->script) : g_strdup(files->folder);

    g_clear_pointer(&files->script, g_free);
    for (size_t i = 0; ruleset && i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *name = g_strconcat(ruleset, suffixes[i], NULL);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        const char *earlier = th_get_text(views, name);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        if (earlier && strcmp(earlier, path) != 0)
            th_check_fail(check, "ruleset",
                          "its view has the same name as %s; rename one of the scripts", earlier);
        json_object_set_new(views, name, json_string_nocheck(path));
    }
}
