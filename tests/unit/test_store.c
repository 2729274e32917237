/* What either back end must do alike. */
#include "database.h"
#include "store/moderation.h"
#include "store/sql/sql.h"

#define KEY_OF_B 300

static th_db *begin(const database *d)
{
    return th_store_begin_write(d->store, TH_WRITER_OTHER);
}

/* Player 5 has the seat, unless that is 0. */
static void add_game(th_db *db, int64_t key, const char *id, int seat)
{
    g_autoptr(th_append) append = th_append_new(db->backend);

    th_append_reset(append, key);
    append->is_new = true;
    th_append_record(
        append, &(th_record){key, (char *)id, "It's \"x\" \\ é", "arena", .status = TH_RUNNING});
    th_append_progress(append, &(th_progress){.turn = 7, .alarm = {TH_NEVER, key}}, "\x02", 1);
    if (seat)
        th_db_put_seat(th_append_db(append), key, seat, 5, true);
    th_db_append(db, append);
}

static void list_game(const th_listed_game *game, void *text)
{
    g_string_append_printf(text, "%s %d %d %d;", game->record.id, (int)game->record.progress.turn,
                           game->seat, game->is_pending);
}

static void list_alarm(int64_t key, th_alarm alarm, bool is_charging G_GNUC_UNUSED, void *text)
{
    g_string_append_printf(text, "%d at %d;", (int)key, (int)alarm.steady_ms);
}

START_TEST(games_are_listed_by_their_bytes_with_the_players_seat)
{
    g_autoptr(database) d = database_new();
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(th_record) record = {0};
    th_db *db = begin(d);

    add_game(db, 1, "a", 1);
    add_game(db, KEY_OF_B, "B", 2);
    add_game(db, 3, "_c", 0);
    database_end(d->store, db);

    db = th_store_begin_read(d->store);
    th_db_list_games(db, &(th_game_filter){5, .status = TH_ANY_STATUS, .after = "", .limit = 9},
                     list_game, text);
    th_db_list_games(db, &(th_game_filter){5, true, TH_RUNNING, "B", 9}, list_game, text);
    th_db_list_alarms(db, th_shard_of(KEY_OF_B), list_alarm, text);
    ck_assert_str_eq(text->str, "B 7 2 0;_c 7 0 0;a 7 1 1;a 7 1 1;300 at 300;");
    ck_assert(th_db_get_game(db, th_db_find_game(db, "B"), &record));
    ck_assert_str_eq(record.title, "It's \"x\" \\ é");
    ck_assert_int_eq(th_db_find_game(db, "b"), 0);
    ck_assert_int_eq(th_db_count_games_of(db, 5, 1), 1);
    ck_assert_int_eq(th_db_last_key(db), KEY_OF_B);
    database_end(d->store, db);
}
END_TEST

START_TEST(a_failure_undoes_all_and_names_its_culprit)
{
    g_autoptr(database) d = database_new();
    th_db *db = th_store_begin_write(d->store, TH_WRITER_GAMES);
    th_error error;

    for (db->tag = 0; db->tag < 3; db->tag++)
        add_game(db, 1 + db->tag, db->tag < 2 ? "same" : "other", 0);
    ck_assert(!th_store_end(d->store, db, &error));
    ck_assert_int_eq(db->culprit, 1);
    ck_assert_int_ne(error.detail, TH_FAULT_DATABASE);
    db = th_store_begin_read(d->store);
    ck_assert_int_eq(th_db_count_games(db, TH_RUNNING), 0);
    database_end(d->store, db);
}
END_TEST

START_TEST(a_read_sees_nothing_that_is_committed_after_it_began)
{
    g_autoptr(database) d = database_new();
    th_db *reader = th_store_begin_read(d->store);
    int64_t before = th_db_get_number(reader, "n");
    th_db *db = begin(d);

    th_db_set_number(db, "n", INT64_MIN);
    database_end(d->store, db);
    ck_assert_int_eq(th_db_get_number(reader, "n"), before);
    database_end(d->store, reader);
    reader = th_store_begin_read(d->store);
    ck_assert_int_eq(th_db_get_number(reader, "n"), INT64_MIN);
    database_end(d->store, reader);
}
END_TEST

START_TEST(a_guest_lasts_as_long_as_a_token_and_then_frees_the_name)
{
    g_autoptr(database) d = database_new();
    th_player guest = {.name = "Ann"};
    th_player account = {.name = "ANN", .password = "hash", .admin = true};
    g_auto(th_player) found = {0};
    th_db *db = begin(d);

    th_db_put_player(db, &guest);
    th_db_put_token(db, "t", guest.id, 100);
    ck_assert(th_db_player_by_token(db, "t", 99, &found));
    th_player_clear(&found);
    ck_assert(!th_db_player_by_token(db, "t", 101, &found));
    ck_assert(!th_db_player_by_name(db, "ann", 101, &found));
    th_db_put_player(db, &account);
    ck_assert(th_db_player_by_name(db, "ann", 101, &found));
    ck_assert(found.id == account.id && found.id != guest.id && found.admin && !found.banned);
    database_end(d->store, db);
}
END_TEST

START_TEST(deliveries_come_in_order_and_no_id_is_used_twice)
{
    g_autoptr(database) d = database_new();
    int64_t last = 0;

    for (int i = 1; i <= 3; i++) {
        g_autofree char *name = g_strdup_printf("g%d", i);
        th_db *db = begin(d);
        int64_t id;
        th_db_put_delivery(db, "hook", EPOCH_MS, name);
        g_autofree char *body = th_db_first_delivery(db, "hook", &id);
        ck_assert_str_eq(body, name);
        ck_assert_int_gt(id, last);
        th_db_delete_delivery(db, last = id);
        database_end(d->store, db);
    }
}
END_TEST

START_TEST(skeletons_from_an_older_or_a_newer_version_are_recalculated)
{
    g_autoptr(database) d = database_new();
    th_db *db = begin(d);

    th_db_put_player(db, &(th_player){.name = "Bill", .password = "hash"});
    for (int change = -1; change <= 1; change += 2) {
        g_auto(th_player) found = {0};
        th_sql_write(db,
                     "UPDATE players SET skeleton = '', folded_skeleton = '', capitals_skeleton = "
                     "'', skeleton_version = skeleton_version + ?",
                     change);
        ck_assert(!th_db_player_by_lookalike(db, "BlLL", 0, EPOCH_MS, &found));
        ck_assert(!th_db_index_names(db));
        ck_assert(th_db_player_by_lookalike(db, "BlLL", 0, EPOCH_MS, &found));
    }
    database_end(d->store, db);
}
END_TEST

void add_store_tests(TCase *tests)
{
    tcase_add_test(tests, skeletons_from_an_older_or_a_newer_version_are_recalculated);
    tcase_add_test(tests, games_are_listed_by_their_bytes_with_the_players_seat);
    tcase_add_test(tests, a_failure_undoes_all_and_names_its_culprit);
    tcase_add_test(tests, a_read_sees_nothing_that_is_committed_after_it_began);
    tcase_add_test(tests, a_guest_lasts_as_long_as_a_token_and_then_frees_the_name);
    tcase_add_test(tests, deliveries_come_in_order_and_no_id_is_used_twice);
}
