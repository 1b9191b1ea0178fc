name: arena
description: How does the arena compare with heaprig's strategies and the mallocs?
programs:
  # `heaprig gate` looks for this path in each build's folder, and `heaprig run` in --build's.
  - {name: arena, benchmark: arena}
matrix:
  - benchmark: [objects/ring, objects/cache]
    strategy: [arena, generational, glibc, tcmalloc]
    cores: [1]
  - benchmark: [buffers/cycle, buffers/mixed, buffers/fragmentation]
    strategy: [arena, pooled, glibc, tcmalloc]
    cores: [1]
unavailable: skip
