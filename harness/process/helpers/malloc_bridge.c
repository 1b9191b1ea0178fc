/* Preloaded behind an allocator, this leads the other ways to allocate to its malloc: operator new,
 * and jemalloc's own functions. Where the allocator lacks one, a second allocator that the program
 * links would otherwise serve it, and the two would free each other's blocks. */
#include "cxx_library.h"

#include <malloc.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT(type, name, symbol, ...)                                                            \
    __attribute__((visibility("default"))) type name(__VA_ARGS__) __asm__(symbol);                 \
    type name(__VA_ARGS__)
#define UNUSED __attribute__((unused))

static void *allocate(size_t bytes, size_t alignment) {
    return alignment > sizeof(void *) ? memalign(alignment, bytes) : malloc(bytes);
}

/* ---- C++ ---- */

/* No operator has more than three arguments, and all are passed in integer registers. */
typedef void *operator_function(size_t, size_t, size_t);

#define FORWARD(symbol)                                                                            \
    EXPORT(void *, hr_forward##symbol, #symbol, size_t first, size_t second, size_t third) {       \
        static operator_function *_Atomic standard;                                                \
        operator_function *known = standard;                                                       \
        if (!known) {                                                                              \
            standard = known = (operator_function *)hr_cxx_library_function(#symbol);              \
        }                                                                                          \
        return known(first, second, third);                                                        \
    }
#define FORWARD_FORMS(symbol)                                                                      \
    FORWARD(symbol)                                                                                \
    FORWARD(symbol##RKSt9nothrow_t)                                                                \
    FORWARD(symbol##St11align_val_t)                                                               \
    FORWARD(symbol##St11align_val_tRKSt9nothrow_t)

FORWARD_FORMS(_Znwm)
FORWARD_FORMS(_Znam)
FORWARD_FORMS(_ZdlPv)
FORWARD_FORMS(_ZdaPv)
FORWARD(_ZdlPvm)
FORWARD(_ZdaPvm)
FORWARD(_ZdlPvmSt11align_val_t)
FORWARD(_ZdaPvmSt11align_val_t)

/* ---- jemalloc ---- */

enum { LOG_ALIGNMENT_MASK = 0x3f, ZERO_FLAG = 0x40 };

static size_t alignment_of(int flags) {
    return (size_t)1 << (flags & LOG_ALIGNMENT_MASK);
}

static void *zero_from(char *block, size_t offset, int flags) {
    size_t usable = block && (flags & ZERO_FLAG) ? malloc_usable_size(block) : 0;
    if (usable > offset) {
        memset(block + offset, 0, usable - offset);
    }
    return block;
}

EXPORT(void *, hr_mallocx, "mallocx", size_t bytes, int flags) {
    return zero_from(allocate(bytes, alignment_of(flags)), 0, flags);
}

EXPORT(void *, hr_rallocx, "rallocx", void *block, size_t bytes, int flags) {
    size_t before = malloc_usable_size(block);
    if (alignment_of(flags) <= sizeof(void *)) {
        return zero_from(realloc(block, bytes), before, flags);
    }
    void *moved = allocate(bytes, alignment_of(flags));
    size_t kept = before < bytes ? before : bytes;
    if (moved) {
        memcpy(moved, block, kept);
        free(block);
    }
    return zero_from(moved, kept, flags);
}

/* It may always decline to resize. */
EXPORT(size_t, hr_xallocx, "xallocx", void *block, size_t bytes UNUSED, size_t extra UNUSED,
       int flags UNUSED) {
    return malloc_usable_size(block);
}

EXPORT(size_t, hr_sallocx, "sallocx", void *block, int flags UNUSED) {
    return malloc_usable_size(block);
}

EXPORT(size_t, hr_nallocx, "nallocx", size_t bytes, int flags UNUSED) {
    return bytes;
}

EXPORT(void, hr_dallocx, "dallocx", void *block, int flags UNUSED) {
    free(block);
}

EXPORT(void, hr_sdallocx, "sdallocx", void *block, size_t bytes UNUSED, int flags UNUSED) {
    free(block);
}
