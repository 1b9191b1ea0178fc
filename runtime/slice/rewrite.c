/* Rewriting UTF-8 a sequence at a time: changing its case, and repairing it. */
#include "slice/internal.h"
#include "slice/kernels.h"
#include "slice/sequence.h"

#include <stdlib.h>
#include <utf8proc.h>

typedef enum { TO_UPPER, TO_LOWER, FIX_UTF8, FIX_ASCII } rewrite_kind;

typedef struct {
    rewrite_kind kind;
    int32_t replacement;
    size_t read;
    size_t written;
} rewrite;

HR_INLINE bool changes_case(rewrite_kind kind) {
    return kind == TO_UPPER || kind == TO_LOWER;
}

/* Each takes a byte or a vector of them. The first is not 0 for a byte that may start a sequence
 * with a case; a change of case keeps the other bytes above ASCII as they are, valid or not. */
#define MAY_HAVE_CASE(bytes)                                                                       \
    (((bytes) >= 0xC0) & (((bytes) < 0xE3) | ((bytes) == 0xEA) | ((bytes) > 0xED)))
#define IS_LETTER_FROM(bytes, first) (((bytes) >= (first)) & ((bytes) < (uint8_t)((first) + 26)))

enum { CASE_BIT = 'a' - 'A' };

HR_INLINE uint8_t first_letter(rewrite_kind kind) {
    return kind == TO_UPPER ? 'a' : 'A';
}

/* A plain byte can be rewritten without decoding. */
HR_INLINE bool is_plain(rewrite_kind kind, uint8_t byte) {
    return changes_case(kind) ? !MAY_HAVE_CASE(byte) : byte < 0x80;
}

/* Rewrites 8 or 16 bytes as if all were plain, and gives one bit for each that is not. What it
 * wrote from the first of those on is overwritten later, or cut off. */
HR_INLINE uint32_t rewrite_vector(rewrite_kind kind, const uint8_t *source, uint8_t *target,
                                  size_t width) {
    hr_byte_vector bytes =
        width == 16 ? hr_vector_at(source) : (hr_byte_vector)(hr_word_pair){hr_word_at(source), 0};
    if (changes_case(kind)) {
        bytes ^= (hr_byte_vector)IS_LETTER_FROM(bytes, first_letter(kind)) & CASE_BIT;
    }
    memcpy(target, &bytes, width);
    return hr_top_bits(changes_case(kind) ? (hr_byte_vector)MAY_HAVE_CASE(bytes) : bytes);
}

/* Rewrites the plain bytes that start the range, and returns how many there were. */
HR_INLINE size_t rewrite_plain(rewrite_kind kind, const uint8_t *source, uint8_t *target,
                               size_t length) {
    uint8_t first = first_letter(kind);
    size_t i = 0;
#pragma GCC unroll 2
    for (size_t width = 16; width >= 8; width /= 2) {
        for (; i + width <= length; i += width) {
            uint32_t others = rewrite_vector(kind, source + i, target + i, width);
            if (others != 0) {
                return i + (size_t)__builtin_ctz(others);
            }
        }
    }
    for (; i < length && is_plain(kind, source[i]); i++) {
        bool flips = changes_case(kind) && IS_LETTER_FROM(source[i], first);
        target[i] = flips ? source[i] ^ CASE_BIT : source[i];
    }
    return i;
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

/* Rewrites one sequence. Returns 0, or the room that it needs if `target` is full. */
HR_INLINE size_t rewrite_sequence(rewrite_kind kind, rewrite *job, hr_span source, hr_span target) {
    const uint8_t *from = source.bytes + job->read;
    hr_sequence sequence =
        hr_sequence_decode(from, kind == FIX_ASCII ? 1 : source.length - job->read);
    int32_t code_point = changes_case(kind)        ? change_case(kind, sequence.code_point)
                         : sequence.code_point < 0 ? job->replacement
                                                   : sequence.code_point;
    bool copies = code_point == sequence.code_point && (code_point >= 0 || changes_case(kind));
    uint32_t bytes = copies            ? sequence.length
                     : code_point >= 0 ? hr_sequence_length(code_point)
                                       : 0;
    if (bytes > target.length - job->written) {
        return bytes;
    }
    if (copies) {
        hr_sequence_copy(target.bytes + job->written, from, bytes);
    } else if (bytes > 0) {
        hr_sequence_encode(target.bytes + job->written, code_point, bytes);
    }
    job->read += sequence.length;
    job->written += bytes;
    return 0;
}

/* Valid text is copied in bulk, but among many invalid sequences each try would be in vain. */
enum { SKIP_GAP_BYTES = 64 };

/* Rewrites the sequences that start before `end`. Returns as rewrite_sequence does. */
HR_INLINE size_t rewrite_run_as(rewrite_kind kind, rewrite *job, hr_span source, size_t end,
                                hr_span target) {
    rewrite now = *job; /* in registers */
    size_t missing = 0;
    size_t next_skip = now.read;
    while (now.read < end && missing == 0) {
        const uint8_t *from = source.bytes + now.read;
        uint8_t *to = target.bytes + now.written;
        size_t room = hr_smaller(end - now.read, target.length - now.written);
        size_t done = 0;
        if (kind == FIX_UTF8 && now.read >= next_skip && room >= SKIP_GAP_BYTES) {
            done = hr_kernels.skip_valid(from, room);
            memcpy(to, from, done);
            next_skip = now.read + done + SKIP_GAP_BYTES;
        } else if (room > 0 && is_plain(kind, *from)) {
            done = rewrite_plain(kind, from, to, room);
        } else {
            missing = rewrite_sequence(kind, &now, source, target);
        }
        now.read += done;
        now.written += done;
    }
    *job = now;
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
        if (missing > 0) {
            HR_TRY(hr_slice_ensure_size(thread, result, job.written + missing, result));
        }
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
            hr_sequence sequence = hr_is_ascii_word(bytes + at, length - at)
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
