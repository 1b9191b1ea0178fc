/* A benchmark as the harness knows it, whatever kind of program holds it. Its texts are interned.
 */
#ifndef HR_EXPERIMENT_BENCHMARK_H
#define HR_EXPERIMENT_BENCHMARK_H

#include "experiment/axis.h"
#include "experiment/experiment.h"
#include "store/records.h"

typedef enum { HR_KIND_SUITE, HR_KIND_GOOGLE_BENCHMARK, HR_KIND_COMMAND } hr_benchmark_kind;

typedef struct {
    const char *name;
    bool is_malloc;          /* the harness sees to it that this allocator serves malloc */
    bool is_jvm;             /* the sample becomes a JVM, whose log the harness reads */
    const char *unavailable; /* why, and the cure; NULL if it can run */
    uint64_t warm_up_ns; /* what a sample spends before it measures; 0 if its suite does not say */
} hr_strategy;

typedef struct {
    const char *name;     /* in results */
    const char *own_name; /* in its program; it differs when two programs use one name */
    const char *description;
    hr_benchmark_kind kind;
    const char *executable;    /* absolute; NULL for a command, whose cells each find their own */
    const hr_program *program; /* NULL for a shipped benchmark */
    GArray *strategies;        /* hr_strategy; a suite's first is its default */
    GArray *axes;              /* hr_axis, besides `strategy` and the harness's own */
    GPtrArray *metrics;        /* its own hr_metric */
    uint64_t minimum_ns;       /* its shortest sample; 0 if it has none */
    bool takes_malloc_path;    /* a library's path is a strategy too */
    bool takes_any_strategy;   /* a command with {strategy} */
    bool takes_iterations;     /* Google Benchmark from 1.8 on */
    hr_cell *broken; /* if its program could not list its benchmarks: status, message, output */
} hr_benchmark;

hr_benchmark *hr_benchmark_new(const char *name, hr_benchmark_kind kind, const hr_program *program);

/* An array that owns its hr_benchmark. One that is stolen from it may leave NULL. */
GPtrArray *hr_benchmarks_new(void);

/* With no globs, every benchmark matches. So does a broken program, which could hold any name. */
bool hr_benchmark_matches(const hr_benchmark *benchmark, const hr_values *globs);

/* Its name is NULL for a program that by default runs as it is. */
hr_strategy hr_benchmark_default_strategy(const hr_benchmark *benchmark);

/* Sets `strategy` if the benchmark takes one of that name. */
bool hr_benchmark_strategy(const hr_benchmark *benchmark, const char *name, hr_strategy *strategy);

/* The harness's or the benchmark's axis of that name, if it applies under `strategy`; with a NULL
 * strategy, under any. */
const hr_axis *hr_benchmark_axis(const hr_benchmark *benchmark, const char *name,
                                 const char *strategy);

/* A program's words and variables may hold `{axis}`. `${name}` is left for a shell, and `{{name}}`
 * stands for `{name}`. */
typedef const char *(*hr_placeholder_lookup)(const char *axis, void *context);
char *hr_placeholders_fill(const char *text, hr_placeholder_lookup lookup, void *context);

/* Calls `visit` with each placeholder of a program and the scalar that holds it. */
typedef void (*hr_placeholder_visitor)(const char *axis, const hr_yaml_node *place, void *context);
void hr_placeholders_visit(const hr_program *program, hr_placeholder_visitor visit, void *context);

#endif
