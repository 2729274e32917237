/* One alarm for each game that needs one, in the order in which they will ring. */
#pragma once

#include "base/time.h"

#include <stdbool.h>

typedef struct th_alarms th_alarms;

/* skew_ms is how far the wall clock is ahead of the steady one. */
th_alarms *th_alarms_new(int64_t skew_ms);
void th_alarms_free(th_alarms *alarms);
void th_alarms_set_skew(th_alarms *alarms, int64_t skew_ms);

/* TH_NO_ALARM removes it. slow is only kept, so that it is known of a game that is not loaded
 * whether its EOT takes long. */
void th_alarms_set(th_alarms *alarms, int64_t key, th_alarm alarm, bool slow);

/* When the first will ring, on the steady clock, or TH_NEVER. */
int64_t th_alarms_first_ms(const th_alarms *alarms);

/* Removes the first, which must exist, and returns its key. */
int64_t th_alarms_take(th_alarms *alarms, bool *slow);
