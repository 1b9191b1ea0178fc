/* A benchmark as the harness knows it, whatever kind of program holds it. Its texts are interned.
 */
#ifndef HR_JOB_WORKLOAD_H
#define HR_JOB_WORKLOAD_H

#include "job/program.h"

enum { HR_MAX_CELLS = 100000 };

typedef struct hr_driver hr_driver;

typedef struct {
    const char *name;     /* in results */
    const char *own_name; /* in its program; it differs where two benchmarks have one name */
    const char *description, *operation;
    const char *claim; /* see hr_cell */
    const hr_driver *driver;
    const char *executable;    /* absolute; NULL for a command, whose cells each find their own */
    const hr_program *program; /* NULL for a shipped benchmark */
    GArray *strategies;        /* hr_strategy */
    hr_strategy usual;         /* its name is NULL for a program that by default runs as it is */
    GArray *axes;              /* hr_axis, besides the harness's own */
    GPtrArray *metrics;        /* its own hr_metric */
    uint64_t minimum_ns;       /* its shortest sample; 0 if it has none */
    /* Its place among the benchmarks that its program lists by one name, and their count. */
    unsigned namesake, namesakes;
    unsigned traits; /* what its driver has found out, for its own use */
    hr_cell *broken; /* if its program could not list its benchmarks: status, message, output */
} hr_workload;

hr_workload *hr_workload_new(const char *name);

/* An array that owns its hr_workload. One that is stolen from it may leave NULL. */
GPtrArray *hr_workloads_new(void);

/* Renames the second benchmark of one name to "NAME #2", and so on, as `import` does. */
void hr_workloads_number_namesakes(GPtrArray *workloads);

/* With no globs, every benchmark matches. So does a broken program, which could hold any name. */
bool hr_workload_matches(const hr_workload *workload, const hr_values *globs);

/* Lets it run under each malloc of the table of strategies. */
void hr_workload_offer_mallocs(hr_workload *workload);

/* Sets `strategy` if the benchmark takes one of that name. One that takes the system's malloc also
 * takes any other, and any library's path. */
bool hr_workload_strategy(const hr_workload *workload, const char *name, hr_strategy *strategy);

/* Its own axis of that name, if that applies under `strategy`; with a NULL strategy, under any. */
const hr_axis *hr_workload_axis(const hr_workload *workload, const char *name,
                                const char *strategy);

#endif
