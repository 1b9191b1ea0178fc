/* HotSpot's choices for a 64-bit server VM with 4 KiB pages. */
#include <heaprig/ergonomics.h>

#include <string.h>
#include <sys/param.h>

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define GIB ((uint64_t)1 << 30)

#define SERVER_CLASS_MEMORY (1792 * MIB)
#define DEFAULT_MAX_RAM (128 * GIB)
/* HotSpot's defaults for 32 bits (96 MiB; 1 MiB young and 4 MiB old), scaled by 1.3. */
#define SMALL_HEAP ((uint64_t)130862280)
#define SMALLEST_INITIAL_HEAP ((uint64_t)6815736)
/* One page of the card table covers this much heap. */
#define CARD_TABLE_ALIGNMENT (2 * MIB)
#define LOWEST_HEAP_ADDRESS (2 * GIB)

#define AS_ITEM(name) name,
static const char *const policy_names[HR_CPU_POLICY_COUNT] = {HR_EACH_CPU_POLICY(AS_ITEM)};

const char *hr_cpu_policy_name(hr_cpu_policy policy) {
    return policy_names[policy];
}

bool hr_cpu_policy_parse(const char *name, hr_cpu_policy *out) {
    for (int policy = 0; policy < HR_CPU_POLICY_COUNT; policy++) {
        if (strcmp(name, policy_names[policy]) == 0) {
            *out = (hr_cpu_policy)policy;
            return true;
        }
    }
    return false;
}

const char *hr_hotspot_collector_name(hr_hotspot_collector collector) {
    static const char *const names[HR_HOTSPOT_COLLECTOR_COUNT] = {
        "automatic", "Serial", "Parallel", "G1", "ZGC", "Shenandoah"};
    return names[collector];
}

static uint64_t align_down(uint64_t size, uint64_t alignment) {
    return size - size % alignment;
}

static void lower_processors(hr_ergonomics *out, uint64_t count, hr_processor_source source) {
    if (count < out->processors) {
        out->processors = (uint32_t)count;
        out->processor_source = source;
    }
}

static void count_processors(const hr_container *container, const hr_ergonomics_options *options,
                             hr_ergonomics *out) {
    if (options->active_processors != 0) {
        out->processors = options->active_processors;
        out->processor_source = HR_PROCESSORS_FROM_OVERRIDE;
        return;
    }
    out->processors = options->host_cpus ?: container->affinity_cpus ?: container->host_cpus ?: 1;
    out->processor_source = HR_PROCESSORS_FROM_HOST;
    if (options->ignore_container) {
        return;
    }
    bool has_quota = hr_container_has_cpu_quota(container);
    if (has_quota) {
        lower_processors(out, howmany(container->cpu_quota_us, container->cpu_period_us),
                         HR_PROCESSORS_FROM_QUOTA);
    }
    uint64_t shares = container->cpu_shares;
    if (options->cpu_policy == HR_CPU_POLICY_JDK11 && shares != 0 &&
        shares != HR_DEFAULT_CPU_SHARES && (!has_quota || options->prefer_lower_cpu_count)) {
        lower_processors(out, howmany(shares, HR_DEFAULT_CPU_SHARES), HR_PROCESSORS_FROM_SHARES);
    }
}

static uint64_t visible_memory(const hr_container *container,
                               const hr_ergonomics_options *options) {
    uint64_t limit = container->memory_limit_bytes;
    uint64_t host = container->host_memory_bytes;
    if (limit == 0 || options->ignore_container) {
        return host;
    }
    /* JDK 11 believes a limit that is larger than the machine. */
    return options->cpu_policy == HR_CPU_POLICY_JDK11 || host == 0 ? limit : MIN(limit, host);
}

/* A reference counts 2³² units of the objects' alignment. The null page takes one unit of the
 * collector's coarsest alignment out of that. */
static uint64_t largest_compressed_heap(const hr_ergonomics_options *options,
                                        hr_hotspot_collector collector) {
    uint64_t reach = 4 * GIB * (options->object_alignment ?: 8);
    if (collector == HR_HOTSPOT_G1) {
        bool large_regions =
            options->cpu_policy == HR_CPU_POLICY_JDK21 ||
            (options->cpu_policy == HR_CPU_POLICY_JDK25 && options->g1_region_size != 0);
        return reach - (large_regions ? 512 * MIB : 32 * MIB);
    }
    return reach - (collector == HR_HOTSPOT_SHENANDOAH ? 32 * MIB : CARD_TABLE_ALIGNMENT);
}

static uint64_t share_of(uint64_t bytes, double percentage, uint32_t fraction,
                         uint32_t default_fraction) {
    double share = percentage > 0 ? percentage : 100.0 / (fraction ?: default_fraction);
    return (uint64_t)((double)bytes * share / 100);
}

