"""Examples as arrays, packed several to a row.

An example has items, which a network reads, and steps, which it writes or reads as a script. Each is a row of whole
numbers. All layouts start with the columns named here, and positions in them count from the example's first item.
"""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

ASSET = "vocabulary.json"
HASH, ID, ROLE, POINTER = range(4)  # of a token; its place in the vocabulary and among the example's words; of steps
UNKNOWN, STOP = "\0unknown", "\0stop"
WORDS = 20
TAGS = 2048  # node types and fields share one table, by their hashes
_ITEMS_AN_EXAMPLE = 10


def hashed(token: str) -> int:
    """Never 0, which stands for no token."""
    return zlib.crc32(token.encode(errors="replace")) >> 1 or 1


def hashed_words(words: Sequence[str]) -> np.ndarray:
    return np.array([hashed(word) if word else 0 for word in words] or [0] * WORDS, np.int32)


class Laid(NamedTuple):
    items: np.ndarray
    steps: np.ndarray
    words: np.ndarray = np.zeros(WORDS, np.int32)  # hashes of the words that travel with Δ


class Rows(NamedTuple):
    items: Any  # BxLxF
    segments: Any  # BxL: a row's examples count from 1, and its padding is 0
    positions: Any  # BxL
    steps: Any  # BxTxG
    owners: Any  # BxT: as `segments`
    places: Any  # BxT: as `positions`
    bases: Any  # BxT: where the owner's items start

    @property
    def slots(self) -> int:
        return slots(self.items.shape[1])


def slots(length: int) -> int:
    """The most examples that a row holds."""
    return max(1, length // _ITEMS_AN_EXAMPLE)


class Vocabulary:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = list(tokens)
        hashes = np.array([hashed(token) for token in tokens], np.int32)
        self._ids = hashes.argsort(kind="stable")
        self._sorted = hashes[self._ids]

    @classmethod
    def of(cls, counts: Counter[str], size: int) -> "Vocabulary":
        """Punctuation and node types go first: only words can be had from the example instead."""
        ranked = sorted(counts, key=lambda token: (is_word(token) or counts[token] < 3, -counts[token], token))
        return cls([UNKNOWN, STOP, *ranked][:size])

    @property
    def json(self) -> str:
        return json.dumps(self.tokens)

    def spell(self, values: np.ndarray, words: np.ndarray) -> None:
        """Fills the columns `ID` and `ROLE`, given the words that go with each item or step."""
        hashes = values[..., HASH]
        found = np.searchsorted(self._sorted, hashes).clip(max=len(self._sorted) - 1)
        values[..., ID] = np.where(self._sorted[found] == hashes, self._ids[found], 0)
        equal = (words == hashes[..., None]) & (words != 0)
        values[..., ROLE] = np.where(equal.any(-1), equal.argmax(-1) + 1, 0)


def is_word(token: str) -> bool:
    return bool(token.strip("!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~")) and token[0] != "\0"


class Packer:
    """Puts each example into the fullest row that has room for both its items and its steps."""

    def __init__(self, rows: int, length: int, steps: int, like: Laid, most: int = 0) -> None:
        self.slots = slots(length)
        self._length, self._steps, self._most = length, steps, most or self.slots
        of_items, of_steps = (rows, length), (rows, steps)
        shapes = [(*of_items, like.items.shape[1]), *[of_items] * 2, (*of_steps, like.steps.shape[1]), *[of_steps] * 3]
        self._rows = Rows(*(np.zeros(shape, np.int32) for shape in shapes))
        self._words = np.zeros((rows, self.slots + 1, WORDS), np.int32)
        self._filled, self._written, self._counts = np.zeros((3, rows), np.int32)
        self._counting = np.arange(max(length, steps))

    def add(self, laid: Laid) -> int:
        """Its slot: its row times `slots`, plus its place in the row. Or -1, if there is no room."""
        size, count = len(laid.items), len(laid.steps)
        room = (self._filled <= self._length - size) & (self._written <= self._steps - count)
        room &= self._counts < self._most
        row = int((room * (self._filled + 1)).argmax())
        if not room[row]:
            return -1
        lo, first, number, rows = int(self._filled[row]), int(self._written[row]), int(self._counts[row]), self._rows
        items, steps = (row, slice(lo, lo + size)), (row, slice(first, first + count))
        rows.items[items], rows.segments[items], rows.positions[items] = laid.items, number + 1, self._counting[:size]
        rows.steps[steps], rows.owners[steps], rows.places[steps] = laid.steps, number + 1, self._counting[:count]
        rows.bases[steps], self._words[row, number + 1] = lo, laid.words
        self._filled[row], self._written[row], self._counts[row] = lo + size, first + count, number + 1
        return row * self.slots + number

    def add_all(self, examples: Iterable[Laid]) -> list[int]:
        """The slot of each. The longest are placed first."""
        ranked = sorted(enumerate(examples), key=lambda pair: -len(pair[1].items))
        return [slot for _, slot in sorted((number, self.add(laid)) for number, laid in ranked)]

    def finish(self, vocabulary: Vocabulary) -> Rows:
        rows = np.arange(len(self._words))[:, None]
        vocabulary.spell(self._rows.items, self._words[rows, self._rows.segments])
        vocabulary.spell(self._rows.steps, self._words[rows, self._rows.owners])
        return self._rows
