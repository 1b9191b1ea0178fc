/* Unsafe's native memory. Each block keeps its size in front of it, for the summary. */
#include "heaprig/native_memory.h"
#include "heaprig/unsafe.h"

#include <stdlib.h>

typedef struct {
    _Alignas(16) size_t bytes;
} block_header;

static block_header *header_of(void *address) {
    return address ? (block_header *)address - 1 : NULL;
}

hr_status hr_unsafe_reallocate_memory(size_t bytes, void **address) {
    if (bytes == 0) {
        hr_unsafe_free_memory(*address);
        *address = NULL;
        return HR_OK;
    }
    block_header *header = header_of(*address);
    size_t old_bytes = header ? header->bytes : 0;
    header = bytes <= PTRDIFF_MAX - sizeof *header ? realloc(header, sizeof *header + bytes) : NULL;
    if (!header) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "Unable to allocate %zu bytes", bytes);
    }
    header->bytes = bytes;
    if (bytes > old_bytes) {
        hr_native_add(HR_NATIVE_UNSAFE, bytes - old_bytes);
    } else {
        hr_native_subtract(HR_NATIVE_UNSAFE, old_bytes - bytes);
    }
    *address = header + 1;
    return HR_OK;
}

hr_status hr_unsafe_allocate_memory(size_t bytes, void **address) {
    void *block = NULL;
    HR_TRY(hr_unsafe_reallocate_memory(bytes, &block));
    *address = block;
    return HR_OK;
}

void hr_unsafe_free_memory(void *address) {
    block_header *header = header_of(address);
    if (header) {
        hr_native_subtract(HR_NATIVE_UNSAFE, header->bytes);
        free(header);
    }
}
