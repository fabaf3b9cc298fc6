#!/usr/bin/env bash
# Trains on this machine in the background, so that the run outlives the terminal. Run it again to resume.
set -euo pipefail

if [ $# -lt 2 ]; then
  echo "usage: $0 CONFIG WORKDIR [--config.KEY=VALUE ...]" >&2
  exit 2
fi
config=$1 workdir=$2
shift 2
mkdir -p -- "$workdir"
nohup jaxcode train "$config" --workdir "$workdir" "$@" >>"$workdir/train.log" 2>&1 </dev/null &
echo "Process $! logs to $workdir/train.log"
