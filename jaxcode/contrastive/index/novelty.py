"""Which groups of clones are new, so that an old repository can check only those."""

import collections
import functools
import os
from collections.abc import Sequence
from pathlib import Path

from jaxcode import files
from jaxcode.contrastive.index import catalogue
from jaxcode.contrastive.index.catalogue import Entry
from jaxcode.contrastive.index.clones import Group
from jaxcode.errors import InputError
from jaxcode.sources import SourceFile, git
from jaxcode.syntax import languages


class Baseline:
    """An earlier output of `clones --json`. A function is known by its text, or by its file and name."""

    def __init__(self, path: Path) -> None:
        self._groups: dict[str | tuple[str, str], set[int]] = collections.defaultdict(set)
        try:
            groups = files.read_json(path)["groups"]
            self._sizes = [len(group["members"]) for group in groups]
            for number, group in enumerate(groups):
                for member in group["members"]:
                    self._groups[member["digest"]].add(number)
                    self._groups[os.path.normpath(member["path"]), member["name"]].add(number)
        except (KeyError, TypeError):
            raise InputError(f"{path}: not an output of `jaxcode clones --json`") from None

    def is_new(self, group: Group) -> bool:
        """Unless all its members were in groups before, which were as large together."""
        known = [
            self._groups[each.digest] or self._groups[os.path.normpath(each.path), each.name] for each in group.members
        ]
        return not all(known) or sum(self._sizes[number] for number in set().union(*known)) < len(known)


class Revision:
    """The functions that a repository had at some commit. The working files are compared without git's filters."""

    def __init__(self, revision: str, paths: Sequence[Path]) -> None:
        self._repository = git.Repository.around(paths[0])
        self._top = self._repository.folder
        if outside := [path for path in paths if not path.resolve().is_relative_to(self._top)]:
            raise InputError(f"{outside[0]}: outside {self._top}, to which --since refers")
        self._tree = self._repository.tree(self._repository.commit(revision))
        self._digests = functools.cache(self._digests_of)

    def _digests_of(self, name: str) -> collections.Counter[str]:
        return collections.Counter(
            digest for blob in self._repository.blobs([self._tree[name]]) for digest in _digests(name, blob)
        )

    @functools.cached_property
    def _moved(self) -> collections.Counter[str]:
        """The functions of files that are gone, which may have been renamed."""
        gone = [name for name in self._tree if languages.of_path(name) and not (self._top / name).exists()]
        blobs = self._repository.blobs([self._tree[name] for name in gone])
        return collections.Counter(
            digest for name, blob in zip(gone, blobs, strict=True) for digest in _digests(name, blob)
        )

    def is_new(self, group: Group) -> bool:
        """If a member was added or changed."""
        copies = collections.Counter((self._name(member), member.digest) for member in group.members)
        added: collections.Counter[str] = collections.Counter()
        for (name, digest), count in copies.items():
            added[digest] += max(0, count - (self._digests(name)[digest] if name in self._tree else 0))
        return bool(+added and added - self._moved)

    def _name(self, entry: Entry) -> str:
        return Path(entry.path).resolve().relative_to(self._top).as_posix()


def _digests(name: str, blob: bytes | None) -> list[str]:
    language = languages.of_path(name)
    try:
        found = catalogue.functions_of(SourceFile("", name, language.name, blob)) if language and blob else []
    except InputError:
        return []
    return [catalogue.digest_of(each.code, language.name) for each in found if language]
