/* The state that all collectors share, and what each of them provides. */
#ifndef HR_HEAP_HEAP_H
#define HR_HEAP_HEAP_H

#include "heap/mutator.h"
#include "heaprig/object.h"
#include "heaprig/runtime.h"

/* What a thread takes at a time, to allocate or to copy into. */
#define HR_BUFFER_BYTES (32 * HR_KIB)

typedef struct {
    /* The address space that it needs for hr_heap.limit. */
    size_t (*reservation)(void);
    void (*start)(void);
    void (*stop)(void); /* may be NULL */
    /* Returns `least` bytes or more, or an empty region when it is time to collect. With `forced`,
     * only when there is no room. Threads call it concurrently. */
    hr_region (*take)(hr_mutator *self, size_t least, bool forced);
    /* The world is stopped, and no thread has a buffer. Returns the kind that it did, which is at
     * least the kind that was asked for. NULL if it never collects. */
    hr_collection (*collect)(hr_mutator *self, hr_collection kind);
    void (*requested)(void); /* the program asked for the collection just done; may be NULL */
    size_t (*used)(void);
    uint64_t (*tenured)(void); /* the bytes ever put in the old space; NULL if there is none */
    /* For the verifier: whether the region lies in memory that has been taken and not freed. */
    bool (*holds)(hr_region object);
} hr_collector;

/* Set at the start, or while the world is stopped. */
typedef struct {
    const hr_collector *collector; /* NULL unless the runtime is running */
    hr_options options;
    hr_ergonomics ergonomics;
    size_t limit;
    size_t copy_reserve; /* address space for the part-used copy buffers of all threads */
    hr_stack orphan_log; /* of threads that have detached; under the world lock */
    _Atomic size_t live;
    _Atomic uint64_t collections;
    _Atomic uint64_t old_collections;
    _Atomic uint64_t compactions;
} hr_heap_state;

extern hr_heap_state hr_heap;

HR_INLINE void hr_heap_found_live(size_t bytes) {
    hr_heap.live = bytes;
    hr_heap.old_collections++;
}

/* Gives up what is left of the thread's allocation buffer. */
void hr_buffer_retire(hr_mutator *mutator);

/* A log of this length is a pause's worth of work. */
enum { HR_LOG_LIMIT = 1 << 12 };

/* A stack keeps the room that a deep graph of the live size would need again. */
enum { HR_LIVE_BYTES_PER_SPARE_ITEM = 16 };

/* Defines the array types, and forgets every type. */
void hr_types_start(void);
void hr_types_stop(void);
uint32_t hr_type_count(void);

#endif
