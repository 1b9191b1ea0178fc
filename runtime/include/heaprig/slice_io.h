/* Reading and writing a Slice in sequence: Airlift's SliceInput and SliceOutput.
 *
 * Both are plain values around a handle, which must outlive them. There is nothing to close, and
 * what they retain is hr_slice_retained_size() of that handle. A failure moves nothing.
 * slice.h's rules on errors hold. */
#ifndef HEAPRIG_SLICE_IO_H
#define HEAPRIG_SLICE_IO_H

#include "heaprig/slice.h"

/* ---- Input. Only the functions that take a thread may collect. */

typedef struct {
    hr_handle slice;
    size_t position; /* read only; at most the length */
} hr_input;

HR_INLINE hr_input hr_slice_input(hr_handle slice) {
    return (hr_input){slice, 0};
}

HR_INLINE size_t hr_input_available(const hr_input *input) {
    return hr_slice_length(input->slice) - input->position;
}

HR_INLINE bool hr_input_is_readable(const hr_input *input) {
    return hr_input_available(input) > 0;
}

HR_MUST_CHECK hr_status hr_input_set_position(hr_input *input, size_t position);

/* Skips as many of `bytes` as there are, and returns how many that was. */
size_t hr_input_skip(hr_input *input, size_t bytes);

/* For each NAME and TYPE of hr_slice_get_NAME:
 *
 *     hr_status hr_input_read_NAME(hr_input *input, TYPE *out);
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define HR_INPUT_READ(name, type, primitive)                                                       \
    HR_MUST_CHECK HR_INLINE hr_status hr_input_read_##name(hr_input *input, type *out) {           \
        HR_TRY(hr_slice_get_##name(input->slice, input->position, out));                           \
        input->position += sizeof(type);                                                           \
        return HR_OK;                                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
HR_EACH_SIGNED_VALUE(HR_INPUT_READ)
HR_EACH_UNSIGNED_VALUE(HR_INPUT_READ)

HR_MUST_CHECK HR_INLINE hr_status hr_input_read_boolean(hr_input *input, bool *out) {
    int8_t byte;
    HR_TRY(hr_input_read_byte(input, &byte));
    *out = byte != 0;
    return HR_OK;
}

/* The next byte, from 0 to 255, or -1 at the end. */
HR_INLINE int hr_input_read(hr_input *input) {
    return hr_input_is_readable(input) ? hr_slice_span(input->slice).bytes[input->position++] : -1;
}

/* The next `length` bytes: as a view, in another handle than the input's; copied to memory outside
 * the heap; or copied to a slice. */
HR_MUST_CHECK hr_status hr_input_read_slice(hr_thread *thread, hr_input *input, size_t length,
                                            hr_handle out);
HR_MUST_CHECK hr_status hr_input_read_bytes(hr_thread *thread, hr_input *input, void *target,
                                            size_t length);
HR_MUST_CHECK hr_status hr_input_read_into(hr_thread *thread, hr_input *input, hr_handle target,
                                           size_t index, size_t length);

/* Copies as many of `most` bytes as there are, and returns how many that was. */
size_t hr_input_read_some(hr_thread *thread, hr_input *input, void *target, size_t most);

/* ---- Output. It belongs to its thread. Every write may collect. */

typedef struct {
    hr_thread *thread;
    hr_handle slice; /* the underlying slice */
    size_t size;     /* read only: the bytes written */
    bool grows;
    hr_status status; /* the first failure of an `append` */
} hr_output;

/* Writes into `slice`, and fails with HR_OUT_OF_BOUNDS at its end. */
HR_INLINE hr_output hr_slice_output(hr_thread *thread, hr_handle slice) {
    return (hr_output){.thread = thread, .slice = slice};
}

/* As DynamicSliceOutput: at its end, the handle is given a longer copy (hr_slice_ensure_size). */
HR_INLINE hr_output hr_slice_growing_output(hr_thread *thread, hr_handle slice) {
    return (hr_output){.thread = thread, .slice = slice, .grows = true};
}

/* How much fits without growing. */
HR_INLINE size_t hr_output_writable_bytes(const hr_output *output) {
    return hr_slice_length(output->slice) - output->size;
}

HR_INLINE bool hr_output_is_writable(const hr_output *output) {
    return hr_output_writable_bytes(output) > 0;
}

/* Keeps the first `size` of the bytes written, and forgets a failed `append`. */
HR_MUST_CHECK hr_status hr_output_reset(hr_output *output, size_t size);

/* Makes room for `bytes` more, if the output grows. */
HR_MUST_CHECK HR_INLINE hr_status hr_output_reserve(hr_output *output, size_t bytes) {
    if (HR_LIKELY(bytes <= hr_output_writable_bytes(output)) || !output->grows) {
        return HR_OK;
    }
    size_t least = bytes > HR_MAX_SLICE_BYTES ? bytes : output->size + bytes;
    return hr_slice_ensure_size(output->thread, output->slice, least, output->slice);
}

/* For each NAME and TYPE of hr_slice_set_NAME:
 *
 *     hr_status hr_output_write_NAME(hr_output *output, TYPE value);
 *     hr_output *hr_output_append_NAME(hr_output *output, TYPE value);
 *
 * `append` is for a run of writes with one check, of `output->status`, at its end. After a failure
 * it does nothing. */
#define HR_OUTPUT_WRITE(name, type, primitive)                                                     \
    HR_MUST_CHECK HR_INLINE hr_status hr_output_write_##name(hr_output *output, type value) {      \
        HR_TRY(hr_output_reserve(output, sizeof value));                                           \
        HR_TRY(hr_slice_set_##name(output->slice, output->size, value));                           \
        output->size += sizeof value;                                                              \
        return HR_OK;                                                                              \
    }                                                                                              \
    HR_INLINE hr_output *hr_output_append_##name(hr_output *output, type value) {                  \
        if (output->status == HR_OK) {                                                             \
            output->status = hr_output_write_##name(output, value);                                \
        }                                                                                          \
        return output;                                                                             \
    }
HR_EACH_SIGNED_VALUE(HR_OUTPUT_WRITE)

HR_MUST_CHECK HR_INLINE hr_status hr_output_write_boolean(hr_output *output, bool value) {
    return hr_output_write_byte(output, value ? 1 : 0);
}

/* Writes memory outside the heap, a range of a slice, or zeroes. */
HR_MUST_CHECK hr_status hr_output_write_bytes(hr_output *output, const void *source, size_t length);
HR_MUST_CHECK hr_status hr_output_write_slice(hr_output *output, hr_handle source, size_t index,
                                              size_t length);
HR_MUST_CHECK hr_status hr_output_write_zero(hr_output *output, size_t length);

hr_output *hr_output_append_bytes(hr_output *output, const void *source, size_t length);
hr_output *hr_output_append_slice(hr_output *output, hr_handle source);

/* A view of the bytes written, or the failure of an `append`. May collect. `out` may be the
 * output's own handle only if this is its last use. */
HR_MUST_CHECK hr_status hr_output_slice(const hr_output *output, hr_handle out);

#endif
