#include "base/bucket.h"
#include "base/duration.h"
#include "base/json.h"
#include "base/marker.h"
#include "base/random.h"
#include "base/text.h"
#include "support.h"

START_TEST(durations_read_as_people_write_them)
{
    static const struct {
        const char *text;
        int64_t ms; /* -1 if it is refused */
    } cases[] = {
        {"250ms", 250},     {"90s", 90000},
        {"90", 90000},      {" 90 Seconds ", 90000},
        {"1h30m", 5400000}, {"1 hour, and 30 mins", 5400000},
        {"1.5H", 5400000},  {"2d", 172800000},
        {"1w", 604800000},  {"0", 0},
        {"", -1},           {"h", -1},
        {"-5s", -1},        {"1h30", -1},
        {"1 month", -1},    {"1,5h", -1},
        {"3651d", -1},      {"99999999999999999999s", -1},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int64_t ms = -1;
        th_duration_parse(cases[i].text, &ms, NULL);
        ck_assert_msg(ms == cases[i].ms, "\"%s\" gave %" G_GINT64_FORMAT, cases[i].text, ms);
    }
}
END_TEST

START_TEST(a_formatted_duration_reads_back)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int i = 0; i < 2000; i++) {
        int64_t ms =
            (int64_t)g_rand_int_range(chance, 0, 300000) * g_rand_int_range(chance, 0, 1000000);
        g_autofree char *text = th_duration_format(ms);
        int64_t again = -1;
        th_duration_parse(text, &again, NULL);
        ck_assert_int_eq(again, ms);
    }
}
END_TEST

START_TEST(the_random_stream_is_sha256_and_resumes_anywhere)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, "0:seed", -1);
    th_random stream;
    th_random resumed;

    digest[16] = '\0';
    th_random_init(&stream, "seed", 0);
    ck_assert_uint_eq(th_random_below(&stream, UINT64_MAX), g_ascii_strtoull(digest, NULL, 16));
    for (int i = 0; i < 20; i++) {
        th_random_init(&resumed, "seed", stream.drawn);
        ck_assert_uint_eq(th_random_below(&resumed, 1000003), th_random_below(&stream, 1000003));
    }
}
END_TEST

START_TEST(a_bucket_allows_its_burst_and_then_its_rate)
{
    th_rate rate = {4, 1000};
    th_bucket bucket = 0;

    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(th_bucket_take(&bucket, rate, 5000), 0);
    ck_assert_int_eq(th_bucket_take(&bucket, rate, 5000), 250);
    ck_assert_int_eq(th_bucket_take(&bucket, rate, 5249), 1);
    ck_assert_int_eq(th_bucket_take(&bucket, rate, 5250), 0);
}
END_TEST

START_TEST(any_bytes_become_one_harmless_line)
{
    g_autofree char *line = th_text_escape("é\n\x1b[2J\xc2\x9b\xff");
    g_autofree char *accents = g_strnfill(600, 'x');
    th_error error;

    ck_assert_str_eq(line, "é\\u000a\\u001b[2J\\u009b\xef\xbf\xbd");
    th_fail(&error, TH_CONFLICT, "%.510sé", accents);
    ck_assert_uint_eq(strlen(error.message), 510);
}
END_TEST

static json_t *random_json(GRand *chance, int depth)
{
    static const char *const texts[] = {"", "plain ~/", "\"", "a\\b", "\n\x1f\x7f", "é𝄞"};
    static const json_int_t integers[] = {0, -1, 10, INT64_MIN, INT64_MAX};
    int kind = g_rand_int_range(chance, 0, depth > 0 ? 9 : 5);

    if (kind < 5)
        return kind == 0   ? json_string(texts[g_rand_int(chance) % G_N_ELEMENTS(texts)])
               : kind == 1 ? json_integer(integers[g_rand_int(chance) % G_N_ELEMENTS(integers)])
               : kind == 2 ? json_real(g_rand_int_range(chance, -99, 99) / 8.0)
               : kind == 3 ? json_boolean(g_rand_boolean(chance))
                           : json_null();
    json_t *value = kind % 2 ? json_array() : json_object();
    for (int count = g_rand_int_range(chance, 0, 5); count > 0; count--) {
        if (kind % 2)
            json_array_append_new(value, random_json(chance, depth - 1));
        else
            json_object_set_new(value, texts[count + 1], random_json(chance, depth - 1));
    }
    return value;
}

START_TEST(json_is_written_exactly_as_jansson_writes_it)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int i = 0; i < 2000; i++) {
        json_auto_t *value = random_json(chance, 25);
        g_autofree char *ours = th_json_text(value);
        char *theirs = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
        ck_assert_msg(strcmp(ours, theirs) == 0, "%.500s", ours);
        free(theirs);
    }
}
END_TEST

