name: throttling
description: |
  What does a CPU limit do to a service whose average load is well under it?

  Requests arrive in bursts, and each is timed from when it was due. Once a burst needs more CPU than
  one period's quota, the kernel stops the whole cgroup until the next period, and request latency
  climbs in steps of the period. A collection that is running then is stretched too. Compare the
  longest pause with the longest that throttling did not stretch: the gap is the kernel's doing, and
  no tuning of the collector will close it. The timeline shows pauses and throttling on one clock.
benchmarks: [service/requests]
matrix:
  cpu_limit: [none, 1, 500m, 300m, 200m]
  cores: [1]
  rate: [500]
  burst: [265]  # every 530 ms, so that bursts meet the periods in every phase
  objects: [40000]
samples: 6
sample_time: 2s
