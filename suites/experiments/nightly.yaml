name: nightly
description: |
  Did the last commits make the runtime's allocation cost, pause latency or footprint worse?

  This is for `heaprig gate`: it covers each part of the runtime, with one thread and with two, and
  takes under 30 minutes even if no cell can be decided early. Two threads get two cores, or the two
  hardware threads of the only one. In the forest plot a cell has regressed if its whole interval
  lies on the bad side and its estimate is past the threshold.
benchmarks:
  ["objects/*", buffers/cycle, buffers/handoff, buffers/retain, buffers/mixed, "slice/*",
   safepoint/stop, service/requests, runtime/start-up]
matrix:
  - benchmark: [objects/ring, objects/binary-trees, service/requests]
    cores: [1]
  - benchmark: [objects/ring, objects/binary-trees, objects/shared-graph, service/requests]
    max_cpus: [2]
    threads: [2]
  - benchmark: [objects/ring, objects/mixed]
    strategy: [semispace, mark-compact]
    cores: [1]
  - benchmark: [objects/cache, objects/mixed, objects/large-arrays]
    cores: [1]
  - benchmark: objects/ring
    max_cpus: [2]
    threads: [2]
    cpu_limit: [500m]
    cpu_period: [20ms]
  - benchmark: buffers/cycle
    strategy: [pooled, direct-cleaner, direct-paced, direct-explicit]
    cores: [1]
  - benchmark: buffers/cycle
    strategy: [pooled, direct-cleaner, direct-paced, direct-explicit]
    max_cpus: [2]
    threads: [2]
  - benchmark: [buffers/handoff, safepoint/stop]
    max_cpus: [2]
    threads: [1]
  - benchmark: [buffers/retain, buffers/mixed, slice/scan, slice/random, runtime/start-up]
    cores: [1]
  - benchmark: slice/bulk
    operation: [equals, compare, search, hash, utf8-count]
    cores: [1]
sample_time: 20ms
unavailable: skip
