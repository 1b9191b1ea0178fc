/* A strategy is the program's own business, unless it is a malloc. That the harness preloads. */
#include "axes/allocator.h"
#include "axes/axes.h"
#include "support/error.h"

static bool find_library(hr_job *job, const hr_rig *rig G_GNUC_UNUSED, GError **error) {
    const hr_strategy *strategy = &job->cell->description->strategy;
    if (strategy->unavailable) {
        return hr_cannot_measure(error, "%s", strategy->unavailable);
    }
    if (strategy->name) {
        hr_pairs_set(&job->cell->asked, HR_STRATEGY_AXIS, strategy->name);
    }
    if (!strategy->libraries) {
        return true;
    }
    job->allocator = hr_allocator_find(strategy, job->site->directory, error);
    hr_pairs_set(&job->cell->asked, "allocator", job->allocator);
    return job->allocator != NULL;
}

static bool has_allocator(const hr_job *job) {
    return job->allocator != NULL;
}

static bool preload(hr_attempt *attempt, void *proof, GError **error G_GNUC_UNUSED) {
    const hr_job *job = attempt->job;
    hr_allocator_preload(job->allocator, &attempt->process,
                         job->workload->driver->reports_allocator ? NULL : proof);
    return true;
}

static void prove(hr_attempt *attempt, void *state) {
    const hr_mailbox *proof = state;
    const char *library = attempt->job->allocator;
    hr_pairs *effective = &attempt->sample->effective;
    g_autoptr(GError) error = NULL;
    size_t length = 0;
    g_autofree char *served = proof->path ? hr_mailbox_read(proof, &length, &error)
                                          : g_strdup(hr_pairs_get(effective, "allocator"));
    if (!attempt->calibrates && (error || !hr_allocator_verify(library, served, &error))) {
        hr_attempt_fail(attempt, error);
    } else if (proof->path) {
        hr_pairs_set(effective, "allocator", library);
    }
}

static void close_proof(void *proof) {
    hr_mailbox_close(proof);
}

/* Its values and its default are each benchmark's own. */
const hr_enforced_axis hr_strategy_axis = {
    {HR_STRATEGY_AXIS, "How memory is managed", .type = HR_BENCH_TEXT},
    find_library,
    {sizeof(hr_mailbox), has_allocator, preload, .read = prove, .clear = close_proof}};
