#!/usr/bin/env bash
# usage: pull-request.sh FOLDER EXPERIMENT [OPTION OF `heaprig gate`...]
#
# Gates HEAD against its merge base with the branch $GITHUB_BASE_REF. It adds the verdicts to the
# job's summary, and leaves them in FOLDER with the report and comment.md. The exit status is the
# gate's, less what ACCEPT_SLOWDOWN=true and ACCEPT_UNDECIDED=true let pass.
set -euo pipefail
readonly out=${1:?give a folder for the results} experiment=${2:?give an experiment}
readonly options=("${@:3}")

holds() { jq --exit-status "$1" "$out/gate.json" >/dev/null; }

# at_most BYTES: the whole lines of the summary that fit.
at_most() {
  LC_ALL=C awk -v room="$1" '(room -= length + 1) >= 0
    END { if (room < 0) print "\nThis is cut short. The artifact has it all, in gate.md." }' \
    "$out/summary.md"
}

# finish STATUS SENTENCE. The sentence is always our own, as GitHub reads commands from the log.
finish() {
  local outcome=Passed level=notice
  (($1 == 0)) || outcome=Failed level=error
  {
    printf '**%s:** %s\n\n' "$outcome" "$2"
    [[ ! $is_edited ]] || printf '%s\n\n' "This pull request changes the experiment that judges it."
    [[ ! -f $out/gate.md ]] || cat "$out/gate.md"
  } >"$out/summary.md"
  # GitHub refuses a summary of over 1 MiB, and a comment of over 65,536 characters.
  at_most 1000000 >>"$GITHUB_STEP_SUMMARY"
  at_most 60000 >"$out/comment.md"
  echo "::$level title=heaprig::$2"
  exit "$1"
}

is_edited=''
mkdir -p "$out"
rm -f "$out"/gate.{md,json,xml}
base=$(git merge-base "refs/remotes/origin/${GITHUB_BASE_REF:-}" HEAD) ||
  finish 2 "there is no merge base. Run this for a pull request, with fetch-depth: 0."
git diff --quiet "$base" HEAD -- "$experiment" 2>/dev/null || (($? != 1)) || is_edited=yes

status=0
heaprig gate "$experiment" --baseline-rev "$base" --out "$out" \
  --save "$out/gate.md" --save "$out/gate.json" --save "$out/gate.xml" "${options[@]}" || status=$?
[[ -f $out/gate.json && $status == [013] ]] ||
  finish $((status == 2 ? 2 : 3)) "heaprig gave no verdict. The job's log says why."
((status != 0)) || finish 0 "nothing regressed."

accepted=''
if ((status == 1)); then
  holds 'all(.cells[]; .verdict != "regressed" or (.metric != "status" and .budget == null))' ||
    finish 1 "a benchmark stopped working or broke its budget, which no label accepts."
  [[ ${ACCEPT_SLOWDOWN:-} == true ]] ||
    finish 1 "this is a regression. If it is intended, add the label slowdown-accepted."
  # Exit status 1 outranks 3, so something may also be undecided.
  if holds .decided; then
    finish 0 "the regression below is accepted as intended."
  fi
  accepted="the regression below is accepted as intended, but "
fi
[[ ${ACCEPT_UNDECIDED:-} == true ]] ||
  finish 3 "${accepted}not all could be judged. Run the job again, or add the label undecided-accepted."
finish 0 "${accepted}not all could be judged, and that is accepted."
