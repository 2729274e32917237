/* Figures for monitoring, in Prometheus's text format. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define TH_HISTOGRAM_BOUNDS 14

/* Of durations. Zeroed, it is empty. */
typedef struct th_histogram {
    int64_t counts[TH_HISTOGRAM_BOUNDS + 1];
    int64_t sum_us;
} th_histogram;

void th_histogram_add(th_histogram *histogram, int64_t us);

/* Each name gets the prefix "turnhost_". A metric is begun once, and has a sample for each value
 * of its label; or one, with a NULL label. */
void th_metric_begin(GString *out, const char *name, const char *type, const char *help);
void th_metric_sample(GString *out, const char *name, const char *label, const char *value,
                      int64_t number);
void th_metric_histogram(GString *out, const char *name, const char *help,
                         const th_histogram *histogram);

/* Begins one that has no label, and gives its sample. */
void th_metric(GString *out, const char *name, const char *type, const char *help, int64_t number);
