/* Self-registering Check tests. Each runs in its own process.
 * `CK_RUN_CASE=name program` runs one, and `CK_FORK=no` keeps it in the debugger. */
#ifndef HR_TEST_H
#define HR_TEST_H

#include <check.h>

void hr_test_register(const TTest *test, int count, int expected_signal);

#define HR_TEST_DEFINE(name, count, expected_signal)                                               \
    static void name(int _i);                                                                      \
    __attribute__((constructor)) static void name##_register(void) {                               \
        static const TTest test = {#name, name, __FILE__, __LINE__};                               \
        hr_test_register(&test, (int)(count), expected_signal);                                    \
    }                                                                                              \
    static void name(int _i __attribute__((unused)))

#define TEST(name) HR_TEST_DEFINE(name, 1, 0)
/* Runs once for each `_i` from 0 to `count` - 1. */
#define TEST_EACH(name, count) HR_TEST_DEFINE(name, count, 0)
/* Passes only if the process dies of `signal`. */
#define TEST_DIES(name, signal) HR_TEST_DEFINE(name, 1, signal)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
