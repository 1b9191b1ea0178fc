/* Which of a benchmark's metrics are worth a chart and a finding. */
#include "report/grid.h"

enum { MOST_OWN_METRICS = 4 };

/* 0 if no cell has the metric. */
static double largest(const hr_grid *benchmark, const hr_metric *metric) {
    double most = 0;
    for (unsigned i = 0; i < benchmark->cells->len; i++) {
        most = fmax(most, hr_measured(benchmark->cells->pdata[i], metric).value);
    }
    return most;
}

static void feature(hr_grid *benchmark, const hr_metric *metric, bool wanted) {
    if (wanted && largest(benchmark, metric) > 0) {
        g_ptr_array_add(benchmark->metrics, (void *)metric);
    }
}

static void feature_own_metrics(hr_grid *benchmark) {
    unsigned limit = benchmark->metrics->len + MOST_OWN_METRICS;
    HR_EACH(const hr_cell, cell, benchmark->cells) {
        HR_EACH(const hr_figure, figure, cell->figures) {
            const hr_metric *metric = figure->metric;
            /* A counter with no direction means something only beside another cell's. */
            bool telling =
                metric->better != HR_BENCH_NEITHER_IS_BETTER || benchmark->cells->len > 1;
            if (((metric->family == HR_FAMILY_OWN && telling) || benchmark->metrics->len == 0) &&
                benchmark->metrics->len < limit && !hr_grid_features(benchmark, metric)) {
                g_ptr_array_add(benchmark->metrics, (void *)metric);
            }
        }
    }
}

static bool is_much_the_same(const hr_grid *benchmark, const hr_metric *metric) {
    double most = largest(benchmark, metric);
    return !HR_FIND(hr_cell, cell, benchmark->cells, hr_measured(cell, metric).value < 0.9 * most);
}

/* Whether an operation is a stop. A collection that comes now and then is not what is measured. */
static bool stops_in_each_operation(const hr_cell *cell) {
    const hr_figure *stops = hr_figure_of(cell, HR_METRIC(ttsp_p50));
    return stops && 2 * (uint64_t)stops->events >= cell->operations * (uint64_t)stops->samples;
}

static bool has_throughput_without_time(const hr_grid *benchmark) {
    return HR_FIND(hr_cell, cell, benchmark->cells,
                   hr_figure_of(cell, HR_METRIC(throughput)) &&
                       !hr_figure_of(cell, HR_METRIC(time)));
}

void hr_grid_choose_metrics(hr_grid *benchmark) {
    /* Where requests arrive on a schedule, `time` is only that schedule. JMH's sampled calls
     * have none, and no CPU time either. */
    bool scheduled = largest(benchmark, HR_METRIC(request_p99)) > 0 &&
                     largest(benchmark, HR_METRIC(cpu_time)) > 0;
    bool allocates_nothing = hr_count_measured(benchmark->cells, HR_METRIC(allocated)) > 0 &&
                             largest(benchmark, HR_METRIC(allocated)) < 1 &&
                             largest(benchmark, HR_METRIC(direct_peak)) == 0;
    bool only_stops = allocates_nothing &&
                      HR_FIND(hr_cell, cell, benchmark->cells, stops_in_each_operation(cell));
    benchmark->uses_no_memory =
        allocates_nothing && is_much_the_same(benchmark, HR_METRIC(peak_rss));
    feature(benchmark, HR_METRIC(request_p99), true);
    feature(benchmark, HR_METRIC(ttsp_p50), only_stops);
    feature(benchmark, scheduled ? HR_METRIC(cpu_time) : HR_METRIC(time), true);
    feature(benchmark, HR_METRIC(throughput), has_throughput_without_time(benchmark));
    feature(benchmark, HR_METRIC(pause_p99), true);
    feature(benchmark, HR_METRIC(ttsp_p50), !only_stops && hr_grid_find_axis(benchmark, "poll"));
    feature(benchmark, HR_METRIC(peak_rss), !benchmark->uses_no_memory);
    feature(benchmark, HR_METRIC(allocations),
            benchmark->cells->len == 1 || !is_much_the_same(benchmark, HR_METRIC(allocations)));
    feature(benchmark, HR_METRIC(malloc_p99), true);
    feature(benchmark, HR_METRIC(allocator_share), benchmark->cells->len > 1);
    bool of_layouts = benchmark->subject && g_str_equal(benchmark->subject->name, "layout");
    feature(benchmark, HR_METRIC(allocated), of_layouts);
    feature(benchmark, HR_METRIC(heap_live), of_layouts);
    feature(benchmark, HR_METRIC(direct_peak),
            largest(benchmark, HR_METRIC(direct_peak)) >
                largest(benchmark, HR_METRIC(peak_rss)) / 4);
    feature(benchmark, HR_METRIC(thread_count), hr_grid_find_axis(benchmark, "cpu_request"));
    feature_own_metrics(benchmark);
}
