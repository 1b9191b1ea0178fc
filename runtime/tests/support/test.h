/* Self-registering Check tests. Each runs in its own process.
 * `CK_RUN_CASE=name program` runs one, and `CK_FORK=no` keeps it in the debugger. */
#ifndef HR_TEST_H
#define HR_TEST_H

#include <check.h>

void hr_test_register(const TTest *test, int count, int expected_signal);
void hr_test_begin(const char *name, int index, int count, int expected_signal);
_Noreturn void hr_test_skip(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define HR_TEST_DEFINE(name, count, expected_signal)                                               \
    static void name(int _i);                                                                      \
    static void name##_run(int index) {                                                            \
        hr_test_begin(#name, index, (int)(count), expected_signal);                                \
        name(index);                                                                               \
    }                                                                                              \
    __attribute__((constructor)) static void name##_register(void) {                               \
        static const TTest test = {#name, name##_run, __FILE__, __LINE__};                         \
        hr_test_register(&test, (int)(count), expected_signal);                                    \
    }                                                                                              \
    static void name(int _i __attribute__((unused)))

#define TEST(name) HR_TEST_DEFINE(name, 1, 0)
/* Runs once for each `_i` from 0 to `count` - 1. */
#define TEST_EACH(name, count) HR_TEST_DEFINE(name, count, 0)
/* Passes only if the process dies of `signal`. */
#define TEST_DIES(name, signal) HR_TEST_DEFINE(name, 1, signal)

/* Ends a test that cannot run here, from its body or any function that it calls:
 * SKIP("no %s on PATH", "java"). ctest lists each skip and its reason below its summary. */
#define SKIP(...) hr_test_skip(__VA_ARGS__)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
