#include "reference.h"
#include "test.h"

#include <heaprig/ergonomics.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t limit_in(const reference_table *table, const char *column) {
    long long value = reference_number(table, column);
    return value < 0 ? 0 : (uint64_t)value;
}

/* "0-3,8" has five CPUs, and "-" none. */
static uint32_t count_cpus(const char *list) {
    uint32_t count = 0;
    for (char *end = NULL; *list >= '0' && *list <= '9'; list = end + (*end == ',')) {
        unsigned long first = strtoul(list, &end, 10);
        count += (uint32_t)(*end == '-' ? strtoul(end + 1, &end, 10) - first + 1 : 1);
    }
    return count;
}

static hr_ergonomics_options options_of(const reference_table *table) {
    hr_ergonomics_options options = {0};
    char text[1024];
    snprintf(text, sizeof text, "jdk%s", reference_text(table, "jdk"));
    ck_assert(hr_cpu_policy_parse(text, &options.cpu_policy));
    snprintf(text, sizeof text, "%s", reference_text(table, "flags"));
    for (char *rest = text, *flag; (flag = strsep(&rest, " ")) != NULL;) {
        ck_assert_int_ne(hr_ergonomics_apply_flag(&options, flag), HR_JVM_FLAG_BAD_VALUE);
    }
    return options;
}

TEST(ergonomics_match_every_recorded_jvm_start) {
    reference_table *table = reference_open("ergonomics.tsv");
    while (reference_next(table)) {
        hr_container container = {
            .host_cpus = (uint32_t)limit_in(table, "host_cpus"),
            .affinity_cpus = count_cpus(reference_text(table, "cpuset")),
            .host_memory_bytes = limit_in(table, "host_memory"),
            .cpu_shares = (uint32_t)limit_in(table, "cpu_shares"),
            .cpu_quota_us = limit_in(table, "cpu_quota"),
            .cpu_period_us = limit_in(table, "cpu_period"),
            .memory_limit_bytes = limit_in(table, "memory_limit"),
        };
        hr_ergonomics_options options = options_of(table);
        hr_ergonomics chosen;
        hr_ergonomics_compute(&container, &options, &chosen);
        reference_expect_number(table, "available_processors", chosen.processors);
        reference_expect(table, "collector", hr_hotspot_collector_name(chosen.collector));
        reference_expect_number(table, "max_heap", (long long)chosen.max_heap);
        reference_expect_number(table, "initial_heap", (long long)chosen.initial_heap);
        reference_expect_number(table, "runtime_max_memory", (long long)chosen.usable_heap);
        reference_expect_number(table, "direct_limit", (long long)chosen.direct_limit);
        reference_expect_number(table, "parallel_gc_threads", chosen.parallel_gc_threads);
        reference_expect_number(table, "conc_gc_threads", chosen.concurrent_gc_threads);
        reference_expect_number(table, "compressed_oops", chosen.compressed_references);
    }
    reference_close(table);
}
