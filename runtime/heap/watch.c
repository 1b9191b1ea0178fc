#include "heap/watch.h"

#include "heap/heap.h"

enum {
    BATCH = 256,     /* what a thread takes at a time */
    MOST_OWN = 1024, /* beyond which it hands its list over, for others to search */
    SMALL_TABLE = 1 << 15,
    HEAP_BYTES_PER_WATCH = 32, /* with fewer watches, the heap's own growth collects soon enough */
    SEGMENT_WATCHES = HR_GRANULE / sizeof(hr_watch),
};

/* A stale hr_cleanable may read a segment at any time, so it stays mapped. While it is idle it
 * reads as zeroes, which no armed generation equals. */
typedef struct {
    hr_watch watches[SEGMENT_WATCHES];
    size_t free_count; /* during hr_watches_trim */
} segment;

_Static_assert(sizeof(segment) <= HR_GRANULE, "a segment is found from a watch's address");

#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static hr_spin_lock lock;
static hr_stack free_list; /* under the lock */

/* Under the lock on a running thread, or with the world stopped. */
static hr_stack segments, idle_segments, young, old;
static struct {
    uint64_t last_generation; /* of the watches in idle segments */
    size_t searched;          /* what the latest search left on the lists */
    size_t live;              /* what the latest old collection left */
    size_t before_backlog;    /* listed and pending, when the backlog was last small */
    size_t trimmed;           /* in use at the latest trim; 0 if the table has grown since */
} table;

/* With the world stopped. */
static hr_stack dead, spent;

/* Acquires, so that the watch is reused only after hr_clean has read its fields. */
static bool is_armed(hr_watch *watch) {
    return atomic_load_explicit(&watch->generation, memory_order_acquire) % 2 != 0;
}

bool hr_clean(hr_cleanable cleanable) {
    hr_watch *watch = cleanable.watch;
    uint64_t armed = cleanable.generation;
    if (!watch || atomic_load_explicit(&watch->generation, memory_order_acquire) != armed) {
        return false;
    }
    hr_clean_action *action = LOAD(watch->action);
    void *data = LOAD(watch->data);
    size_t word = LOAD(watch->word);
    if (!atomic_compare_exchange_strong(&watch->generation, &armed, armed + 1)) {
        return false;
    }
    if (action) {
        action(data, word);
    }
    return true;
}

void hr_watch_fire(hr_watch *watch) {
    hr_clean((hr_cleanable){watch, LOAD(watch->generation) | 1});
}

void hr_watches_free(const uintptr_t *watches, size_t count) {
    hr_spin_acquire(&lock);
    for (size_t i = 0; i < count; i++) {
        hr_stack_push(&free_list, watches[i]);
    }
    hr_spin_release(&lock);
}

/* Moves the cleaned watches among the list's last `count` to `freed`. */
static void reclaim_cleaned(hr_stack *list, size_t count, hr_stack *freed) {
    if (list->count == 0) {
        return;
    }
    uintptr_t *const end = list->items + list->count;
    uintptr_t *kept = end - HR_MIN(list->count, count);
    for (const uintptr_t *item = kept; item != end; item++) {
        if (is_armed((hr_watch *)*item)) {
            *kept++ = *item;
        } else {
            hr_stack_push(freed, *item);
        }
    }
    list->count = (size_t)(kept - list->items);
}

static size_t listed(void) {
    return young.count + old.count;
}

static bool is_crowd(size_t count) {
    return count >= SMALL_TABLE &&
           count - SMALL_TABLE >= 2 * table.live + hr_heap.collector->used() / HEAP_BYTES_PER_WATCH;
}

static void add_segment(void) {
    segment *added = idle_segments.count != 0 ? (segment *)hr_stack_pop(&idle_segments)
                                              : hr_table_map_aligned(HR_GRANULE);
    if (added) {
        hr_stack_push(&segments, (uintptr_t)added);
        for (size_t i = SEGMENT_WATCHES; i-- > 0;) {
            STORE(added->watches[i].generation, table.last_generation);
            hr_stack_push(&free_list, (uintptr_t)&added->watches[i]);
        }
        table.trimmed = 0;
    }
}

