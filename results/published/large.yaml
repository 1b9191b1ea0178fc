name: large
description: A cache with 2 GiB of live data. One sample, since each spans two cycles of the old space.
benchmarks: [objects/cache]
matrix: {strategy: [generational, hotspot-g1], entries: 15400000, cores: 1}
samples: 1
timeout: 10m
