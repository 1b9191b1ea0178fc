#!/usr/bin/env bash
# Measures how often the gate fails an unchanged build, and how often it finds a known regression.
set -euo pipefail

usage() {
  cat >&2 <<'END'
usage: study.sh measure BUILD LOG quiet|noisy [SECONDS]   add trials to LOG; exits 3 if more remain
       study.sh table LOG                                 print the results as Markdown

First: cmake --build BUILD --target study. It needs sqlite3, and Google Benchmark's compare.py
(Debian: libbenchmark-tools; or set COMPARE_PY). `noisy` starts a neighbour for each CPU.
END
  exit 2
}

readonly compare_py=${COMPARE_PY:-/usr/share/benchmark/compare.py}
source_folder=$(cd "$(dirname "$0")" && pwd)

# SUBJECT CASE TRIALS. The kinds take turns, so that a study that is cut short has some of each.
readonly plan='
loops same 40
loops relinked 60
loops slowed 12
mallocs same 3
mallocs relinked 2
mallocs slowed 2
traps slowed 2
suite same 2
suite relinked 2
suite slowed 1
memory same 1
memory bloated 1
compare.py same 4
compare.py relinked 4
compare.py slowed 2'

list_trials() {
  awk 'NF { for (i = 0; i < $3; i++) print (i + 0.5) / $3, $1, $2, i }' <<<"$plan" |
    sort -g -s -k1,1 | cut -d' ' -f2-
}

compile_subjects() {
  c++ -O2 -g -c "$source_folder/loops.cc" -o "$scratch/loops.o"
  c++ -O2 -g -c "$source_folder/plain.cc" -o "$scratch/mallocs.o"
  c++ -O2 -g -c "$source_folder/traps.cc" -o "$scratch/traps.o" -DSLOW=0
  c++ -O2 -g -c "$source_folder/traps.cc" -o "$scratch/slow-traps.o" -DSLOW=1
}

# link_build FOLDER OBJECT PADDING EVEN_PERCENT ODD_PERCENT
link_build() {
  mkdir -p "$1"
  cc -O2 -g -c "$source_folder/injection.c" -o "$scratch/injection.o" \
    -DPADDING="$3" -DEVEN_PERCENT="$4" -DODD_PERCENT="$5" -DBLOATED=0
  c++ "$scratch/injection.o" "$scratch/$2.o" -o "$1/subject" -lbenchmark_main -lbenchmark
}

# SUBJECT CASE NUMBER. A build that is relinked or slowed has a padding of its own in each trial.
make_builds() {
  local object=${1/compare.py/loops} padding
  padding=$((16 * (1 + $(cksum <<<"$machine $*" | cut -d' ' -f1) % 1024)))
  rm -rf "$baseline" "$candidate"
  case $1/$2 in
    suite/* | memory/*)
      install -D "$build/study/same/suite" "$baseline/subject"
      install -D "$build/study/$2/suite" "$candidate/subject"
      return
      ;;
    */same) link_build "$candidate" "$object" 0 0 0 ;;
    */relinked) link_build "$candidate" "$object" "$padding" 0 0 ;;
    traps/*) link_build "$candidate" slow-traps "$padding" 0 0 ;;
    */slowed) link_build "$candidate" "$object" "$padding" $(($3 % 2 ? 2 : 5)) $(($3 % 2 ? 5 : 2)) ;;
  esac
  link_build "$baseline" "$object" 0 0 0
}

