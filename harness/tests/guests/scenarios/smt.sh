# shellcheck shell=bash disable=SC2034,SC2154
# One core with two hardware threads, as on a hosted CI runner.
machine=(-smp '2,cores=1,threads=2' -m 1G)

scenario() {
  mount -t cgroup2 none "$cgroups"
  echo +cpu +memory >"$cgroups/cgroup.subtree_control"
  step 'the nightly experiment skips no cell, and its two threads get both siblings'
  heaprig run nightly --dry-run --format csv >plan.csv
  expect "$(grep -c ',planned,' plan.csv)" "$(($(wc -l <plan.csv) - 1))"
  expect "$(grep -c ',planned,0-1,' plan.csv)" 11
  step 'its quota binds'
  heaprig run nightly --filter objects/ring --samples 1 --out ring --no-report 2>&1 | cat
  holds "$(field ring median cpu_limit=500m metric=throttled) > 0"
}
