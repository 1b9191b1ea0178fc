#include "test.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A watchdog against hangs, far above what any test needs. CK_TIMEOUT_MULTIPLIER scales it. */
enum { TIMEOUT_SECONDS = 240 };
enum { EXIT_SKIPPED = 77 };

static Suite *suite;
static pid_t runner_id;
static int *skipped; /* shared with the tests' processes, which run one at a time */
static char running_name[256];
static int running_signal;

void hr_test_register(const TTest *test, int count, int expected_signal) {
    if (!suite) {
        suite = suite_create(program_invocation_short_name);
    }
    TCase *test_case = tcase_create(test->name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    tcase_add_loop_test_raise_signal(test_case, test, expected_signal, 0, count);
    suite_add_tcase(suite, test_case);
}

void hr_test_begin(const char *name, int index, int count, int expected_signal) {
    snprintf(running_name, sizeof running_name, count > 1 ? "%s[%d]" : "%s", name, index);
    running_signal = expected_signal;
}

/* ctest hides the output of a program that passes, so CTestCustom.cmake.in prints the log. */
static void report(const char *line) {
    printf("%s: %s\n", program_invocation_short_name, line);
    fflush(stdout);
    const char *path = getenv("HEAPRIG_SKIP_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        fprintf(log, "%s: %s\n", program_invocation_short_name, line);
        fclose(log);
    }
}

void hr_test_skip(const char *format, ...) {
    char line[1024];
    size_t length = (size_t)snprintf(line, sizeof line, "skipped %s: ", running_name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    line[strcspn(line, "\n")] = '\0';
    report(line);
    ++*skipped;
    if (getpid() == runner_id) {
        exit(EXIT_SKIPPED);
    }
    /* Check knows only passes and failures, so the process ends as a passing one would. */
    if (running_signal) {
        signal(running_signal, SIG_DFL);
        raise(running_signal);
    }
    exit(EXIT_SUCCESS);
}

int main(void) {
    runner_id = getpid();
    skipped =
        mmap(NULL, sizeof *skipped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int run = srunner_ntests_run(runner);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    if (*skipped > 0) {
        char line[128];
        snprintf(line, sizeof line, "%d passed, %d failed, %d skipped", run - failed - *skipped,
                 failed, *skipped);
        report(line);
    }
    if (run == 0 || failed > 0) {
        return EXIT_FAILURE;
    }
    return *skipped == run ? EXIT_SKIPPED : EXIT_SUCCESS;
}
