name: peers
description: |
  How does this runtime compare with HotSpot, Netty, Boehm's collector and the mallocs, doing the same
  work under the same pinning?

  The tables give each of our strategies against the best peer. Every peer is set up to do its best:
  HotSpot is warmed up, with a fixed heap, huge pages, deeper inlining and, from JDK 24, compact
  headers; Netty runs on its own thread class with large caches, and like our pool with leak detection
  off. $JAVA_HOME chooses the JDK, and $HEAPRIG_NETTY the class path of another Netty.
benchmarks:
  [objects/ring, objects/binary-trees, objects/cache, objects/shared-graph, safepoint/stop,
   buffers/cycle, buffers/handoff, buffers/retain, "slice/*", runtime/start-up]
matrix:
  - benchmark: [objects/ring, objects/binary-trees]
    strategy:
      [generational, hotspot-serial, hotspot-parallel, hotspot-g1, hotspot-zgc, boehm,
       glibc, jemalloc, tcmalloc, mimalloc]
    layout: [default, compact]
    cores: [1, 2]
  - benchmark: [objects/cache, objects/shared-graph]
    strategy: [generational, hotspot-parallel, hotspot-g1, hotspot-zgc, boehm]
    cores: [1, 2]
  - benchmark: safepoint/stop
    strategy: [generational, hotspot-serial]
    poll: [thread-page, global-page, flag]
    cores: [2]
    threads: [1, 2]
  - benchmark: buffers/cycle
    strategy: [pooled, netty, glibc, jemalloc, tcmalloc, mimalloc]
    size: [256, 8Ki, 64Ki]
    cores: [1, 2]
  - benchmark: buffers/handoff
    strategy: [pooled, netty, glibc, jemalloc, tcmalloc, mimalloc]
    size: [256, 8Ki, 64Ki]
    cores: [2]
    threads: [1]
  - benchmark: buffers/cycle
    strategy:
      [direct-cleaner, direct-explicit, hotspot-direct-cleaner, hotspot-direct-explicit,
       hotspot-arena]
    size: [4Ki]
    cores: [1, 2]
  - benchmark: buffers/retain
    strategy: [pooled, netty]
    cores: [1, 2]
  - benchmark: [slice/scan, slice/random]
    strategy: [generational, hotspot-serial]
    cores: [1, 2]
  - benchmark: slice/bulk
    strategy: [generational, hotspot-serial]
    operation: [equals, compare, search, hash, utf8-count]
    size: [64, 64Ki]
    cores: [1]
  - benchmark: slice/bulk
    strategy: [generational, hotspot-serial]
    operation: [equals, compare, search, hash, utf8-count]
    size: [64Ki]
    cores: [2]
  - benchmark: runtime/start-up
    strategy: [generational, hotspot-serial]
    cores: [1, 2]
samples: 6
unavailable: skip
