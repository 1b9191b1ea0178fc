#include "objects.h"
#include "random.h"

#include <string.h>

/* Nine arrays in ten replace one of the few brief ones, and one in a hundred a lasting one. */
enum { BRIEF = 64, MIDDLING = 4096, LASTING = 16384, SLOTS = BRIEF + MIDDLING + LASTING };
/* Each doubling from 16 bytes to 4 KiB is equally likely. */
enum { SMALLEST = 16, DOUBLINGS = 8, MEAN_BYTES = 765 };
enum { LENGTH_AT = 4 };

typedef struct {
    root slots;
    uint64_t random;
} mixture;

HR_INLINE void fill(hr_thread *thread, mixture *state, uint32_t slot) {
    uint32_t least = (uint32_t)SMALLEST << random_below(&state->random, DOUBLINGS);
    uint32_t length = least + random_below(&state->random, least);
    object array = new_bytes(thread, length);
    bytes_of(array)[0] = bytes_of(array)[length - 1] = (uint8_t)slot;
    if (FREE_NEEDS_SIZE) {
        memcpy(bytes_of(array) + LENGTH_AT, &length, sizeof length);
    }
    set_element(thread, get_root(&state->slots), slot, array);
}

HR_INLINE void check_and_free(const mixture *state, uint32_t slot) {
    object array = get_element(get_root(&state->slots), slot);
    if (bytes_of(array)[0] != (uint8_t)slot) {
        hr_bench_fail("slot %u holds another slot's array", slot);
    }
    uint32_t length = 0;
    if (FREE_NEEDS_SIZE) {
        memcpy(&length, bytes_of(array) + LENGTH_AT, sizeof length);
    }
    free_array(array, length);
}

static void set_up(hr_bench *bench) {
    mixture *state = bench->state = new_state(bench, sizeof *state);
    state->random = random_seed(bench->index);
    state->slots = push_root(bench->thread, new_refs(bench->thread, SLOTS));
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        fill(bench->thread, state, slot);
    }
}

HR_INLINE uint32_t choose_slot(uint64_t *random) {
    uint32_t percentile = random_below(random, 100);
    return percentile < 90   ? random_below(random, BRIEF)
           : percentile < 99 ? BRIEF + random_below(random, MIDDLING)
                             : BRIEF + MIDDLING + random_below(random, LASTING);
}

static void run(hr_bench *bench, uint64_t operations) {
    mixture *state = bench->state;
    for (uint64_t i = 0; i < operations; i++) {
        uint32_t slot = choose_slot(&state->random);
        check_and_free(state, slot);
        fill(bench->thread, state, slot);
        poll_for_stop(bench->thread);
    }
}

static void tear_down(hr_bench *bench) {
    mixture *state = bench->state;
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        check_and_free(state, slot);
    }
    free_array(get_root(&state->slots), SLOTS * sizeof(object));
}

static uint64_t live_bytes(const hr_bench *bench) {
    return bench->threads * (hr_bench_array_bytes(bench, HR_REF, SLOTS) +
                             SLOTS * hr_bench_array_bytes(bench, HR_BYTE, MEAN_BYTES));
}

HR_BENCHMARK(.name = "objects/mixed", OBJECTS_HOST,
             .description = "Byte arrays of 16 bytes to 4 KiB, with three kinds of lifetime",
             .operation = "replace one array, and write its first and last byte", .set_up = set_up,
             .run = run, .tear_down = tear_down, .live_bytes = live_bytes, .heap_multiple = 3,
             .minimum_ns = 200000000)
