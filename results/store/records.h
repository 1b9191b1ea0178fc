/* What a store holds: a run has cells, and a cell has samples.
 * A record owns its strings (g_strdup them in); any of them may be NULL. */
#ifndef HR_STORE_RECORDS_H
#define HR_STORE_RECORDS_H

#include "stats/events.h"
#include "store/metric.h"
#include "support/json.h"

/* ---- Samples ---- */

typedef struct {
    const hr_metric *metric;
    double value;
} hr_reading;

typedef struct {
    const char *name; /* "pause", "ttsp", "request", ...; interned */
    hr_events events;
} hr_distribution;

typedef struct {
    int round;                /* from 0. In a gate, samples of the same round are a pair */
    GArray *readings;         /* hr_reading */
    GPtrArray *distributions; /* hr_distribution */
    hr_pairs effective;       /* what took effect, under the names of the cell's `asked` */
    /* NULL, or {"columns": ["time_ns", "rss", ...], "rows": [[0, 4096000, ...]], "pauses":
     * [{"thread", "kind", "start_ns", "duration_ns", "throttled"}]}, as suites report it. Owned. */
    json_object *timeline;
} hr_sample;

hr_sample *hr_sample_new(int round);
void hr_sample_free(hr_sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_sample, hr_sample_free)

/* Sets or replaces a scalar. A value that is not finite was not measured, and is left out. */
void hr_sample_set(hr_sample *sample, const hr_metric *metric, double value);

/* The distribution of that name, added if new. An empty one says that nothing happened; a missing
 * one, that nobody looked. Set its `maximum` after adding rounded buckets. */
hr_events *hr_sample_events(hr_sample *sample, const char *name);
const hr_events *hr_sample_find_events(const hr_sample *sample, const char *name);

/* A scalar, or a percentile of this sample alone. NAN if absent. */
double hr_sample_get(const hr_sample *sample, const hr_metric *metric);

/* ---- Cells ---- */

typedef enum {
    HR_CELL_OK,
    HR_CELL_OOM,
    HR_CELL_TIMEOUT,
    HR_CELL_FAILED,
    HR_CELL_SKIPPED
} hr_cell_status;

const char *hr_cell_status_name(hr_cell_status status); /* "ok", "oom", ... */
bool hr_cell_status_parse(const char *name, hr_cell_status *status);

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
    hr_pairs axes; /* those that apply to it, as the experiment spells them */
    hr_cell_status status;
    char *message;       /* why it is not ok */
    char *output;        /* the last output of a process that failed */
    uint64_t operations; /* calibrated, for each sample; 0 until then */
    hr_pairs asked;      /* the settings that the axes led to: affinity, quota, allocator ... */

    /* The store fills these when it loads a cell. */
    int64_t sample_count;
    hr_pairs effective; /* of its last sample */
    GArray *figures;    /* hr_figure in the order of reports; empty unless the status is ok */
} hr_cell;

hr_cell *hr_cell_new(const char *benchmark);
void hr_cell_free(hr_cell *cell);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_cell, hr_cell_free)

/* NULL if the cell has no figure of that name. */
const hr_figure *hr_cell_figure(const hr_cell *cell, const char *metric_name);
/* The same by the metric itself, whose unit and direction count too. `cell` may be NULL. */
const hr_figure *hr_figure_of(const hr_cell *cell, const hr_metric *metric);

/* Each hr_metric that `samples` yield, percentiles too, in the order of reports. */
GPtrArray *hr_samples_metrics(const GPtrArray *samples);

/* For people: "objects/ring cores=2 strategy=glibc". The caller frees it. */
char *hr_cell_title(const hr_cell *cell);

/* The name of each axis that one of `cells` has, in the experiment's order. They are borrowed. */
GPtrArray *hr_cells_axes(const GPtrArray *cells);

/* Equal for the same benchmark and axes, in any order and in any run. The caller frees it. */
char *hr_cell_key(const hr_cell *cell);

/* ---- Runs ---- */

typedef enum {
    HR_RUN_MEASURED,
    HR_RUN_IMPORTED,
    HR_RUN_BASELINE, /* the two sides of a gate, which history leaves out */
    HR_RUN_CANDIDATE
} hr_run_kind;

/* Two machines are alike when these three are; never by host name. */
typedef struct {
    char *cpu_model;
    char *topology; /* any stable text, such as "1 socket, 2 cores, 4 threads" */
    uint64_t memory_bytes;
} hr_machine;

bool hr_machine_alike(const hr_machine *a, const hr_machine *b);
char *hr_machine_text(const hr_machine *machine);

typedef struct {
    int64_t id; /* the store's */
    char *uid;  /* the same in every store that it is merged into; the store makes it if NULL */
    hr_run_kind kind;
    char *name; /* the experiment's */
    char *description;
    char *label;
    char *commit;
    int64_t started_unix; /* the store takes the clock if 0 */
    bool finished;
    bool pruned; /* its samples are gone, and its figures remain */
    uint64_t seed;
    char *command;    /* that repeats the run */
    char *experiment; /* its text */
    /* Text that is equal just for runs of the same cells and settings, whatever their shard: a
     * checksum of the experiment with --set and --filter, say. Resume and merge go by it. */
    char *plan;
    /* From 1. Both are 0 for a whole run; a merged run has only a count. */
    int shard_index, shard_count;
    hr_machine machine;
    char *kernel;
    char *compiler;
    char *flags;
    hr_pairs facts;      /* anything else, in the order to show: host, build id, governor ... */
    hr_pairs thresholds; /* the experiment's, by metric, as fractions: "time" = "0.03" */
} hr_run;

hr_run *hr_run_new(hr_run_kind kind);
void hr_run_free(hr_run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_run, hr_run_free)

/* Its label, or else "#ID". Either finds it again as DIR@NAME. The caller frees it. */
char *hr_run_title(const hr_run *run);

/* ISO 8601 in UTC. The caller frees it. */
char *hr_run_date(const hr_run *run);

#endif
