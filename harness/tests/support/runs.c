#include "runs.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { POLL_US = 5000, MOST_POLLS = 6000 };

pid_t hr_test_start_run(void) {
    const char *const words[] = {hr_test_heaprig, "run",         "e.yaml", "--out",
                                 "out",           "--no-report", NULL};
    GPid process = 0;
    ck_assert(g_spawn_async(hr_test_folder(), (char **)words, NULL,
                            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                                G_SPAWN_STDERR_TO_DEV_NULL,
                            NULL, NULL, &process, NULL));
    return process;
}

int hr_test_wait(pid_t process) {
    int status = 0;
    ck_assert_int_eq(waitpid(process, &status, 0), process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

const hr_summary *hr_test_summary(void) {
    hr_run *run = NULL;
    GError *error = NULL;
    g_autoptr(hr_store) store = hr_store_open_run("out", &run, &error);
    hr_summary *summary = store ? hr_summary_load(store, run, &error) : NULL;
    ck_assert_msg(summary, "%s", error ? error->message : "");
    return hr_test_keep(summary);
}

static bool has_words(const hr_cell *cell, const char *words) {
    g_autofree char *title = hr_cell_title(cell);
    g_auto(GStrv) own = g_strsplit(title, " ", -1);
    g_auto(GStrv) wanted = g_strsplit(words, " ", -1);
    char **word = wanted;
    while (*word && g_strv_contains((const char *const *)own, *word)) {
        word++;
    }
    return !*word;
}

const hr_cell *hr_test_cell(const char *words) {
    const GPtrArray *cells = hr_test_summary()->cells;
    const hr_cell *found = NULL;
    for (unsigned i = 0; i < cells->len; i++) {
        if (has_words(cells->pdata[i], words)) {
            ck_assert_msg(!found, "several cells have %s", words);
            found = cells->pdata[i];
        }
    }
    ck_assert_msg(found, "no cell has %s", words);
    return found;
}

double hr_test_median(const hr_cell *cell, const char *metric) {
    const hr_figure *figure = hr_cell_figure(cell, metric);
    ck_assert_msg(figure, "%s has no %s: %s", cell->benchmark, metric, cell->message);
    return figure->median;
}

void hr_test_write_script(const char *path, const char *body) {
    hr_test_write(path, hr_test_keep(g_strconcat("#!/bin/sh\n", body, "\n", NULL)));
    ck_assert_int_eq(chmod(path, 0755), 0);
}

unsigned hr_test_count_lines(const char *path) {
    g_autofree char *text = NULL;
    unsigned count = 0;
    g_file_get_contents(path, &text, NULL, NULL);
    for (const char *at = text; at && *at; at++) {
        count += *at == '\n';
    }
    return count;
}

void hr_test_await_lines(const char *path, unsigned count) {
    for (int polls = 0; hr_test_count_lines(path) < count; polls++) {
        ck_assert_msg(polls < MOST_POLLS, "%s never had %u lines", path, count);
        g_usleep(POLL_US);
    }
}

void hr_test_await_gone(const char *path) {
    g_auto(GStrv) ids = g_strsplit(hr_test_read(path), "\n", -1);
    ck_assert_ptr_nonnull(ids[0]);
    for (char **id = ids; *id && **id; id++) {
        g_autofree char *link = g_strconcat("/proc/", *id, "/cwd", NULL);
        for (int polls = 0; g_file_test(link, G_FILE_TEST_EXISTS); polls++) {
            ck_assert_msg(polls < MOST_POLLS, "process %s is still there", *id);
            g_usleep(POLL_US);
        }
    }
}

void hr_test_need_cgroups(void) {
    hr_test_write("limits.yaml", "programs: {name: t, command: 'true'}\n"
                                 "matrix: {cpu_limit: 1, memory_limit: 64Mi}\n");
    hr_test_output output = HEAPRIG("run", "limits.yaml", "--dry-run");
    if (output.status != 0) {
        ASSERT_STATUS(output, HR_EXIT_CANNOT_MEASURE);
        SKIP("no cgroup can be made: %s", output.err);
    }
}
