/* Airlift's Slice: checked access to a range of a heap array or of memory outside the heap.
 *
 * A Slice is an object on the heap, so it can be stored in other objects and shared between
 * threads. It holds a base (an array, or null), an offset from that base, and an owner that keeps
 * native memory alive. Each access adds base and offset anew, so the base is free to move.
 *
 * A function that takes a thread may collect, and polls between the chunks of a long range.
 * A function that takes none never collects. Indexes and lengths are in bytes; a range outside the
 * slice fails with HR_OUT_OF_BOUNDS, and a write to a read-only slice with HR_BAD_STATE. A failure
 * changes nothing. `out` receives a new slice, and may be the handle of an argument; making one
 * can fail with HR_OUT_OF_MEMORY.
 *
 *     hr_handle slice = hr_push(thread, HR_NULL);
 *     HR_TRY(hr_slice_allocate(thread, 1024, slice));
 *     HR_TRY(hr_slice_set_int(slice, 4, 42));
 *     HR_TRY(hr_slice_view(thread, slice, 4, 8, slice));
 *
 * See also span.h for hot loops, slice_io.h for sequential access and slice_utf8.h for text. */
#ifndef HEAPRIG_SLICE_H
#define HEAPRIG_SLICE_H

#include "heaprig/internal/short_bytes.h"
#include "heaprig/safepoint.h"
#include "heaprig/span.h"

/* A longer slice is refused with HR_BAD_ARGUMENT. */
enum { HR_MAX_SLICE_BYTES = INT32_MAX - 8 };

/* The object, for the inline paths. Its fields have these offsets in every layout, and are final.
 * The reference to the base follows them, and then that to the owner. */
typedef struct __attribute__((may_alias)) {
    uint64_t header[2];
    uint64_t offset;
    uint64_t retained_bytes;
    uint32_t length;
    bool read_only;
    bool compact;
} hr_slice_fields;

HR_INLINE const hr_slice_fields *hr_slice_fields_of(hr_handle slice) {
    return (const hr_slice_fields *)(void *)hr_get(slice).address;
}

/* ---- Making slices. One of length 0 is empty: it has no base and no owner, wherever it starts. */

HR_MUST_CHECK hr_status hr_slice_empty(hr_thread *thread, hr_handle out);

/* Zeroed bytes, in a new byte array or in a new direct buffer (see direct.h). */
HR_MUST_CHECK hr_status hr_slice_allocate(hr_thread *thread, size_t length, hr_handle out);
HR_MUST_CHECK hr_status hr_slice_allocate_direct(hr_thread *thread, size_t length, hr_handle out);

/* Shares `count` elements, from element `first`, of an array of any primitive. */
HR_MUST_CHECK hr_status hr_slice_wrap_array(hr_thread *thread, hr_handle array, size_t first,
                                            size_t count, hr_handle out);

/* Shares a range of a direct buffer, which becomes the owner. To clean the buffer explicitly
 * frees the memory under the slice. */
HR_MUST_CHECK hr_status hr_slice_wrap_direct(hr_thread *thread, hr_handle buffer, size_t index,
                                             size_t length, hr_handle out);

/* Shares native memory. `owner` is kept alive as long as the slice or any view of it; with
 * HR_NO_BASE for it, the caller sees to the memory's life. */
HR_MUST_CHECK hr_status hr_slice_wrap_memory(hr_thread *thread, void *address, size_t length,
                                             hr_handle owner, hr_handle out);

/* A read-only slice of a whole file, which a Cleaner unmaps after the last view has died.
 * Fails with HR_BAD_ARGUMENT if `path` is not a regular file that can be read. */
HR_MUST_CHECK hr_status hr_slice_map_file(hr_thread *thread, const char *path, hr_handle out);

/* Shares a range of a slice, and its owner. The whole range is the slice itself. */
HR_MUST_CHECK hr_status hr_slice_view(hr_thread *thread, hr_handle slice, size_t index,
                                      size_t length, hr_handle out);

/* Each copies into a new byte array: a range of a slice, memory outside the heap, a C string. */
HR_MUST_CHECK hr_status hr_slice_copy_of(hr_thread *thread, hr_handle slice, size_t index,
                                         size_t length, hr_handle out);
HR_MUST_CHECK hr_status hr_slice_from_bytes(hr_thread *thread, const void *bytes, size_t length,
                                            hr_handle out);
HR_MUST_CHECK hr_status hr_slice_from_string(hr_thread *thread, const char *text, hr_handle out);

/* The slice itself if it has `least` bytes, and otherwise a longer copy on the heap. The length
 * doubles up to 512 KiB and then grows by quarters. A handle that holds null gives `least`. */