START_TEST(a_real_has_one_spelling_and_reads_back)
{
    json_auto_t *known = json_pack("[f f f f f]", 0.1, 0.1 + 0.2, 3.0, -1e300, 1.0 / 3);
    g_autofree char *text = th_json_text(known);
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    ck_assert_str_eq(text, "[0.1,0.30000000000000004,3.0,-1e+300,0.3333333333333333]");
    for (int i = 0; i < 2000; i++) {
        json_auto_t *value =
            json_real(g_rand_double(chance) / g_rand_double_range(chance, 1e-9, i + 1));
        g_autofree char *written = th_json_text(value);
        json_auto_t *read = json_loads(written, JSON_DECODE_ANY, NULL);
        ck_assert_msg(json_equal(value, read), "%s", written);
    }
}
END_TEST

static void assert_read_as_jansson_reads(const char *text, size_t length)
{
    /* With no end mark, so that a sanitizer sees any read past the end. */
    g_autofree char *bare = g_memdup2(text, MAX(length, 1));
    json_auto_t *ours = th_json_read(bare, length, NULL);
    json_auto_t *theirs = json_loadb(text, length, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);

    if (ours || theirs)
        ck_assert_msg(json_equal(ours, theirs), "%.500s", text);
}

START_TEST(json_is_read_exactly_as_jansson_reads_it)
{
    static const char *const samples[] = {
        "{\"jsonrpc\":\"2.0\",\"id\":10,\"params\":{\"a\":[-0,1.5e3,true,null],\"b\":false}}",
        " [ {\"a\" : 1 , \"b\" : {} } , [ ] , \"\\\"\\u00e9\\n\" , \"é\" ]\r\n",
        "[999999999999999999,-9223372036854775808,9223372036854775807]",
    };
    static const char bytes[] = "{}[],:\"\\ -+.e019abtn\x1f\x7f\xff";
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int i = 0; i < 30000; i++) {
        g_autoptr(GString) text = g_string_new(samples[i % G_N_ELEMENTS(samples)]);
        for (int edits = g_rand_int_range(chance, 0, 3); edits > 0; edits--) {
            gssize place = g_rand_int_range(chance, 0, (int)text->len);
            g_string_erase(text, place, g_rand_boolean(chance));
            g_string_insert_len(text, place, &bytes[g_rand_int(chance) % sizeof bytes],
                                g_rand_boolean(chance));
        }
        assert_read_as_jansson_reads(text->str, i % 8 ? text->len : g_rand_int(chance) % text->len);
    }
    for (int i = 0; i < 500; i++) {
        json_auto_t *value = random_json(chance, 10);
        g_autofree char *text = th_json_text(value);
        assert_read_as_jansson_reads(text, strlen(text));
    }
}
END_TEST

static char *list_markers(const char *text, th_text_form form)
{
    GString *found = g_string_new(NULL);

    for (th_found_marker m; th_marker_find(text, form, &m); text = m.end)
        g_string_append_printf(found, "%d ", (int)m.player);
    return g_string_free(found, FALSE);
}

START_TEST(json_has_the_markers_of_its_text_and_none_that_were_spelled_out)
{
    static const char *const pieces[] = {"\x02",  "\x03",  "7",  "\\",
                                         "u0002", "u0003", "\"", "\00241\003"};
    g_autoptr(GRegex) marker = g_regex_new("\x02(\\d{1,16})\x03", 0, 0, NULL);
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int i = 0; i < 20000; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GString) json = g_string_new(NULL);
        g_autoptr(GString) expected = g_string_new(NULL);
        g_autoptr(GMatchInfo) match = NULL;

        for (int count = 0; count < 8; count++)
            g_string_append(text, pieces[g_rand_int_range(chance, 0, G_N_ELEMENTS(pieces))]);
        th_json_append_text(json, text->str);
        for (g_regex_match(marker, text->str, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *digits = g_match_info_fetch(match, 1);
            g_string_append_printf(expected, "%s ", digits);
        }
        g_autofree char *plain = list_markers(text->str, TH_PLAIN_TEXT);
        g_autofree char *escaped = list_markers(json->str, TH_JSON_TEXT);
        if (strcmp(plain, expected->str) != 0 || strcmp(escaped, expected->str) != 0)
            ck_abort_msg("%s has %s and %s", json->str, plain, escaped);
    }
}
END_TEST

void add_base_tests(TCase *tests)
{
    tcase_add_test(tests, json_has_the_markers_of_its_text_and_none_that_were_spelled_out);
    tcase_add_test(tests, json_is_written_exactly_as_jansson_writes_it);
    tcase_add_test(tests, json_is_read_exactly_as_jansson_reads_it);
    tcase_add_test(tests, a_real_has_one_spelling_and_reads_back);
    tcase_add_test(tests, durations_read_as_people_write_them);
    tcase_add_test(tests, a_formatted_duration_reads_back);
    tcase_add_test(tests, the_random_stream_is_sha256_and_resumes_anywhere);
    tcase_add_test(tests, a_bucket_allows_its_burst_and_then_its_rate);
    tcase_add_test(tests, any_bytes_become_one_harmless_line);
}
