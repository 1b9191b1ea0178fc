/* A worker claims an object by swapping its mark word for CLAIMED, copies it, and then publishes
 * the forwarding address with a release store. A worker that is alone skips the claim. */
#include "gc/evacuate.h"

#include "gc/mark.h"
#include "gc/work.h"
#include "heap/heap.h"
#include "heap/roots.h"
#include "safepoint/share.h"

#define CLAIMED HR_MARK_FORWARDED
#define AGE_MASK ((uint64_t)HR_MAX_AGE << HR_MARK_AGE_SHIFT)

enum {
    ROUND_SLOTS = 1024,
    LOG_PREFETCH_DISTANCE = 8,
};

/* Each combination is compiled by itself. */
typedef struct {
    bool wide;
    bool parallel;
} mode;

static struct {
    hr_region from;
    hr_copy_source *source;
    bool marking;
    bool parallel;
    uint64_t number;
    hr_mutator *leader;
} job;

static hr_work_pool pool;
static _Atomic size_t copied_bytes;

/* A worker's state for one round, which the compiler keeps in registers. */
typedef struct {
    hr_mutator *worker;
    uintptr_t from_start;
    size_t from_size;
    char *cursor;
    char *end;
    uintptr_t *top; /* of worker->to_scan */
    size_t copied;
    const hr_type *type; /* the latest that it met */
} copier;

HR_INLINE copier copier_open(hr_mutator *worker) {
    hr_stack_reserve(&worker->to_scan, 1);
    hr_region buffer = worker->copy_buffer;
    return (copier){worker,
                    (uintptr_t)job.from.start,
                    job.from.size,
                    buffer.start,
                    (char *)((uintptr_t)buffer.start + buffer.size),
                    worker->to_scan.items + worker->to_scan.count,
                    0,
                    hr_types};
}

HR_INLINE void copier_close(copier *self) {
    self->worker->copy_buffer = (hr_region){self->cursor, (size_t)(self->end - self->cursor)};
    self->worker->to_scan.count = (size_t)(self->top - self->worker->to_scan.items);
    atomic_fetch_add_explicit(&copied_bytes, self->copied, memory_order_relaxed);
}

/* A predicted branch lets the processor read the type before the mark word has arrived. */
HR_INLINE const hr_type *type_in(copier *self, uint64_t mark) {
    if (HR_UNLIKELY((mark ^ self->type->header[0]) >> HR_MARK_TYPE_SHIFT != 0)) {
        self->type = hr_type_in(mark);
        __asm__ volatile(""); /* keeps it a branch */
    }
    return self->type;
}

HR_INLINE void reserve_items(copier *self, size_t count) {
    hr_stack *stack = &self->worker->to_scan;
    if (HR_UNLIKELY((size_t)(self->top - stack->items) + count > stack->capacity)) {
        stack->count = (size_t)(self->top - stack->items);
        hr_stack_grow(stack, count);
        self->top = stack->items + stack->count;
    }
}

static __attribute__((noinline)) hr_region take_memory(hr_mutator *worker, size_t size) {
    hr_region region = job.source(worker, size, size > HR_SMALL_OBJECT ? size : HR_BUFFER_BYTES);
    if (!region.start) {
        hr_abort("the copy reserve is exhausted");
    }
    return region;
}

/* A larger object that does not fit leaves the buffer as it is. */
HR_INLINE char *place(copier *self, size_t size) {
    if (HR_UNLIKELY((uintptr_t)self->cursor + size > (uintptr_t)self->end)) {
        hr_region region = take_memory(self->worker, size);
        if (size > HR_SMALL_OBJECT) {
            return region.start;
        }
        self->cursor = region.start;
        self->end = region.start + region.size;
    }
    self->cursor += size;
    return self->cursor - size;
}

static __attribute__((noinline)) uint64_t await_copy(char *object) {
    uint64_t mark;
    uint32_t rounds = 0;
    while ((mark = __atomic_load_n(hr_mark_of(object), __ATOMIC_ACQUIRE)) == CLAIMED) {
        hr_back_off(&rounds);
    }
    return mark;
}

/* Leaves out the mark word. Two overlapping moves cover any small size. */
HR_INLINE void copy_body(char *copy, const char *object, size_t size) {
    const size_t word = sizeof(uint64_t);
    if (size <= 2 * word) {
        if (size > word) {
            memcpy(copy + word, object + word, word);
        }
    } else if (HR_LIKELY(size <= 5 * word)) {
        memcpy(copy + word, object + word, 2 * word);
        memcpy(copy + size - 2 * word, object + size - 2 * word, 2 * word);
    } else {
        memcpy(copy + word, object + word, size - word);
    }
}

/* The caller has reserved an item. */
HR_INLINE char *forward(copier *self, char *object, mode how) {
    uint64_t mark = __atomic_load_n(hr_mark_of(object), __ATOMIC_ACQUIRE);
    if ((mark & HR_MARK_TAG_MASK) == HR_MARK_FORWARDED ||
        (how.parallel && !__atomic_compare_exchange_n(hr_mark_of(object), &mark, CLAIMED, false,
                                                      __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE))) {
        if (how.parallel && HR_UNLIKELY(mark == CLAIMED)) {
            mark = await_copy(object);
        }
        return (char *)(uintptr_t)(mark - HR_MARK_FORWARDED);
    }
    const hr_type *type = type_in(self, mark);
    size_t size = hr_size_of(object, type);
    char *copy = place(self, size);
    copy_body(copy, object, size);
    *hr_mark_of(copy) = mark + ((mark & AGE_MASK) != AGE_MASK ? 1U << HR_MARK_AGE_SHIFT : 0U);
    __atomic_store_n(hr_mark_of(object), (uintptr_t)copy | HR_MARK_FORWARDED, __ATOMIC_RELEASE);
    self->copied += size;
    if (hr_has_slots(type)) {
        *self->top++ = (uintptr_t)copy;
    }
    return copy;
}

