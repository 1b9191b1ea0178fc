#include "objects.h"
#include "random.h"

#define ENTRY_SPEC "int,ref"
enum { KEY, PAYLOAD };
enum { PAYLOAD_BYTES = 96 };

typedef struct {
    object_type entry;
    root table;
    elements slots;
    uint32_t entries;
    uint64_t random;
} cache;

HR_INLINE void free_entry(const cache *state, uint32_t key) {
    if (MUST_FREE) {
        object entry = load_element(state->slots, key);
        free_array(get_ref(entry, state->entry.offsets[PAYLOAD]), PAYLOAD_BYTES);
        free_object(entry, &state->entry);
    }
}

HR_INLINE void put(hr_thread *thread, const cache *state, uint32_t key) {
    root payload = push_root(thread, new_bytes(thread, PAYLOAD_BYTES));
    bytes_of(get_root(&payload))[0] = (uint8_t)key;
    object entry = new_object(thread, &state->entry);
    set_int(entry, state->entry.offsets[KEY], (int32_t)key);
    initialize_ref(thread, entry, state->entry.offsets[PAYLOAD], pop_root(thread, &payload));
    store_element(thread, state->slots, key, entry);
}

HR_INLINE void look_up(const cache *state, uint32_t key) {
    object entry = load_element(state->slots, key);
    if (get_int(entry, state->entry.offsets[KEY]) != (int32_t)key ||
        bytes_of(get_ref(entry, state->entry.offsets[PAYLOAD]))[0] != (uint8_t)key) {
        hr_bench_fail("the cache has the wrong entry for key %u", key);
    }
}

static void set_up(hr_bench *bench) {
    cache *state = bench->state = new_state(bench, sizeof *state);
    state->entry = define_type(ENTRY_SPEC);
    state->entries = (uint32_t)hr_bench_parameter(bench, "entries");
    state->random = random_seed(bench->index);
    state->table = push_root(bench->thread, new_refs(bench->thread, state->entries));
    state->slots = open_elements(&state->table);
    for (uint32_t key = 0; key < state->entries; key++) {
        put(bench->thread, state, key);
    }
}

/* The state is a local, as its Java twin's is mostly constants. */
static void run(hr_bench *bench, uint64_t operations) {
    cache *kept = bench->state;
    cache state = *kept;
    hr_thread *thread = bench->thread;
    for (uint64_t i = 0; i < operations; i++) {
        look_up(&state, random_below(&state.random, state.entries));
        uint32_t replaced = random_below(&state.random, state.entries);
        free_entry(&state, replaced);
        put(thread, &state, replaced);
        poll_for_stop(thread);
    }
    kept->random = state.random;
}

static void tear_down(hr_bench *bench) {
    cache *state = bench->state;
    for (uint32_t key = 0; key < state->entries; key++) {
        look_up(state, key);
        free_entry(state, key);
    }
    free_array(get_root(&state->table), state->entries * sizeof(object));
}

static uint64_t live_bytes(const hr_bench *bench) {
    uint32_t entries = (uint32_t)hr_bench_parameter(bench, "entries");
    uint64_t entry_bytes = hr_bench_object_bytes(bench, ENTRY_SPEC) +
                           hr_bench_array_bytes(bench, HR_BYTE, PAYLOAD_BYTES);
    return bench->threads * (hr_bench_array_bytes(bench, HR_REF, entries) + entries * entry_bytes);
}

HR_BENCHMARK(.name = "objects/cache", OBJECTS_HOST,
             .description = "A large cache for each thread, in which every new entry grows old",
             .operation = "look up one random entry, and replace another", .set_up = set_up,
             .run = run, .tear_down = tear_down, .live_bytes = live_bytes, .heap_multiple = 3,
             .minimum_ns = 300000000,
             .parameters = {{"entries", "Entries in each thread's cache, of about 140 bytes",
                             HR_BENCH_COUNT, "262144", .minimum = 1024, .maximum = 1 << 30}})
