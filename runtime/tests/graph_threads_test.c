/* Collections of a graph that threads share. HEAPRIG_SEED varies the graph. */
#include "graph.h"

typedef struct {
    shared_graph graph;
    size_t steps;
} job;

static void mutate(hr_thread *thread, size_t index, void *data) {
    const job *work = data;
    uint64_t random = fixture_seed(index);
    for (size_t i = 0; i < work->steps; i++) {
        graph_step(&work->graph, thread, index, &random);
    }
}

static hr_heap_stats share_graph(hr_options options, size_t threads, size_t nodes, size_t steps) {
    hr_thread *thread = fixture_start(options);
    job work = {graph_create(thread, nodes, 300), steps};
    fixture_threads(thread, threads, mutate, &work);
    hr_heap_stats stats = hr_heap_read_stats();
    ck_assert_uint_gt(graph_check(&work.graph, thread), nodes / 2);
    graph_destroy(&work.graph);
    fixture_stop(thread);
    return stats;
}

TEST_EACH(a_shared_graph_survives_a_collection_at_every_safepoint, 3 * HR_POLL_COUNT) {
    hr_options options = {.collector = _i % 3, .poll = _i / 3, .stress = 1, .verify = true};
    options.layout.mode = _i % HR_LAYOUT_COUNT;
    options.ergonomics.max_heap = 4 * MIB;
    hr_heap_stats stats = share_graph(options, 3, 48, 120);
    ck_assert_uint_ge(stats.collections, 3 * 120 * 3);
    ck_assert_uint_gt(stats.old_collections, 3);
}

TEST_EACH(a_shared_graph_survives_a_small_heap, 3 * 2) {
    hr_options options = {.collector = _i % 3, .verify = true};
    options.layout.mode = _i < 3 ? HR_LAYOUT_DEFAULT : HR_LAYOUT_NOCOOPS;
    options.ergonomics.max_heap = 4 * MIB;
    hr_heap_stats stats = share_graph(options, 4, 2000, 20000);
    ck_assert_uint_gt(stats.old_collections, 1);
    ck_assert_uint_le(stats.committed_peak, 4 * MIB + MIB / 4);
}

TEST_EACH(a_shared_graph_survives_incremental_marking, 2) {
    hr_options options = {.pause_target_ns = 1};
    hr_heap_stats stats =
        share_graph(options, 2 + 3 * (size_t)_i, 30000, 200000 / (1 + (size_t)_i));
    ck_assert_uint_gt(stats.old_collections, 1);
    ck_assert_uint_gt(stats.collections, 4 * stats.old_collections);
}
