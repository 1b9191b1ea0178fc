#include "report/grid.h"

hr_measurement hr_measured(const hr_cell *cell, const hr_metric *metric) {
    const hr_figure *figure = hr_figure_of(cell, metric);
    return figure ? (hr_measurement){figure->median, figure->ci_low, figure->ci_high}
                  : HR_BARE_VALUE(NAN);
}

bool hr_has_outcome(const hr_cell *cell, const hr_metric *metric) {
    return cell->status != HR_CELL_OK || hr_figure_of(cell, metric);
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
    return (unsigned)HR_COUNT(hr_cell, cell, cells, hr_figure_of(cell, metric) != NULL);
}

bool hr_figures_differ(const hr_figure *a, const hr_figure *b) {
    return (a->ci_high < b->ci_low || b->ci_high < a->ci_low) &&
           fabs(a->median - b->median) > a->metric->resolution;
}

const hr_grid_axis *hr_grid_find_axis(const hr_grid *benchmark, const char *name) {
    return HR_FIND(hr_grid_axis, axis, benchmark->axes, g_str_equal(axis->name, name));
}

bool hr_grid_features(const hr_grid *benchmark, const hr_metric *metric) {
    return g_ptr_array_find(benchmark->metrics, metric, NULL);
}

static void choose_axes(hr_grid *benchmark, const GPtrArray *names) {
    for (unsigned i = 0; i < names->len; i++) {
        g_autoptr(hr_grid_axis) axis = hr_grid_axis_new(benchmark->cells, names->pdata[i]);
        if (axis->values->len < 2) {
            continue;
        }
        if (g_str_equal(axis->name, HR_STRATEGY_AXIS) || (axis->of_names && !benchmark->subject)) {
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
    g_autoptr(GPtrArray) parts = hr_cells_split(cells, NULL);
    HR_EACH(GPtrArray, part, parts) {
        hr_grid *benchmark = g_new(hr_grid, 1);
        *benchmark =
            (hr_grid){.name = ((const hr_cell *)part->pdata[0])->benchmark,
                      .cells = g_ptr_array_ref(part),
                      .axes = g_ptr_array_new_with_free_func((GDestroyNotify)hr_grid_axis_free),
                      .metrics = g_ptr_array_new()};
        choose_axes(benchmark, axes);
        hr_grid_choose_metrics(benchmark);
        g_ptr_array_add(benchmarks, benchmark);
    }
    return benchmarks;
}
