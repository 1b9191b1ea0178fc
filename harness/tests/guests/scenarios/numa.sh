# shellcheck shell=bash disable=SC2154,SC2034
# Two sockets of nine cores with two threads each. Core N has the CPUs 2N and 2N + 1.
machine=(-smp '36,sockets=2,cores=9,threads=2' -m 1536M
  -object 'memory-backend-ram,id=low,size=768M' -numa 'node,cpus=0-17,memdev=low'
  -object 'memory-backend-ram,id=high,size=768M' -numa 'node,cpus=18-35,memdev=high')

# placed MATRIX [COMMAND_PREFIX...] prints the CPUs and memory policy that each cell's sample saw.
placed() {
  rm -f seen
  # shellcheck disable=SC2016
  script_experiment placed "$1" 'echo $(sed -n "s/^Cpus_allowed_list:.//p" /proc/self/status) \
    $(head -n 1 /proc/self/numa_maps | cut -d" " -f2) >>/tmp/seen'
  measure placed "${@:2}"
  sort -u seen | xargs
}

# Asks from inside each sample's real cgroup what JDK 11 would count.
requests_give_2_36_2_1() {
  rm -f processors-*
  cat >requests.yaml <<'END'
name: requests
programs:
  - name: explain
    command: [/bin/sh, -c, 'heaprig explain --cpu-policy jdk11 >processors-{cpu_request}']
matrix: {cores: [all], placement: [smt], cpu_request: [2, 1, 1001m, 999m]}
samples: 1
END
  measure requests
  expect "$(awk '$1 == "processors" { print $2 }' processors-{2,1,1001m,999m} | xargs)" '2 36 2 1'
}

# shellcheck disable=SC2016
as_advised_user() {
  local advice
  advice=$(su tester -c '/build/bin/heaprig doctor' | sed -n 's/.*a group of its own: //p')
  USER=tester sh -c "${advice//sudo /}"'
    exec su tester -c "$0"' "PATH=$PATH $*"
}

scenario() {
  mount -t cgroup2 none "$cgroups"
  echo +cpu >"$cgroups/cgroup.subtree_control"
  step 'each placement pins the CPUs and binds the memory'
  expect "$(placed 'cores: [4], placement: [compact, spread, smt]')" \
    '0,2,18,20 bind:0-1 0,2,4,6 bind:0 0-7 bind:0'
  step 'the inherited affinity is respected'
  expect "$(placed 'cores: [2]' taskset -c 17-35)" '18,20 bind:1'
  step 'siblings do not count as cores'
  script_experiment many 'cores: [19]' true
  refuses 'this machine has 18' measure many

  step 'requests of 2, 1, 1001m and 999m give 2, 36, 2 and 1 processors on v2'
  requests_give_2_36_2_1

  step 'and on v1, with co-mounted controllers'
  echo -cpu >"$cgroups/cgroup.subtree_control"
  umount "$cgroups"
  mount -t tmpfs none "$cgroups"
  mkdir "$cgroups"/{cpu,memory}
  eventually mount -t cgroup -o cpu,cpuacct none "$cgroups/cpu"
  eventually mount -t cgroup -o memory none "$cgroups/memory"
  requests_give_2_36_2_1
  step "on v1, limits hold for an ordinary user who follows doctor's advice"
  limits_hold v1 as_advised_user
}
