"""Scoring Δ on labelled edits: whether it groups them by their fixer, and whether it carries over to other code."""

import collections
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from jaxcode.edits import baselines
from jaxcode.edits.autoencoder import Autoencoder, Delta
from jaxcode.edits.edit import UNCHANGED
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.snippets import Snippet

type Table = dict[str, dict[str, float]]
type Method = Callable[[Sequence[tuple[Example, Example]]], Sequence[str | None]]  # of seeds with their targets


def percent(values: Any) -> float:
    return round(100 * float(np.mean(values)), 1)


@functools.lru_cache(1 << 14)
def _tokens(text: str, language: str) -> list[str]:
    return Snippet(text, language).tokens


def is_right(text: str | None, target: Example) -> bool:
    return text is not None and (text == target.edit.after or _tokens(text, target.edit.language) == target.new.tokens)


def judged(method: Method, pairs: Sequence[tuple[Example, Example]]) -> list[bool]:
    """Code that the method gives up on stays as it is."""
    results = zip(method(pairs), pairs, strict=True)
    return [is_right(target.edit.before if text is None else text, target) for text, (_, target) in results]


def grouping(vectors: Any, labels: Sequence[str]) -> dict[str, float]:
    """From unit rows, dense or sparse. NMI is of k-means with a cluster for each label."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import normalized_mutual_info_score
    from sklearn.neighbors import NearestNeighbors

    nearest = NearestNeighbors(n_neighbors=1, metric="cosine").fit(vectors).kneighbors(return_distance=False)[:, 0]
    clusters = KMeans(len(set(labels)), n_init=10, random_state=0).fit_predict(vectors)
    same = np.array(labels)[nearest] == np.array(labels)
    return {"neighbour": percent(same), "NMI": percent(normalized_mutual_info_score(labels, clusters))}


class Protocol:
    """A label's first edits are seeds, and its last are targets. A result is right if its tokens are the fixer's."""

    def __init__(self, examples: Sequence[Example], seeds: int, targets: int) -> None:
        by_label: dict[str, list[Example]] = collections.defaultdict(list)
        for example in examples:
            by_label[example.edit.label].append(example)
        self.clean = by_label.pop(UNCHANGED, [])
        counts = {label: min(seeds, len(own) // 2) for label, own in by_label.items() if len(own) > 1}
        self.seeds = {label: by_label[label][:count] for label, count in counts.items()}
        self.targets = {label: by_label[label][count:][-targets:] for label, count in counts.items()}
        self._most = targets

    def score(self, method: Method, seeds: Mapping[str, Sequence[Example]] | None = None) -> Table:
        """For each label, over its seeds: the mean and the best share of targets, and of clean code left alone."""
        jobs = []
        for label, own in (seeds or self.seeds).items():
            clean = [each for each in self.clean if each.edit.language == own[0].edit.language][: self._most]
            jobs.append((label, own, self.targets[label], clean))
        pairs = [(seed, each) for _, own, targets, clean in jobs for seed in own for each in (*targets, *clean)]
        right = iter(judged(method, pairs))
        table: Table = {}
        for label, own, targets, clean in jobs:
            grid = np.array([[next(right) for _ in (*targets, *clean)] for _ in own])
            shares = grid[:, : len(targets)].mean(1)
            table[label] = {"mean seed": percent(shares), "best seed": percent(shares.max())}
            table[label] |= {"left alone": percent(grid[:, len(targets) :])} if clean else {}
        return table


def overall(table: Table) -> dict[str, float]:
    measures = dict.fromkeys(measure for row in table.values() for measure in row)
    return {each: round(float(np.mean([row[each] for row in table.values() if each in row])), 1) for each in measures}


def by_network(model: Autoencoder, deltas: Mapping[Example, Delta], width: int) -> Method:
    return lambda pairs: model.apply([deltas[seed] for seed, _ in pairs], [target for _, target in pairs], width)


def by_anti_unification(pairs: Sequence[tuple[Example, Example]]) -> list[str]:
    rule = functools.cache(baselines.anti_unification)
    return [rule(seed)(target.old) for seed, target in pairs]


def centroids(
    model: Autoencoder, protocol: Protocol, deltas: Mapping[Example, Delta]
) -> dict[str, tuple[Example, Delta]]:
    """For each label, the mean Δ of the edits that aren't targets and lie near its most typical one, with that one."""
    found = {}
    for label, seeds in protocol.seeds.items():
        vectors = np.stack([deltas[seed].vector for seed in seeds])
        likeness = model.gists(vectors) @ model.gists(vectors).T
        typical = int(likeness.sum(1).argmax())
        cluster = likeness[typical] >= np.median(likeness[typical])
        found[label] = seeds[typical], deltas[seeds[typical]]._replace(vector=vectors[cluster].mean(0))
    return found
