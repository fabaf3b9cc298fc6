#!/usr/bin/env bash
# What tpu.sh runs on each worker: setup, jaxcode ARGUMENTS, start ARGUMENTS, state, stop or logs.
set -euo pipefail
# shellcheck source=launch/common.sh
source "$(dirname "$0")/common.sh"
cd "$root/.."

is_running() { [ ! -f status ] && [ -f pid ] && kill -0 "$(cat pid)" 2>/dev/null; }

case ${1:-} in
setup) install_into venv tpu ;;
jaxcode) exec venv/bin/jaxcode "${@:2}" ;;
start)
  is_running && fail "a run is going on here already"
  rm -f status pid
  nohup "$BASH" "$root/launch/worker.sh" supervise "${@:2}" >>train.log 2>&1 </dev/null &
  until [ -f pid ] || [ -f status ]; do sleep 0.1; done
  ;;
supervise)
  venv/bin/jaxcode "${@:2}" &
  echo $! >pid.new && mv pid.new pid
  code=0
  wait $! || code=$?
  echo "$code" >status
  ;;
state) if is_running; then echo running; else sleep 1 && echo "ended $(cat status 2>/dev/null || echo unknown)"; fi ;;
stop)
  # SIGTERM lets it save. One that waits for a dead peer can't, and is killed.
  if is_running; then kill "$(cat pid)"; fi
  for _ in $(seq 60); do is_running && sleep 1; done
  if is_running; then kill -KILL "$(cat pid)" && sleep 1; fi
  ;;
logs) exec tail -n 50 -F train.log ;;
*) usage && exit 2 ;;
esac
