#include "store/database.h"

void hr_store_save_figures(hr_store *store, const hr_cell *cell) {
    HR_EACH(const hr_figure, figure, cell->figures) {
        hr_store_execute(store, "INSERT OR REPLACE INTO figures VALUES (?, ?, ?, ?, ?, ?, ?)",
                         SQL_VALUES(SQL_INTEGER(cell->id),
                                    SQL_INTEGER(hr_store_metric_id(store, figure->metric)),
                                    SQL_REAL(figure->median), SQL_REAL(figure->ci_low),
                                    SQL_REAL(figure->ci_high), SQL_INTEGER(figure->samples),
                                    SQL_INTEGER(figure->events)));
    }
}

static int compare_figures(const void *a, const void *b) {
    return hr_metric_compare(((const hr_figure *)a)->metric, ((const hr_figure *)b)->metric);
}

/* The saved figures, or else those of the samples so far. */
static bool load_figures(hr_store *store, hr_cell *cell, GError **error) {
    g_auto(hr_query) rows = hr_query_start(
        store,
        "SELECT metric, median, ci_low, ci_high, samples, events FROM figures WHERE cell = ?",
        SQL_VALUES(SQL_INTEGER(cell->id)));
    while (hr_query_next(&rows)) {
        hr_figure figure = {.metric = hr_query_metric(&rows)};
        figure.median = hr_query_real(&rows);
        figure.ci_low = hr_query_real(&rows);
        figure.ci_high = hr_query_real(&rows);
        figure.samples = hr_query_integer(&rows);
        figure.events = hr_query_integer(&rows);
        if (hr_figure_is_maximum(&figure)) { /* version 1 stored one */
            figure.ci_low = figure.ci_high = NAN;
        }
        g_array_append_val(cell->figures, figure);
    }
    if (cell->figures->len > 0) {
        g_array_sort(cell->figures, compare_figures);
        return hr_store_check(store, error);
    }
    g_autoptr(GPtrArray) samples = hr_store_load_samples(store, cell, HR_ALL_SAMPLES, error);
    if (samples) {
        hr_cell_summarise(cell, samples);
    }
    return samples != NULL;
}

hr_summary *hr_summary_load(hr_store *store, const hr_run *run, GError **error) {
    g_autoptr(GPtrArray) cells = hr_store_load_cells(store, run, error);
    HR_EACH(hr_cell, cell, cells) {
        if (cell->status == HR_CELL_OK && cell->sample_count == 0) {
            cell->status = HR_CELL_SKIPPED;
            g_free(cell->message);
            cell->message = g_strdup("the run stopped before this cell was measured");
        }
        if (cell->status == HR_CELL_OK && !load_figures(store, cell, error)) {
            return NULL;
        }
    }
    return cells ? hr_summary_new(run, g_steal_pointer(&cells)) : NULL;
}

bool hr_store_finish_run(hr_store *store, hr_run *run, GError **error) {
    g_autoptr(hr_summary) summary = hr_summary_load(store, run, error);
    if (!summary || !hr_store_begin(store, error)) {
        return false;
    }
    for (guint i = 0; i < summary->cells->len; i++) {
        hr_store_save_figures(store, summary->cells->pdata[i]);
    }
    hr_store_execute(store, "UPDATE runs SET finished = 1 WHERE id = ?",
                     SQL_VALUES(SQL_INTEGER(run->id)));
    run->finished = hr_store_end(store, true, error);
    return run->finished;
}
