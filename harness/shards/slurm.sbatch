#!/usr/bin/env bash
#SBATCH --nodes=1
#SBATCH --time=4:00:00
#SBATCH --no-requeue
#
# Measures an experiment as a Slurm job array, then merges the shards and draws the report.
# Run it on the login node, in a folder that all nodes share:
#
#   ./slurm.sbatch SHARDS EXPERIMENT OUT [RUN_OPTION...]
#
# It prints the id of the merging job. $HEAPRIG names the program if it is not on the PATH. Choose
# nodes of one kind with a line "#SBATCH --constraint=..." above, or with SBATCH_PARTITION.
set -euo pipefail
export HEAPRIG=${HEAPRIG:-heaprig}

usage() {
  echo "usage: $0 SHARDS EXPERIMENT OUT [RUN_OPTION...]" >&2
  echo "SHARDS is from 1 to 1000." >&2
  exit 2
}

submit() {
  local shards=$1 out=$3 array
  mkdir -p "$out/shards"
  # --exclusive: another job on the node would be a noisy neighbour.
  array=$(sbatch --parsable --job-name=heaprig --array="1-$shards" --exclusive \
    --output="${out//%/%%}/shards/%A-%a.log" "$0" --as-shard "$@")
  array=${array%%;*}
  # afterany: a shard that failed must not cost the others their report.
  sbatch --parsable --job-name=heaprig-merge --dependency="afterany:$array" \
    --output="${out//%/%%}/shards/$array-merge.log" "$0" --as-merge "$shards" "$array" "$out"
}

# Each shard has a store of its own, since SQLite's locks can't be trusted across nodes. The label,
# unless the options give another, keeps this array's shards apart from those of the last one.
measure_shard() {
  local shards=$1 experiment=$2 out=$3
  exec "$HEAPRIG" run "$experiment" --label "slurm-$SLURM_ARRAY_JOB_ID" "${@:4}" --no-report \
    --shard "$SLURM_ARRAY_TASK_ID/$shards" \
    --out "$out/shards/$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID"
}

merge_shards() {
  local shards=$1 array=$2 out=$3 folders=() status=0 index
  for ((index = 1; index <= shards; index++)); do
    folders+=("$out/shards/$array-$index")
  done
  "$HEAPRIG" merge "${folders[@]}" --out "$out" || status=$?
  "$HEAPRIG" report "$out"
  exit "$status"
}

case ${1:-} in
  --as-shard) measure_shard "${@:2}" ;;
  --as-merge) merge_shards "${@:2}" ;;
  *)
    [[ $# -ge 3 && $1 =~ ^([1-9][0-9]{0,2}|1000)$ ]] || usage
    submit "$@"
    ;;
esac
