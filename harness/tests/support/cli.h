/* Runs the built `heaprig` as a user would. A test's first call here makes a temporary folder and
 * changes into it; the folder and all that these functions return go when the test passes. */
#ifndef HR_TEST_CLI_H
#define HR_TEST_CLI_H

#include "test.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define HR_TEST_HEAPRIG HR_BUILD_DIR "/bin/heaprig"
extern const char hr_test_heaprig[];

typedef struct hr_test_output {
    int status; /* 128 + the signal, if one ended it */
    const char *out;
    const char *err;
} hr_test_output;

/* Returns the folder's absolute path. */
const char *hr_test_folder(void);
/* Hands over a block from g_malloc, to be freed when the test ends. */
void *hr_test_keep(void *block);
/* Writes a file, and the folders above it. */
void hr_test_write(const char *path, const char *text);
const char *hr_test_read(const char *path);
hr_test_output hr_test_spawn(const char *const *arguments);

/* HEAPRIG("run", "pod.yaml", "--out", "out") */
#define HEAPRIG(...) hr_test_spawn((const char *const[]){hr_test_heaprig, __VA_ARGS__, NULL})

void hr_test_check_status(hr_test_output output, int expected, const char *file, int line);
void hr_test_check_part(const char *text, const char *part, bool expected, const char *file,
                        int line);

#define ASSERT_STATUS(output, expected) hr_test_check_status(output, expected, __FILE__, __LINE__)
#define ASSERT_CONTAINS(text, part) hr_test_check_part(text, part, true, __FILE__, __LINE__)
#define ASSERT_LACKS(text, part) hr_test_check_part(text, part, false, __FILE__, __LINE__)

#endif
