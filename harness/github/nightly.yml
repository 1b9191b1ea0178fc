# Each night, gates the default branch against the night before, adds it to a history, and names the
# commit behind a regression. Copy this to .github/workflows/, edit the lines under each EDIT, and
# run it once by hand with `start`. heaprig's docs/github.md explains the rest.
name: heaprig nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      start:
        description: Start a new history if there is none
        type: boolean
      backfill:
        description: Past commits to add to the history, as in HEAD~20..HEAD~1
      accept:
        description: To accept the history's open regressions, say why they are intended

# EDIT: what to measure, and how to build it.
env:
  EXPERIMENT: bench/heaprig.yaml
  BUILD_COMMAND: cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build -j 4
  BUILD_DIR: build

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}

jobs:
  night:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false

      # EDIT: the owner of a copy of heaprig, and the full id of a commit.
      - uses: OWNER/heaprig/harness/github@COMMIT

      # EDIT: what your build needs.
      - run: sudo apt-get install -qq -y libbenchmark-dev

      - uses: actions/cache/restore@v6
        with:
          path: heaprig-store
          key: heaprig-store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: heaprig-store-

      # It ends before the job's six hours do, so that the store is still saved.
      - name: Measure
        timeout-minutes: 330
        env:
          START: ${{ inputs.start }}
          BACKFILL: ${{ inputs.backfill }}
          ACCEPT: ${{ inputs.accept }}
        run: |
          "$HEAPRIG_SHARE/github/night.sh" heaprig-store "$EXPERIMENT" "$BUILD_COMMAND" "$BUILD_DIR"

      - uses: actions/cache/save@v6
        if: ${{ !cancelled() && hashFiles('heaprig-store/results.db') != '' }}
        with:
          path: heaprig-store
          key: heaprig-store-${{ github.run_id }}-${{ github.run_attempt }}

      # GitHub may evict a cache, so the artifact holds the store beside the report.
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: heaprig-nightly-${{ github.run_attempt }}
          path: heaprig-store
