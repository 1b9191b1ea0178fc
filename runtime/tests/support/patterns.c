#include "patterns.h"

#include "heaprig/cleaner.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { STEP = 8192, RING = 1000, ROW = 512 };

static hr_handle push_array(hr_thread *thread, size_t length) {
    return hr_push(thread, fixture_array(thread, HR_REF, length));
}

static hr_handle push_old_array(hr_thread *thread, size_t length) {
    hr_handle array = push_array(thread, length);
    hr_collect(thread, HR_COLLECT_YOUNG);
    return array;
}

static hr_ref leaf(hr_thread *thread) {
    return fixture_array(thread, HR_BYTE, 0);
}

static void store(hr_thread *thread, hr_handle array, size_t index, hr_ref value) {
    OK(hr_array_store(thread, hr_get(array), index, value));
}

static hr_weak weaken(hr_thread *thread, hr_ref object) {
    hr_weak weak;
    OK(hr_weak_create(thread, object, &weak));
    return weak;
}

/* The old space cycles meanwhile, with many young collections during each marking. */
static void many_roots(hr_thread *thread, size_t scale) {
    size_t slots = scale * 256;
    hr_handle kept = push_array(thread, slots);
    for (size_t i = 0; i < slots; i++) {
        hr_push(thread, leaf(thread));
    }
    uint64_t random = fixture_seed(0);
    for (size_t i = 0; i < 2 * scale * STEP; i++) {
        hr_ref made = fixture_array(thread, HR_LONG, 4);
        if (i % 4 == 0) {
            store(thread, kept, fixture_random(&random, slots), made);
        }
    }
    hr_pop(thread, kept);
}

/* A list of arrays that are full of references to the next one. */
static void dense_graph(hr_thread *thread, size_t scale) {
    hr_handle list = hr_push(thread, HR_NULL);
    for (size_t i = 0; i < scale * 32; i++) {
        hr_handle row = push_array(thread, ROW);
        for (size_t slot = 0; slot < ROW; slot++) {
            store(thread, row, slot, hr_get(list));
        }
        hr_set(list, hr_pop(thread, row));
    }
    hr_collect(thread, HR_COLLECT_FULL);
    hr_pop(thread, list);
}

/* The barrier logs every other one of these stores. */
static void flip_slot(hr_thread *thread, hr_handle old, size_t times) {
    hr_ref young = leaf(thread);
    for (size_t i = 0; i < times; i++) {
        store(thread, old, 0, young);
        store(thread, old, 0, HR_NULL);
    }
}

typedef struct {
    hr_handle shared;
    size_t scale;
    size_t visitors;
    hr_weak weak[2 * STEP];
} visit;

/* Runs `rounds` threads one after another, which share an old array. */
static void host(hr_thread *thread, size_t scale, size_t rounds, fixture_body *body) {
    visit *state = calloc(1, sizeof *state);
    state->scale = scale;
    OK(hr_global_create(hr_pop(thread, push_old_array(thread, 1)), &state->shared));
    for (size_t i = 0; i < rounds; i++) {
        fixture_threads(thread, 1, body, state);
    }
    hr_global_destroy(state->shared);
    free(state);
}

static void flip_shared_slot(hr_thread *thread, size_t index, void *data) {
    (void)index;
    const visit *state = data;
    flip_slot(thread, state->shared, state->scale * 1000);
}

static void one_slot_from_passing_threads(hr_thread *thread, size_t scale) {
    host(thread, scale, scale / 16 + 1, flip_shared_slot);
}

static void flip_and_linger(hr_thread *thread, size_t index, void *data) {
    (void)index;
    visit *state = data;
    flip_slot(thread, state->shared, state->scale * 1000);
    if (++state->visitors < state->scale / 16) {
        fixture_threads(thread, 1, flip_and_linger, state);
    }
}

static void one_slot_from_idle_threads(hr_thread *thread, size_t scale) {
    host(thread, scale, 1, flip_and_linger);
}

static void replace_all_weak(hr_thread *thread, size_t index, void *data) {
    (void)index;
    visit *state = data;
    for (size_t i = 0; i < COUNT_OF(state->weak); i++) {
        hr_weak_clear(state->weak[i]);
        state->weak[i] = weaken(thread, hr_get(state->shared));
    }
}

static void weak_from_passing_threads(hr_thread *thread, size_t scale) {
    host(thread, scale, scale / 4 + 1, replace_all_weak);
}

static void do_nothing(void *data, size_t word) {
    (void)data, (void)word;
}

/* The entries outlive a young collection, and nothing else grows old. */
static void replace_entries(hr_thread *thread, size_t scale, hr_clean_action *action) {
    hr_cleanable ring[RING] = {0};
    hr_handle referent = push_array(thread, 1);
    for (size_t i = 0; i < scale * STEP / 2; i++) {
        hr_clean(ring[i % RING]);
        if (action) {
            OK(hr_cleaner_register(thread, hr_get(referent), action, NULL, 0, &ring[i % RING]));
        } else {
            ring[i % RING] = weaken(thread, hr_get(referent)).registration;
        }
        if (i % RING == 0) {
            hr_collect(thread, HR_COLLECT_YOUNG);
        }
    }
    hr_pop(thread, referent);
}

