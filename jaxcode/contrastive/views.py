"""The records of `code_views`: a few functions, each with the subword ids of its views."""

import functools
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from jaxcode import parallel
from jaxcode.contrastive import transforms
from jaxcode.contrastive.augmenter.program import Program
from jaxcode.contrastive.corpus import Corpus, Run, Settings, read_run
from jaxcode.errors import InputError
from jaxcode.syntax import languages
from jaxcode.syntax.languages import Language
from jaxcode.syntax.subwords import Subwords, as_ids, hide_docstrings

MAX_LENGTH = 1024
type Record = Mapping[str, Any]


def make_views(code: str, language: str, subwords: Subwords, settings: Settings) -> tuple[list[bytes], int]:
    """The function itself and then its variants, encoded; and how many of them are distinct."""
    table = languages.named(language)
    program = Program(code, table, transforms.select(None, settings.lossy), isolated=True)
    hide_docstrings(program.tree)
    rng = random.Random(f"{settings.seed} {code}")
    views: list[bytes] = []
    seen: set[bytes] = set()
    stream = program.tree.stream
    for spare in reversed(range(-settings.views, settings.views)):
        encoded = subwords.encode_stream(stream, table)
        plain = b"".join(encoded)
        if plain not in seen or spare < 0:
            if seen:
                subwords.regularise(stream, encoded, settings.subword_rate, settings.subword_alpha, rng)
            seen.add(plain)
            views.append(b"".join(encoded)[: 2 * MAX_LENGTH])
            if len(views) == settings.views:
                break
        stream = program.variant(rng).stream
    return views, len(seen)


def as_subwords(
    code: str, language: Language, subwords: Subwords, chosen: set[str], count: int, seed: int
) -> list[str]:
    """Variants as the encoder reads them. Under the transform "subwords", every word is cut at random."""
    program, rng = Program(code, language, chosen), random.Random(seed)
    hide_docstrings(program.tree)
    shown = []
    for _ in range(count):
        variant = program.variant(rng)
        encoded = subwords.encode_stream(variant.stream, language)
        subwords.regularise(variant.stream, encoded, "subwords" in variant.transforms, Settings.subword_alpha, rng)
        shown.append(subwords.show(as_ids(b"".join(encoded))))
    return shown


_subwords = functools.lru_cache(1)(Subwords)


def _make_record(
    job: tuple[str, Sequence[tuple[str, str, str, str]]], tokenizer: str, settings: Settings
) -> Record | None:
    project, functions = job
    columns: dict[str, list[Any]] = defaultdict(list)
    encoded: list[bytes] = []
    for path, language, name, code in functions:
        try:
            views, distinct = make_views(code, language, _subwords(tokenizer), settings)
        except InputError:
            continue  # it parses only in its place
        encoded += views
        for column, value in {
            "path": path,
            "language": language,
            "name": name,
            "code": code,
            "distinct": distinct,
        }.items():
            columns[column].append(value)
    if not encoded:
        return None
    lengths = np.array([len(view) // 2 for view in encoded], np.int32)
    counts = np.array(columns.pop("distinct"), np.int32)
    return {
        **columns,
        "distinct": counts,
        "project": project,
        "lengths": lengths,
        "ids": as_ids(b"".join(encoded)),
    }


def make_records(
    corpus: Corpus, runs: Iterable[Run], settings: Settings, workers: parallel.Workers
) -> Iterator[Record | None]:
    """None for a run none of whose functions parses alone."""
    jobs = ((run.project, read_run(corpus.spool, run)) for run in runs)
    return parallel.map_in_order(_make_record, jobs, workers, Subwords.load(corpus.spool.parent).json, settings)


def views_of(record: Record) -> list[list[np.ndarray]]:
    """For each function of a record, the ids of each view."""
    views = np.split(record["ids"], np.cumsum(record["lengths"])[:-1])
    count = len(views) // len(record["distinct"])
    return [views[start : start + count] for start in range(0, len(views), count)]


def texts_of(record: Record, column: str) -> list[str]:
    return [value.decode() for value in record[column]]


class Tally:
    """Counts what is written, for the data set's card."""

    def __init__(self) -> None:
        self.functions: dict[str, Counter[str]] = defaultdict(Counter)
        self.distinct: Counter[int] = Counter()

    def count(self, split: str, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            self.functions[split].update(record["language"])
            self.distinct.update(record["distinct"].tolist())
            yield record

    def facts(self) -> dict[str, Any]:
        histogram = [self.distinct[count] for count in range(max(self.distinct, default=0) + 1)]
        return {"functions": self.functions, "distinct_views": histogram}
