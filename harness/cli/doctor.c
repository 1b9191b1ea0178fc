#include "axes/allocator.h"
#include "cgroup/cgroup.h"
#include "command.h"
#include "placement/placement.h"
#include "placement/tuning.h"
#include "plan/catalog.h"
#include "process/interruption.h"
#include "process/prefix.h"
#include "stats/order.h"
#include "support/text.h"
#include "support/units.h"
#include "witness/witness.h"

#include <heaprig/container.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Above these, a threshold of 3% needs many samples. */
#define QUIET_SPREAD 0.03
#define QUIET_WAITING 0.02

enum { SLICES = 48, SLICE_NS = 10000000, BLOCK_BYTES = 1 << 20, THROTTLE_WAIT_MS = 5000 };

typedef enum { OK, UNKNOWN, WARNING, UNAVAILABLE } status;

typedef struct findings {
    hr_table *table;
    hr_pairs *cures; /* for people they follow the table, each with its checks; otherwise NULL */
} findings;

G_GNUC_PRINTF(5, 6)
static void report(findings *out, const char *check, status verdict, const char *cure,
                   const char *format, ...) {
    static const char *const names[] = {"ok", "unknown", "warning", "unavailable"};
    g_autofree char *finding = HR_FORMATTED(format);
    cure = verdict >= WARNING ? cure : NULL;
    hr_table_add_text(out->table, check);
    hr_table_add_text(out->table, names[verdict]);
    hr_table_add_text(out->table, finding);
    if (out->cures == NULL) {
        hr_table_add_text(out->table, cure);
    } else if (cure != NULL) {
        const char *others = hr_pairs_get(out->cures, cure);
        g_autofree char *checks = g_strjoin(", ", others ?: check, others ? check : NULL, NULL);
        hr_pairs_set(out->cures, cure, checks);
    }
}

static void print_cures(const hr_pairs *cures) {
    for (size_t i = 0; i < cures->count; i++) {
        g_autoptr(GString) text = g_string_new("\n");
        hr_append_terminal(text, cures->items[i].value);
        hr_append_terminal(g_string_append(text, ":\n  "), cures->items[i].name);
        puts(text->str);
    }
}

static void check_topology(findings *out, const hr_topology_summary *machine) {
    g_autofree char *memory = hr_format_quantity((double)machine->memory_bytes, HR_UNIT_BYTES);
    report(out, "processor", OK, NULL, "%s", machine->cpu_model);
    report(out, "topology", OK, NULL, "%s, %s", machine->shape, memory);
    report(out, "usable cores", OK, NULL, "%u of %u%s", machine->usable_cores, machine->cores,
           machine->usable_cores < machine->cores ? ", by the inherited affinity" : "");
    if (machine->core_kinds > 1) {
        report(out, "core kinds", WARNING,
               "keep `cores` within the fast cores, which `lstopo --cpukinds` lists last",
               "%u kinds: the fastest are taken first", machine->core_kinds);
    }
    if (machine->nodes > 1) {
        report(out, "memory binding", machine->can_bind_memory ? OK : UNAVAILABLE,
               "let the container set a memory policy: docker run --cap-add SYS_NICE",
               machine->can_bind_memory ? "to the nodes of the chosen cores"
                                        : "forbidden: memory goes where it is first touched");
    }
}

static void check_inherited_limits(findings *out) {
    hr_container own;
    hr_container_detect(&own);
    if (hr_container_has_cpu_quota(&own)) {
        report(out, "outer CPU limit", WARNING,
               "lift the limit of the container or unit that heaprig runs in",
               "%.3g CPUs, which throttles cells with no limit too",
               (double)own.cpu_quota_us / (double)own.cpu_period_us);
    }
    if (own.memory_limit_bytes != 0) {
        g_autofree char *size = hr_format_quantity((double)own.memory_limit_bytes, HR_UNIT_BYTES);
        report(out, "outer memory limit", OK, NULL, "%s", size);
    }
}

static void check_counter(findings *out, const char *name, int64_t value, const char *cure) {
    report(out, name, value == HR_CGROUP_UNMEASURED ? UNAVAILABLE : OK, cure,
           value == HR_CGROUP_UNMEASURED ? "not recorded" : "recorded");
}

static void spin(void *unused G_GNUC_UNUSED) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execl("/bin/sh", "sh", "-c", "while :; do :; done", NULL);
}

