#include "test.h"

#include <heaprig/ergonomics.h>

#include <ftw.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define V2_MOUNT "30 25 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_MOUNT(root, point, options)                                                             \
    "31 25 0:27 " root " " point " ro master:9 - cgroup cgroup rw," options "\n"

/* A copied system. None has /proc/cgroups. */
typedef struct tree {
    const char *trap;
    const char *membership;
    const char *mounts;
    const char *files[8]; /* "path=text", beneath /sys/fs/cgroup unless the path is absolute */
    hr_container expected;
} tree;

#define LIMITS(shares, quota, period, memory)                                                      \
    {                                                                                              \
        .cpu_shares = (shares), .cpu_quota_us = (quota), .cpu_period_us = (period),                \
        .memory_limit_bytes = (memory)                                                             \
    }

static const tree trees[] = {
    {"v2",
     "0::/pod\n",
     V2_MOUNT,
     {"pod/cpu.max=150000 100000", "pod/cpu.weight=100", "pod/memory.max=4096"},
     LIMITS(1024, 150000, 100000, 4096)},
    {"v2 without limits",
     "0::/pod\n",
     V2_MOUNT,
     {"pod/cpu.max=max 100000", "pod/memory.max=max"},
     LIMITS(0, 0, 0, 0)},
    {"v2 in a cgroup namespace",
     "0::/\n",
     V2_MOUNT,
     {"cpu.max=50000 100000", "memory.max=8192"},
     LIMITS(0, 50000, 100000, 8192)},
    {"limits on ancestors, compared by ratio",
     "0::/a/b/c\n",
     V2_MOUNT,
     {"a/b/c/cpu.max=20000 10000", "a/b/cpu.max=max 100000", "a/cpu.max=100000 100000",
      "a/cpu.weight=500", "a/b/c/memory.max=max", "a/b/memory.max=4096", "a/memory.max=8192"},
     LIMITS(0, 100000, 100000, 4096)},
    {"a colon in the path",
     "0::/k.slice:cri-containerd:ab\n",
     V2_MOUNT,
     {"k.slice:cri-containerd:ab/memory.max=4096"},
     LIMITS(0, 0, 0, 4096)},
    {"a group outside the namespace", "0::/../other\n", V2_MOUNT, {"memory.max=4096"}, {0}},
    {"v1 without limits",
     "4:memory:/\n3:cpu:/\n",
     V1_MOUNT("/", "/sys/fs/cgroup/cpu", "cpu") V1_MOUNT("/", "/sys/fs/cgroup/memory", "memory"),
     {"cpu/cpu.shares=1024", "cpu/cpu.cfs_quota_us=-1", "cpu/cpu.cfs_period_us=100000",
      "memory/memory.limit_in_bytes=9223372036854771712"},
     LIMITS(1024, 0, 0, 0)},
    {"co-mounted controllers, and two cpuset mounts",
     "5:cpuset:/x\n3:cpuacct,cpu,memory:/pod\n",
     V1_MOUNT("/", "/sys/fs/cgroup/cpuset", "cpuset") V1_MOUNT(
         "/", "/sys/fs/cgroup/all", "cpuacct,cpu,memory") V1_MOUNT("/", "/dev/cpuset", "cpuset"),
     {"all/pod/cpu.shares=2048", "all/cpu.cfs_quota_us=300000", "all/cpu.cfs_period_us=50000",
      "all/pod/memory.limit_in_bytes=4096", "cpuset/pod/cpu.shares=7"},
     LIMITS(2048, 300000, 50000, 4096)},
    {"a mount root that is the group, under a hidden limit",
     "4:memory:/docker/ab\n",
     V1_MOUNT("/docker/ab", "/sys/fs/cgroup/memory", "memory"),
     {"memory/memory.limit_in_bytes=8192",
      "memory/memory.stat=rss 1\nhierarchical_memory_limit 4096"},
     LIMITS(0, 0, 0, 4096)},
    {"mount roots above and beside the group",
     "3:cpu:/docker/ab/in\n",
     V1_MOUNT("/docker/ab", "/sys/fs/cgroup/cpu", "cpu")
         V1_MOUNT("/docker/a", "/sys/fs/cgroup/beside", "cpu") V1_MOUNT("/", "/host/cpu", "cpu"),
     {"cpu/in/cpu.shares=512"},
     LIMITS(512, 0, 0, 0)},
    {"a bind mount that covers the whole hierarchy",
     "0::/job\n",
     V2_MOUNT "40 30 0:26 /job /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n",
     {"memory.max=4096", "cpu.weight=100"},
     LIMITS(1024, 0, 0, 4096)},
    {"a space in the mount point",
     "3:cpu:/a b\n",
     V1_MOUNT("/", "/my\\040groups", "cpu"),
     {"/my groups/a b/cpu.shares=3"},
     LIMITS(3, 0, 0, 0)},
    {"hybrid, with memory alone on v2",
     "3:cpu:/one\n1:name=systemd:/x\n0::/two\n",
     V1_MOUNT("/", "/sys/fs/cgroup/cpu",
              "cpu") "32 25 0:28 / /sys/fs/cgroup/unified rw - cgroup2 none rw\n",
     {"cpu/one/cpu.shares=1025", "unified/two/memory.max=4096"},
     LIMITS(1025, 0, 0, 4096)},
    {"nothing mounted", "0::/pod\n", "", {"pod/memory.max=4096"}, {0}},
};

