name: safepoints
description: |
  What does each kind of poll cost while nothing stops the threads, and how fast does it stop them?

  safepoint/poll is the tightest of loops with and without its poll: the difference is the idle cost.
  safepoint/stop gives the time to safepoint. It grows gently with the threads while each has a core,
  and then jumps, since a thread must be scheduled before it can poll. In safepoint/straggler one
  thread runs `steps` steps with no poll, and every other thread's pause grows with that loop.
benchmarks: ["safepoint/*"]
matrix:
  - benchmark: safepoint/poll
    poll: [thread-page, global-page, flag]
    loop: [polled, unpolled]
    cores: [1]
  - benchmark: safepoint/stop
    poll: [thread-page, global-page, flag]
    threads: [1, 2, 4, 8]
  - benchmark: safepoint/straggler
    steps: [1000, 100000, 1000000, 10000000]
    threads: [2]
samples: 10
