/* The body of a unit test's main(). */
#ifndef TEST_UNIT_RUNNER_H
#define TEST_UNIT_RUNNER_H

#include <check.h>
#include <errno.h>
#include <stdlib.h>

/* Runs the tests, frees them, and returns the exit status. */
static inline int run_tests(TCase *tests)
{
    Suite *suite = suite_create(program_invocation_short_name);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
