#include "heaprig/slice_io.h"
#include "slice/internal.h"

static hr_status advance(size_t *position, size_t bytes, hr_status status) {
    if (status == HR_OK) {
        *position += bytes;
    }
    return status;
}

hr_status hr_input_set_position(hr_input *input, size_t position) {
    HR_TRY(hr_span_check(hr_slice_span(input->slice), position, 0));
    input->position = position;
    return HR_OK;
}

size_t hr_input_skip(hr_input *input, size_t bytes) {
    size_t skipped = hr_smaller(bytes, hr_input_available(input));
    input->position += skipped;
    return skipped;
}

hr_status hr_input_read_slice(hr_thread *thread, hr_input *input, size_t length, hr_handle out) {
    if (out.slot == input->slice.slot) {
        return HR_FAIL(
            HR_BAD_ARGUMENT,
            "the view would replace the slice that is being read; give it a handle of its own");
    }
    return advance(&input->position, length,
                   hr_slice_view(thread, input->slice, input->position, length, out));
}

hr_status hr_input_read_bytes(hr_thread *thread, hr_input *input, void *target, size_t length) {
    return advance(&input->position, length,
                   hr_slice_get_bytes(thread, input->slice, input->position, target, length));
}

hr_status hr_input_read_into(hr_thread *thread, hr_input *input, hr_handle target, size_t index,
                             size_t length) {
    return advance(&input->position, length,
                   hr_slice_copy(thread, input->slice, input->position, target, index, length));
}

size_t hr_input_read_some(hr_thread *thread, hr_input *input, void *target, size_t most) {
    size_t length = hr_smaller(most, hr_input_available(input));
    return hr_input_read_bytes(thread, input, target, length) == HR_OK ? length : 0;
}

hr_status hr_output_reset(hr_output *output, size_t size) {
    if (size > output->size) {
        return HR_FAIL(HR_BAD_ARGUMENT, "cannot reset an output to %zu bytes: it has only %zu",
                       size, output->size);
    }
    output->size = size;
    output->status = HR_OK;
    return HR_OK;
}

hr_status hr_output_write_bytes(hr_output *output, const void *source, size_t length) {
    HR_TRY(hr_output_reserve(output, length));
    return advance(&output->size, length,
                   hr_slice_set_bytes(output->thread, output->slice, output->size, source, length));
}

hr_status hr_output_write_slice(hr_output *output, hr_handle source, size_t index, size_t length) {
    HR_TRY(hr_span_check(hr_slice_span(source), index, length));
    HR_TRY(hr_output_reserve(output, length));
    return advance(
        &output->size, length,
        hr_slice_copy(output->thread, source, index, output->slice, output->size, length));
}

hr_status hr_output_write_zero(hr_output *output, size_t length) {
    HR_TRY(hr_output_reserve(output, length));
    return advance(&output->size, length,
                   hr_slice_clear(output->thread, output->slice, output->size, length));
}

hr_output *hr_output_append_bytes(hr_output *output, const void *source, size_t length) {
    if (output->status == HR_OK) {
        output->status = hr_output_write_bytes(output, source, length);
    }
    return output;
}

hr_output *hr_output_append_slice(hr_output *output, hr_handle source) {
    if (output->status == HR_OK) {
        output->status = hr_output_write_slice(output, source, 0, hr_slice_length(source));
    }
    return output;
}

hr_status hr_output_slice(const hr_output *output, hr_handle out) {
    HR_TRY(output->status);
    return hr_slice_view(output->thread, output->slice, 0, output->size, out);
}
