#ifndef HR_BASE_NUMBERS_H
#define HR_BASE_NUMBERS_H

#include "heaprig/thread.h"

#define HR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HR_MAX(a, b) ((a) > (b) ? (a) : (b))

/* `unit` is a power of two. */
HR_INLINE size_t hr_round_up(size_t size, size_t unit) {
    return (size + unit - 1) & ~(unit - 1);
}

HR_INLINE size_t hr_round_down(size_t size, size_t unit) {
    return size & ~(unit - 1);
}

/* Never below zero. */
HR_INLINE size_t hr_less(size_t amount, size_t by) {
    return amount > by ? amount - by : 0;
}

HR_INLINE void hr_raise(_Atomic size_t *peak, size_t value) {
    size_t seen = atomic_load_explicit(peak, memory_order_relaxed);
    while (seen < value && !atomic_compare_exchange_weak(peak, &seen, value)) {
    }
}

#endif
