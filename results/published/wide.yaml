name: wide
description: |
  Does the runtime hold up away from the settings that it was tuned on: with four threads to a core,
  and in every layout and poll?
benchmarks: [objects/ring, objects/binary-trees]
matrix:
  - {strategy: [generational, hotspot-parallel], cores: 2, threads: 8}
  - benchmark: objects/ring
    cores: 1
    layout: [default, nocoops, nocoops-noccp, align16, compact]
  - {benchmark: objects/ring, cores: 1, poll: [global-page, flag]}
  - {benchmark: objects/binary-trees, cores: 1, layout: [nocoops, nocoops-noccp, align16]}
  - {benchmark: objects/binary-trees, cores: 1, poll: [global-page, flag]}
samples: 6
