"""A built `code_views`, for people."""

from collections.abc import Iterator
from pathlib import Path

from jaxcode.contrastive import views
from jaxcode.errors import InputError
from jaxcode.syntax.subwords import Subwords
from jaxcode.training.datasets import Dataset

_TITLE = "Functions by their number of distinct views"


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


def chart(dataset: Dataset) -> str:
    counts = dataset.facts["distinct_views"]
    bars = (
        f"{number:>3} {'#' * round(50 * count / max(counts)):<50} {count:,}"
        for number, count in enumerate(counts)
        if number
    )
    return "\n".join([_TITLE, *bars])


def plot(dataset: Dataset, path: Path) -> None:
    from matplotlib.figure import Figure

    counts = dataset.facts["distinct_views"]
    figure = Figure((6, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.bar(range(1, len(counts)), counts[1:])
    axes.set(title=_TITLE, xlabel="distinct views", ylabel="functions")
    axes.locator_params(integer=True)
    try:
        figure.savefig(path, dpi=130)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
