/* Direct buffers, as ByteBuffer.allocateDirect makes them: a small heap object that owns native
 * memory, which its Cleaner frees. The direct limit bounds the sum of their capacities and of the
 * pool's memory. For current and peak bytes see native_memory.h.
 *
 *     hr_handle buffer = hr_push(thread, HR_NULL);
 *     HR_TRY(hr_direct_allocate(thread, 4096, buffer));
 *     hr_direct_address(hr_get(buffer))[0] = 1;
 *     HR_TRY(hr_direct_clean(hr_get(buffer)));   // or drop it, and leave it to the collector
 */
#ifndef HEAPRIG_DIRECT_H
#define HEAPRIG_DIRECT_H

#include "heaprig/native_memory.h"
#include "heaprig/object.h"

#include <sys/types.h>

/* All zeroes is the JDK's policy, and is what a runtime starts with. */
typedef struct {
    bool paced;        /* growth of direct memory triggers collections, long before the limit */
    bool page_aligned; /* as -Dsun.nio.PageAlignDirectMemory=true */
} hr_direct_options;

/* Both apply to later allocations. Call them after hr_runtime_start, while no thread allocates.
 * The limit starts as hr_runtime_ergonomics()->direct_limit; here it may also be 0. */
void hr_direct_configure(hr_direct_options options);
void hr_direct_set_limit(size_t bytes);

/* Returns a zeroed buffer of `capacity` bytes, from 0 to INT32_MAX. May collect.
 * At the limit it does as the JDK does: waits for pending Cleaners, asks for an explicit
 * collection, and then sleeps 1, 2, ... 256 ms between tries. All that is one pause. It then fails
 * with HR_OUT_OF_DIRECT_MEMORY. No failure leaves memory reserved. */
HR_MUST_CHECK hr_status hr_direct_allocate(hr_thread *thread, int64_t capacity, hr_handle out);

/* A view of part, or all, of a buffer or view. It keeps the buffer alive. May collect. */
HR_MUST_CHECK hr_status hr_direct_slice(hr_thread *thread, hr_handle buffer, size_t offset,
                                        size_t length, hr_handle out);
HR_MUST_CHECK hr_status hr_direct_duplicate(hr_thread *thread, hr_handle buffer, hr_handle out);

/* Frees the memory now, as Unsafe.invokeCleaner does. A second call does nothing. Fails with
 * HR_BAD_ARGUMENT for a view. Does not collect. */
HR_MUST_CHECK hr_status hr_direct_clean(hr_ref buffer);

/* Whether the object, which may be null, is a direct buffer or a view of one. */
bool hr_is_direct(hr_ref object);

/* The memory does not move, but lasts only while the buffer is reachable and not cleaned: see
 * hr_reachability_fence. Once it is cleaned, it and its views have address NULL and capacity 0. */
HR_INLINE char *hr_direct_address(hr_ref buffer);
HR_INLINE size_t hr_direct_capacity(hr_ref buffer);

/* The direct BufferPoolMXBean. Exact while no other thread allocates or frees. */
typedef struct {
    size_t count;
    size_t used;     /* bytes, with what alignment adds */
    size_t capacity; /* bytes, as they were asked for */
    size_t limit;
} hr_direct_stats;

/* Any thread may call this, attached or not. It takes no lock. */
hr_direct_stats hr_direct_read_stats(void);

/* One read(2) or write(2) in native state, as a channel does it; `*result` and errno are that
 * call's. `buffer` is a direct buffer or a byte array. An array can move, so its bytes are copied
 * through a direct buffer that the thread keeps until it detaches. May collect. */
HR_MUST_CHECK hr_status hr_channel_read(hr_thread *thread, int descriptor, hr_handle buffer,
                                        size_t offset, size_t length, ssize_t *result);
HR_MUST_CHECK hr_status hr_channel_write(hr_thread *thread, int descriptor, hr_handle buffer,
                                         size_t offset, size_t length, ssize_t *result);

/* ---- Not for direct use ---- */

/* The fields of the object. A view has an owner, which is never a view, and its address is an
 * offset into that owner. */
typedef enum {
    HR_DIRECT_OWNER,
    HR_DIRECT_CAPACITY,
    HR_DIRECT_ADDRESS,
    HR_DIRECT_WATCH,
    HR_DIRECT_GENERATION,
    HR_DIRECT_FIELD_COUNT
} hr_direct_field;

extern uint32_t hr_direct_offsets[HR_DIRECT_FIELD_COUNT];

/* Atomic, because one thread may clean a buffer while another asks about it. */
HR_INLINE uint64_t hr_direct_load(hr_ref buffer, hr_direct_field field) {
    return __atomic_load_n((uint64_t *)(void *)(buffer.address + hr_direct_offsets[field]),
                           __ATOMIC_RELAXED);
}

HR_INLINE hr_ref hr_direct_owner(hr_ref buffer) {
    return hr_load_ref(buffer, hr_direct_offsets[HR_DIRECT_OWNER]);
}

HR_INLINE char *hr_direct_address(hr_ref buffer) {
    hr_ref owner = hr_direct_owner(buffer);
    uintptr_t address = hr_direct_load(buffer, HR_DIRECT_ADDRESS);
    if (hr_is_null(owner)) {
        return (char *)address;
    }
    char *start = (char *)(uintptr_t)hr_direct_load(owner, HR_DIRECT_ADDRESS);
    return start ? start + address : NULL;
}

HR_INLINE size_t hr_direct_capacity(hr_ref buffer) {
    return hr_direct_address(buffer) ? hr_direct_load(buffer, HR_DIRECT_CAPACITY) : 0;
}

#endif
