/* Durations as people write them: "250ms", "1h30m", "90 seconds", "1.5 hours", "90". */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* False if text is no duration, or is above TH_MAX_DURATION_MS. in_days, if not NULL, tells
 * whether it is a whole number of days written in days and weeks alone. */
bool th_duration_parse(const char *text, int64_t *ms, bool *in_days);

/* The shortest exact spelling, such as "1h30m". The caller frees it. */
char *th_duration_format(int64_t ms);
