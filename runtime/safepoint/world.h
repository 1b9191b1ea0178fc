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

#include "base/wait.h"
#include "heaprig/runtime.h"

#include <signal.h>

enum {
    HR_STATE_NATIVE = 1,
    HR_STATE_PARKED = 2,
    HR_STATE_STOP = 4,
    HR_STATE_STRESS = 8, /* always set in stress mode, so that every flag poll is taken */
};

enum { HR_MAX_FRAMES = 32 };

/* An attached thread, as the world sees it. */
typedef struct hr_member {
    hr_thread thread;
    struct hr_member *next; /* under the world lock */
    hr_ref *handles;        /* the bottom of the shadow stack */
    hr_ref *handles_end;    /* where its guard begins */
    char name[32];
    pid_t system_id;
    stack_t earlier_signal_stack;
    bool blocked_faults; /* before it attached */
    int frame_count;
    void *frames[HR_MAX_FRAMES];
} hr_member;

HR_INLINE hr_member *hr_member_of(hr_thread *thread) {
    return (hr_member *)thread;
}

typedef struct {
    const hr_options *options;
    uint32_t cpus; /* how many threads can really run at once */
    bool under_quota;
    void (*stress)(hr_thread *thread); /* if set, called at every poll and return from native */
} hr_world_settings;

hr_status hr_world_start(hr_world_settings wanted);
uint32_t hr_world_cpus(void);
size_t hr_world_thread_count(void);
void hr_world_end(void);

/* The world lock guards the list of threads, and is held throughout a stop. In each function
 * `self` is the caller, or NULL if it is not attached. Waits in native state. */
void hr_world_lock(hr_member *self);
void hr_world_unlock(void);

/* Takes the lock only if no stop can have come since the call. Otherwise waits for the other
 * holder, helping with its collection, and returns false. */
bool hr_world_try_lock(hr_member *self);

/* These need the lock. */
hr_member *hr_world_threads(void);
void hr_world_add(hr_member *member);
void hr_world_remove(hr_member *member);

/* Needs the lock. With `capture_stacks`, each thread fills its `frames` as it parks. */
void hr_world_stop(hr_member *self, hr_pause_kind kind, bool capture_stacks);

/* Also releases the lock, and reports the stop and the caller's pause. */
void hr_world_resume(hr_member *self);

/* Needs the lock, and releases it. Stops, runs `operation` and resumes; the last thread to stop
 * does the last two if it can. */
void hr_world_operate(hr_member *self, void (*operation)(void *data), void *data);

/* Parks the caller if a stop is waiting for it. */
void hr_world_yield(hr_member *self);

/* During a stop: how many threads it took from their work, the requester too, and how long one may
 * wait busily. */
uint32_t hr_world_running_threads(void);
uint64_t hr_world_spin_ns(void);

/* What parked threads wait on. It changes for the resume, and for a shared task. */
extern hr_beacon hr_world_news;

/* Whether a fault at `address` can be a poll's. */
bool hr_world_is_poll_address(const void *address);

#endif
