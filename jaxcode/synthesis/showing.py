"""A built `flashfill`, for people."""

import itertools
from collections.abc import Iterator

from jaxcode.synthesis.data import records
from jaxcode.training.datasets import Dataset, Histogram


def summary(dataset: Dataset) -> str:
    return "\n".join(f"{split}: {count:,} tasks" for split, count in dataset.facts["tasks"].items())


def samples(dataset: Dataset, count: int) -> Iterator[str]:
    for sample in itertools.islice(records.samples_of(dataset.records("train")), count):
        sides = {"shown": sample.shown, "assessed": sample.assessed[:2]}
        lines = (f"{side:<9}{', '.join(map(repr, row))} -> {out!r}" for side, own in sides.items() for row, out in own)
        yield "\n".join([f"--- {sample.program}", *lines])


def histogram(dataset: Dataset) -> Histogram:
    return Histogram("examples", "program tokens", dataset.facts["examples_by_program_length"])
