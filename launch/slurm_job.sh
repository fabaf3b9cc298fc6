#!/usr/bin/env bash
# The job that slurm.sh submits. Its arguments are the command to run on each GPU.
set -u

srun "$@" ${SLURM_ARRAY_TASK_ID:+--point "$SLURM_ARRAY_TASK_ID"}
code=$?
# 143: it saved on the warning before the time limit. 3 and 134: a node was lost.
if [[ $code =~ ^(143|3|134)$ ]] && [ "${SLURM_RESTART_COUNT:-0}" -lt 100 ]; then scontrol requeue "$SLURM_JOB_ID"; fi
exit $code
