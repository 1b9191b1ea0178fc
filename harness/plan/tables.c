#include "plan/tables.h"

#include "formats/export.h"
#include "support/units.h"

#include <math.h>

static void start_row(hr_table *table, const hr_cell *cell, const GPtrArray *axes, const char *ok) {
    hr_table_add_cell(table, cell, axes);
    hr_table_add_text(table, cell->status == HR_CELL_OK ? ok : hr_cell_status_name(cell->status));
}

static double median_of(const hr_cell *cell, const hr_metric *metric) {
    const hr_figure *figure = hr_figure_of(cell, metric);
    return figure ? figure->median : NAN;
}

hr_table *hr_plan_table(const hr_plan *plan, const hr_estimate *estimate) {
    g_autoptr(GPtrArray) cells = hr_jobs_cells(plan->jobs);
    g_autoptr(GPtrArray) axes = hr_cells_axes(cells);
    hr_table *table = hr_cell_table_new(axes);
    hr_table_add_column(table, "status");
    hr_table_add_column(table, "affinity");
    hr_table_add_column(table, "estimate");
    for (unsigned i = 0; i < cells->len; i++) {
        const hr_cell *cell = cells->pdata[i];
        start_row(table, cell, axes, "planned");
        hr_table_add_text(table, hr_pairs_get(&cell->asked, "affinity"));
        hr_table_add_quantity(table, estimate->job_ns[i], HR_UNIT_NS);
    }
    return table;
}

/* Half the width of the 95% interval, relative to the median. */
static void add_margin(hr_table *table, const hr_figure *time) {
    if (time && !isnan(time->ci_low) && time->median > 0) {
        hr_table_add_printf(table, "±%.1f%%", 50 * (time->ci_high - time->ci_low) / time->median);
    } else {
        hr_table_add_text(table, NULL);
    }
}

hr_table *hr_closing_table(const hr_summary *summary) {
    static const hr_metric *const leading[] = {HR_METRIC(pause_p99), HR_METRIC(pause_max),
                                               HR_METRIC(request_p99), HR_METRIC(throttled),
                                               HR_METRIC(peak_rss)};
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    hr_table *table = hr_cell_table_new(summary->axes);
    hr_table_add_column(table, "status");
    hr_table_add_column(table, "time");
    hr_table_add_column(table, "95%");
    for (size_t i = 0; i < G_N_ELEMENTS(leading); i++) {
        const hr_metric *metric = leading[i];
        if (g_ptr_array_find(summary->metrics, metric, NULL)) {
            g_ptr_array_add(metrics, (void *)metric);
            hr_table_add_column(table, metric->name);
        }
    }
    for (unsigned i = 0; i < summary->cells->len; i++) {
        const hr_cell *cell = summary->cells->pdata[i];
        start_row(table, cell, summary->axes, "ok");
        hr_table_add_quantity(table, median_of(cell, HR_METRIC(time)), HR_UNIT_NS);
        add_margin(table, hr_figure_of(cell, HR_METRIC(time)));
        for (unsigned m = 0; m < metrics->len; m++) {
            const hr_metric *metric = metrics->pdata[m];
            hr_table_add_quantity(table, median_of(cell, metric), metric->unit);
        }
    }
    return table;
}
