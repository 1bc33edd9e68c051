#!/bin/bash
#SBATCH --job-name=testcell-grade
#SBATCH --cpus-per-task=2
#SBATCH --requeue
#
# Grades one shard of the predictions in each task of a job array:
#
#   sbatch --array=1-8 testcell-grade.sbatch TASKS PREDICTIONS DIRECTORY --repos DIR [OPTION]...
#   cat DIRECTORY/shard-*.jsonl > results.jsonl
#
# As for testcell-batch.sbatch, every node must see the files, and SHARDS may give the full number.
set -euo pipefail

if [ $# -lt 3 ] || [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
    echo "usage: sbatch --array=1-N testcell-grade.sbatch TASKS PREDICTIONS DIRECTORY [OPTION]..." >&2
    exit 2
fi
shard=$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_MAX}

mkdir -p "$3"
exec "${TESTCELL:-testcell}" grade "$1" "$2" --shard "$shard" \
    --results "$3/shard-${shard/\//-of-}.jsonl" --jobs "${SLURM_CPUS_PER_TASK:-1}" "${@:4}"