static bool watch(const hr_cgroup *group, bool has_quota, hr_cgroup_usage *usage, GError **error) {
    for (int waited_ms = 0; waited_ms < THROTTLE_WAIT_MS; waited_ms += 5) {
        hr_cgroup_read_usage(group, usage);
        if (!has_quota || usage->throttled_periods > 0) {
            return true;
        }
        g_usleep(5000);
    }
    return hr_cannot_measure(error, "the kernel took a quota but never throttled a busy process; "
                                    "leave any sandbox or sched_ext scheduler");
}

/* Runs a busy process under `limits`. With a quota, it fails unless the kernel throttles it. */
static bool try_limits(hr_cgroups *cgroups, const hr_cgroup_limits *limits, hr_cgroup_usage *usage,
                       GError **error) {
    hr_cgroup *group = hr_cgroup_create(cgroups, limits, error);
    if (group == NULL) {
        return false;
    }
    pid_t process = hr_cgroup_spawn(group, spin, NULL, error);
    bool enforced = process > 0 && watch(group, limits->cpu_limit_millicpus != 0, usage, error);
    if (process > 0) {
        kill(process, SIGKILL);
        waitpid(process, NULL, 0);
    }
    return hr_cgroup_remove(group, enforced ? error : NULL) && enforced;
}

static void check_cgroups(findings *out, hr_cgroups *cgroups) {
    static const struct {
        const char *axis;
        hr_cgroup_limits limits;
        const char *proof;
    } trials[] = {
        {"cpu_request", {.cpu_request_millicpus = 500}, "set and read back"},
        {"cpu_limit", {.cpu_limit_millicpus = 50, .cpu_period_us = 20000}, "seen to throttle"},
        {"memory_limit", {.memory_limit_bytes = 64 << 20}, "set and read back, with no swap"},
    };
    report(out, "cgroups", OK, NULL, "%s", hr_cgroups_kind(cgroups));
    hr_cgroup_usage usage;
    bool ran = false;
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        g_autoptr(GError) error = NULL;
        ran = try_limits(cgroups, &trials[i].limits, &usage, &error);
        report(out, trials[i].axis, ran ? OK : UNAVAILABLE, ran ? NULL : error->message, "%s",
               ran ? trials[i].proof : "cannot be enforced");
    }
    if (ran) {
        check_counter(out, "cgroup_peak", usage.memory_peak_bytes,
                      "on cgroup v2, use Linux 5.19 or later");
        check_counter(out, "pressure", usage.cpu_pressure_ns,
                      "mount cgroup v2, and boot with psi=1");
    }
    check_inherited_limits(out);
}

static void check_gnuplot(findings *out) {
    g_autofree char *path = g_find_program_in_path("gnuplot");
    report(out, "gnuplot", path != NULL ? OK : UNAVAILABLE, "sudo apt-get install gnuplot-nox",
           "%s", path ?: "not on the PATH: no charts can be drawn");
}

static void check_witness(findings *out) {
    g_autofree char *path = hr_witness_path();
    report(out, "witness", path != NULL ? OK : WARNING, "sudo apt-get install valgrind", "%s%s",
           path != NULL ? "Valgrind counts instructions: " : "",
           path ?: "none: a gate goes by the clock alone, and cannot tell moved code");
}

static void check_peer(findings *out, const hr_strategy *strategy) {
    g_autoptr(GError) error = NULL;
    const char *found = strategy->libraries ? hr_allocator_find(strategy, "/", &error) : NULL;
    const char *missing = error != NULL ? error->message : strategy->unavailable;
    report(out, strategy->name, missing != NULL ? UNAVAILABLE : OK, missing, "%s",
           missing != NULL ? "optional peer" : found ?: "found");
}

static bool check_peers(findings *out, GError **error) {
    g_autoptr(GPtrArray) benchmarks = hr_workloads_new();
    if (!hr_catalog_add_shipped(benchmarks, hr_own_prefix(), NULL, error)) {
        return false;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < benchmarks->len; i++) {
        const hr_workload *benchmark = benchmarks->pdata[i];
        if (benchmark->broken != NULL) {
            report(out, benchmark->name, UNAVAILABLE, "build or install heaprig again", "%s",
                   benchmark->broken->message);
        }
        for (unsigned s = 0; s < benchmark->strategies->len; s++) {
            const hr_strategy *strategy = &g_array_index(benchmark->strategies, hr_strategy, s);
            if (strategy->role == HR_ROLE_PEER && g_hash_table_add(seen, (char *)strategy->name)) {
                check_peer(out, strategy);
            }
        }
    }
    return true;
}

