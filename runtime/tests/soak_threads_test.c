/* Eight threads on every part of the runtime at once, with the verifier on.
 * HEAPRIG_SOAK_SECONDS sets the length; from 30 on, the resident size must also stay flat. */
#include "graph.h"
#include "heaprig/cleaner.h"
#include "heaprig/direct.h"
#include "heaprig/pool.h"
#include "heaprig/safepoint.h"
#include "heaprig/slice.h"
#include "patterns.h"

#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 8, PHASES = 20, MAILBOXES = 64, SHELF_SLOTS = 64, FLAT_FROM_SECONDS = 30 };

static struct {
    shared_graph graph;
    hr_handle shelf; /* slices that any thread may read or replace */
    pthread_mutex_t lock;
    hr_buffer mailboxes[MAILBOXES]; /* under the lock */
    uint64_t phase;
    uint64_t deadline_ns;
    _Atomic uint64_t steps;
    _Atomic int64_t cleaners_due;
    _Atomic size_t leaks;
} soak = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Each slice on the shelf holds its own length at both ends. */
static void use_slices(hr_thread *thread, uint64_t *random) {
    hr_handle slice = hr_push(thread, HR_NULL);
    size_t length = 16 + fixture_random(random, fixture_random(random, 64) ? 2 * KIB : 600 * KIB);
    OK(fixture_random(random, 2) ? hr_slice_allocate(thread, length + 3, slice)
                                 : hr_slice_allocate_direct(thread, length + 3, slice));
    OK(hr_slice_view(thread, slice, 3, length, slice));
    OK(hr_slice_set_long(slice, 0, (int64_t)length));
    OK(hr_slice_set_long(slice, length - 8, (int64_t)length));
    OK(hr_array_store(thread, hr_get(soak.shelf), fixture_random(random, SHELF_SLOTS),
                      hr_get(slice)));

    hr_ref other;
    OK(hr_array_load(hr_get(soak.shelf), fixture_random(random, SHELF_SLOTS), &other));
    if (!hr_is_null(other)) {
        hr_set(slice, other);
        hr_poll(thread);
        int64_t first;
        int64_t last;
        OK(hr_slice_get_long(slice, 0, &first));
        OK(hr_slice_get_long(slice, hr_slice_length(slice) - 8, &last));
        REQUIRE(first == (int64_t)hr_slice_length(slice) && last == first);
    }
    hr_pop(thread, slice);
}

static void release_letter(hr_thread *thread, hr_buffer letter) {
    if (letter.length != 0) {
        uint8_t last;
        OK(hr_buffer_get_byte(letter, letter.length - 1, &last));
        REQUIRE(last == (uint8_t)letter.length);
        OK(hr_buffer_release(thread, letter, NULL));
    }
}

/* Leaves a buffer for whichever thread comes next, and releases the one that was there. */
static void use_pool(hr_thread *thread, uint64_t *random) {
    size_t length = 1 + fixture_random(random, (size_t)16 << fixture_random(random, 14));
    hr_buffer buffer;
    OK(fixture_random(random, 8) ? hr_pool_allocate(thread, length, &buffer)
                                 : hr_unpooled_allocate(thread, length, &buffer));
    OK(hr_buffer_set_byte(buffer, length - 1, (uint8_t)length));
    hr_buffer letter;
    OK(hr_buffer_retained_duplicate(thread, buffer, &letter));
    hr_buffer *mailbox = &soak.mailboxes[fixture_random(random, MAILBOXES)];
    pthread_mutex_lock(&soak.lock);
    hr_buffer earlier = *mailbox;
    *mailbox = letter;
    pthread_mutex_unlock(&soak.lock);
    OK(hr_buffer_release(thread, buffer, NULL));
    release_letter(thread, earlier);
}

static void free_block(void *block, size_t word) {
    hr_unsafe_free_memory(block);
    soak.cleaners_due -= (int64_t)word;
}

static void use_native_memory(hr_thread *thread, uint64_t *random) {
    hr_handle owner = hr_push(thread, HR_NULL);
    OK(hr_direct_allocate(thread, (int64_t)fixture_random(random, 4 * KIB), owner));
    void *block;
    OK(hr_unsafe_allocate_memory(1 + fixture_random(random, KIB), &block));
    soak.cleaners_due++;
    hr_cleanable cleanable;
    OK(hr_cleaner_register(thread, hr_get(owner), free_block, block, 1, &cleanable));
    hr_weak weak;
    OK(hr_weak_create(thread, hr_get(owner), &weak));
    hr_native_enter(thread);
    hr_native_leave(thread);
    REQUIRE(hr_same(hr_weak_get(weak), hr_get(owner)));
    if (fixture_random(random, 2)) {
        REQUIRE(hr_clean(cleanable));
        OK(hr_direct_clean(hr_get(owner)));
    }
    hr_pop(thread, owner);
}

