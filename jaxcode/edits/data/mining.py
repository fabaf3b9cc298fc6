"""Small edits from a git history."""

import contextlib
import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterator

from jaxcode import files, sources
from jaxcode.edits.data import sentences, statements
from jaxcode.edits.edit import Edit
from jaxcode.errors import InputError
from jaxcode.sources import git
from jaxcode.syntax import languages

CODE = ("csharp", "javascript", "python", "typescript")
_HUNK = re.compile(rb"\n@@ .*")
_REPLACES = re.compile(rb"\n-.*\n(?:\\.*\n)?\+")


def of_lines(lines: list[str], syntax: languages.Syntax, most_tokens: int) -> Iterator[Edit]:
    """Of one hunk, whose lines each start with a space, - or +."""
    if not syntax.grammars:
        return sentences.changed(lines, most_tokens)
    at_end = any(line[0] != " " for line in lines[-statements.LONGEST :])
    return statements.changed(lines, syntax, most_tokens, at_end)


def between(old: str, new: str, syntax: languages.Syntax, most_tokens: int) -> Iterator[Edit]:
    """Of two versions of a file."""
    diff = "\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=statements.LONGEST))
    for hunk in re.split(r"\n@@ .*\n", diff)[1:]:
        yield from of_lines(hunk.split("\n"), syntax, most_tokens)


def _of_patch(
    repository: git.Repository, patch: git.Patch, syntax: languages.Syntax, most_tokens: int, skipped: Counter[str]
) -> Iterator[Edit]:
    if not patch.hunks:  # git takes UTF-16 for binary
        texts = []
        for data in repository.blobs(patch.blobs):
            with contextlib.suppress(InputError):
                texts += [files.decode_with_encoding(data, patch.path)[0]] if data else []
        if len(texts) == 2:
            yield from between(texts[0], texts[1], syntax, most_tokens)
        else:
            skipped["binary or very large files"] += 1
    for hunk in _HUNK.split(patch.hunks)[1:]:
        if _REPLACES.search(hunk):
            try:
                text = hunk.decode() if hunk.isascii() else files.decode_with_encoding(hunk, patch.path)[0]
            except InputError:
                skipped["hunks that aren't text"] += 1
                continue
            lines = text.replace("\r", "").replace("\ufeff", "").split("\n")
            yield from of_lines([line for line in lines if line and line[0] != "\\"], syntax, most_tokens)


def mine(
    repository: git.Repository,
    names: Collection[str],
    most_tokens: int,
    skipped: Counter[str],
    skip_commits: str = "",
    last: str = "HEAD",
    repeats: bool = False,
) -> Iterator[Edit]:
    """The distinct edits in those languages, the oldest first. `skip_commits` is a pattern for their subjects.

    With `repeats`, an edit is given again for each commit that makes it.
    """
    extensions = [extension for name in names for extension in languages.syntax_named(name).extensions]
    unwanted, seen = re.compile(skip_commits or "(?!)", re.IGNORECASE), set[int]()
    for patch in repository.patches(repository.commits(last), extensions, statements.LONGEST, skipped):
        syntax = languages.syntax_of(patch.path)
        if sources.VENDORED.search(patch.path):
            skipped["changes to vendored or generated files"] += 1
        elif unwanted.search(patch.commit.subject):
            skipped["changes in commits left out by their subject"] += 1
        elif syntax and syntax.name in names:
            for edit in _of_patch(repository, patch, syntax, most_tokens, skipped):
                if (key := edit.fingerprint() ^ hash(patch.commit.id * repeats)) not in seen:
                    seen.add(key)
                    yield Edit(*edit[:5], repository.name, patch.commit.id, patch.path)
