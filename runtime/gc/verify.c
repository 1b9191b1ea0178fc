#include "gc/verify.h"

#include "gc/trace.h"
#include "heap/heap.h"

#include <stdlib.h>

typedef struct {
    const char *when;
    hr_survivor *survivor;
    hr_stack logged; /* sorted */
} verification;

static int compare_items(const void *left, const void *right) {
    uintptr_t a = *(const uintptr_t *)left;
    uintptr_t b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

static bool is_young(const char *address) {
    return hr_active.barrier && (uintptr_t)address >= hr_active.young_start;
}

static const char *fault_of_object(char *object) {
    if ((uintptr_t)object % hr_active.alignment != 0) {
        return "is misaligned";
    }
    if (!hr_heap.collector->holds((hr_region){object, sizeof(uint64_t)})) {
        return "is not in allocated memory";
    }
    uint64_t mark = *hr_mark_of(object);
    uint64_t id = mark >> HR_MARK_TYPE_SHIFT;
    if ((mark & HR_MARK_TAG_MASK) != HR_MARK_TAG || id == 0 || id >= hr_type_count() ||
        memcmp(object + sizeof mark, (const char *)&hr_type_in(mark)->header + sizeof mark,
               hr_active.array_length_offset - sizeof mark) != 0) {
        return "has no valid header";
    }
    if (!hr_heap.collector->holds((hr_region){object, hr_size_of(object, hr_type_in(mark))})) {
        return "runs past allocated memory";
    }
    return NULL;
}

static void check_edge(char *holder, char *slot, char *target, void *data) {
    const verification *self = data;
    const char *fault = fault_of_object(target);
    if (!fault && slot && !is_young(slot) && is_young(target) &&
        !bsearch(&(uintptr_t){(uintptr_t)slot}, self->logged.items, self->logged.count,
                 sizeof(uintptr_t), compare_items)) {
        fault = "is young, but the store missed the write barrier";
    }
    if (!fault && self->survivor && !self->survivor(target)) {
        fault = "is reachable but not marked";
    }
    if (fault && holder) {
        hr_abort("broken heap %s: %p, at offset %td of the %s at %p, %s", self->when,
                 (void *)target, slot - holder, hr_type_of((hr_ref){holder})->name, (void *)holder,
                 fault);
    }
    if (fault) {
        hr_abort("broken heap %s: %p, in a handle, %s", self->when, (void *)target, fault);
    }
}

static void add_log(verification *self, const hr_stack *log) {
    for (size_t i = 0; i < log->count; i++) {
        hr_stack_push(&self->logged, log->items[i]);
    }
}

void hr_verify_heap(const char *when, hr_survivor *survivor) {
    verification self = {.when = when, .survivor = survivor};
    add_log(&self, &hr_heap.orphan_log);
    HR_EACH_MUTATOR(mutator) {
        add_log(&self, &mutator->log);
    }
    hr_stack_reserve(&self.logged, 1); /* qsort takes no null array */
    qsort(self.logged.items, self.logged.count, sizeof(uintptr_t), compare_items);
    hr_live_map live = hr_trace(&(hr_tracer){.edge = check_edge, .data = &self});
    hr_live_map_free(&live);
    hr_stack_free(&self.logged);
}
