/* The direct limit, which direct buffers and the pool share, and what happens on reaching it. */
#ifndef HR_DIRECT_LIMIT_H
#define HR_DIRECT_LIMIT_H

#include "heaprig/thread.h"

void hr_limit_start(void);
size_t hr_limit_bytes(void);

/* True while another thread is making room for itself. */
bool hr_limit_is_closed(void);

extern _Atomic bool hr_limit_used_since_collection;

/* Follows the reuse of reserved memory for what may become garbage. */
static inline void hr_limit_note_use(void) {
    if (!atomic_load_explicit(&hr_limit_used_since_collection, memory_order_relaxed)) {
        atomic_store(&hr_limit_used_since_collection, true);
    }
}

/* The pool names a function that counts the free blocks in its pages. Nothing else can use those,
 * so beyond an eighth of the limit they are not held against what comes from malloc. */
void hr_limit_set_stranded(size_t (*count_bytes)(void));
bool hr_limit_is_overdrawn(void);
bool hr_limit_has_room(size_t bytes);

/* Both fail if the bytes do not fit, or the limit is closed. Pages get no such allowance. */
bool hr_limit_try_reserve(size_t bytes);
bool hr_limit_try_reserve_pages(size_t bytes);
void hr_limit_unreserve(size_t bytes);

/* Calls `attempt`. If it fails, makes room and calls it again: while it fails with
 * HR_OUT_OF_DIRECT_MEMORY, until the back-off runs out; the error then names `size`. May collect.
 */
typedef hr_status hr_limit_attempt(void *data);
HR_MUST_CHECK hr_status hr_limit_obtain(hr_thread *thread, size_t size, hr_limit_attempt *attempt,
                                        void *data);

/* Each part that keeps reserved memory for reuse names a function that gives it up. */
typedef void hr_limit_reclaimer(hr_thread *thread);
void hr_limit_set_reclaimer(hr_part_id part, hr_limit_reclaimer *reclaimer);

/* Under pacing, collects if direct memory has grown enough since the last time. */
void hr_limit_set_paced(bool on);
void hr_limit_pace(hr_thread *thread);

#endif
