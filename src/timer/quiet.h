/* Hours that a turn's clock does not count. Times are Unix milliseconds. */
#pragma once

#include "timer/schedule.h"

typedef struct th_quiet {
    GTimeZone *zone;
    int64_t from_ms, length_ms; /* from local midnight; up to a day */
    unsigned weekdays;          /* on which it begins; bit n for GDateWeekday n */
} th_quiet;

extern const th_setting th_quiet_settings[];

/* Of a group that was checked against the table. Each tells check what is wrong. */
void th_quiet_check(json_t *settings, th_check *check);

/* NULL without settings, or if they no longer hold on this system. */
th_quiet *th_quiet_new(const json_t *settings);
void th_quiet_free(th_quiet *quiet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_quiet, th_quiet_free)

/* For both, quiet may be NULL. How much of the time between two instants is quiet. */
int64_t th_quiet_between_ms(const th_quiet *quiet, int64_t from_ms, int64_t to_ms);

/* The first instant at which counted_ms have been counted since from_ms. */
int64_t th_quiet_after_ms(const th_quiet *quiet, int64_t from_ms, int64_t counted_ms);
