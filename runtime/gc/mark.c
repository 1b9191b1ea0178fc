#include "gc/mark.h"

#include "gc/barrier.h"
#include "gc/evacuate.h"
#include "gc/remembered.h"
#include "gc/verify.h"
#include "gc/work.h"
#include "heap/heap.h"
#include "heap/watch.h"
#include "safepoint/share.h"

enum {
    ROUND_WORK = 2048, /* objects and array slots between looks at the clock and at the hungry */
    LONGEST_RUN = 1024,
    NEAR_BYTES = 4096,
    PREFETCH_BYTES = 1024,
    QUEUE_LENGTH = 16,
    LONG_STACK = 8192,
    TWO_LINES_AT_MOST = HR_LINE_BYTES + sizeof(uint64_t), /* the size, wherever the object starts */
};

uint64_t hr_marked_colour = UINT64_C(1) << HR_MARK_COLOUR_SHIFT;

static hr_work_pool pool;
static HR_CACHE_ALIGNED _Atomic size_t marked_bytes;
static _Atomic bool repeats_are_rare; /* in the latest long stack of this marking */

static struct {
    uint64_t deadline_ns;
    size_t marked_goal;
} slice;

void hr_marking_begin(bool minor) {
    hr_copy_buffers_retire(); /* their lines are not fresh */
    hr_lines_begin_marking(minor);
    if (minor) {
        hr_remembered_replay();
    } else {
        hr_marked_colour ^= HR_MARK_COLOUR_MASK;
    }
    hr_barrier_set(HR_BARRIER_MARKING);
    marked_bytes = 0;
    repeats_are_rare = false;
}

/* Keeps the items that are still to be marked and are not in the pool, and flags them as queued.
 * Workers may race here and in paint, and lose one another's bits. Whoever overwrote a colour then
 * holds an item for that object, so it is marked again. */
static void drop_repeats(hr_stack *stack) {
    uintptr_t *items = stack->items;
    const size_t count = stack->count;
    const uint64_t known = hr_marked_colour | HR_MARK_QUEUED;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + QUEUE_LENGTH < count) {
            __builtin_prefetch(hr_item_object(items[i + QUEUE_LENGTH]), 1);
        }
        char *object = (char *)items[i];
        if (items[i] < HR_NEXT_PIECE) {
            uint64_t mark = hr_mark_word((hr_ref){object});
            if ((mark & known) || (hr_line_mark_at(object) & hr_lines.spared)) {
                continue;
            }
            __atomic_store_n(hr_mark_of(object), mark | HR_MARK_QUEUED, __ATOMIC_RELAXED);
        }
        items[kept++] = items[i];
    }
    stack->count = kept;
}

void hr_marking_add(hr_stack *shaded) {
    drop_repeats(shaded);
    hr_work_give(&pool, shaded);
}

/* A graph that is merely deep has nothing to drop, and is left alone while its items are fewer than
 * the objects that have been marked could account for. */
static bool may_hold_repeats(const hr_stack *stack) {
    size_t explained = repeats_are_rare ? marked_bytes / HR_LIVE_BYTES_PER_SPARE_ITEM : 0;
    return stack->count + pool.available >= LONG_STACK + explained;
}

static void give_without_repeats(hr_stack *stack) {
    size_t count = stack->count;
    drop_repeats(stack);
    repeats_are_rare = stack->count > count - count / 8;
    hr_work_give(&pool, stack);
}

/* An item that has left the pool must not pass for a repeat of itself. */
static bool take_from_pool(hr_stack *stack) {
    if (!hr_work_take(&pool, stack)) {
        return false;
    }
    for (const uintptr_t *item = stack->items, *end = item + stack->count; item != end; item++) {
        uint64_t mark = *item < HR_NEXT_PIECE ? hr_mark_word((hr_ref){(char *)*item}) : 0;
        if (mark & HR_MARK_QUEUED) {
            __atomic_store_n(hr_mark_of((char *)*item), mark & ~HR_MARK_QUEUED, __ATOMIC_RELAXED);
        }
    }
    return true;
}

