/* Benchmarks on our runtime. With HR_ON_RUNTIME in its definition, a benchmark gets a running
 * runtime, an attached `bench->thread`, the axes heap, layout and poll, and the pause and heap
 * metrics. Its strategies are the collectors. If it lists strategies of its own, such as ways to
 * get a buffer, those run on the default one. A parameter `explicit_gc` with the choice `disabled`
 * acts as -XX:+DisableExplicitGC.
 *
 * Built with heaprig_add_variants(), its code carries no test of reference width, barrier or poll.
 * Keep everything in such a file static. */
#ifndef HEAPRIG_BENCH_RUNTIME_H
#define HEAPRIG_BENCH_RUNTIME_H

#include <heaprig/bench_host.h>
#include <heaprig/collectors.h>
#include <heaprig/layout.h>
#include <heaprig/status.h>

#define HR_COLLECTOR_WORD(constant, code, name, description) name " "
#define HR_COLLECTOR_STRATEGIES HR_COLLECTORS(HR_COLLECTOR_WORD)
#define HR_BUFFER_STRATEGIES                                                                       \
    "pooled unpooled heap-array direct-cleaner direct-paced direct-explicit"

extern const hr_bench_host hr_runtime_host;

#ifdef HR_VARIANT
#define HR_ON_RUNTIME .host = (&hr_runtime_host), .variant = (HR_VARIANT + 1)
#else
#define HR_ON_RUNTIME .host = (&hr_runtime_host)
#endif

/* Ends the sample with hr_last_error(): as `oom` for any kind of exhaustion, else as `failed`. */
__attribute__((cold, noreturn)) void hr_bench_fail_with(hr_status status);

HR_INLINE void hr_bench_check(hr_status status) {
    if (HR_UNLIKELY(status != HR_OK)) {
        hr_bench_fail_with(status);
    }
}

/* Axes that other hosts share with this one. */
#define HR_HEAP_AXIS                                                                               \
    {                                                                                              \
        .name = "heap",                                                                            \
        .description = "A fixed heap for all threads: bytes, or a multiple of the live size",      \
        .type = HR_BENCH_HEAP, .minimum = 1                                                        \
    }
#define HR_LAYOUT_AXIS                                                                             \
    {                                                                                              \
        .name = "layout", .description = "Object headers, references and alignment",               \
        .type = HR_BENCH_CHOICE, .default_value = "default",                                       \
        .choices = "default nocoops nocoops-noccp align16 compact"                                 \
    }
#define HR_DIRECT_LIMIT_AXIS(strategy_list)                                                        \
    {                                                                                              \
        .name = "direct_limit", .description = "The most direct memory", .type = HR_BENCH_BYTES,   \
        .minimum = 1, .strategies = (strategy_list)                                                \
    }
#define HR_LEAK_DETECTION_AXIS(strategy_list)                                                      \
    {                                                                                              \
        .name = "leak_detection",                                                                  \
        .description = "How closely buffers are watched for a forgotten release",                  \
        .type = HR_BENCH_CHOICE, .default_value = "disabled",                                      \
        .choices = "disabled simple advanced paranoid", .strategies = (strategy_list)              \
    }

/* Sizes in the cell's layout, or the default one, for `live_bytes`. They need no runtime. */
uint64_t hr_bench_object_bytes(const hr_bench *bench, const char *spec);
uint64_t hr_bench_array_bytes(const hr_bench *bench, hr_kind element, uint32_t length);

#endif
