/* Time zones. A "local" time is what a wall clock there shows, counted in milliseconds as if it
 * were UTC, so that a local time divided by TH_DAY_MS numbers its date. */
#pragma once

#include <glib.h>
#include <turnhost/settings.h>

/* The tz database's spelling of an IANA name given in any case, for g_free; or NULL, after
 * telling check what is wrong with key. */
char *th_zone_check(th_check *check, const char *key, const char *name);

/* What to tell an admin about a zone that is not installed. */
#define TH_ZONE_ADVICE                                                                             \
    "install the package tzdata, or for an old name such as US/Eastern, tzdata-legacy"

/* By its exact name; NULL if the system lacks it. */
GTimeZone *th_zone_open(const char *name);

int64_t th_zone_local_ms(GTimeZone *zone, int64_t unix_ms);

/* A local time that a clock change skips moves forward by the gap; one that occurs twice is the
 * first. GLib's own conversion does neither. */
int64_t th_zone_unix_ms(GTimeZone *zone, int64_t local_ms);
