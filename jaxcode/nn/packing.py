"""Rows that hold several sequences end to end, so that next to nothing is padding."""

import bisect
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

_TOKENS_A_SLOT = 16


class Rows(NamedTuple):
    ids: Any  # each of these is BxL
    segments: Any  # a row's sequences count from 1, and its padding is 0
    positions: Any  # within the sequence


def slots(length: int) -> int:
    """The most sequences that a row holds."""
    return max(1, length // _TOKENS_A_SLOT)


class Packer:
    """Puts each sequence into the fullest row that has room."""

    def __init__(self, rows: int, length: int) -> None:
        self.rows = Rows(*np.zeros((3, rows, length), np.int32))
        self._length, self._positions = length, np.arange(length)
        self._counts = [0] * rows
        self._room = [(length, row) for row in range(rows)]  # sorted

    def fits(self, size: int) -> bool:
        return bool(self._room) and self._room[-1][0] >= size

    def add(self, ids: Sequence[int] | np.ndarray) -> int:
        """Places a sequence that fits. Returns its slot: its row times `slots(length)`, plus its place in the row."""
        size, most = len(ids), slots(self._length)
        room, row = self._room.pop(bisect.bisect_left(self._room, (size,)))
        place, where = self._counts[row], (row, slice(self._length - room, self._length - room + size))
        self.rows.ids[where], self.rows.segments[where], self.rows.positions[where] = (
            ids,
            place + 1,
            self._positions[:size],
        )
        self._counts[row] += 1
        if place + 1 < most:
            bisect.insort(self._room, (room - size, row))
        return row * most + place
