#include "pool/cells.h"

#include <pthread.h>
#include <stdlib.h>

_Static_assert(sizeof(hr_pool_cell) == 64, "a cell is one cache line");

enum { SLAB_CELLS = 255 };

typedef struct slab {
    struct slab *next;
    hr_pool_cell cells[SLAB_CELLS];
} slab;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static slab *slabs;
static hr_pool_cell *free_cells;
static size_t free_count;

static bool add_slab(void) {
    slab *added = aligned_alloc(_Alignof(slab), sizeof *added);
    if (!added) {
        return false;
    }
    hr_native_add(HR_NATIVE_POOL_RECORDS, sizeof *added);
    added->next = slabs;
    slabs = added;
    for (size_t i = SLAB_CELLS; i-- > 0;) {
        added->cells[i] = (hr_pool_cell){.bin = HR_BIN_BARE, .next = free_cells};
        free_cells = &added->cells[i];
    }
    free_count += SLAB_CELLS;
    return true;
}

hr_pool_cell *hr_pool_cells_take(size_t count) {
    hr_pool_cell *list = NULL;
    pthread_mutex_lock(&lock);
    while (free_count < count && add_slab()) {
    }
    if (free_count >= count) {
        hr_pool_cell **link = &list;
        list = free_cells;
        for (size_t i = 0; i < count && *link; i++) {
            link = &(*link)->next;
        }
        free_cells = *link;
        *link = NULL;
        free_count -= count;
    }
    pthread_mutex_unlock(&lock);
    return list;
}

void hr_pool_cells_give(hr_pool_cell *list) {
    size_t count = 0;
    hr_pool_cell **link = &list;
    for (; *link; link = &(*link)->next, count++) {
        (*link)->kind = HR_CELL_BARE;
        (*link)->bin = HR_BIN_BARE;
    }
    pthread_mutex_lock(&lock);
    *link = free_cells;
    free_cells = list;
    free_count += count;
    pthread_mutex_unlock(&lock);
}

void hr_pool_cells_visit(void (*visit)(hr_pool_cell *cell)) {
    for (slab *each = slabs; each; each = each->next) {
        for (size_t i = 0; i < SLAB_CELLS; i++) {
            visit(&each->cells[i]);
        }
    }
}

void hr_pool_cells_stop(void) {
    while (slabs) {
        slab *next = slabs->next;
        free(slabs);
        hr_native_subtract(HR_NATIVE_POOL_RECORDS, sizeof *slabs);
        slabs = next;
    }
    free_cells = NULL;
    free_count = 0;
}
