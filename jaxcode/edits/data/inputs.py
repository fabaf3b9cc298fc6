"""What the builders read: git repositories, files of edits, and source trees."""

import contextlib
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from jaxcode import files, sources
from jaxcode.edits.data import formats, mining
from jaxcode.edits.data.settings import Mined
from jaxcode.edits.edit import Edit
from jaxcode.errors import InputError
from jaxcode.sources import SourceFile, git


def edits(source: str, names: Sequence[str], settings: Mined, skipped: Counter[str]) -> Iterator[Edit]:
    """Those in the languages named, of a history or a file."""
    if git.is_repository(source):
        yield from mining.mine(git.Repository(source), names, settings.max_tokens, skipped, settings.skip_commits)
        return
    for edit in formats.read(Path(source).expanduser()):
        if edit.language in names:
            yield edit
        else:
            skipped["edits in another language"] += 1


def code(source: str, skipped: Counter[str]) -> Iterator[tuple[SourceFile, str]]:
    """Each source file with its text: of a repository's newest commit, or of whatever `code_views` reads."""
    found = (
        sources.newest(git.Repository(source)) if git.is_repository(source) else sources.read([source], skipped, True)
    )
    for file in found:
        with contextlib.suppress(InputError):
            yield file, files.decode_with_encoding(file.data, file.path)[0]


def version(source: str, of_code: bool) -> str:
    """Changes whenever the source's contents do."""
    if git.is_repository(source):
        repository = git.Repository(source)
        return f"{repository.head()}, {len(repository.commits())} commits"
    if of_code:
        return sources.digest([source], True)
    if not (path := Path(source).expanduser()).is_file():
        raise InputError(f"{source}: not a git repository or a file of edits")
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
