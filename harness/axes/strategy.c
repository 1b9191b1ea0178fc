/* A strategy is the program's own business, unless it is a malloc. That the harness preloads. One
 * that the experiment defines also sets variables and a JVM's options. */
#include "axes/allocator.h"
#include "axes/axes.h"
#include "support/error.h"

#include <gnu/lib-names.h>

static void add_variables(const hr_named_strategy *named, hr_pairs *environment) {
    for (unsigned i = 0; named->environment && i < named->environment->count; i++) {
        hr_pairs_set(environment, named->environment->keys[i]->text,
                     named->environment->items[i]->text);
    }
}

static bool check_settings(const hr_job *job, GError **error) {
    g_auto(hr_pairs) variables = {0};
    add_variables(job->named, &variables);
    return !variables.count || hr_allocator_check_settings(job->allocator, &variables, error);
}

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
    return job->allocator && (!job->named || check_settings(job, error));
}

static bool applies(const hr_job *job) {
    return job->allocator || job->named;
}

/* A JVM reads this variable last, so the options overrule those of its command line. */
static void add_jvm_options(const hr_values *options, hr_pairs *environment) {
    static const char variable[] = "_JAVA_OPTIONS";
    for (unsigned i = 0; i < options->count; i++) {
        const char *option = options->values[i]->text;
        const char *before = hr_pairs_get(environment, variable) ?: g_getenv(variable);
        g_autofree char *word =
            strpbrk(option, " \t\n'\"") ? g_shell_quote(option) : g_strdup(option);
        g_autofree char *all = g_strjoin(" ", before ?: "", word, NULL);
        hr_pairs_set(environment, variable, g_strchug(all));
    }
}

/* A shipped suite is one process that links no allocator, so its own word is enough. A sanitized
 * one allows no probe. */
static void preload(hr_attempt *attempt, hr_mailbox *proof) {
    const hr_workload *workload = attempt->job->workload;
    bool is_trusted = workload->driver->reports_allocator && (!workload->program || HR_SANITIZED);
    if (attempt->job->displaces_allocator) {
        hr_allocator_displace(attempt->job->allocator, &attempt->process);
    }
    hr_allocator_preload(attempt->job->allocator, &attempt->process, is_trusted ? NULL : proof);
}

static bool apply(hr_attempt *attempt, void *proof, GError **error G_GNUC_UNUSED) {
    const hr_named_strategy *named = attempt->job->named;
    if (named) {
        add_variables(named, &attempt->process.environment);
        add_jvm_options(&named->jvm_options, &attempt->process.environment);
    }
    if (attempt->job->allocator) {
        preload(attempt, proof);
    }
    return true;
}

/* This comes before a crash is blamed, since two allocators in one process may be its cause. */
static void prove(hr_attempt *attempt, void *state) {
    const hr_mailbox *proof = state;
    g_autoptr(GError) error = NULL;
    if (proof->path &&
        !hr_allocator_prove(attempt->job->allocator, &attempt->process, proof, &error)) {
        attempt->is_disproved = true;
        hr_attempt_fail(attempt, error);
    }
}

static void read_back(hr_attempt *attempt, void *state) {
    const hr_mailbox *proof = state;
    const hr_job *job = attempt->job;
    if (!job->allocator) {
        return;
    }
    hr_pairs *effective = &attempt->sample->effective;
    /* In a sanitized build the sanitizer stands in for glibc, in every suite. */
    bool is_stand_in = HR_SANITIZED && g_str_has_suffix(job->allocator, LIBC_SO);
    g_autoptr(GError) error = NULL;
    if (proof->path) {
        hr_pairs_set(effective, "allocator", job->allocator);
    } else if (!attempt->calibrates && !is_stand_in &&
               !hr_allocator_verify(job->allocator, "malloc", hr_pairs_get(effective, "allocator"),
                                    &error)) {
        hr_attempt_fail(attempt, error);
    }
}

static void close_proof(void *proof) {
    hr_mailbox_close(proof);
}

/* Its values and its default are each benchmark's own. */
const hr_enforced_axis hr_strategy_axis = {
    {HR_STRATEGY_AXIS, "How memory is managed", .type = HR_BENCH_TEXT},
    find_library,
    {sizeof(hr_mailbox), applies, apply, prove, read_back, close_proof}};
