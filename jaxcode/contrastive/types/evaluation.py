"""Accuracy at 1 and 5, beside the commonest types of each name. A type that isn't among the model's is a miss."""

import collections
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from jaxcode.contrastive.tasks import base, data
from jaxcode.contrastive.tasks.data import Labelled
from jaxcode.contrastive.types import labelling
from jaxcode.contrastive.types.model import Inferrer
from jaxcode.training.export import Export
from jaxcode.training.scores import Evaluation

_KNOWN = 200_000


def accuracy(guesses: Sequence[Sequence[str]], types: Sequence[str]) -> dict[str, float]:
    hits = {f"at {k}": [type in own[:k] for own, type in zip(guesses, types, strict=True)] for k in (1, 5)}
    return {key: round(100 * float(np.mean(own)), 1) for key, own in hits.items()}


def by_model(inferrer: Inferrer, functions: Sequence[Labelled]) -> list[list[str]]:
    return [[type for type, _ in own] for own in inferrer.infer(functions, 5)]


def _by_name(known: Sequence[Labelled], functions: Sequence[Labelled]) -> list[list[str]]:
    """The commonest types of the name, and then of its kind of place."""
    counts: dict[tuple[str, ...], Counter[str]] = collections.defaultdict(Counter)
    for each in known:
        for *_, kind, name, type in each.labels:
            counts[each.language, kind, name][type] += 1
            counts[each.language, kind][type] += 1
    best = collections.defaultdict(list, {key: [type for type, _ in own.most_common(5)] for key, own in counts.items()})
    places = ((each.language, kind, name) for each in functions for *_, kind, name, _ in each.labels)
    return [list(dict.fromkeys(best[place] + best[place[:2]])) for place in places]


def _bare(type: str) -> str:
    """As DeepTyper writes it: without type arguments."""
    return "Array" if type.endswith("[]") else re.sub(r"<.*", "", type)


def evaluate(exported: Export, source: str | None = None, plots: bool = False) -> Evaluation:
    inferrer, foreign = Inferrer.of(exported), bool(source and labelling.is_deeptyper(source))
    if source and foreign:
        found = labelling.read_deeptyper(Path(source), inferrer.subwords)
        functions, dataset = (
            list(itertools.islice(found, exported.config.eval_functions)),
            next(iter(exported.datasets()), None),
        )
    else:
        functions, dataset = base.to_score(exported, source, labelling.label)
    known = data.read(dataset, "train", _KNOWN) if dataset else []
    result = Evaluation(
        "Types of places that it never saw, with every annotation hidden and `any` left out, in percent."
    )
    for language in sorted({function.language for function in functions}):
        own = [function for function in functions if function.language == language]
        methods = {"model": by_model(inferrer, own)} | ({"name only": _by_name(known, own)} if known else {})
        form = _bare if foreign else str
        types = [form(label[-1]) for function in own for label in function.labels]
        result.counts[language] = len(types)
        result.scores[language] = {
            name: accuracy([list(map(form, each)) for each in found], types) for name, found in methods.items()
        }
    return result
