#include "model/metric.h"

#include "descriptors/fields.h"
#include "support/text.h"
#include "support/units.h"

#include <string.h>

static const double own_threshold = 0.05;

static const char *const better_names[] = {"lower", "higher", "neither", NULL};

const hr_metric *hr_metric_find(const char *name) {
    static GHashTable *by_name;
    if (!by_name) {
        by_name = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < HR_METRIC_COUNT; i++) {
            g_hash_table_insert(by_name, (char *)hr_metrics[i].name, (void *)&hr_metrics[i]);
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

/* The first descriptor to say more than name, unit and direction is the one that is kept. */
static const hr_metric *intern(hr_metric wanted) {
    const hr_metric *own = hr_metric_find(wanted.name);
    if (own && same_definition(own, &wanted) && own->per_operation == wanted.per_operation) {
        return own;
    }
    static GHashTable *defined;
    defined = defined ? defined : g_hash_table_new(hash_metric, same_definition);
    wanted.title = wanted.title ? wanted.title : wanted.name;
    if (wanted.threshold == 0 && wanted.family == HR_FAMILY_OWN &&
        wanted.better != HR_BENCH_NEITHER_IS_BETTER) {
        wanted.threshold = own_threshold;
    }
    hr_metric *metric = g_hash_table_lookup(defined, &wanted);
    if (!metric) {
        metric = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(defined, metric);
    } else if (!metric->description && wanted.description) {
        *metric = wanted;
    }
    return metric;
}

const hr_metric *hr_metric_define(const char *name, const char *unit, hr_bench_better better) {
    const hr_metric *own = hr_metric_find(name);
    return intern((hr_metric){g_intern_string(name), NULL, g_intern_string(unit), better,
                              .per_operation = own && own->per_operation});
}

const hr_metric *hr_metric_read(json_object *descriptor) {
    hr_metric metric = {.unit = HR_UNIT_COUNT, .better = HR_BENCH_NEITHER_IS_BETTER};
    const hr_metric *own = hr_metric_find(hr_json_get_text(descriptor, "name") ?: "");
    /* A descriptor with no family says only what hr_metric_define is told. */
    metric.per_operation =
        own && own->per_operation && !json_object_object_get(descriptor, "family");
    bool valid = !hr_descriptor_read(hr_metric_fields, descriptor, &metric, g_intern_string);
    return valid && metric.name ? intern(metric) : NULL;
}

const hr_metric *hr_metric_status(void) {
    static const hr_metric *status;
    return status = status ?: hr_metric_define("status", "", HR_BENCH_NEITHER_IS_BETTER);
}

const hr_metric *hr_metric_named(const char *name) {
    return hr_metric_find(name) ?: hr_metric_define(name, "", HR_BENCH_NEITHER_IS_BETTER);
}

bool hr_metric_is_twin_of_time(const hr_metric *metric) {
    return metric == HR_METRIC(time) || metric == HR_METRIC(cpu_time) ||
           metric == HR_METRIC(instructions) ||
           (hr_metric_is_rate(metric) && metric->better == HR_BENCH_HIGHER_IS_BETTER);
}

double hr_threshold(const hr_pairs *thresholds, const hr_metric *metric, unsigned traits) {
    const char *given = hr_pairs_get(thresholds, metric->name);
    bool is_pause = g_strcmp0(metric->events, HR_METRIC(pause_max)->events) == 0;
    if (!given && (((traits & HR_HAS_TIME) && metric == HR_METRIC(throughput)) ||
                   ((traits & HR_HAS_MALLOC) && is_pause))) {
        return 0;
    }
    bool is_declared = metric->family == HR_FAMILY_OWN && metric->threshold != own_threshold;
    if (!given && !is_declared && hr_metric_is_twin_of_time(metric)) {
        given = hr_pairs_get(thresholds, HR_METRIC(time)->name);
    }
    return given ? fmax(g_ascii_strtod(given, NULL), HR_ANY_CHANGE) : metric->threshold;
}

/* A metric that an older release defined otherwise stands where today's of that name does. */
static size_t row_of(const hr_metric *metric) {
    const hr_metric *row = metric->family == HR_FAMILY_OWN ? NULL : hr_metric_find(metric->name);
    return row ? (size_t)(row - hr_metrics) : HR_METRIC_COUNT;
}

int hr_metric_compare(const hr_metric *a, const hr_metric *b) {
    if (row_of(a) != row_of(b)) {
        return row_of(a) < row_of(b) ? -1 : 1;
    }
    return compare_definitions(a, b) ?: a->per_operation - b->per_operation;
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
    static const char *const titles[] = {"The benchmark's own metrics", "Allocation cost",
                                         "Pause latency", "Footprint"};
    return titles[family];
}

const char *hr_better_name(hr_bench_better better) {
    return better_names[better];
}

hr_bench_better hr_better_parse(const char *name) {
    int index = hr_name_index(name, better_names);
    return index < 0 ? HR_BENCH_NEITHER_IS_BETTER : (hr_bench_better)index;
}
