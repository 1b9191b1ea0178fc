benchmarks: ["objects/*"]
programs: [{name: a, command: [a]}]
matrix:
  - {benchmark: a, cpu_request: [1, 2], neighbour: cpu, placement: spread}
  - {benchmark: [a], cpu_limit: 1, cpu_period: 20ms}
sample_time: 20ms
seed: 7