static void stop_the_world(hr_thread *thread, uint64_t *random) {
    size_t choice = fixture_random(random, 6);
    if (choice == 0) {
        hr_pool_trim(thread);
    } else if (choice == 1) {
        hr_safepoint_run(thread, NULL, NULL);
    } else {
        hr_collect(thread, (hr_collection)(choice - 2));
    }
}

static void strain_a_table(hr_thread *thread, uint64_t *random) {
    size_t choice = fixture_random(random, PATTERN_COUNT + BURST_COUNT);
    (choice < PATTERN_COUNT ? patterns[choice] : bursts[choice - PATTERN_COUNT]).run(thread, 2);
}

static void work(hr_thread *thread, size_t index, void *unused) {
    (void)unused;
    uint64_t random = fixture_seed(soak.phase * THREADS + index);
    do {
        for (int i = 0; i < 20; i++) {
            graph_step(&soak.graph, thread, index, &random);
        }
        use_slices(thread, &random);
        use_pool(thread, &random);
        use_native_memory(thread, &random);
        if (fixture_random(&random, 2000) == 0) {
            stop_the_world(thread, &random);
        }
        if (fixture_random(&random, 500) == 0) {
            strain_a_table(thread, &random);
        }
        soak.steps++;
    } while (hr_now_ns() < soak.deadline_ns);
}

static void count_leak(void *unused, const hr_leak *leak) {
    (void)unused;
    soak.leaks += leak != NULL;
}

/* Every phase has new threads. Gives the largest resident size in each quarter of the run. */
static void run_phases(hr_thread *thread, double seconds, size_t peaks[4]) {
    for (soak.phase = 0; soak.phase < PHASES; soak.phase++) {
        soak.deadline_ns = hr_now_ns() + (uint64_t)(seconds * 1e9 / PHASES);
        fixture_threads(thread, THREADS, work, NULL);
        REQUIRE(graph_check(&soak.graph, thread) > 0);
        size_t *peak = &peaks[soak.phase * 4 / PHASES];
        size_t resident = fixture_status_bytes("VmRSS:");
        *peak = resident > *peak ? resident : *peak;
    }
}

TEST(all_parts_work_together_and_return_every_native_byte) {
    const char *setting = getenv("HEAPRIG_SOAK_SECONDS");
    double seconds = setting ? strtod(setting, NULL) : 2;
    hr_thread *thread = fixture_start((hr_options){.verify = true});
    hr_leak_options leaks = hr_leak_read_options();
    leaks.report = count_leak;
    OK(hr_leak_configure(leaks));
    soak.graph = graph_create(thread, 3000, 300);
    OK(hr_global_create(fixture_array(thread, HR_REF, SHELF_SLOTS), &soak.shelf));

    size_t peaks[4] = {0};
    run_phases(thread, seconds, peaks);
    hr_heap_stats heap = hr_heap_read_stats();
    printf("%.0f s, %zu steps, %zu collections (%zu old, %zu compacting); "
           "resident MiB by quarter: %zu %zu %zu %zu\n",
           seconds, (size_t)soak.steps, (size_t)heap.collections, (size_t)heap.old_collections,
           (size_t)heap.compactions, peaks[0] / MIB, peaks[1] / MIB, peaks[2] / MIB,
           peaks[3] / MIB);
    if (seconds >= FLAT_FROM_SECONDS) {
        size_t earlier = peaks[0] > peaks[1] ? peaks[0] : peaks[1];
        ck_assert_uint_le(peaks[3], earlier + earlier / 4);
    }

    for (size_t i = 0; i < MAILBOXES; i++) {
        release_letter(thread, soak.mailboxes[i]);
    }
    hr_global_destroy(soak.shelf);
    hr_collect(thread, HR_COLLECT_FULL);
    hr_cleaner_drain(thread);
    hr_pool_trim(thread);
    ck_assert_int_eq(soak.cleaners_due, 0);
    ck_assert_uint_eq(hr_direct_read_stats().count, 0);
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_DIRECT).bytes, 0);
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_POOL).bytes, 0);
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_UNSAFE).bytes, 0);
    fixture_stop(thread);
    ck_assert_uint_eq(soak.leaks, 0);
    for (hr_native_category category = 0; category < HR_NATIVE_CATEGORY_COUNT; category++) {
        ck_assert_uint_eq(hr_native_read(category).bytes, 0);
    }
}
