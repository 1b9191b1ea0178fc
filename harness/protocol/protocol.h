/* The contract between the harness and a suite process.
 *
 * The harness puts a path (a file, or /dev/fd/N) in $HEAPRIG_REPLY and starts the suite. The suite
 * writes one JSON object there and exits 0, whatever the object's "status". Standard output and
 * error belong to the benchmark's own code. Without $HEAPRIG_REPLY a suite is an ordinary Google
 * Benchmark executable. Times are ns, sizes bytes, and a member that was not measured is absent.
 *
 * DESCRIBE:  suite --benchmark_list_tests=true
 *
 * A plain Google Benchmark executable answers this by printing its names and leaves the reply
 * empty, so one harmless run tells the two apart. A suite replies:
 *
 *   {"protocol": 1, "benchmarks": [{
 *      "name": "buffers/cycle", "description": "...", "operation": "one get, write and release",
 *      "minimum_ns": 300000000,                          the shortest sample, if it has one
 *      "strategies": [                                   the first is the default
 *        {"name": "pooled"},
 *        {"name": "tcmalloc", "malloc": true},           the harness preloads it (not glibc)
 *        {"name": "netty", "jvm": true,                  see JAVA
 *         "warm_up_ns": 1000000000},                     a sample's usual time before it measures
 *        {"name": "arena", "guest": true},               its cells name it, even as the default
 *        {"name": "boehm", "unavailable": "why, and the cure"}],
 *      "axes": [
 *        {"name": "size", "description": "...", "type": "bytes", "default": "256",
 *         "minimum": 1, "maximum": 1073741824},
 *        {"name": "threads", "description": "...", "type": "count", "minimum": 1, "maximum": 1024},
 *        {"name": "poll", "description": "...", "type": "choice", "default": "thread-page",
 *         "choices": ["thread-page", "global-page", "flag"], "strategies": ["pooled"]}],
 *      "metrics": [{"name": "hits", "description": "...", "unit": "ratio", "better": "higher"}]}]}
 *
 * "axes" lists what the suite itself applies: the benchmark's own parameters and the runtime's
 * settings. What the harness enforces (cores, placement, cgroup settings, neighbour) applies to
 * every benchmark and is not listed. An axis without "strategies" applies to all of them; one
 * without "default" is worked out in the sample. The types are "count", "bytes", "choice" and
 * "heap" (bytes, or a multiple of the live size such as 1.5x). "metrics" lists only the benchmark's
 * own. A benchmark that has the strategy "glibc" also takes a malloc library's path as a strategy.
 *
 * CALIBRATE:  suite --heaprig=calibrate benchmark=NAME strategy=NAME [AXIS=VALUE...]
 *                   target_ns=N [least_ns=N]
 *
 * Once for each cell, pinned and limited like its samples. A VALUE is a plain integer, a choice or
 * a multiple. `target_ns` is how long a sample should measure; the suite lengthens that to span
 * enough collections, which in a heap of gigabytes is slow, and whole units of work.
 * `least_ns` (ten periods, under a quota) is a hard floor: a cell that cannot run so long, such as
 * epsilon in a small heap, is "skipped". A "guest" strategy's blocks are audited here, so each side
 * of a gate is calibrated for it.
 *
 *   {"status": "ok", "operations": 8000000}
 *
 * "operations" is for each thread.
 *
 * SAMPLE:  suite --heaprig=sample benchmark=NAME strategy=NAME [AXIS=VALUE...] operations=N
 *                [timeline=1] [cpu_stat=PATH]
 *
 * `timeline=1` asks for "timeline"; one sample of a cell is enough for a report. `cpu_stat` is the
 * cpu.stat file of the sample's cgroup (v1 or v2); give it whenever a quota is in force.
 *
 *   {"status": "ok", "operations": 8000000, "threads": 2,
 *    "start_ns": 1, "end_ns": 2,                         the measured span, on CLOCK_MONOTONIC
 *    "metrics": {"time": 1.1, "cpu_time": 1.2, "throughput": 1.8e9, "allocated": 32, ...},
 *    "distributions": {"pause": {"maximum": 90210, "buckets": [[80100, 7], [90100, 1]]}},
 *    "effective": {"allocator": "/usr/lib/x86_64-linux-gnu/libc.so.6", "affinity": "0,1",
 *                  "processors": "2", "heap": "150994944"},
 *    "timeline": {"columns": ["time_ns", "rss", "heap", "heap_committed", "direct", "pool",
 *                             "throttled_ns"],
 *                 "rows": [[0, 4096000, 0, 0, 0, 0, 0]],
 *                 "pauses": [{"thread": 0, "kind": "young", "start_ns": 5, "duration_ns": 90210,
 *                             "throttled": false}]}}
 *
 * "metrics" are scalars of the measured span, under their final names: time, cpu_time, throughput
 * (operations a second, all threads), allocated (bytes an operation), peak_rss, heap_live,
 * heap_committed, direct_peak, pool_peak, thread_count, paused_share, mmu_1ms and mmu_10ms (0 to
 * 1), and the benchmark's own. With `cpu_stat` there are also throttled (ns of the span, as the
 * kernel counts it: prefer it to a reading that covers set-up) and pauses_throttled (a count).
 *
 * "distributions" are "pause", "ttsp", "request" and, with `cpu_stat`, "pause_unthrottled": the
 * pauses that throttling did not stretch. A bucket is [value, count], ascending and within 0.4% of
 * its events; "maximum" is exact. Buckets of equal value add up across samples.
 *
 * "effective" is what took effect, all as text. "allocator" is the file that served malloc, for the
 * harness to hold against what it preloaded. "affinity" lists the CPUs, read back.
 *
 * The timeline's times count from "start_ns". It has only the columns that were measured, at most
 * HR_TIMELINE_ROWS rows, and the longest HR_TIMELINE_PAUSES pauses in order of time.
 *
 * Either request can instead give {"status": "oom" | "failed" | "skipped", "message": "..."}. An
 * "oom" sample may still have a "timeline". No reply means that the process crashed or was killed.
 *
 * JAVA
 *
 * For a "jvm" strategy the harness makes the same requests, and the suite replaces itself with a
 * JVM that writes the same replies, less pauses. The harness makes the JVM keep a log through
 * $_JAVA_OPTIONS, and takes the pauses between "start_ns" and "end_ns" from it: the log's
 * `timenanos` decoration is CLOCK_MONOTONIC too. To calibrate, the suite stays, and has the JVM run
 * its trials over a socket (bench/calibrate.c). */
#ifndef HR_PROTOCOL_PROTOCOL_H
#define HR_PROTOCOL_PROTOCOL_H

#define HR_PROTOCOL_VERSION 1
#define HR_REPLY_VARIABLE "HEAPRIG_REPLY"

#define HR_DESCRIBE_FLAG "--benchmark_list_tests=true"
#define HR_CALIBRATE_FLAG "--heaprig=calibrate"
#define HR_SAMPLE_FLAG "--heaprig=sample"

/* A shorter sample would gain too much from the full quota of its first period. */
enum { HR_PERIODS_TO_SPAN = 10 };

enum { HR_TIMELINE_ROWS = 512, HR_TIMELINE_PAUSES = 2000 };

#endif
