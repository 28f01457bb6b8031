/* Retired blocks wait for every reader, and a backlog of them is freed a part at a time. */
#include "test/unit/runner.h"
#include "vm/pool.h"

enum {
    BACKLOG = 100000,
    BLOCK = 1024, /* too large for a free list, so freeing one shows in pools_size() */
};

static Pool *writer;
static Pool *reader;

static void set_up(void)
{
    writer = pool_create();
    reader = pool_create();
    pool_return(writer);
    pool_return(reader);
    for (int i = 0; i < BACKLOG; i++) {
        pool_retire(writer, pool_alloc(writer, BLOCK), BLOCK);
    }
}

START_TEST(nothing_is_freed_until_the_reader_has_confirmed)
{
    ck_assert(!pool_reclaim(writer));
    pool_announce(reader);
    ck_assert(!pool_reclaim(writer));
    ck_assert_int_eq(pools_size(), (int64_t)BACKLOG * BLOCK);
    pool_confirm(reader);
    ck_assert(pool_reclaim(writer));
    ck_assert_int_eq(pools_size(), 0);
}
END_TEST

START_TEST(a_backlog_goes_in_parts_and_all_goes_in_the_end)
{
    pool_reclaim_some(writer);
    pool_leave(reader);
    pool_reclaim_some(writer);
    ck_assert_int_gt(pools_size(), (int64_t)BACKLOG * BLOCK * 9 / 10);
    for (int i = 0; i < BACKLOG / 10; i++) {
        pool_retire(writer, pool_alloc(writer, BLOCK), BLOCK);
        pool_reclaim_some(writer);
    }
    ck_assert_int_eq(pools_size(), 0);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("pool");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, nothing_is_freed_until_the_reader_has_confirmed);
    tcase_add_test(tests, a_backlog_goes_in_parts_and_all_goes_in_the_end);
    return run_tests(tests);
}
