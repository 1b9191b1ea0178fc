/* The figures of one container, as far as they can be known. */
#ifndef HR_EXPLAIN_FIGURES_H
#define HR_EXPLAIN_FIGURES_H

#include "launch.h"
#include "subject.h"

typedef enum hr_figure_id {
    HR_PROCESSORS,
    HR_IO_WORKERS,
    HR_COLLECTOR,
    HR_PARALLEL_GC_THREADS,
    HR_CONCURRENT_GC_THREADS,
    HR_INITIAL_HEAP,
    HR_MAX_HEAP,
    HR_USABLE_HEAP,
    HR_DIRECT_LIMIT,
    HR_COMPRESSED_REFERENCES,
    HR_FIGURE_COUNT
} hr_figure_id;

typedef struct hr_jvm_figure {
    bool withheld;
    uint64_t value;
    const char *reason; /* for the value, or for its absence; may be NULL */
} hr_jvm_figure;

typedef struct hr_jvm_figures {
    hr_jvm_figure of[HR_FIGURE_COUNT];
} hr_jvm_figures;

/* A figure is given only if it is the same whatever the launch's gaps hold, and on every node that
 * could run the subject. Adds to the launch's warnings. */
hr_jvm_figures hr_figures_of(const hr_subject *subject, hr_launch *launch);

#endif
