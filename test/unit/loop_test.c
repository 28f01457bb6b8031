/* Calls and alarms that other threads hand to the loop. */
#include "net/loop.h"
#include "test/unit/runner.h"

#include <pthread.h>
#include <signal.h>
#include <uv.h>

enum {
    THREADS = 4,
    CALLS = 5000,
    HOUR_MS = 3600000,
};

static int numbers[THREADS][CALLS];
static int made[THREADS];
static int total;
static bool out_of_order;

static void count_call(void *data)
{
    ptrdiff_t index = ((char *)data - (char *)numbers) / (ptrdiff_t)sizeof(int);
    out_of_order |= made[index / CALLS]++ != index % CALLS;
    if (++total == THREADS * CALLS) {
        loop_stop();
    }
}

static void *make_calls(void *row)
{
    for (int i = 0; i < CALLS; i++) {
        loop_call(count_call, (int *)row + i);
    }
    return NULL;
}

START_TEST(calls_of_each_thread_are_made_once_and_in_order)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        ck_assert_int_eq(pthread_create(&threads[i], NULL, make_calls, numbers[i]), 0);
    }
    loop_run();
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_int_eq(made[i], CALLS);
    }
    ck_assert(!out_of_order);
}
END_TEST

static void note_time(void *time)
{
    *(uint64_t *)time = uv_hrtime();
    loop_stop();
}

START_TEST(an_alarm_only_moves_earlier_and_is_never_early)
{
    uint64_t fired = 0;
    Alarm *alarm = alarm_create(note_time, &fired);
    for (uint64_t delay = 0; delay < 5; delay++) {
        uint64_t start = uv_hrtime();
        alarm_set(alarm, UINT64_MAX);
        alarm_set(alarm, delay);
        alarm_set(alarm, HOUR_MS);
        loop_run();
        ck_assert_uint_ge(fired, start + delay * 1000000);
    }
}
END_TEST

static void note_signal(int number)
{
    total = number;
    loop_stop();
}

START_TEST(a_signal_is_handled_on_the_loop)
{
    total = 0;
    loop_on_signal(SIGUSR1, note_signal);
    raise(SIGUSR1);
    ck_assert_int_eq(total, 0);
    loop_run();
    ck_assert_int_eq(total, SIGUSR1);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("loop");
    tcase_add_checked_fixture(tests, loop_init, loop_close);
    tcase_add_test(tests, calls_of_each_thread_are_made_once_and_in_order);
    tcase_add_test(tests, an_alarm_only_moves_earlier_and_is_never_early);
    tcase_add_test(tests, a_signal_is_handled_on_the_loop);
    return run_tests(tests);
}
