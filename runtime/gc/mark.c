#include "gc/mark.h"

#include "gc/evacuate.h"
#include "gc/verify.h"
#include "gc/work.h"
#include "heap/heap.h"
#include "heap/watch.h"
#include "safepoint/world.h"

/* How much a worker does between looks at the clock and at hungry workers. */
enum { ROUND_SLOTS = 1024, STRESS_ROUND_SLOTS = 16 };

static hr_work_pool pool;
static HR_CACHE_ALIGNED _Atomic size_t marked_bytes;

static struct {
    uint64_t deadline_ns;
    size_t marked_goal;
} slice;

void hr_marking_begin(void) {
    hr_copy_buffers_retire(); /* their lines are not fresh */
    hr_lines_begin_marking();
    hr_active.log_floor = 1;
    marked_bytes = 0;
}

void hr_marking_add(hr_stack *shaded) {
    hr_work_give(&pool, shaded);
}

size_t hr_marked_bytes(void) {
    return marked_bytes;
}

static __attribute__((noinline)) void mark_lines(uint8_t *first, const uint8_t *last) {
    for (; first < last; first++) {
        __atomic_store_n(first, hr_lines.colour, __ATOMIC_RELAXED);
    }
}

/* An object is marked when it is popped, by when its prefetch has had time. The marks are plain
 * stores: two workers may both mark one object, which costs a little work and nothing else. */
HR_INLINE size_t mark_round(hr_stack *stack, bool wide) {
    const uint8_t colour = hr_lines.colour;
    const uint64_t coloured = (uint64_t)colour << HR_MARK_COLOUR_SHIFT;
    const uintptr_t marks_base = hr_lines.marks_base;
    ptrdiff_t budget = hr_heap.options.stress != 0 ? STRESS_ROUND_SLOTS : ROUND_SLOTS;
    uintptr_t *bottom = stack->items;
    uintptr_t *top = bottom + stack->count;
    size_t bytes = 0;
    for (; top != bottom && budget > 0; budget--) {
        uintptr_t item = *--top;
        char *object = hr_item_object(item);
        uint64_t mark = hr_mark_word((hr_ref){object});
        const hr_type *type = hr_type_in(mark);
        if (HR_LIKELY(item < HR_NEXT_PIECE)) {
            uint8_t *first_line = hr_line_mark(marks_base, object);
            if ((mark & coloured) || __atomic_load_n(first_line, __ATOMIC_RELAXED) == HR_FRESH) {
                continue;
            }
            __atomic_store_n(hr_mark_of(object), (mark & ~HR_MARK_COLOUR_MASK) | coloured,
                             __ATOMIC_RELAXED);
            size_t size = hr_size_of(object, type);
            uint8_t *last_line = hr_line_mark(marks_base, object + size - 1);
            __atomic_store_n(first_line, colour, __ATOMIC_RELAXED);
            __atomic_store_n(last_line, colour, __ATOMIC_RELAXED);
            if (HR_UNLIKELY(size > HR_LINE_BYTES)) {
                mark_lines(first_line, last_line);
            }
            bytes += size;
        }
        hr_slots slots = hr_slots_of(item, type);
        if (HR_UNLIKELY((size_t)(top - bottom) + slots.count >= stack->capacity)) {
            stack->count = (size_t)(top - bottom);
            hr_stack_grow(stack, (size_t)slots.count + 1);
            bottom = stack->items;
            top = bottom + stack->count;
        }
        if (HR_UNLIKELY(slots.more)) {
            *top++ = item + HR_NEXT_PIECE;
        }
        for (uint32_t i = 0; i < slots.count; i++) {
            char *target = hr_slot_load(slots.base + slots.offsets[i], wide);
            if (target) {
                __builtin_prefetch(target, 1);
                *top++ = (uintptr_t)target;
            }
        }
        budget -= slots.count;
    }
    stack->count = (size_t)(top - bottom);
    return bytes;
}

static void mark_share(hr_mutator *worker) {
    hr_stack *stack = &worker->to_mark;
    hr_work_join(&pool);
    for (size_t round = 1; stack->count != 0 || hr_work_take(&pool, stack); round++) {
        size_t bytes = hr_active.wide_refs ? mark_round(stack, true) : mark_round(stack, false);
        if ((marked_bytes += bytes) >= slice.marked_goal && hr_now_ns() >= slice.deadline_ns) {
            hr_work_quit(&pool, stack);
            return;
        }
        hr_work_offer(&pool, stack, round);
    }
}

static char *survivor(char *object) {
    return hr_is_marked(object) ? object : NULL;
}

static bool is_marked(char *object) {
    return hr_is_marked(object);
}

bool hr_marking_step(hr_mutator *self, uint64_t deadline_ns, size_t least_bytes) {
    slice.deadline_ns = deadline_ns;
    slice.marked_goal = marked_bytes + least_bytes;
    do {
        hr_world_share(self, mark_share);
    } while (pool.available != 0 &&
             (marked_bytes < slice.marked_goal || hr_now_ns() < deadline_ns));
    if (pool.available != 0) {
        return false;
    }
    if (hr_heap.options.verify) {
        hr_verify_heap("at the end of marking", is_marked);
    }
    hr_watches_sweep_old(survivor);
    hr_lines_end_marking();
    hr_active.log_floor = hr_active.young_start;
    hr_heap_found_live(marked_bytes);
    return true;
}

void hr_marking_abandon(void) {
    hr_work_clear(&pool);
    hr_active.log_floor = hr_active.young_start;
}
