/* What a cell holds beyond the fields of the fast paths, and where cells come from. */
#ifndef HR_POOL_CELLS_H
#define HR_POOL_CELLS_H

#include "heaprig/pool.h"

typedef enum {
    HR_CELL_BARE,  /* free, and without memory */
    HR_CELL_BLOCK, /* part of a span, whether free or not */
    HR_CELL_HUGE,  /* from the pool, but larger than a chunk */
    HR_CELL_UNPOOLED,
    HR_CELL_DERIVED, /* a retained view with a count of its own */
    HR_CELL_COMPOSITE,
} hr_pool_cell_kind;

typedef struct hr_pool_cell hr_pool_cell;

typedef struct {
    hr_buffer buffer;
    uint32_t end; /* in the composite */
} hr_composite_part;

/* A line each, so that threads that count neighbouring buffers do not disturb one another. */
struct hr_pool_cell {
    _Alignas(64) hr_buffer_cell head;
    _Atomic(struct hr_track *) track; /* made when the cell is first tracked, and then kept */
    hr_pool_cell_kind kind;
    uint32_t bin;
    union {
        struct {
            hr_pool_cell *next; /* while on a free list */
            struct hr_pool_span *span;
        };
        size_t malloc_bytes;
        struct {
            hr_buffer_cell *parent; /* to which it holds a reference */
            hr_buffer_cell *root;   /* which owns the memory */
            uint32_t parent_generation;
            uint32_t root_generation;
        } derived;
        struct {
            hr_composite_part *parts;
            hr_pool_cell *outer; /* while it releases its parts: the composite to go on with */
            uint32_t count;
            uint32_t released;
        } composite;
    };
};

static inline hr_pool_cell *hr_pool_cell_of(hr_buffer_cell *head) {
    return (hr_pool_cell *)(void *)head;
}

static inline uint32_t hr_pool_cell_generation(const hr_pool_cell *cell) {
    return hr_generation_in(hr_pool_cell_state(&cell->head));
}

/* For a cell that no other thread can count yet. */
static inline void hr_pool_cell_set_flag(hr_pool_cell *cell, uint64_t flag) {
    atomic_store_explicit(&cell->head.state, hr_pool_cell_state(&cell->head) | flag,
                          memory_order_relaxed);
}

/* A list of `count` bare cells, or NULL if the system refuses the memory. */
hr_pool_cell *hr_pool_cells_take(size_t count);
void hr_pool_cells_give(hr_pool_cell *list);

/* For the runtime's stop. */
void hr_pool_cells_visit(void (*visit)(hr_pool_cell *cell));
void hr_pool_cells_stop(void);

#endif
