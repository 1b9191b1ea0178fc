#include "figures.h"

#include "jvm.h"
#include "support/units.h"

/* The largest node comes first. Each of the others is the smallest in one respect. */
enum { LARGEST, LEAST_MEMORY, FEWEST_CPUS, NODE_COUNT };
enum { PAGE_BYTES = 4096 };

static hr_container node_at_extreme(const hr_subject *subject, int extreme) {
    hr_container host = subject->container;
    uint64_t millicpus = MAX(subject->cpu_request_millicpus, subject->cpu_limit_millicpus);
    /* The kernel keeps a limit in whole pages. */
    host.memory_limit_bytes -= host.memory_limit_bytes % PAGE_BYTES;
    if (host.host_cpus == 0) {
        host.host_cpus =
            extreme == FEWEST_CPUS ? (uint32_t)MIN((millicpus + 999) / 1000, 1 << 20) : 1 << 20;
    }
    if (host.host_memory_bytes == 0) {
        host.host_memory_bytes =
            extreme == LEAST_MEMORY ? host.memory_limit_bytes ?: 1 << 28 : 1ULL << 50;
    }
    return host;
}

/* Withholds each figure in which the two JVMs differ. Returns whether there is any. */
static bool withhold_differences(hr_jvm_figures *known, const hr_jvm *one, const hr_jvm *other,
                                 const char *reason) {
    bool any = false;
    for (int id = 0; id < HR_FIGURE_COUNT; id++) {
        const hr_jvm_figure *left = &one->figures.of[id];
        const hr_jvm_figure *right = &other->figures.of[id];
        if (left->withheld != right->withheld || left->value != right->value ||
            !one->stop != !other->stop) {
            known->of[id] =
                known->of[id].withheld ? known->of[id] : (hr_jvm_figure){true, 0, reason};
            any = true;
        }
    }
    return any;
}

/* A guess with which the JVM would not start is no way for a running one to differ. */
static void try_gap(const hr_subject *subject, hr_launch *launch, const GArray *steps,
                    unsigned position, const hr_jvm *plain, hr_jvm_figures *known) {
    const hr_step *gap = &g_array_index(steps, hr_step, position);
    const char *reason = hr_launch_text(launch, "not read: %s", gap->text);
    for (int node = 0; node < NODE_COUNT; node++) {
        hr_container host = node_at_extreme(subject, node);
        for (unsigned i = 0; i < gap->guesses->len; i++) {
            hr_scenario scenario = {steps, position, gap->guesses->pdata[i], false};
            hr_jvm guessed = hr_jvm_start(launch, subject->policy, &host, scenario);
            if (guessed.stop == NULL &&
                withhold_differences(known, &plain[node], &guessed, reason)) {
                hr_launch_warn(launch, "%s", reason);
            }
        }
    }
}

static void warn_about_memory(const hr_subject *subject, hr_launch *launch, const hr_jvm *plain,
                              const hr_jvm_figures *known) {
    uint64_t limit = subject->container.memory_limit_bytes;
    bool exceeds =
        limit != 0 && !known->of[HR_MAX_HEAP].withheld && !known->of[HR_DIRECT_LIMIT].withheld;
    for (int node = 0; node < NODE_COUNT; node++) {
        exceeds &= plain[node].chosen.max_heap + plain[node].chosen.direct_limit > limit;
    }
    if (exceeds) {
        g_autofree char *allowed = hr_format_quantity((double)limit, HR_UNIT_BYTES);
        hr_launch_warn(launch,
                       "the heap and the direct limit together exceed the memory limit "
                       "(%s), so the kernel may kill the process before either is full; lower "
                       "-XX:MaxDirectMemorySize or the heap",
                       allowed);
    }
}

static void warn_about_processors(const hr_subject *subject, hr_launch *launch, const hr_jvm *jvm) {
    bool jdk11 = subject->policy == HR_CPU_POLICY_JDK11;
    if (subject->cpu_request_millicpus == 0 || subject->cpu_limit_millicpus != 0 ||
        jvm->options.active_processors != 0 || jvm->options.ignore_container) {
        return;
    }
    if (!jdk11 || subject->container.cpu_shares == HR_DEFAULT_CPU_SHARES) {
        hr_launch_warn(launch,
                       "%s, so thread pools are sized for the whole node; set a CPU limit or "
                       "-XX:ActiveProcessorCount",
                       jdk11 ? "a request of 1 CPU is 1024 shares, which jdk11 reads as unset"
                             : "this policy ignores the CPU request (jdk11 would not)");
    }
}

hr_jvm_figures hr_figures_of(const hr_subject *subject, hr_launch *launch) {
    g_autoptr(GArray) steps = hr_options_sort(launch, subject->policy);
    hr_jvm plain[NODE_COUNT];
    for (int node = 0; node < NODE_COUNT; node++) {
        hr_container host = node_at_extreme(subject, node);
        plain[node] = hr_jvm_start(launch, subject->policy, &host,
                                   (hr_scenario){.steps = steps, .warn = true});
    }
    hr_jvm_figures known = plain[LARGEST].figures;
    for (unsigned i = 0; i < steps->len; i++) {
        if (g_array_index(steps, hr_step, i).guesses != NULL) {
            try_gap(subject, launch, steps, i, plain, &known);
        }
    }
    if (plain[LARGEST].stop && plain[LEAST_MEMORY].stop && plain[FEWEST_CPUS].stop) {
        hr_launch_stop(launch, "%s", plain[LARGEST].stop);
    }
    if (launch->stops) {
        for (int id = 0; id < HR_FIGURE_COUNT; id++) {
            known.of[id] = (hr_jvm_figure){true, 0, "the JVM will not start"};
        }
        return known;
    }
    if (!known.of[HR_PROCESSORS].withheld) {
        warn_about_processors(subject, launch, &plain[LARGEST]);
    }
    warn_about_memory(subject, launch, plain, &known);
    withhold_differences(&known, &plain[LARGEST], &plain[LEAST_MEMORY],
                         "depends on the node: give --host-memory");
    withhold_differences(&known, &plain[LARGEST], &plain[FEWEST_CPUS],
                         "depends on the node: give --host-cpus");
    return known;
}
