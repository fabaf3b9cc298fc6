"""What the data sets of labelled functions share."""

import collections
import functools
import hashlib
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

import tensorflow_datasets as tfds

from jaxcode import files, parallel, sources
from jaxcode.contrastive import corpus
from jaxcode.contrastive.tasks import data
from jaxcode.contrastive.tasks.data import Labelled
from jaxcode.errors import InputError
from jaxcode.syntax.subwords import TOKENIZER, Subwords
from jaxcode.training import datasets, locating

from .base import ArrayBuilder


class LabelledBuilder(ArrayBuilder, skip_registration=True):  # type: ignore[call-arg]
    VERSION = tfds.core.Version("1.0.0")
    settings_type, arrays = data.Settings, data.ARRAYS
    system: ClassVar[str]
    labeller: ClassVar[Any]

    @functools.cached_property
    def subwords(self) -> Subwords:
        return Subwords.load(locating.find(self.settings.tokenizer))

    def code_settings(self) -> data.Settings:
        """With only the sources that are code."""
        return self.settings

    def ready_made(self, split: str) -> Iterator[Labelled]:
        """From the other sources."""
        return iter(())

    def input_digest(self) -> str:
        own = self.code_settings()
        return (
            sources.digest(own.sources)
            + sources.digest(own.test_sources)
            + hashlib.sha256(self.subwords.json.encode()).hexdigest()
        )

    def _download_and_prepare(self, *args: Any, **kwargs: Any) -> None:
        folder, own = Path(self.data_dir), self.code_settings()
        self._corpus = corpus.Corpus(folder / "spool", {}, {})
        if own.sources:
            self._corpus = corpus.gather(own.for_corpus(), self._corpus.spool, self.workers)
        self._counts: dict[str, Counter[str]] = collections.defaultdict(Counter)
        self._sizes: Counter[int] = Counter()
        # TFDS wants to know which splits have something before it writes any.
        self._splits = [split for split in ("train", "validation", "test") if next(self._functions(split, 1), None)]
        if "train" not in self._splits:
            raise InputError(f"{', '.join(self.settings.sources)}: no function with {self.system} to train on")
        super()._download_and_prepare(*args, **kwargs)
        self._corpus.spool.unlink(missing_ok=True)
        counts = {"functions": self._counts, "functions_by_labels": [self._sizes[size] for size in range(13)]}
        files.write_text(folder / TOKENIZER, self.subwords.json)
        files.write_json(folder / datasets.FACTS, self.facts | self._corpus.facts | counts | {"system": self.system})

    def _functions(self, split: str, workers: parallel.Workers) -> Iterator[Labelled]:
        runs: Sequence[corpus.Run] = self._corpus.splits.get(split, ())
        functions = (function[1:] for run in runs for function in corpus.read_run(self._corpus.spool, run))
        jobs = itertools.batched(functions, 256)
        labelled = parallel.map_in_order(data.label_all, jobs, workers, type(self).labeller, self.subwords.json)
        return itertools.chain(self.ready_made(split), itertools.chain.from_iterable(labelled))

    def _shard_iterators_per_split(self, dl_manager: Any) -> dict[str, list[Any]]:
        return {split: [functools.partial(self._shard, split)] for split in self._splits}

    def _shard(self, split: str) -> Iterator[tuple[int, Any]]:
        def counted() -> Iterator[Labelled]:
            for function in self._functions(split, self.workers):
                self._counts[split][function.language] += 1
                self._sizes[len(function.labels)] += 1
                yield function

        return enumerate(data.records_of(counted()))
