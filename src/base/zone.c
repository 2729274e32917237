#include "base/zone.h"

#include "base/text.h"
#include "base/time.h"

#include <string.h>

static const char *database(void)
{
    const char *folder = g_getenv("TZDIR");

    return folder ? folder : "/usr/share/zoneinfo";
}

/* Adds the zones below area ("" or ending in '/'). Only IANA names begin with a capital: the
 * folder's other files, such as "localtime" and "right/", do not. */
static void list_zones(const char *area, GPtrArray *names)
{
    g_autofree char *path = g_build_filename(database(), area, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    const char *entry;

    while (folder && (entry = g_dir_read_name(folder))) {
        if (!g_ascii_isupper(entry[0]) || strcmp(entry, "SECURITY") == 0)
            continue;
        g_autofree char *child = g_build_filename(path, entry, NULL);
        g_autofree char *below = g_strconcat(area, entry, "/", NULL);
        if (g_file_test(child, G_FILE_TEST_IS_DIR))
            list_zones(below, names);
        else
            g_ptr_array_add(names, g_strconcat(area, entry, NULL));
    }
}

/* Spares the usual, rightly spelled name a walk through the whole database. */
static bool is_exact(const char *name)
{
    g_autofree char *path = g_build_filename(database(), name, NULL);

    return g_ascii_isupper(name[0]) && strchr(name, '/') && !strchr(name, '.') &&
           g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

char *th_zone_check(th_check *check, const char *key, const char *name)
{
    g_autofree char *wanted = g_strdelimit(g_strstrip(g_strdup(name)), " ", '_');
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    if (g_ascii_strcasecmp(wanted, "UTC") == 0)
        return g_strdup("UTC");
    if (is_exact(wanted))
        return g_steal_pointer(&wanted);
    list_zones("", names);
    for (guint i = 0; i < names->len; i++) {
        if (g_ascii_strcasecmp(names->pdata[i], wanted) == 0)
            return g_strdup(names->pdata[i]);
    }
    g_ptr_array_add(names, NULL);

    /* The name nearest to an offset is "Etc/GMT+2", which lies the other way. */
    bool has_advice = names->len > 1 && !strpbrk(wanted, "+" G_CSET_DIGITS);
    g_autofree char *advice = has_advice ? th_word_advice(wanted, (const char *const *)names->pdata)
                                         : g_strdup("name a place, such as \"Europe/Berlin\"");
    th_check_fail(check, key,
                  "\"%s\" is not an IANA time zone on this system; %s. If it is spelled "
                  "right, " TH_ZONE_ADVICE,
                  name, advice);
    return NULL;
}

/* GLib misreads the rule by which Ireland's winter is a negative summer time. Its clocks have shown
 * London's time since 1971. */
GTimeZone *th_zone_open(const char *name)
{
    bool is_irish = strcmp(name, "Europe/Dublin") == 0 || strcmp(name, "Eire") == 0;

    return g_time_zone_new_identifier(is_irish ? "Europe/London" : name);
}

static int64_t offset_ms(GTimeZone *zone, int64_t unix_ms)
{
    int interval =
        g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, th_floor_div(unix_ms, TH_SECOND_MS));

    return g_time_zone_get_offset(zone, interval) * TH_SECOND_MS;
}

int64_t th_zone_local_ms(GTimeZone *zone, int64_t unix_ms)
{
    return unix_ms + offset_ms(zone, unix_ms);
}

int64_t th_zone_unix_ms(GTimeZone *zone, int64_t local_ms)
{
    int64_t by_old = local_ms - offset_ms(zone, local_ms - TH_DAY_MS);
    int64_t by_new = local_ms - offset_ms(zone, local_ms + TH_DAY_MS);

    if (th_zone_local_ms(zone, by_old) != local_ms && th_zone_local_ms(zone, by_new) == local_ms)
        return by_new;
    return by_old;
}
