/* UTF-8 operations that write new text. */
#include "slice/internal.h"
#include "slice/kernels.h"
#include "slice/sequence.h"

#include <stdlib.h>
#include <utf8proc.h>

static const uint64_t each_byte = 0x0101010101010101;

HR_INLINE bool ascii_word_at(const uint8_t *bytes, size_t available, uint64_t *word) {
    if (available < 8) {
        return false;
    }
    *word = (uint64_t)hr_unsafe_get_long_at(bytes);
    return !(*word & HR_NON_ASCII_BITS);
}

HR_INLINE void copy_sequence(uint8_t *target, const uint8_t *source, uint32_t length) {
    /* Two copies that overlap in the middle. */
    if (length == 1) {
        *target = *source;
    } else if (length < 4) {
        memcpy(target, source, 2);
        memcpy(target + length - 2, source + length - 2, 2);
    } else {
        memcpy(target, source, 4);
        memcpy(target + length - 4, source + length - 4, 4);
    }
}

static void reverse(hr_thread *thread, hr_handle text, hr_handle result) {
    size_t length = hr_slice_length(text);
    size_t at = 0;
    for (hr_chunk chunk = hr_chunk_first(0, length); chunk.bytes > 0;
         hr_chunk_resume(thread, &chunk, at)) {
        const uint8_t *source = hr_slice_bytes(text);
        uint8_t *end = hr_slice_bytes(result) + length;
        while (at < chunk.start + chunk.bytes) {
            uint64_t word;
            if (ascii_word_at(source + at, length - at, &word)) {
                at += 8;
                hr_unsafe_put_long_at(end - at, (int64_t)__builtin_bswap64(word));
            } else {
                uint32_t bytes = hr_sequence_decode(source + at, length - at).length;
                copy_sequence(end - at - bytes, source + at, bytes);
                at += bytes;
            }
        }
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

typedef enum { TO_UPPER, TO_LOWER, FIX_UTF8, FIX_ASCII } rewrite_kind;

typedef struct {
    rewrite_kind kind;
    int32_t replacement;
    size_t read;
    size_t written;
} rewrite;

/* Eight ASCII bytes at once: each sum sets a byte's top bit on one side of the letters. */
HR_INLINE uint64_t rewrite_word(rewrite_kind kind, uint64_t word) {
    if (kind != TO_UPPER && kind != TO_LOWER) {
        return word;
    }
    uint64_t first = kind == TO_UPPER ? 'a' : 'A';
    uint64_t from_first = word + (0x80 - first) * each_byte;
    uint64_t past_last = word + (0x80 - first - 26) * each_byte;
    return word ^ (from_first & ~past_last & HR_NON_ASCII_BITS) >> 2;
}

/* Kana, the ideographs and Hangul have no case, which spares most East Asian text the look-up.
 * utf8proc takes U+00DF to the capital sharp s, which Unicode and Java do not. */
HR_INLINE bool keeps_case(int32_t code_point) {
    return (code_point >= 0x3000 && code_point < 0xA640) ||
           (code_point >= 0xAC00 && code_point < 0xD800) || code_point == 0xDF;
}

/* HR_NO_CODE_POINT gives itself. */
HR_INLINE int32_t change_case(rewrite_kind kind, int32_t code_point) {
    if (code_point < 0 || keeps_case(code_point)) {
        return code_point;
    }
    return kind == TO_UPPER ? utf8proc_toupper(code_point) : utf8proc_tolower(code_point);
}

/* Rewrites the sequences that start before `end`. Returns 0, or the room that the next one needs
 * if `target` is full. */
HR_INLINE size_t rewrite_run_as(rewrite_kind kind, rewrite *job, hr_span source, size_t end,
                                hr_span target) {
    size_t read = job->read;
    size_t written = job->written;
    size_t missing = 0;
    while (read < end) {
        uint64_t word;
        if (ascii_word_at(source.bytes + read,
                          hr_smaller(source.length - read, target.length - written), &word)) {
            hr_unsafe_put_long_at(target.bytes + written, (int64_t)rewrite_word(kind, word));
            read += 8;
            written += 8;
            continue;
        }
        if (source.bytes[read] < 0x80 && written < target.length) {
            target.bytes[written++] = (uint8_t)rewrite_word(kind, source.bytes[read++]);
            continue;
        }
        hr_sequence sequence =
            hr_sequence_decode(source.bytes + read, kind == FIX_ASCII ? 1 : source.length - read);
        bool fixes = kind == FIX_UTF8 || kind == FIX_ASCII;
        int32_t code_point = !fixes                    ? change_case(kind, sequence.code_point)
                             : sequence.code_point < 0 ? job->replacement
                                                       : sequence.code_point;
        bool copies = code_point == sequence.code_point && (code_point >= 0 || !fixes);
        uint32_t bytes = copies            ? sequence.length
                         : code_point >= 0 ? hr_sequence_length(code_point)
                                           : 0;
        if (bytes > target.length - written) {
            missing = bytes;
            break;
        }
        if (copies) {
            copy_sequence(target.bytes + written, source.bytes + read, bytes);
        } else if (bytes > 0) {
            hr_sequence_encode(target.bytes + written, code_point, bytes);
        }
        read += sequence.length;
        written += bytes;
    }
    job->read = read;
    job->written = written;
    return missing;
}

static size_t rewrite_run(rewrite *job, hr_span source, size_t end, hr_span target) {
    switch (job->kind) {
    case TO_UPPER:
        return rewrite_run_as(TO_UPPER, job, source, end, target);
    case TO_LOWER:
        return rewrite_run_as(TO_LOWER, job, source, end, target);
    case FIX_UTF8:
        return rewrite_run_as(FIX_UTF8, job, source, end, target);
    default:
        return rewrite_run_as(FIX_ASCII, job, source, end, target);
    }
}

static hr_status rewrite_into(hr_thread *thread, hr_handle text, rewrite job, hr_handle result) {
    size_t length = hr_slice_length(text);
    HR_TRY(hr_slice_allocate(thread, length, result));
    for (hr_chunk chunk = hr_chunk_first(0, length); chunk.bytes > 0;
         hr_chunk_resume(thread, &chunk, job.read)) {
        size_t missing = rewrite_run(&job, hr_slice_span(text), chunk.start + chunk.bytes,
                                     hr_slice_span(result));
        HR_TRY(hr_slice_ensure_size(thread, result, job.written + missing, result));
    }
    return hr_slice_view(thread, result, 0, job.written, result);
}

static hr_status rewrite_text(hr_thread *thread, hr_handle text, rewrite_kind kind,
                              int32_t replacement, hr_handle out) {
    hr_handle result = hr_push(thread, HR_NULL);
    rewrite job = {.kind = kind, .replacement = replacement};
    return hr_slice_finish(thread, rewrite_into(thread, text, job, result), result, out);
}

hr_status hr_utf8_to_upper_case(hr_thread *thread, hr_handle text, hr_handle out) {
    return rewrite_text(thread, text, TO_UPPER, HR_NO_CODE_POINT, out);
}

hr_status hr_utf8_to_lower_case(hr_thread *thread, hr_handle text, hr_handle out) {
    return rewrite_text(thread, text, TO_LOWER, HR_NO_CODE_POINT, out);
}

static bool is_valid(hr_thread *thread, hr_handle text) {
    size_t length = hr_slice_length(text);
    size_t at = 0;
    for (hr_chunk chunk = hr_chunk_first(0, length); chunk.bytes > 0;
         hr_chunk_resume(thread, &chunk, at)) {
        const uint8_t *bytes = hr_slice_bytes(text);
        at += hr_kernels.skip_valid(bytes + at, chunk.bytes);
        while (at < chunk.start + chunk.bytes) {
            uint64_t word;
            hr_sequence sequence = ascii_word_at(bytes + at, length - at, &word)
                                       ? (hr_sequence){0, 8}
                                       : hr_sequence_decode(bytes + at, length - at);
            if (sequence.code_point < 0) {
                return false;
            }
            at += sequence.length;
        }
    }
    return true;
}

static hr_status fix(hr_thread *thread, hr_handle text, rewrite_kind kind, int32_t replacement,
                     hr_handle out) {
    if (kind == FIX_ASCII ? hr_utf8_is_ascii(thread, text) : is_valid(thread, text)) {
        hr_set(out, hr_get(text));
        return HR_OK;
    }
    return rewrite_text(thread, text, kind, replacement, out);
}

hr_status hr_utf8_fix_invalid(hr_thread *thread, hr_handle text, int32_t replacement,
                              hr_handle out) {
    if (replacement != HR_NO_CODE_POINT) {
        HR_TRY(hr_check_scalar_value(replacement));
    }
    return fix(thread, text, FIX_UTF8, replacement, out);
}

static hr_status copy_to_string(hr_thread *thread, hr_handle text, char **string, size_t *length) {
    size_t bytes = hr_slice_length(text);
    char *copy = malloc(bytes + 1);
    if (!copy) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "no memory for a string of %zu bytes", bytes);
    }
    HR_EACH_CHUNK(thread, chunk, 0, bytes) {
        memcpy(copy + chunk.start, hr_slice_bytes(text) + chunk.start, chunk.bytes);
    }
    copy[bytes] = '\0';
    *string = copy;
    if (length) {
        *length = bytes;
    }
    return HR_OK;
}

static hr_status to_string(hr_thread *thread, hr_handle text, rewrite_kind kind, char **string,
                           size_t *length) {
    hr_handle fixed = hr_push(thread, HR_NULL);
    hr_status status = fix(thread, text, kind, HR_REPLACEMENT_CODE_POINT, fixed);
    if (status == HR_OK) {
        status = copy_to_string(thread, fixed, string, length);
    }
    hr_pop(thread, fixed);
    return status;
}

hr_status hr_utf8_to_string(hr_thread *thread, hr_handle text, char **string, size_t *length) {
    return to_string(thread, text, FIX_UTF8, string, length);
}

hr_status hr_utf8_to_ascii_string(hr_thread *thread, hr_handle text, char **string,
                                  size_t *length) {
    return to_string(thread, text, FIX_ASCII, string, length);
}
