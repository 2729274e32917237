/* For a ruleset's author: beginning one. */
#include "base/text.h"
#include "config/paths.h"
#include "ctl/ctl.h"
#include "rules/catalog.h"

#include <errno.h>
#include <stdio.h>

static bool write_file(th_ctl *ctl, const char *path, const char *text)
{
    g_autoptr(GError) problem = NULL;

    return g_file_set_contents(path, text, -1, &problem) ||
           th_fail(&ctl->error, TH_UNAVAILABLE, "%s", problem->message);
}

static bool write_from(th_ctl *ctl, const char *template, const char *path)
{
    g_autofree char *source = g_build_filename(th_data_folder(), "authoring", template, NULL);
    g_autoptr(GError) problem = NULL;
    g_autofree char *text = NULL;

    if (!g_file_get_contents(source, &text, NULL, &problem))
        return th_fail(&ctl->error, TH_UNAVAILABLE, "%s", problem->message);
    g_autoptr(GString) filled = g_string_new(text);
    g_string_replace(filled, "@NAME@", ctl->args[0], 0);
    return write_file(ctl, path, filled->str);
}

/* Points the Lua language server at the API's types, unless it has its settings already. */
static bool write_editor_settings(th_ctl *ctl)
{
    g_autofree char *types =
        g_build_filename(th_data_folder(), "authoring", "turnhost.d.lua", NULL);
    json_auto_t *settings =
        json_pack("{ss s[s]}", "runtime.version", "Lua 5.4", "workspace.library", types);
    g_autofree char *text = json_dumps(settings, JSON_INDENT(2));

    return !text || g_file_test(".luarc.json", G_FILE_TEST_EXISTS) ||
           write_file(ctl, ".luarc.json", text);
}

static void show_new(const json_t *made)
{
    const char *config = th_get_text(made, "config");
    const char *game = th_get_text(made, "game");

    printf("Wrote the folder %s, and %s. The rules are in %s. Next:\n", game, config,
           th_get_text(made, "script"));
    printf("  turnhostctl -c %s simulate %s --verify\n  turnhostctl test %s\n", config, game, game);
    printf("  turnhostctl -c %s play %s\n  turnhostd -c %s\n", config, game, config);
}

static bool write_folder(th_ctl *ctl, const char *folder)
{
    static const char *const files[][2] = {{"template.lua", "rules.lua"},
                                           {"template_test.lua", "rules_test.lua"},
                                           {"template.js", "view.js"},
                                           {"template.css", "view.css"}};
    bool written =
        g_mkdir_with_parents(folder, 0777) == 0 ||
        th_fail(&ctl->error, TH_UNAVAILABLE, "cannot make %s: %s", folder, g_strerror(errno));

    for (size_t i = 0; written && i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(folder, files[i][1], NULL);
        written = write_from(ctl, files[i][0], path);
    }
    return written;
}

static bool new_ruleset(th_ctl *ctl)
{
    const char *name = ctl->args[0];
    g_autofree char *script = g_strconcat(name, "/rules.lua", NULL);
    g_autofree char *config = g_strconcat(name, ".conf", NULL);
    g_autofree char *tests = g_strconcat(name, "/rules_test.lua", NULL);

    if (!th_is_id(name) || g_str_has_suffix(name, ".lua"))
        return th_fail(&ctl->error, TH_INVALID_REQUEST, "a name is " TH_ID_RULE ", without .lua");
    if (th_ruleset_find(&th_builtin_catalog, name))
        return th_fail(&ctl->error, TH_CONFLICT, "there is a ruleset \"%s\" already", name);
    for (const char *const *path = (const char *[]){name, config, NULL}; *path; path++) {
        if (g_file_test(*path, G_FILE_TEST_EXISTS))
            return th_fail(&ctl->error, TH_CONFLICT, "%s is here already; choose another name",
                           *path);
    }
    return write_folder(ctl, name) && write_from(ctl, "template.conf", config) &&
           write_editor_settings(ctl) &&
           th_ctl_print(ctl,
                        json_pack("{ss ss ss ss}", "game", name, "script", script, "config", config,
                                  "tests", tests),
                        show_new);
}

const th_command th_author_commands[] = {
    {"new", "NAME", "write a game's folder, and a config for it", 1, 1, .run = new_ruleset},
    {0},
};
