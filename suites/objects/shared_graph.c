/* No thread can know when a node is dead, so this runs only where a collector does. */
#include "objects.h"
#include "random.h"

#define NODE_SPEC "int,ref,ref"
enum { SLOT, FIRST_EDGE, SECOND_EDGE };
enum { WALK_STEPS = 3 };

typedef struct {
    object_type node;
    root table;
    elements slots;
    uint32_t nodes;
    uint64_t random;
} graph;

HR_INLINE object random_node(graph *state) {
    return load_element(state->slots, random_below(&state->random, state->nodes));
}

HR_INLINE object new_node(hr_thread *thread, const graph *state, uint32_t slot) {
    object node = new_object(thread, &state->node);
    set_int(node, state->node.offsets[SLOT], (int32_t)slot);
    return node;
}

/* The replaced node loses its edges, or they would keep the graph's whole history alive. */
HR_INLINE void replace_node(hr_thread *thread, graph *state) {
    const size_t *offsets = state->node.offsets;
    uint32_t slot = random_below(&state->random, state->nodes);
    object node = new_node(thread, state, slot);
    initialize_ref(thread, node, offsets[FIRST_EDGE], random_node(state));
    initialize_ref(thread, node, offsets[SECOND_EDGE], random_node(state));
    object replaced = load_element(state->slots, slot);
    if (get_int(replaced, offsets[SLOT]) != (int32_t)slot) {
        hr_bench_fail("slot %u holds another slot's node", slot);
    }
    store_element(thread, state->slots, slot, node);
    set_ref(thread, replaced, offsets[FIRST_EDGE], NO_OBJECT);
    set_ref(thread, replaced, offsets[SECOND_EDGE], NO_OBJECT);
    set_ref(thread, random_node(state), offsets[SECOND_EDGE], node);
}

HR_INLINE void walk(graph *state) {
    object node = random_node(state);
    for (int step = 0; step < WALK_STEPS && is_object(node); step++) {
        if ((uint32_t)get_int(node, state->node.offsets[SLOT]) >= state->nodes) {
            hr_bench_fail("an edge leads to something that is not a node");
        }
        node = get_ref(node, state->node.offsets[FIRST_EDGE + step % 2]);
    }
}

/* The state is a local, as its Java twin's is mostly constants. */
static void run(hr_bench *bench, uint64_t operations) {
    graph *kept = bench->state;
    graph state = *kept;
    hr_thread *thread = bench->thread;
    for (uint64_t i = 0; i < operations; i++) {
        replace_node(thread, &state);
        walk(&state);
        poll_for_stop(thread);
    }
    kept->random = state.random;
}

static void set_up(hr_bench *bench) {
    static root shared_table;
    require_tracing(bench);
    if (bench->threads > 1) {
        require_sharing(bench);
    }
    hr_thread *thread = bench->thread;
    graph *state = bench->state = new_state(bench, sizeof *state);
    state->node = define_type(NODE_SPEC);
    state->nodes = (uint32_t)hr_bench_parameter(bench, "entries");
    state->random = random_seed(bench->index);
    if (bench->index == 0) {
        shared_table = push_root(thread, new_refs(thread, state->nodes));
        for (uint32_t slot = 0; slot < state->nodes; slot++) {
            object node = new_node(thread, state, slot);
            set_element(thread, get_root(&shared_table), slot, node);
        }
    }
    hr_bench_barrier(bench);
    state->table = push_root(thread, get_root(&shared_table));
    state->slots = open_elements(&state->table);
    run(bench, 2 * (uint64_t)state->nodes / bench->threads);
}

/* Edges keep about 0.6 replaced nodes alive for each node in the table. */
static uint64_t live_bytes(const hr_bench *bench) {
    uint32_t nodes = (uint32_t)hr_bench_parameter(bench, "entries");
    return hr_bench_array_bytes(bench, HR_REF, nodes) +
           nodes * hr_bench_object_bytes(bench, NODE_SPEC) * 16 / 10;
}

HR_BENCHMARK(.name = "objects/shared-graph", OBJECTS_HOST,
             .description = "One random graph, which all the threads rewire and walk",
             .operation = "replace a node, aim an old node's edge at it, and walk three nodes",
             .set_up = set_up, .run = run, .live_bytes = live_bytes, .heap_multiple = 4,
             .minimum_ns = 300000000,
             .parameters = {{"entries", "Nodes in the graph", HR_BENCH_COUNT, "262144",
                             .minimum = 1024, .maximum = 1 << 30}})
