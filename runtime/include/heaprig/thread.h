/* Attached threads, references and the roots that keep objects alive.
 *
 * A reference (hr_ref) is an address, and is good only until the thread's next safepoint: a poll,
 * native state, or any function that says "may collect". To keep an object across one, hold it in
 * a handle, which the collector updates. */
#ifndef HEAPRIG_THREAD_H
#define HEAPRIG_THREAD_H

#include "heaprig/variant.h"

#include <stdatomic.h>
#include <stddef.h>

typedef struct {
    char *address;
} hr_ref;

typedef struct {
    hr_ref *slot;
} hr_handle;

#define HR_NULL ((hr_ref){NULL})

HR_INLINE bool hr_is_null(hr_ref ref) {
    return ref.address == NULL;
}

HR_INLINE bool hr_same(hr_ref a, hr_ref b) {
    return a.address == b.address;
}

/* The parts of the runtime that keep state for each thread. */
typedef enum { HR_PART_POOL, HR_PART_DIRECT, HR_PART_SLICE, HR_PART_COUNT } hr_part_id;

/* The fields serve the inline paths. Only the thread that attached may pass it to a function. */
typedef struct hr_thread {
    char *cursor; /* the allocation buffer */
    char *limit;
    hr_ref *handles_top;
    void *parts[HR_PART_COUNT];
    void *user; /* the program's own, for its event callbacks */
    _Atomic(const char *) poll_address;
    _Atomic uint32_t state;
} hr_thread;

/* Attaches the calling thread, in running state. From here on it must poll, allocate or be native,
 * or it holds up every stop. Waits for a stop that is in progress. */
HR_MUST_CHECK hr_status hr_thread_attach(const char *name, hr_thread **out);

/* Drops the thread's handles. A thread that exits while attached is detached then. */
void hr_thread_detach(hr_thread *thread);

/* The calling thread, or NULL if it is not attached. */
hr_thread *hr_thread_current(void);

/* The heap bytes that the thread has allocated since it attached. */
uint64_t hr_thread_allocated(const hr_thread *thread);

/* In native state a thread may block, and stops go ahead without it. It must not touch the heap or
 * its handles. The state does not nest. Leaving waits for a stop in progress: may collect. */
void hr_native_enter(hr_thread *thread);
void hr_native_leave(hr_thread *thread);

/* Handles live on the thread's shadow stack. To push more than this many aborts. Under ulimit -v
 * the stack takes at most a 48th of the address space that is left when the thread attaches. */
enum { HR_MAX_HANDLES = 4000000 };

HR_INLINE hr_handle hr_push(hr_thread *thread, hr_ref ref) {
    hr_handle handle = {thread->handles_top++};
    *handle.slot = ref;
    return handle;
}

/* Drops `handle` and every handle that was pushed after it, and returns what it held. */
HR_INLINE hr_ref hr_pop(hr_thread *thread, hr_handle handle) {
    thread->handles_top = handle.slot;
    return *handle.slot;
}

HR_INLINE hr_ref hr_get(hr_handle handle) {
    return *handle.slot;
}

HR_INLINE void hr_set(hr_handle handle, hr_ref ref) {
    *handle.slot = ref;
}

/* A scope drops all the handles that were pushed while it was open. */
typedef struct {
    hr_ref *top;
} hr_scope;

HR_INLINE hr_scope hr_scope_open(const hr_thread *thread) {
    return (hr_scope){thread->handles_top};
}

HR_INLINE void hr_scope_close(hr_thread *thread, hr_scope scope) {
    thread->handles_top = scope.top;
}

/* A handle that belongs to no thread and lasts until it is destroyed. Any running thread may use
 * it; like a plain variable, it needs a lock if one writes while another reads. */
HR_MUST_CHECK hr_status hr_global_create(hr_ref ref, hr_handle *out);
void hr_global_destroy(hr_handle handle);

/* Keeps the object alive up to this point, as Reference.reachabilityFence does. A handle is a root
 * until it is popped or overwritten, so this only states the need, and bars the compiler from
 * moving an access to the object's native memory past it. */
HR_INLINE void hr_reachability_fence(hr_handle handle) {
    __asm__ volatile("" : : "r"(handle.slot) : "memory");
}

#endif
