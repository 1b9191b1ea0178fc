#include "hotspot.h"

#include "jdk.h"

#include <heaprig/bench_runtime.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef HR_NETTY_CLASS_PATH
#define HR_NETTY_CLASS_PATH NULL
#endif

enum { MOST_ARGUMENTS = 128, DEFAULT_HEAP_PER_THREAD = 72 << 20 };

typedef struct {
    char *arguments[MOST_ARGUMENTS + 1];
    size_t count;
} command;

static const hr_bench_axis axes[] = {
    HR_HEAP_AXIS,
    HR_DIRECT_LIMIT_AXIS(HR_HOTSPOT_BUFFERS),
    HR_LEAK_DETECTION_AXIS("netty"),
    {0},
};

static const char *netty_class_path(void) {
    const char *chosen = getenv("HEAPRIG_NETTY");
    return chosen && *chosen ? chosen : HR_NETTY_CLASS_PATH;
}

const char *hr_hotspot_unavailable(const char *strategy) {
    static const char *const netty_at_build = HR_NETTY_CLASS_PATH;
    static char too_old[64];
    hr_strategy needs = hr_strategy_named(strategy);
    const hr_jdk *jdk = hr_jdk_find();
    if (!needs.jvm_option || jdk->missing) {
        return needs.jvm_option ? jdk->missing : NULL;
    }
    if (jdk->version < needs.oldest_jdk) {
        snprintf(too_old, sizeof too_old, "it needs JDK %d or later; set $JAVA_HOME to one",
                 needs.oldest_jdk);
        return too_old;
    }
    if (needs.needs_netty && !netty_at_build) {
        return "heaprig was built without Netty; install libnetty-java and build it again";
    }
    return NULL;
}

__attribute__((format(printf, 2, 3))) static void add(command *java, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (java->count == MOST_ARGUMENTS ||
        vasprintf(&java->arguments[java->count++], format, values) < 0) {
        hr_bench_fail("the JVM's command line is too long");
    }
    va_end(values);
}

static void add_all(command *java, const char *const *options) {
    for (; *options; options++) {
        add(java, "%s", *options);
    }
}

static const char *const hotspot_tuning[] = {
    "-XX:+UseTransparentHugePages",
    "-XX:-UsePerfData",
    /* The C workloads inline their recursion by hand. */
    "-XX:MaxRecursiveInlineLevel=2",
    /* A hot loop gets worse code once it is inlined into the loop around it. */
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=dontinline,*::lap",
    NULL,
};

static const char *const netty_tuning[] = {
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    "-Dio.netty.tryReflectionSetAccessible=true",
    /* The pooled allocator. With the 16 MiB chunks of older versions it does not pool at all under
     * a direct limit below 96 MiB. */
    "-Dio.netty.allocator.maxOrder=9",
    /* Its thread caches would stop at 32 KiB, and at fewer buffers than a hand-off has under way.
     */
    "-Dio.netty.allocator.maxCachedBufferCapacity=262144",
    "-Dio.netty.allocator.smallCacheSize=512",
    "-Dio.netty.allocator.normalCacheSize=512",
    /* Buffers would start 16 bytes into a page, where some processors copy several times slower. */
    "-Dio.netty.allocator.directMemoryCacheAlignment=64",
    /* The adaptive allocator has no thread caches outside an event loop, or in a small heap. */
    "-Dio.netty.allocator.useCachedMagazinesForNonEventLoopThreads=true",
    "-Dio.netty.allocator.lowMemory=false",
    "-Dio.netty.allocator.disableThreadLocalMagazinesOnLowMemory=false",
    NULL,
};

/* Where a young generation that stays in the cache beats the default one. */
static const struct {
    const char *benchmark;
    const char *strategy;
    unsigned mebibytes_per_thread;
} young_sizes[] = {{"objects/ring", "hotspot-serial", 12}};

static void add_young_size(command *java, const hr_bench *bench) {
    for (size_t i = 0; i < sizeof young_sizes / sizeof *young_sizes; i++) {
        if (strcmp(young_sizes[i].benchmark, hr_bench_definition()->name) == 0 &&
            strcmp(young_sizes[i].strategy, bench->strategy) == 0) {
            add(java, "-Xmn%um", young_sizes[i].mebibytes_per_thread * bench->threads);
        }
    }
}

/* HotSpot at its best. java/WarmUp.java touches the heap. */
static void add_tuning(command *java, const hr_bench *bench, int version) {
    uint64_t heap_bytes = hr_bench_heap_bytes(bench);
    heap_bytes = heap_bytes ? heap_bytes : (uint64_t)DEFAULT_HEAP_PER_THREAD * bench->threads;
    add(java, "%s", hr_strategy_named(bench->strategy).jvm_option);
    add(java, "-Xms%" PRIu64 "k", heap_bytes / 1024);
    add(java, "-Xmx%" PRIu64 "k", heap_bytes / 1024);
    if (!hr_bench_has("heap")) {
        add_young_size(java, bench);
    }
    if (hr_bench_direct_limit(bench) > 0) {
        add(java, "-XX:MaxDirectMemorySize=%" PRIu64, hr_bench_direct_limit(bench));
    }
    add(java, "-XX:ActiveProcessorCount=%u", hr_bench_processors());
    add_all(java, hotspot_tuning);
    if (version >= 24) {
        add(java, "-XX:+UnlockExperimentalVMOptions");
        add(java, "-XX:+UseCompactObjectHeaders");
    }
    if (version >= 21 && version < 23) {
        add(java, "-XX:+ZGenerational");
    }
    if (version >= 23) {
        add(java, "--sun-misc-unsafe-memory-access=allow");
    }
}

static void add_class_path(command *java, const hr_bench *bench, const char *twins) {
    if (!hr_strategy_named(bench->strategy).needs_netty) {
        add(java, "--class-path=%s", twins);
        return;
    }
    add(java, "--class-path=%s:%s", twins, netty_class_path());
    add_all(java, netty_tuning);
    add(java, "-Dio.netty.leakDetection.level=%s", hr_bench_choice(bench, "leak_detection"));
}

/* Of two values for a name, the twin takes the first. */
static void add_definition(command *java, const hr_bench *bench) {
    const hr_benchmark *definition = hr_bench_definition();
    add(java, "threads=%u", bench->threads);
    add(java, "granule=%" PRIu64, definition->granule);
    add(java, "single_driver=%d", definition->single_driver);
    for (size_t i = 0; i < HR_BENCH_MOST_PARAMETERS && definition->parameters[i].name; i++) {
        const char *name = definition->parameters[i].name;
        if (hr_bench_has(name)) {
            add(java, "%s=%s", name, hr_bench_choice(bench, name));
        }
    }
}

static void launch_jvm(const hr_bench *bench, char *const *request) {
    static command java;
    const hr_jdk *jdk = hr_jdk_find();
    add(&java, "%s", jdk->java);
    add_tuning(&java, bench, jdk->version);
    add_class_path(&java, bench, jdk->twins);
    add(&java, "Sample");
    add_definition(&java, bench);
    for (char *const *argument = request; *argument; argument++) {
        add(&java, "%s", *argument);
    }
    execv(jdk->java, java.arguments);
    hr_bench_fail("cannot run %s: %m", jdk->java);
}

const hr_bench_host hr_hotspot_host = {
    .strategies = HR_HOTSPOT_COLLECTORS,
    .axes = axes,
    .rank = 3,
    .warm_up_ns = 1000000000,
    .unavailable = hr_hotspot_unavailable,
    .launch_jvm = launch_jvm,
};
