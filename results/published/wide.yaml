name: wide
description: |
  Does the runtime hold up away from the settings that it was tuned on: with four threads to a core,
  in every layout and poll, at other sizes, and on the harder buffer workloads?
benchmarks: [objects/ring, objects/binary-trees, slice/bulk, buffers/mixed, buffers/retain, buffers/socket]
matrix:
  - benchmark: "objects/*"
    strategy: [generational, hotspot-parallel]
    layout: compact
    cores: 2
    threads: 8
  - benchmark: "objects/*"
    cores: 1
    layout: [default, nocoops, nocoops-noccp, align16, compact]
  - {benchmark: "objects/*", cores: 1, poll: [global-page, flag]}
  - benchmark: slice/bulk
    strategy: [generational, hotspot-serial]
    operation: [equals, compare, search, hash, utf8-count]
    size: [16, 100, 4Ki, 1Mi]
    cores: 1
  - {benchmark: [buffers/mixed, buffers/socket], strategy: [pooled, netty, tcmalloc, mimalloc], cores: 1}
  - {benchmark: buffers/retain, strategy: [pooled, netty], sharing: lent, cores: 1}
samples: 6
