"""Examples from files, from a commit, or from what is staged."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

from jaxcode import files, sources
from jaxcode.edits.rules import learning
from jaxcode.edits.rules.book import Book
from jaxcode.edits.rules.learning import Shown
from jaxcode.errors import InputError
from jaxcode.sources import git
from jaxcode.syntax import languages

type Found = tuple[str, Shown]  # with its language


def _text(path: Path) -> str:
    data = sources.contents(path)
    return files.decode_with_encoding(data, path)[0] if data else ""


def of_files(
    befores: Sequence[Path], afters: Sequence[Path], kept: Sequence[Path], language: str | None
) -> Iterator[Found]:
    if len(befores) != len(afters):
        raise InputError("each --before needs one --after")
    for before, after in (*zip(befores, afters, strict=True), *((path, path) for path in kept)):
        syntaxes = (languages.syntax_of(name) for name in (before, after, before.stem))
        if not (name := language or next((syntax.name for syntax in syntaxes if syntax), None)):
            raise InputError(f"{before}: its name doesn't tell its language; give --language")
        yield name, Shown(_text(before), _text(after), str(before))


def of_git(near: Path, revision: str | None) -> Iterator[Found]:
    """The files that a commit changed, or without one those that are staged, in the repository around a path."""
    repository = git.Repository.around(near)
    commit = repository.commit(revision) if revision else None
    for path, blobs in repository.changes(commit):
        if not (syntax := languages.syntax_of(path)) or sources.VENDORED.search(path):
            continue
        old, new = repository.blobs(blobs)
        if old and new:
            before, after = (files.decode_with_encoding(data, path)[0] for data in (old, new))
            yield syntax.name, Shown(before, after, path, os.fspath(repository.folder / posixpath.dirname(path)))


def family(language: str) -> str:
    """An edit of JavaScript applies to TypeScript too, and the other way."""
    return "javascript" if language == "typescript" else language


def books(found: Sequence[Found], strict: bool) -> list[Book]:
    names = {family(name): name for name, _ in sorted(found, key=lambda each: each[0])}
    own = {name: [shown for other, shown in found if family(other) == key] for key, name in names.items()}
    return [book for name in own if (book := learning.learn(own[name], name, strict)).entries]