static void put(const char *root, const char *name, const char *text) {
    char path[512];
    snprintf(path, sizeof path, "%s%s%s", root, name[0] == '/' ? "" : "/sys/fs/cgroup/", name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fprintf(file, "%s\n", text);
    fclose(file);
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                        int kind __attribute__((unused)), struct FTW *at __attribute__((unused))) {
    return remove(path);
}

static hr_container detect_in(const tree *system) {
    char root[] = "/tmp/heaprig-tree-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(root));
    put(root, "/proc/self/cgroup", system->membership);
    put(root, "/proc/self/mountinfo", system->mounts);
    for (const char *const *file = system->files; *file != NULL; file++) {
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*file, "="), *file);
        put(root, name, strchr(*file, '=') + 1);
    }
    hr_cgroup_locations groups;
    hr_cgroup_locate(root, &groups);
    hr_container found = {0};
    hr_container_read_limits(&groups, &found);
    nftw(root, remove_entry, 16, FTW_DEPTH);
    return found;
}

TEST_EACH(limits_are_found_despite_each_trap, COUNT_OF(trees)) {
    hr_container found = detect_in(&trees[_i]);
    const hr_container *expected = &trees[_i].expected;
    ck_assert_msg(found.cpu_shares == expected->cpu_shares &&
                      found.cpu_quota_us == expected->cpu_quota_us &&
                      found.cpu_period_us == expected->cpu_period_us &&
                      found.memory_limit_bytes == expected->memory_limit_bytes,
                  "%s: shares %u, quota %lu/%lu, memory %lu", trees[_i].trap, found.cpu_shares,
                  found.cpu_quota_us, found.cpu_period_us, found.memory_limit_bytes);
}

static char *damaged(const char *text, unsigned *seed) {
    static const char alphabet[] = " :/\\\n,-.09";
    char *copy = strdup(text);
    for (char *at = copy; *at != '\0'; at++) {
        if (rand_r(seed) % 25 == 0) {
            *at = alphabet[(size_t)rand_r(seed) % sizeof alphabet];
        }
    }
    return copy;
}

TEST(damaged_proc_files_never_give_half_a_quota) {
    for (unsigned round = 0; round < 100; round++) {
        unsigned seed = round;
        tree system = trees[round % COUNT_OF(trees)];
        char *membership = damaged(system.membership, &seed);
        char *mounts = damaged(system.mounts, &seed);
        system.membership = membership;
        system.mounts = mounts;
        hr_container found = detect_in(&system);
        ck_assert_msg((found.cpu_quota_us == 0) == (found.cpu_period_us == 0), "seed %u", round);
        free(membership);
        free(mounts);
    }
}

