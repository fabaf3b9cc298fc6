"""A built `code_views`, for people."""

from collections.abc import Iterator

from jaxcode.contrastive import views
from jaxcode.syntax.subwords import Subwords
from jaxcode.training.datasets import Dataset, Histogram


def summary(dataset: Dataset) -> str:
    facts, lines = dataset.facts, []
    for split, counts in facts["functions"].items():
        functions = ", ".join(f"{count:,} {language}" for language, count in counts.items())
        lines.append(f"{split}: {functions} functions of {len(facts['projects'][split])} projects")
    lines += [f"skipped files, {reason}: {count:,}" for reason, count in facts["skipped_files"].items()]
    return "\n".join(lines)


def samples(dataset: Dataset, count: int) -> Iterator[str]:
    subwords, records = Subwords.load(dataset.folder), dataset.records("train")
    for index in range(min(count, len(records))):
        path, code = (views.texts_of(records[index], column)[0] for column in ("path", "code"))
        shown = [
            f"view {number}: {subwords.show(ids)}" for number, ids in enumerate(views.views_of(records[index])[0][:4])
        ]
        yield "\n".join([f"--- {path}", code, "", *shown])


def histogram(dataset: Dataset) -> Histogram:
    return Histogram("functions", "distinct views", dataset.facts["distinct_views"])
