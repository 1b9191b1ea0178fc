name: access
description: |
  What does it cost to reach a value, and what do an object's header and padding cost?

  access/alignment: a misaligned long costs little or no more than an aligned one, until it is split
  between two cache lines. access/checks: the distance from unsafe to span is the bounds check; slice
  also follows its base, and buffer also checks that it has not been released.

  access/sharing: with adjacent fields, threads that share no data still fight over one cache line, so
  time rises with the cores. With @Contended it should stay level.

  access/footprint: read the bytes allocated by one operation, and the live heap, by layout.
benchmarks: ["access/*"]
matrix:
  - {benchmark: access/alignment, cores: 1, alignment: [aligned, misaligned, line-split]}
  - {benchmark: access/checks, cores: 1, accessor: [unsafe, span, slice, buffer]}
  - {benchmark: access/sharing, cores: [1, all], fields: [adjacent, contended]}
  - benchmark: access/footprint
    cores: 1
    layout: [default, nocoops, nocoops-noccp, align16, compact]
