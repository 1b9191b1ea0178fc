/* What the kernel counted for a group, in the same units on v1 and v2. */
#include "cgroup/internal.h"

static int64_t microseconds_to_ns(int64_t microseconds) {
    return microseconds < 0 ? HR_CGROUP_UNMEASURED : microseconds * 1000;
}

void hr_cgroup_read_usage(const hr_cgroup *group, hr_cgroup_usage *out) {
    G_STATIC_ASSERT(HR_CGROUP_UNMEASURED == -1);
    memset(out, 0xff, sizeof *out);
    const char *cpu = hr_cgroup_directory(group, HR_CGROUP_CPU);
    const char *memory = hr_cgroup_directory(group, HR_CGROUP_MEMORY);
    const char *unified = hr_cgroup_directory(group, HR_CGROUP_UNIFIED);
    if (cpu != NULL) {
        g_autofree char *text = hr_cgroup_file_read(cpu, "cpu.stat");
        out->periods = hr_cgroup_text_number(text, "nr_periods ");
        out->throttled_periods = hr_cgroup_text_number(text, "nr_throttled ");
        out->throttled_ns = hr_cgroup_is_v2(group, HR_CGROUP_CPU)
                                ? microseconds_to_ns(hr_cgroup_text_number(text, "throttled_usec "))
                                : hr_cgroup_text_number(text, "throttled_time ");
    }
    if (memory != NULL) {
        bool v2 = hr_cgroup_is_v2(group, HR_CGROUP_MEMORY);
        out->memory_peak_bytes =
            hr_cgroup_file_number(memory, v2 ? "memory.peak" : "memory.max_usage_in_bytes", "");
        out->oom_kills =
            hr_cgroup_file_number(memory, v2 ? "memory.events" : "memory.oom_control", "oom_kill ");
    }
    if (unified != NULL) {
        out->cpu_ns = microseconds_to_ns(hr_cgroup_file_number(unified, "cpu.stat", "usage_usec "));
        /* The first total in a pressure file is that of the line "some". */
        out->cpu_pressure_ns =
            microseconds_to_ns(hr_cgroup_file_number(unified, "cpu.pressure", "total="));
        out->memory_pressure_ns =
            microseconds_to_ns(hr_cgroup_file_number(unified, "memory.pressure", "total="));
    } else if (cpu != NULL) {
        out->cpu_ns = hr_cgroup_file_number(cpu, "cpuacct.usage", "");
    }
}
