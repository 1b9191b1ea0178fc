#include "report/grid.h"

enum { MOST_OWN_METRICS = 4 };

hr_estimate hr_figure_interval(const hr_figure *figure) {
    return figure ? (hr_estimate){figure->median, figure->ci_low, figure->ci_high}
                  : HR_BARE_VALUE(NAN);
}

const char *hr_absence(const hr_cell *cell, const hr_metric *metric) {
    static const char *const reasons[] = {[HR_CELL_OK] = "no data",
                                          [HR_CELL_OOM] = "out of memory",
                                          [HR_CELL_TIMEOUT] = "timed out",
                                          [HR_CELL_FAILED] = "failed",
                                          [HR_CELL_SKIPPED] = "skipped"};
    return hr_figure_of(cell, metric) ? NULL : reasons[cell->status];
}

unsigned hr_count_measured(const GPtrArray *cells, const hr_metric *metric) {
    unsigned count = 0;
    for (unsigned i = 0; i < cells->len; i++) {
        count += hr_figure_of(cells->pdata[i], metric) != NULL;
    }
    return count;
}

unsigned hr_count_status(const GPtrArray *cells, hr_cell_status status) {
    unsigned count = 0;
    for (unsigned i = 0; i < cells->len; i++) {
        count += ((const hr_cell *)cells->pdata[i])->status == status;
    }
    return count;
}

bool hr_figures_differ(const hr_figure *a, const hr_figure *b) {
    return (a->ci_high < b->ci_low || b->ci_high < a->ci_low) &&
           fabs(a->median - b->median) > a->metric->resolution;
}

const hr_grid_axis *hr_grid_find_axis(const hr_grid *benchmark, const char *name) {
    for (unsigned i = 0; i < benchmark->axes->len; i++) {
        const hr_grid_axis *axis = benchmark->axes->pdata[i];
        if (g_str_equal(axis->name, name)) {
            return axis;
        }
    }
    return NULL;
}

bool hr_grid_features(const hr_grid *benchmark, const char *metric_name) {
    return g_ptr_array_find(benchmark->metrics, hr_metric_find(metric_name), NULL);
}

/* 0 if no cell has the metric. */
static double largest(const hr_grid *benchmark, const char *metric_name) {
    double most = 0;
    for (unsigned i = 0; i < benchmark->cells->len; i++) {
        const hr_figure *figure =
            hr_figure_of(benchmark->cells->pdata[i], hr_metric_find(metric_name));
        most = figure ? fmax(most, figure->median) : most;
    }
    return most;
}

static void feature(hr_grid *benchmark, const char *metric_name, bool wanted) {
    if (wanted && largest(benchmark, metric_name) > 0) {
        g_ptr_array_add(benchmark->metrics, (void *)hr_metric_find(metric_name));
    }
}

static void feature_own_metrics(hr_grid *benchmark) {
    unsigned limit = benchmark->metrics->len + MOST_OWN_METRICS;
    for (unsigned i = 0; i < benchmark->cells->len; i++) {
        const GArray *figures = ((const hr_cell *)benchmark->cells->pdata[i])->figures;
        for (unsigned j = 0; figures && j < figures->len && benchmark->metrics->len < limit; j++) {
            const hr_metric *metric = g_array_index(figures, hr_figure, j).metric;
            /* A counter with no direction means something only beside another cell's. */
            bool telling = metric->better != HR_BETTER_NEITHER || benchmark->cells->len > 1;
            if (((metric->family == HR_FAMILY_OWN && telling) || benchmark->metrics->len == 0) &&
                !g_ptr_array_find(benchmark->metrics, metric, NULL)) {
                g_ptr_array_add(benchmark->metrics, (void *)metric);
            }
        }
    }
}

static bool has_one_footprint(const hr_grid *benchmark) {
    double most = largest(benchmark, "peak_rss");
    for (unsigned i = 0; i < benchmark->cells->len; i++) {
        const hr_figure *resident = hr_cell_figure(benchmark->cells->pdata[i], "peak_rss");
        if (resident && resident->median < 0.9 * most) {
            return false;
        }
    }
    return true;
}

static void choose_metrics(hr_grid *benchmark) {
    /* Where requests arrive on a schedule, `time` is only that schedule. */
    bool scheduled = largest(benchmark, "request_p99") > 0;
    bool allocates_nothing = hr_count_measured(benchmark->cells, hr_metric_find("allocated")) > 0 &&
                             largest(benchmark, "allocated") < 1 &&
                             largest(benchmark, "direct_peak") == 0;
    bool only_stops = allocates_nothing && largest(benchmark, "ttsp_p50") > 0;
    benchmark->uses_no_memory = allocates_nothing && has_one_footprint(benchmark);
    feature(benchmark, "request_p99", true);
    feature(benchmark, "ttsp_p50", only_stops);
    feature(benchmark, scheduled ? "cpu_time" : "time", true);
    feature(benchmark, "pause_p99", true);
    feature(benchmark, "ttsp_p50", !only_stops && hr_grid_find_axis(benchmark, "poll"));
    feature(benchmark, "peak_rss", !benchmark->uses_no_memory);
    bool of_layouts = benchmark->subject && g_str_equal(benchmark->subject->name, "layout");
    feature(benchmark, "allocated", of_layouts);
    feature(benchmark, "heap_live", of_layouts);
    feature(benchmark, "direct_peak",
            largest(benchmark, "direct_peak") > largest(benchmark, "peak_rss") / 4);
    feature(benchmark, "thread_count", hr_grid_find_axis(benchmark, "cpu_request"));
    feature_own_metrics(benchmark);
}

static void choose_axes(hr_grid *benchmark, const GPtrArray *names) {
    for (unsigned i = 0; i < names->len; i++) {
        g_autoptr(hr_grid_axis) axis = hr_grid_axis_new(benchmark->cells, names->pdata[i]);
        if (axis->values->len < 2) {
            continue;
        }
        bool of_names = !axis->numbers && !g_ascii_isdigit(*(char *)axis->values->pdata[1]);
        if (g_str_equal(axis->name, HR_STRATEGY_AXIS) || (of_names && !benchmark->subject)) {
            benchmark->subject = axis;
        }
        g_ptr_array_add(benchmark->axes, g_steal_pointer(&axis));
    }
}

static void free_benchmark(void *data) {
    hr_grid *benchmark = data;
    g_ptr_array_unref(benchmark->cells);
    g_ptr_array_unref(benchmark->axes);
    g_ptr_array_unref(benchmark->metrics);
    g_free(benchmark);
}

GPtrArray *hr_grids_new(const GPtrArray *cells, const GPtrArray *axes) {
    GPtrArray *benchmarks = g_ptr_array_new_with_free_func(free_benchmark);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < cells->len; i++) {
        hr_cell *cell = cells->pdata[i];
        hr_grid *benchmark = g_hash_table_lookup(by_name, cell->benchmark);
        if (!benchmark) {
            benchmark = g_new(hr_grid, 1);
            *benchmark =
                (hr_grid){.name = cell->benchmark,
                          .cells = g_ptr_array_new(),
                          .axes = g_ptr_array_new_with_free_func((GDestroyNotify)hr_grid_axis_free),
                          .metrics = g_ptr_array_new()};
            g_hash_table_insert(by_name, cell->benchmark, benchmark);
            g_ptr_array_add(benchmarks, benchmark);
        }
        g_ptr_array_add(benchmark->cells, cell);
    }
    for (unsigned i = 0; i < benchmarks->len; i++) {
        choose_axes(benchmarks->pdata[i], axes);
        choose_metrics(benchmarks->pdata[i]);
    }
    return benchmarks;
}
