/* A benchmark with a value for each axis. It owns its strings, and any may be NULL. */
#ifndef HR_MODEL_CELL_H
#define HR_MODEL_CELL_H

#include "descriptors/status.h"
#include "model/description.h"
#include "model/sample.h"

/* One metric of one cell, over all its samples. */
typedef struct {
    const hr_metric *metric;
    double median;          /* for a percentile, the value over all samples' events */
    double ci_low, ci_high; /* 95%; NAN below HR_FEWEST_FOR_INTERVAL samples */
    int64_t samples;
    int64_t events; /* behind a percentile; 0 for a scalar */
} hr_figure;

enum { HR_FEWEST_FOR_INTERVAL = 6 };

typedef struct {
    int64_t id;       /* the store's */
    int64_t position; /* in the whole experiment, so that merged shards keep its order */
    char *benchmark;
    hr_pairs axes; /* the labels: the values that the experiment gives, as it spells them */
    const hr_description *description; /* without one, its labels are plain text */
    hr_cell_status status;
    char *message;       /* why it is not ok */
    char *output;        /* the last output of a process that failed */
    uint64_t operations; /* calibrated, for each sample; 0 until then */
    hr_pairs asked;      /* the settings that the axes led to: affinity, quota, allocator ... */
    /* What decides its figures though no axis says so: an outer limit, the JVM, a variable. */
    hr_pairs conditions;
    /* What costly meters found besides figures. Under a meter's name is why it has none. */
    hr_pairs metered;
    /* The name by which the experiment asks for it: its benchmark's if that is spelled out, or else
     * its program's. NULL if only a glob on the shipped benchmarks does. */
    char *claim;

    /* The store fills these when it loads a cell. */
    int64_t sample_count;
    hr_pairs effective; /* of its last sample */
    GArray *figures;    /* hr_figure in the order of reports; empty unless the status is ok */
} hr_cell;

hr_cell *hr_cell_new(const char *benchmark);
void hr_cell_free(hr_cell *cell);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_cell, hr_cell_free)

/* Whether it failed or timed out. Running out of memory is a result. */
static inline bool hr_cell_is_broken(const hr_cell *cell) {
    return cell->status == HR_CELL_FAILED || cell->status == HR_CELL_TIMEOUT;
}

/* NULL if the cell, which may be NULL, has no figure for the metric. */
const hr_figure *hr_figure_of(const hr_cell *cell, const hr_metric *metric);
/* The same for a name that a user typed. */
const hr_figure *hr_cell_figure(const hr_cell *cell, const char *metric_name);

/* For people: "objects/ring cores=2 strategy=glibc". The caller frees it. */
char *hr_cell_title(const hr_cell *cell);

/* The name of each axis that one of `cells` has, in the experiment's order. They are borrowed. */
GPtrArray *hr_cells_axes(const GPtrArray *cells);

/* An array of cells for each label that `axis` has, and one for no label, as they first appear.
 * With no `axis`, one for each benchmark. */
GPtrArray *hr_cells_split(const GPtrArray *cells, const char *axis);

#endif
