#include "job/job.h"

static void free_job(void *job) {
    if (job) {
        hr_cell_free(((hr_job *)job)->cell);
        g_clear_pointer(&((hr_job *)job)->inputs, g_hash_table_unref);
        g_clear_pointer(&((hr_job *)job)->programs, g_ptr_array_unref);
        g_free(job);
    }
}

GPtrArray *hr_jobs_new(void) {
    return g_ptr_array_new_with_free_func(free_job);
}

GPtrArray *hr_jobs_cells(const GPtrArray *jobs) {
    return HR_MAP(hr_job, job, jobs, job->cell);
}

uint64_t hr_job_number(const hr_job *job, const char *axis) {
    return g_ascii_strtoull(hr_cell_value(job->cell, axis), NULL, 10);
}

const char *hr_job_placeholder(const char *axis, void *job) {
    const hr_cell *cell = ((const hr_job *)job)->cell;
    const char *counted = g_str_equal(axis, "cores") ? hr_pairs_get(&cell->asked, axis) : NULL;
    return counted ?: hr_pairs_get(&cell->axes, axis) ?: "";
}

bool hr_job_awaits_trace(const hr_job *job) {
    return !job->inputs && (job->workload->program || !HR_SANITIZED);
}

static gboolean is_jvm_library(void *path, void *fingerprint, void *unused) {
    (void)fingerprint;
    (void)unused;
    return g_str_has_suffix(path, "/libjvm.so");
}

bool hr_job_runs_jvm(const hr_job *job) {
    const hr_workload *workload = job->workload;
    return job->cell->description->strategy.is_jvm || hr_pairs_get(&job->cell->conditions, "jvm") ||
           (workload->program && workload->program->jvm == HR_JVM_YES) ||
           (job->inputs && g_hash_table_find(job->inputs, is_jvm_library, NULL));
}
