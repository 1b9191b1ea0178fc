# shellcheck shell=bash
# What scenarios share. It runs in the guest, where the tools are bash's and BusyBox's.
cgroups=/sys/fs/cgroup

step() { printf '[%3d s] %s\n' "$SECONDS" "$*"; }

fail() {
  printf 'FAILED: %s\n' "$*"
  exit 1
}

# expect ACTUAL EXPECTED
expect() { [[ $1 == "$2" ]] || fail "got '$1', not '$2'"; }

# holds CONDITION, in awk's arithmetic
holds() { awk "BEGIN { exit !($1) }" || fail "$1 is false"; }

# refuses TEXT COMMAND...: the command exits 2 or 3 and says TEXT.
refuses() {
  local status=0 said
  said=$("${@:2}" 2>&1) || status=$?
  [[ $status == [23] && $said == *"$1"* ]] || fail "status $status, not a refusal with '$1': $said"
}

# eventually COMMAND...
eventually() {
  local deadline=$((SECONDS + 300))
  until "$@"; do
    ((SECONDS < deadline)) || fail "never true: $*"
    sleep 0.2
  done
}

# in_group GROUP COMMAND...: the command is the only process that this adds to the group.
in_group() (
  echo 0 >"$cgroups/$1/cgroup.procs"
  exec "${@:2}"
)

leftovers() { find $cgroups -type d -name 'heaprig-*' ! -name '*.scope'; }
has_leftovers() { [[ -n $(leftovers) ]]; }

# script_experiment NAME MATRIX SCRIPT writes NAME.yaml, whose one sample a cell runs the script.
script_experiment() {
  printf '%s\n' "$3" >"$1.sh"
  printf '%s\n' "name: $1" "programs: [{name: $1, command: [/bin/sh, $PWD/$1.sh]}]" \
    "matrix: {$2}" 'samples: 1' 'timeout: 300s' >"$1.yaml"
}

# measure NAME [COMMAND_PREFIX...] runs NAME.yaml into the folder NAME.
measure() {
  "${@:2}" heaprig run "$1.yaml" --out "$1" --no-report >"$1.log" 2>&1 || {
    local status=$?
    cat "$1.log"
    return $status
  }
}

# field FOLDER COLUMN NAME=VALUE...: that column of the first exported row with those values.
field() {
  heaprig export "$1" --format csv | tr -d '\r' | awk -F, -v column="$2" -v wanted="${*:3}" '
    NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; count = split(wanted, pairs, " "); next }
    { for (i = 1; i <= count; i++) { split(pairs[i], pair, "="); if ($at[pair[1]] != pair[2]) next } }
    !found++ { print $at[column] }'
}

# cpu_share FOLDER NAME=VALUE...: CPU time over wall time.
cpu_share() {
  echo "$(field "$1" median "${@:2}" metric=cpu_time) / $(field "$1" median "${@:2}" metric=time)"
}

# limits_hold NAME [COMMAND_PREFIX...]: a quota throttles, and a memory limit kills one cell only.
limits_hold() {
  script_experiment "$1" 'cpu_limit: [250m], memory_limit: [24Mi, 128Mi]' \
    'exec dd if=/dev/zero of=/dev/null bs=48M count=4'
  measure "$@"
  expect "$(field "$1" status memory_limit=24Mi)" oom
  holds "$(field "$1" median memory_limit=128Mi metric=throttled) > 0"
  holds "$(field "$1" median memory_limit=128Mi metric=cgroup_peak) > 48 * 1048576"
  holds "$(cpu_share "$1" memory_limit=128Mi) < 0.5"
  expect "$(leftovers)" ''
}

# start_sleeper NAME [COMMAND_PREFIX...] starts a run whose sample sleeps, and sets `harness` to
# its process id. The sample has a child that ignores the run's death. The first run only returns,
# since it is traced, and so would die with its tracer.
start_sleeper() {
  rm -f "$1.first"
  script_experiment "$1" 'cpu_limit: [500m]' "[ -e $PWD/$1.first ] || exec touch $PWD/$1.first
setsid sleep 900 & echo \$! >$PWD/$1.sample; wait"
  "${@:2}" sh -c "echo \$\$ >$1.pid; exec heaprig run $1.yaml --out $1 --no-report" 2>"$1.log" &
  eventually test -s "$1.sample"
  harness=$(<"$1.pid")
}

is_gone() { [[ ! -s /proc/$1/cmdline && ! -e /proc/$1/exe ]]; }

# kill_sleeper NAME: kills the run and its supervisor, so that nothing of it can clean up.
kill_sleeper() {
  local supervisor
  supervisor=$(awk -v parent="$harness" '$4 == parent { print $1 }' /proc/[0-9]*/stat 2>&1 |
    grep -x '[0-9]*') || true
  kill -STOP "$supervisor"
  kill -KILL "$harness" "$supervisor"
  eventually is_gone "$harness"
  has_leftovers || fail 'the kill left nothing to clear'
  ! is_gone "$(<"$1.sample")" || fail 'the kill left no process to clear'
}