TEST(processors_follow_the_affinity) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    hr_container container;
    hr_container_detect(&container);
    hr_ergonomics chosen;
    hr_ergonomics_compute(&container, &(hr_ergonomics_options){0}, &chosen);
    ck_assert_uint_eq(chosen.processors, 1);
    ck_assert_uint_eq(chosen.io_workers, 4);
    ck_assert_uint_lt(chosen.max_heap, container.host_memory_bytes);
}

TEST(weights_follow_the_curve_of_runc) {
    for (uint32_t shares = 3; shares < 262144; shares += 1 + shares / 100) {
        double l = log2(shares);
        uint32_t runc = (uint32_t)ceil(pow(10, (l * l + 125 * l) / 612 - 7.0 / 34) - 1e-9);
        ck_assert_uint_eq(hr_cpu_weight_for_shares(shares),
                          shares < 1024 && runc == 100 ? 99 : runc);
    }
    ck_assert_uint_eq(hr_cpu_weight_for_shares(2), 1);
    ck_assert_uint_eq(hr_cpu_weight_for_shares(1024), 100);
    ck_assert_uint_eq(hr_cpu_weight_for_shares(2000), 170);
    ck_assert_uint_eq(hr_cpu_weight_for_shares(262144), 10000);
}

static uint32_t jdk11_processors(uint32_t shares) {
    hr_ergonomics_options options = {.cpu_policy = HR_CPU_POLICY_JDK11, .host_cpus = 36};
    hr_ergonomics chosen;
    hr_ergonomics_compute(&(hr_container){.cpu_shares = shares}, &options, &chosen);
    return chosen.processors;
}

TEST(a_request_gives_the_same_processors_on_v1_and_v2) {
    static const uint32_t cases[][2] = {{2000, 2}, {1000, 36}, {1001, 2},  {999, 1},
                                        {1, 1},    {3000, 3},  {32000, 32}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint32_t shares = hr_cpu_shares_for_request(cases[i][0]);
        ck_assert_uint_eq(jdk11_processors(shares), cases[i][1]);
        shares = hr_cpu_shares_for_weight(hr_cpu_weight_for_shares(shares));
        ck_assert_uint_eq(jdk11_processors(shares), cases[i][1]);
    }
}

TEST(a_flag_with_a_bad_value_changes_nothing) {
    static const char *const flags[] = {"-Xmx",
                                        "-Xmx1.5g",
                                        "-Xmx512Mi",
                                        "-Xmx-1",
                                        "-Xmx99999999999t",
                                        "-XX:MaxRAMPercentage=101",
                                        "-XX:MaxRAMPercentage=7,5",
                                        "-XX:MaxRAMFraction=0",
                                        "-XX:ActiveProcessorCount=two"};
    hr_ergonomics_options options = {.max_heap = 7, .max_ram_percentage = 7};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        ck_assert_msg(hr_ergonomics_apply_flag(&options, flags[i]) == HR_JVM_FLAG_BAD_VALUE, "%s",
                      flags[i]);
    }
    ck_assert_uint_eq(options.max_heap, 7);
    ck_assert_double_eq(options.max_ram_percentage, 7);
    ck_assert_int_eq(hr_ergonomics_apply_flag(&options, "-Xss1m"), HR_JVM_FLAG_NOT_COVERED);
    ck_assert_int_eq(hr_ergonomics_apply_flag(&options, "-XX:MaxDirectMemorySize=0"),
                     HR_JVM_FLAG_NOT_COVERED);
}

/* The figures are OpenJDK 25's Runtime.maxMemory(). */
TEST(the_parallel_collector_keeps_a_survivor_space_back) {
    hr_container host = {.host_cpus = 2, .host_memory_bytes = 24ULL << 30};
    hr_ergonomics_options options = {.collector = HR_HOTSPOT_PARALLEL, .max_heap = 1000 << 20};
    hr_ergonomics chosen;
    hr_ergonomics_compute(&host, &options, &chosen);
    ck_assert_uint_eq(chosen.usable_heap, 932184064);
    options.max_heap = options.initial_heap = 1 << 30;
    hr_ergonomics_compute(&host, &options, &chosen);
    ck_assert_uint_eq(chosen.usable_heap, 1029177344);
}
