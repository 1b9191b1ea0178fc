#include "objects.h"

#include <inttypes.h>

#define NODE_SPEC "ref,ref"
enum { LEFT, RIGHT };
enum {
    STRETCH_DEPTH = 19,
    LONG_LIVED_DEPTH = 18,
    NODES_PER_DEPTH_LOG = 22,
    ROUND_NODES = 34847678,
};

typedef struct {
    object_type node;
    root long_lived;
} forest;

static void set_up(hr_bench *bench) {
    forest *state = bench->state = new_state(bench, sizeof *state);
    state->node = define_type(NODE_SPEC);
    state->long_lived = push_root(bench->thread, NO_OBJECT);
}

/* `sibling`, unless it is NULL, stays good. */
HR_INLINE object new_leaf(hr_thread *thread, const object_type *node, object *sibling) {
    object leaf = new_object_keeping(thread, node, sibling, sibling ? 1 : 0);
    if (MUST_FREE) {
        initialize_ref(thread, leaf, node->offsets[LEFT], NO_OBJECT);
        initialize_ref(thread, leaf, node->offsets[RIGHT], NO_OBJECT);
    }
    return leaf;
}

HR_INLINE object new_parent(hr_thread *thread, const object_type *node, object left, object right) {
    object children[] = {left, right};
    object parent = new_object_keeping(thread, node, children, 2);
    initialize_ref(thread, parent, node->offsets[LEFT], children[LEFT]);
    initialize_ref(thread, parent, node->offsets[RIGHT], children[RIGHT]);
    return parent;
}

/* As HotSpot's compiler does with the Java twin, building and counting inline their recursion, hold
 * the type in registers, and poll once a call. `node` is the caller's own copy of `shared`. */
static object build(hr_thread *thread, const object_type *shared, int depth);

HR_INLINE object build_inline(hr_thread *thread, const object_type *shared, const object_type *node,
                              int depth) {
    if (depth == 1) {
        object left = new_leaf(thread, node, NULL);
        object right = new_leaf(thread, node, &left);
        return new_parent(thread, node, left, right);
    }
    if (depth == 0) {
        return new_leaf(thread, node, NULL);
    }
    root left = push_root(thread, build(thread, shared, depth - 1));
    object right = build(thread, shared, depth - 1);
    return new_parent(thread, node, pop_root(thread, &left), right);
}

/* `depth` is at least 1. */
static object build(hr_thread *thread, const object_type *shared, int depth) {
    poll_for_stop(thread);
    const object_type node = *shared;
    root left = push_root(thread, build_inline(thread, shared, &node, depth - 1));
    object right = build_inline(thread, shared, &node, depth - 1);
    return new_parent(thread, &node, pop_root(thread, &left), right);
}

static uint64_t count_inner(hr_thread *thread, size_t left, size_t right, object tree);

HR_INLINE uint64_t count(hr_thread *thread, size_t left, size_t right, object tree) {
    return is_object(get_ref(tree, left)) ? count_inner(thread, left, right, tree) : 1;
}

HR_INLINE uint64_t count_inline(hr_thread *thread, size_t left, size_t right, object tree) {
    object first = get_ref(tree, left);
    if (!is_object(first)) {
        return 1;
    }
    object second = get_ref(tree, right);
    if (!is_object(get_ref(first, left))) {
        return 2 + count(thread, left, right, second);
    }
    root later = push_root(thread, second);
    uint64_t nodes = 1 + count_inner(thread, left, right, first);
    return nodes + count(thread, left, right, pop_root(thread, &later));
}

static uint64_t count_inner(hr_thread *thread, size_t left, size_t right, object tree) {
    root later = push_root(thread, get_ref(tree, right));
    uint64_t nodes = 1 + count_inline(thread, left, right, get_ref(tree, left));
    poll_for_stop(thread);
    return nodes + count_inline(thread, left, right, pop_root(thread, &later));
}

static uint64_t count_tree(hr_thread *thread, const object_type *node, object tree) {
    return count(thread, node->offsets[LEFT], node->offsets[RIGHT], tree);
}

static void free_tree(const object_type *node, object tree) {
    if (MUST_FREE && is_object(tree)) {
        free_tree(node, get_ref(tree, node->offsets[LEFT]));
        free_tree(node, get_ref(tree, node->offsets[RIGHT]));
        free_object(tree, node);
    }
}

/* Not inlined, so that a conservative collector finds no stale reference to the tree. */
__attribute__((noinline)) static uint64_t build_and_count(hr_thread *thread,
                                                          const object_type *node, int depth) {
    object tree = build(thread, node, depth);
    uint64_t nodes = count_tree(thread, node, tree);
    free_tree(node, tree);
    return nodes;
}

static void drop_long_lived(hr_bench *bench) {
    forest *state = bench->state;
    free_tree(&state->node, get_root(&state->long_lived));
    set_root(&state->long_lived, NO_OBJECT);
}

static uint64_t run_round(hr_bench *bench) {
    forest *state = bench->state;
    hr_thread *thread = bench->thread;
    drop_long_lived(bench);
    uint64_t nodes = build_and_count(thread, &state->node, STRETCH_DEPTH);
    set_root(&state->long_lived, build(thread, &state->node, LONG_LIVED_DEPTH));
    for (int depth = 4; depth <= 16; depth += 4) {
        for (int trees = 1 << (NODES_PER_DEPTH_LOG - depth); trees > 0; trees--) {
            nodes += build_and_count(thread, &state->node, depth);
        }
    }
    return nodes + count_tree(thread, &state->node, get_root(&state->long_lived));
}

static void run(hr_bench *bench, uint64_t operations) {
    for (uint64_t round = 0; round < operations / ROUND_NODES; round++) {
        uint64_t nodes = run_round(bench);
        if (nodes != ROUND_NODES) {
            hr_bench_fail("counted %" PRIu64 " nodes instead of %d", nodes, ROUND_NODES);
        }
    }
}

static uint64_t live_bytes(const hr_bench *bench) {
    return bench->threads * (hr_bench_object_bytes(bench, NODE_SPEC) << (STRETCH_DEPTH + 1));
}

HR_BENCHMARK(.name = "objects/binary-trees", OBJECTS_HOST,
             .description = "Trees of many sizes, built and dropped beside a long-lived one",
             .operation = "build and count one node of two references", .set_up = set_up,
             .run = run, .tear_down = drop_long_lived, .granule = ROUND_NODES,
             .live_bytes = live_bytes, .minimum_ns = 400000000, .heap_per_thread = 72 << 20)
