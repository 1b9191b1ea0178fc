#!/bin/bash
# Times one short command with `heaprig time` and with `hyperfine -N`, in turns. It prints how their
# figures compare, and how far each tool's figure moves between turns when hyperfine is given twice
# heaprig's time.
#
#     harness/tests/hyperfine_benchmark.sh [COMMAND [TURNS]]
set -euo pipefail
export LC_ALL=C
heaprig=${HEAPRIG:-$(dirname "$0")/../../build/bin/heaprig}
command=${1:-seq 40000}
turns=${2:-21}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
command -v hyperfine >/dev/null || {
  echo "hyperfine is missing; on Debian: sudo apt-get install hyperfine" >&2
  exit 3
}

calculate() { awk "BEGIN { printf \"%.9g\", $1 }"; }

# Prints the median, its 95% interval by the normal rule for ranks, and the relative deviation.
summarise() {
  sort -g | awk -v name="$1" '{ v[NR] = $1; sum += $1; squares += $1 * $1 } END {
    k = int(NR / 2 + 0.5 - 0.98 * sqrt(NR)); if (k < 1) k = 1
    printf "%-30s %.3f (95%%: %.3f to %.3f), deviation %.1f%%\n", name, v[int((NR + 1) / 2)], v[k],
      v[NR + 1 - k], 100 * sqrt((squares - sum * sum / NR) / (NR - 1)) / (sum / NR) }'
}

for ((turn = 0; turn < turns; turn++)); do
  start=$EPOCHREALTIME
  "$heaprig" time --format csv --name c "$command" >"$work/ours.csv" 2>"$work/log" ||
    { cat "$work/log" >&2 && exit 3; }
  middle=$EPOCHREALTIME
  ms=$(awk -F, '$4 == "time" { print $(NF - 2) / 1e6 }' "$work/ours.csv")
  runs=$(calculate "int(2000 * ($middle - $start) / $ms) + 2")
  hyperfine -N --warmup 3 --runs "$runs" --style none -n c --export-csv "$work/theirs.csv" \
    "$command" 2>"$work/log" || { cat "$work/log" >&2 && exit 3; }
  awk -F, -v ms="$ms" -v ours="$(calculate "$middle - $start")" \
    -v theirs="$(calculate "$EPOCHREALTIME - $middle")" \
    'NR == 2 { print ms, $2 * 1e3, $4 * 1e3, ms / $2 / 1e3, ms / $4 / 1e3, ours, theirs }' \
    "$work/theirs.csv"
done >"$work/turns"

column=0
for name in "heaprig, ms" "hyperfine's mean, ms" "hyperfine's median, ms" "heaprig over the mean" \
  "heaprig over the median" "heaprig took, s" "hyperfine took, s"; do
  column=$((column + 1))
  cut -d' ' -f"$column" "$work/turns" | summarise "$name"
done
