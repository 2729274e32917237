#include "config/plugins.h"

#include "base/text.h"

#include <gmodule.h>

static bool check_abi(const char *path, const char *kind, th_abi theirs, th_abi ours,
                      th_check *check)
{
    if (theirs.version != ours.version)
        return th_check_fail(check, NULL,
                             "the %s in %s is for version %u of the interface, and this turnhost "
                             "has version %u; build it against this one's headers, with .abi set",
                             kind, path, theirs.version, ours.version);
    return theirs.size == ours.size ||
           th_check_fail(check, NULL,
                         "the %s in %s has a table of %u bytes, and this turnhost's has %u; build "
                         "it against this one's headers",
                         kind, path, theirs.size, ours.size);
}

static bool check_name(const char *path, const char *kind, const char *name, bool taken,
                       th_check *check)
{
    if (!name || !th_is_id(name))
        return th_check_fail(check, NULL, "the %s in %s needs a name of " TH_ID_RULE, kind, path);
    return !taken ||
           th_check_fail(check, NULL, "%s has a %s \"%s\", and there is one of that name already",
                         path, kind, name);
}

/* Takes list, which ends with NULL or is NULL, and returns a longer one. */
static void *append(const void *list, const void *item)
{
    const void *const *items = list;
    size_t count = 0;

    while (items && items[count])
        count++;
    const void **longer = g_renew(const void *, (void *)list, count + 2);
    longer[count] = item;
    longer[count + 1] = NULL;
    return longer;
}

static void add_ruleset(th_catalog *catalog, const th_ruleset *ruleset, const char *path,
                        th_check *check)
{
    if (!check_abi(path, "ruleset", ruleset->abi, (th_abi)TH_RULESET_ABI, check) ||
        !check_name(path, "ruleset", ruleset->name,
                    ruleset->name && th_ruleset_find(catalog, ruleset->name), check))
        return;
    if (!ruleset->create || !ruleset->destroy || !ruleset->save || !ruleset->load ||
        ruleset->mode > TH_SEQUENTIAL || ruleset->order > TH_RANKED) {
        th_check_fail(check, NULL,
                      "the ruleset \"%s\" in %s needs create, destroy, save and load, and a mode "
                      "and an order that exist",
                      ruleset->name, path);
        return;
    }
    catalog->rulesets = append(catalog->rulesets, ruleset);
    catalog->plugins = append(catalog->plugins, ruleset);
}

static void add_timer(th_catalog *catalog, const th_timer *timer, const char *path, th_check *check)
{
    if (!check_abi(path, "timer", timer->abi, (th_abi)TH_TIMER_ABI, check) ||
        !check_name(path, "timer", timer->name, timer->name && th_timer_named(catalog, timer->name),
                    check))
        return;
    if (!timer->decide) {
        th_check_fail(check, NULL, "the timer \"%s\" in %s needs decide", timer->name, path);
        return;
    }
    catalog->timers = append(catalog->timers, timer);
    catalog->plugins = append(catalog->plugins, timer);
}

/* list ends with NULL, or is NULL. */
static void *copy_list(const void *list)
{
    void *copy = NULL;

    for (const void *const *item = list; item && *item; item++)
        copy = append(copy, *item);
    return copy;
}

static void load(th_catalog *catalog, const char *path, th_check *check)
{
    bool exists = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    GModule *module = exists ? g_module_open(path, G_MODULE_BIND_LOCAL) : NULL;
    void *ruleset = NULL;
    void *timer = NULL;

    if (!module) {
        th_check_fail(check, NULL, "cannot load %s: %s", path,
                      exists ? g_module_error() : "there is no such file");
        return;
    }
    if (g_module_symbol(module, "th_plugin_ruleset", &ruleset))
        add_ruleset(catalog, ruleset, path, check);
    if (g_module_symbol(module, "th_plugin_timer", &timer))
        add_timer(catalog, timer, path, check);
    if (!ruleset && !timer)
        th_check_fail(check, NULL, "%s defines neither th_plugin_ruleset nor th_plugin_timer",
                      path);
}

th_catalog *th_plugins_load(const th_catalog *builtin, const json_t *paths, const char *folder,
                            th_check *check)
{
    th_catalog *catalog = g_new(th_catalog, 1);
    size_t index;
    json_t *given;

    *catalog = (th_catalog){copy_list(builtin->rulesets), copy_list(builtin->timers),
                            builtin->scripted, copy_list(builtin->plugins), true};
    json_array_foreach(paths, index, given) {
        g_autofree char *path = json_is_string(given)
                                    ? g_canonicalize_filename(json_string_value(given), folder)
                                    : NULL;
        th_check_enter(check, "plugins[%zu]", index);
        if (path && !builtin->closed)
            load(catalog, path, check);
        th_check_leave(check);
    }
    return catalog;
}

void th_plugins_free(th_catalog *catalog)
{
    g_free((void *)catalog->rulesets);
    g_free((void *)catalog->timers);
    g_free((void *)catalog->plugins);
    g_free(catalog);
}
