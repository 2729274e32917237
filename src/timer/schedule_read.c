/* Reads a schedule's times, dates and weekdays, as people write them. */
#include "base/duration.h"
#include "timer/schedule.h"

#include <string.h>

#define LEAP_YEAR 2000
#define MAX_SKIPPED_DATES 10000

/* Between the ends of a range. For dates, a dash needs spaces around it. */
#define THROUGH "\\s*(?:\\.\\.+|\\x{2013}|\\x{2014}|\\bto\\b)\\s*|\\s+-\\s+"

static void skip_spaces(const char **text)
{
    *text += strspn(*text, " \t");
}

/* Reads from least to most digits; -1 if there are more or fewer. */
static int read_digits(const char **text, size_t least, size_t most)
{
    size_t length = strspn(*text, G_CSET_DIGITS);
    int value = 0;

    if (length < least || length > most)
        return -1;
    while (length-- > 0)
        value = value * 10 + *(*text)++ - '0';
    return value;
}

static bool skip_one_of(const char **text, const char *characters)
{
    if (!**text || !strchr(characters, **text))
        return false;
    (*text)++;
    return true;
}

int64_t th_parse_time_of_day(const char *text)
{
    skip_spaces(&text);
    int hour = read_digits(&text, 1, 2);
    bool has_minute = skip_one_of(&text, ":");
    int minute = has_minute ? read_digits(&text, 2, 2) : 0;
    int second = has_minute && skip_one_of(&text, ":") ? read_digits(&text, 2, 2) : 0;

    skip_spaces(&text);
    bool pm = g_ascii_strncasecmp(text, "pm", 2) == 0;
    if (pm || g_ascii_strncasecmp(text, "am", 2) == 0) {
        hour = hour >= 1 && hour <= 12 ? hour % 12 + 12 * pm : -1;
        text += 2;
    } else if (!has_minute) {
        return -1;
    }
    skip_spaces(&text);
    if (*text || hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59)
        return -1;
    return hour * TH_HOUR_MS + minute * TH_MINUTE_MS + second * TH_SECOND_MS;
}

typedef struct {
    int year, month, day; /* year 0 if it has none */
} date;

/* Year first, or "MM-DD". Any other spelling leaves day and month in doubt, and is refused. */
static bool read_date(const char **text, date *d)
{
    skip_spaces(text);
    int year = read_digits(text, 4, 4);
    d->year = MAX(year, 0);
    if (d->year && (d->year < 1900 || !skip_one_of(text, "-/.")))
        return false;
    d->month = read_digits(text, 1, 2);
    d->day = skip_one_of(text, d->year ? "-/." : "-") ? read_digits(text, 1, 2) : -1;
    skip_spaces(text);
    return d->month > 0 && d->day > 0 &&
           g_date_valid_dmy((GDateDay)d->day, (GDateMonth)d->month,
                            (GDateYear)(d->year ? d->year : LEAP_YEAR));
}

static bool add_time(th_schedule *schedule, const char *text)
{
    int64_t ms = th_parse_time_of_day(text);

    if (ms >= 0)
        g_array_append_val(schedule->at_ms, ms);
    return ms >= 0;
}

/* Its GDateWeekday, or 0. */
static unsigned read_weekday(const char *text)
{
    static const char *const names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                        "friday", "saturday", "sunday"};
    g_autofree char *word = g_strstrip(g_ascii_strdown(text, -1));

    for (unsigned i = 0; i < G_N_ELEMENTS(names) && strlen(word) >= 2; i++) {
        if (g_str_has_prefix(names[i], word))
            return G_DATE_MONDAY + i;
    }
    return 0;
}

/* A range may run over the end of the week. */
unsigned th_parse_weekdays(const char *text)
{
    g_auto(GStrv) ends = g_regex_split_simple(THROUGH "|-", text, G_REGEX_CASELESS, 0);
    guint count = g_strv_length(ends);
    unsigned day = count == 1 || count == 2 ? read_weekday(ends[0]) : 0;
    unsigned last = day ? read_weekday(ends[count - 1]) : 0;
    unsigned bits = last ? 1U << last : 0;

    for (; last && day != last; day = day % 7 + 1)
        bits |= 1U << day;
    return bits;
}

static bool add_weekday(th_schedule *schedule, const char *text)
{
    unsigned bits = th_parse_weekdays(text);

    schedule->weekdays |= bits;
    return bits != 0;
}

static bool read_only_date(const char *text, date *d)
{
    return read_date(&text, d) && !*text;
}

static date next_date(date d)
{
    if (d.day <
        g_date_get_days_in_month((GDateMonth)d.month, (GDateYear)(d.year ? d.year : LEAP_YEAR)))
        return (date){d.year, d.month, d.day + 1};
    return d.month < 12 ? (date){d.year, d.month + 1, 1} : (date){d.year + (d.year > 0), 1, 1};
}

static void *code_of(date d)
{
    return th_date_code(d.year, d.month, d.day);
}

/* A range without years may run over the end of the year. */
static bool add_skip(th_schedule *schedule, const char *text)
{
    date d;
    date last;

    if (read_only_date(text, &d)) {
        g_hash_table_add(schedule->skipped, code_of(d));
        return true;
    }
    g_auto(GStrv) ends = g_regex_split_simple(THROUGH, text, G_REGEX_CASELESS, 0);
    if (g_strv_length(ends) != 2 || !read_only_date(ends[0], &d) ||
        !read_only_date(ends[1], &last) || !d.year != !last.year ||
        (d.year && GPOINTER_TO_INT(code_of(last)) < GPOINTER_TO_INT(code_of(d))))
        return false;
    for (; g_hash_table_size(schedule->skipped) < MAX_SKIPPED_DATES; d = next_date(d)) {
        g_hash_table_add(schedule->skipped, code_of(d));
        if (code_of(d) == code_of(last))
            return true;
    }
    return false;
}

