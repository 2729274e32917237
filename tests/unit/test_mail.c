/* What the mailer makes of stored mail as time passes. */
#include "database.h"
#include "notify/letter.h"
#include "rules/catalog.h"

static th_db *begin(const database *d)
{
    return th_store_begin_write(d->store, TH_WRITER_OTHER);
}

static void put_reset(const database *d)
{
    th_player ann = {.name = "Ann", .password = "hash"};
    th_db *db = begin(d);

    th_db_put_player(db, &ann);

    th_mail mail = {0, ann.id, TH_MAIL_RESET, "ann@example.org", EPOCH_MS, "code"};
    th_db_put_code(db, "its hash", &mail, EPOCH_MS + TH_HOUR_MS);
    th_db_put_mail(db, &mail);
    database_end(d->store, db);
}

static guint count_wanted(const database *d, int64_t after_ms)
{
    g_autoptr(th_check) check = th_check_new(EPOCH_MS);
    json_auto_t *root = json_object();
    g_autoptr(th_config) config = th_config_from_json(root, "/", &th_builtin_catalog, check);
    th_letter letter = th_letter_new(config, (th_time){EPOCH_MS + after_ms, EPOCH_MS + after_ms});
    th_db *db = th_store_begin_read(d->store);
    th_namer namer = {th_names_new(d->store), db};

    th_letter_read(&letter, &namer, ",");
    th_names_free(namer.names);
    database_end(d->store, db);
    th_letter_sort(&letter, false);
    ck_assert_uint_eq(letter.taken->len, 1);

    guint count = letter.wanted->len;
    th_letter_clear(&letter);
    return count;
}

START_TEST(a_link_is_not_mailed_once_it_has_expired)
{
    g_autoptr(database) d = database_new();

    put_reset(d);
    ck_assert_uint_eq(count_wanted(d, TH_HOUR_MS - 1), 1);
    ck_assert_uint_eq(count_wanted(d, TH_HOUR_MS), 0);
}
END_TEST

START_TEST(mail_that_is_two_days_old_is_dropped_and_counted)
{
    g_autoptr(database) d = database_new();

    put_reset(d);

    th_db *db = begin(d);
    ck_assert_int_eq(th_db_prune_mail(db, EPOCH_MS + 2 * TH_DAY_MS - 1), 0);
    ck_assert_int_eq(th_db_prune_mail(db, EPOCH_MS + 2 * TH_DAY_MS), 1);
    ck_assert_int_eq(th_db_count_mails(db), 0);
    database_end(d->store, db);
}
END_TEST

/* The model is a bucket in memory for each allowance. */
START_TEST(a_request_takes_from_all_of_its_allowances_or_from_none)
{
    g_autoptr(database) d = database_new();
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    const th_allowance all[] = {th_allowance_for((th_rate){2, 1000}, "a"),
                                th_allowance_for((th_rate){5, 4000}, "b"),
                                th_allowance_for((th_rate){3, 900}, "c")};
    th_bucket model[3] = {0};
    int64_t now_ms = EPOCH_MS;
    th_db *db = begin(d);

    for (int i = 0; i < 300; i++, now_ms += g_rand_int_range(chance, 0, 400)) {
        int first = g_rand_int_range(chance, 0, 2);
        th_bucket after[] = {model[first], model[first + 1]};
        int64_t waits[] = {th_bucket_take(&after[0], all[first].rate, now_ms),
                           th_bucket_take(&after[1], all[first + 1].rate, now_ms)};
        ck_assert_int_eq(th_db_take_allowances(db, &all[first], 2, now_ms),
                         MAX(waits[0], waits[1]));
        if (waits[0] == 0 && waits[1] == 0)
            memcpy(&model[first], after, sizeof after);
    }
    database_end(d->store, db);
}
END_TEST

void add_mail_tests(TCase *tests)
{
    tcase_add_test(tests, a_link_is_not_mailed_once_it_has_expired);
    tcase_add_test(tests, mail_that_is_two_days_old_is_dropped_and_counted);
    tcase_add_test(tests, a_request_takes_from_all_of_its_allowances_or_from_none);
}
