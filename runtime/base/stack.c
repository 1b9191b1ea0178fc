#include "base/stack.h"

#include "base/memory.h"

#include <stdlib.h>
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

static int compare_items(const void *left, const void *right) {
    uintptr_t a = *(const uintptr_t *)left;
    uintptr_t b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

void hr_stack_make_unique(hr_stack *stack) {
    if (stack->count == 0) {
        return;
    }
    qsort(stack->items, stack->count, sizeof(uintptr_t), compare_items);
    size_t kept = 1;
    for (size_t i = 1; i < stack->count; i++) {
        if (stack->items[i] != stack->items[kept - 1]) {
            stack->items[kept++] = stack->items[i];
        }
    }
    stack->count = kept;
}

void hr_stack_reserve_unique(hr_stack *stack, size_t more, size_t long_count) {
    if (stack->count + more > stack->capacity && stack->count >= long_count) {
        hr_stack_make_unique(stack);
        more += stack->count; /* so that the next sort is as far off */
    }
    hr_stack_reserve(stack, more);
}

bool hr_stack_holds(const hr_stack *stack, uintptr_t item) {
    return stack->count != 0 &&
           bsearch(&item, stack->items, stack->count, sizeof item, compare_items) != NULL;
}
