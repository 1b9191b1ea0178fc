/* Getting and giving up a buffer under each strategy, so that a workload is written once. With a
 * constant `kind` each function is only that strategy's code. Running out ends the sample. */
#ifndef SUITES_BUFFERS_STRATEGIES_H
#define SUITES_BUFFERS_STRATEGIES_H

#include <errno.h>
#include <heaprig/bench_runtime.h>
#include <heaprig/direct.h>
#include <heaprig/pool.h>
#include <heaprig/safepoint.h>
#include <heaprig/unsafe.h>
#include <string.h>

typedef hr_buffer_kind buffer_kind;

/* Benchmarks are built once, since the layout and the poll are not what they are about. */
#define RUNTIME_BUFFERS(strategy_list)                                                             \
    HR_ON_RUNTIME, .strategies = (strategy_list), .ignored_axes = "layout poll"

#ifdef HR_STRATEGY_HEADER
#define BUFFERS_HOST .host = (&strategy_host), .ignored_axes = "layout poll"
#define WITH_CONSTANT_KIND(kind, function, ...) function(kind, __VA_ARGS__)

HR_INLINE buffer_kind kind_of(const hr_bench *bench) {
    (void)bench;
    return HR_BLOCK;
}
#else
#include "descriptors/strategies.h"

/* For a benchmark that takes its buffers from malloc while it runs on our runtime. */
#define HR_STRATEGY_HEADER "mallocs.h"
#define BUFFERS_HOST RUNTIME_BUFFERS(HR_BUFFER_STRATEGIES)

/* Calls `function(kind, ...)`, which is inlined once for each of the runtime's kinds. */
#define WITH_CONSTANT_KIND(kind, function, ...)                                                    \
    ((kind) == HR_POOLED             ? function(HR_POOLED, __VA_ARGS__)                            \
     : (kind) == HR_UNPOOLED         ? function(HR_UNPOOLED, __VA_ARGS__)                          \
     : (kind) == HR_HEAP_ARRAY       ? function(HR_HEAP_ARRAY, __VA_ARGS__)                        \
     : (kind) == HR_DIRECT_COLLECTED ? function(HR_DIRECT_COLLECTED, __VA_ARGS__)                  \
                                     : function(HR_DIRECT_EXPLICIT, __VA_ARGS__))

static inline buffer_kind kind_of(const hr_bench *bench) {
    hr_strategy strategy = hr_strategy_named(bench->strategy);
    return strategy.libraries ? HR_BLOCK : strategy.buffers;
}
#endif

#include "strategies/blocks.h"

#define BUFFER_SIZE_AXIS(default_bytes, most_bytes)                                                \
    {                                                                                              \
        .name = "size", .description = "Bytes in a buffer", .type = HR_BENCH_BYTES,                \
        .default_value = (default_bytes), .minimum = 1, .maximum = (most_bytes)                    \
    }

HR_INLINE bool is_counted(buffer_kind kind) {
    return kind == HR_POOLED || kind == HR_UNPOOLED;
}

HR_INLINE bool is_object(buffer_kind kind) {
    return !is_counted(kind) && kind != HR_BLOCK;
}

/* Only the member of its kind is set. */
typedef struct {
    hr_buffer counted;
    hr_handle owner; /* pushed by get_buffer, and popped by give_up_buffer */
    char *block;
    size_t block_bytes;
} any_buffer;

/* May collect. */
HR_INLINE any_buffer get_buffer(buffer_kind kind, hr_thread *thread, size_t size) {
    any_buffer buffer = {0};
    if (kind == HR_POOLED) {
        hr_bench_check(hr_pool_allocate(thread, size, &buffer.counted));
    } else if (kind == HR_UNPOOLED) {
        hr_buffer made; /* only this, and not `buffer`, has to be in memory */
        hr_bench_check(hr_unpooled_allocate(thread, size, &made));
        buffer.counted = made;
    } else if (kind == HR_HEAP_ARRAY) {
        hr_ref array;
        hr_bench_check(hr_allocate_array(thread, HR_BYTE, size, &array));
        buffer.owner = hr_push(thread, array);
    } else if (kind != HR_BLOCK) {
        buffer.owner = hr_push(thread, HR_NULL);
        hr_bench_check(hr_direct_allocate(thread, (int64_t)size, buffer.owner));
    } else {
        buffer.block_bytes = size;
        if (HR_UNLIKELY(!(buffer.block = allocate_block(size)))) {
            hr_bench_out_of_memory("the allocator has no room for %zu bytes", size);
        }
    }
    return buffer;
}

/* For HR_HEAP_ARRAY, good only until the next safepoint. */
HR_INLINE char *buffer_bytes(buffer_kind kind, any_buffer buffer) {
    if (is_counted(kind)) {
        char *bytes;
        hr_bench_check(hr_buffer_address(buffer.counted, &bytes));
        return bytes;
    }
    if (kind == HR_HEAP_ARRAY) {
        return hr_unsafe_address(hr_get(buffer.owner), hr_unsafe_array_base_offset(HR_BYTE));
    }
    return kind == HR_BLOCK ? buffer.block : hr_direct_address(hr_get(buffer.owner));
}

/* With the checks that the kind has: bounds, and that the buffer has not been freed. */
HR_INLINE void put_byte(buffer_kind kind, any_buffer buffer, size_t index, uint8_t value) {
    if (is_counted(kind)) {
        hr_bench_check(hr_buffer_set_byte(buffer.counted, index, value));
        hr_bench_keep(0);
        return;
    }
    if (is_object(kind)) {
        hr_ref owner = hr_get(buffer.owner);
        hr_bench_check(hr_check_index(index, kind == HR_HEAP_ARRAY ? hr_array_length(owner)
                                                                   : hr_direct_capacity(owner)));
    }
    char *bytes = buffer_bytes(kind, buffer);
    bytes[index] = (char)value;
    hr_bench_keep(bytes);
}

/* Writes to each 4 KiB, so that the whole buffer counts in the footprint. May collect. */
HR_INLINE any_buffer get_touched_buffer(buffer_kind kind, hr_thread *thread, size_t size) {
    any_buffer buffer = get_buffer(kind, thread, size);
    for (size_t index = 0; index < size; index += 4096) {
        put_byte(kind, buffer, index, 1);
    }
    return buffer;
}

HR_INLINE void give_up_buffer(buffer_kind kind, hr_thread *thread, any_buffer buffer) {
    if (is_counted(kind)) {
        hr_bench_check(hr_buffer_release(thread, buffer.counted, NULL));
    } else if (kind == HR_BLOCK) {
        free_block(buffer.block, buffer.block_bytes);
    } else if (kind == HR_DIRECT_EXPLICIT) {
        hr_bench_check(hr_direct_clean(hr_pop(thread, buffer.owner)));
    } else {
        hr_pop(thread, buffer.owner);
    }
}

HR_INLINE void poll_if_attached(buffer_kind kind, hr_thread *thread) {
    if (kind != HR_BLOCK) {
        hr_poll(thread);
    }
}

/* Around a system call. They keep errno. */
static inline void enter_native_if_attached(hr_thread *thread) {
    if (thread) {
        hr_native_enter(thread);
    }
}

static inline void leave_native_if_attached(hr_thread *thread) {
    int error = errno;
    if (thread) {
        hr_native_leave(thread);
    }
    errno = error;
}

#endif
