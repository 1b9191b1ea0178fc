# Gates each pull request against its merge base. Copy this to .github/workflows/, and edit the
# lines under each EDIT. heaprig's docs/github.md explains the rest.
name: heaprig

# Never pull_request_target: that would give a fork's code a token that can write.
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

# EDIT: what to measure, and how to build it.
env:
  EXPERIMENT: bench/heaprig.yaml
  BUILD_COMMAND: cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build -j 4
  BUILD_DIR: build
  MAX_TIME: 30m

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # Give this job no `if`: GitHub counts a required check that was skipped as passed.
  gate:
    name: heaprig gate
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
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

      - name: Gate
        env:
          ACCEPT_SLOWDOWN: ${{ contains(github.event.pull_request.labels.*.name, 'slowdown-accepted') }}
          ACCEPT_UNDECIDED: ${{ contains(github.event.pull_request.labels.*.name, 'undecided-accepted') }}
        run: |
          "$HEAPRIG_SHARE/github/pull-request.sh" "$RUNNER_TEMP/heaprig" "$EXPERIMENT" \
            --build-command "$BUILD_COMMAND" --build-dir "$BUILD_DIR" --max-time "$MAX_TIME"

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: heaprig-gate
          path: ${{ runner.temp }}/heaprig
          overwrite: true

  # Only this job may write, and it runs none of the pull request's programs.
  comment:
    needs: gate
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v8
        continue-on-error: true
        with:
          name: heaprig-gate
          path: gate

      - name: Comment
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
        run: |
          mark="<!-- heaprig: $GITHUB_WORKFLOW -->"
          run=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID
          {
            printf '%s\nFor %s. [The run](%s) has the log and the report.\n\n' "$mark" "$COMMIT" "$run"
            cat gate/comment.md || echo "**Failed:** the job ended before it had a verdict."
          } >body.md
          issues=repos/$GITHUB_REPOSITORY/issues
          id=$(gh api --paginate "$issues/$NUMBER/comments" | jq -s --arg mark "$mark" '
            first(.[][] | select(.user.login == "github-actions[bot]" and (.body | startswith($mark)))).id')
          if [[ $id ]]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@body.md
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field body=@body.md
          fi