# Each of these two prints BENCHMARK:METRIC for each regression, and returns the gate's exit status.
# A function that has the benchmark's name and is among its first three causes adds BENCHMARK:cause,
# and the verdict `moved` adds BENCHMARK:moved.
try_gate() {
  local filter='["*"]' status=0
  [[ $1 != suite ]] || filter='["*-even", "*-odd"]'
  [[ $1 != memory ]] || filter='[pauses, footprint]'
  echo "programs: [{name: study, benchmark: subject, filter: $filter}]" >"$scratch/study.yaml"
  # A suite runs a thread on each core, and these workloads are for one.
  [[ $1 != suite && $1 != memory ]] || echo 'matrix: {cores: 1}' >>"$scratch/study.yaml"
  "$build/bin/heaprig" gate "$scratch/study.yaml" --baseline "$baseline" --candidate "$candidate" \
    --format json >"$scratch/verdicts" 2>"$scratch/errors" || status=$?
  (cd "$scratch" && sqlite3 :memory: "
    CREATE TABLE cells AS
      SELECT value ->> 'benchmark' AS name, value ->> 'metric' AS metric,
             value ->> 'verdict' AS verdict, value -> 'causes' AS causes
      FROM json_each(readfile('verdicts'), '$.cells');
    SELECT name || ':' || metric FROM cells WHERE verdict = 'regressed' UNION
    SELECT name || ':moved' FROM cells WHERE verdict = 'moved' UNION
    SELECT name || ':cause' FROM cells, json_each(causes) AS cause
      WHERE cause.key < 3 AND name || '-' GLOB
        substr(cause.value ->> 'function', 1, instr(cause.value ->> 'function' || '(', '(') - 1) || '[-/]*'")
  return "$status"
}

# As its guide says: all of one build, then all of the other, 10 repetitions, a U test at 0.05.
try_compare_py() {
  local side
  for side in "$baseline" "$candidate"; do
    "$side/subject" --benchmark_repetitions=10 --benchmark_min_time=0.03 \
      --benchmark_format=json >"$side.json" 2>"$scratch/errors" || return 2
  done
  "$compare_py" --no-color benchmarks "$baseline.json" "$candidate.json" 2>"$scratch/errors" \
    >"$scratch/verdicts" || return 2
  awk '$1 ~ /_pvalue$/ { p = $3 }
       $1 ~ /_median$/ && p < 0.05 && $3 > 0 { sub(/_median$/, "", $1); print $1 ":cpu_time"; bad = 1 }
       END { exit bad }' "$scratch/verdicts"
}

# A line of the log: MACHINE SUBJECT CASE NUMBER STATUS MILLISECONDS [BENCHMARK:WHAT...]
run_trial() {
  local try=try_gate status=0 found started
  [[ $1 != compare.py ]] || try=try_compare_py
  make_builds "$@"
  started=${EPOCHREALTIME/[.,]/}
  found=$("$try" "$1" | tr '\n' ' ') || status=$?
  if ((status != 0 && status != 1 && status != 3)) || [[ ! -s $scratch/verdicts ]]; then
    cat "$scratch/errors" >&2
    exit 2
  fi
  found="$machine $* $status $(((${EPOCHREALTIME/[.,]/} - started) / 1000)) $found"
  echo "${found% }" | tee -a "$log"
}

measure() {
  build=$(realpath "$1") log=$2 machine=$3
  local limit=${4:-0} trial trials
  [[ $machine == quiet || $machine == noisy ]] || usage
  scratch=$(mktemp -d) neighbours=()
  baseline=$scratch/old candidate=$scratch/new
  trap 'rm -rf "$scratch"; ((${#neighbours[@]} == 0)) || kill "${neighbours[@]}"' EXIT
  compile_subjects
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
    function count(what, hit, of) { hits[key, what] += hit; tries[key, what] += of }
    function share(what) { return tries[key, what] ? hits[key, what] "/" tries[key, what] : "" }
    function seconds(what) {
      return tries[key, what] ? sprintf("%.1f", hits[key, what] / tries[key, what] / 1000) : "-"
    }
    # How many benchmarks with this ending have a finding of this kind.
    function found(ending, kind,   i, seen, n, name) {
      for (i = 7; i <= NF; i++) {
        name = $i; sub(/:[a-z_0-9]*$/, "", name)
        if (name ~ ending && $i ~ ":(" kind ")$" && !seen[name]++) n++
      }
      return n
    }
    BEGIN { cost = "time|cpu_time|instructions" }
    { key = $2 " | " $1; count($3 " ms", $6, 1); half = $2 ~ /loops|compare/ ? 2 : 5 }
    $3 == "same" || $3 == "relinked" { count($3, $5 == 1, 1); count("undecided", $5 == 3, 1) }
    $3 == "relinked" && $2 != "compare.py" { count("moved", found("", "moved") > 0, 1) }
    $3 == "slowed" && $2 != "traps" {
      count(5, found($4 % 2 ? "-odd$" : "-even$", cost), half)
      count(2, found($4 % 2 ? "-even$" : "-odd$", cost), half)
    }
    $3 == "slowed" && $2 ~ /loops|traps/ { count("cause", found("", "cause"), found("", cost)) }
    $2 == "traps" { count("other", found("", cost), 7) }
    $3 == "bloated" {
      count("other", found("pauses", "pause_p.*") + found("footprint", "peak_rss"), 2)
      count("slowed ms", $6, 1)
    }
    END {
      print "| Subject | Machine | Fails: same | Fails: relinked | Says `moved` | Undecided | Finds 2% | Finds 5% | Finds the others | Names the function | Seconds: same, relinked, slowed |"
      print "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|"
      split("loops mallocs traps suite memory compare.py", subjects); split("quiet noisy", machines)
      for (s = 1; s <= 6; s++) for (m = 1; m <= 2; m++) {
        key = subjects[s] " | " machines[m]
        if (tries[key, "same ms"] || tries[key, "slowed ms"])
          print "| " key " | " share("same") " | " share("relinked") " | " share("moved") " | " \
            (subjects[s] == "compare.py" ? "" : share("undecided")) " | " share(2) " | " share(5) " | " \
            share("other") " | " share("cause") " | " seconds("same ms") ", " seconds("relinked ms") \
            ", " seconds("slowed ms") " |"
      }
    }' "$1"
}

case "${1:-} $#" in
  "measure 4" | "measure 5") measure "${@:2}" ;;
  "table 2") table "$2" ;;
  *) usage ;;
esac
