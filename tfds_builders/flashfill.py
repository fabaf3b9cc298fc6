"""The `flashfill` data set."""

import collections
import functools
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow_datasets as tfds

from jaxcode import files, parallel, progress
from jaxcode.synthesis.data import records
from jaxcode.synthesis.data.sampler import Settings
from jaxcode.synthesis.language import tokens
from jaxcode.training import datasets

from . import BUILDERS
from .base import Builder, flat_arrays, shards

_BLOCKS_A_SHARD = 64


class Flashfill(Builder):
    VERSION = tfds.core.Version("1.0.0")
    settings_type = Settings

    def _info(self) -> tfds.core.DatasetInfo:
        arrays = flat_arrays(records.ARRAYS)
        features = tfds.features.FeaturesDict({"tasks": tfds.features.Text(), **arrays})
        return tfds.core.DatasetInfo(builder=self, description=BUILDERS[self.name], features=features)

    def _download_and_prepare(self, *args: Any, **kwargs: Any) -> None:
        self._counts = {"train": self.settings.tasks} | dict.fromkeys(("validation", "test"), self.settings.held_out)
        self._lengths: collections.Counter[int] = collections.Counter()
        with progress.bar(None, "Drawing", "tasks", total=sum(self._counts.values())) as self._bar:
            super()._download_and_prepare(*args, **kwargs)
        lengths = [self._lengths[length] for length in range(self.settings.max_tokens + 1)]
        facts = {"system": "synthesis", "tasks": self._counts, "examples_by_program_length": lengths}
        files.write_text(Path(self.data_dir) / tokens.ASSET, records.vocabulary_of(self.settings.language).json)
        files.write_json(Path(self.data_dir) / datasets.FACTS, self.facts | facts)

    def _shard_iterators_per_split(self, dl_manager: Any) -> dict[str, list[Any]]:
        blocks = {
            split: [(split, number, len(own)) for number, own in enumerate(shards(range(count), records.BLOCK))]
            for split, count in self._counts.items()
        }
        # TFDS writes the shards in order, so they all draw on one pass over the blocks.
        workers = 1 if self.workers == -1 and len(blocks["train"]) == 1 else self.workers
        made = parallel.map_in_order(records.make_block, itertools.chain(*blocks.values()), workers, self.settings)
        return {
            split: [functools.partial(self._shard, made, len(shard)) for shard in shards(own, _BLOCKS_A_SHARD)]
            for split, own in blocks.items()
            if own
        }

    def _shard(self, made: Iterator[list[records.Record]], count: int) -> Iterator[tuple[int, records.Record]]:
        for key, record in enumerate(record for block in itertools.islice(made, count) for record in block):
            lengths = record["lengths"].reshape(-1, len(records.RUNS))[:, list(records.RUNS).index("tokens")]
            self._lengths.update(lengths[np.nonzero(lengths)].tolist())
            self._bar.update(record["tasks"].count("\n") + 1)
            yield key, record
