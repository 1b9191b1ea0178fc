/* What the kernel counted for a group, in the same units on v1 and v2. */
#include "cgroup/internal.h"

static int64_t microseconds_to_ns(int64_t microseconds) {
    return microseconds < 0 ? HR_CGROUP_UNMEASURED : microseconds * 1000;
}

void hr_cgroup_read_throttling(const char *directory, hr_cgroup_usage *out) {
    g_autofree char *text = hr_file_text(directory, "cpu.stat");
    out->periods = hr_cgroup_text_number(text, "nr_periods ");
    out->throttled_periods = hr_cgroup_text_number(text, "nr_throttled ");
    out->throttled_ns =
        MAX(microseconds_to_ns(hr_cgroup_text_number(text, "throttled_usec ")), /* v2 */
            hr_cgroup_text_number(text, "throttled_time "));
}

static void read_memory(const char *directory, bool v2, hr_cgroup_usage *out) {
    out->memory_peak_bytes =
        hr_cgroup_file_number(directory, v2 ? "memory.peak" : "memory.max_usage_in_bytes", "");
    out->oom_kills =
        hr_cgroup_file_number(directory, v2 ? "memory.events" : "memory.oom_control", "oom_kill ");
}

/* The first total in a pressure file is that of the line "some". */
static void read_unified(const char *directory, hr_cgroup_usage *out) {
    out->cpu_ns = microseconds_to_ns(hr_cgroup_file_number(directory, "cpu.stat", "usage_usec "));
    out->cpu_pressure_ns =
        microseconds_to_ns(hr_cgroup_file_number(directory, "cpu.pressure", "total="));
    out->memory_pressure_ns =
        microseconds_to_ns(hr_cgroup_file_number(directory, "memory.pressure", "total="));
}

void hr_cgroup_read_usage(const hr_cgroup *group, hr_cgroup_usage *out) {
    G_STATIC_ASSERT(HR_CGROUP_UNMEASURED == -1);
    memset(out, 0xff, sizeof *out);
    const char *cpu = hr_cgroup_directory(group, HR_CGROUP_CPU);
    const char *memory = hr_cgroup_directory(group, HR_CGROUP_MEMORY);
    const char *unified = hr_cgroup_directory(group, HR_CGROUP_UNIFIED);
    if (cpu != NULL) {
        hr_cgroup_read_throttling(cpu, out);
    }
    if (memory != NULL) {
        read_memory(memory, hr_cgroup_is_v2(group, HR_CGROUP_MEMORY), out);
    }
    if (unified != NULL) {
        read_unified(unified, out);
    } else if (cpu != NULL) {
        out->cpu_ns = hr_cgroup_file_number(cpu, "cpuacct.usage", "");
    }
}