static void check_tuning(findings *out) {
    hr_tuning settings[HR_TUNING_COUNT];
    hr_tuning_read("/sys", settings);
    for (const hr_tuning *setting = settings; setting < settings + HR_TUNING_COUNT; setting++) {
        if (setting->value[0] == '\0') {
            report(out, setting->name, UNKNOWN, NULL, "not shown by this kernel");
        } else if (setting->harm != NULL) {
            report(out, setting->name, WARNING, setting->cure, "%s: %s", setting->value,
                   setting->harm);
        } else {
            report(out, setting->name, OK, NULL, "%s", setting->value);
        }
    }
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Streams through a block the size of a nursery, as an allocation benchmark does. */
static double time_work(char *block, unsigned passes) {
    double start = seconds_on(CLOCK_MONOTONIC);
    for (unsigned pass = 0; pass < passes; pass++) {
        memset(block, (int)pass, BLOCK_BYTES);
        __asm__ volatile("" : : "r"(block) : "memory");
    }
    return seconds_on(CLOCK_MONOTONIC) - start;
}

/* Takes half a second, and leaves this process pinned to the core that `cores: 1` gets. */
static bool check_noise(findings *out, const hr_topology *topology, GError **error) {
    hr_placement core;
    if (!hr_placement_choose(topology, 1, HR_PLACEMENT_COMPACT, &core, error)) {
        return false;
    }
    int cause = hr_placement_apply(&core);
    if (cause != 0) {
        return hr_cannot_measure(error, "cannot pin a process: %s", g_strerror(cause));
    }
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    time_work(block, 1);
    unsigned passes = 0;
    for (double spent = 0; spent < SLICE_NS / 1e9; passes++) {
        spent += time_work(block, 1);
    }
    double times[SLICES];
    double wall = 0;
    double cpu_start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < SLICES; i++) {
        times[i] = time_work(block, passes);
        wall += times[i];
    }
    double cpu = seconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
    double waiting = MAX(1 - cpu / wall, 0);
    hr_sort(times, SLICES);
    double spread = (times[SLICES * 3 / 4] - times[SLICES / 4]) / times[SLICES / 2];
    report(out, "noise", spread > QUIET_SPREAD || waiting > QUIET_WAITING ? WARNING : OK,
           "stop what `ps -eo pcpu,pid,comm --sort=-pcpu | head` shows, or raise `samples`; judge "
           "changes with `heaprig gate`, whose pairs cancel drift",
           "equal work varies by %.1f%%; %.1f%% of the time went to others", spread * 100,
           waiting * 100);
    return true;
}

static bool examine(findings *out, GError **error) {
    g_autoptr(hr_topology) topology = hr_topology_load(error);
    if (topology == NULL) {
        return false;
    }
    check_topology(out, hr_topology_get_summary(topology));
    hr_catch_interruptions();
    g_autoptr(hr_cgroups) cgroups = hr_cgroups_open();
    check_cgroups(out, cgroups);
    check_gnuplot(out);
    check_witness(out);
    if (!check_peers(out, error)) {
        return false;
    }
    check_tuning(out);
    return check_noise(out, topology, error);
}

static int doctor(const hr_invocation *call, GError **error) {
    bool for_people = call->format == HR_FORMAT_TEXT;
    g_autoptr(hr_table) table =
        hr_table_new("check", "status", "finding", for_people ? NULL : "cure", NULL);
    g_auto(hr_pairs) cures = {0};
    if (!examine(&(findings){table, for_people ? &cures : NULL}, error)) {
        return HR_EXIT_CANNOT_MEASURE;
    }
    hr_table_print(table, call->format);
    print_cures(&cures);
    return HR_EXIT_OK;
}

HR_COMMAND(.name = "doctor",
           .summary = "Show what this machine allows, and how to fix what it doesn't",
           .description = "It tries each limit on a real process, and changes no setting.",
           .formats = "text json csv markdown", .run = doctor)
