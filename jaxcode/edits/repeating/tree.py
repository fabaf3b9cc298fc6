"""The files that an edit may be made in: finding, reading and replacing them."""

import codecs
import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from jaxcode import files, patches, sources
from jaxcode.edits.repeating import examples
from jaxcode.edits.rules.parts import Document
from jaxcode.errors import InputError
from jaxcode.sources import git, trees
from jaxcode.syntax import languages


class Target(NamedTuple):
    path: str
    root: str  # the path that it was found under
    language: str

    @property
    def name(self) -> str:
        return patches.name_of(Path(self.path), Path(self.root))

    @property
    def folder(self) -> str:
        return os.fspath(Path(self.path).resolve().parent)


def find(
    paths: Sequence[Path], families: Collection[str], left_out: Sequence[Path], skipped: Counter[str]
) -> Iterator[Target]:
    """Each once. The `left_out` are passed over unless they are named."""
    seen = {os.path.realpath(path) for path in left_out} - {os.path.realpath(path) for path in paths}
    for root in paths:
        names = trees.Folder(root, "node_modules" in root.resolve().parts).names if root.is_dir() else [""]
        real = os.path.realpath(root)
        for name in names:
            syntax = languages.syntax_of(name or root)
            if syntax and examples.family(syntax.name) in families:
                if (key := f"{real}{os.sep * bool(name)}{name}") not in seen:
                    seen.add(key)
                    yield Target(os.fspath(root / name), os.fspath(root), syntax.name)
            elif not name:
                if len(paths) == 1:
                    raise InputError(f"{root}: not in the language of the examples")
                skipped["in another language"] += 1


class Opened:
    """A file whose text is put back in the encoding that it came in."""

    def __init__(self, target: Target, data: bytes) -> None:
        self.target, self.data = target, data
        text, encoding = files.decode_with_encoding(data, target.path) if data else ("", "utf-8")
        marks = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
        self._mark = next((mark for mark in marks if data.startswith(mark)), b"")
        self._encoding = marks.get(self._mark, "utf-8" if encoding == "ascii" else encoding)
        self.document = Document(text.removeprefix("\ufeff").encode(), languages.syntax_named(target.language))

    def encoded(self, document: Document) -> bytes:
        try:
            return self._mark + document.source.decode().encode(self._encoding)
        except UnicodeEncodeError:
            raise InputError(f"{self.target.path}: its encoding, {self._encoding}, can't hold the new text") from None


def is_bundle(target: Target, data: bytes) -> bool:
    return (
        target.path != target.root and target.language != "text" and sources.is_minified(Path(target.path).name, data)
    )


def replace(target: Target, old: bytes, new: bytes) -> bool:
    """Unless it has changed since it was read."""

    class Changed(Exception): ...

    try:
        with files.new_file(Path(target.path)) as file:
            file.write(new)
            if Path(target.path).read_bytes() != old:
                raise Changed
    except (Changed, FileNotFoundError):
        return False
    return True


def reason(target: Target, error: Exception) -> str:
    """For skipping a file."""
    return (
        str(error).removeprefix(f"{target.path}: ").partition(" (")[0]
        if isinstance(error, InputError)
        else "unreadable"
    )


class Code:
    """A project's own code: some paths, or else its working tree, or where it has none a commit's files."""

    def __init__(
        self, repository: git.Repository, paths: Sequence[Path], skipped: Counter[str], commit: str = ""
    ) -> None:
        self.repository, self.skipped = repository, skipped
        bare = commit or repository.run("rev-parse", "--is-inside-work-tree").strip() != b"true"
        self.paths = paths or [repository.folder] * (not bare)
        self._blobs = {} if self.paths else repository.tree(commit)
        self._targets: dict[str, Target] = {}

    def documents(self, names: Collection[str]) -> Iterator[tuple[str, Document]]:
        families = {examples.family(name) for name in names}
        found = find(self.paths, families, (), self.skipped) if families else iter(())
        stored = (Target(path, "", syntax.name) for path in self._blobs if (syntax := languages.syntax_of(path)))
        targets = [each for each in (*found, *stored) if examples.family(each.language) in families]
        targets = [each for each in targets if not sources.VENDORED.search(each.path.removeprefix(each.root))]
        blobs = self.repository.blobs([self._blobs[each.path] for each in targets if self._blobs])
        for target in targets:
            try:
                data = next(blobs) or b"" if self._blobs else sources.contents(target.path)
                if not is_bundle(target, data):
                    self._targets[target.path] = target
                    yield target.path, Opened(target, data).document
            except (OSError, InputError) as error:
                self.skipped[reason(target, error)] += 1

    def open(self, path: str) -> Opened:
        target = self._targets[path]
        return Opened(
            target,
            next(self.repository.blobs([self._blobs[path]])) or b"" if self._blobs else sources.contents(target.path),
        )
