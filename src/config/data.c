#include "config/data.h"

#include "base/text.h"
#include "base/view_files.h"
#include "config/file.h"
#include "config/folder.h"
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

th_config_views th_config_views_new(void)
{
    return (th_config_views){json_object(), json_object(), json_object(), json_object()};
}

void th_config_views_clear(th_config_views *views)
{
    json_decref(views->files);
    json_decref(views->folders);
    json_decref(views->loose);
    json_decref(views->digests);
}

void th_data_files_clear(th_data_files *files)
{
    json_decref(files->hashes);
    g_free(files->script);
}

/* Each folder is read once, however many entries name it. */
static json_t *hash_view(th_data_files *files, const char *folder, th_check *check)
{
    if (!files->hashes)
        files->hashes = json_object();
    if (!json_object_get(files->hashes, folder)) {
        json_auto_t *view = th_folder_read_view(folder, check);
        g_autofree char *hash = view ? th_view_files_hash(view) : NULL;
        json_object_set_new_nocheck(files->hashes, folder, hash ? json_string(hash) : json_null());
        if (view && files->views)
            json_object_set(files->views->files, hash, view);
    }
    return json_object_get(files->hashes, folder);
}

static json_t *read_folder(th_data_files *files, const char *folder, th_check *check)
{
    json_t *hash = hash_view(files, folder, check);

    files->script = g_build_filename(folder, TH_RULES_FILE, NULL);

    json_t *script = json_is_string(hash) ? th_data_read_script(files->script, check) : NULL;
    json_object_set(script, "files", hash);
    return script;
}

/* The game's folder that a name stands for in a place, or NULL. */
static char *find_folder(const char *name, const char *place)
{
    bool is_script = g_str_has_suffix(name, ".lua");
    g_autofree char *stem = g_strndup(name, strlen(name) - (is_script ? strlen(".lua") : 0));
    g_autofree char *path = g_canonicalize_filename(stem, place);

    return (is_script || g_str_has_suffix(name, "/")) && th_is_game_folder(path)
               ? g_steal_pointer(&path)
               : NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void list_folders(const char *place, GPtrArray *names)
{
    g_autoptr(GDir) entries = g_dir_open(place, 0, NULL);

    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(place, entry, NULL);
        if (th_is_id(entry) && th_is_game_folder(path) &&
            !g_ptr_array_find_with_equal_func(names, entry, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(entry));
    }
}

static void explain_missing_folder(const th_data_files *files, const char *given, th_check *check)
{
    g_autofree char *name = g_strndup(given, strlen(given) - 1);
    g_autofree char *path = g_canonicalize_filename(name, files->folder);
    g_autofree char *script = g_strconcat(path, ".lua", NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    list_folders(files->folder, names);
    list_folders(th_games_folder(), names);
    for (size_t i = 0; files->catalog && files->catalog->rulesets[i]; i++)
        g_ptr_array_add(names, g_strdup(files->catalog->rulesets[i]->name));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    if (g_file_test(script, G_FILE_TEST_EXISTS))
        th_check_fail(check, NULL, "is a script; write \"%s.lua\"", name);
    else if (g_file_test(path, G_FILE_TEST_IS_DIR) || strchr(name, '/'))
        th_check_fail(check, NULL, "there is no " TH_RULES_FILE " in %s", path);
    else
        th_check_unknown(check, NULL, name, (const char *const *)names->pdata);
}

json_t *th_data_read(const char *name, th_check *check, void *context)
{
    th_data_files *files = context;
    const char *const places[] = {files->folder, th_games_folder()};
    bool names_folder = g_str_has_suffix(name, "/");

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_canonicalize_filename(name, places[i]);
        g_autofree char *folder = files->script ? NULL : find_folder(name, places[i]);
        bool is_file = !names_folder && g_file_test(path, G_FILE_TEST_EXISTS);
        /* A bundled script beside its folder is left over from an earlier installation. */
        if (folder && (!is_file || i > 0))
            return read_folder(files, folder, check);
        if (!is_file)
            continue;
        if (!g_str_has_suffix(name, ".lua"))
            return th_config_file_read(path, check);
        files->script = files->script ? files->script : g_strdup(path);
        return th_data_read_script(path, check);
    }
    if (names_folder)
        explain_missing_folder(files, name, check);
    else if (g_path_is_absolute(name))
        th_check_fail(check, NULL, "there is no file %s", name);
    else
        th_check_fail(check, NULL, "there is no file \"%s\" in %s or in %s", name, places[0],
                      places[1]);
    return NULL;
}

/* Adds to what is known of a ruleset's view, which two folders of one name may share. */
static void add_digest(th_config_views *views, const char *ruleset, const char *digest)
{
    const char *so_far = th_get_text(views->digests, ruleset);

    if (!so_far || !strstr(so_far, digest))
        json_object_set_new(views->digests, ruleset,
                            json_sprintf("%s%s", so_far ? so_far : "", digest));
}

/* Empty if the file is unfit to be served, which the listeners report. */
static char *digest_file(const char *path)
{
    g_autofree char *bytes = NULL;
    struct stat status;
    size_t length;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > TH_MAX_VIEW_FILE_BYTES ||
        !g_file_get_contents(path, &bytes, &length, NULL))
        return g_strdup("");
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, length);
}

static void find_loose_view(th_config_views *views, const char *folder, const char *ruleset,
                            th_check *check)
{
    static const char *const suffixes[] = {".js", ".css"};

    add_digest(views, ruleset, "");
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *name = g_strconcat(ruleset, suffixes[i], NULL);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        const char *earlier = th_get_text(views->loose, name);
        if (g_strcmp0(earlier, path) == 0 || !g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        if (earlier)
            th_check_fail(check, "ruleset",
                          "its view has the same name as %s; rename one of the scripts", earlier);
        json_object_set_new(views->loose, name, json_string_nocheck(path));

        g_autofree char *digest = digest_file(path);
        add_digest(views, ruleset, digest);
    }
}

void th_data_find_views(th_data_files *files, const json_t *entry, th_check *check)
{
    const char *ruleset = th_get_text(entry, "ruleset");
    const char *hash = th_get_text(entry, "files");
    g_autofree char *folder =
        files->script ? g_path_get_dirname(files->script) : g_strdup(files->folder);

    g_clear_pointer(&files->script, g_free);
    if (ruleset && hash) {
        json_object_set_new(files->views->folders, ruleset, json_string(hash));
        add_digest(files->views, ruleset, hash);
    } else if (ruleset) {
        find_loose_view(files->views, folder, ruleset, check);
    }
}
