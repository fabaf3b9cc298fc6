#!/usr/bin/env bash
# usage: launch/slurm.sh [--nodes N] [--gpus N] [--dry-run] [sbatch's --option=value ...] ACTION
#
#   setup                       installs this checkout into .venv-slurm, which the nodes must see
#   smoke CONFIG [...]          tests the collectives, and times the step beside its plan for H100s
#   run CONFIG WORKDIR [...]    one process for each GPU; saves and queues again at the time limit or on pre-emption
#   sweep CONFIG WORKDIR [...]  a job array, with such a run for each point
#   logs WORKDIR | delete JOB
set -euo pipefail
# shellcheck source=launch/common.sh
source "$(dirname "$0")/common.sh"

nodes=1 gpus=8 options=() venv=${JAXCODE_VENV:-$root/.venv-slurm}
while [[ ${1:-} == --* ]]; do
  case $1 in
  --nodes=* | --gpus=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
  --nodes | --gpus)
    [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || fail "$1 needs a number"
    printf -v "${1#--}" %s "$2"
    shift
    ;;
  --dry-run) dry=1 ;;
  --help) usage && exit ;;
  *) options+=("$1") ;;
  esac
  shift
done
options=(--job-name=jaxcode "--nodes=$nodes" "--ntasks-per-node=$gpus" "--gpus-per-node=$gpus" ${options[@]+"${options[@]}"})

# Arguments reach the job as the script's own, so no shell reads them again.
submit() {
  local workdir=$1 extra=$2
  act mkdir -p -- "$workdir"
  act sbatch "${options[@]}" ${extra:+"$extra"} --parsable --requeue --signal=TERM@120 --open-mode=append \
    "--output=${workdir//%/%%}/slurm-%j.log" "$root/launch/slurm_job.sh" "$venv/bin/jaxcode" train "${@:3}" \
    --workdir "$workdir" --distributed
  say "The job holds its nodes until it ends. To end it sooner: $(quoted "$0" delete) JOB"
}

case ${1:-}:$# in
setup:1) install_into "$venv" cuda ;;
smoke:1 | run:[12] | sweep:[12]) usage >&2 && exit 2 ;;
smoke:*)
  act "$venv/bin/jaxcode" plan "${@:2}" --topology "h100-$((nodes * gpus))" | tail -n 3
  act srun "${options[@]}" "$venv/bin/jaxcode" plan "${@:2}" --measure --distributed
  ;;
run:*) submit "$3" "" "$2" "${@:4}" ;;
sweep:*)
  points=$("$venv/bin/jaxcode" train "$2" "${@:4}" --list | wc -l)
  submit "$3" "--array=0-$((points - 1))" "$2" "${@:4}"
  ;;
logs:2) act tail -n 50 -F -- "$2"/slurm-*.log ;;
delete:2) act scancel "$2" ;;
*) usage >&2 && exit 2 ;;
esac
