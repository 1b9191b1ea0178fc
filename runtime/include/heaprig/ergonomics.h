/* The processors, heap and threads that HotSpot would derive from a container's limits.
 * Pure arithmetic: it reads nothing from the system. */
#ifndef HEAPRIG_ERGONOMICS_H
#define HEAPRIG_ERGONOMICS_H

#include <heaprig/container.h>

typedef enum hr_cpu_policy {
    HR_CPU_POLICY_JDK21, /* the quota and the affinity count; shares do not */
    HR_CPU_POLICY_JDK11, /* to 11.0.16: shares count too, unless they are exactly 1024 */
    HR_CPU_POLICY_JDK25, /* as 21, with a slightly larger heap under compressed references */
    HR_CPU_POLICY_COUNT
} hr_cpu_policy;

/* The policies' names in that order, and as one string with a space before each. */
#define HR_EACH_CPU_POLICY(with) with("jdk21") with("jdk11") with("jdk25")
#define HR_CPU_POLICY_NAMES HR_EACH_CPU_POLICY(HR_AFTER_A_SPACE)
#define HR_AFTER_A_SPACE(name) " " name
#define HR_MOST_PROCESSORS 8192

typedef enum hr_hotspot_collector {
    HR_HOTSPOT_AUTOMATIC,
    HR_HOTSPOT_SERIAL,
    HR_HOTSPOT_PARALLEL,
    HR_HOTSPOT_G1,
    HR_HOTSPOT_ZGC,
    HR_HOTSPOT_SHENANDOAH,
    HR_HOTSPOT_COLLECTOR_COUNT
} hr_hotspot_collector;

/* Zero in any field means the default. */
typedef struct hr_ergonomics_options {
    hr_cpu_policy cpu_policy;
    uint32_t host_cpus;           /* replaces the host's and the affinity's count of CPUs */
    uint32_t active_processors;   /* -XX:ActiveProcessorCount */
    bool ignore_container;        /* -XX:-UseContainerSupport */
    bool prefer_lower_cpu_count;  /* -XX:-PreferContainerQuotaForCPUCount, for jdk11 */
    bool uncompressed_references; /* -XX:-UseCompressedOops */
    bool
        compressed_references; /* -XX:+UseCompressedOops, which holds a default heap within reach */
    bool always_server_class;  /* -XX:+AlwaysActAsServerClassMachine */
    bool never_server_class;   /* -XX:+NeverActAsServerClassMachine, for the choice of collector */
    hr_hotspot_collector collector; /* -XX:+UseG1GC and its like */
    uint64_t max_ram;               /* -XX:MaxRAM, bytes */
    double initial_ram_percentage;  /* 1.5625 */
    double min_ram_percentage;      /* 50: the maximum heap where memory is below about 250 MiB */
    double max_ram_percentage;      /* 25 */
    uint32_t initial_ram_fraction;  /* each of these yields to its percentage */
    uint32_t min_ram_fraction;
    uint32_t max_ram_fraction;
    uint32_t object_alignment;      /* -XX:ObjectAlignmentInBytes: 8 */
    uint64_t g1_region_size;        /* -XX:G1HeapRegionSize, bytes */
    uint64_t initial_heap;          /* -Xms, bytes */
    uint64_t max_heap;              /* -Xmx, bytes */
    uint64_t direct_limit;          /* -XX:MaxDirectMemorySize, bytes */
    uint32_t parallel_gc_threads;   /* -XX:ParallelGCThreads */
    uint32_t concurrent_gc_threads; /* -XX:ConcGCThreads */
    uint32_t io_workers;            /* -Dreactor.netty.ioWorkerCount */
} hr_ergonomics_options;

/* What decided the processor count. */
typedef enum hr_processor_source {
    HR_PROCESSORS_FROM_HOST, /* or from the affinity */
    HR_PROCESSORS_FROM_QUOTA,
    HR_PROCESSORS_FROM_SHARES,
    HR_PROCESSORS_FROM_OVERRIDE
} hr_processor_source;

/* Sizes are bytes. */
typedef struct hr_ergonomics {
    uint32_t processors; /* Runtime.availableProcessors(); at least 1 */
    hr_processor_source processor_source;
    uint32_t io_workers; /* Reactor Netty's event loops */
    uint64_t memory;     /* the container's limit, or else the host's memory */
    uint64_t initial_heap;
    uint64_t max_heap;
    uint64_t usable_heap; /* Runtime.maxMemory(): the heap less an empty survivor space */
    uint64_t direct_limit;
    bool compressed_references;
    hr_hotspot_collector collector;
    uint32_t parallel_gc_threads; /* both 0 for Serial; not derived for ZGC and Shenandoah */
    uint32_t concurrent_gc_threads;
} hr_ergonomics;

void hr_ergonomics_compute(const hr_container *container, const hr_ergonomics_options *options,
                           hr_ergonomics *out);

typedef enum hr_jvm_flag_result {
    HR_JVM_FLAG_APPLIED,
    HR_JVM_FLAG_NOT_COVERED, /* these rules do not follow it, or not with that value */
    HR_JVM_FLAG_BAD_VALUE    /* no JVM takes it. `options` is unchanged, as for the last */
} hr_jvm_flag_result;

/* Applies one JVM argument, such as "-Xmx4g" or "-XX:MaxRAMPercentage=60". The last one wins. */
hr_jvm_flag_result hr_ergonomics_apply_flag(hr_ergonomics_options *options, const char *flag);

/* "jdk21", "jdk11", "jdk25". Parsing returns false for any other name. */
const char *hr_cpu_policy_name(hr_cpu_policy policy);
bool hr_cpu_policy_parse(const char *name, hr_cpu_policy *out);

/* "Serial", "G1" and so on. */
const char *hr_hotspot_collector_name(hr_hotspot_collector collector);

#endif
