/* What a run records about where it came from. */
#include "placement/tuning.h"
#include "plan/build_id.h"
#include "plan/estimate.h"
#include "process/prefix.h"
#include "revision/git.h"

#include <sys/utsname.h>

static void read_commit(const char *folder, hr_run *run) {
    run->commit = HR_GIT(folder, NULL, "rev-parse", "--verify", "HEAD");
    if (run->commit) {
        hr_pairs_set(&run->facts, HR_DIRTY_FACT, hr_git_is_dirty(folder) ? "yes" : "no");
    }
}

static void read_build(const char *prefix, hr_run *run) {
    g_autofree char *path = g_build_filename(prefix, HR_BUILD_FACTS_FILE, NULL);
    g_autoptr(GKeyFile) facts = g_key_file_new();
    if (g_key_file_load_from_file(facts, path, G_KEY_FILE_NONE, NULL)) {
        run->compiler = g_key_file_get_value(facts, "build", "compiler", NULL);
        run->flags = g_key_file_get_value(facts, "build", "flags", NULL);
    }
}

hr_run *hr_plan_describe(const hr_plan *plan, const hr_rig *rig, hr_run_kind kind) {
    const hr_experiment *experiment = plan->experiment;
    const hr_topology_summary *machine = hr_topology_get_summary(rig->topology);
    struct utsname system;
    uname(&system);
    hr_run *run = hr_run_new(kind);
    run->name = g_strdup(experiment->name);
    run->description = g_strdup(experiment->description);
    run->seed = experiment->seed;
    run->experiment = g_strdup(experiment->yaml->text);
    run->plan = g_strdup(plan->checksum);
    run->machine =
        (hr_machine){g_strdup(machine->cpu_model), g_strdup(machine->shape), machine->memory_bytes};
    run->kernel = g_strjoin(" ", system.sysname, system.release, system.machine, NULL);
    hr_pairs_set_all(&run->thresholds, &experiment->thresholds);
    g_autofree char *id = hr_plan_build_id(plan);
    hr_pairs_set(&run->facts, "host", system.nodename);
    hr_pairs_set(&run->facts, "heaprig", HR_VERSION);
    hr_pairs_set(&run->facts, "cgroups", hr_cgroups_kind(rig->cgroups));
    hr_pairs_set(&run->facts, HR_BUILD_ID_FACT, id);
    if (plan->jobs->len) {
        g_autofree char *sample_time = hr_plan_sample_time(plan);
        hr_pairs_set(&run->facts, HR_SAMPLE_TIME_FACT, sample_time);
    }
    if (experiment->filters) {
        g_autofree char *filters = g_strjoinv(" ", experiment->filters);
        hr_pairs_set(&run->facts, HR_FILTER_FACT, filters);
    }
    hr_tuning tunings[HR_TUNING_COUNT];
    hr_tuning_read("/sys", tunings);
    for (int i = 0; i < HR_TUNING_COUNT; i++) {
        if (*tunings[i].value) {
            hr_pairs_set(&run->facts, tunings[i].name, tunings[i].value);
        }
    }
    read_build(plan->prefix, run);
    read_commit(experiment->programs->len || plan->site.build ? plan->origin : plan->prefix, run);
    return run;
}
