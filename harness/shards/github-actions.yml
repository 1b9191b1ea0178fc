# Measures an experiment on several runners at once, then merges the shards and draws the report.
# Copy it to .github/workflows/. For more runners, lengthen the list of shards: up to 256.
name: Sharded benchmarks

on:
  workflow_dispatch:
    inputs:
      experiment:
        description: A shipped experiment's name, or a YAML file in the repository
        default: strategies

permissions:
  contents: read

jobs:
  measure:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - run: ./dev build
      - name: Measure
        # Ends before the job's six hours do, so that the samples so far are still uploaded.
        timeout-minutes: 340
        env:
          EXPERIMENT: ${{ inputs.experiment }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # With sudo, systemd delegates a cgroup for the limits.
        run: sudo build/bin/heaprig run "$EXPERIMENT" --shard "$SHARD" --no-report --out shard
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard/results.db*
          overwrite: true

  merge:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: ./dev build
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - name: Merge, naming any shard that is missing
        run: build/bin/heaprig merge shards/* --out merged
      - name: Draw the report
        if: ${{ !cancelled() }}
        run: build/bin/heaprig report merged
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: heaprig-results
          path: merged
          overwrite: true
