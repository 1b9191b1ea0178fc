#include "test.h"

#include <errno.h>
#include <stdlib.h>

/* A watchdog against hangs, far above what any test needs. CK_TIMEOUT_MULTIPLIER scales it. */
enum { TIMEOUT_SECONDS = 240 };

static Suite *suite;

void hr_test_register(const TTest *test, int count, int expected_signal) {
    if (!suite) {
        suite = suite_create(program_invocation_short_name);
    }
    TCase *test_case = tcase_create(test->name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    tcase_add_loop_test_raise_signal(test_case, test, expected_signal, 0, count);
    suite_add_tcase(suite, test_case);
}

int main(void) {
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
