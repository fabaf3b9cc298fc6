"""A built data set of edits, for people."""

import itertools
from collections.abc import Iterator

from jaxcode.edits.data import records
from jaxcode.edits.edit import diff_lines
from jaxcode.training.datasets import Dataset, Histogram


def summary(dataset: Dataset) -> str:
    facts = dataset.facts
    lines = [
        f"{split}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items())
        for split, counts in facts["edits"].items()
    ]
    lines += [f"skipped: {count:,} {reason}" for reason, count in facts["skipped"].items()]
    return "\n".join([*lines, f"split by {facts['split_by']}"])


def samples(dataset: Dataset, count: int) -> Iterator[str]:
    stored = dataset.records("train") or dataset.records("test")
    for number in itertools.islice(range(len(stored)), count):
        edit = records.edits_of(stored[number])[0]
        where = " ".join(filter(None, (edit.project, edit.commit[:10], edit.path, edit.label)))
        yield "\n".join([f"--- {where}", *diff_lines(edit.before, edit.after)])


def histogram(dataset: Dataset) -> Histogram:
    return Histogram("edits", "tokens dropped and added", dataset.facts["edits_by_changed_tokens"])
