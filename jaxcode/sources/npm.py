"""npm packages, installed into the cache with their dependencies. None of their scripts is run."""

import hashlib
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import filelock

from jaxcode import files, progress
from jaxcode.errors import InputError

_PACKAGE = re.compile(r"(@\w[\w.-]*/)?\w[\w.-]*(@[\w.^~<>=*+-]+)?")
# npm may run a git dependency's `prepare` script in spite of --ignore-scripts, so it is given no git.
_OPTIONS = "--ignore-scripts --git=no-git --no-audit --no-fund --no-bin-links --legacy-peer-deps --omit=optional"


def install(packages: Sequence[str]) -> Path:
    """The `node_modules` folder that holds them. A list is installed once, and then reused."""
    for package in packages:
        if not _PACKAGE.fullmatch(package) or package.endswith((".tgz", ".tar", ".tar.gz")):
            raise InputError(f"npm:{package}: expected a package's name, as in npm:lodash or npm:eslint@9")
    folder = files.cache_dir() / "npm" / hashlib.sha256(" ".join(sorted(packages)).encode()).hexdigest()[:16]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            npm = shutil.which("npm")
            if npm is None:
                raise InputError(f"npm:{packages[0]}: this source needs the npm command, which isn't installed")
            progress.say(f"Installing {len(packages)} npm packages")
            with files.new_folder(folder) as scratch:
                (scratch / "package.json").write_text("{}")
                command = [npm, "install", *_OPTIONS.split(), "--loglevel=error", "--", *packages]
                done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
                if done.returncode:
                    raise InputError(f"npm install failed: {' '.join(done.stderr.splitlines()[:2])}")
    return folder / "node_modules"
