#!/usr/bin/env bash
# Measures how often the gate fails an unchanged build, and how often it finds a known regression.
set -euo pipefail

usage() {
  cat >&2 <<'END'
usage: study.sh measure BUILD LOG quiet|noisy [SECONDS]   add trials to LOG; exits 3 if more remain
       study.sh table LOG                                 print the results as Markdown

First: cmake --build BUILD --target study. It needs Google Benchmark's compare.py (Debian:
libbenchmark-tools; or set COMPARE_PY). `noisy` starts a neighbour for each CPU.
END
  exit 2
}

readonly compare_py=${COMPARE_PY:-/usr/share/benchmark/compare.py}

# METHOD CASE TRIALS. The kinds take turns, so that a study that is cut short has some of each.
readonly plan='
suite same 30
suite relinked 30
suite slowed 8
plain same 4
plain relinked 9
plain slowed 4
aligned relinked 6
compare.py same 4
compare.py relinked 6
compare.py slowed 2
memory same 8
memory bloated 8'

list_trials() {
  awk 'NF { for (i = 0; i < $3; i++) print (i + 0.5) / $3, $1, $2, i }' <<<"$plan" |
    sort -g -s -k1,1 | cut -d' ' -f2-
}

# candidate_of CASE NUMBER
candidate_of() {
  case $1 in
    same) echo base ;;
    relinked) echo "relinked$(($2 % 3))" ;;
    slowed) echo "slowed$(($2 % 2))" ;;
    bloated) echo bloated ;;
  esac
}

# Each of these two takes METHOD CANDIDATE, prints "BENCHMARK METRIC" for each regression that it
# reports, and returns the gate's exit status.
try_gate() {
  local program=$1 filter='["*-even", "*-odd"]' status=0
  [[ $1 != memory ]] || program=suite filter='[pauses, footprint]'
  printf 'name: study\nprograms: [{name: study, benchmark: %s, filter: %s}]\nmatrix: {cores: 1}\n' \
    "$program" "$filter" >"$scratch/study.yaml"
  "$build/bin/heaprig" gate "$scratch/study.yaml" --baseline "$build/study/base" \
    --candidate "$build/study/$2" --format csv >"$scratch/verdicts" 2>"$scratch/errors" || status=$?
  awk -F, '$4 == "regressed" { print $1, $3 }' "$scratch/verdicts"
  return "$status"
}

# As its guide says: all of one build, then all of the other, 10 repetitions, a U test at 0.05.
try_compare_py() {
  local side
  for side in base "$2"; do
    "$build/study/$side/plain" --benchmark_repetitions=10 --benchmark_min_time=0.03 \
      --benchmark_format=json >"$scratch/after.json" 2>"$scratch/errors" || return 2
    [[ -f $scratch/before.json ]] || mv "$scratch/after.json" "$scratch/before.json"
  done
  "$compare_py" --no-color benchmarks "$scratch"/{before,after}.json 2>"$scratch/errors" \
    >"$scratch/verdicts" || return 2
  rm "$scratch"/{before,after}.json
  awk '$1 ~ /_pvalue$/ { p = $3 }
       $1 ~ /_median$/ && p < 0.05 && $3 > 0 { sub(/_median$/, "", $1); print $1, "cpu_time"; bad = 1 }
       END { exit bad }' "$scratch/verdicts"
}

# A line of the log: MACHINE METHOD CASE NUMBER STATUS MILLISECONDS [BENCHMARK:METRIC...]
run_trial() {
  local try=try_gate status=0 found started=${EPOCHREALTIME/[.,]/}
  [[ $1 != compare.py ]] || try=try_compare_py
  found=$("$try" "$1" "$(candidate_of "$2" "$3")" | tr ' \n' ': ') || status=$?
  if ((status != 0 && status != 1 && status != 3)) || [[ ! -s $scratch/verdicts ]]; then
    cat "$scratch/errors" >&2
    exit 2
  fi
  echo "$machine $* $status $(((${EPOCHREALTIME/[.,]/} - started) / 1000)) ${found% }" | tee -a "$log"
}

measure() {
  build=$1 log=$2 machine=$3
  local limit=${4:-0} trial trials
  [[ $machine == quiet || $machine == noisy ]] || usage
  scratch=$(mktemp -d) neighbours=()
  trap 'rm -rf "$scratch"; ((${#neighbours[@]} == 0)) || kill "${neighbours[@]}"' EXIT
  while [[ $machine == noisy ]] && ((${#neighbours[@]} < $(nproc))); do
    "$build/study/neighbour" &
    neighbours+=($!)
  done
  touch "$log"
  mapfile -t trials < <(list_trials)
  for trial in "${trials[@]}"; do
    ! grep -qF "$machine $trial " "$log" || continue
    ((limit == 0 || SECONDS < limit)) || exit 3
    # shellcheck disable=SC2086 # a trial is three words
    run_trial $trial
  done
}

table() {
  awk '
    function count(what, hit) { hits[key, what] += hit; tries[key, what]++ }
    function share(what) { return tries[key, what] ? hits[key, what] "/" tries[key, what] : "" }
    # How many benchmarks with this ending regressed in cost.
    function found(ending,   i, seen, n, part) {
      for (i = 7; i <= NF; i++) {
        split($i, part, ":")
        if (part[1] ~ ending && part[2] ~ /time$/ && !seen[part[1]]++) n++
      }
      return n
    }
    { key = $2 " | " $1 }
    $3 == "same" || $3 == "relinked" {
      count($3, $5 == 1); count("undecided", $5 == 3); count("ms", $6)
    }
    $3 == "slowed" {
      hits[key, 5] += found($4 % 2 ? "-odd$" : "-even$"); tries[key, 5] += 5
      hits[key, 2] += found($4 % 2 ? "-even$" : "-odd$"); tries[key, 2] += 5
      count("slowed ms", $6)
    }
    $3 == "bloated" { count("pause", /pauses:pause_/); count("rss", /footprint:peak_rss/) }
    function seconds(what) {
      return tries[key, what] ? sprintf("%.1f", hits[key, what] / tries[key, what] / 1000) : ""
    }
    END {
      print "| Method | Machine | Fails: same build | Fails: relinked | Undecided | Finds 2% | Finds 5% | Finds pauses | Finds footprint | Seconds: unchanged | Seconds: slowed |"
      print "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|"
      split("suite plain aligned compare.py memory", methods); split("quiet noisy", machines)
      for (m = 1; m <= 5; m++) for (q = 1; q <= 2; q++) {
        key = methods[m] " | " machines[q]
        if (tries[key, "ms"]) print "| " key " | " share("same") " | " share("relinked") " | " \
          (methods[m] == "compare.py" ? "" : share("undecided")) " | " share(2) " | " share(5) " | " share("pause") " | " \
          share("rss") " | " seconds("ms") " | " seconds("slowed ms") " |"
      }
    }' "$1"
}

case "${1:-} $#" in
  "measure 4" | "measure 5") measure "${@:2}" ;;
  "table 2") table "$2" ;;
  *) usage ;;
esac
