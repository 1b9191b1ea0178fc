#include "graph.h"

#include "heaprig/safepoint.h"

/* Only a node's owner writes its edge, and beside it the id that the edge must lead to. */
enum { ID, OWNER, HASH, PAYLOAD, EDGE, EDGE_ID };

static size_t at(const shared_graph *graph, uint32_t field) {
    return hr_field_offset(graph->node, field);
}

static int64_t *number(const shared_graph *graph, hr_ref node, uint32_t field) {
    return (int64_t *)(void *)(node.address + at(graph, field));
}

static uint8_t *bytes_of(hr_ref array) {
    return (uint8_t *)array.address + hr_array_type(HR_BYTE)->array.base_offset;
}

shared_graph graph_create(hr_thread *thread, size_t size, size_t longest_payload) {
    shared_graph graph = {fixture_type("long,long,long,ref,ref,long"), {0}, size, longest_payload};
    OK(hr_global_create(fixture_array(thread, HR_REF, size), &graph.table));
    return graph;
}

void graph_destroy(const shared_graph *graph) {
    hr_global_destroy(graph->table);
}

static void check_node(const shared_graph *graph, hr_thread *thread, hr_ref node) {
    REQUIRE(hr_type_of(node) == graph->node);
    REQUIRE(hr_identity_hash(thread, node) == *number(graph, node, HASH));
    size_t id = (size_t)*number(graph, node, ID);
    hr_ref payload = hr_load_ref(node, at(graph, PAYLOAD));
    REQUIRE(hr_array_length(payload) == id % graph->longest_payload);
    for (size_t i = 0; i < hr_array_length(payload); i++) {
        REQUIRE(bytes_of(payload)[i] == (uint8_t)(id + i));
    }
}

static void check_edge(const shared_graph *graph, hr_thread *thread, hr_ref node) {
    hr_ref target = hr_load_ref(node, at(graph, EDGE));
    REQUIRE(*number(graph, node, EDGE_ID) == (hr_is_null(target) ? 0 : *number(graph, target, ID)));
    if (!hr_is_null(target)) {
        check_node(graph, thread, target);
    }
}

static hr_ref new_node(const shared_graph *graph, hr_thread *thread, size_t owner, size_t id) {
    hr_ref payload = fixture_array(thread, HR_BYTE, id % graph->longest_payload);
    for (size_t i = 0; i < hr_array_length(payload); i++) {
        REQUIRE(bytes_of(payload)[i] == 0);
        bytes_of(payload)[i] = (uint8_t)(id + i);
    }
    hr_handle kept = hr_push(thread, payload);
    hr_ref node = fixture_object(thread, graph->node);
    hr_store_ref(thread, node, at(graph, PAYLOAD), hr_pop(thread, kept));
    *number(graph, node, ID) = (int64_t)id;
    *number(graph, node, OWNER) = (int64_t)owner;
    *number(graph, node, HASH) = hr_identity_hash(thread, node);
    return node;
}

static hr_ref any_node(const shared_graph *graph, uint64_t *random) {
    hr_ref node;
    OK(hr_array_load(hr_get(graph->table), fixture_random(random, graph->size), &node));
    return node;
}

static void publish(const shared_graph *graph, hr_thread *thread, hr_ref node, uint64_t *random) {
    OK(hr_array_store(thread, hr_get(graph->table), fixture_random(random, graph->size), node));
}

static void relink(const shared_graph *graph, hr_thread *thread, hr_ref node, hr_ref target) {
    hr_store_ref(thread, node, at(graph, EDGE), target);
    *number(graph, node, EDGE_ID) = hr_is_null(target) ? 0 : *number(graph, target, ID);
}

void graph_step(const shared_graph *graph, hr_thread *thread, size_t owner, uint64_t *random) {
    hr_handle held = hr_push(thread, any_node(graph, random));
    hr_ref fresh = new_node(graph, thread, owner, 1 + fixture_random(random, INT32_MAX));
    hr_ref node = hr_get(held);
    if (!hr_is_null(node) && *number(graph, node, OWNER) == (int64_t)owner) {
        check_edge(graph, thread, node);
        /* The old target moves to the table, so that a marking in progress could lose it. */
        hr_ref displaced = hr_load_ref(node, at(graph, EDGE));
        relink(graph, thread, node, fixture_random(random, 2) ? fresh : any_node(graph, random));
        if (!hr_is_null(displaced)) {
            publish(graph, thread, displaced, random);
        }
    }
    if (fixture_random(random, 2)) {
        publish(graph, thread, fresh, random);
    }
    hr_poll(thread);
    node = hr_pop(thread, held);
    if (!hr_is_null(node)) {
        check_node(graph, thread, node);
    }
}

size_t graph_check(const shared_graph *graph, hr_thread *thread) {
    size_t count = 0;
    for (size_t i = 0; i < graph->size; i++) {
        hr_ref node;
        OK(hr_array_load(hr_get(graph->table), i, &node));
        if (!hr_is_null(node)) {
            check_node(graph, thread, node);
            check_edge(graph, thread, node);
            count++;
        }
    }
    return count;
}
