/* A growable stack of words. It maps its own memory, so a collection never enters malloc. */
#ifndef HR_BASE_STACK_H
#define HR_BASE_STACK_H

#include "base/numbers.h"

/* All zeroes is empty. */
typedef struct {
    uintptr_t *items;
    size_t count;
    size_t capacity;
} hr_stack;

/* Makes room for `more` items. Aborts if the system refuses: a collection cannot be undone. */
void hr_stack_grow(hr_stack *stack, size_t more);
void hr_stack_free(hr_stack *stack);

/* Gives up capacity that is far beyond both its count and `spare` items. */
void hr_stack_trim(hr_stack *stack, size_t spare);

/* Moves the top `count` items, keeping their order. */
void hr_stack_move(hr_stack *from, hr_stack *to, size_t count);

/* No item is 0. */
void hr_stack_drop_repeats(hr_stack *stack);

/* As hr_stack_reserve, for a set: from `long_count` items on, it drops repeats before it grows. */
void hr_stack_reserve_unique(hr_stack *stack, size_t more, size_t long_count);

HR_INLINE void hr_stack_reserve(hr_stack *stack, size_t more) {
    if (HR_UNLIKELY(stack->count + more > stack->capacity)) {
        hr_stack_grow(stack, more);
    }
}

HR_INLINE void hr_stack_push(hr_stack *stack, uintptr_t item) {
    hr_stack_reserve(stack, 1);
    stack->items[stack->count++] = item;
}

HR_INLINE uintptr_t hr_stack_pop(hr_stack *stack) {
    return stack->items[--stack->count];
}

#endif
