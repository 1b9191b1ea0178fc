#include "objects.h"

enum { SLOTS = 16, PAGE_BYTES = 4096 };

typedef struct {
    root slots;
    size_t size;
    size_t next;
} shelf;

/* Writing to every page makes an allocator that only maps the array pay for it too. */
static void run(hr_bench *bench, uint64_t operations) {
    shelf *state = bench->state;
    for (uint64_t i = 0; i < operations; i++) {
        size_t slot = state->next++ % SLOTS;
        free_array(get_element(get_root(&state->slots), slot), state->size);
        set_element(bench->thread, get_root(&state->slots), slot, NO_OBJECT);
        object array = new_bytes(bench->thread, state->size);
        for (size_t offset = 0; offset < state->size; offset += PAGE_BYTES) {
            bytes_of(array)[offset] = (uint8_t)slot;
        }
        set_element(bench->thread, get_root(&state->slots), slot, array);
        poll_for_stop(bench->thread);
    }
}

static void set_up(hr_bench *bench) {
    shelf *state = bench->state = new_state(bench, sizeof *state);
    state->size = hr_bench_parameter(bench, "size");
    state->slots = push_root(bench->thread, new_refs(bench->thread, SLOTS));
    run(bench, SLOTS);
}

static void tear_down(hr_bench *bench) {
    shelf *state = bench->state;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        object array = get_element(get_root(&state->slots), slot);
        if (bytes_of(array)[(state->size - 1) / PAGE_BYTES * PAGE_BYTES] != slot) {
            hr_bench_fail("slot %zu holds another slot's array", slot);
        }
        free_array(array, state->size);
    }
    free_array(get_root(&state->slots), SLOTS * sizeof(object));
}

static uint64_t live_bytes(const hr_bench *bench) {
    uint32_t size = (uint32_t)hr_bench_parameter(bench, "size");
    return (uint64_t)bench->threads * SLOTS * hr_bench_array_bytes(bench, HR_BYTE, size);
}

HR_BENCHMARK(.name = "objects/large-arrays", OBJECTS_HOST,
             .description = "Large byte arrays, of which each thread keeps the latest 16",
             .operation = "replace one array, and write a byte to each of its pages",
             .set_up = set_up, .run = run, .tear_down = tear_down, .live_bytes = live_bytes,
             .parameters = {{"size", "Bytes in an array", HR_BENCH_BYTES, "1048576", .minimum = 1,
                             .maximum = 1 << 30}})