HR_MUST_CHECK hr_status hr_slice_ensure_size(hr_thread *thread, hr_handle slice, size_t least,
                                             hr_handle out);

/* ---- Describing */

HR_INLINE size_t hr_slice_length(hr_handle slice) {
    return hr_slice_fields_of(slice)->length;
}

/* What the slice keeps alive, as Airlift counts it: the Slice object and the whole array without
 * its padding, or only the capacity of memory outside the heap. */
HR_INLINE size_t hr_slice_retained_size(hr_handle slice) {
    return hr_slice_fields_of(slice)->retained_bytes;
}

/* Whether it is empty or covers the whole of a heap array, so that a copy would retain no less. */
HR_INLINE bool hr_slice_is_compact(hr_handle slice) {
    return hr_slice_fields_of(slice)->compact;
}

/* The base and offset that unsafe.h takes. Outside the heap they are null and an address. */
HR_INLINE hr_ref hr_slice_base(hr_handle slice) {
    /* The field is final, and eight bytes are there at either width. Plain loads with no branch are
     * what the compiler can move out of a loop. */
    int64_t wide = hr_unsafe_get_long_at(hr_slice_fields_of(slice) + 1);
    int32_t narrow = hr_unsafe_get_int_at(hr_slice_fields_of(slice) + 1);
    return HR_WIDE_REFS ? (hr_ref){(char *)wide} : hr_ref_expand((uint32_t)narrow);
}

HR_INLINE size_t hr_slice_offset(hr_handle slice) {
    return hr_slice_fields_of(slice)->offset;
}

HR_INLINE hr_ref hr_slice_owner(hr_handle slice) {
    return hr_load_ref(hr_get(slice), sizeof(hr_slice_fields) + hr_ref_bytes());
}

/* Whether the base is a byte array; if so, gives it and the index of the slice's first byte. */
bool hr_slice_byte_array(hr_handle slice, hr_ref *array, size_t *index);

/* A direct buffer that shares the bytes of a slice of one, as toByteBuffer gives. Fails with
 * HR_BAD_ARGUMENT for any other slice that is not empty. */
HR_MUST_CHECK hr_status hr_slice_to_direct(hr_thread *thread, hr_handle slice, hr_handle out);

/* The bytes where they are now. Good until the next safepoint. */
HR_INLINE hr_span hr_slice_span(hr_handle slice) {
    return (hr_span){hr_unsafe_address(hr_slice_base(slice), hr_slice_offset(slice)),
                     hr_slice_length(slice), hr_slice_fields_of(slice)->read_only};
}

/* ---- Reading and writing
 *
 * NAME is byte, short, int, long, float or double, and for `get` also unsigned_byte,
 * unsigned_short or unsigned_int. Values are little-endian, at any byte index.
 *
 *     hr_status hr_slice_get_NAME(hr_handle slice, size_t index, TYPE *out);
 *     hr_status hr_slice_set_NAME(hr_handle slice, size_t index, TYPE value);
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define HR_SLICE_GET(name, type, primitive)                                                        \
    HR_MUST_CHECK HR_INLINE hr_status hr_slice_get_##name(hr_handle slice, size_t index,           \
                                                          type *out) {                             \
        return hr_span_get_##name(hr_slice_span(slice), index, out);                               \
    }
#define HR_SLICE_SET(name, type, primitive)                                                        \
    HR_MUST_CHECK HR_INLINE hr_status hr_slice_set_##name(hr_handle slice, size_t index,           \
                                                          type value) {                            \
        return hr_span_set_##name(hr_slice_span(slice), index, value);                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
HR_EACH_SIGNED_VALUE(HR_SLICE_GET)
HR_EACH_UNSIGNED_VALUE(HR_SLICE_GET)
HR_EACH_SIGNED_VALUE(HR_SLICE_SET)

/* Copy to and from memory outside the heap. */
HR_MUST_CHECK hr_status hr_slice_get_bytes(hr_thread *thread, hr_handle slice, size_t index,
                                           void *target, size_t length);
HR_MUST_CHECK hr_status hr_slice_set_bytes(hr_thread *thread, hr_handle slice, size_t index,
                                           const void *source, size_t length);

/* Copies between slices, which may overlap. */
HR_MUST_CHECK hr_status hr_slice_copy(hr_thread *thread, hr_handle source, size_t source_index,
                                      hr_handle target, size_t target_index, size_t length);

HR_MUST_CHECK hr_status hr_slice_fill(hr_thread *thread, hr_handle slice, uint8_t value);
HR_MUST_CHECK hr_status hr_slice_clear(hr_thread *thread, hr_handle slice, size_t index,
                                       size_t length);

