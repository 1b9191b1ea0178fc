/* Turns a cell's axes into CPUs, limits and an allocator, or finds that this machine lacks them. */
#include "axes/axes.h"
#include "plan/plan.h"
#include "process/interruption.h"
#include "support/error.h"

/* Returns the axis that this machine cannot enforce, or NULL. */
static const char *prepare(hr_job *job, const hr_rig *rig, GError **error) {
    for (const hr_enforced_axis *const *row = hr_enforced_axes; *row; row++) {
        if (hr_cell_axis(job->cell, (*row)->axis.name) && !(*row)->prepare(job, rig, error)) {
            return (*row)->axis.name;
        }
    }
    hr_job_note_conditions(job, rig);
    return NULL;
}

static const hr_yaml_node *place_of(const hr_experiment *experiment, const hr_cell *cell,
                                    const char *axis) {
    g_autoptr(GPtrArray) nodes = hr_matrix_values(experiment, axis);
    const char *label = hr_pairs_get(&cell->axes, axis);
    return HR_FIND(const hr_yaml_node, node, nodes, !g_strcmp0(node->text, label))
               ?: experiment->root;
}

bool hr_plan_prepare(hr_plan *plan, const hr_rig *rig, uint64_t target_ns, GError **error) {
    const hr_experiment *experiment = plan->experiment;
    HR_EACH(hr_job, job, plan->jobs) {
        job->target_ns = experiment->sample_ns ? experiment->sample_ns : target_ns;
        job->repeats = experiment->sample_ns && !job->preparer;
        g_autoptr(GError) cause = NULL;
        const char *axis = job->cell->status == HR_CELL_OK ? prepare(job, rig, &cause) : NULL;
        if (!axis) {
            continue;
        }
        if (hr_interrupted()) {
            return hr_cannot_measure(error, "interrupted");
        }
        if (!experiment->skip_unavailable) {
            g_set_error(error, cause->domain, cause->code,
                        "%s. To measure the other cells, add `unavailable: skip`", cause->message);
            return hr_yaml_locate(place_of(experiment, job->cell, axis), error);
        }
        job->cell->status = HR_CELL_SKIPPED;
        job->cell->message = g_strdup(cause->message);
    }
    return true;
}
