/* For a ruleset's author: beginning one, and moving a game to a corrected script. */
#include "base/text.h"
#include "config/paths.h"
#include "ctl/ctl.h"
#include "rules/catalog.h"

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
    const char *tests = th_get_text(made, "tests");
    const char *game = th_get_text(made, "game");

    printf("Wrote %s, %s and %s. Next:\n", th_get_text(made, "script"), tests, config);
    printf("  turnhostctl -c %s simulate %s --verify\n  turnhostctl test %s\n", config, game,
           tests);
    printf("  turnhostctl -c %s play %s\n  turnhostd -c %s\n", config, game, config);
}

static bool new_ruleset(th_ctl *ctl)
{
    const char *name = ctl->args[0];
    g_autofree char *script = g_strconcat(name, ".lua", NULL);
    g_autofree char *config = g_strconcat(name, ".conf", NULL);
    g_autofree char *tests = g_strconcat(name, "_test.lua", NULL);

    if (!th_is_id(name) || g_str_has_suffix(name, ".lua"))
        return th_fail(&ctl->error, TH_INVALID_REQUEST, "a name is " TH_ID_RULE ", without .lua");
    if (th_ruleset_find(&th_builtin_catalog, name))
        return th_fail(&ctl->error, TH_CONFLICT, "there is a ruleset \"%s\" already", name);
    for (const char *const *path = (const char *[]){script, config, tests, NULL}; *path; path++) {
        if (g_file_test(*path, G_FILE_TEST_EXISTS))
            return th_fail(&ctl->error, TH_CONFLICT, "%s is here already; choose another name",
                           *path);
    }
    return write_from(ctl, "template.lua", script) && write_from(ctl, "template.conf", config) &&
           write_from(ctl, "template_test.lua", tests) && write_editor_settings(ctl) &&
           th_ctl_print(ctl,
                        json_pack("{ss ss ss ss}", "game", name, "script", script, "config", config,
                                  "tests", tests),
                        show_new);
}

/* The game or preset that it was made from. */
static char *name_entry(th_ctl *ctl)
{
    json_auto_t *game = th_ctl_call(ctl, "admin.show", json_pack("{ss}", "game", ctl->args[0]));

    return g_strdup(th_get_text(game, "entry"));
}

static bool upgrade(th_ctl *ctl)
{
    g_autofree char *name = ctl->args[1] ? g_strdup(ctl->args[1]) : name_entry(ctl);
    json_t *entry = name ? th_ctl_find_entry(ctl, name) : NULL;

    if (!name && ctl->error.reason == TH_OK)
        return th_fail(&ctl->error, TH_INVALID_REQUEST,
                       "name the game or preset in the config whose script it is to have");
    return entry &&
           th_ctl_print(ctl,
                        th_ctl_call(ctl, "admin.upgrade",
                                    json_pack("{ss so}", "game", ctl->args[0], "entry", entry)),
                        th_show_game);
}

const th_command th_author_commands[] = {
    {"new", "NAME", "write a Lua ruleset, its tests and a config", 1, 1, .run = new_ruleset},
    {"upgrade", "GAME [NAME]", "move a game to the config's script, and resume it", 1, 2,
     .run = upgrade},
    {0},
};
