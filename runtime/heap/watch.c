#include "heap/watch.h"

#include "base/wait.h"

#include <stdlib.h>

enum { SEGMENT_WATCHES = 256 };

#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static hr_spin_lock lock;
static hr_stack segments; /* under the lock */
static hr_stack free_list;

/* Under the world lock. */
static hr_stack orphans; /* young watches of threads that have detached */
static hr_stack old;
static hr_stack dead;
static hr_stack spent;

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

/* Reuses the thread's latest watches that were cleaned explicitly, while they are in the cache. */
static void reclaim_cleaned(hr_mutator *self) {
    hr_stack *young = &self->watches;
    size_t kept = young->count - HR_MIN(young->count, (size_t)SEGMENT_WATCHES);
    /* Now and then the whole list, so that it stays in proportion to the armed watches. */
    if (young->count + SEGMENT_WATCHES > young->capacity) {
        kept = 0;
    }
    bool whole = kept == 0;
    for (size_t i = kept; i < young->count; i++) {
        if (is_armed((hr_watch *)young->items[i])) {
            young->items[kept++] = young->items[i];
        } else {
            hr_stack_push(&self->free_watches, young->items[i]);
        }
    }
    young->count = kept;
    if (whole) {
        hr_stack_reserve(young, kept + SEGMENT_WATCHES);
    }
}

static hr_status restock(hr_mutator *self) {
    reclaim_cleaned(self);
    if (self->free_watches.count >= SEGMENT_WATCHES / 2) {
        return HR_OK;
    }
    hr_spin_acquire(&lock);
    size_t moved = HR_MIN(free_list.count, (size_t)SEGMENT_WATCHES);
    hr_stack_move(&free_list, &self->free_watches, moved);
    hr_spin_release(&lock);
    if (moved != 0) {
        return HR_OK;
    }
    hr_watch *segment = calloc(SEGMENT_WATCHES, sizeof *segment);
    if (!segment) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "the system refused memory for a Cleaner");
    }
    for (size_t i = SEGMENT_WATCHES; i-- > 0;) {
        hr_stack_push(&self->free_watches, (uintptr_t)&segment[i]);
    }
    hr_spin_acquire(&lock);
    hr_stack_push(&segments, (uintptr_t)segment);
    hr_spin_release(&lock);
    return HR_OK;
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

static void sweep_and_tenure(hr_stack *young, hr_survivor *survivor) {
    sweep(young, survivor);
    hr_stack_move(young, &old, young->count);
}

void hr_watches_sweep_young(hr_survivor *survivor) {
    sweep_and_tenure(&orphans, survivor);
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

void hr_watches_disown(hr_mutator *mutator) {
    reclaim_cleaned(mutator);
    hr_stack_move(&mutator->watches, &orphans, mutator->watches.count);
    hr_watches_free(mutator->free_watches.items, mutator->free_watches.count);
    hr_stack_free(&mutator->watches);
    hr_stack_free(&mutator->free_watches);
}

void hr_watches_stop(void) {
    hr_cleaner_stop();
    for (size_t i = 0; i < segments.count; i++) {
        for (size_t j = 0; j < SEGMENT_WATCHES; j++) {
            hr_watch_fire((hr_watch *)segments.items[i] + j);
        }
    }
    while (segments.count != 0) {
        free((void *)hr_stack_pop(&segments));
    }
    hr_stack *const lists[] = {&segments, &free_list, &orphans, &old, &dead, &spent};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        hr_stack_free(lists[i]);
    }
}
