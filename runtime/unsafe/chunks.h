/* Long operations work a chunk at a time and poll in between, so that they delay no stop. Objects
 * may move at each poll: take every address anew for each chunk. */
#ifndef HR_UNSAFE_CHUNKS_H
#define HR_UNSAFE_CHUNKS_H

#include "heaprig/safepoint.h"
#include "heaprig/unsafe.h"

typedef struct {
    size_t start;
    size_t bytes;
    size_t end; /* of the whole range */
} hr_chunk;

HR_INLINE hr_chunk hr_chunk_first(size_t start, size_t end) {
    size_t rest = end - start;
    return (hr_chunk){start, rest < HR_POLL_CHUNK_BYTES ? rest : HR_POLL_CHUNK_BYTES, end};
}

/* Goes on from `position`, which a sequence of bytes may have carried past the chunk's end. */
HR_INLINE void hr_chunk_resume(hr_thread *thread, hr_chunk *chunk, size_t position) {
    *chunk = hr_chunk_first(position, chunk->end);
    if (chunk->bytes > 0) {
        hr_poll(thread);
    }
}

HR_INLINE void hr_chunk_next(hr_thread *thread, hr_chunk *chunk) {
    hr_chunk_resume(thread, chunk, chunk->start + chunk->bytes);
}

#define HR_EACH_CHUNK(thread, chunk, start, end)                                                   \
    for (hr_chunk chunk = hr_chunk_first(start, end); (chunk).bytes > 0;                           \
         hr_chunk_next(thread, &(chunk)))

HR_INLINE hr_ref hr_base_of(hr_handle base) {
    return base.slot ? hr_get(base) : HR_NULL;
}

/* hr_unsafe_copy_memory, for bases that are known to be good. */
void hr_chunked_copy(hr_thread *thread, hr_handle source, size_t source_offset, hr_handle target,
                     size_t target_offset, size_t bytes);

#endif
