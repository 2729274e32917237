#include "config/plugins.h"

#include "base/text.h"

#include <gmodule.h>
#include <string.h>

/* The members that a table of this version has had from its first release. */
#define LEAST_RULESET (offsetof(th_ruleset, sees) + sizeof(void (*)(void)))
#define LEAST_TIMER (offsetof(th_timer, seat_left_ms) + sizeof(void (*)(void)))

static bool check_abi(const char *path, const char *kind, th_abi theirs, th_abi ours, size_t least,
                      th_check *check)
{
    if (theirs.version != ours.version)
        return th_check_fail(check, NULL,
                             "the %s in %s is for version %u of the interface, and this turnhost "
                             "has version %u; build it against this one's headers, with .abi set",
                             kind, path, theirs.version, ours.version);
    if (theirs.size > ours.size || theirs.size < least)
        return th_check_fail(check, NULL,
                             "the %s in %s has a table of %u bytes, and this turnhost knows %zu to "
                             "%u; build it against this one's headers",
                             kind, path, theirs.size, least, ours.size);
    return true;
}

/* An older plug-in's table is shorter, and lacks only members that are optional. The copy belongs
 * to the module, like the table itself. */
static const void *widen(GModule *module, const char *kind, const th_abi *table, size_t size)
{
    void *copy = g_dataset_get_data(module, kind);

    if (!copy) {
        copy = memcpy(g_malloc0(size), table, table->size);
        g_dataset_set_data(module, kind, copy);
    }
    return copy;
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

/* list ends with NULL. */
static void *append(const void *list, const void *item)
{
    const void *const *items = list;
    size_t count = 0;

    while (items[count])
        count++;
    const void **longer = memcpy(g_new0(const void *, count + 2), items, count * sizeof item);
    longer[count] = item;
    return longer;
}

static void add_ruleset(th_catalog *catalog, GModule *module, const th_abi *table, const char *path,
                        th_check *check)
{
    if (!check_abi(path, "ruleset", *table, (th_abi)TH_RULESET_ABI, LEAST_RULESET, check))
        return;
    const th_ruleset *ruleset = widen(module, "ruleset", table, sizeof *ruleset);
    if (!check_name(path, "ruleset", ruleset->name,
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
    g_autofree void *before = (void *)catalog->rulesets;
    catalog->rulesets = append(before, ruleset);
}

static void add_timer(th_catalog *catalog, GModule *module, const th_abi *table, const char *path,
                      th_check *check)
{
    if (!check_abi(path, "timer", *table, (th_abi)TH_TIMER_ABI, LEAST_TIMER, check))
        return;
    const th_timer *timer = widen(module, "timer", table, sizeof *timer);
    if (!check_name(path, "timer", timer->name, timer->name && th_timer_named(catalog, timer->name),
                    check))
        return;
    if (!timer->decide) {
        th_check_fail(check, NULL, "the timer \"%s\" in %s needs decide", timer->name, path);
        return;
    }
    g_autofree void *before = (void *)catalog->timers;
    catalog->timers = append(before, timer);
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
        add_ruleset(catalog, module, ruleset, path, check);
    if (g_module_symbol(module, "th_plugin_timer", &timer))
        add_timer(catalog, module, timer, path, check);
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

    *catalog = (th_catalog){append(builtin->rulesets, NULL), append(builtin->timers, NULL),
                            builtin->scripted, true};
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
    g_free(catalog);
}
