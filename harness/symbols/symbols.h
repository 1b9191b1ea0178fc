/* Names the code at an address of an ELF file, from its symbols and debug information, or from a
 * separate debug file on this machine. An address is one of the file's own virtual addresses, as
 * `objdump` shows them. Texts are interned. */
#ifndef HR_SYMBOLS_SYMBOLS_H
#define HR_SYMBOLS_SYMBOLS_H

#include "model/profile.h"
#include "process/helpers/stacks.h"

/* Whether the file is a library that came with the system, or one of heaprig's own. */
bool hr_is_system_object(const char *path);

/* Appends the hr_frame of each function that is under way at the address: first the one that the
 * file has code for, and then those inlined into it. There is always at least one. Code without a
 * symbol is named for its file, as "[libfoo.so]". */
void hr_frames_at(const char *object, uint64_t address, GArray *frames);

/* Adds `value` to `profile` at one of the stacks that a preloaded library has captured. */
void hr_profile_add_captured(GArray *profile, const hr_metric *metric, const hr_stack_table *table,
                             const hr_stack *stack, double value);

#endif
