/* Random graphs on the heap, against the same graphs in plain C. HEAPRIG_SEED varies them. */
#include "fixture.h"
#include "heaprig/cleaner.h"

enum { ROOTS = 12, NODES = 700, MOST_EDGES = 5, NONE = -1 };

typedef struct {
    int edges[MOST_EDGES];
    uint32_t edge_count;
    uint32_t length; /* of an array; its edges are spread over it */
    int32_t hash;    /* 0 if it was never asked for */
    hr_weak weak;
    bool reached;
} model_node;

static struct {
    hr_thread *thread;
    const hr_type *type;
    hr_handle handles[ROOTS];
    int roots[ROOTS];
    model_node nodes[NODES];
    uint64_t random;
} model;

static size_t any(size_t bound) {
    return fixture_random(&model.random, bound);
}

static size_t edge_offset(const model_node *node, uint32_t edge) {
    return node->length
               ? hr_ref_element_offset((size_t)edge * (node->length - 1) / (MOST_EDGES - 1))
               : hr_field_offset(model.type, 2 * edge);
}

static void add_node(int id) {
    model_node *node = &model.nodes[id];
    *node = (model_node){.edges = {NONE, NONE, NONE, NONE, NONE}};
    node->length = any(3) == 0 ? MOST_EDGES + (uint32_t)any(any(8) == 0 ? 9000 : 20) : 0;
    node->edge_count = node->length ? MOST_EDGES : 3;
    hr_ref object = node->length ? fixture_array(model.thread, HR_REF, node->length)
                                 : fixture_object(model.thread, model.type);
    node->hash = any(2) ? hr_identity_hash(model.thread, object) : 0;
    OK(hr_weak_create(model.thread, object, &node->weak));
    size_t root = any(ROOTS);
    model.roots[root] = id;
    hr_set(model.handles[root], object);
}

static void link_or_follow(void) {
    size_t from = any(ROOTS);
    size_t other = any(ROOTS);
    if (model.roots[from] == NONE) {
        return;
    }
    model_node *node = &model.nodes[model.roots[from]];
    uint32_t edge = (uint32_t)any(node->edge_count);
    hr_ref object = hr_get(model.handles[from]);
    if (any(4) != 0) {
        node->edges[edge] = model.roots[other];
        hr_store_ref(model.thread, object, edge_offset(node, edge), hr_get(model.handles[other]));
    } else if (node->edges[edge] != NONE) {
        model.roots[other] = node->edges[edge];
        hr_set(model.handles[other], hr_load_ref(object, edge_offset(node, edge)));
    }
}

static void compare(int id, hr_ref object) {
    if (id == NONE) {
        REQUIRE(hr_is_null(object));
        return;
    }
    model_node *node = &model.nodes[id];
    REQUIRE(!hr_is_null(object) && hr_same(object, hr_weak_get(node->weak)));
    if (node->reached) {
        return;
    }
    node->reached = true;
    REQUIRE(hr_type_of(object) == (node->length ? hr_array_type(HR_REF) : model.type));
    REQUIRE(!node->length || hr_array_length(object) == node->length);
    REQUIRE(!node->hash || hr_identity_hash(model.thread, object) == node->hash);
    for (uint32_t edge = 0; edge < node->edge_count; edge++) {
        compare(node->edges[edge], hr_load_ref(object, edge_offset(node, edge)));
    }
}

static void compare_all(int count) {
    for (int id = 0; id < count; id++) {
        model.nodes[id].reached = false;
    }
    for (size_t root = 0; root < ROOTS; root++) {
        compare(model.roots[root], hr_get(model.handles[root]));
    }
}

TEST_EACH(random_graphs_match_their_model, 3 * HR_LAYOUT_COUNT) {
    hr_options options = {.collector = _i % 3, .stress = 1 + (uint32_t)_i % 2, .verify = true};
    options.layout = (hr_layout_rules){_i / 3, _i % 2 ? HR_LAYOUT_JDK25 : HR_LAYOUT_JDK21};
    options.ergonomics.max_heap = 4 * MIB;
    model.thread = fixture_start(options);
    model.type = fixture_type("ref,byte,ref|long,ref");
    model.random = fixture_seed((uint64_t)_i);
    for (size_t root = 0; root < ROOTS; root++) {
        model.roots[root] = NONE;
        model.handles[root] = hr_push(model.thread, HR_NULL);
    }
    for (int id = 0; id < NODES; id++) {
        add_node(id);
        for (int i = 0; i < 4; i++) {
            link_or_follow();
        }
        compare_all(id + 1);
    }
    hr_collect(model.thread, HR_COLLECT_FULL);
    compare_all(NODES);
    int alive = 0;
    for (int id = 0; id < NODES; id++) {
        REQUIRE(hr_is_null(hr_weak_get(model.nodes[id].weak)) != model.nodes[id].reached);
        alive += model.nodes[id].reached;
    }
    ck_assert_int_gt(alive, 1);
    ck_assert_int_lt(alive, NODES);
    fixture_stop(model.thread);
}