/* Leaves the header to hr_marking_add, which prefetches it. */
static __attribute__((noinline)) void shade(hr_mutator *worker, char *object) {
    if (!(hr_line_mark_at(object) & hr_lines.spared)) {
        hr_stack_push(&worker->to_mark, (uintptr_t)object);
    }
}

HR_INLINE void visit(copier *self, char *slot, bool wide, mode how) {
    char *target = hr_slot_load(slot, wide);
    if ((uintptr_t)target - self->from_start < self->from_size) {
        hr_slot_store(slot, forward(self, target, how), wide);
    } else if (target && job.marking) {
        shade(self->worker, target);
    }
}

HR_INLINE void scan_round(hr_mutator *worker, mode how) {
    copier self = copier_open(worker);
    for (ptrdiff_t budget = ROUND_SLOTS; self.top != worker->to_scan.items && budget > 0;) {
        uintptr_t item = *--self.top;
        hr_slots slots = hr_slots_of(item, type_in(&self, *hr_mark_of(hr_item_object(item))));
        reserve_items(&self, (size_t)slots.count + 1);
        if (HR_UNLIKELY(slots.more)) {
            *self.top++ = item + HR_NEXT_PIECE;
        }
        for (uint32_t i = 0; i < slots.count; i++) {
            visit(&self, slots.base + slots.offsets[i], how.wide, how);
        }
        budget -= slots.count;
    }
    copier_close(&self);
}

HR_INLINE void scan_log(hr_mutator *worker, hr_stack *log, mode how) {
    copier self = copier_open(worker);
    const uintptr_t *slots = log->items;
    size_t count = log->count;
    reserve_items(&self, count);
    for (size_t i = 0; i < count; i++) {
        if (i + LOG_PREFETCH_DISTANCE < count) {
            __builtin_prefetch((const char *)slots[i + LOG_PREFETCH_DISTANCE], 1);
        }
        visit(&self, (char *)slots[i], how.wide, how);
    }
    log->count = 0;
    copier_close(&self);
}

#define IN_JOB_MODE(function, ...)                                                                 \
    (hr_active.wide_refs ? (job.parallel ? function(__VA_ARGS__, (mode){true, true})               \
                                         : function(__VA_ARGS__, (mode){true, false}))             \
                         : (job.parallel ? function(__VA_ARGS__, (mode){false, true})              \
                                         : function(__VA_ARGS__, (mode){false, false})))

static void visit_log(hr_mutator *worker, hr_stack *log) {
    if (log->count != 0) {
        IN_JOB_MODE(scan_log, worker, log);
    }
}

static void visit_roots(hr_ref *roots, size_t count, void *worker) {
    copier self = copier_open(worker);
    reserve_items(&self, count);
    for (size_t i = 0; i < count; i++) {
        visit(&self, (char *)&roots[i].address, true, (mode){.parallel = job.parallel});
    }
    copier_close(&self);
}

static void drain(hr_mutator *worker, size_t *round) {
    while (worker->to_scan.count != 0) {
        IN_JOB_MODE(scan_round, worker);
        if (job.parallel) {
            hr_work_offer(&pool, &worker->to_scan, ++*round);
        }
    }
}

static void claim_thread(hr_mutator *worker, hr_mutator *owner, size_t *round) {
    if (owner->roots_claimed != job.number &&
        atomic_exchange(&owner->roots_claimed, job.number) != job.number) {
        hr_visit_thread_roots(owner, visit_roots, worker);
        visit_log(worker, &owner->log);
        drain(worker, round);
    }
}

/* A worker starts on its own objects, which are in its cache. */
static void evacuate_share(hr_thread *thread) {
    hr_mutator *worker = hr_mutator_of(thread);
    size_t round = 0;
    hr_work_join(&pool);
    claim_thread(worker, worker, &round);
    if (worker == job.leader) {
        hr_visit_global_roots(visit_roots, worker);
        visit_log(worker, &hr_heap.orphan_log);
    }
    HR_EACH_MUTATOR(owner) {
        claim_thread(worker, owner, &round);
    }
    do {
        drain(worker, &round);
    } while (hr_work_take(&pool, &worker->to_scan));
    hr_marking_add(&worker->to_mark);
}

size_t hr_evacuate(hr_mutator *self, hr_region from, hr_copy_source *source, bool marking) {
    job.from = from;
    job.source = source;
    job.marking = marking;
    job.parallel = hr_share_has_helpers();
    job.number++;
    job.leader = self;
    copied_bytes = 0;
    do {
        hr_share(&self->member, evacuate_share);
        job.leader = NULL;
    } while (pool.available != 0);
    return copied_bytes;
}

char *hr_evacuated_survivor(char *object) {
    if ((uintptr_t)object - (uintptr_t)job.from.start >= job.from.size) {
        return object;
    }
    uint64_t mark = *hr_mark_of(object);
    return (mark & HR_MARK_TAG_MASK) == HR_MARK_FORWARDED
               ? (char *)(uintptr_t)(mark - HR_MARK_FORWARDED)
               : NULL;
}

void hr_copy_buffers_retire(void) {
    HR_EACH_MUTATOR(mutator) {
        mutator->copy_buffer = (hr_region){0};
        mutator->holes = (hr_holes){0};
    }
}

void hr_evacuation_stop(void) {
    hr_work_clear(&pool);
}
