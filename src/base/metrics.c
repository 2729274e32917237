#include "base/metrics.h"

static const int64_t bounds_us[TH_HISTOGRAM_BOUNDS] = {100,    250,     500,     1000,    2500,
                                                       5000,   10000,   25000,   50000,   100000,
                                                       250000, 1000000, 5000000, 30000000};

void th_histogram_add(th_histogram *histogram, int64_t us)
{
    size_t bucket = 0;

    while (bucket < TH_HISTOGRAM_BOUNDS && us > bounds_us[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum_us += us;
}

void th_metric_begin(GString *out, const char *name, const char *type, const char *help)
{
    g_string_append_printf(out, "# HELP turnhost_%s %s\n# TYPE turnhost_%s %s\n", name, help, name,
                           type);
}

void th_metric_sample(GString *out, const char *name, const char *label, const char *value,
                      int64_t number)
{
    g_string_append_printf(out, "turnhost_%s", name);
    if (label)
        g_string_append_printf(out, "{%s=\"%s\"}", label, value);
    g_string_append_printf(out, " %" G_GINT64_FORMAT "\n", number);
}

void th_metric_histogram(GString *out, const char *name, const char *help,
                         const th_histogram *histogram)
{
    g_autofree char *bucket = g_strconcat(name, "_bucket", NULL);
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    int64_t count = 0;

    th_metric_begin(out, name, "histogram", help);
    for (size_t i = 0; i <= TH_HISTOGRAM_BOUNDS; i++) {
        count += histogram->counts[i];
        th_metric_sample(out, bucket, "le",
                         i < TH_HISTOGRAM_BOUNDS ? g_ascii_formatd(seconds, sizeof seconds, "%g",
                                                                   (double)bounds_us[i] / 1e6)
                                                 : "+Inf",
                         count);
    }
    g_string_append_printf(
        out, "turnhost_%s_sum %s\nturnhost_%s_count %" G_GINT64_FORMAT "\n", name,
        g_ascii_formatd(seconds, sizeof seconds, "%.6f", (double)histogram->sum_us / 1e6), name,
        count);
}

void th_metric(GString *out, const char *name, const char *type, const char *help, int64_t number)
{
    th_metric_begin(out, name, type, help);
    th_metric_sample(out, name, NULL, NULL, number);
}
