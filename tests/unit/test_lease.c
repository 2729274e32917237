/* Fencing, which only PostgreSQL has. */
#include "database.h"
#include "store/nodes.h"

#define EPOCH 1

static void add_node(th_store *store)
{
    th_db *db = th_store_begin_write(store, TH_WRITER_LEASES);

    th_db_add_node(db, &(th_stored_node){EPOCH, th_store_process(store), "a", .about = "{}"}, 0);
    database_end(store, db);
    th_store_set_epoch(store, EPOCH);
}

static bool evict(th_store *store, int64_t patience_ms)
{
    th_db *db = th_store_begin_write(store, TH_WRITER_LEASES);
    th_error error;

    db->patience_ms = patience_ms;
    th_db_evict_node(db, EPOCH, false);
    return th_store_end(store, db, &error);
}

static bool write_number(th_store *store, th_writer writer, int64_t value)
{
    th_db *db = th_store_begin_write(store, writer);
    th_error error;

    th_db_set_number(db, "n", value);
    return th_store_end(store, db, &error);
}

START_TEST(an_evicted_node_can_store_nothing)
{
    g_autoptr(database) d = database_new();
    g_autoptr(th_store) other = database_open(d);

    add_node(d->store);
    ck_assert(write_number(d->store, _i, 1));
    ck_assert(evict(other, 0));
    ck_assert(!write_number(d->store, _i, 2));

    th_db *db = th_store_begin_read(other);
    ck_assert_int_eq(th_db_get_number(db, "n"), 1);
    database_end(other, db);
}
END_TEST

/* Or the commit could land after the next holder has read the journal. */
START_TEST(an_eviction_waits_for_a_commit_that_has_passed_the_fence)
{
    g_autoptr(database) d = database_new();
    g_autoptr(th_store) other = database_open(d);

    add_node(d->store);

    th_db *db = th_store_begin_write(d->store, TH_WRITER_LEASES);
    th_db_fence(db, EPOCH, TH_WRITER_GAMES, 1);
    th_db_get_number(db, "n");
    ck_assert(!evict(other, 300));
    database_end(d->store, db);
    ck_assert(evict(other, 0));
}
END_TEST

START_TEST(a_commit_that_was_found_not_to_be_made_cannot_be_made_later)
{
    g_autoptr(database) d = database_new();
    th_db *db;

    add_node(d->store);
    ck_assert(write_number(d->store, TH_WRITER_GAMES, 1));
    db = th_store_begin_write(d->store, TH_WRITER_LEASES);
    th_db_close_writer(db, EPOCH, TH_WRITER_GAMES, 1 + _i);
    database_end(d->store, db);
    ck_assert_int_eq(write_number(d->store, TH_WRITER_GAMES, 2), _i == 0);
}
END_TEST

void add_lease_tests(TCase *tests)
{
    if (!g_getenv("TURNHOST_POSTGRES"))
        return;
    tcase_add_loop_test(tests, an_evicted_node_can_store_nothing, TH_WRITER_GAMES,
                        TH_WRITER_LEASES);
    tcase_add_test(tests, an_eviction_waits_for_a_commit_that_has_passed_the_fence);
    tcase_add_loop_test(tests, a_commit_that_was_found_not_to_be_made_cannot_be_made_later, 0, 2);
}
