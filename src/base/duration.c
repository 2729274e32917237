#include "base/duration.h"

#include <glib.h>
#include <string.h>
#include <turnhost/settings.h>

static const struct unit {
    int64_t ms;
    const char *names[7];
} units[] = {
    {7 * TH_DAY_MS, {"w", "wk", "wks", "week", "weeks"}},
    {TH_DAY_MS, {"d", "day", "days"}},
    {TH_HOUR_MS, {"h", "hr", "hrs", "hour", "hours"}},
    {TH_MINUTE_MS, {"m", "min", "mins", "minute", "minutes"}},
    {TH_SECOND_MS, {"s", "sec", "secs", "second", "seconds"}},
    {1, {"ms", "msec", "msecs", "millisecond", "milliseconds"}},
};

static void skip_spaces(const char **text)
{
    while (g_ascii_isspace(**text))
        (*text)++;
}

/* Reads up to twelve digits and three decimals, as thousandths. */
static bool read_number(const char **text, int64_t *thousandths)
{
    const char *at = *text;
    int64_t value = 0;

    while (g_ascii_isdigit(*at) && at - *text < 12)
        value = value * 10 + (*at++ - '0');
    if (at == *text)
        return false;
    value *= 1000;
    if (at[0] == '.' && g_ascii_isdigit(at[1])) {
        at++;
        for (int64_t place = 100; place > 0 && g_ascii_isdigit(*at); place /= 10)
            value += place * (*at++ - '0');
    }
    *text = at;
    *thousandths = value;
    return !g_ascii_isdigit(*at);
}

/* The unit's length, or 0. */
static int64_t read_unit(const char **text)
{
    size_t length = 0;

    while (g_ascii_isalpha((*text)[length]))
        length++;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        for (const char *const *name = units[i].names; *name; name++) {
            if (strlen(*name) == length && g_ascii_strncasecmp(*name, *text, length) == 0) {
                *text += length;
                return units[i].ms;
            }
        }
    }
    return 0;
}

static void skip_joiner(const char **text)
{
    skip_spaces(text);
    if (**text == ',')
        (*text)++;
    skip_spaces(text);
    if (g_ascii_strncasecmp(*text, "and ", 4) == 0)
        *text += 4;
    skip_spaces(text);
}

bool th_duration_parse(const char *text, int64_t *ms, bool *in_days)
{
    int64_t total = 0;
    bool days_only = true;
    bool first = true;

    skip_spaces(&text);
    do {
        int64_t thousandths;
        if (!read_number(&text, &thousandths))
            return false;
        skip_spaces(&text);
        int64_t unit = first && !*text ? TH_SECOND_MS : read_unit(&text);
        if (unit == 0 || thousandths > (TH_MAX_DURATION_MS - total) * 1000 / unit)
            return false;
        total += thousandths * unit / 1000;
        days_only = days_only && unit >= TH_DAY_MS;
        first = false;
        skip_joiner(&text);
    } while (*text);

    *ms = total;
    if (in_days)
        *in_days = days_only && total % TH_DAY_MS == 0;
    return true;
}

char *th_duration_format(int64_t ms)
{
    GString *text = g_string_new(ms == 0 ? "0s" : "");

    /* Not in weeks: "10d" is plainer than "1w3d". */
    for (size_t i = 1; i < G_N_ELEMENTS(units); i++) {
        if (ms >= units[i].ms)
            g_string_append_printf(text, "%" G_GINT64_FORMAT "%s", ms / units[i].ms,
                                   units[i].names[0]);
        ms %= units[i].ms;
    }
    return g_string_free(text, FALSE);
}
