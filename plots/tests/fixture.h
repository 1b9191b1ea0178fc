/* A store in a temporary folder, filled with made-up cells. A test has one, which it works in. */
#ifndef HR_PLOTS_FIXTURE_H
#define HR_PLOTS_FIXTURE_H

#include "store/store.h"
#include "test.h"

#include <string.h>

/* Finishes the current run, if there is one, and starts the next. The caller may fill it in until
 * it adds a cell. */
hr_run *hr_fixture_start_run(void);

/* `axes` is like "strategy=glibc;cores=2", perhaps with ";default:cpu_limit=none" for axes that
 * apply and are left out. `figures` is like "time=10;peak_rss=4e6". A name that is no metric of
 * heaprig's is an own metric, but for these:
 *
 *   status=oom   samples=3 (else 10)   spread=0.2 (else 0.01 either way)
 *   stops=8      that many safepoints in a sample, which has 1,000 operations
 *   pause=1e5    1,000 pauses a sample, from that length to ten times it; and a timeline */
void hr_fixture_add_cell(const char *benchmark, const char *axes, const char *figures, ...)
    G_GNUC_PRINTF(3, 4);
void hr_fixture_finish_run(void);

/* Finishes the run, writes its report and returns index.md. */
const char *hr_fixture_report(void);

/* What these return lives as long as the test. */
const char *hr_fixture_read(const char *path);
/* Returns the exit status of `command`, which a shell runs. */
int hr_fixture_shell(const char *command);
/* Fails unless the file is well-formed XML. Returns its text nodes, each on a line. */
const char *hr_fixture_xml_text(const char *path);

#define ASSERT_HAS(text, part)                                                                     \
    ck_assert_msg(strstr(text, part), "no \"%s\" in:\n%.3000s", part, text)
#define ASSERT_HAS_NO(text, part)                                                                  \
    ck_assert_msg(!strstr(text, part), "\"%s\" in:\n%.3000s", part, text)

#endif
