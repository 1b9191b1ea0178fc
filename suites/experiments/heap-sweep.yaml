name: heap-sweep
description: |
  How small a heap does each collector need, and what does more memory buy?

  The heap is fixed at a multiple of the live size. The smallest that does not run out of memory is
  the collector's minimum: a semispace needs over 2x. From there time falls steeply and then levels
  out; choose a heap at the bend. The fastest run, less its pauses, is the best estimate of the work
  with no collector at all, so the time above it is a lower bound on a collector's overhead.
benchmarks: [objects/binary-trees, objects/mixed]
matrix:
  strategy: [generational, semispace, mark-compact, boehm]
  heap: [0.6x, 0.8x, 1x, 1.1x, 1.2x, 1.5x, 2x, 2.2x, 3x, 4x, 6x]
  cores: [1]
samples: 6
timeout: 120s
unavailable: skip
