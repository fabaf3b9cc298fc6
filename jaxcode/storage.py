"""Folders in a bucket. Each has a copy in the cache, which is what jaxcode reads and writes; only checkpoints go
straight to the bucket."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jaxcode import files
from jaxcode.errors import InputError

CHECKPOINTS = "checkpoints"
_BUCKET = re.compile(r"gs://?(.+)")  # a path object drops the second slash
_sent: dict[Path, tuple[int, int]] = {}


def _copies() -> Path:
    return files.cache_dir() / "gs"


def local(path: str | os.PathLike[str]) -> Path:
    """The path itself, or the place of its copy."""
    match = _BUCKET.fullmatch(os.fspath(path))
    if match and ".." in Path(match[1]).parts:
        raise InputError(f"{os.fspath(path)}: a path in a bucket can't hold `..`")
    return _copies() / match[1].lstrip("/") if match else Path(path)


def name(path: Path) -> str:
    """As its user knows it."""
    return f"gs://{path.relative_to(_copies()).as_posix()}" if is_copy(path) else str(path)


def is_copy(path: Path) -> bool:
    return _copies() in path.parents


def home(path: Path) -> Any:
    """Where a path's contents really live, as a path object."""
    if not is_copy(path):
        return path
    from etils import epath

    return epath.Path(name(path))


def _walk(folder: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for entry in folder.iterdir() if folder.is_dir() else ():
        if entry.is_dir() and entry.name != CHECKPOINTS and not entry.name.startswith("."):
            yield from _walk(entry, f"{prefix}{entry.name}/")
        elif not entry.is_dir() and not entry.name.startswith("."):
            yield prefix + entry.name, entry


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def fetched(path: str | os.PathLike[str], exactly: bool = False) -> Path:
    """As `local`, with the copy brought up to date. With `exactly`, what the bucket lacks is removed from it."""
    if is_copy(folder := local(path)):
        try:
            found = dict(_walk(home(folder)))
        except ImportError as error:
            raise InputError(f"{name(folder)}: needs `pip install gcsfs` ({error})") from None
        for own, entry in found.items():
            target, stat = folder / own, entry.stat()
            if not target.exists() or (target.stat().st_size, int(target.stat().st_mtime)) != (stat.length, stat.mtime):
                target.parent.mkdir(parents=True, exist_ok=True)
                with entry.open("rb") as source, files.new_file(target) as out:
                    shutil.copyfileobj(source, out)
                os.utime(target, (stat.mtime, stat.mtime))
            _sent[target] = _stamp(target)
        for own, entry in _walk(folder) if exactly else ():
            if own not in found:
                entry.unlink()
    return folder


def publish(path: Path) -> None:
    """Sends what changed in a copy to its bucket. The files that mark a folder as whole go last."""
    if is_copy(path):
        found = [entry for _, entry in _walk(path)] if path.is_dir() else [path]
        for entry in sorted(found, key=lambda entry: entry.name in ("model.json", "facts.json", "evaluation.json")):
            if _sent.get(entry) != (stamp := _stamp(entry)):
                home(entry).parent.mkdir(parents=True, exist_ok=True)
                with entry.open("rb") as source, home(entry).open("wb") as out:
                    shutil.copyfileobj(source, out)
                _sent[entry] = stamp
