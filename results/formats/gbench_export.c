#include "formats/export.h"

#include <math.h>

static json_object *make_context(const hr_run *run) {
    json_object *context = json_object_new_object();
    g_autofree char *date = hr_run_date(run);
    g_autofree char *title = hr_run_title(run);
    g_autofree char *machine = hr_machine_text(&run->machine);
    hr_json_set_text(context, "date", date);
    hr_json_set_text(context, "executable", "heaprig");
    /* The version whose threaded times and rates mean what ours do. */
    hr_json_set_text(context, "library_version", "v1.9.5");
    json_object_object_add(context, "json_schema_version", json_object_new_int(1));
    hr_json_set_text(context, "heaprig_run", title);
    hr_json_set_text(context, "heaprig_machine", machine);
    return context;
}

static char *full_name(const hr_cell *cell) {
    GString *name = g_string_new(cell->benchmark);
    HR_EACH(const hr_pair, axis, &cell->axes) {
        g_string_append_printf(name, "/%s:%s", axis->name, axis->value);
    }
    return g_string_free(name, FALSE);
}

static void add_repetition(json_object *rows, const hr_cell *cell, const GPtrArray *samples,
                           GPtrArray *timed, guint index) {
    const hr_sample *sample = samples->pdata[index];
    g_autofree char *name = full_name(cell);
    json_object *row = hr_json_append_object(rows);
    hr_json_set_text(row, "name", name);
    hr_json_set_number(row, "family_index", (double)cell->position);
    hr_json_set_number(row, "per_family_instance_index", 0);
    hr_json_set_text(row, "run_name", name);
    hr_json_set_text(row, "run_type", "iteration");
    hr_json_set_number(row, "repetitions", samples->len);
    hr_json_set_number(row, "repetition_index", index);
    hr_json_set_number(row, "iterations", (double)MAX(cell->operations, 1));
    hr_json_set_text(row, "time_unit", "ns");
    HR_EACH(const hr_figure, figure, cell->figures) {
        const hr_metric *metric = figure->metric;
        const char *key = metric == HR_METRIC(time) ? "real_time" : metric->name;
        /* What only metered samples have goes into each repetition. */
        double value =
            g_ptr_array_find(timed, metric, NULL) ? hr_sample_get(sample, metric) : figure->median;
        if (!isnan(value) && !json_object_object_get(row, key)) {
            hr_json_set_number(row, key, value);
        }
    }
}

bool hr_export_gbench(hr_store *store, const hr_summary *summary, GString *out, GError **error) {
    g_autoptr(json_object) document = json_object_new_object();
    json_object_object_add(document, "context", make_context(summary->run));
    json_object *rows = hr_json_add_array(document, "benchmarks");
    HR_EACH(const hr_cell, cell, summary->cells) {
        if (!hr_figure_of(cell, HR_METRIC(time))) {
            /* The format would give it a time of zero, which readers take for a result. */
            g_autofree char *title = hr_cell_title(cell);
            hr_note("left out %s: it has no time", title);
            continue;
        }
        g_autoptr(GPtrArray) samples = hr_store_load_samples(store, cell, HR_TIMED, error);
        if (!samples) {
            return false;
        }
        if (samples->len == 0) { /* a pruned run has only its figures */
            g_ptr_array_add(samples, hr_sample_new(0));
        }
        g_autoptr(GPtrArray) timed = hr_samples_metrics(samples);
        for (guint s = 0; s < samples->len; s++) {
            add_repetition(rows, cell, samples, timed, s);
        }
    }
    hr_append_json(out, document);
    return true;
}
