/* heaprig's own metrics, in the order of reports. metrics.h and metrics.c each define METRIC. */
// clang-format off
METRIC(time, COST, NS, LOWER, "Time for one operation",
       "The measured span, over the operations of one thread",
       .per_operation = true, .threshold = 0.03)
METRIC(cpu_time, COST, NS, LOWER, "CPU time for one operation",
       "CPU time of the process and its children, over the operations of all threads",
       .per_operation = true, .threshold = 0.02)
METRIC(throughput, COST, "ops/s", HIGHER, "Throughput",
       "Operations of all threads in a second", .threshold = 0.03)
METRIC(allocations, COST, COUNT, LOWER, "Allocations in one operation",
       "The calls of malloc, operator new and their kin that gave a block",
       .per_operation = true, .threshold = 0.001, .resolution = 0.1)
METRIC(allocated, COST, BYTES, LOWER, "Allocated by one operation",
       "The bytes asked of a malloc, or taken from a collector with headers and padding",
       .per_operation = true, .threshold = 0.03, .resolution = 1)
METRIC(allocator_share, COST, FRACTION, LOWER, "Share of CPU time in the allocator",
       "The time in calls that allocate or free, over `cpu_time`", .resolution = 0.01)
METRIC(page_faults, COST, COUNT, LOWER, "Page faults in one operation",
       "The times that the kernel had to map a page", .per_operation = true)
METRIC(instructions, COST, COUNT, LOWER, "Instructions in one operation",
       "The instructions that all threads executed outside the kernel, as Valgrind counts them",
       .per_operation = true, .threshold = 0.008, .resolution = 0.5)
METRIC(cache_misses, COST, COUNT, LOWER, "Cache misses in one operation",
       "Reads and writes that missed a simulated data cache of 32 KiB", .per_operation = true)
METRIC(branch_misses, COST, COUNT, LOWER, "Mispredicted branches in one operation",
       "Branches that a simple simulated predictor got wrong", .per_operation = true)
METRIC(system_calls, COST, COUNT, LOWER, "System calls in one operation",
       "The calls into the kernel that all threads made", .per_operation = true)

METRIC(pause_p50, PAUSE, NS, LOWER, "Median pause",
       "The median of the times that the runtime kept a thread from its work",
       .threshold = 0.15, .resolution = 5 * US, .events = "pause", .quantile = 0.5)
METRIC(pause_p99, PAUSE, NS, LOWER, "99th percentile pause",
       "The length that 99% of the pauses stayed within",
       .threshold = 0.25, .resolution = 20 * US, .events = "pause", .quantile = 0.99)
METRIC(pause_max, PAUSE, NS, LOWER, "Longest pause",
       "The longest pause of any thread in any sample",
       .threshold = 0.5, .resolution = 200 * US, .events = "pause", .quantile = 1)
METRIC(pause_unthrottled_max, PAUSE, NS, LOWER, "Longest pause that throttling did not stretch",
       "The longest of the pauses in which the CPU quota did not run out",
       .resolution = 500 * US, .events = "pause_unthrottled", .quantile = 1)
METRIC(malloc_p50, PAUSE, NS, LOWER, "Median call of the allocator",
       "The median time of the calls that allocate or free",
       .resolution = 10, .events = "malloc", .quantile = 0.5)
METRIC(malloc_p99, PAUSE, NS, LOWER, "99th percentile call of the allocator",
       "The time that 99% of the calls that allocate or free stayed within",
       .resolution = 10, .events = "malloc", .quantile = 0.99)
METRIC(malloc_max, PAUSE, NS, LOWER, "Longest call of the allocator",
       "The longest call that allocated or freed",
       .resolution = 200 * US, .events = "malloc", .quantile = 1)
METRIC(ttsp_p50, PAUSE, NS, LOWER, "Median time to safepoint",
       "The median time from a stop's request until the last running thread has stopped",
       .threshold = 0.25, .resolution = 2 * US, .events = "ttsp", .quantile = 0.5)
