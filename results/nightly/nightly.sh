#!/usr/bin/env bash
# One night: restore the store, build two commits, gate, add to the history, publish, save.
set -euo pipefail

usage() {
  cat >&2 <<'END'
usage: nightly.sh [OPTION...] STORE      from inside the git repository to measure

  --experiment E   a shipped name, or a file of the repository (default: nightly)
  --commit REV     tonight's commit (default: HEAD)
  --baseline REV   what to gate it against (default: the commit of the last gated night)
  --build COMMAND  builds a fresh checkout, from its root (default: ./dev build)
  --build-dir DIR  where in the checkout that leaves the build (default: build)
  --keep N         how many runs keep their raw samples (default: 30)
  --accept REASON  mark the history's open regressions as intended
  --restore COMMAND, --publish COMMAND, --save COMMAND
                   shell commands that fetch $STORE, publish $STORE/report and put $STORE away

It uses $HEAPRIG, or else the heaprig that the build made, or else the one on the PATH.
Exit status: 0 fine, 1 regression, 2 bad input, 3 could not measure or decide.
END
  exit 2
}

say() { printf 'nightly: %s\n' "$*" >&2; }

give_up() {
  say "${*:2}"
  exit "$1"
}

# A failed step costs no later one. A regression outranks every other status.
status=0
step() {
  local result=0
  "$@" || result=$?
  ((result <= 3)) || result=3
  ((status == 1 || result == 0)) || status=$result
  return "$result"
}

hook() { [[ -z ${option[$1]} ]] || bash -c "${option[$1]}" >&2 || return 3; }

# Without one to hand, the sources that this script came with make one.
find_heaprig() {
  local sources
  sources=$(dirname "$(realpath "$0")")/../..
  heaprig=${HEAPRIG:-$(command -v heaprig)} && return
  [[ -x $sources/dev ]] || give_up 2 "no heaprig is on the PATH; install it, or set HEAPRIG"
  (cd "$sources" && ./dev build) >&2 || give_up 3 "heaprig itself does not build"
  heaprig=$sources/build/bin/heaprig
}

find_commit() { git rev-parse --verify --quiet "$1^{commit}"; }

choose_baseline() {
  if [[ -n ${option[baseline]} ]]; then
    find_commit "${option[baseline]}" || give_up 2 "--baseline: no commit ${option[baseline]}"
  elif [[ ! -f $STORE/baseline ]]; then
    say "this is the first night in $STORE, so there is nothing to gate against"
  elif is_past; then
    say "the last gated night was of a later commit, so there is no gate"
  elif ! find_commit "$(<"$STORE/baseline")"; then
    say "last night's commit is not in this clone, so there is no gate; fetch the whole history"
    return 3
  fi
}

# Measuring the past adds to the history, and leaves the baseline where it is.
is_past() {
  local last
  [[ -f $STORE/baseline ]] && last=$(find_commit "$(<"$STORE/baseline")") &&
    [[ $last != "$commit" ]] && git merge-base --is-ancestor "$commit" "$last"
}

gate() {
  local result=0
  "$heaprig" gate "$experiment" --baseline-rev "$baseline" --candidate-rev "$commit" \
    "${building[@]}" --out "$STORE" --label "$label-gate" \
    --save "$work/gate.md" --save "$work/gate.xml" --save "$work/gate.json" || result=$?
  [[ ! -f $work/gate.json || ! -d $STORE/report ]] || mv "$STORE/report" "$work/gate"
  return "$result"
}

history() { "$heaprig" history "$STORE" --format markdown | tee "$work/history.md"; }

add_summaries() {
  local file
  mkdir -p "$STORE/report"
  [[ ! -d $work/gate ]] || mv "$work/gate" "$STORE/report/"
  for file in "$work"/gate.* "$work/history.md"; do
    [[ ! -f $file ]] || cp "$file" "$STORE/report/"
    [[ ! -f $file || $file != *.md || -z ${GITHUB_STEP_SUMMARY:-} ]] ||
      { cat "$file" && echo; } >>"$GITHUB_STEP_SUMMARY"
  done
}

night() {
  # Going on without the old store would save an empty history over it.
  hook restore || give_up 3 "could not restore the store"
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT

  step choose_baseline >"$work/baseline" || true
  baseline=$(<"$work/baseline")
  find_heaprig
  building=(--build-command "${option[build]}" --build-dir "${option[build-dir]}")
  build=$("$heaprig" build "$commit" "${building[@]}") || exit 3
  [[ -n ${HEAPRIG:-} || ! -x $build/bin/heaprig ]] || is_past || heaprig=$build/bin/heaprig
  experiment=${option[experiment]}
  checkout=$(env -u GIT_DIR git -C "$build" rev-parse --show-toplevel) || true
  [[ ! -f $checkout/$experiment ]] || experiment=$checkout/$experiment

  # A night without a gate must not publish last night's verdicts as its own.
  rm -rf "$STORE"/report/{gate,gate.md,gate.xml,gate.json,history.md}

  # After a gate that could not decide, the next night tries the same baseline again.
  gated=0
  if [[ -n $baseline ]] && step "$heaprig" build "$baseline" "${building[@]}" >/dev/null; then
    step gate || gated=$?
  fi
  ((gated > 1)) || is_past || echo "$commit" >"$STORE/baseline"

  step "$heaprig" run "$experiment" --build "$build" --out "$STORE" --label "$label" || true
  [[ -z ${option[accept]} ]] || step "$heaprig" accept "$STORE" --reason "${option[accept]}" || true
  step history || true
  step "$heaprig" prune "$STORE" --keep "${option[keep]}" || true
  add_summaries
  step hook publish || true
  step hook save || true
  return "$status"
}

declare -A option=([experiment]=nightly [commit]=HEAD [baseline]='' [build]='./dev build'
  [build-dir]=build [keep]=30 [accept]='' [restore]='' [publish]='' [save]='')
while [[ ${1:-} == --?* ]]; do
  [[ $# -ge 2 && -n ${option[${1#--}]+known} ]] || usage
  option[${1#--}]=$2
  shift 2
done
[[ $# == 1 && $1 != -* && ${option[keep]} =~ ^[0-9]+$ ]] || usage
git rev-parse --show-toplevel >/dev/null || exit 2
commit=$(find_commit "${option[commit]}") || give_up 2 "--commit: no commit ${option[commit]}"
label=$(date -u +%Y-%m-%d)-${commit:0:8}
mkdir -p "$1"
STORE=$(realpath "$1")
export STORE

# Two nights at once would disturb each other's timings. Children do not get the lock's
# descriptor, so that no daemon that a build leaves behind can keep it.
exec 9<"$STORE"
flock --nonblock 9 || give_up 3 "another night is still at work on $STORE"
night 9<&-
