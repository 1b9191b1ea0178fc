/* Each collector's minimum heap, and the lower bound on its overhead.
 *
 * No collector can be measured without its cost, but time outside pauses is at least what the
 * program itself needs. So the least such time of any collector at any heap is a ceiling on the
 * ideal, and a time over it is a floor under that collector's overhead. */
#include "report/sections.h"

#include "report/views.h"

/* Pauses that nearly touch are counted as one, so where they fill most of a sample they hide the
 * program's own time. Taking nothing off there loosens the bound and keeps it true. */
static const double most_paused_share = 0.5;

static double ideal_time(const GPtrArray *cells, const hr_grid_axis *heap) {
    double least = NAN;
    for (unsigned i = 0; i < cells->len; i++) {
        const hr_figure *time = hr_figure_of(cells->pdata[i], HR_METRIC(time));
        const hr_figure *paused = hr_figure_of(cells->pdata[i], HR_METRIC(paused_share));
        if (time && paused && hr_axis_of(heap, cells->pdata[i])) {
            bool trusted = paused->median <= most_paused_share;
            least = fmin(least, time->median * (trusted ? 1 - paused->median : 1));
        }
    }
    return least;
}

static const hr_metric overhead_metric = {.name = "overhead",
                                          .title = "Lower bound on collector overhead",
                                          .family = HR_FAMILY_COST,
                                          .unit = HR_UNIT_RATIO};

/* Stand-ins for the cells that have a heap, whose only figure is their overhead. */
static GPtrArray *overheads(const GPtrArray *cells, const hr_grid_axis *heap) {
    double ideal = ideal_time(cells, heap);
    GPtrArray *copies = g_ptr_array_new_with_free_func((GDestroyNotify)hr_cell_free);
    HR_EACH(const hr_cell, cell, cells) {
        const hr_figure *time = hr_figure_of(cell, HR_METRIC(time));
        if (!hr_axis_of(heap, cell)) {
            continue;
        }
        hr_cell *copy = hr_cell_new(cell->benchmark);
        hr_pairs_set_all(&copy->axes, &cell->axes);
        copy->description = cell->description;
        copy->status = cell->status;
        if (time && ideal > 0) {
            hr_figure figure = {&overhead_metric, time->median / ideal, time->ci_low / ideal,
                                .ci_high = time->ci_high / ideal};
            g_array_append_val(copy->figures, figure);
        }
        g_ptr_array_add(copies, copy);
    }
    return copies;
}

typedef struct {
    const hr_cell *smallest, *largest; /* that ran */
    const char *too_small;             /* the largest heap below them that ran out of memory */
} extent;

/* Of one strategy's cells. */
static extent extent_of(const GPtrArray *cells, const hr_grid_axis *heap) {
    extent found = {0};
    HR_EACH(const char, size, heap->values) {
        const hr_cell *cell = hr_find_cell(cells, heap, size);
        if (cell && cell->status == HR_CELL_OK) {
            found.smallest = found.smallest ?: cell;
            found.largest = cell;
        } else if (cell && cell->status == HR_CELL_OOM && !found.smallest) {
            found.too_small = size;
        }
    }
    return found;
}

/* Also appends each collector's smallest heap to `list`. */
static void add_rows(hr_table *table, GString *list, hr_view view, const hr_grid_axis *heap,
                     const char *setting) {
    g_autoptr(GPtrArray) strategies = hr_cells_split(view.cells, HR_STRATEGY_AXIS);
    for (unsigned i = 0; i < strategies->len; i++) {
        const GPtrArray *cells = strategies->pdata[i];
        const char *strategy = hr_pairs_get(&((hr_cell *)cells->pdata[0])->axes, HR_STRATEGY_AXIS);
        extent found = extent_of(cells, heap);
        const char *smallest = hr_axis_of(heap, found.smallest);
        g_string_append_printf(list, "%s%s%s%s", hr_list_separator(i, strategies->len),
                               smallest ?: "none", strategy ? " for " : "", strategy ?: "");
        hr_table_add_text(table, view.benchmark->name);
        hr_table_add_text(table, setting);
        hr_table_add_text(table, strategy);
        hr_table_add_text(table, found.too_small);
        hr_table_add_text(table, smallest ?: "none ran");
        hr_table_add_measurement(table, hr_measured(found.smallest, &overhead_metric),
                                 HR_UNIT_RATIO);
        hr_table_add_text(table, hr_axis_of(heap, found.largest));
        hr_table_add_measurement(table, hr_measured(found.largest, &overhead_metric),
                                 HR_UNIT_RATIO);
    }
}

static void add_benchmark(hr_document *document, hr_table *table, const hr_grid *benchmark,
                          bool with_chart) {
    const hr_grid_axis *heap = hr_grid_find_axis(benchmark, "heap");
    const hr_grid_axis *strategies = hr_grid_find_axis(benchmark, HR_STRATEGY_AXIS);
    if (!heap || !heap->numbers) {
        return;
    }
    g_autoptr(GPtrArray) groups = hr_grid_groups(benchmark, heap, strategies);
    HR_EACH(const hr_group, group, groups) {
        g_autoptr(GPtrArray) cells = overheads(group->cells, heap);
        g_autofree char *setting = hr_setting_text(&group->setting);
        hr_view view = {benchmark, cells, strategies};
        g_autoptr(GString) list = g_string_new(NULL);
        add_rows(table, list, view, heap, setting);
        if (with_chart && cells->len >= 2) {
            with_chart = false;
            hr_document_add(document, HR_BLOCK_ITEM, "%s%s%s: the smallest heap that ran is %s.",
                            benchmark->name, *setting ? " with " : "", setting, list->str);
            hr_document_add_chart(
                document, hr_view_sweep(view, &overhead_metric, heap),
                "Time over the least time outside pauses that any collector took "
                "at any heap. 1× is no overhead; the true factor is at least this.");
        }
    }
}

void hr_report_add_heap_sweeps(const hr_report *report) {
    hr_document_add(report->document, HR_BLOCK_SECTION, "Minimum heap and overhead");
    hr_table *table = hr_table_new("benchmark", "setting", "strategy", "out of memory at",
                                   "smallest heap that ran", "overhead there", "largest heap",
                                   "overhead there", NULL);
    for (unsigned i = 0; i < report->benchmarks->len; i++) {
        add_benchmark(report->document, table, report->benchmarks->pdata[i],
                      i < HR_MOST_DETAILED_BENCHMARKS);
    }
    hr_document_add_table(
        report->document, table,
        "A collector's minimum heap lies above the heap at which it ran out of "
        "memory, and at or below the smallest that ran. Overheads are lower bounds.");
}
