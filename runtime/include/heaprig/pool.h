/* Reference-counted buffers outside the heap, with Netty's size classes and rules for counting.
 *
 *     hr_buffer buffer;
 *     HR_TRY(hr_pool_allocate(thread, 8192, &buffer));
 *     HR_TRY(hr_buffer_set_byte(buffer, 0, 1));
 *     HR_TRY(hr_buffer_release(thread, buffer, NULL));
 *
 * Any thread may use, retain or release any buffer, also after the allocating thread has exited.
 * `thread` is the caller, which is running. To retain or release in native state, or on a thread
 * that is not attached, pass NULL. No function collects unless it says so.
 *
 * Once a buffer's count has reached zero, every use of it fails with HR_BAD_REFERENCE_COUNT, even
 * after its memory has gone to another buffer.
 *
 * Callers leave out each `site` parameter: macros pass their file and line, for leak reports.
 * For current and peak bytes see native_memory.h. */
#ifndef HEAPRIG_POOL_H
#define HEAPRIG_POOL_H

#include "heaprig/internal/pool_cell.h"
#include "heaprig/native_memory.h"

/* A value that names a buffer. Copying it does not change the count. Read only `length`. */
typedef struct {
    hr_buffer_cell *cell;
    uint32_t generation;
    uint32_t offset;
    uint32_t length;
    uint16_t bin;
    uint16_t is_view;
} hr_buffer;

typedef const char *hr_site;

enum { HR_MAX_REFERENCE_COUNT = (1 << 30) - 1, HR_MAX_BUFFER_BYTES = INT32_MAX };

/* ---- Allocating ---- */

/* Returns a buffer with a count of 1, not zeroed. May collect: at the direct limit it trims the
 * pool, then backs off as hr_direct_allocate does, and fails with HR_OUT_OF_DIRECT_MEMORY. */
HR_MUST_CHECK HR_INLINE hr_status hr_pool_allocate(hr_thread *thread, size_t length, hr_buffer *out,
                                                   hr_site site);

/* The same, with memory that comes from malloc and goes back to it on the last release. */
HR_MUST_CHECK HR_INLINE hr_status hr_unpooled_allocate(hr_thread *thread, size_t length,
                                                       hr_buffer *out, hr_site site);

typedef enum { HR_SIZE_SMALL, HR_SIZE_NORMAL, HR_SIZE_HUGE } hr_size_kind;

typedef struct {
    uint32_t index; /* below 68, or 68 for memory that is not pooled */
    size_t reserved_bytes;
    hr_size_kind kind;
} hr_size_class;

/* The class that serves a request, and that of the memory behind a buffer (not a composite). */
hr_size_class hr_pool_size_class(size_t length);
HR_MUST_CHECK hr_status hr_buffer_size_class(hr_buffer buffer, hr_size_class *out);

/* Stops the threads, empties their caches, and returns every free page to the system. `thread` is
 * NULL if the caller is not attached. May collect. */
void hr_pool_trim(hr_thread *thread);

/* ---- Counting ---- */

/* 0 once the buffer has been freed. */
HR_INLINE uint32_t hr_buffer_count(hr_buffer buffer);

/* `freed`, which may be NULL, tells whether the count reached zero. */
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_retain(hr_thread *thread, hr_buffer buffer,
                                                   hr_site site);
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_release(hr_thread *thread, hr_buffer buffer,
                                                    bool *freed, hr_site site);

/* An amount below 1 is HR_BAD_ARGUMENT. One that would take the count below zero or above
 * HR_MAX_REFERENCE_COUNT is HR_BAD_REFERENCE_COUNT, and changes nothing. */
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_retain_by(hr_thread *thread, hr_buffer buffer,
                                                      int64_t amount, hr_site site);
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_release_by(hr_thread *thread, hr_buffer buffer,
                                                       int64_t amount, bool *freed, hr_site site);

/* ---- Bytes. The caller holds a reference for as long as it uses them. ---- */

HR_MUST_CHECK HR_INLINE hr_status hr_buffer_get_byte(hr_buffer buffer, size_t index, uint8_t *out,
                                                     hr_site site);
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_set_byte(hr_buffer buffer, size_t index, uint8_t value,
                                                     hr_site site);
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_get_bytes(hr_buffer buffer, size_t index, void *target,
                                                      size_t length, hr_site site);
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_set_bytes(hr_buffer buffer, size_t index,
                                                      const void *source, size_t length,
                                                      hr_site site);

