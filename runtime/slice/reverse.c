/* Reversing UTF-8 text, with the bytes of each sequence kept in their order. */
#include "slice/internal.h"
#include "slice/kernels.h"
#include "slice/sequence.h"

enum { WIDTH = sizeof(hr_byte_vector), REACH = HR_MAX_SEQUENCE_BYTES - 1 };

HR_INLINE hr_byte_vector continuations(const uint8_t *bytes) {
    return (hr_byte_vector)((hr_vector_at(bytes) & 0xC0) == 0x80);
}

/* Sixteen bytes of valid text, in which each sequence is turned round where it stands. So a byte
 * is replaced by one as far from the sequence's end as it is from the start. */
HR_INLINE hr_byte_vector turn_sequences(const uint8_t *at) {
    hr_byte_vector ahead = continuations(at + 1);
    hr_byte_vector behind = continuations(at);
    hr_byte_vector distance = behind - ahead; /* all ones is -1 */
#pragma GCC unroll 2
    for (int i = 1; i < REACH; i++) {
        ahead &= continuations(at + 1 + i);
        behind &= continuations(at - i);
        distance += behind - ahead;
    }
    hr_byte_vector turned = {0};
#pragma GCC unroll 7
    for (int i = -REACH; i <= REACH; i++) {
        turned |= hr_vector_at(at + i) & (hr_byte_vector)(distance == (uint8_t)i);
    }
    return turned;
}

HR_INLINE void put_backwards(uint8_t *end, uint64_t word) {
    hr_unsafe_put_long_at(end - sizeof word, (int64_t)__builtin_bswap64(word));
}

/* From a sequence at `at`, at least REACH into the text, to one shortly before `valid_end`. */
static size_t reverse_valid(const uint8_t *text, size_t at, size_t valid_end, uint8_t *result_end) {
    for (; at + WIDTH + REACH <= valid_end; at += WIDTH) {
        hr_byte_vector bytes = hr_vector_at(text + at);
        hr_word_pair words = (hr_word_pair)(hr_top_bits(bytes) ? turn_sequences(text + at) : bytes);
        put_backwards(result_end - at, words[0]);
        put_backwards(result_end - at - 8, words[1]);
    }
    while (at < valid_end && hr_is_continuation(text[at])) {
        at--;
    }
    return at;
}

/* Takes the sequences that start from `at` to before `end`, and returns where the next starts. */
static size_t reverse_any(hr_span text, size_t at, size_t end, uint8_t *result_end) {
    while (at < end) {
        const uint8_t *source = text.bytes + at;
        if (hr_is_ascii_word(source, text.length - at)) {
            put_backwards(result_end - at, hr_word_at(source));
            at += 8;
        } else {
            uint32_t bytes = hr_sequence_decode(source, text.length - at).length;
            at += bytes;
            hr_sequence_copy(result_end - at, source, bytes);
        }
    }
    return at;
}

static void reverse(hr_thread *thread, hr_handle text, hr_handle result) {
    size_t at = 0;
    for (hr_chunk chunk = hr_chunk_first(0, hr_slice_length(text)); chunk.bytes > 0;
         hr_chunk_resume(thread, &chunk, at)) {
        hr_span source = hr_slice_span(text);
        uint8_t *result_end = hr_slice_bytes(result) + source.length;
        size_t end = chunk.start + chunk.bytes;
        if (chunk.bytes >= 4 * WIDTH) {
            at = reverse_any(source, at, REACH, result_end);
            at = reverse_valid(source.bytes, at,
                               at + hr_kernels.skip_valid(source.bytes + at, end - at), result_end);
        }
        at = reverse_any(source, at, end, result_end);
    }
}

hr_status hr_utf8_reverse(hr_thread *thread, hr_handle text, hr_handle out) {
    hr_handle result = hr_push(thread, HR_NULL);
    hr_status status = hr_slice_allocate(thread, hr_slice_length(text), result);
    if (status == HR_OK) {
        reverse(thread, text, result);
    }
    return hr_slice_finish(thread, status, result, out);
}
