/* The policy of `generational`: when to pause, for how long, and how large the heap may grow.
 * Threads ask concurrently; the answers change only while the world is stopped. */
#ifndef HR_GC_PACER_H
#define HR_GC_PACER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `budget` is the most that the old space may hold. */
void hr_pacer_start(size_t budget);

/* ---- Asked by allocating threads ---- */

/* How much of each nursery stripe to use between collections. */
size_t hr_pacer_stripe_bytes(void);

/* Whether the threads have run long enough since the latest pause for another. */
bool hr_pacer_rested(void);

/* Whether the old space wants a pause before `bytes` more are taken from it. */
bool hr_pacer_old_work_is_due(size_t bytes);

/* Whether new objects should skip the nursery, because most of them are surviving it. */
bool hr_pacer_pretenures(void);

/* ---- Told, and asked, during a pause ---- */

void hr_pacer_evacuated(size_t nursery_bytes, size_t survived_bytes, uint64_t took_ns);

/* A program that asks for collections expects the next one to find its new garbage. */
void hr_pacer_stop_pretenuring(void);

typedef enum { HR_NO_MARKING, HR_MINOR_MARKING, HR_WHOLE_MARKING } hr_marking_need;

hr_marking_need hr_pacer_marking_need(void);
void hr_pacer_marking_began(void);
void hr_pacer_marking_ended(void);

typedef struct {
    uint64_t deadline_ns;
    size_t least_bytes;
} hr_slice_plan;

hr_slice_plan hr_pacer_plan_slice(uint64_t pause_start_ns);

/* The sweep, or a compaction, has shown how much survived. Returns how much of the old space to
 * keep committed; `shrink` leaves no margin for a live size that swings. */
size_t hr_pacer_swept(bool shrink);
size_t hr_pacer_compacted(void);

/* `tidying` says that sweeping or returning memory is unfinished. */
void hr_pacer_pause_ended(bool tidying);

#endif