METRIC(ttsp_p99, PAUSE, NS, LOWER, "99th percentile time to safepoint",
       "The time within which 99% of the stops had every thread stopped",
       .threshold = 0.5, .resolution = 50 * US, .events = "ttsp", .quantile = 0.99)
METRIC(request_p50, PAUSE, NS, LOWER, "Median request latency",
       "The median time from when a request was due until it was done",
       .threshold = 0.15, .resolution = 10 * US, .events = "request", .quantile = 0.5)
METRIC(request_p99, PAUSE, NS, LOWER, "99th percentile request latency",
       "The time, from when they were due, within which 99% of the requests were done",
       .threshold = 0.5, .resolution = 100 * US, .events = "request", .quantile = 0.99)
METRIC(paused_share, PAUSE, FRACTION, LOWER, "Share of time paused",
       "Paused time, over the span of all threads", .resolution = 0.001)
METRIC(mmu_1ms, PAUSE, FRACTION, HIGHER, "Minimum mutator utilisation at 1 ms",
       "The least share of any millisecond that any thread had for its work", .resolution = 0.01)
METRIC(mmu_10ms, PAUSE, FRACTION, HIGHER, "Minimum mutator utilisation at 10 ms",
       "The least share of any 10 ms that any thread had for its work", .resolution = 0.01)
METRIC(throttled, PAUSE, NS, LOWER, "Time throttled in one operation",
       "The part of `time` for which a CPU quota held the program back, summed over its CPUs",
       .per_operation = true)
METRIC(pauses_throttled, PAUSE, COUNT, LOWER, "Pauses that throttling stretched",
       "How many of a sample's pauses the CPU quota ran out in")
METRIC(cpu_pressure, PAUSE, NS, LOWER, "Time waiting for a CPU in one operation",
       "The part of `time` for which some thread was ready to run and had no CPU",
       .per_operation = true)
METRIC(memory_pressure, PAUSE, NS, LOWER, "Time waiting for memory in one operation",
       "The part of `time` for which some thread waited for the kernel to free memory",
       .per_operation = true)
METRIC(others_share, PAUSE, FRACTION, LOWER, "Share of its CPUs that other processes took",
       "A lower bound on the share of the sample's CPUs that went to anything else",
       .resolution = 0.01)

METRIC(peak_rss, FOOTPRINT, BYTES, LOWER, "Peak resident memory",
       "The most memory that the program had in RAM, set-up and warm-up included",
       .threshold = 0.05, .resolution = 512 * KIB)
METRIC(heap_peak, FOOTPRINT, BYTES, LOWER, "Peak of allocated bytes",
       "The most bytes that were asked of a malloc and not yet freed, less a benchmark's set-up",
       .threshold = 0.05, .resolution = 64 * KIB)
METRIC(heap_live, FOOTPRINT, BYTES, LOWER, "Live heap",
       "What a full collection finds alive after the span", .threshold = 0.1, .resolution = 64 * KIB)
METRIC(heap_committed, FOOTPRINT, BYTES, LOWER, "Committed heap",
       "The most heap that was in use and not returned to the system",
       .threshold = 0.1, .resolution = 256 * KIB)
METRIC(direct_peak, FOOTPRINT, BYTES, LOWER, "Peak direct memory",
       "The most memory in direct buffers", .threshold = 0.1, .resolution = 64 * KIB)
METRIC(pool_peak, FOOTPRINT, BYTES, LOWER, "Peak pool memory",
       "The most memory in the pool's pages", .threshold = 0.1, .resolution = 64 * KIB)
METRIC(thread_count, FOOTPRINT, COUNT, LOWER, "Threads",
       "The process's threads at the end of the span", .threshold = 0.05, .resolution = 0.5)
/* It has no threshold, since page cache belongs to whichever process read a file first. */
METRIC(cgroup_peak, FOOTPRINT, BYTES, LOWER, "Peak memory of the cgroup",
       "The cgroup's peak, which counts page cache and kernel memory too", .resolution = 1024 * KIB)
// clang-format on