/* ---- Comparing, searching and hashing. For part of a slice, take a view. */

/* Slow paths of the inline functions below. */
int hr_slice_compare_slow(hr_thread *thread, hr_handle left, hr_handle right);
ptrdiff_t hr_slice_index_of_slow(hr_thread *thread, hr_handle slice, hr_handle pattern,
                                 size_t start);
uint64_t hr_slice_xxhash64_slow(hr_thread *thread, hr_handle slice, uint64_t seed);

/* Negative, 0 or positive, by unsigned bytes and then by length. */
HR_INLINE int hr_slice_compare(hr_thread *thread, hr_handle left, hr_handle right) {
    hr_span a = hr_slice_span(left);
    hr_span b = hr_slice_span(right);
    size_t length = a.length < b.length ? a.length : b.length;
    int order;
    if (HR_LIKELY(length >= 8 && length <= HR_INLINE_ORDER_BYTES)) {
        order = hr_order_short_bytes(a.bytes, b.bytes, length);
    } else if (HR_LIKELY(length <= HR_POLL_CHUNK_BYTES)) {
        order = memcmp(a.bytes, b.bytes, length);
    } else {
        return hr_slice_compare_slow(thread, left, right);
    }
    return order != 0 ? order : (int)a.length - (int)b.length;
}

HR_INLINE bool hr_slice_equals(hr_thread *thread, hr_handle left, hr_handle right) {
    hr_span a = hr_slice_span(left);
    hr_span b = hr_slice_span(right);
    if (a.length != b.length) {
        return false;
    }
    if (HR_LIKELY(a.length <= HR_INLINE_EQUALS_BYTES)) {
        return hr_same_short_bytes(a.bytes, b.bytes, a.length);
    }
    return HR_LIKELY(a.length <= HR_POLL_CHUNK_BYTES)
               ? memcmp(a.bytes, b.bytes, a.length) == 0
               : hr_slice_compare_slow(thread, left, right) == 0;
}

/* The first index from `start` at which `pattern` stands, or -1. An empty pattern stands at every
 * index below the length. */
HR_INLINE ptrdiff_t hr_slice_index_of(hr_thread *thread, hr_handle slice, hr_handle pattern,
                                      size_t start) {
    hr_span text = hr_slice_span(slice);
    hr_span wanted = hr_slice_span(pattern);
    size_t rest = text.length - start;
    if (HR_UNLIKELY(start > text.length || wanted.length - 1 >= rest)) {
        return wanted.length == 0 && start < text.length ? (ptrdiff_t)start : -1;
    }
    const uint8_t *found;
    if (HR_LIKELY(rest - wanted.length < HR_INLINE_FIND_STARTS && wanted.length <= 16)) {
        found = hr_find_short_bytes(text.bytes + start, rest, wanted.bytes, wanted.length);
    } else if (HR_LIKELY(rest <= HR_POLL_CHUNK_BYTES)) {
        found = hr_find_bytes(text.bytes + start, rest, wanted.bytes, wanted.length);
    } else {
        return hr_slice_index_of_slow(thread, slice, pattern, start);
    }
    return found ? found - text.bytes : -1;
}

/* `*index` is that of the first such byte, or -1. Fails with HR_BAD_ARGUMENT unless `value` is
 * from 0 to 255. */
HR_MUST_CHECK hr_status hr_slice_index_of_byte(hr_thread *thread, hr_handle slice, int value,
                                               ptrdiff_t *index);

HR_INLINE uint64_t hr_slice_xxhash64(hr_thread *thread, hr_handle slice, uint64_t seed) {
    hr_span span = hr_slice_span(slice);
    return HR_LIKELY(span.length <= HR_POLL_CHUNK_BYTES)
               ? hr_hash_bytes(span.bytes, span.length, seed)
               : hr_slice_xxhash64_slow(thread, slice, seed);
}

/* The low half of xxHash64 with the seed 0. It is computed each time, so it follows writes. */
HR_INLINE int32_t hr_slice_hash_code(hr_thread *thread, hr_handle slice) {
    return (int32_t)(uint32_t)hr_slice_xxhash64(thread, slice, 0);
}

uint32_t hr_slice_murmur3_32(hr_thread *thread, hr_handle slice, uint32_t seed);

/* MurmurHash3's x64 form. Its 16 bytes are those of `low` and then `high`, little-endian. */
typedef struct {
    uint64_t low;
    uint64_t high;
} hr_hash128;

hr_hash128 hr_slice_murmur3_128(hr_thread *thread, hr_handle slice, uint64_t seed);

#endif
