#include "axes/axes.h"

extern const hr_enforced_axis hr_cores_axis, hr_placement_axis, hr_max_cpus_axis,
    hr_cpu_request_axis, hr_cpu_period_axis, hr_cpu_limit_axis, hr_memory_limit_axis,
    hr_neighbour_axis, hr_strategy_axis;

const hr_enforced_axis *const hr_enforced_axes[] = {
    &hr_cores_axis,        &hr_placement_axis,
    &hr_max_cpus_axis,     &hr_cpu_request_axis,
    &hr_cpu_period_axis,   &hr_cpu_limit_axis,
    &hr_memory_limit_axis, &hr_neighbour_axis,
    &hr_strategy_axis,     NULL,
};

const hr_axis *hr_harness_axis(const char *name) {
    for (const hr_enforced_axis *const *row = hr_enforced_axes; *row; row++) {
        if (g_str_equal((*row)->axis.name, name)) {
            return &(*row)->axis;
        }
    }
    return NULL;
}
