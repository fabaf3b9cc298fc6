"""Records: a few edits with their default layout, so that training parses nothing.

Edits of one `kin` are the same change at different places, or code that this change leaves alone.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from jaxcode.edits import rows
from jaxcode.edits.edit import Edit
from jaxcode.edits.layouts import spans
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.rows import Laid

EDITS_A_RECORD = 16  # TFDS's cost is by the record
ARRAYS = {"kin": np.int32, "laid": np.uint8, "edits": np.uint8}

type Record = dict[str, Any]
type Family = tuple[int, list[Example]]


def shape(example: Example) -> int:
    """Equal for edits that drop and add the same tokens in the same order, however often, and move code alike."""
    changes, added, position = set(), list[str](), 0
    old, kept = example.old, set(example.origins)
    for piece in (*example.script, range(len(old.tokens), len(old.tokens))):
        if isinstance(piece, str):
            added.append(piece)
            continue
        dropped = [old.tokens[place] for place in range(position, piece.start) if place not in kept]
        if added or piece.start != position:
            changes.add((*dropped, "\1" if piece.start < position else "\2", *added))
        added, position = [], piece.stop
    return rows.hashed(repr(sorted(changes)))


def make(families: Iterable[Family]) -> Iterator[Record]:
    """A family is never parted."""
    held: list[tuple[int, Example]] = []
    for kin, examples in families:
        if held and len(held) + len(examples) > EDITS_A_RECORD:
            yield _record(held)
            held = []
        held += [(kin, example) for example in examples]
    if held:
        yield _record(held)


def _record(held: Sequence[tuple[int, Example]]) -> Record:
    laid = [spans.SpanWriter(example, 0).lay() for _, example in held]
    sizes = [(len(each.items), len(each.steps)) for each in laid]
    numbers = np.concatenate([np.ravel(sizes), *(array.ravel() for each in laid for array in each)], dtype=np.int32)
    return {
        "kin": np.array([kin for kin, _ in held], np.int32),
        "laid": np.frombuffer(zlib.compress(numbers.tobytes(), 1), np.uint8),
        "edits": np.frombuffer(json.dumps([example.edit for _, example in held]).encode(), np.uint8),
    }


def edits_of(record: Record) -> list[Edit]:
    return [Edit(*fields) for fields in json.loads(record["edits"].tobytes())]


def families_of(record: Record) -> list[Family]:
    numbers, count = np.frombuffer(zlib.decompress(record["laid"].tobytes()), np.int32), len(record["kin"])
    sizes, at = numbers[: 2 * count].reshape(-1, 2).tolist(), 2 * count
    found: dict[int, list[Example]] = {}
    for kin, edit, own in zip(record["kin"].tolist(), edits_of(record), sizes, strict=True):
        arrays = []
        for length, width in (*zip(own, spans.COLUMNS, strict=True), (1, rows.WORDS)):
            arrays.append(numbers[at : at + length * width].reshape(length, width))
            at += length * width
        found.setdefault(kin, []).append(Example(edit, Laid(arrays[0], arrays[1], arrays[2][0])))
    return list(found.items())
