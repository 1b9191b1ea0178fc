# shellcheck shell=bash disable=SC2154
# cgroup v2 with no systemd, as in a container or on a minimal system.

real_suite_is_throttled() {
  printf '%s\n' 'name: ring' 'benchmarks: [objects/ring]' 'samples: 2' \
    'matrix: {cores: [1], cpu_limit: [none, 500m], memory_limit: [256Mi]}' >ring.yaml
  heaprig run ring.yaml --out ring 2>&1 | cat
  holds "$(field ring median cpu_limit=500m metric=throttled) > 0"
  holds "$(cpu_share ring cpu_limit=500m) < 0.65"
  holds "$(field ring median metric=cpu_pressure) >= 0"
  grep -q '<svg' ring/report/charts/*.svg
}

settings_reach_the_sample() {
  # shellcheck disable=SC2016
  script_experiment settings \
    'cpu_request: [2], cpu_limit: [1500m], cpu_period: [50ms], memory_limit: [64Mi]' \
    'cd /sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)
     echo $(cat cpu.weight cpu.max memory.max memory.swap.max) >/tmp/seen'
  measure settings
  expect "$(<seen)" '174 75000 50000 67108864 0'
}

weight_divides_a_contended_core() {
  script_experiment weight 'cores: [1], neighbour: [cpu], cpu_request: [100m, 32]' \
    'exec dd if=/dev/zero of=/dev/null bs=1M count=100'
  measure weight
  holds "$(cpu_share weight cpu_request=100m) < 0.35"
  holds "$(cpu_share weight cpu_request=32) > 0.65"
}

shared_group_is_refused_with_a_cure_that_works() {
  local advice
  mkdir "$cgroups/shared"
  in_group shared sleep 900 &
  eventually grep -q . "$cgroups/shared/cgroup.procs"
  refuses 'holds other processes' measure settings in_group shared
  expect "$(<"$cgroups/shared/cgroup.subtree_control")" ''
  advice=$(sed -n 's/.*divide the group: \(.*exec heaprig\) \.\.\..*/\1/p' settings.log)
  sh -c "$advice run settings.yaml --out advised --no-report)" 2>&1 | cat
}

killed_run_is_cleared_and_live_run_spared() {
  start_sleeper live
  local live=$harness
  start_sleeper killed
  kill_sleeper killed
  measure settings
  is_gone "$(<killed.sample)"
  expect "$(leftovers | wc -l)" 1
  kill -0 "$(<live.sample)"
  kill -TERM "$live"
  eventually is_gone "$live"
  is_gone "$(<live.sample)"
  expect "$(leftovers)" ''
}

scenario() {
  script_experiment small 'cpu_limit: [500m]' true
  step 'with nothing mounted, or no controllers, limits are refused'
  refuses 'mount -t cgroup2' measure small
  mount -t cgroup2 none "$cgroups"
  refuses 'echo +cpu | sudo tee' measure small
  expect "$(<"$cgroups/cgroup.subtree_control")" ''
  echo +cpu +memory >"$cgroups/cgroup.subtree_control"

  step 'the library passes its own tests'
  HEAPRIG_EXPECT_CGROUPS=1 harness_cgroup_test
  local check
  for check in real_suite_is_throttled settings_reach_the_sample weight_divides_a_contended_core \
    shared_group_is_refused_with_a_cure_that_works killed_run_is_cleared_and_live_run_spared; do
    step "${check//_/ }"
    $check
  done

  step 'alone in a group, limits hold and the group is left as it was found'
  mkdir "$cgroups/alone"
  limits_hold alone in_group alone
  expect "$(<"$cgroups/alone/cgroup.subtree_control")" ''

  step 'an outer limit that would bind first is refused'
  echo '25000 100000' >"$cgroups/alone/cpu.max"
  refuses 'limited to 250m' measure small in_group alone

  step 'a limit on a parent group is detected'
  echo 200M >"$cgroups/alone/memory.max"
  mkdir "$cgroups/alone/inner"
  expect "$(in_group alone/inner heaprig explain |
    awk '$1 == "processors" || $1 == "max_heap" { print $2 }' | xargs)" '1 100'

  step 'a read-only mount is refused'
  mount -o remount,bind,ro "$cgroups"
  refuses 'writable /sys/fs/cgroup' measure small
}
