"""What the data sets of edits share."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

import tensorflow_datasets as tfds

from jaxcode import files
from jaxcode.edits.data import inputs, records
from jaxcode.edits.data.building import Made
from jaxcode.edits.data.spool import Spool
from jaxcode.errors import InputError
from jaxcode.training import datasets

from .base import ArrayBuilder, shards

_RECORDS_A_SHARD = 4096


class EditsBuilder(ArrayBuilder, skip_registration=True):  # type: ignore[call-arg]
    VERSION = tfds.core.Version("1.0.0")
    arrays = records.ARRAYS
    reads_code: ClassVar[bool] = False  # and not edits
    for_evaluation: ClassVar[bool] = False

    def make(self, names: Sequence[str], skipped: Counter[str], seen: set[int]) -> Iterator[Made]:
        raise NotImplementedError

    def input_digest(self) -> str:
        if not self.settings.sources:
            raise InputError(f"{self.name} needs a source: give --source, or --config.data.sources")
        names = (*self.settings.sources, *self.settings.test_sources)
        self.facts["versions"] = {name: inputs.version(name, self.reads_code) for name in names}
        return str(self.facts["versions"])

    def _download_and_prepare(self, *args: Any, **kwargs: Any) -> None:
        folder, skipped, seen = Path(self.data_dir), Counter[str](), set[int]()
        self._spool = Spool(folder / "spool")
        # Test sources go first, so that a copy elsewhere is what gets dropped.
        for names, for_test in ((self.settings.test_sources, True), (self.settings.sources, self.for_evaluation)):
            if names:
                self._spool.add(self.make(names, skipped, seen), for_test)
        self._splits, facts = self._spool.split(self.settings.seed)
        if ("test" if self.for_evaluation else "train") not in self._splits:
            reasons = "".join(f"; {count:,} {reason}" for reason, count in (+skipped).items())
            raise InputError(f"{', '.join(self.settings.sources)}: no edits for {self.name}{reasons}")
        super()._download_and_prepare(*args, **kwargs)
        self._spool.path.unlink()
        facts |= {"system": "edits", "skipped": dict(sorted((+skipped).items()))}
        files.write_json(folder / datasets.FACTS, self.facts | facts)

    def _shard_iterators_per_split(self, dl_manager: Any) -> dict[str, list[Any]]:
        return {
            split: [functools.partial(self._spool.read, shard) for shard in shards(offsets, _RECORDS_A_SHARD)]
            for split, offsets in self._splits.items()
        }
