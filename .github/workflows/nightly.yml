name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: To accept the history's open regressions, say why they are intended
        required: false

permissions:
  contents: read

concurrency:
  group: nightly
  cancel-in-progress: false

jobs:
  nightly:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Restore the store
        uses: actions/cache/restore@v6
        with:
          path: store
          key: heaprig-store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: heaprig-store-

      # A delegated scope lets heaprig make its cgroups without being root.
      - name: Gate, and add to the history
        env:
          ACCEPT: ${{ inputs.accept }}
        run: |
          sudo loginctl enable-linger "$USER"
          sudo systemctl start "user@$UID"
          XDG_RUNTIME_DIR="/run/user/$UID" results/nightly/nightly.sh --accept "$ACCEPT" store

      - name: Save the store
        if: ${{ !cancelled() && hashFiles('store/results.db') != '' }}
        uses: actions/cache/save@v6
        with:
          path: store
          key: heaprig-store-${{ github.run_id }}-${{ github.run_attempt }}

      # GitHub may evict a cache, so the artifact holds the store beside the report.
      - name: Publish the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: heaprig-nightly-${{ github.run_attempt }}
          path: store
