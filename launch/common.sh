# shellcheck shell=bash
# What the launch scripts share.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
dry=

say() { echo "$*" >&2; }

fail() {
  say "$0: $*"
  exit 2
}

# The comment at the top of the script is its help.
usage() { sed -n '2,/^set /{/^#/s/^# \{0,1\}//p;}' "$0"; }

# Its arguments, as words for any POSIX shell.
quoted() {
  local word out=() mark="'\\''"
  for word in "$@"; do
    if [[ $word =~ ^[A-Za-z0-9_./:=@,%+-]+$ ]]; then out+=("$word"); else out+=("'${word//\'/$mark}'"); fi
  done
  echo "${out[*]}"
}

# Runs a command, or in a dry run prints it.
act() {
  if [ -n "$dry" ]; then quoted "$@"; else "$@"; fi
}

# Installs this checkout, with an extra, into a new environment. The images' own Python is too old.
install_into() {
  command -v uv >/dev/null || act python3 -m pip install --quiet --user uv
  PATH=$PATH:$HOME/.local/bin
  act uv venv --quiet --allow-existing --python 3.12 "$1"
  act uv pip install --quiet --no-config --reinstall-package jaxcode --python "$1" "${root}[$2]"
}
