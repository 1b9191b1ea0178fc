/* Experiments run through the built `heaprig`, and what they leave in the store `out`. */
#ifndef HR_TEST_RUNS_H
#define HR_TEST_RUNS_H

#include "cli.h"
#include "store/store.h"

#include <sys/types.h>

/* RUN(yaml, option...) writes e.yaml and measures it into `out`, with no report. */
#define RUN(yaml, ...)                                                                             \
    (hr_test_write("e.yaml", yaml),                                                                \
     HEAPRIG("run", "e.yaml", "--out", "out", "--no-report", ##__VA_ARGS__))

/* Starts `heaprig run e.yaml` likewise, without waiting. */
pid_t hr_test_start_run(void);
/* Returns its status as hr_test_output has it. */
int hr_test_wait(pid_t process);

/* The newest run of `out`. It lasts as long as the test. */
const hr_summary *hr_test_summary(void);
/* Its one cell whose title, such as "objects/ring cores=2", holds each word of `words`. */
const hr_cell *hr_test_cell(const char *words);
double hr_test_median(const hr_cell *cell, const char *metric);

void hr_test_write_script(const char *path, const char *body);
/* COMPILE(path, source, option...) builds a C program or library. */
#define COMPILE(path, source, ...)                                                                 \
    (hr_test_write("source.c", source),                                                            \
     ASSERT_STATUS(                                                                                \
         hr_test_spawn((const char *const[]){"cc", "source.c", "-o", path, ##__VA_ARGS__, NULL}),  \
         0))
unsigned hr_test_count_lines(const char *path);
/* Waits until the file has so many lines. */
void hr_test_await_lines(const char *path, unsigned count);
/* Waits until none of the processes whose ids are the file's lines exists. */
void hr_test_await_gone(const char *path);

/* Skips the test unless the kernel will enforce limits here. */
void hr_test_need_cgroups(void);

#endif
