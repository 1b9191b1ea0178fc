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

/* Fails if the library says that it cannot take what these variables set. */
bool hr_allocator_check_settings(const char *library, const hr_pairs *variables, GError **error);

/* Before hr_allocator_preload: shuts out an allocator that the program links. It is not for other
 * programs, as it adds a jump to operator new and puts the C library ahead of their libraries. */
void hr_allocator_displace(const char *library, hr_process *process);

/* Makes `library` serve the process. With a `proof`, each program writes there what did. */
void hr_allocator_preload(const char *library, hr_process *process, hr_mailbox *proof);

/* Fails if another library served a process. If the run was traced, it also fails if a program was
 * started that gave no proof. */
bool hr_allocator_prove(const char *library, const hr_process *process, const hr_mailbox *proof,
                        GError **error);

/* Fails unless `provider`, which serves `function` and is NULL if unknown, is `library`. */
bool hr_allocator_verify(const char *library, const char *function, const char *provider,
                         GError **error);

#endif