size_t hr_marked_bytes(void) {
    return marked_bytes;
}

/* A worker's state for one round, which the compiler keeps in registers. */
typedef struct {
    uint8_t spared;
    uint64_t colour;
    uintptr_t marks_base;
    size_t bytes;
} marker;

HR_INLINE marker new_marker(void) {
    return (marker){hr_lines.spared, hr_marked_colour, hr_lines.marks_base, 0};
}

HR_INLINE void paint_between(uint8_t *line, const uint8_t *last_line) {
    while (++line < last_line) {
        __atomic_store_n(line, HR_PAINTED, __ATOMIC_RELAXED);
        for (; (uintptr_t)line % 8 == 7 && line + 8 < last_line; line += 8) {
            __atomic_store_n((uint64_t *)(void *)(line + 1), HR_EACH_BYTE * HR_PAINTED,
                             __ATOMIC_RELAXED);
        }
    }
}

/* Returns false if the object was marked already. The marks are plain stores: two workers may
 * both mark one object, which costs a little work and nothing else. */
HR_INLINE bool paint(marker *self, char *object, uint64_t mark, size_t size) {
    uint8_t *line = hr_line_mark(self->marks_base, object);
    if (HR_UNLIKELY((mark & self->colour) ||
                    (__atomic_load_n(line, __ATOMIC_RELAXED) & self->spared))) {
        return false;
    }
    __atomic_store_n(hr_mark_of(object),
                     (mark & ~(HR_MARK_COLOUR_MASK | HR_MARK_QUEUED)) | self->colour,
                     __ATOMIC_RELAXED);
    uint8_t *last_line = hr_line_mark(self->marks_base, object + size - 1);
    __atomic_store_n(line, HR_PAINTED, __ATOMIC_RELAXED);
    __atomic_store_n(last_line, HR_PAINTED, __ATOMIC_RELAXED);
    if (HR_UNLIKELY(size > TWO_LINES_AT_MOST)) {
        paint_between(line, last_line);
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

HR_INLINE bool is_within(uintptr_t a, uintptr_t b, size_t distance) {
    return a - b + distance <= 2 * distance;
}

/* The objects of a run are of one small type. */
typedef struct {
    uint64_t type_id;
    size_t size;
    const uint32_t *offsets;
    uint32_t ref_count;
    bool wide;
} run_shape;

/* Pushes all the object's targets but the last, which it returns; 0 if there is none. */
HR_INLINE uintptr_t push_all_but_last(uintptr_t **top, const char *object, run_shape shape) {
    uintptr_t last = 0;
#pragma GCC unroll 2
    for (uint32_t i = 0; i < shape.ref_count; i++) {
        char *target = hr_slot_load(object + shape.offsets[i], shape.wide);
        if (target) {
            if (last != 0) {
                *(*top)++ = last;
            }
            last = (uintptr_t)target;
        }
    }
    return last;
}

/* Marks `item`, and goes on depth first while the objects are of its shape and close together. The
 * shape and the next object stay in registers. References mostly lead to older, lower addresses. */
HR_INLINE size_t mark_run(hr_stack *stack, uintptr_t item, size_t *work, run_shape shape) {
    hr_stack_reserve(stack, (size_t)LONGEST_RUN * shape.ref_count);
    uintptr_t *const bottom = stack->items;
    uintptr_t *top = bottom + stack->count;
    marker self = new_marker();
    size_t left = LONGEST_RUN;
    size_t reach = 2 * shape.size; /* until it is a run, anything further would miss the cache */
    for (uint64_t mark = hr_mark_word((hr_ref){(char *)item});;) {
        uintptr_t next = paint(&self, (char *)item, mark, shape.size)
                             ? push_all_but_last(&top, (char *)item, shape)
                             : 0;
        left--;
        if (next == 0) {
            if (top == bottom) {
                break;
            }
            next = *--top;
        }
        bool goes_on = left != 0 && is_within(next, item, reach);
        mark = goes_on ? hr_mark_word((hr_ref){(char *)next}) : 0;
        if (mark >> HR_MARK_TYPE_SHIFT != shape.type_id) {
            *top++ = next;
            break;
        }
        item = next;
        reach = NEAR_BYTES;
        __builtin_prefetch((char *)(item - PREFETCH_BYTES), 1);
    }
    stack->count = (size_t)(top - bottom);
    *work += LONGEST_RUN - left;
    return self.bytes;
}

/* The nodes of lists and trees have loops of their own. */
HR_INLINE size_t mark_from(hr_stack *stack, uintptr_t item, size_t *work, bool wide) {
    uint64_t mark = item < HR_NEXT_PIECE ? hr_mark_word((hr_ref){(char *)item}) : 0;
    const hr_type *type = hr_type_in(mark);
    const size_t size = type->size;
    const uint64_t id = mark >> HR_MARK_TYPE_SHIFT;
    const uint32_t *offsets = type->ref_offsets;
    if (size == 0 || size > HR_SMALL_OBJECT) {
        return mark_any(stack, item, work);
    }
    if (size <= TWO_LINES_AT_MOST && type->ref_count == 1) {
        return mark_run(stack, item, work,
                        (run_shape){id, size, (uint32_t[]){offsets[0]}, 1, wide});
    }
    if (size <= TWO_LINES_AT_MOST && type->ref_count == 2) {
        const uint32_t both[] = {offsets[0], offsets[1]};
        return mark_run(stack, item, work, (run_shape){id, size, both, 2, wide});
    }
    return mark_run(stack, item, work, (run_shape){id, size, offsets, type->ref_count, wide});
}

/* Out of line, so that a run has all the registers. */
static __attribute__((noinline)) size_t mark_item(hr_stack *stack, uintptr_t item, size_t *work) {
    return hr_active.wide_refs ? mark_from(stack, item, work, true)
                               : mark_from(stack, item, work, false);
}

/* An object that is far from the last one waits in a short queue while it is prefetched. */
static size_t mark_round(hr_stack *stack) {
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
        bytes += mark_item(stack, queue[served++ % QUEUE_LENGTH], &work);
    }
    while (queued != served) {
        hr_stack_push(stack, queue[--queued % QUEUE_LENGTH]);
    }
    return bytes;
}

static void mark_share(hr_thread *worker) {
    hr_stack *stack = &hr_mutator_of(worker)->to_mark;
    hr_work_join(&pool);
    for (size_t round = 1; stack->count != 0 || take_from_pool(stack); round++) {
        marked_bytes += mark_round(stack);
        bool is_over = marked_bytes >= slice.marked_goal && hr_now_ns() >= slice.deadline_ns;
        if ((is_over || stack->count >= LONG_STACK) && may_hold_repeats(stack)) {
            give_without_repeats(stack);
        }
        if (is_over) {
            hr_work_quit(&pool, stack);
            return;
        }
        hr_work_offer(&pool, stack, round);
    }
}

static char *survivor(char *object) {
    return hr_is_marked(object) ? object : NULL;
}

bool hr_marking_step(hr_mutator *self, uint64_t deadline_ns, size_t least_bytes) {
    slice.deadline_ns = deadline_ns;
    slice.marked_goal = marked_bytes + least_bytes;
    do {
        hr_share(&self->member, mark_share);
    } while (pool.available != 0 &&
             (marked_bytes < slice.marked_goal || hr_now_ns() < deadline_ns));
    if (pool.available != 0) {
        return false;
    }
    if (hr_heap.options.verify) {
        hr_verify_heap("at the end of marking", survivor);
    }
    hr_stack_trim(&pool.items, marked_bytes / HR_LIVE_BYTES_PER_SPARE_ITEM);
    hr_watches_sweep_old(survivor);
    hr_lines_end_marking();
    hr_copy_buffers_retire(); /* their lines are not recent */
    hr_remembered_begin();
    return true;
}

void hr_marking_abandon(void) {
    hr_work_clear(&pool);
    hr_remembered_stop();
}
