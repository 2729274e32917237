/* The store's logs, against lists in memory. */
#include "database.h"
#include "store/sql/sql.h"

#include <sqlite3.h>

#define GAMES 3

static bool list_input(const th_page *page, void *lines)
{
    g_ptr_array_add(lines, g_strdup_printf("%d %" G_GUINT64_FORMAT " %s", (int)page->number,
                                           page->digest, page->body));
    return true;
}

static void add_event(int64_t seq, const char *body, bool is_visible, GPtrArray *lines)
{
    g_ptr_array_add(lines, g_strdup_printf("%d %d %s", (int)seq, is_visible, body));
}

static bool list_event(const th_line *line, void *lines)
{
    add_event(th_line_header(line).seq, line->body, th_line_is_for(line, 1), lines);
    return true;
}

static th_append *begin_append(const th_store *store, int64_t key)
{
    th_append *append = th_append_new(th_store_backend(store));

    th_append_reset(append, key);
    th_append_progress(append, &(th_progress){0}, NULL, 0);
    return append;
}

/* Takes append. */
static void write_append(th_store *store, th_append *append)
{
    th_db *db = th_store_begin_write(store, TH_WRITER_GAMES);

    th_db_append(db, append);
    database_end(store, db);
    th_append_free(append);
}

static void add_game(th_store *store, int64_t key)
{
    g_autofree char *id = g_strdup_printf("g%d", (int)key);
    th_append *append = begin_append(store, key);

    append->is_new = true;
    th_append_record(append, &(th_record){key, id, id, id});
    write_append(store, append);
}

static void delete_game(th_store *store, int64_t key)
{
    th_append *append = begin_append(store, key);

    append->is_deleted = true;
    write_append(store, append);
    for (bool more = true; more;) {
        th_db *db = th_store_begin_write(store, TH_WRITER_GAMES);
        more = th_db_purge(db);
        database_end(store, db);
    }
}

/* The even lists are a game's inputs, and the odd ones its events as seat 1 sees them. */
static void assert_reads_as(th_store *store, int list, const GPtrArray *model, guint after)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    th_db *db = th_store_begin_read(store);

    if (list % 2)
        th_db_read_lines(db, 1 + list / 2, TH_EVENTS, after, list_event, lines);
    else
        th_db_read_inputs(db, 1 + list / 2, after, list_input, lines);
    database_end(store, db);
    ck_assert_uint_eq(lines->len, model->len - after);
    for (guint i = 0; i < lines->len; i++) {
        if (strcmp(lines->pdata[i], model->pdata[after + i]) != 0)
            ck_abort_msg("line %u is %.80s", after + i + 1, (char *)lines->pdata[i]);
    }
}

static void add_line(th_append *append, int list, GPtrArray *model, GRand *chance)
{
    g_autofree char *body = g_strnfill(g_rand_int_range(chance, 0, 40) ? 30 : 9000,
                                       (char)g_rand_int_range(chance, ' ', '#'));
    th_page page = {model->len + 1, (uint64_t)g_rand_int(chance) << 32, body};
    int seat = g_rand_int_range(chance, 0, 3) * 10 + 1;
    g_autoptr(GArray) audience =
        seat > 20 ? NULL : g_array_append_val(g_array_new(FALSE, FALSE, sizeof seat), seat);

    if (list % 2) {
        th_append_event(append, &(th_event_header){page.number, 1, TH_EVENT_RULES}, audience, body);
        add_event(page.number, body, seat != 11, model);
    } else {
        th_append_input(append, page);
        list_input(&page, model);
    }
}

static void edit(const char *path, const char *sql)
{
    sqlite3 *db;

    sqlite3_open(path, &db);
    ck_assert_msg(sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK, "%s", sqlite3_errmsg(db));
    sqlite3_close(db);
}

static int64_t count_rows(th_store *store)
{
    th_db *db = th_store_begin_read(store);
    int64_t count = th_sql_number(
        db, TH_BY_DIALECT(db, "SELECT count(*) + (SELECT count(*) FROM spans) FROM leaves",
                          "SELECT count(*) FROM logs"));

    database_end(store, db);
    return count;
}

START_TEST(games_written_in_any_mix_read_back_from_anywhere_and_are_purged_alone)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(_i);
    g_autoptr(database) d = database_new();
    th_store *store = d->store;
    GPtrArray *models[GAMES * 2];

    for (int list = 0; list < GAMES * 2; list++)
        models[list] = g_ptr_array_new_with_free_func(g_free);
    for (int game = 1; game <= GAMES; game++)
        add_game(store, game);
    for (int step = 0; step < 600; step++) {
        int list = g_rand_int_range(chance, 0, GAMES * 2);
        th_append *append = begin_append(store, 1 + list / 2);
        for (int count = step % 50 ? g_rand_int_range(chance, 0, 4) : 200; count > 0; count--)
            add_line(append, list, models[list], chance);
        write_append(store, append);
        if (step % 7 == 0)
            assert_reads_as(store, list, models[list],
                            g_rand_int_range(chance, 0, (int)models[list]->len + 1));
    }
    for (int game = 1; game <= GAMES; game++) {
        for (int list = (game - 1) * 2; list < GAMES * 2; list++)
            assert_reads_as(store, list, models[list], 0);
        delete_game(store, game);
    }
    ck_assert_int_eq(count_rows(store), 0);
    for (int list = 0; list < GAMES * 2; list++)
        g_ptr_array_unref(models[list]);
}
END_TEST

START_TEST(a_damaged_link_leads_neither_in_a_circle_nor_into_another_game)
{
    char *folder = make_folder();
    g_autofree char *path = g_build_filename(folder, TH_DATABASE_NAME, NULL);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    th_error error;
    th_store *store = th_store_open(path, TH_DB_WRITER, &error);

    for (int i = 0; i < 4; i++) {
        th_append *append = begin_append(store, 1 + i % 2);
        if (i < 2)
            add_game(store, 1 + i);
        th_append_event(append, &(th_event_header){1 + i / 2, 1, TH_EVENT_RULES}, NULL,
                        i % 2 ? "theirs" : "ours");
        write_append(store, append);
    }
    edit(path, _i ? "UPDATE leaves SET previous = id" : "UPDATE leaves SET previous = id - 1");
    th_db *db = th_store_begin_read(store);
    th_db_read_lines(db, 1, TH_EVENTS, 0, list_event, lines);
    database_end(store, db);
    ck_assert_uint_eq(lines->len, 1);
    ck_assert_str_eq(lines->pdata[0], "2 1 ours");
    th_store_close(store);
    remove_folder(folder);
}
END_TEST

void add_journal_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_damaged_link_leads_neither_in_a_circle_nor_into_another_game, 0,
                        2);
    tcase_add_loop_test(
        tests, games_written_in_any_mix_read_back_from_anywhere_and_are_purged_alone, 0, 3);
}
