/* Stopping and resuming the attached threads.
 *
 * A thread's state is one atomic word. The requester sets and clears STOP; the thread makes the
 * other changes. Whoever turns a plain STOP into something else counts as arrived.
 *
 *     running  --request-->  STOP  --poll-->  STOP|PARKED  --resume-->  running
 *      |   ^                  |                   ^
 *    enter leave            enter               leave
 *      v   |                  v                   |
 *     NATIVE  --request-->  STOP|NATIVE ----------+
 *             <--resume---
 *
 * Every change is acquire-release, so the collector sees what a thread wrote before it stopped,
 * and the thread sees what the collector wrote. */
#ifndef HR_SAFEPOINT_WORLD_H
#define HR_SAFEPOINT_WORLD_H

#include "heaprig/events.h"
#include "safepoint/mutator.h"
#include "safepoint/wait.h"

enum {
    HR_STATE_NATIVE = 1,
    HR_STATE_PARKED = 2,
    HR_STATE_STOP = 4,
    HR_STATE_STRESS = 8, /* always set in stress mode, so that every flag poll is taken */
};

/* `cpus` is how many threads can really run at once. */
hr_status hr_world_start(uint32_t cpus, bool under_quota);
void hr_world_end(void);

/* The world lock guards the list of threads, and is held throughout a stop. In each function
 * `self` is the caller, or NULL if it is not attached. Waits in native state. */
void hr_world_lock(hr_mutator *self);
void hr_world_unlock(void);

/* Takes the lock only if no stop can have come since the call. Otherwise waits for the other
 * holder, helping with its collection, and returns false. */
bool hr_world_try_lock(hr_mutator *self);

/* These need the lock. */
hr_mutator *hr_world_threads(void);
void hr_world_add(hr_mutator *mutator);
void hr_world_remove(hr_mutator *mutator);

/* Needs the lock. With `capture_stacks`, each thread fills its `frames` as it parks. */
void hr_world_stop(hr_mutator *self, hr_pause_kind kind, bool capture_stacks);

/* Also releases the lock, and reports the stop and the caller's pause. */
void hr_world_resume(hr_mutator *self);

/* Needs the lock, and releases it. Stops, runs `operation` and resumes; the last thread to stop
 * does the last two if it can. */
void hr_world_operate(hr_mutator *self, void (*operation)(void *data), void *data);

/* Parks the caller if a stop is waiting for it. */
void hr_world_yield(hr_mutator *self);

/* During a stop: how many threads it took from their work, the requester too, and how long one may
 * wait busily. */
uint32_t hr_world_running_threads(void);
uint64_t hr_world_spin_ns(void);

/* What parked threads wait on. It changes for the resume, and for a shared task. */
extern hr_beacon hr_world_news;

/* Whether a fault at `address` can be a poll's. */
bool hr_world_is_poll_address(const void *address);

#endif
