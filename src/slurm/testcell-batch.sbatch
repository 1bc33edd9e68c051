#!/bin/bash
#SBATCH --job-name=testcell
#SBATCH --cpus-per-task=2
#SBATCH --requeue
#
# Runs one shard of a batch in each task of a job array:
#
#   sbatch --array=1-8 testcell-batch.sbatch JOBS.jsonl DIRECTORY [BATCH OPTION]...
#   testcell merge-shards JOBS.jsonl DIRECTORY/shard-*.jsonl > results.jsonl
#
# The jobs, the repositories and DIRECTORY must be visible from every node. Submitting the same
# array again continues where it stopped. To repeat only some tasks, set SHARDS to the full number.
set -euo pipefail

if [ $# -lt 2 ] || [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
    echo "usage: sbatch --array=1-N testcell-batch.sbatch JOBS.jsonl DIRECTORY [OPTION]..." >&2
    exit 2
fi
jobs=$1 directory=$2 shards=${SHARDS:-$SLURM_ARRAY_TASK_MAX}
shift 2

mkdir -p "$directory"
exec "${TESTCELL:-testcell}" batch "$jobs" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
    --results "$directory/shard-$SLURM_ARRAY_TASK_ID-of-$shards.jsonl" \
    --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@"
