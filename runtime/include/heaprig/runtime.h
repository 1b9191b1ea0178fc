/* Starting and stopping the runtime, and the heap as a whole. A process has one at a time. */
#ifndef HEAPRIG_RUNTIME_H
#define HEAPRIG_RUNTIME_H

#include "heaprig/collectors.h"
#include "heaprig/ergonomics.h"
#include "heaprig/events.h"
#include "heaprig/type.h"

#include <stdio.h>

/* All zeroes gives the defaults. */
typedef struct {
    hr_collector_kind collector;
    hr_layout_rules layout;
    hr_poll_kind poll;
    hr_ergonomics_options ergonomics; /* the heap's limit, the direct limit, the processor count */
    size_t min_heap;                  /* used before the heap's growth follows the live data */
    bool pretouch;                    /* fault min_heap in at the start */
    bool disable_explicit_gc;         /* as -XX:+DisableExplicitGC */
    uint64_t pause_target_ns; /* what `generational` aims for; 0.15 ms, or more if crowded */
    uint64_t slow_stop_ns;    /* when to name a late thread; by default 1 s */
    hr_event_callbacks events;
    /* For tests. `stress` collects at every Nth allocation, poll and return from native state, and
     * protects or poisons the memory that objects leave. `verify` checks the heap around every
     * collection, and aborts with a message if it is broken. */
    uint32_t stress;
    bool verify;
} hr_options;

/* `options` may be NULL. Puts a SIGSEGV handler in front of the program's. Attaches no thread. */
HR_MUST_CHECK hr_status hr_runtime_start(const hr_options *options);

/* Every thread must have detached. Runs the remaining Cleaners and returns all memory. */
void hr_runtime_stop(void);

/* The options as given, and the processors and limits that are in force. */
const hr_options *hr_runtime_options(void);
const hr_ergonomics *hr_runtime_ergonomics(void);

typedef enum {
    HR_COLLECT_YOUNG,    /* the cheapest collection that the collector has */
    HR_COLLECT_FULL,     /* finds every dead object, and returns spare memory to the system */
    HR_COLLECT_EXPLICIT, /* System.gc(): full, unless disable_explicit_gc is set */
    HR_COLLECT_COMPACT,  /* full, and leaves no gap between objects */
} hr_collection;

/* Returns once the collection is over. Cleaners may still be pending; see hr_cleaner_drain. */
void hr_collect(hr_thread *thread, hr_collection kind);

typedef struct {
    size_t limit;
    size_t committed; /* what the heap has put to use and not returned to the system */
    size_t committed_peak;
    size_t used;      /* by objects, live or dead, and by the threads' allocation buffers */
    size_t live;      /* found by the latest old collection; unknown while old_collections is 0 */
    uint64_t tenured; /* bytes ever put in the old space, if the collector has one */
    uint64_t collections;     /* stops that collected, of every kind */
    uint64_t old_collections; /* completed traces of the whole heap */
    uint64_t compactions;
} hr_heap_stats;

/* Any thread may call this at any time, attached or not. It takes no lock and stops nobody. */
hr_heap_stats hr_heap_read_stats(void);

typedef struct {
    const hr_type *type;
    uint64_t instances;
    uint64_t bytes;
} hr_histogram_row;

/* The reachable objects by type, most bytes first, as `jmap -histo:live` lists them. Native memory
 * behind an object does not show. The caller frees `*rows`. `thread` is NULL if the caller is not
 * attached. May collect. */
HR_MUST_CHECK hr_status hr_heap_histogram(hr_thread *thread, hr_histogram_row **rows,
                                          size_t *count);

/* For tests: makes the thread's Nth heap allocation from now fail with HR_OUT_OF_MEMORY. */
void hr_fail_allocation(hr_thread *thread, uint32_t nth);

#endif
