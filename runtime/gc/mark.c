#include "gc/mark.h"

#include "gc/evacuate.h"
#include "gc/verify.h"
#include "gc/work.h"
#include "heap/heap.h"
#include "heap/watch.h"
#include "safepoint/world.h"

enum {
    ROUND_WORK = 2048, /* objects and array slots between looks at the clock and at the hungry */
    LONGEST_RUN = 1024,
    NEAR_BYTES = 4096,
    QUEUE_LENGTH = 16,
};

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

/* A worker's state for one round, which the compiler keeps in registers. */
typedef struct {
    uint8_t colour;
    uint64_t coloured; /* the colour, in its place in a mark word */
    uintptr_t marks_base;
    size_t bytes;
} marker;

HR_INLINE marker new_marker(void) {
    return (marker){hr_lines.colour, (uint64_t)hr_lines.colour << HR_MARK_COLOUR_SHIFT,
                    hr_lines.marks_base, 0};
}

HR_INLINE void paint_between(uint8_t *line, const uint8_t *last_line, uint8_t colour) {
    while (++line < last_line) {
        __atomic_store_n(line, colour, __ATOMIC_RELAXED);
        for (; (uintptr_t)line % 8 == 7 && line + 8 < last_line; line += 8) {
            __atomic_store_n((uint64_t *)(void *)(line + 1), HR_EACH_BYTE * colour,
                             __ATOMIC_RELAXED);
        }
    }
}

/* Returns false if the object was marked already. The marks are plain stores: two workers may
 * both mark one object, which costs a little work and nothing else. */
HR_INLINE bool paint(marker *self, char *object, uint64_t mark, size_t size) {
    uint8_t *line = hr_line_mark(self->marks_base, object);
    if (HR_UNLIKELY((mark & self->coloured) ||
                    __atomic_load_n(line, __ATOMIC_RELAXED) == HR_FRESH)) {
        return false;
    }
    __atomic_store_n(hr_mark_of(object), (mark & ~HR_MARK_COLOUR_MASK) | self->coloured,
                     __ATOMIC_RELAXED);
    uint8_t *last_line = hr_line_mark(self->marks_base, object + size - 1);
    __atomic_store_n(line, self->colour, __ATOMIC_RELAXED);
    __atomic_store_n(last_line, self->colour, __ATOMIC_RELAXED);
    if (HR_UNLIKELY(size > HR_LINE_BYTES + sizeof(uint64_t))) {
        paint_between(line, last_line, self->colour);
    }
    self->bytes += size;
    return true;
}

HR_INLINE uintptr_t *push_target(uintptr_t *top, const char *slot, bool wide) {
    char *target = hr_slot_load(slot, wide);
    if (target) {
        *top++ = (uintptr_t)target;
    }
    return top;
}

/* Marks an item of any kind. Returns the bytes marked, and adds the slots read to `work`. */
static __attribute__((noinline)) size_t mark_any(hr_stack *stack, uintptr_t item, size_t *work) {
    marker self = new_marker();
    char *object = hr_item_object(item);
    uint64_t mark = hr_mark_word((hr_ref){object});
    const hr_type *type = hr_type_in(mark);
    if ((item < HR_NEXT_PIECE && !paint(&self, object, mark, hr_size_of(object, type))) ||
        !hr_has_slots(type)) {
        return self.bytes;
    }
    hr_slots slots = hr_slots_of(item, type);
    hr_stack_reserve(stack, (size_t)slots.count + 1);
    uintptr_t *top = stack->items + stack->count;
    if (slots.more) {
        *top++ = item + HR_NEXT_PIECE;
    }
    for (uint32_t i = 0; i < slots.count; i++) {
        top = push_target(top, slots.base + slots.offsets[i], hr_active.wide_refs);
    }
    stack->count = (size_t)(top - stack->items);
    *work += slots.count;
    return self.bytes;
}

HR_INLINE bool is_near(uintptr_t a, uintptr_t b) {
    return a - b + NEAR_BYTES < 2 * (size_t)NEAR_BYTES;
}

/* Marks `item`, and goes on depth first while the objects are of its type, a small one, and close
 * together. The type stays in registers, and the hardware prefetches such a run by itself. */
HR_INLINE size_t mark_run(hr_stack *stack, uintptr_t item, size_t *work, bool wide) {
    uint64_t mark = item < HR_NEXT_PIECE ? hr_mark_word((hr_ref){(char *)item}) : 0;
    const uint64_t type_id = mark >> HR_MARK_TYPE_SHIFT;
    const hr_type *type = &hr_types[type_id];
    const size_t size = type->size;
    if (size == 0 || size > HR_SMALL_OBJECT) {
        return mark_any(stack, item, work);
    }
    const uint32_t *const offsets = type->ref_offsets;
    const uint32_t *const offsets_end = offsets + type->ref_count;
    hr_stack_reserve(stack, (size_t)LONGEST_RUN * type->ref_count);
    uintptr_t *const bottom = stack->items;
    uintptr_t *top = bottom + stack->count;
    marker self = new_marker();
    size_t left = LONGEST_RUN;
    for (;; top--) {
        if (paint(&self, (char *)item, mark, size)) {
            for (const uint32_t *offset = offsets; offset != offsets_end; offset++) {
                top = push_target(top, (char *)item + *offset, wide);
            }
        }
        if (--left == 0 || top == bottom || !is_near(top[-1], item)) {
            break;
        }
        item = top[-1];
        mark = hr_mark_word((hr_ref){(char *)item});
        if (mark >> HR_MARK_TYPE_SHIFT != type_id) {
            break;
        }
    }
    stack->count = (size_t)(top - bottom);
    *work += LONGEST_RUN - left;
    return self.bytes;
}

/* An object that is far from the last one waits in a short queue while it is prefetched. */
HR_INLINE size_t mark_round(hr_stack *stack, bool wide) {
    const size_t budget = hr_heap.options.stress != 0 ? 1 : ROUND_WORK;
    uintptr_t queue[QUEUE_LENGTH];
    size_t queued = 0;
    size_t served = 0;
    size_t bytes = 0;
    for (size_t work = 0; work < budget && (stack->count != 0 || served != queued); work++) {
        while (stack->count != 0 && queued - served < QUEUE_LENGTH) {
            uintptr_t item = hr_stack_pop(stack);
            __builtin_prefetch(hr_item_object(item), 1);
            __builtin_prefetch(hr_line_mark(hr_lines.marks_base, hr_item_object(item)), 1);
            queue[queued++ % QUEUE_LENGTH] = item;
        }
        bytes += mark_run(stack, queue[served++ % QUEUE_LENGTH], &work, wide);
    }
    while (queued != served) {
        hr_stack_push(stack, queue[--queued % QUEUE_LENGTH]);
    }
    return bytes;
}

static void mark_share(hr_mutator *worker) {
    hr_stack *stack = &worker->to_mark;
    hr_work_join(&pool);
    for (size_t round = 1; stack->count != 0 || hr_work_take(&pool, stack); round++) {
        size_t bytes = hr_active.wide_refs ? mark_round(stack, true) : mark_round(stack, false);
        marked_bytes += bytes;
        if (marked_bytes >= slice.marked_goal && hr_now_ns() >= slice.deadline_ns) {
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
