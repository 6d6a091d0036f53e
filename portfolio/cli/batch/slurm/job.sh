#!/bin/sh
# job.sh PETRACE ARRAY: one run of a campaign.
# The paths are arguments, and the log is opened here, so that neither a shell nor Slurm expands any name.
index=${SLURM_ARRAY_TASK_ID:-0}
exec "$1" batch-job "$2" "$index" >"$2/$index.log" 2>&1
