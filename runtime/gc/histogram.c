/* The reachable objects, counted by type. */
#include "gc/trace.h"
#include "heap/heap.h"

#include <stdlib.h>

typedef struct {
    hr_histogram_row *rows; /* by type id */
    size_t count;
} histogram;

static void count_object(const hr_type *type, size_t size, void *data) {
    hr_histogram_row *row = (hr_histogram_row *)data + (type - hr_types);
    *row = (hr_histogram_row){type, row->instances + 1, row->bytes + size};
}

static histogram count_heap(hr_member *self) {
    hr_world_lock(self);
    hr_world_stop(self, HR_PAUSE_OPERATION, false);
    histogram counted = {.count = hr_type_count()};
    counted.rows = calloc(counted.count, sizeof *counted.rows);
    if (counted.rows) {
        hr_live_map live = hr_trace(&(hr_tracer){.object = count_object, .data = counted.rows});
        hr_live_map_free(&live);
    }
    hr_world_resume(self);
    return counted;
}

static int most_bytes_first(const void *left, const void *right) {
    const hr_histogram_row *a = left;
    const hr_histogram_row *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1)
                                : (a->type > b->type) - (a->type < b->type);
}

hr_status hr_heap_histogram(hr_thread *thread, hr_histogram_row **rows, size_t *count) {
    histogram result = count_heap(hr_member_of(thread));
    if (!result.rows) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "the system refused memory for a histogram");
    }
    *rows = result.rows;
    *count = 0;
    for (size_t id = 0; id < result.count; id++) {
        if (result.rows[id].instances != 0) {
            result.rows[(*count)++] = result.rows[id];
        }
    }
    qsort(result.rows, *count, sizeof *result.rows, most_bytes_first);
    return HR_OK;
}