/* The first of its `length` bytes, for I/O or a Slice. Fails with HR_BAD_ARGUMENT if they lie in
 * several parts of a composite. */
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_address(hr_buffer buffer, char **out, hr_site site);

/* ---- Buffers from buffers ---- */

/* A view of the same bytes, which shares the buffer's count. */
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_slice(hr_buffer buffer, size_t offset, size_t length,
                                                  hr_buffer *out, hr_site site);
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_duplicate(hr_buffer buffer, hr_buffer *out,
                                                      hr_site site);

/* A view that retains the buffer once, and has to be released. As in Netty, it has a count of its
 * own if `buffer` came from hr_pool_allocate or itself stems from such a view. For any other
 * buffer (a plain view, a composite, an unpooled one) it shares the count. */
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_retained_slice(hr_thread *thread, hr_buffer buffer,
                                                           size_t offset, size_t length,
                                                           hr_buffer *out, hr_site site);
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_retained_duplicate(hr_thread *thread, hr_buffer buffer,
                                                               hr_buffer *out, hr_site site);

/* A new buffer with the same bytes. May collect. */
HR_MUST_CHECK hr_status hr_buffer_copy(hr_thread *thread, hr_buffer buffer, hr_buffer *out,
                                       hr_site site);

/* The parts end to end, without a copy. It takes over one reference to each, unless it fails, and
 * releases them when its own count reaches zero. */
HR_MUST_CHECK hr_status hr_buffer_composite(hr_thread *thread, const hr_buffer *parts, size_t count,
                                            hr_buffer *out, hr_site site);

/* ---- Buffers on the heap, and leaks ---- */

/* A box is a heap object that holds a buffer, as a ByteBuf does, so that other objects can refer
 * to it. It does not change the count. Boxing may collect. */
HR_MUST_CHECK HR_INLINE hr_status hr_buffer_box(hr_thread *thread, hr_buffer buffer, hr_ref *out);
HR_INLINE hr_buffer hr_buffer_unbox(hr_ref box);

/* A tracked buffer that has not been released is reported once: when the collector has found all
 * its boxes dead, or else when the runtime stops. Its memory is not reused. */
typedef enum {
    HR_LEAK_DISABLED,
    HR_LEAK_SIMPLE,   /* tracks a random sample, and reports where each was allocated */
    HR_LEAK_ADVANCED, /* also where each was last used */
    HR_LEAK_PARANOID, /* as advanced, for every buffer */
    HR_LEAK_LEVEL_COUNT
} hr_leak_level;

/* "disabled", "simple", "advanced", "paranoid". */
const char *hr_leak_level_name(hr_leak_level level);

enum { HR_LEAK_RECORDS = 4 };

typedef struct {
    const char *action; /* "retain", "set", ... or the hint of hr_buffer_touch */
    hr_site site;       /* "file.c:12" */
} hr_leak_record;

typedef struct {
    hr_site allocated;
    size_t record_count;
    hr_leak_record records[HR_LEAK_RECORDS]; /* the latest first */
    uint64_t records_dropped;
} hr_leak;

typedef struct {
    hr_leak_level level;        /* HR_LEAK_SIMPLE at the start */
    uint32_t sampling_interval; /* one buffer in so many, on average: 128 */
    /* Runs where Cleaners do. If NULL, each distinct leak is printed once to standard error. */
    void (*report)(void *data, const hr_leak *leak);
    void *data;
} hr_leak_options;

/* Read the options, change some, and set them: after hr_runtime_start, and while no other thread
 * uses the pool. An unknown level or an interval of 0 is HR_BAD_ARGUMENT. */
hr_leak_options hr_leak_read_options(void);
HR_MUST_CHECK hr_status hr_leak_configure(hr_leak_options options);

/* Records a use, such as a hand-over. `hint` must last as long as the runtime. */
HR_INLINE void hr_buffer_touch(hr_buffer buffer, const char *hint, hr_site site);

#include "heaprig/internal/pool_inline.h"

#endif
