/* What the runtime tells a program that measures it. */
#ifndef HEAPRIG_EVENTS_H
#define HEAPRIG_EVENTS_H

#include "heaprig/thread.h"

typedef enum {
    HR_PAUSE_COLLECTION,
    HR_PAUSE_OPERATION,      /* any other stop */
    HR_PAUSE_DIRECT_BACKOFF, /* waiting for room under the direct limit */
} hr_pause_kind;

typedef struct {
    hr_pause_kind kind;
    uint64_t requested_ns;
    uint64_t stopped_ns; /* less requested_ns, the time to safepoint */
    uint64_t resumed_ns;
    uint32_t threads_awaited; /* the other threads that were running, and had to reach a poll */
    const char *last_thread;  /* the name of the last to arrive, or NULL if none was awaited */
} hr_stop_event;

/* Any callback may be NULL. None may touch the heap, call the runtime or block. */
typedef struct {
    /* The runtime kept `thread` from its work. Called on that thread, which may be in the poll's
     * signal handler. A thread's pauses come in the order of their ends, and may overlap: a
     * back-off contains a collection. A stop does not pause a thread that stays native. */
    void (*pause)(void *data, hr_thread *thread, hr_pause_kind kind, uint64_t start_ns,
                  uint64_t end_ns);
    /* A stop has ended. Called on the thread that asked for it, one call at a time. */
    void (*stop)(void *data, const hr_stop_event *event);
    /* A stop has waited slow_stop_ns for this thread. By default that goes to standard error. */
    void (*slow_stop)(void *data, const char *thread_name, uint64_t waited_ns);
    void *data;
} hr_event_callbacks;

/* CLOCK_MONOTONIC, the clock of every event. */
uint64_t hr_now_ns(void);

/* Reports a pause of the calling thread that lasted from `start_ns` until now. */
void hr_record_pause(hr_thread *thread, hr_pause_kind kind, uint64_t start_ns);

#endif
