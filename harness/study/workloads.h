/* Ten allocation benchmarks whose slowdown is known, for both kinds of executable. Each includes
 * them whole, as a benchmark's code and its definition usually share a file. */
#ifndef STUDY_WORKLOADS_H
#define STUDY_WORKLOADS_H

#include "injection.h"

#include <stdlib.h>
#include <string.h>

/* An operation is STUDY_STEPS steps, and one more for each percent of slowdown. */
enum { STUDY_WORKLOADS = 10, STUDY_STEPS = 100 };
enum { SLOTS = 1024, LIST_LENGTH = 16 };

static void *slots[SLOTS];
static unsigned turn;

static void *kept(void *block) {
    __asm__ volatile("" : : "r"(block) : "memory");
    return block;
}

static void cycle(size_t bytes) {
    free(kept(malloc(bytes)));
}

static void zeroed(size_t bytes) {
    free(kept(calloc(1, bytes)));
}

static void ring(size_t bytes) {
    void **slot = &slots[turn++ % SLOTS];
    free(*slot);
    *slot = kept(malloc(bytes));
}

static void mixed(size_t most_bytes) {
    ring(16 + (turn * 2654435761U >> 16) % most_bytes);
}

static void grow(size_t most_bytes) {
    void *block = NULL;
    for (size_t bytes = 16; bytes <= most_bytes; bytes *= 2) {
        block = kept(realloc(block, bytes));
    }
    free(block);
}

static void list(size_t bytes) {
    void *nodes[LIST_LENGTH];
    for (size_t i = 0; i < LIST_LENGTH; i++) {
        nodes[i] = kept(malloc(bytes));
    }
    for (size_t i = 0; i < LIST_LENGTH; i++) {
        free(nodes[i]);
    }
}

static void copy(size_t bytes) {
    static char original[1024];
    char *block = (char *)malloc(bytes);
    if (block) {
        free(kept(memcpy(block, kept(original), bytes)));
    }
}

static const struct {
    const char *name;
    void (*step)(size_t bytes);
    size_t bytes;
} workloads[STUDY_WORKLOADS] = {
    {"small-even", cycle, 32},  {"large-odd", cycle, 8192}, {"zeroed-even", zeroed, 256},
    {"page-odd", zeroed, 4096}, {"ring-even", ring, 32},    {"wide-odd", ring, 512},
    {"mixed-even", mixed, 900}, {"grow-odd", grow, 1024},   {"list-even", list, 48},
    {"copy-odd", copy, 1000},
};

static __attribute__((noinline)) void operate_once(unsigned workload) {
    for (unsigned i = 0; i < STUDY_STEPS + hr_study_percent[workload % 2]; i++) {
        workloads[workload].step(workloads[workload].bytes);
    }
}

#endif
