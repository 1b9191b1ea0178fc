#include "plan/estimate.h"

#include "formats/export.h"
#include "job/attempt.h"
#include "meters/meters.h"
#include "store/store.h"
#include "support/units.h"

#include <math.h>

enum { START_UP_NS = 3000000, MOST_RUNS_CONSULTED = 20 };

static bool is_command(const hr_job *job) {
    return job->workload->driver && job->workload->driver->is_command;
}

char *hr_plan_sample_time(const hr_plan *plan) {
    return hr_format_quantity((double)((const hr_job *)plan->jobs->pdata[0])->target_ns,
                              HR_UNIT_NS);
}

double hr_job_least_cost_ns(const hr_job *job) {
    uint64_t wanted_ns =
        is_command(job) && !job->repeats ? 0 : MAX(job->target_ns, job->workload->minimum_ns);
    return (double)MAX(wanted_ns, job->aim_ns) +
           (double)job->cell->description->strategy.warm_up_ns + START_UP_NS;
}

/* From hr_cell_key to the text of HR_ELAPSED_FACT. A cell that ran out of memory ends early. */
static GHashTable *load_elapsed(const hr_plan *plan, const char *directory) {
    g_autofree char *sample_time = hr_plan_sample_time(plan);
    GHashTable *elapsed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(hr_store) store = hr_store_open(directory, HR_STORE_READ, NULL);
    g_autoptr(GPtrArray) runs = store ? hr_store_load_runs(store, NULL) : NULL;
    unsigned count = runs ? runs->len : 0;
    for (unsigned r = count - MIN(count, MOST_RUNS_CONSULTED); r < count; r++) {
        const hr_run *run = runs->pdata[r];
        bool is_alike = g_strcmp0(hr_pairs_get(&run->facts, HR_SAMPLE_TIME_FACT), sample_time) == 0;
        g_autoptr(GPtrArray) cells = is_alike ? hr_store_load_cells(store, run, NULL) : NULL;
        HR_EACH(const hr_cell, cell, cells) {
            const char *ns = hr_pairs_get(&cell->effective, HR_ELAPSED_FACT);
            if (ns || cell->status == HR_CELL_OOM) {
                g_hash_table_insert(elapsed, hr_cell_key(cell, NULL),
                                    g_strdup(cell->status == HR_CELL_OOM ? "0" : ns));
            }
        }
    }
    return elapsed;
}

typedef struct {
    double total_ns;
    double bounded_ns; /* the part of it that is a lower bound, for want of an earlier run */
    unsigned untimed_commands; /* cells whose time is not even bounded */
} tally;

/* NAN for a command that was never timed. */
static double estimate_job(tally *estimate, const hr_job *job, const hr_experiment *experiment,
                           GHashTable *elapsed) {
    g_autofree char *key = hr_cell_key(job->cell, NULL);
    const char *earlier_ns = g_hash_table_lookup(elapsed, key);
    unsigned steps = experiment->samples + 1; /* calibration takes about a sample */
    for (const hr_costly_meter *const *row = hr_costly_meters; *row; row++) {
        const hr_costly_meter *meter = *row;
        if (hr_experiment_uses(experiment, meter, false) &&
            (!meter->in_sample.applies || meter->in_sample.applies(job))) {
            steps += MIN((unsigned)meter->samples, experiment->samples);
        }
    }
    double ns = steps * (earlier_ns ? g_ascii_strtod(earlier_ns, NULL) : hr_job_least_cost_ns(job));
    estimate->total_ns += ns;
    if (!earlier_ns && is_command(job)) {
        estimate->untimed_commands++;
        return NAN;
    }
    estimate->bounded_ns += earlier_ns ? 0 : ns;
    return ns;
}

char *hr_format_wait(double ns) {
    int64_t seconds = (int64_t)MIN(ns / 1e9 + 0.5, 1e15);
    if (seconds < 60) {
        return g_strdup_printf("%d s", (int)MAX(seconds, 1));
    }
    if (seconds < 3600) {
        return g_strdup_printf("%d min %d s", (int)(seconds / 60), (int)(seconds % 60));
    }
    return g_strdup_printf("%" G_GINT64_FORMAT " h %d min", seconds / 3600,
                           (int)(seconds / 60 % 60));
}

static char *total_text(const tally *estimate) {
    g_autofree char *total = hr_format_wait(estimate->total_ns);
    if (estimate->bounded_ns == 0 && !estimate->untimed_commands) {
        return g_strdup_printf("about %s, going by earlier runs", total);
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "at least %s", total);
    /* Twice the bound is what `quick` takes; a large heap takes more. */
    g_autofree char *stretched = hr_format_wait(estimate->total_ns + estimate->bounded_ns);
    if (!g_str_equal(stretched, total)) {
        g_string_append_printf(
            text, ", and %s or more if samples are stretched to span collections", stretched);
    }
    if (estimate->untimed_commands) {
        g_string_append(text, "; the commands' own time comes on top");
    }
    return g_string_free(text, FALSE);
}

hr_table *hr_plan_estimate(const hr_plan *plan, const char *directory, char **total) {
    g_autoptr(GHashTable) elapsed = plan->jobs->len ? load_elapsed(plan, directory) : NULL;
    g_autoptr(GPtrArray) cells = hr_jobs_cells(plan->jobs);
    g_autoptr(GPtrArray) axes = hr_cells_axes(cells);
    hr_table *table = hr_cell_table_new(axes);
    hr_table_add_column(table, "status");
    hr_table_add_column(table, "affinity");
    hr_table_add_column(table, "estimate");
    tally estimate = {0};
    HR_EACH(const hr_job, job, plan->jobs) {
        bool will_run = job->cell->status == HR_CELL_OK;
        double ns = will_run ? estimate_job(&estimate, job, plan->experiment, elapsed) : NAN;
        hr_table_add_cell(table, job->cell, axes);
        hr_table_add_text(table, will_run ? "planned" : hr_cell_status_name(job->cell->status));
        hr_table_add_text(table, hr_pairs_get(&job->cell->asked, "affinity"));
        hr_table_add_quantity(table, ns, HR_UNIT_NS);
    }
    *total = total_text(&estimate);
    return table;
}
