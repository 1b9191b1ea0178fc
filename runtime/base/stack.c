#include "base/stack.h"

#include "base/memory.h"

#include <string.h>

enum { FIRST_CAPACITY = 2048, LEAST_TRIMMED_CAPACITY = HR_GRANULE / sizeof(uintptr_t) };

void hr_stack_grow(hr_stack *stack, size_t more) {
    size_t capacity = HR_MAX(stack->capacity, (size_t)FIRST_CAPACITY);
    while (capacity < stack->count + more) {
        capacity *= 2;
    }
    hr_stack grown = {hr_table_map_or_abort(capacity * sizeof(uintptr_t)), stack->count, capacity};
    if (stack->count != 0) {
        memcpy(grown.items, stack->items, stack->count * sizeof(uintptr_t));
    }
    hr_stack_free(stack);
    *stack = grown;
}

void hr_stack_free(hr_stack *stack) {
    hr_table_unmap(stack->items, stack->capacity * sizeof(uintptr_t));
    *stack = (hr_stack){0};
}

void hr_stack_trim(hr_stack *stack, size_t spare) {
    size_t least = HR_MAX(HR_MAX(2 * stack->count, spare), (size_t)LEAST_TRIMMED_CAPACITY);
    size_t capacity = stack->capacity;
    while (capacity / 2 >= least) {
        capacity /= 2;
    }
    if (capacity != stack->capacity) {
        hr_table_unmap(stack->items + capacity, (stack->capacity - capacity) * sizeof(uintptr_t));
        stack->capacity = capacity;
    }
}

void hr_stack_move(hr_stack *from, hr_stack *to, size_t count) {
    if (count != 0) {
        hr_stack_reserve(to, count);
        from->count -= count;
        memcpy(to->items + to->count, from->items + from->count, count * sizeof(uintptr_t));
        to->count += count;
    }
}

/* By hashing, which takes one pass, and touches memory only for the items that differ. */
void hr_stack_drop_repeats(hr_stack *stack) {
    if (stack->count < 2) {
        return;
    }
    int shift = __builtin_clzll(stack->count + stack->count / 2);
    size_t mask = SIZE_MAX >> shift;
    uintptr_t *seen = hr_table_map_or_abort((mask + 1) * sizeof *seen);
    size_t kept = 0;
    for (size_t i = 0; i < stack->count; i++) {
        uintptr_t item = stack->items[i];
        size_t at = item * UINT64_C(0x9e3779b97f4a7c15) >> shift;
        while (seen[at] != 0 && seen[at] != item) {
            at = (at + 1) & mask;
        }
        if (seen[at] == 0) {
            stack->items[kept++] = seen[at] = item;
        }
    }
    stack->count = kept;
    hr_table_unmap(seen, (mask + 1) * sizeof *seen);
}

void hr_stack_reserve_unique(hr_stack *stack, size_t more, size_t long_count) {
    if (stack->count + more > stack->capacity && stack->count >= long_count) {
        hr_stack_drop_repeats(stack);
        more += stack->count; /* so that the next pass is as far off */
    }
    hr_stack_reserve(stack, more);
}
