name: cpu-request
description: |
  Why can lowering a pod's CPU request from 2 to 1 make it start nine times the threads?

  JDK 11 (to 11.0.16) takes its processor count from the CPU shares, but reads exactly 1024 shares,
  which is a request of 1, as "not set", and then counts all the host's CPUs. Reactor Netty starts
  max(processors, 4) I/O workers, and each has its own buffers. Follow the request through
  `processors` and `io_workers` to the peak resident memory. JDK 21 ignores requests, so it always
  counts the host's CPUs. Setting active_processors is the cure under both.

  The cgroups and the threads are real. Only the host's 36 CPUs are told to the runtime, so that a
  small machine shows the incident at full size.
benchmarks: [service/workers]
matrix:
  cpu_request: [2, 1, 1001m, 999m]
  cpu_policy: [jdk11, jdk21]
  active_processors: [0, 1]
  host_cpus: [36]
samples: 6
sample_time: 30ms
