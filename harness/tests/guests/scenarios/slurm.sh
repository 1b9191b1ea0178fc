# shellcheck shell=bash disable=SC2154,SC2034
# A one-node Slurm. The guest's only interface is loopback.
packages=(slurmctld slurmd slurm-client munge)

start_slurm() {
  local program
  for program in /usr/{bin,sbin}/*-wlm; do
    [[ ! -e $program ]] || ln -s "$program" "${program%-wlm}"
  done
  ip link set lo up
  # Slurm's name look-ups fail while 127.0.0.1 is the only address.
  ip address add 127.0.0.2/8 dev lo
  hostname node
  echo '127.0.0.2 node' >/etc/hosts
  mkdir -p /etc/slurm /etc/munge /run/munge /var/{lib,log}/munge /var/spool/slurm{d,ctld}
  head -c 128 /dev/urandom >/etc/munge/munge.key
  chmod 400 /etc/munge/munge.key
  munged --force
  printf '%s\n' ClusterName=guest SlurmctldHost=node SlurmUser=root MpiDefault=none \
    ProctrackType=proctrack/linuxproc TaskPlugin=task/none MailProg=/busybox/true \
    StateSaveLocation=/var/spool/slurmctld SlurmdSpoolDir=/var/spool/slurmd \
    SlurmdLogFile=/tmp/slurmd.log SlurmctldLogFile=/tmp/slurmctld.log MessageTimeout=60 \
    SlurmdParameters=config_overrides CommunicationParameters=NoInAddrAny,NoCtldInAddrAny \
    SchedulerParameters=batch_sched_delay=0,sched_interval=1 'NodeName=node CPUs=2' \
    'PartitionName=all Nodes=node Default=YES' >/etc/slurm/slurm.conf
  echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
  slurmctld
  slurmd
}

queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
merge_status() { scontrol show job "$1" | grep -o 'ExitCode=[0-9]*'; }

scenario() {
  local merge
  [[ -e /usr/bin/env ]] || ln -s /busybox/env /usr/bin/env
  step 'Slurm starts'
  start_slurm
  printf '%s\n' 'name: three' 'samples: 1' 'matrix: {cores: [1, 2]}' 'programs:' \
    '  - {name: '{a,b,c}', command: [/busybox/true]}' >'my three.yaml'

  step 'an array of two shards is merged into one run with its report'
  merge=$(/guest/slurm.sbatch 2 'my three.yaml' 'my results')
  eventually queue_is_empty
  cat 'my results'/shards/*.log
  expect "$(merge_status "$merge")" ExitCode=0
  expect "$(heaprig export 'my results' --format csv | grep -c ',ok,time,')" 6
  grep -q '<svg' 'my results'/report/charts/*.svg

  step 'a cancelled shard is named, and the others are still merged'
  scontrol update PartitionName=all State=DOWN
  merge=$(/guest/slurm.sbatch 2 'my three.yaml' partial)
  scancel "$((merge - 1))_2"
  scontrol update PartitionName=all State=UP
  eventually queue_is_empty
  cat partial/shards/*-merge.log
  expect "$(merge_status "$merge")" ExitCode=3
  grep -q '2/2' partial/shards/*-merge.log
  test -s partial/report/index.html
}