static void cleared_weak(hr_thread *thread, size_t scale) {
    replace_entries(thread, scale, NULL);
}

static void cleaned_cleaners(hr_thread *thread, size_t scale) {
    replace_entries(thread, scale, do_nothing);
}

/* Objects so few and small that the heap alone would never ask for a collection. */
static void watch_and_drop(hr_thread *thread, size_t scale, bool grows_old) {
    for (size_t i = 0; i < scale / 2 + 1; i++) {
        hr_handle referent = grows_old ? push_old_array(thread, 1) : push_array(thread, 1);
        for (size_t j = 0; j < STEP; j++) {
            weaken(thread, hr_get(referent));
        }
        hr_pop(thread, referent);
    }
}

static void weak_to_young_garbage(hr_thread *thread, size_t scale) {
    watch_and_drop(thread, scale, false);
}

static void weak_to_old_garbage(hr_thread *thread, size_t scale) {
    watch_and_drop(thread, scale, true);
}

static void dawdle(void *data, size_t word) {
    (void)data, (void)word;
    for (uint64_t end_ns = hr_now_ns() + 500; hr_now_ns() < end_ns;) {
    }
}

static void slow_cleaners(hr_thread *thread, size_t scale) {
    for (size_t i = 0; i < scale * STEP / 2; i++) {
        OK(hr_cleaner_register(thread, fixture_array(thread, HR_LONG, 16), dawdle, NULL, 0, NULL));
    }
}

/* Replaces the references, and stays attached while the next thread does the same. */
static void clear_and_linger(hr_thread *thread, size_t index, void *data) {
    (void)index;
    visit *state = data;
    replace_all_weak(thread, 0, state);
    if (++state->visitors < state->scale / 4) {
        fixture_threads(thread, 1, clear_and_linger, state);
    }
}

static void weak_from_idle_threads(hr_thread *thread, size_t scale) {
    host(thread, scale, 1, clear_and_linger);
}

const pattern patterns[PATTERN_COUNT] = {
    {"many roots", many_roots, true},
    {"a dense graph", dense_graph, true},
    {"stores from idle threads", one_slot_from_idle_threads, false},
    {"stores from passing threads", one_slot_from_passing_threads, false},
    {"weak references from passing threads", weak_from_passing_threads, false},
    {"weak references from idle threads", weak_from_idle_threads, false},
    {"cleared weak references", cleared_weak, false},
    {"cleaned Cleaners", cleaned_cleaners, false},
    {"weak references to young garbage", weak_to_young_garbage, true},
    {"weak references to old garbage", weak_to_old_garbage, true},
    {"slow Cleaners", slow_cleaners, true},
};

static void burst_of_handles(hr_thread *thread, size_t scale) {
    hr_handle first = push_array(thread, 1);
    for (size_t i = 0; i < scale * STEP; i++) {
        hr_push(thread, hr_get(first));
    }
    hr_pop(thread, first);
}

static void burst_of_globals(hr_thread *thread, size_t scale) {
    (void)thread;
    size_t count = scale * STEP;
    hr_handle *globals = mmap(NULL, count * sizeof *globals, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < count; i++) {
        OK(hr_global_create(HR_NULL, &globals[i]));
    }
    for (size_t i = 0; i < count; i++) {
        hr_global_destroy(globals[i]);
    }
    munmap(globals, count * sizeof *globals);
}

static void burst_of_weak(hr_thread *thread, size_t scale) {
    hr_handle referent = push_array(thread, 1);
    for (size_t i = 0; i < scale * STEP / 2; i++) {
        weaken(thread, hr_get(referent));
    }
    hr_collect(thread, HR_COLLECT_YOUNG);
    hr_pop(thread, referent);
}

static void burst_of_cleaners(hr_thread *thread, size_t scale) {
    hr_handle referent = push_array(thread, 1);
    for (size_t i = 0; i < scale * STEP / 2; i++) {
        OK(hr_cleaner_register(thread, hr_get(referent), do_nothing, NULL, 0, NULL));
    }
    hr_pop(thread, referent);
}

static void burst_of_stores(hr_thread *thread, size_t scale) {
    hr_handle old = push_old_array(thread, scale * STEP);
    hr_ref young = leaf(thread);
    for (size_t i = 0; i < scale * STEP; i++) {
        store(thread, old, i, young);
    }
    hr_pop(thread, old);
}

/* A list whose every node has a side branch, which waits on a stack until the list has ended. */
static void burst_of_depth(hr_thread *thread, size_t scale) {
    hr_handle list = hr_push(thread, HR_NULL);
    for (size_t i = 0; i < scale * STEP / 2; i++) {
        hr_handle node = push_array(thread, 2);
        hr_ref branch = fixture_array(thread, HR_REF, 0);
        store(thread, node, 0, branch);
        store(thread, node, 1, hr_get(list));
        hr_set(list, hr_pop(thread, node));
    }
    hr_collect(thread, HR_COLLECT_FULL);
    hr_pop(thread, list);
}

const pattern bursts[BURST_COUNT] = {
    {"handles", burst_of_handles, true},      {"global handles", burst_of_globals, true},
    {"weak references", burst_of_weak, true}, {"Cleaners", burst_of_cleaners, true},
    {"logged slots", burst_of_stores, true},  {"a deep graph", burst_of_depth, true},
};