/* Needs the lock. */
static void refill_free_list(hr_mutator *self) {
    if (listed() >= 2 * table.searched + MOST_OWN) {
        reclaim_cleaned(&young, SIZE_MAX, &free_list);
        reclaim_cleaned(&old, SIZE_MAX, &free_list);
        table.searched = listed();
    }
    if (free_list.count == 0) {
        add_segment();
        self->crowds_watches = is_crowd(listed());
    }
}

/* Needs the lock. */
static void note_backlog(hr_mutator *self) {
    size_t backlog = hr_cleaner_backlog();
    if (backlog <= HR_SMALL_BACKLOG) {
        table.before_backlog = listed() + backlog;
    }
    self->outruns_cleaner = listed() + backlog > table.before_backlog + HR_SMALL_BACKLOG;
}

/* Reuses first the thread's latest watches that were cleaned, while they are in the cache. */
static __attribute__((noinline)) hr_status restock(hr_mutator *self) {
    reclaim_cleaned(&self->watches, BATCH, &self->free_watches);
    if (self->free_watches.count >= BATCH / 2 && self->watches.count < MOST_OWN) {
        return HR_OK;
    }
    hr_spin_acquire(&lock);
    if (self->watches.count >= MOST_OWN) {
        hr_stack_move(&self->watches, &young, self->watches.count);
    }
    if (free_list.count == 0) {
        refill_free_list(self);
    }
    note_backlog(self);
    hr_stack_move(&free_list, &self->free_watches, HR_MIN(free_list.count, (size_t)BATCH));
    hr_spin_release(&lock);
    if (self->crowds_watches || self->outruns_cleaner) {
        self->thread.limit = NULL;
    }
    return self->free_watches.count != 0
               ? HR_OK
               : HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "the system refused memory for a Cleaner");
}

hr_status hr_watch_create(hr_mutator *self, hr_ref object, hr_clean_action *action, void *data,
                          size_t word, hr_cleanable *out) {
    if (hr_is_null(object)) {
        return HR_FAIL(HR_BAD_ARGUMENT, "the object to watch is null");
    }
    if (self->free_watches.count == 0) {
        HR_TRY(restock(self));
    }
    hr_watch *watch = (hr_watch *)hr_stack_pop(&self->free_watches);
    /* Pairs with hr_weak_get: whoever sees the new object sees that the old generation is over. */
    atomic_store_explicit(&watch->object, object.address, memory_order_release);
    STORE(watch->action, action);
    STORE(watch->data, data);
    STORE(watch->word, word);
    uint64_t armed = LOAD(watch->generation) + 1;
    atomic_store_explicit(&watch->generation, armed, memory_order_release);
    hr_stack_push(&self->watches, (uintptr_t)watch);
    if (out) {
        *out = (hr_cleanable){watch, armed};
    }
    return HR_OK;
}

/* Keeps on the list the watches whose objects live. */
static void sweep(hr_stack *list, hr_survivor *survivor) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        hr_watch *watch = (hr_watch *)list->items[i];
        bool armed = is_armed(watch);
        char *object = armed ? survivor(LOAD(watch->object)) : NULL;
        if (object) {
            STORE(watch->object, object);
            list->items[kept++] = (uintptr_t)watch;
        } else if (armed && LOAD(watch->action)) {
            hr_stack_push(&dead, (uintptr_t)watch);
        } else {
            hr_watch_fire(watch);
            hr_stack_push(&spent, (uintptr_t)watch);
        }
    }
    list->count = kept;
}

static void hand_over(void) {
    if (spent.count != 0) {
        hr_watches_free(spent.items, spent.count);
        spent.count = 0;
    }
    if (dead.count != 0) {
        hr_cleaner_submit(&dead);
    }
}

static void sweep_and_tenure(hr_stack *list, hr_survivor *survivor) {
    sweep(list, survivor);
    hr_stack_move(list, &old, list->count);
}

