"""Batches of pairs of views. Each is a function of its number alone, so a run resumes exactly on any mesh."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import grain
import numpy as np

from jaxcode.contrastive.corpus import FUNCTIONS_A_RECORD
from jaxcode.contrastive.views import Record
from jaxcode.nn import packing
from jaxcode.nn.packing import Packer, Rows

COLUMNS = ("ids", "lengths", "distinct")  # all that is read of a record
type Pair = tuple[int, np.ndarray, np.ndarray]  # a function's number and two of its views


class Batch(NamedTuple):
    query: Rows
    key: Rows
    # One entry a pair. They are folded into B rows only so that all arrays are sharded alike.
    query_slots: Any
    key_slots: Any
    functions: Any  # -1 where there is no pair


def supply(rows: int, length: int) -> float:
    """The tokens to offer `pack`: more than fit, so that there are short views to fill the gaps with."""
    return (1.15 * rows + 8) * length


def most_pairs(rows: int, length: int, mean_length: float) -> int:
    """Room for a batch whose functions are shorter than usual, which small batches often are."""
    return rows * min(packing.slots(length), math.ceil((1.1 + 6 / rows**0.5) * length / mean_length))


def pack(pairs: Sequence[Pair], rows: int, length: int, most: int) -> Batch:
    """Takes pairs in their order while they fit in sum, places those longest first, and fills up from the rest."""
    chosen: list[Pair] = []
    rest: list[Pair] = []
    room = [rows * length] * 2
    for function, one, other in pairs:
        if (len(one) - len(other)) * (room[0] - room[1]) < 0:
            one, other = other, one  # so that both sides fill at the same pace
        fits = len(one) <= room[0] and len(other) <= room[1] and len(chosen) < most
        (chosen if fits else rest).append((function, one, other))
        room = [room[0] - fits * len(one), room[1] - fits * len(other)]

    query, key = Packer(rows, length), Packer(rows, length)
    table, count = np.zeros((3, most), np.int32), 0
    table[2] = -1
    for group in (chosen, rest):
        for function, one, other in sorted(group, key=lambda pair: -len(pair[1]) - len(pair[2])):
            if count < most and query.fits(len(one)) and key.fits(len(other)):
                table[:, count] = query.add(one), key.add(other), function
                count += 1
    return Batch(query.rows, key.rows, *table.reshape(3, rows, -1))


class Batches(Sequence[Batch]):
    def __init__(self, records: Sequence[Record], rows: int, length: int, seed: int) -> None:
        self.records, self.rows, self.length, self.seed = records, rows, length, seed
        sample = [records[index] for index in range(min(len(records), 200))]
        mean_length = float(np.concatenate([record["lengths"] for record in sample]).clip(max=length).mean())
        functions = np.mean([len(record["distinct"]) for record in sample])
        self.most = most_pairs(rows, length, mean_length)
        self.stride = max(1, round(rows * length / (mean_length * functions)))
        self.order = grain.MapDataset.range(len(records)).shuffle(seed=seed).repeat()

    def __len__(self) -> int:
        return 1 << 48

    def __getitem__(self, number: Any) -> Any:
        rng = np.random.default_rng([self.seed, number])
        pairs: list[Pair] = []
        seen: set[int] = set()
        tokens = 0.0
        for place in itertools.count(number * self.stride):
            if len(seen) == len(self.records) or tokens >= supply(self.rows, self.length):
                break
            if (index := self.order[place]) not in seen:
                seen.add(index)
                drawn = self._draw(index, rng)
                tokens += sum(len(one) + len(other) for _, one, other in drawn) / 2
                pairs += drawn
        return pack(pairs, self.rows, self.length, self.most)

    def _draw(self, index: int, rng: np.random.Generator) -> list[Pair]:
        """Two different views of each function of a record."""
        record = self.records[index]
        ids, count = record["ids"], len(record["distinct"])
        lengths = record["lengths"].reshape(count, -1)
        starts = lengths.cumsum().reshape(count, -1) - lengths
        picks = np.arange(count)[:, None], rng.random(lengths.shape).argsort(1)[:, :2]
        spans = zip(starts[picks].tolist(), (starts + lengths.clip(max=self.length))[picks].tolist(), strict=True)
        return [
            (index * FUNCTIONS_A_RECORD + place, ids[lo[0] : hi[0]], ids[lo[1] : hi[1]])
            for place, (lo, hi) in enumerate(spans)
        ]
