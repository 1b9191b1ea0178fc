#include "strategies.h"

#include <gnu/lib-names.h>
#include <string.h>

#define OURS HR_ROLE_OURS
#define PEER HR_ROLE_PEER
#define SERIAL "-XX:+UseSerialGC"

/* Strategies that can share a chart differ in colour and in marker, so that they can be told apart
 * in grey. The runtime describes its own collectors. */
// clang-format off
const hr_strategy hr_strategies[] = {
    {"glibc", "The C library's malloc", PEER, HR_VERMILION, HR_CROSS, LIBC_SO, .package = "libc6"},
    {"jemalloc", "The malloc of FreeBSD and Redis", PEER, HR_PINK, HR_PLUS, "libjemalloc.so.2",
     .package = "libjemalloc2"},
    {"tcmalloc", "The thread-caching malloc of gperftools", PEER, HR_ORANGE, HR_STAR,
     "libtcmalloc_minimal.so.4 libtcmalloc.so.4", .package = "libtcmalloc-minimal4"},
    {"mimalloc", "Microsoft's malloc", PEER, HR_BLACK, HR_OPEN_PENTAGON,
     "libmimalloc.so.3 libmimalloc.so.2 libmimalloc.so.1", .package = "libmimalloc2.0"},

    {"generational", NULL, OURS, HR_BLUE, .marker = HR_CIRCLE},
    {"semispace", NULL, OURS, HR_SKY, .marker = HR_SQUARE},
    {"mark-compact", NULL, OURS, HR_GREEN, .marker = HR_TRIANGLE},
    {"epsilon", NULL, OURS, HR_GREY, .marker = HR_DIAMOND},
    {"boehm", "The conservative collector of Boehm, Demers and Weiser", PEER, HR_WINE,
     .marker = HR_WEDGE},
    {"hotspot-serial", "HotSpot with its Serial collector", PEER, HR_OLIVE, HR_OPEN_CIRCLE,
     .jvm_option = SERIAL},
    {"hotspot-parallel", "HotSpot with its Parallel collector", PEER, HR_ROSE, HR_OPEN_SQUARE,
     .jvm_option = "-XX:+UseParallelGC"},
    {"hotspot-g1", "HotSpot with G1", PEER, HR_PURPLE, HR_OPEN_TRIANGLE,
     .jvm_option = "-XX:+UseG1GC"},
    {"hotspot-zgc", "HotSpot with ZGC", PEER, HR_INDIGO, HR_OPEN_DIAMOND,
     .jvm_option = "-XX:+UseZGC"},

    {"pooled", "Counted buffers from a pool with thread caches", OURS, HR_INDIGO,
     .marker = HR_PENTAGON},
    {"unpooled", "Counted buffers, each with native memory of its own", OURS, HR_GREY,
     .marker = HR_SQUARE, .buffers = HR_UNPOOLED},
    {"heap-array", "A byte array on the collected heap", OURS, HR_BLUE, .marker = HR_DIAMOND,
     .buffers = HR_HEAP_ARRAY},
    {"direct-cleaner", "Direct buffers that a Cleaner frees after a collection", OURS, HR_WINE,
     .marker = HR_TRIANGLE, .buffers = HR_DIRECT_COLLECTED},
    {"direct-paced", "Direct buffers with a Cleaner, whose growth brings collections on", OURS,
     HR_SKY, .marker = HR_WEDGE, .buffers = HR_DIRECT_COLLECTED, .paces_direct = true},
    {"direct-explicit", "Direct buffers that the program frees", OURS, HR_TEAL, .marker = HR_CIRCLE,
     .buffers = HR_DIRECT_EXPLICIT},
    /* These get Serial, which has the cheapest barriers. */
    {"hotspot-direct-cleaner", "HotSpot's direct ByteBuffers, left to their Cleaner", PEER, HR_ROSE,
     HR_OPEN_TRIANGLE, .jvm_option = SERIAL},
    {"hotspot-direct-explicit", "HotSpot's direct ByteBuffers, which the program frees", PEER,
     HR_FOREST, HR_OPEN_CIRCLE, .jvm_option = SERIAL},
    {"hotspot-arena", "Segments of a confined Arena, on HotSpot", PEER, HR_OLIVE, HR_OPEN_SQUARE,
     .jvm_option = SERIAL, .oldest_jdk = 22},
    {"netty", "Netty's pooled direct buffers, on HotSpot", PEER, HR_PURPLE, HR_OPEN_WEDGE,
     .jvm_option = SERIAL, .needs_netty = true},
    {0},
};
// clang-format on

hr_strategy hr_strategy_named(const char *name) {
    for (const hr_strategy *row = hr_strategies; row->name; row++) {
        if (strcmp(row->name, name) == 0) {
            return *row;
        }
    }
    return (hr_strategy){name, .libraries = strchr(name, '/') ? name : NULL};
}

const hr_strategy *hr_system_malloc(void) {
    return hr_strategies;
}