static void read_lists(th_schedule *schedule, const json_t *settings, th_check *check)
{
    static const struct {
        const char *key;
        bool (*add)(th_schedule *schedule, const char *text);
        const char *right;
    } lists[] = {
        {"at", add_time, "a time of day from \"00:00\" to \"23:59:59\""},
        {"days", add_weekday,
         "a weekday: mon, tue, wed, thu, fri, sat or sun; or a range such as \"mon-fri\""},
        {"skip", add_skip,
         "a date as \"2027-04-01\", or month and day as \"12-25\"; or a range such as "
         "\"12-24..01-02\", from the earlier to the later, of up to 10,000 dates in all"},
    };
    size_t index;
    json_t *item;

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        json_array_foreach(json_object_get(settings, lists[i].key), index, item) {
            const char *text = json_string_value(item);
            th_check_enter(check, "%s[%zu]", lists[i].key, index);
            if (text && !lists[i].add(schedule, text))
                th_check_fail(check, NULL, "must be %s, not \"%s\"", lists[i].right, text);
            th_check_leave(check);
        }
    }
}

static int64_t local_ms_of(date d, int64_t time_ms)
{
    GDate day;

    g_date_clear(&day, 1);
    g_date_set_dmy(&day, (GDateDay)d.day, (GDateMonth)d.month, (GDateYear)d.year);
    return ((int64_t)g_date_get_julian(&day) - TH_EPOCH_JULIAN) * TH_DAY_MS + time_ms;
}

char *th_check_instant(th_check *check, const char *key, const char *text)
{
    g_autofree char *spelled = g_strdelimit(g_strstrip(g_ascii_strup(text, -1)), " ", 'T');
    g_autoptr(GDateTime) exact = g_date_time_new_from_iso8601(spelled, NULL);
    g_autofree char *local = g_strstrip(g_strdup(text));
    char *place = strrchr(local, ' ');
    const char *rest = local;
    date d;

    if (exact)
        return g_date_time_format_iso8601(exact);
    bool placed = place && g_ascii_isalpha(place[1]) && strlen(place + 1) > 2;
    if (placed)
        *place = '\0';
    bool dated = read_date(&rest, &d) && d.year;
    skip_one_of(&rest, "Tt");
    if (!placed || !dated || th_parse_time_of_day(rest) < 0) {
        th_check_fail(check, key,
                      "must be a date, year first, a time and a zone, as \"2027-01-04 18:00 "
                      "Europe/Berlin\" or \"2027-01-04T17:00:00Z\"");
        return NULL;
    }
    g_autofree char *name = th_zone_check(check, key, place + 1);
    g_autoptr(GTimeZone) zone = name ? th_zone_open(name) : NULL;
    exact =
        zone ? g_date_time_new_from_unix_utc(
                   th_zone_unix_ms(zone, local_ms_of(d, th_parse_time_of_day(rest))) / TH_SECOND_MS)
             : NULL;
    return exact ? g_date_time_format_iso8601(exact) : NULL;
}

static void read_from(th_schedule *schedule, const json_t *settings, th_check *check)
{
    const char *given = th_get_text(settings, "from");
    const char *text = given;
    date d;

    bool dated = read_date(&text, &d) && d.year;
    skip_one_of(&text, "Tt");
    int64_t time_ms = *text ? th_parse_time_of_day(text) : 0;
    if (!dated || time_ms < 0) {
        th_check_fail(check, "from",
                      "must be a date, year first and with no zone, as \"2027-01-04\" or "
                      "\"2027-01-04 18:00\", not \"%s\"",
                      given);
        return;
    }
    if (schedule->in_days && time_ms > 0 && !json_object_get(settings, "at"))
        th_check_fail(check, "from",
                      "a period in days takes its time of day from \"at\"; set that too");
    schedule->from_local_ms = local_ms_of(d, time_ms);
}

th_schedule *th_schedule_read(const json_t *settings, th_check *check)
{
    th_schedule *schedule = g_new0(th_schedule, 1);

    schedule->zone = th_zone_open(th_get_text(settings, "timezone"));
    if (!schedule->zone) {
        th_check_fail(check, "timezone",
                      "is missing from this system's tz database; " TH_ZONE_ADVICE);
        schedule->zone = g_time_zone_new_utc();
    }
    schedule->at_ms = g_array_new(FALSE, FALSE, sizeof(int64_t));
    schedule->skipped = g_hash_table_new(NULL, NULL);
    schedule->offset_ms = th_get_duration_ms(settings, "offset");
    th_duration_parse(th_get_text(settings, "every"), &schedule->every_ms, &schedule->in_days);
    read_from(schedule, settings, check);
    read_lists(schedule, settings, check);
    if (!json_object_get(settings, "at"))
        add_time(schedule, "00:00");
    if (!json_object_get(settings, "days"))
        schedule->weekdays = ~0U;

    if (schedule->in_days && json_object_get(settings, "offset"))
        th_check_fail(
            check, "offset",
            "goes with an elapsed period, such as every = \"24h\"; a period in days takes \"at\"");
    if (!schedule->in_days && json_object_get(settings, "at"))
        th_check_fail(check, "at",
                      "goes with a period in days, such as every = \"1d\"; an elapsed period takes "
                      "\"offset\"");
    return schedule;
}

void th_schedule_free(th_schedule *schedule)
{
    g_time_zone_unref(schedule->zone);
    g_array_unref(schedule->at_ms);
    g_hash_table_unref(schedule->skipped);
    g_free(schedule);
}
