#include "store/records.h"

#include "support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
        g_free(sample);
    }
}

static hr_reading *find_reading(const hr_sample *sample, const hr_metric *metric) {
    for (guint i = 0; i < sample->readings->len; i++) {
        hr_reading *reading = &g_array_index(sample->readings, hr_reading, i);
        if (reading->metric == metric) {
            return reading;
        }
    }
    return NULL;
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
    for (guint i = 0; i < sample->distributions->len; i++) {
        const hr_distribution *distribution = sample->distributions->pdata[i];
        if (g_str_equal(distribution->name, name)) {
            return &distribution->events;
        }
    }
    return NULL;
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
        return hr_events_quantile(events, metric->quantile);
    }
    const hr_reading *reading = find_reading(sample, metric);
    return reading ? reading->value : NAN;
}

GPtrArray *hr_samples_metrics(const GPtrArray *samples) {
    GPtrArray *metrics = g_ptr_array_new();
    size_t known_count = 0;
    const hr_metric *known = hr_metric_table(&known_count);
    for (guint s = 0; s < samples->len; s++) {
        const hr_sample *sample = samples->pdata[s];
        for (guint i = 0; i < sample->readings->len; i++) {
            hr_metrics_insert(metrics, g_array_index(sample->readings, hr_reading, i).metric);
        }
        for (size_t i = 0; i < known_count; i++) {
            if (known[i].events && !isnan(hr_sample_get(sample, &known[i]))) {
                hr_metrics_insert(metrics, &known[i]);
            }
        }
    }
    return metrics;
}

static const char *const status_names[] = {"ok", "oom", "timeout", "failed", "skipped"};

const char *hr_cell_status_name(hr_cell_status status) {
    return status_names[status];
}

bool hr_cell_status_parse(const char *name, hr_cell_status *status) {
    for (hr_cell_status candidate = 0; candidate < G_N_ELEMENTS(status_names); candidate++) {
        if (g_strcmp0(name, status_names[candidate]) == 0) {
            *status = candidate;
            return true;
        }
    }
    return false;
}

hr_cell *hr_cell_new(const char *benchmark) {
    hr_cell *cell = g_new0(hr_cell, 1);
    cell->benchmark = g_strdup(benchmark);
    cell->figures = g_array_new(FALSE, FALSE, sizeof(hr_figure));
    return cell;
}

void hr_cell_free(hr_cell *cell) {
    if (cell) {
        g_free(cell->benchmark);
        g_free(cell->message);
        g_free(cell->output);
        hr_pairs_clear(&cell->axes);
        hr_pairs_clear(&cell->asked);
        hr_pairs_clear(&cell->effective);
        g_array_unref(cell->figures);
        g_free(cell);
    }
}

const hr_figure *hr_cell_figure(const hr_cell *cell, const char *metric_name) {
    for (guint i = 0; i < cell->figures->len; i++) {
        const hr_figure *figure = &g_array_index(cell->figures, hr_figure, i);
        if (g_str_equal(figure->metric->name, metric_name)) {
            return figure;
        }
    }
    return NULL;
}

const hr_figure *hr_figure_of(const hr_cell *cell, const hr_metric *metric) {
    for (guint i = 0; cell && i < cell->figures->len; i++) {
        const hr_figure *figure = &g_array_index(cell->figures, hr_figure, i);
        if (figure->metric == metric) {
            return figure;
        }
    }
    return NULL;
}

char *hr_cell_title(const hr_cell *cell) {
    g_autofree char *axes = hr_pairs_text(&cell->axes);
    return g_strconcat(cell->benchmark, *axes ? " " : "", axes, NULL);
}

/* An axis that earlier cells lack goes after the one that precedes it in this cell. */
static void collect_axes(GPtrArray *axes, const hr_cell *cell) {
    guint next = 0;
    for (size_t i = 0; i < cell->axes.count; i++) {
        char *name = cell->axes.items[i].name;
        guint found = 0;
        if (g_ptr_array_find_with_equal_func(axes, name, g_str_equal, &found)) {
            next = found + 1;
        } else {
            g_ptr_array_insert(axes, (int)next++, name);
        }
    }
}

GPtrArray *hr_cells_axes(const GPtrArray *cells) {
    GPtrArray *axes = g_ptr_array_new();
    for (guint i = 0; i < cells->len; i++) {
        collect_axes(axes, cells->pdata[i]);
    }
    return axes;
}

static int compare_pairs(const void *a, const void *b) {
    return strcmp(((const hr_pair *)a)->name, ((const hr_pair *)b)->name);
}

char *hr_cell_key(const hr_cell *cell) {
    g_autofree hr_pair *axes = g_memdup2(cell->axes.items, cell->axes.count * sizeof(hr_pair));
    if (axes) {
        qsort(axes, cell->axes.count, sizeof *axes, compare_pairs);
    }
    GString *key = g_string_new(cell->benchmark);
    for (size_t i = 0; axes && i < cell->axes.count; i++) {
        g_string_append_printf(key, "\x1f%s=%s", axes[i].name, axes[i].value);
    }
    return g_string_free(key, FALSE);
}

bool hr_machine_alike(const hr_machine *a, const hr_machine *b) {
    /* What the kernel keeps for itself differs a little from boot to boot. */
    uint64_t larger = MAX(a->memory_bytes, b->memory_bytes);
    return g_strcmp0(a->cpu_model, b->cpu_model) == 0 && g_strcmp0(a->topology, b->topology) == 0 &&
           larger - MIN(a->memory_bytes, b->memory_bytes) <= larger / 20;
}

char *hr_machine_text(const hr_machine *machine) {
    GString *text = g_string_new(machine->cpu_model ? machine->cpu_model : "unknown processor");
    if (machine->topology) {
        g_string_append_printf(text, ", %s", machine->topology);
    }
    if (machine->memory_bytes > 0) {
        g_autofree char *memory = hr_format_quantity((double)machine->memory_bytes, HR_UNIT_BYTES);
        g_string_append_printf(text, ", %s", memory);
    }
    return g_string_free(text, FALSE);
}

hr_run *hr_run_new(hr_run_kind kind) {
    hr_run *run = g_new0(hr_run, 1);
    run->kind = kind;
    return run;
}

void hr_run_free(hr_run *run) {
    if (!run) {
        return;
    }
    char *texts[] = {run->uid,    run->name,     run->description,       run->label,
                     run->commit, run->command,  run->experiment,        run->plan,
                     run->kernel, run->compiler, run->machine.cpu_model, run->machine.topology,
                     run->flags};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_free(texts[i]);
    }
    hr_pairs_clear(&run->facts);
    hr_pairs_clear(&run->thresholds);
    g_free(run);
}

char *hr_run_title(const hr_run *run) {
    return run->label ? g_strdup(run->label) : g_strdup_printf("#%" G_GINT64_FORMAT, run->id);
}

char *hr_run_date(const hr_run *run) {
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(run->started_unix);
    return date ? g_date_time_format_iso8601(date) : g_strdup("unknown");
}
