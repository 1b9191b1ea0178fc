name: quick
description: |
  A first look, in under a minute: what do objects and buffers cost on one core and on two, and what
  do a CPU limit and a memory limit do to them?

  Shorter bars are better, and bars whose intervals overlap are a tie. Half a CPU should double the
  time of objects/ring. objects/binary-trees needs about 25 MiB for its live objects alone, so under
  the limit of 20 MiB it runs out of memory: that is a result, and is drawn as one.
benchmarks:
  [objects/ring, objects/binary-trees, buffers/cycle, slice/scan, safepoint/stop, service/requests]
matrix:
  - benchmark: objects/ring
    strategy: [generational, epsilon, glibc]
    cores: [1, 2]
  - benchmark: objects/binary-trees
    strategy: [generational]
    cores: [1, 2]
  - benchmark: buffers/cycle
    strategy: [pooled, direct-cleaner, direct-explicit, glibc]
    cores: [1, 2]
    size: [4Ki]
  - benchmark: [slice/scan, safepoint/stop, service/requests]
    cores: [1, 2]
  # A sample under a quota lasts ten periods, so a short period keeps this quick.
  - benchmark: objects/ring
    strategy: [generational, glibc]
    cores: [1]
    cpu_limit: [500m]
    cpu_period: [20ms]
  - benchmark: objects/binary-trees
    strategy: [generational]
    cores: [1]
    memory_limit: [20Mi]
samples: 6
sample_time: 30ms
unavailable: skip
