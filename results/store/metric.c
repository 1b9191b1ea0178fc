#include "store/metric.h"

#include "support/units.h"

#include <string.h>

#define COST HR_FAMILY_COST
#define PAUSE HR_FAMILY_PAUSE
#define FOOTPRINT HR_FAMILY_FOOTPRINT
#define LOWER HR_BETTER_LOWER
#define HIGHER HR_BETTER_HIGHER
#define NS HR_UNIT_NS
#define BYTES HR_UNIT_BYTES

enum { US = 1000, KIB = 1024 };
static const double own_threshold = 0.05;

// clang-format off
static const hr_metric table[] = {
    {"time", "Time for one operation", COST, NS, LOWER, 0.03, 0, NULL, 0},
    {"cpu_time", "CPU time for one operation", COST, NS, LOWER, 0.02, 0, NULL, 0},
    {"throughput", "Throughput", COST, HR_UNIT_OPERATIONS_PER_SECOND, HIGHER, 0.03, 0, NULL, 0},
    {"allocated", "Allocated by one operation", COST, BYTES, LOWER, 0.03, 1, NULL, 0},

    {"pause_p50", "Median pause", PAUSE, NS, LOWER, 0.15, 5 * US, "pause", 0.5},
    {"pause_p99", "99th percentile pause", PAUSE, NS, LOWER, 0.25, 20 * US, "pause", 0.99},
    {"pause_max", "Longest pause", PAUSE, NS, LOWER, 0.5, 200 * US, "pause", 1},
    {"pause_unthrottled_max", "Longest pause that throttling did not stretch", PAUSE, NS, LOWER,
     0, 500 * US, "pause_unthrottled", 1},
    {"ttsp_p50", "Median time to safepoint", PAUSE, NS, LOWER, 0.25, 2 * US, "ttsp", 0.5},
    {"ttsp_p99", "99th percentile time to safepoint", PAUSE, NS, LOWER, 0.5, 50 * US, "ttsp", 0.99},
    {"request_p50", "Median request latency", PAUSE, NS, LOWER, 0.15, 10 * US, "request", 0.5},
    {"request_p99", "99th percentile request latency", PAUSE, NS, LOWER, 0.5, 100 * US, "request",
     0.99},
    {"paused_share", "Share of time paused", PAUSE, HR_UNIT_FRACTION, LOWER, 0, 0.001, NULL, 0},
    {"mmu_1ms", "Minimum mutator utilisation at 1 ms", PAUSE, HR_UNIT_FRACTION, HIGHER, 0, 0.01,
     NULL, 0},
    {"mmu_10ms", "Minimum mutator utilisation at 10 ms", PAUSE, HR_UNIT_FRACTION, HIGHER, 0, 0.01,
     NULL, 0},
    {"throttled", "Time throttled", PAUSE, NS, LOWER, 0, 0, NULL, 0},
    {"pauses_throttled", "Pauses that throttling stretched", PAUSE, HR_UNIT_COUNT, LOWER, 0, 0,
     NULL, 0},
    {"cpu_pressure", "Time stalled waiting for a CPU", PAUSE, NS, LOWER, 0, 0, NULL, 0},
    {"memory_pressure", "Time stalled waiting for memory", PAUSE, NS, LOWER, 0, 0, NULL, 0},
    {"others_share", "Share of its CPUs that other processes took", PAUSE, HR_UNIT_FRACTION, LOWER,
     0, 0.01, NULL, 0},

    {"peak_rss", "Peak resident memory", FOOTPRINT, BYTES, LOWER, 0.05, 512 * KIB, NULL, 0},
    {"heap_live", "Live heap", FOOTPRINT, BYTES, LOWER, 0.1, 64 * KIB, NULL, 0},
    {"heap_committed", "Committed heap", FOOTPRINT, BYTES, LOWER, 0.1, 256 * KIB, NULL, 0},
    {"direct_peak", "Peak direct memory", FOOTPRINT, BYTES, LOWER, 0.1, 64 * KIB, NULL, 0},
    {"pool_peak", "Peak pool memory", FOOTPRINT, BYTES, LOWER, 0.1, 64 * KIB, NULL, 0},
    {"thread_count", "Threads", FOOTPRINT, HR_UNIT_COUNT, LOWER, 0.05, 0.5, NULL, 0},
    /* It counts page cache, which belongs to whichever process read a file first. */
    {"cgroup_peak", "Peak memory of the cgroup", FOOTPRINT, BYTES, LOWER, 0, 1024 * KIB, NULL, 0},
};
// clang-format on

static const char *const better_names[] = {"lower", "higher", "neither"};

const hr_metric *hr_metric_table(size_t *count) {
    *count = G_N_ELEMENTS(table);
    return table;
}

const hr_metric *hr_metric_find(const char *name) {
    static GHashTable *by_name;
    if (!by_name) {
        by_name = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
            g_hash_table_insert(by_name, (char *)table[i].name, (void *)&table[i]);
        }
    }
    return g_hash_table_lookup(by_name, name);
}

static guint hash_metric(const void *metric) {
    return g_str_hash(((const hr_metric *)metric)->name);
}

static int compare_definitions(const hr_metric *a, const hr_metric *b) {
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->unit, b->unit);
    return order ? order : (int)a->better - (int)b->better;
}

static gboolean same_definition(const void *a, const void *b) {
    return compare_definitions(a, b) == 0;
}

const hr_metric *hr_metric_define(const char *name, const char *unit, hr_better better) {
    const hr_metric wanted = {.name = name, .unit = unit, .better = better};
    const hr_metric *known = hr_metric_find(name);
    if (known && same_definition(known, &wanted)) {
        return known;
    }
    static GHashTable *defined;
    if (!defined) {
        defined = g_hash_table_new(hash_metric, same_definition);
    }
    hr_metric *metric = g_hash_table_lookup(defined, &wanted);
    if (!metric) {
        metric = g_new(hr_metric, 1);
        *metric = (hr_metric){.name = g_intern_string(name),
                              .title = g_intern_string(name),
                              .family = HR_FAMILY_OWN,
                              .unit = g_intern_string(unit),
                              .better = better,
                              .threshold = better == HR_BETTER_NEITHER ? 0 : own_threshold};
        g_hash_table_add(defined, metric);
    }
    return metric;
}

int hr_metric_compare(const hr_metric *a, const hr_metric *b) {
    if (a->family != b->family) {
        return a->family < b->family ? -1 : 1;
    }
    return a->family == HR_FAMILY_OWN ? compare_definitions(a, b) : (a > b) - (a < b);
}

void hr_metrics_insert(GPtrArray *metrics, const hr_metric *metric) {
    guint low = 0;
    guint high = metrics->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (metrics->pdata[middle] == metric) {
            return;
        }
        if (hr_metric_compare(metrics->pdata[middle], metric) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    g_ptr_array_insert(metrics, (int)low, (void *)metric);
}

bool hr_metric_is_rate(const hr_metric *metric) {
    return g_str_has_suffix(metric->unit, "/s");
}

const char *hr_family_title(hr_family family) {
    static const char *const titles[] = {"Allocation cost", "Pause latency", "Footprint",
                                         "The benchmark's own metrics"};
    return titles[family];
}

const char *hr_better_name(hr_better better) {
    return better_names[better];
}

hr_better hr_better_parse(const char *name) {
    hr_better better = HR_BETTER_LOWER;
    while (better < HR_BETTER_NEITHER && g_strcmp0(name, better_names[better]) != 0) {
        better++;
    }
    return better;
}
