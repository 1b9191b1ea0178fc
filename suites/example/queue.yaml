name: queue
programs:
  # `heaprig gate` looks for this path in each build's folder, and `heaprig run` in --build's.
  - {name: mine, benchmark: my_suite}
matrix:
  cores: [1]
  size: [256, 4Ki]
