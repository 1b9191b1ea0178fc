/* Strategies that run a benchmark's Java twin on HotSpot.
 *
 * The twin of "objects/binary-trees" is java/ObjectsBinaryTrees.java, a subclass of Twin. It gets
 * the C benchmark's parameters, granule, heap and direct limit. A twin that uses
 * Netty's own classes goes in java/netty/. */
#ifndef SUITES_HOTSPOT_H
#define SUITES_HOTSPOT_H

#include "descriptors/strategies.h"

#include <heaprig/bench_host.h>

#define HR_HOTSPOT_COLLECTORS "hotspot-serial hotspot-parallel hotspot-g1 hotspot-zgc"
#define HR_HOTSPOT_BUFFERS "hotspot-direct-cleaner hotspot-direct-explicit hotspot-arena netty"

extern const hr_bench_host hr_hotspot_host;

/* Adds strategies to a benchmark that is defined in C. */
#define HR_JAVA_TWIN(benchmark, strategy_list)                                                     \
    HR_BENCHMARK(.name = (benchmark), .host = &hr_hotspot_host, .strategies = (strategy_list))

/* Why `strategy` can't run here, and the cure; or NULL, as for one that needs no JVM. */
const char *hr_hotspot_unavailable(const char *strategy);

#endif
