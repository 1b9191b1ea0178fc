/* A graph that threads mutate at random, and whose nodes can prove that they are intact. */
#ifndef HR_TEST_GRAPH_H
#define HR_TEST_GRAPH_H

#include "fixture.h"

typedef struct {
    const hr_type *node;
    hr_handle table; /* a global handle of the array through which the threads share nodes */
    size_t size;
    size_t longest_payload;
} shared_graph;

shared_graph graph_create(hr_thread *thread, size_t size, size_t longest_payload);
void graph_destroy(const shared_graph *graph);

/* One random step of the thread numbered `owner`. Aborts if a node that it meets is damaged. */
void graph_step(const shared_graph *graph, hr_thread *thread, size_t owner, uint64_t *random);

/* Checks every node in the table and its neighbours, and returns how many the table holds.
 * No other thread may be at work. */
size_t graph_check(const shared_graph *graph, hr_thread *thread);

#endif
