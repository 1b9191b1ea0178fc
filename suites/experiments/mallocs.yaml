name: mallocs
description: |
  Which malloc, at how many threads, under which limits?

  The five patterns favour different mallocs, so read those like your program. Each thread does the
  same work, and time is for one operation of one thread: a level curve is perfect scaling, and
  every curve rises once the threads outnumber the cores. CPU time shows the cost beyond that point.

  mallocs/exchange frees only blocks of other threads. mallocs/thread-churn pays for starting a
  thread's caches and for taking them back. mallocs/false-sharing counts the blocks that stay on a
  cache line with another thread's. mallocs/realloc grows blocks, which a malloc may copy, extend or
  remap. mallocs/burst shows what is still resident calm_ms after a burst has been freed, with and
  without a few survivors to pin it. To wait out a longer timer, give --set calm_ms=15000.
benchmarks: ["mallocs/*"]
matrix:
  - benchmark: &steady
      [mallocs/exchange, mallocs/thread-churn, mallocs/false-sharing, mallocs/realloc]
    strategy: &mallocs [glibc, jemalloc, tcmalloc, mimalloc]
    threads: [1, 2, 4, 8]
  - benchmark: mallocs/burst
    strategy: *mallocs
    threads: [1, 4]
    survivors: [none, few]
  - benchmark: mallocs/burst
    strategy: *mallocs
    threads: [1]
    calm_ms: [5000]
  # A small pod, with more threads than its quota feeds.
  - benchmark: *steady
    strategy: *mallocs
    threads: [4]
    cpu_limit: [500m]
    memory_limit: [64Mi]
  # A pod with a quarter more memory than the burst.
  - benchmark: mallocs/burst
    strategy: *mallocs
    threads: [4]
    survivors: [few]
    memory_limit: [160Mi]
samples: 6
sample_time: 50ms
unavailable: skip
