"""Training batches. Rows of like size go together, and a batch is padded only to the least of a few sizes."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from ml_collections import ConfigDict

from jaxcode.synthesis import characters
from jaxcode.synthesis.characters import Examples
from jaxcode.synthesis.data.records import ROWS_A_RECORD, RUNS, Record
from jaxcode.synthesis.data.sampler import MOST_SHOWN
from jaxcode.training import config as configs

_WINDOW = 16  # steps whose rows are sorted together
_LIMITS = {"inputs": "max_input", "queries": "max_input", "outputs": "max_output", "answers": "max_output"}


class Batch(NamedTuple):
    examples: Examples
    targets: Any  # B x G x T: the program's tokens, or for induction the answer's characters
    cursors: Any  # B x E x T
    real: Any  # B x G x T: false for padding


class Batches(Sequence[Batch]):
    """Endless. A batch depends only on the seed and its number."""

    def __init__(self, records: Sequence[Record], config: ConfigDict) -> None:
        self.records, self.config, self.induces = records, config, config.model.variant == "induction"
        self.names = ["inputs", "outputs", *(("queries", "answers") if self.induces else ("tokens", "cursors"))]
        self.limits = np.array([config.data[_LIMITS.get(name, "max_tokens")] for name in self.names])
        # The parts of a batch must be as wide as each other, so those are neither sorted nor narrowed.
        whole = config.parts == 1
        self._steps, self._accumulate = (_WINDOW, int(config.accumulate)) if whole else (1, 1)
        self._size, self._paddings = configs.part_rows(config), sorted(config.paddings) * whole
        self._window = functools.lru_cache(2)(self._make_window)
        self._order = functools.lru_cache(2)(
            lambda epoch: np.random.default_rng([config.seed, epoch]).permutation(len(records))
        )

    def __len__(self) -> int:
        return 2**62

    def _rows(self, number: int) -> list[np.ndarray]:
        """Of a record: each of the runs, padded; their lengths; and the owners."""
        epoch, place = divmod(number, len(self.records))
        record = self.records[int(self._order(epoch)[place])]
        lengths = record["lengths"].reshape(-1, MOST_SHOWN, len(RUNS))[..., list(map(list(RUNS).index, self.names))]
        runs = [characters.padded(record[name], lengths[..., n], self.limits[n]) for n, name in enumerate(self.names)]
        again = np.arange(ROWS_A_RECORD) % len(lengths)  # a block's last record is short
        return [array[again] for array in (*runs, lengths, record["owners"].reshape(-1, MOST_SHOWN))]

    def _make_window(self, number: int) -> tuple[list[np.ndarray], np.ndarray]:
        """Its arrays, and the rows of each of its steps."""
        rows = self._steps * self._accumulate * self._size
        count = math.ceil(rows / ROWS_A_RECORD)
        records = map(self._rows, range(number * count, (number + 1) * count))
        arrays = [np.concatenate(column)[:rows] for column in zip(*records, strict=True)]
        steps = np.argsort((arrays[-2] / self.limits).max((1, 2)), kind="stable").reshape(self._steps, -1)
        return arrays, np.random.default_rng([self.config.seed, number, 1]).permutation(steps)

    def __getitem__(self, number: Any) -> Any:
        step, part = divmod(number, self._accumulate)
        arrays, steps = self._window(step // self._steps)
        rows = steps[step % self._steps]
        longest = arrays[-2][rows].max((0, 1))
        sizes = (np.ceil(self.limits * share).astype(int) for share in (*self._paddings, 1))
        widths = next(size for size in sizes if (longest <= size).all())
        *runs, lengths, owners = (array[rows[part :: self._accumulate]] for array in arrays)
        inputs, outputs, third, fourth = (run[..., :width] for run, width in zip(runs, widths, strict=True))
        groups = owners[:, None] == np.arange(1, 2 + (self.config.data.fewest_shown < MOST_SHOWN))[:, None]
        queries, targets, cursors = (third, fourth, fourth * 0) if self.induces else (inputs[..., :0], third, fourth)
        first = np.arange(len(groups))[:, None], groups.argmax(-1)
        real = (np.arange(widths[3]) < lengths[first][..., 3:]) & groups.any(-1, keepdims=True)
        return Batch(Examples(inputs, outputs, queries, groups), targets[first], cursors, real)
