#include "model/figures.h"

#include "stats/student.h"

/* Student's, for sorted values. It is a point if they are equal. */
static hr_interval interval_of_few(const double *values, size_t count) {
    double mean = values[0];
    for (size_t i = 0; i < count; i++) {
        mean += (values[i] - values[0]) / (double)count;
    }
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += pow(values[i] - mean, 2);
    }
    double reach =
        hr_student_critical(0.025, count - 1) * sqrt(squares / (double)(count * (count - 1)));
    return (hr_interval){fmax(mean - reach, 0), mean + reach};
}

static hr_figure scalar_figure(const hr_metric *metric, const GPtrArray *samples) {
    g_autofree double *values = g_new(double, samples->len);
    size_t count = 0;
    bool is_metered = true;
    HR_EACH(const hr_sample, sample, samples) {
        values[count] = hr_sample_get(sample, metric);
        is_metered &= sample->round < 0 || isnan(values[count]);
        count += isnan(values[count]) ? 0 : 1;
    }
    hr_sort(values, count);
    hr_interval interval = hr_median_interval(values, count);
    if (is_metered && metric->threshold > 0 && count > 1 && count < HR_FEWEST_FOR_INTERVAL) {
        interval = interval_of_few(values, count);
    }
    double lower = values[(count - 1) / 2];
    double upper = values[count / 2];
    bool harmonic = hr_metric_is_rate(metric) && lower > 0 && lower != upper;
    double median = harmonic ? 2 / (1 / lower + 1 / upper) : lower + (upper - lower) / 2;
    return (hr_figure){metric, median, interval.low, interval.high, (int64_t)count, 0};
}

bool hr_figure_is_maximum(const hr_figure *figure) {
    double events = (double)figure->events;
    return events > 0 && ceil(figure->metric->quantile * events) >= events;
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
    if (pooled.total == 0) { /* nothing happened, or a benchmark worked the percentile out itself */
        return scalar_figure(metric, samples);
    }
    hr_figure figure = {metric,
                        hr_events_quantile(&pooled, metric->quantile),
                        NAN,
                        NAN,
                        (int64_t)count,
                        (int64_t)pooled.total};
    if (count >= HR_FEWEST_FOR_INTERVAL && !hr_figure_is_maximum(&figure)) {
        hr_interval interval = hr_events_interval(&pooled, parts, count, metric->quantile);
        figure.ci_low = interval.low;
        figure.ci_high = interval.high;
    }
    return figure;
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