/* Sets the unaligned heap sizes, and whether references stay compressed. */
static void size_heap(const hr_ergonomics_options *options, hr_ergonomics *out) {
    /* After JDK 11, a share of memory that the user chose outranks compressed references. */
    bool user_sized =
        options->cpu_policy != HR_CPU_POLICY_JDK11 &&
        (options->initial_ram_percentage > 0 || options->min_ram_percentage > 0 ||
         options->max_ram_percentage > 0 || options->initial_ram_fraction != 0 ||
         options->min_ram_fraction != 0 || options->max_ram_fraction != 0 || options->max_ram != 0);
    uint64_t ram =
        options->max_ram ?: (user_sized ? out->memory : MIN(out->memory, DEFAULT_MAX_RAM));
    uint64_t reach = largest_compressed_heap(options, out->collector);
    /* ZGC never compresses, but JDK 11 sizes the heap before it takes that into account. */
    bool zgc = out->collector == HR_HOTSPOT_ZGC;
    out->compressed_references = !options->uncompressed_references &&
                                 (!zgc || options->cpu_policy == HR_CPU_POLICY_JDK11) &&
                                 MAX(options->max_heap, options->initial_heap) <= reach;
    uint64_t heap = options->max_heap;
    if (heap == 0) {
        heap = share_of(ram, options->min_ram_percentage, options->min_ram_fraction, 2);
        if (heap >= SMALL_HEAP) {
            heap = MAX(share_of(ram, options->max_ram_percentage, options->max_ram_fraction, 4),
                       SMALL_HEAP);
        }
        if (out->compressed_references && heap > reach - LOWEST_HEAP_ADDRESS) {
            out->compressed_references = !user_sized || options->compressed_references;
            heap = out->compressed_references ? reach - LOWEST_HEAP_ADDRESS : heap;
        }
        heap = MAX(heap, options->initial_heap);
    }
    uint64_t initial =
        share_of(ram, options->initial_ram_percentage, options->initial_ram_fraction, 64);
    out->compressed_references &= !zgc;
    out->max_heap = heap;
    out->initial_heap = MIN(options->initial_heap ?: MAX(initial, SMALLEST_INITIAL_HEAP), heap);
}

/* G1 aims at 2048 regions of 1 to 32 MiB. JDK 11 divides the mean of the initial and maximum heap
 * and rounds down to a power of two; later ones divide the maximum and round up. */
static uint64_t g1_region_size(hr_cpu_policy policy, const hr_ergonomics *heap) {
    bool old = policy == HR_CPU_POLICY_JDK11;
    uint64_t target = (old ? (heap->initial_heap + heap->max_heap) / 2 : heap->max_heap) / 2048;
    uint64_t size = MIB;
    while (size < 32 * MIB && (old ? size * 2 <= target : size < target)) {
        size *= 2;
    }
    return size;
}

/* Shenandoah aims at as many, from 256 KiB, and rounds down. */
static uint64_t shenandoah_region_size(uint64_t max_heap) {
    uint64_t size = 256 * KIB;
    while (size < 32 * MIB && size * 2 <= max_heap / 2048) {
        size *= 2;
    }
    return size;
}

/* The young generation is a third of the heap, and one part of it is always empty. */
static uint64_t less_survivor(uint64_t heap, uint64_t parts, uint64_t alignment) {
    return heap - align_down(align_down(heap / 3, alignment) / parts, alignment);
}

/* Parallel's survivor space starts at an eighth of the young generation and may grow to a third. */
static uint64_t usable_heap(const hr_ergonomics *heap) {
    switch (heap->collector) {
    case HR_HOTSPOT_SERIAL:
        return less_survivor(heap->max_heap, 10, 64 * KIB);
    case HR_HOTSPOT_PARALLEL:
        return MAX(less_survivor(heap->initial_heap, 8, 512 * KIB),
                   less_survivor(heap->max_heap, 3, 512 * KIB));
    default:
        return heap->max_heap;
    }
}

static void count_collector_threads(const hr_ergonomics_options *options, hr_ergonomics *out) {
    uint64_t processors = out->processors;
    uint32_t parallel = (uint32_t)(processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8);
    if (out->collector == HR_HOTSPOT_G1 || out->collector == HR_HOTSPOT_PARALLEL) {
        out->parallel_gc_threads = options->parallel_gc_threads ?: parallel;
    }
    if (out->collector == HR_HOTSPOT_G1) {
        out->concurrent_gc_threads =
            options->concurrent_gc_threads ?: MAX((out->parallel_gc_threads + 2) / 4, 1);
    }
}

void hr_ergonomics_compute(const hr_container *container, const hr_ergonomics_options *options,
                           hr_ergonomics *out) {
    *out = (hr_ergonomics){.memory = visible_memory(container, options),
                           .collector = options->collector};
    count_processors(container, options, out);
    out->io_workers = options->io_workers ?: MAX(out->processors, 4);
    if (out->collector == HR_HOTSPOT_AUTOMATIC) {
        bool server_class = !options->never_server_class &&
                            (options->always_server_class ||
                             (out->processors >= 2 && out->memory >= SERVER_CLASS_MEMORY));
        out->collector = server_class ? HR_HOTSPOT_G1 : HR_HOTSPOT_SERIAL;
    }
    count_collector_threads(options, out);

    size_heap(options, out);
    uint64_t alignment = CARD_TABLE_ALIGNMENT;
    if (out->collector == HR_HOTSPOT_G1) {
        alignment =
            MAX(alignment, options->g1_region_size ?: g1_region_size(options->cpu_policy, out));
    } else if (out->collector == HR_HOTSPOT_SHENANDOAH) {
        alignment = shenandoah_region_size(out->max_heap);
    }
    out->max_heap = roundup(out->max_heap, alignment);
    out->initial_heap = roundup(out->initial_heap, alignment);
    out->usable_heap = usable_heap(out);
    out->direct_limit = options->direct_limit ?: out->usable_heap;
}
