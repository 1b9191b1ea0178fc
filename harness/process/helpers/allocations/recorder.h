/* Enters the calls of one thread in the ledger. An entry point calls hr_enter, hr_forget for a
 * block that goes, then the allocator between two readings of the clock, and hr_leave. */
#ifndef HR_PROCESS_HELPERS_RECORDER_H
#define HR_PROCESS_HELPERS_RECORDER_H

#include "ledger.h"

#pragma GCC visibility push(hidden)

typedef struct {
    bool
        is_inside; /* a call: what the allocator or the meter then allocates is not the program's */
    bool has_nested; /* such a call has come */
    bool is_fenced;  /* the readings of this call must be */
    /* An operator new that may lead to malloc leaves its own call here. */
    struct {
        const void *caller;
        size_t bytes, most_padding;
    } operator_new;
} hr_caller;

extern _Thread_local hr_caller hr_this_caller __attribute__((tls_model("initial-exec")));

/* Sets `is_inside`. Returns false, and does nothing, if the call is not to be recorded. */
bool hr_enter(void);

/* Must come before the block is freed, as another thread may then get its address. Returns its
 * size, or -1 if it is not known. */
int64_t hr_forget(const void *block);

/* Unless there is no other. The size is then on its way from memory while the block is freed. */
bool hr_may_forget_later(const void *block);

/* Undoes hr_forget. */
void hr_recall(const void *block, size_t bytes);

/* `block` is NULL if the call allocated nothing. `caller` is the entry point's return address. */
void hr_leave(uint64_t start_ticks, uint64_t end_ticks, const void *block, size_t bytes,
              const void *caller);

#pragma GCC visibility pop

#endif
