name: cleaner-lag
description: |
  What happens when direct buffers are left to the collector, and the heap is too calm to need one?
  And if a pooled buffer's release is forgotten instead, what does it cost to find out?

  On the timeline of direct-cleaner, dead buffers pile up to the direct limit. One request then waits
  for a full collection, which shows in pause_max and request_p99. With explicit_gc disabled, as under
  -XX:+DisableExplicitGC, it sleeps for 511 ms and fails; in a container smaller than the direct limit
  the kernel kills it first. The other strategies stay flat.

  For buffers/leak, read time beside leaks_caught: simple and advanced watch one buffer in 128, and
  paranoid all of them.
benchmarks: [buffers/cleaner-lag, buffers/leak]
matrix:
  - benchmark: buffers/cleaner-lag
    strategy: [direct-cleaner, direct-paced, direct-explicit, pooled]
    explicit_gc: [enabled, disabled]
    cores: [1]
  - benchmark: buffers/cleaner-lag
    strategy: [direct-cleaner, direct-paced]
    direct_limit: [256Mi]
    memory_limit: [128Mi]
    cores: [1]
  - benchmark: buffers/leak
    leak_detection: [disabled, simple, advanced, paranoid]
    cores: [1]
samples: 6
unavailable: skip
