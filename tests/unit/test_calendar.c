#include "rules/catalog.h"
#include "support.h"

static int64_t unix_ms(const char *text)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);

    return g_date_time_to_unix(time) * 1000;
}

static json_t *checked(json_t *timer)
{
    g_autoptr(th_check) check = th_check_new(EPOCH_MS);
    th_error error;

    json_object_set_new(timer, "type", json_string("calendar"));
    th_timer_check(&th_builtin_catalog, timer, TH_FROM_OUTSIDE, check);
    ck_assert_msg(th_check_passed(check, TH_CONFLICT, &error), "%s", error.message);
    return timer;
}

static int64_t deadline_ms(const json_t *timer, int64_t began_ms)
{
    json_auto_t *memory = json_object();
    th_turn turn = {timer, memory, .began_ms = began_ms, .since_ms = began_ms};

    return th_timer_find(&th_builtin_catalog, timer)->decide(&turn).ms;
}

START_TEST(every_schedule_gives_its_deadlines)
{
    json_auto_t *cases = load_cases("calendar.json");
    size_t index;
    json_t *item;

    json_array_foreach(cases, index, item) {
        const json_t *timer = checked(json_object_get(item, "timer"));
        const json_t *deadlines = json_object_get(item, "deadlines");
        int64_t at_ms = unix_ms(th_get_text(item, "after"));
        for (size_t i = 0; i < json_array_size(deadlines); i++) {
            at_ms = deadline_ms(timer, at_ms);
            ck_assert_msg(at_ms == unix_ms(json_string_value(json_array_get(deadlines, i))),
                          "%s, deadline %zu", th_get_text(item, "name"), i);
        }
    }
}
END_TEST

START_TEST(other_spellings_and_odd_zones_give_the_right_slot)
{
    static const char *const cases[][3] = {
        {"{'At': '9 PM', 'days': 'Thursday', 'time-zone': 'america/new york'}",
         "2027-01-04T10:00:00Z", "2027-01-08T02:00:00Z"},
        {"{'every': '1 week', 'at': '7:05:09', 'from': '2027/1/6'}", "2027-01-04T10:00:00Z",
         "2027-01-06T07:05:09Z"},
        {"{'every': 90, 'from': '2030-01-01T00:00:10'}", "2027-01-04T10:00:00Z",
         "2027-01-04T10:00:10Z"},
        {"{'every': '10ms', 'days': ['sun']}", "2027-01-04T10:00:00Z", "2027-01-10T00:00:00Z"},
        {"{'skip': ['02-29']}", "2028-02-28T10:00:00Z", "2028-03-01T00:00:00Z"},
        {"{'min_length': '14h'}", "2027-01-04T10:00:00Z", "2027-01-05T00:00:00Z"},
        {"{'at': '02:15', 'timezone': 'Australia/Lord_Howe'}", "2027-10-02T00:00:00Z",
         "2027-10-02T15:45:00Z"},
        {"{'timezone': 'America/Havana'}", "2020-03-07T12:00:00Z", "2020-03-08T05:00:00Z"},
        {"{'timezone': 'Europe/Berlin'}", "2045-07-01T12:00:00Z", "2045-07-01T22:00:00Z"},
        {"{'timezone': 'Europe/Dublin'}", "2045-01-10T12:00:00Z", "2045-01-11T00:00:00Z"},
        {"{'timezone': 'Europe/Dublin'}", "2045-07-10T12:00:00Z", "2045-07-10T23:00:00Z"},
        {"{'days': 'mon-fri'}", "2027-01-08T10:00:00Z", "2027-01-11T00:00:00Z"},
        {"{'days': 'Sat to Mon'}", "2027-01-04T10:00:00Z", "2027-01-09T00:00:00Z"},
        {"{'skip': '12-24..01-02'}", "2027-12-23T10:00:00Z", "2028-01-03T00:00:00Z"},
        {"{'skip': '2027-02-27 - 2027-03-02'}", "2027-02-26T10:00:00Z", "2027-03-03T00:00:00Z"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_auto_t *timer = checked(parse("%s", cases[i][0]));
        ck_assert_msg(deadline_ms(timer, unix_ms(cases[i][1])) == unix_ms(cases[i][2]), "%s",
                      cases[i][0]);
    }
}
END_TEST

START_TEST(jumping_over_closed_days_agrees_with_trying_every_slot)
{
    static const char *const days[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier("America/Santiago");
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int i = 0; i < 200; i++) {
        int minutes = g_rand_int_range(chance, 20, 1400);
        int day = g_rand_int_range(chance, 0, 7);
        json_auto_t *timer = checked(parse(
            "{'every': '%dm', 'days': '%s', 'timezone': 'America/Santiago'}", minutes, days[day]));
        int64_t began_ms = EPOCH_MS + g_rand_int_range(chance, 0, 365 * 24) * TH_HOUR_MS;
        int64_t step_ms = minutes * TH_MINUTE_MS;
        int64_t slot_ms = began_ms - (began_ms - unix_ms("2000-01-01T00:00:00-03:00")) % step_ms;
        for (int weekday = 0; weekday != day + 1;) {
            slot_ms += step_ms;
            g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(slot_ms / 1000);
            g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, zone);
            weekday = g_date_time_get_day_of_week(local);
        }
        ck_assert_int_eq(deadline_ms(timer, began_ms), slot_ms);
    }
}
END_TEST

void add_calendar_tests(TCase *tests)
{
    tcase_add_test(tests, every_schedule_gives_its_deadlines);
    tcase_add_test(tests, other_spellings_and_odd_zones_give_the_right_slot);
    tcase_add_test(tests, jumping_over_closed_days_agrees_with_trying_every_slot);
}