void hr_watches_sweep_young(hr_survivor *survivor) {
    sweep_and_tenure(&young, survivor);
    HR_EACH_MUTATOR(mutator) {
        sweep_and_tenure(&mutator->watches, survivor);
    }
    hand_over();
}

void hr_watches_sweep_old(hr_survivor *survivor) {
    sweep(&old, survivor);
    hand_over();
}

void hr_watches_sweep_all(hr_survivor *survivor) {
    sweep(&old, survivor);
    hr_watches_sweep_young(survivor);
}

void hr_watches_note_live(void) {
    table.live = table.searched = listed();
}

bool hr_watches_crowd_old_space(void) {
    return is_crowd(old.count);
}

static segment *segment_of(uintptr_t watch) {
    return (segment *)hr_round_down(watch, HR_GRANULE);
}

static void make_idle(segment *self) {
    for (size_t i = 0; i < SEGMENT_WATCHES; i++) {
        table.last_generation = HR_MAX(table.last_generation, LOAD(self->watches[i].generation));
    }
    hr_table_discard((hr_region){(char *)self, HR_GRANULE});
    hr_stack_push(&idle_segments, (uintptr_t)self);
}

static void retire_free_segments(void) {
    for (size_t i = 0; i < free_list.count; i++) {
        segment_of(free_list.items[i])->free_count++;
    }
    size_t kept = 0;
    for (size_t i = 0; i < free_list.count; i++) {
        if (segment_of(free_list.items[i])->free_count != SEGMENT_WATCHES) {
            free_list.items[kept++] = free_list.items[i];
        }
    }
    free_list.count = kept;
    kept = 0;
    for (size_t i = 0; i < segments.count; i++) {
        segment *each = (segment *)segments.items[i];
        bool is_free = each->free_count == SEGMENT_WATCHES;
        each->free_count = 0;
        if (is_free) {
            make_idle(each);
        } else {
            segments.items[kept++] = (uintptr_t)each;
        }
    }
    segments.count = kept;
}

/* Scattered watches may hold every segment, so it tries again only when half of them have gone. */
void hr_watches_trim(void) {
    if (segments.count * SEGMENT_WATCHES < SMALL_TABLE) {
        return;
    }
    hr_spin_acquire(&lock);
    size_t in_use = segments.count * SEGMENT_WATCHES - free_list.count;
    bool trims = free_list.count > 3 * in_use && (table.trimmed == 0 || 2 * in_use < table.trimmed);
    if (trims) {
        retire_free_segments();
        table.trimmed = in_use + 1;
        table.searched = HR_MIN(table.searched, listed());
        hr_stack *const lists[] = {&free_list, &young, &old, &dead, &spent};
        for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
            hr_stack_trim(lists[i], in_use);
        }
    }
    hr_spin_release(&lock);
    if (trims) {
        hr_cleaner_trim(in_use);
    }
}

void hr_watches_disown(hr_mutator *mutator) {
    hr_spin_acquire(&lock);
    hr_stack_move(&mutator->watches, &young, mutator->watches.count);
    hr_stack_move(&mutator->free_watches, &free_list, mutator->free_watches.count);
    hr_spin_release(&lock);
    hr_stack_free(&mutator->watches);
    hr_stack_free(&mutator->free_watches);
}

void hr_watches_stop(void) {
    hr_cleaner_stop();
    for (size_t i = 0; i < segments.count; i++) {
        for (size_t j = 0; j < SEGMENT_WATCHES; j++) {
            hr_watch_fire(&((segment *)segments.items[i])->watches[j]);
        }
    }
    hr_stack_move(&idle_segments, &segments, idle_segments.count);
    while (segments.count != 0) {
        hr_table_unmap((void *)hr_stack_pop(&segments), HR_GRANULE);
    }
    hr_stack *const lists[] = {&segments, &idle_segments, &free_list, &young, &old, &dead, &spent};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        hr_stack_free(lists[i]);
    }
    memset(&table, 0, sizeof table);
}
