/* What decides a cell's figures though no axis says so. A history keeps such cells apart. */
#include "experiment/strategies.h"
#include "plan/plan.h"
#include "support/units.h"

#include <inttypes.h>

/* Only these are recorded, since any other variable may hold a secret. */
// clang-format off
static const char *const variables[] = {
    "LD_PRELOAD", "LD_BIND_NOW", "GLIBC_TUNABLES", "MALLOC_ARENA_MAX", "MALLOC_ARENA_TEST",
    "MALLOC_CHECK_", "MALLOC_MMAP_MAX_", "MALLOC_MMAP_THRESHOLD_", "MALLOC_PERTURB_",
    "MALLOC_TOP_PAD_", "MALLOC_TRIM_THRESHOLD_",
    "MALLOC_CONF", "JE_MALLOC_CONF", "_RJEM_MALLOC_CONF",
    "TCMALLOC_AGGRESSIVE_DECOMMIT", "TCMALLOC_HEAP_LIMIT_MB", "TCMALLOC_MAX_TOTAL_THREAD_CACHE_BYTES",
    "TCMALLOC_RELEASE_RATE", "TCMALLOC_SAMPLE_PARAMETER", "TCMALLOC_SKIP_MMAP", "TCMALLOC_SKIP_SBRK",
    "TCMALLOC_TRANSFER_NUM_OBJ",
    "MIMALLOC_ALLOW_LARGE_OS_PAGES", "MIMALLOC_ARENA_EAGER_COMMIT", "MIMALLOC_ARENA_RESERVE",
    "MIMALLOC_DECOMMIT_DELAY", "MIMALLOC_EAGER_COMMIT", "MIMALLOC_EAGER_COMMIT_DELAY",
    "MIMALLOC_LARGE_OS_PAGES", "MIMALLOC_PAGE_RESET", "MIMALLOC_PURGE_DECOMMITS",
    "MIMALLOC_PURGE_DELAY", "MIMALLOC_RESERVE_HUGE_OS_PAGES", "MIMALLOC_RESERVE_OS_MEMORY",
    "GC_DONT_GC", "GC_ENABLE_INCREMENTAL", "GC_FREE_SPACE_DIVISOR", "GC_INITIAL_HEAP_SIZE",
    "GC_MARKERS", "GC_MAXIMUM_HEAP_SIZE", "GC_NPROCS",
    "GOGC", "GOMAXPROCS", "GOMEMLIMIT", "OMP_NUM_THREADS", "PYTHONMALLOC", "RAYON_NUM_THREADS",
};
// clang-format on

static void note_variables(hr_job *job) {
    const hr_program *program = job->workload->program;
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const hr_yaml_node *own = program ? hr_yaml_get(program->environment, variables[i]) : NULL;
        const char *named = job->named ? hr_yaml_text(job->named->environment, variables[i]) : NULL;
        g_autofree char *value = named ? g_strdup(named)
                                 : own ? hr_placeholders_fill(own->text, hr_job_placeholder, job)
                                       : g_utf8_make_valid(g_getenv(variables[i]) ?: "", -1);
        if (*value) {
            hr_pairs_set(&job->cell->conditions, variables[i], value);
        }
    }
}

void hr_job_note_conditions(hr_job *job, const hr_rig *rig) {
    const hr_cgroup_limits *outer = &rig->outer.limits;
    const hr_topology_summary *machine = hr_topology_get_summary(rig->topology);
    hr_pairs *conditions = &job->cell->conditions;
    if (outer->cpu_limit_millicpus && !job->limits.cpu_limit_millicpus) {
        hr_pairs_printf(conditions, "outer cpu_limit", "%" PRIu64 "m", outer->cpu_limit_millicpus);
    }
    if (outer->memory_limit_bytes && !job->limits.memory_limit_bytes) {
        g_autofree char *size =
            hr_format_quantity((double)outer->memory_limit_bytes, HR_UNIT_BYTES);
        hr_pairs_set(conditions, "outer memory_limit", size);
    }
    if (!hr_job_number(job, "cores") && machine->usable_cores < machine->cores) {
        hr_pairs_printf(conditions, "usable cores", "%u", job->placement->cores);
    }
    note_variables(job);
    if (job->named) {
        g_autofree char *definition = hr_named_strategy_text(job->named);
        hr_pairs_set(conditions, "definition", definition);
    }
}
