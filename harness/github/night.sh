#!/usr/bin/env bash
# usage: night.sh STORE EXPERIMENT BUILD_COMMAND BUILD_DIR
#
# nightly.sh for GitHub. START=true allows a new store, BACKFILL is a range of commits to add first,
# and ACCEPT is a reason to accept the open regressions. A regression since last night is bisected.
set -euo pipefail
readonly store=${1:?give a store} experiment=${2:?give an experiment}
readonly command=${3:?give a build command} folder=${4:?give a build folder}
readonly building=(--build-command "$command" --build-dir "$folder")
export HEAPRIG=heaprig

# A night with no history has no gate, and would pass. Its store would then hide the real one.
if [[ ! -f $store/results.db && ${START:-} != true ]]; then
  echo "::error title=heaprig::The cache has no history. To begin one, run this workflow by hand with start."
  exit 3
fi

filled=0
[[ -z ${BACKFILL:-} ]] ||
  heaprig backfill "${building[@]}" --out "$store" -- "$experiment" "$BACKFILL" || filled=$?
((filled != 2)) || exit 2

last_night=$(cat "$store/baseline" 2>/dev/null || true)
rm -f "$store/report/gate.json"
status=0
"$(dirname "$0")/../nightly/nightly.sh" --experiment "$experiment" \
  --build "$command" --build-dir "$folder" --accept "${ACCEPT:-}" "$store" || status=$?

if [[ -f $store/report/gate.json && $(jq -r .verdict "$store/report/gate.json") == regressed ]]; then
  found=$(heaprig bisect "${building[@]}" --max-time 1h -- "$experiment" "$last_night..HEAD") || true
  found=${found:-"None was found. The job's log says why."}
  # Indented, a commit's subject is text in Markdown.
  printf '### The first bad commit\n\n    %s\n' "${found//$'\n'/$'\n'    }" |
    tee -a "$GITHUB_STEP_SUMMARY"
fi
((status != 0 || filled < 3)) || status=3
exit "$status"
