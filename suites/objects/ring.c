#include "objects.h"

enum { SLOTS = 1024, VALUE = 0 };

typedef struct {
    object_type item;
    root slots;
    uint32_t next;
} ring;

static void set_up(hr_bench *bench) {
    ring *state = bench->state = new_state(bench, sizeof *state);
    state->item = define_type("int,long,long");
    state->slots = push_root(bench->thread, new_refs(bench->thread, SLOTS));
}

/* It polls after each lap, as often as HotSpot's compiler does in a counted loop. */
static void run(hr_bench *bench, uint64_t operations) {
    ring *state = bench->state;
    hr_thread *thread = bench->thread;
    const object_type item = state->item;
    const root slots = state->slots;
    const elements opened = open_elements(&slots);
    for (uint64_t lap = 0; lap < operations / SLOTS; lap++) {
        uint32_t first = state->next;
        for (uint32_t slot = 0; slot < SLOTS; slot++) {
            if (MUST_FREE) {
                free_object(get_element(get_root(&slots), slot), &item);
            }
            object made = new_object(thread, &item);
            set_int(made, item.offsets[VALUE], (int32_t)(first + slot));
            store_element(thread, opened, slot, made);
        }
        state->next = first + SLOTS;
        poll_for_stop(thread);
    }
}

static void tear_down(hr_bench *bench) {
    ring *state = bench->state;
    object slots = get_root(&state->slots);
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        object item = get_element(slots, slot);
        if ((uint32_t)get_int(item, state->item.offsets[VALUE]) != state->next - SLOTS + slot) {
            hr_bench_fail("slot %u of the ring does not hold its latest object", slot);
        }
        free_object(item, &state->item);
    }
    free_array(slots, SLOTS * sizeof(object));
}

HR_BENCHMARK(.name = "objects/ring", OBJECTS_HOST,
             .description = "Small objects that die young, kept briefly in a long-lived array",
             .operation = "allocate an object of one int and two longs, set the int and store it",
             .set_up = set_up, .run = run, .tear_down = tear_down, .granule = SLOTS)
