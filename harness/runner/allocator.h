/* Puts an allocator behind a program's malloc, and proves that it is there: a mistyped preload only
 * warns, and some builds of an allocator do not replace malloc at all. */
#ifndef HR_RUNNER_ALLOCATOR_H
#define HR_RUNNER_ALLOCATOR_H

#include "runner/mailbox.h"
#include "runner/process.h"

/* Their names, with "glibc" first; ends with NULL. */
const char *const *hr_allocator_names(void);

/* The library for a name, or for a path that starts at `directory`, as tried in a real process.
 * It is interned. NULL with the cause and the cure if it is missing or does not serve malloc. */
const char *hr_allocator_find(const char *strategy, const char *directory, GError **error);

/* Makes `library` serve the process. With a `proof`, each of its processes writes there what did.
 */
void hr_allocator_preload(const char *library, hr_process *process, hr_mailbox *proof);

/* Fails unless `served`, one path on each line, names `library` and nothing else. */
bool hr_allocator_verify(const char *library, const char *served, GError **error);

#endif
