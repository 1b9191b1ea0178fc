#include "direct/zero.h"

#include "direct/ledger.h"
#include "heaprig/safepoint.h"

#include <string.h>

/* What a program can expect to keep in the last-level cache. The size that the processor reports is
 * shared with other programs, and in a virtual machine may be that of the whole socket. */
enum { CACHED_BYTES = 16 << 20 };

/* The ends of a block are not streamed, and the fence costs as much as several kilobytes. */
enum { LEAST_STREAMED_BLOCK_BYTES = 2048, LEAST_STREAMED_BYTES = 16 << 10 };

#if defined(__x86_64__)
#include <immintrin.h>

/* From this size on glibc's memset is a string instruction, which is slow to start. */
enum { STRING_BYTES = 2048 };
enum { VECTOR = sizeof(__m256i), STRIDE = 4 * VECTOR, LINE_BYTES = 64 };

__attribute__((target("avx2"))) static inline void zero_stride(char *address) {
    _mm256_storeu_si256((void *)address, _mm256_setzero_si256());
    _mm256_storeu_si256((void *)(address + VECTOR), _mm256_setzero_si256());
    _mm256_storeu_si256((void *)(address + 2 * (size_t)VECTOR), _mm256_setzero_si256());
    _mm256_storeu_si256((void *)(address + 3 * (size_t)VECTOR), _mm256_setzero_si256());
    __asm__ volatile("" : : : "memory"); /* or the compiler makes the loop a memset again */
}

/* A store that crosses a page costs as much as thirty. So the vectors are aligned, and the ends go
 * in halves, which malloc aligns. */
__attribute__((target("avx2"))) static void zero_with_avx2(char *address, size_t bytes) {
    char *end = address + bytes;
    char *last = end - (uintptr_t)end % VECTOR - STRIDE;
    _mm_storeu_si128((void *)address, _mm_setzero_si128());
    _mm_storeu_si128((void *)(address + VECTOR / 2), _mm_setzero_si128());
    for (address += -(uintptr_t)address % VECTOR; address < last; address += STRIDE) {
        zero_stride(address);
    }
    zero_stride(last);
    _mm_storeu_si128((void *)(end - VECTOR), _mm_setzero_si128());
    _mm_storeu_si128((void *)(end - VECTOR / 2), _mm_setzero_si128());
}

static void zero_small(char *address, size_t bytes) {
    if (bytes >= STRING_BYTES && __builtin_cpu_supports("avx2")) {
        zero_with_avx2(address, bytes);
    } else {
        memset(address, 0, bytes);
    }
}

/* Whole lines go straight to memory, without being read first. The first line does not, since the
 * buffer's user will want it. */
static void stream_zeroes(void *const *blocks, size_t count, size_t bytes) {
    for (size_t i = 0; i < count; i++) {
        char *start = blocks[i];
        char *first = start + LINE_BYTES - (uintptr_t)start % LINE_BYTES;
        char *end = start + bytes - (uintptr_t)(start + bytes) % LINE_BYTES;
        __builtin_prefetch(start);
        __builtin_prefetch(end);
        for (__m128i *line = (void *)first; (char *)line < end; line += 4) {
            _mm_stream_si128(line, _mm_setzero_si128());
            _mm_stream_si128(line + 1, _mm_setzero_si128());
            _mm_stream_si128(line + 2, _mm_setzero_si128());
            _mm_stream_si128(line + 3, _mm_setzero_si128());
        }
        memset(start, 0, (size_t)(first - start));
        memset(end, 0, (size_t)(start + bytes - end));
    }
    _mm_sfence();
}
#else
static void stream_zeroes(void *const *blocks, size_t count, size_t bytes) {
    for (size_t i = 0; i < count; i++) {
        memset(blocks[i], 0, bytes);
    }
}

static void zero_small(char *address, size_t bytes) {
    memset(address, 0, bytes);
}
#endif

static bool was_half_filled(const char *block, size_t bytes) {
    uint64_t middle;
    memcpy(&middle, block + bytes / 2, sizeof middle);
    return middle != 0;
}

/* Streaming is three times as fast as zeroing through the cache, but whoever fills the block then
 * has to fetch it after all, and loses a little. The last use stands in for the next. */
bool hr_zero_cold_blocks(void *const *blocks, size_t count, size_t bytes) {
    if (bytes < LEAST_STREAMED_BLOCK_BYTES || count * bytes < LEAST_STREAMED_BYTES ||
        hr_ledger_read(&hr_ledger.held[HR_NATIVE_DIRECT].bytes) <= CACHED_BYTES ||
        was_half_filled(blocks[0], bytes) || was_half_filled(blocks[count - 1], bytes)) {
        return false;
    }
    stream_zeroes(blocks, count, bytes);
    return true;
}

__attribute__((noinline)) static void zero_large(hr_thread *thread, char *address, size_t bytes,
                                                 bool reused) {
    hr_native_enter(thread);
    if (!reused || !hr_zero_cold_blocks(&(void *){address}, 1, bytes)) {
        memset(address, 0, bytes);
    }
    hr_native_leave(thread);
}

void hr_zero_block(hr_thread *thread, char *address, size_t bytes, bool reused) {
    if (bytes <= HR_POLL_CHUNK_BYTES) {
        zero_small(address, bytes);
    } else {
        zero_large(thread, address, bytes, reused);
    }
}
