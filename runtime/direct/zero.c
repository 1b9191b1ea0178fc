#include "direct/zero.h"

#include "heaprig/safepoint.h"

#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>

/* From this size on glibc's memset is a string instruction, which is slow to start. */
enum { STRING_BYTES = 2048, VECTOR = sizeof(__m256i), STRIDE = 4 * VECTOR };

__attribute__((target("avx2"))) static inline void zero_stride(char *address) {
    _mm256_storeu_si256((void *)address, _mm256_setzero_si256());
    _mm256_storeu_si256((void *)(address + VECTOR), _mm256_setzero_si256());
    _mm256_storeu_si256((void *)(address + 2 * (size_t)VECTOR), _mm256_setzero_si256());
    _mm256_storeu_si256((void *)(address + 3 * (size_t)VECTOR), _mm256_setzero_si256());
    __asm__ volatile("" : : : "memory"); /* or the compiler makes the loop a memset again */
}

/* Only the first vector and the last stride may be misaligned. */
__attribute__((target("avx2"))) static void zero_with_avx2(char *address, size_t bytes) {
    char *last = address + bytes - STRIDE;
    _mm256_storeu_si256((void *)address, _mm256_setzero_si256());
    for (address += -(uintptr_t)address % VECTOR; address < last; address += STRIDE) {
        zero_stride(address);
    }
    zero_stride(last);
}

static void zero_small(char *address, size_t bytes) {
    if (bytes >= STRING_BYTES && __builtin_cpu_supports("avx2")) {
        zero_with_avx2(address, bytes);
    } else {
        memset(address, 0, bytes);
    }
}
#else
static void zero_small(char *address, size_t bytes) {
    memset(address, 0, bytes);
}
#endif

void hr_direct_zero(hr_thread *thread, char *address, size_t bytes) {
    if (bytes <= HR_POLL_CHUNK_BYTES) {
        zero_small(address, bytes);
        return;
    }
    hr_native_enter(thread);
    memset(address, 0, bytes);
    hr_native_leave(thread);
}
