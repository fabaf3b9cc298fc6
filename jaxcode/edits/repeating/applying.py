"""Making an edit throughout a tree."""

import functools
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jaxcode import parallel, patches, sources
from jaxcode.edits.repeating import examples, tree
from jaxcode.edits.repeating.learned import LearnedEdit
from jaxcode.edits.repeating.tree import Opened, Target
from jaxcode.edits.rules.book import SURE_ENOUGH
from jaxcode.edits.rules.writing import Place
from jaxcode.errors import InputError

_BYTES_FOR_ALL_CORES = 1 << 20

type Chooser = Callable[[bytes], bool]  # is shown the diff of one place


class Change(NamedTuple):
    target: Target
    old: bytes = b""
    new: bytes = b""
    diff: bytes = b""
    places: int = 0
    by_network: int = 0
    refused: tuple[int, ...] = ()  # the lines of places where the result would have been broken
    unsure: tuple[int, ...] = ()  # and of those that may or may not be meant
    skipped: str = ""  # why the file wasn't read
    waits: bool = False  # for the network, or for the user


def _lines(opened: Opened, places: Sequence[Place]) -> tuple[int, ...]:
    return tuple(sorted({opened.document.source.count(b"\n", 0, place.start) + 1 for place in places}))


def _change(edits: Mapping[str, LearnedEdit], choose: Chooser | None, final: bool, target: Target) -> Change:
    """Unless `final`, it is done by the rules alone, and waits if they aren't enough."""
    edit = edits[examples.family(target.language)]
    try:
        data = sources.contents(target.path)
        if not (edit.book.may_match(data) or b"\0" in data):
            return Change(target)
        if tree.is_bundle(target, data):
            return Change(target, skipped="minified")
        opened = Opened(target, data)
        document, places = opened.document, edit.book.places(opened.document)
        if edit.network and final:
            places = edit.adviser.decide(document, places)
        elif not final and ((choose and places) or (edit.network and edit.adviser.has_questions(document, places))):
            return Change(target, waits=True)
        return _made(edit, opened, places, choose)
    except (OSError, InputError, RecursionError) as error:
        if target.path == target.root and not isinstance(error, RecursionError):
            raise
        return Change(target, skipped=tree.reason(target, error))


def _made(edit: LearnedEdit, opened: Opened, places: Sequence[Place], choose: Chooser | None) -> Change:
    target, rewrite = opened.target, functools.partial(edit.book.rewrite, opened.document)
    chosen = [place for place in places if place.belief > SURE_ENOUGH]
    if choose:
        diffs = (
            (place, patches.patch(target.name, opened.document.source, rewrite([place]).document.source))
            for place in places
        )
        chosen = [place for place, diff in diffs if diff and choose(diff)]
    unsure = _lines(opened, [] if choose else [place for place in places if place.belief <= SURE_ENOUGH])
    if not chosen:
        return Change(target, unsure=unsure)
    document, done, refused = rewrite(chosen, target.folder)
    new = opened.encoded(document) if document.source != opened.document.source else opened.data
    diff = patches.patch(target.name, opened.data, new)
    counts = (len(done), sum(place.by_network for place in done)) if diff else (0, 0)
    return Change(target, opened.data, new, diff, *counts, _lines(opened, refused), unsure)


def changes(
    edits: Sequence[LearnedEdit],
    paths: Sequence[Path],
    left_out: Sequence[Path],
    skipped: Counter[str],
    choose: Chooser | None = None,
) -> Iterator[Change]:
    """One for each file in the edits' languages. Files that need the network or the user are done in this process."""
    by_family = {examples.family(edit.book.language): edit for edit in edits}
    targets = list(tree.find(paths, by_family, left_out, skipped))
    large = sum(os.lstat(target.path).st_size for target in targets) > _BYTES_FOR_ALL_CORES
    first = functools.partial(_change, by_family, choose, False)
    for change in parallel.map_forked(first, targets) if large else map(first, targets):
        skipped[change.skipped] += bool(change.skipped)
        yield _change(by_family, choose, True, change.target) if change.waits else change
