/* Reference width, write barrier and poll, as compile-time constants.
 *
 * Code that is compiled in the ordinary way reads the three from `hr_active` and works under every
 * setting. Code that heaprig_add_variants() compiles is built once for each combination, with
 * HR_VARIANT set, and carries no such test:
 *
 *     static hr_status run(hr_thread *thread) { ... }        // everything else is static
 *     HR_VARIANT_DEFINE(struct workload, ring) = {run};
 *
 *     #if HR_VARIANT == 0                                     // or in any other file
 *     HR_VARIANT_DECLARE(struct workload, ring);
 *     ... HR_VARIANT_CHOOSE(ring)->run(thread) ...            // once the runtime has started
 *     #endif
 */
#ifndef HEAPRIG_VARIANT_H
#define HEAPRIG_VARIANT_H

#include "heaprig/status.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    HR_POLL_THREAD_PAGE, /* load through a per-thread pointer, which a stop aims at a guard page */
    HR_POLL_GLOBAL_PAGE, /* load from one page, which a stop protects */
    HR_POLL_FLAG,        /* test the thread's state and branch */
    HR_POLL_COUNT
} hr_poll_kind;

/* What the inline paths need to know about the running runtime. Read only. */
typedef struct {
    uintptr_t young_start;       /* the nursery lies above every other object */
    uint32_t young_start_narrow; /* the same, as a compressed reference */
    uint32_t array_length_offset;
    uint32_t ref_array_base;
    uint32_t alignment;
    uintptr_t log_floor;     /* the barrier looks at a stored reference from this address up */
    uintptr_t new_log_floor; /* the same, in an object that has just been allocated */
    hr_poll_kind poll;
    bool wide_refs;
    bool barrier;
} hr_active_settings;

extern hr_active_settings hr_active;

#ifdef HR_VARIANT
#define HR_WIDE_REFS ((HR_VARIANT & 1) != 0)
#define HR_BARRIER ((HR_VARIANT & 2) == 0)
#define HR_POLL ((hr_poll_kind)(HR_VARIANT >> 2))
#else
#define HR_WIDE_REFS (hr_active.wide_refs)
#define HR_BARRIER (hr_active.barrier)
#define HR_POLL (hr_active.poll)
#endif

/* The HR_VARIANT that fits the running runtime. */
HR_INLINE unsigned hr_variant_active(void) {
    return (hr_active.wide_refs ? 1U : 0U) | (hr_active.barrier ? 0U : 2U) |
           (unsigned)hr_active.poll << 2;
}

#define HR_VARIANT_PASTE(name, variant) name##_variant_##variant
#define HR_VARIANT_NAME(name, variant) HR_VARIANT_PASTE(name, variant)
#define HR_VARIANT_EACH(apply, name)                                                               \
    apply(name, 0), apply(name, 1), apply(name, 2), apply(name, 3), apply(name, 4),                \
        apply(name, 5), apply(name, 6), apply(name, 7), apply(name, 8), apply(name, 9),            \
        apply(name, 10), apply(name, 11)
#define HR_VARIANT_ADDRESS(name, variant) &HR_VARIANT_PASTE(name, variant)

#define HR_VARIANT_DEFINE(type, name) const type HR_VARIANT_NAME(name, HR_VARIANT)
#define HR_VARIANT_DECLARE(type, name)                                                             \
    extern const type HR_VARIANT_EACH(HR_VARIANT_PASTE, name);                                     \
    static const type *const name##_variants[] = {HR_VARIANT_EACH(HR_VARIANT_ADDRESS, name)}
#define HR_VARIANT_CHOOSE(name) (name##_variants[hr_variant_active()])

#endif
