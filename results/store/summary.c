#include "store/summary.h"

#include "store/database.h"

#include <math.h>

static const double crowded_share = 0.05;

static hr_figure scalar_figure(const hr_metric *metric, const GPtrArray *samples) {
    g_autofree double *values = g_new(double, samples->len);
    size_t count = 0;
    for (guint i = 0; i < samples->len; i++) {
        values[count] = hr_sample_get(samples->pdata[i], metric);
        count += isnan(values[count]) ? 0 : 1;
    }
    hr_sort(values, count);
    hr_interval interval = hr_median_interval(values, count);
    double lower = values[(count - 1) / 2];
    double upper = values[count / 2];
    bool harmonic = hr_metric_is_rate(metric) && lower > 0 && lower != upper;
    double median = harmonic ? 2 / (1 / lower + 1 / upper) : lower + (upper - lower) / 2;
    return (hr_figure){metric, median, interval.low, interval.high, (int64_t)count, 0};
}

static hr_figure percentile_figure(const hr_metric *metric, const GPtrArray *samples) {
    g_autofree const hr_events **parts = g_new(const hr_events *, samples->len);
    g_auto(hr_events) pooled = {0};
    size_t count = 0;
    for (guint i = 0; i < samples->len; i++) {
        parts[count] = hr_sample_find_events(samples->pdata[i], metric->events);
        if (parts[count]) {
            hr_events_pool(&pooled, parts[count++]);
        }
    }
    if (pooled.total == 0) { /* a benchmark worked the percentile out itself */
        return scalar_figure(metric, samples);
    }
    hr_interval interval = {NAN, NAN};
    if (count >= HR_FEWEST_FOR_INTERVAL) {
        interval = hr_events_interval(&pooled, parts, count, metric->quantile);
    }
    return (hr_figure){metric,         hr_events_quantile(&pooled, metric->quantile),
                       interval.low,   interval.high,
                       (int64_t)count, (int64_t)pooled.total};
}

void hr_cell_summarise(hr_cell *cell, const GPtrArray *samples) {
    g_array_set_size(cell->figures, 0);
    g_autoptr(GPtrArray) metrics = hr_samples_metrics(samples);
    for (guint i = 0; cell->status == HR_CELL_OK && i < metrics->len; i++) {
        const hr_metric *metric = metrics->pdata[i];
        hr_figure figure = (metric->events ? percentile_figure : scalar_figure)(metric, samples);
        g_array_append_val(cell->figures, figure);
    }
}

/* The distances to the interval's ends add like independent errors, each on its own side. */
hr_measurement hr_figure_ratio(const hr_figure *numerator, const hr_figure *denominator) {
    double ratio = numerator->median / denominator->median;
    double down = hypot(log(numerator->median / numerator->ci_low),
                        log(denominator->ci_high / denominator->median));
    double up = hypot(log(numerator->ci_high / numerator->median),
                      log(denominator->median / denominator->ci_low));
    return (hr_measurement){ratio, ratio / exp(down), ratio * exp(up)};
}

void hr_store_save_figures(hr_store *store, const hr_cell *cell) {
    for (guint i = 0; i < cell->figures->len; i++) {
        const hr_figure *figure = &g_array_index(cell->figures, hr_figure, i);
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
        g_array_append_val(cell->figures, figure);
    }
    if (cell->figures->len > 0) {
        g_array_sort(cell->figures, compare_figures);
        return hr_store_check(store, error);
    }
    g_autoptr(GPtrArray) samples = hr_store_load_samples(store, cell, error);
    if (samples) {
        hr_cell_summarise(cell, samples);
    }
    return samples != NULL;
}

hr_summary *hr_summary_load(hr_store *store, const hr_run *run, GError **error) {
    GPtrArray *cells = hr_store_load_cells(store, run, error);
    if (!cells) {
        return NULL;
    }
    g_autoptr(hr_summary) summary = g_new(hr_summary, 1);
    *summary = (hr_summary){run, cells, hr_cells_axes(cells), g_ptr_array_new()};
    for (guint i = 0; i < cells->len; i++) {
        hr_cell *cell = cells->pdata[i];
        if (cell->status == HR_CELL_OK && cell->sample_count == 0) {
            cell->status = HR_CELL_SKIPPED;
            g_free(cell->message);
            cell->message = g_strdup("the run stopped before this cell was measured");
        }
        if (cell->status == HR_CELL_OK && !load_figures(store, cell, error)) {
            return NULL;
        }
        for (guint f = 0; f < cell->figures->len; f++) {
            hr_metrics_insert(summary->metrics, g_array_index(cell->figures, hr_figure, f).metric);
        }
    }
    return g_steal_pointer(&summary);
}

void hr_summary_free(hr_summary *summary) {
    if (summary) {
        g_ptr_array_unref(summary->cells);
        g_ptr_array_unref(summary->axes);
        g_ptr_array_unref(summary->metrics);
        g_free(summary);
    }
}

char *hr_summary_crowding(const hr_summary *summary) {
    const hr_cell *worst = NULL;
    double most = 0;
    unsigned crowded = 0;
    for (guint i = 0; i < summary->cells->len; i++) {
        const hr_cell *cell = summary->cells->pdata[i];
        const hr_figure *taken = hr_cell_figure(cell, "others_share");
        /* A short sample has no share, so a few that have one may be just the disturbed ones. */
        if (taken && taken->median > crowded_share && 2 * taken->samples > cell->sample_count) {
            crowded++;
            worst = taken->median > most ? cell : worst;
            most = fmax(most, taken->median);
        }
    }
    if (!worst) {
        return NULL;
    }
    g_autofree char *share = hr_format_quantity(most, HR_UNIT_FRACTION);
    g_autofree char *title = hr_cell_title(worst);
    return g_strdup_printf("Other processes took up to %s of the CPUs of %u of %u cells, most in "
                           "%s. Their times and pauses may be too high: measure again on an idle "
                           "machine.",
                           share, crowded, summary->cells->len, title);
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
