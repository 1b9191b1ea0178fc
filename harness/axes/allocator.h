/* Puts an allocator behind a program's malloc, and proves that it is there: a mistyped preload only
 * warns, and some builds of an allocator do not replace malloc at all. */
#ifndef HR_AXES_ALLOCATOR_H
#define HR_AXES_ALLOCATOR_H

#include "descriptors/strategies.h"
#include "process/mailbox.h"
#include "process/process.h"

/* The library of a malloc, whose path may start at `directory`, as tried in a real process.
 * It is interned. NULL with the cause and the cure if it is missing or does not serve malloc. */
const char *hr_allocator_find(const hr_strategy *strategy, const char *directory, GError **error);

/* Makes `library` serve the process. With a `proof`, each of its processes writes there what did.
 */
void hr_allocator_preload(const char *library, hr_process *process, hr_mailbox *proof);

/* Fails unless `served`, one path on each line, names `library` and nothing else. */
bool hr_allocator_verify(const char *library, const char *served, GError **error);

#endif
