name: strategies
description: |
  Which way to get objects and buffers is best on these cores, at these sizes, under these limits?

  The findings name the best strategy for each setting. Read the time for one operation beside the
  pauses and the footprint: a strategy that wins one often loses another, and the chart of cost
  against footprint shows those that nothing beats on both. Collected arrays and direct buffers are
  zeroed; pooled buffers and the mallocs' blocks are not. Narrow the run with --filter and --set.
benchmarks:
  ["objects/*", buffers/cycle, buffers/handoff, buffers/retain, buffers/mixed,
   buffers/fragmentation, buffers/socket, service/requests]
matrix:
  - benchmark: "objects/*"
    strategy: &objects
      [generational, semispace, mark-compact, boehm, glibc, jemalloc, tcmalloc, mimalloc]
    cores: [1, all]
  - benchmark: objects/ring
    strategy: [epsilon]
    cores: [1, all]
  - benchmark: [buffers/cycle, buffers/socket]
    strategy: &buffers
      [pooled, unpooled, heap-array, direct-cleaner, direct-paced, direct-explicit,
       glibc, jemalloc, tcmalloc, mimalloc]
    cores: [1, all]
    size: [256, 8Ki, 64Ki]
  # Each thread of buffers/handoff brings a receiver.
  - benchmark: buffers/handoff
    strategy: *buffers
    cores: [all]
    threads: [1]
    size: [256, 8Ki, 64Ki]
  - benchmark: [buffers/retain, buffers/mixed, buffers/fragmentation, service/requests]
    strategy: *buffers
    cores: [all]
  # A small pod.
  - benchmark: [objects/ring, objects/mixed]
    strategy: *objects
    cores: [all]
    cpu_limit: [500m]
    memory_limit: [256Mi]
  - benchmark: buffers/cycle
    strategy: *buffers
    cores: [all]
    size: [8Ki]
    cpu_limit: [500m]
    memory_limit: [256Mi]
samples: 6
sample_time: 50ms
unavailable: skip
