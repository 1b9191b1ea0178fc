#include "model/sample.h"

#include <math.h>

static void free_distribution(void *item) {
    hr_events_clear(&((hr_distribution *)item)->events);
    g_free(item);
}

hr_sample *hr_sample_new(int round) {
    hr_sample *sample = g_new0(hr_sample, 1);
    sample->round = round;
    sample->readings = g_array_new(FALSE, FALSE, sizeof(hr_reading));
    sample->distributions = g_ptr_array_new_with_free_func(free_distribution);
    return sample;
}

void hr_sample_free(hr_sample *sample) {
    if (sample) {
        g_array_unref(sample->readings);
        g_ptr_array_unref(sample->distributions);
        hr_pairs_clear(&sample->effective);
        json_object_put(sample->timeline);
        g_clear_pointer(&sample->profile, g_array_unref);
        g_free(sample);
    }
}

static hr_reading *find_reading(const hr_sample *sample, const hr_metric *metric) {
    return HR_FIND(hr_reading, reading, sample->readings, reading->metric == metric);
}

void hr_sample_set(hr_sample *sample, const hr_metric *metric, double value) {
    if (!isfinite(value)) {
        return;
    }
    hr_reading *earlier = find_reading(sample, metric);
    if (earlier) {
        earlier->value = value;
    } else {
        g_array_append_vals(sample->readings, &(hr_reading){metric, value}, 1);
    }
}

const hr_events *hr_sample_find_events(const hr_sample *sample, const char *name) {
    const hr_distribution *found =
        HR_FIND(hr_distribution, each, sample->distributions, g_str_equal(each->name, name));
    return found ? &found->events : NULL;
}

hr_events *hr_sample_events(hr_sample *sample, const char *name) {
    const hr_events *found = hr_sample_find_events(sample, name);
    if (found) {
        return (hr_events *)found;
    }
    hr_distribution *distribution = g_new0(hr_distribution, 1);
    distribution->name = g_intern_string(name);
    g_ptr_array_add(sample->distributions, distribution);
    return &distribution->events;
}

double hr_sample_get(const hr_sample *sample, const hr_metric *metric) {
    const hr_events *events = metric->events ? hr_sample_find_events(sample, metric->events) : NULL;
    if (events) {
        return events->total ? hr_events_quantile(events, metric->quantile) : 0;
    }
    const hr_reading *reading = find_reading(sample, metric);
    return reading ? reading->value : NAN;
}

/* A JVM that paces a thread does not say for how long at a time. Those are the worst samples, so
 * the others do not stand for the cell. */
static void drop_untold_pauses(GPtrArray *metrics, const hr_sample *sample) {
    static const hr_metric *const lengths[] = {HR_METRIC(pause_p50), HR_METRIC(pause_p99),
                                               HR_METRIC(pause_max), HR_METRIC(mmu_1ms),
                                               HR_METRIC(mmu_10ms)};
    bool is_untold = hr_sample_get(sample, HR_METRIC(paused_share)) > 0 &&
                     !hr_sample_find_events(sample, HR_METRIC(pause_max)->events);
    for (size_t i = 0; is_untold && i < G_N_ELEMENTS(lengths); i++) {
        if (!find_reading(sample, lengths[i])) {
            g_ptr_array_remove(metrics, (void *)lengths[i]);
        }
    }
}

GPtrArray *hr_samples_metrics(const GPtrArray *samples) {
    GPtrArray *metrics = g_ptr_array_new();
    HR_EACH(const hr_sample, sample, samples) {
        for (guint i = 0; i < sample->readings->len; i++) {
            hr_metrics_insert(metrics, g_array_index(sample->readings, hr_reading, i).metric);
        }
        for (const hr_metric *row = hr_metrics; row < hr_metrics + HR_METRIC_COUNT; row++) {
            if (row->events && !isnan(hr_sample_get(sample, row))) {
                hr_metrics_insert(metrics, row);
            }
        }
    }
    for (guint s = 0; s < samples->len; s++) {
        drop_untold_pauses(metrics, samples->pdata[s]);
    }
    return metrics;
}
