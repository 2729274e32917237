/* The slots of a calendar timer. Times that are "local" are as in base/zone.h. */
#pragma once

#include "base/zone.h"

typedef struct th_schedule {
    GTimeZone *zone;
    int64_t every_ms;
    bool in_days;  /* calendar days with at_ms, not elapsed time with offset_ms */
    GArray *at_ms; /* int64_t, from local midnight */
    int64_t offset_ms;
    int64_t from_local_ms;
    unsigned weekdays;   /* bit n for GDateWeekday n */
    GHashTable *skipped; /* th_date_code of each; year 0 is every year */
} th_schedule;

static inline void *th_date_code(int year, int month, int day)
{
    return GINT_TO_POINTER((year * 100 + month) * 100 + day);
}

/* Reads a calendar timer's settings, and tells check what is wrong with them. The result is for
 * th_schedule_free in either case. */
th_schedule *th_schedule_read(const json_t *settings, th_check *check);
void th_schedule_free(th_schedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_schedule, th_schedule_free)

/* The first slot later than after_ms, or TH_NEVER if there is none in ten years. */
int64_t th_schedule_next_ms(const th_schedule *schedule, int64_t after_ms);

/* "21:00", "9:00:30" or "9 pm", as milliseconds from midnight; -1 for anything else. */
int64_t th_parse_time_of_day(const char *text);

/* A weekday, or a range such as "mon-fri", as the bits in weekdays; or 0. */
unsigned th_parse_weekdays(const char *text);

/* A date, time and zone in ISO 8601, for g_free; or NULL, after telling check. */
char *th_check_instant(th_check *check, const char *key, const char *text);

/* GDate's number for 1970-01-01. */
#define TH_EPOCH_JULIAN 719163
