/* Asks git about a repository, and changes nothing in it. */
#ifndef HR_REVISION_GIT_H
#define HR_REVISION_GIT_H

#include "process/process.h"

/* Runs git in `folder`, and returns what it printed, less the last newline. `deadline_us` is as
 * g_get_monotonic_time counts, or 0 for none. */
char *hr_git_until(int64_t deadline_us, const char *folder, const char *const *words,
                   GError **error);
#define HR_GIT(folder, error, ...)                                                                 \
    hr_git_until(0, folder, (const char *const[]){__VA_ARGS__, NULL}, error)

/* Runs one of the tools of a build, whose daemons are ended with it. The error says how it failed;
 * its last words are in `process->output`. */
bool hr_run_tool(hr_process *process, int64_t deadline_us, GError **error);

/* All are interned. */
typedef struct {
    const char *id;
    const char *subject;
    const char *title; /* 3f2a1c9 "Larger headers" */
} hr_commit;

/* It is bad input if `name` is not one commit of the repository at `folder`. */
bool hr_git_find(const char *folder, const char *name, hr_commit *commit, GError **error);

/* The commits (hr_commit) that lead from `from`, which is left out, to `to`, oldest first. Each is
 * a parent of the next: the first parent, if that descends from `from`. It is bad input if there
 * are none. */
GArray *hr_git_line(const char *folder, const hr_commit *from, const hr_commit *to, GError **error);

/* Reads "A..B", where an end that is left out is HEAD. */
bool hr_git_find_range(const char *folder, const char *range, hr_commit *from, hr_commit *to,
                       GError **error);

/* Whether a tracked file differs from HEAD. */
bool hr_git_is_dirty(const char *folder);

#endif
