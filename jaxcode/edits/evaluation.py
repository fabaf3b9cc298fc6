"""Rebuilding held-out edits, grouping and repeating a fixer's, and what Δ knows of revisions of prose."""

import collections
import contextlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from jaxcode import progress
from jaxcode.edits import baselines, transfer
from jaxcode.edits.autoencoder import Autoencoder, Delta
from jaxcode.edits.data import formats, records
from jaxcode.edits.edit import UNCHANGED, Edit
from jaxcode.edits.layouts.example import Example
from jaxcode.edits.transfer import percent
from jaxcode.errors import InputError
from jaxcode.training import datasets
from jaxcode.training.export import Export
from jaxcode.training.scores import Evaluation, Listing, Scatter

_MOST_LABELLED, _MOST_PLOTTED, _MOST_RULES, _CLUSTERS = 20_000, 1500, 200, 8
_NETWORK, _BAG, _RULES = "network", "bag of edits", "anti-unification"


class Source(NamedTuple):
    name: str
    edits: list[Edit]
    splits: Sequence[str] = ()  # as the file names them
    random_rules: bool = False


def _of_dataset(dataset: datasets.Dataset, count: int) -> Source:
    name = dataset.facts["name"]
    if dataset.facts["system"] != "edits":
        raise InputError(f"{dataset.folder}: holds no edits")
    stored, most = dataset.records("test"), _MOST_LABELLED if name == "fixer_edits" else 4 * count
    edits = (edit for number in range(len(stored)) for edit in records.edits_of(stored[number]))
    return Source(name, list(itertools.islice(edits, most)), random_rules=name == "synthetic_edits")


def _of_path(path: Path, count: int) -> Source:
    if datasets.is_dataset(path):
        return _of_dataset(datasets.Dataset(path), count)
    found = list(itertools.islice(formats.read_with_splits(path), _MOST_LABELLED))
    if not found:
        raise InputError(f"{path}: holds no edits")
    return Source(path.name.partition(".")[0], [edit for _, edit in found], [split for split, _ in found])


def _sources(exported: Export, data: str | None) -> Iterator[Source]:
    settings = exported.config.evaluation
    if not data:
        yield from (_of_dataset(dataset, settings.edits) for dataset in exported.datasets())
    yield from (_of_path(Path(path).expanduser(), settings.edits) for path in ([data] if data else settings.labelled))


def evaluate(exported: Export, data: str | None = None, plots: bool = False) -> Evaluation:
    judge = Judge(Autoencoder.of(exported), plots)
    for source in progress.bar(list(_sources(exported, data)), "Scoring", "data sets"):
        judge.score(source)
    if data and not judge.result.scores:
        raise InputError(f"{data}: none of its edits changes anything")
    if not judge.result.scores and not exported.datasets():
        raise InputError(f"{exported.folder}: the data that it was trained on isn't here; name some edits with --data")
    return judge.result


class Judge:
    def __init__(self, model: Autoencoder, plots: bool) -> None:
        self.model, self.plots, self.settings = model, plots, model.config.evaluation
        self.result = Evaluation("On edits that it never saw. All but perplexity, which is by token, are in percent.")

    def _add(self, group: str, count: int, table: transfer.Table) -> None:
        self.result.counts[group], self.result.scores[group] = count, table

    def score(self, source: Source) -> None:
        examples = [Example(edit) for edit in source.edits]
        changing = [example for example in examples if example.changes]
        if not changing:
            return
        self._rebuild(source.name, changing[:: max(1, len(changing) // self.settings.edits)][: self.settings.edits])
        labels = collections.Counter(example.edit.label for example in changing if example.edit.label)
        if source.random_rules:
            self._random_rules(source.name, examples)
        elif changing[0].edit.language == "text":
            self._prose(source, examples, len(labels) > 1)
        elif len(labels) > 1 and max(labels.values()) > 1:
            self._fixers(source.name, [example for example in examples if example.edit.label])

    def _rebuild(self, name: str, examples: Sequence[Example]) -> None:
        table, sizes = {}, np.array([len(example.new.tokens) + 1 for example in examples])
        true = self.model.deltas(examples)
        for method, deltas in (("true Δ", true), ("no Δ", [Delta(0 * delta.vector) for delta in true])):
            likelihoods = self.model.likelihoods(deltas, examples)
            results = self.model.apply(deltas, examples, self.settings.beam)
            read = ~np.isnan(likelihoods)
            table[method] = {
                "exact": percent(list(map(transfer.is_right, results, examples))),
                "perplexity": round(float(np.exp(-likelihoods[read].sum() / max(sizes[read].sum(), 1))), 3),
            }
        self._add(f"{name}: rebuilt", len(examples), table)

    def _random_rules(self, name: str, examples: Sequence[Example]) -> None:
        """Each rule has a few edits and some code of its own to leave alone. Its first edit is the seed."""
        families = [list(own) for _, own in itertools.groupby(examples, lambda each: each.edit.label)][:_MOST_RULES]
        pairs = [(own[0], target) for own in families for target in own[1:]]
        seeds = [own[0] for own in families]
        network = transfer.by_network(
            self.model, dict(zip(seeds, self.model.deltas(seeds), strict=True)), self.settings.beam
        )
        changes, table = np.array([target.changes for _, target in pairs]), {}
        for method, run in ((_NETWORK, network), (_RULES, transfer.by_anti_unification)):
            right = np.array(transfer.judged(run, pairs))
            table[method] = {"exact": percent(right[changes]), "left alone": percent(right[~changes])}
        self._add(f"{name}: one-shot", len(pairs), table)

    def _fixers(self, name: str, examples: Sequence[Example]) -> None:
        changing = [example for example in examples if example.edit.label != UNCHANGED]
        deltas, labels = (
            dict(zip(changing, self.model.deltas(changing), strict=True)),
            [each.edit.label for each in changing],
        )
        gists = self.model.gists(np.stack([delta.vector for delta in deltas.values()]))
        both = {_NETWORK: gists, _BAG: baselines.bag_of_edits(changing)}
        self._add(
            f"{name}: grouped", len(changing), {key: transfer.grouping(each, labels) for key, each in both.items()}
        )
        self._map(f"{name}: t-SNE of Δ, by fixer", gists, labels)

        protocol = transfer.Protocol(examples, self.settings.seeds, self.settings.targets)
        centres = transfer.centroids(self.model, protocol, deltas)
        from_centres = transfer.by_network(self.model, dict(centres.values()), self.settings.beam)
        tables = {
            _NETWORK: protocol.score(transfer.by_network(self.model, deltas, self.settings.beam)),
            "network, centroid": protocol.score(from_centres, {label: [seed] for label, (seed, _) in centres.items()}),
            _RULES: protocol.score(transfer.by_anti_unification),
        }
        count = sum(map(len, protocol.targets.values()))
        self._add(f"{name}: one-shot", count, {method: transfer.overall(table) for method, table in tables.items()})
        network, centre, rules = tables.values()
        by_fixer = {
            label: row | {"centroid": centre[label]["mean seed"], "anti-unif.": rules[label]["mean seed"]}
            for label, row in network.items()
        }
        self._add(f"{name}: one-shot, by fixer", count, by_fixer)
        self.result.breakdowns.append(f"{name}: one-shot, by fixer")

    def _prose(self, source: Source, examples: Sequence[Example], labelled: bool) -> None:
        gists = self.model.gists(self.model.vectors(examples))
        if labelled:
            labels, splits = (
                np.array([each.edit.label for each in examples]),
                np.array(source.splits or [""] * len(gists)),
            )
            named = {"train", "test"} <= set(source.splits)
            test = splits == "test" if named else np.arange(len(gists)) % 5 == 4
            train = splits == "train" if named else ~test
            features = {_NETWORK: gists, _BAG: baselines.bag_of_edits(examples)}
            with contextlib.suppress(ValueError):  # too few of each label to fit and test a probe
                table = {method: {"accuracy": _probe(each, labels, train, test)} for method, each in features.items()}
                commonest = collections.Counter(labels[train]).most_common(1)[0][0]
                self._add(
                    f"{source.name}: intent",
                    int(test.sum()),
                    table | {"commonest": {"accuracy": percent(labels[test] == commonest)}},
                )
            self._map(f"{source.name}: t-SNE of Δ, by intent", gists, labels.tolist())
        if self.plots and len(examples) >= 4 * _CLUSTERS:
            self.result.listings.append(_clusters(source.name, examples, gists))

    def _map(self, title: str, gists: np.ndarray, labels: Sequence[str]) -> None:
        if self.plots and len(labels) > 4:
            from sklearn.manifold import TSNE

            chosen, names = np.random.default_rng(0).permutation(len(labels))[:_MOST_PLOTTED], sorted(set(labels))
            tsne = TSNE(perplexity=min(30, len(chosen) / 3), metric="cosine", random_state=0)
            x, y = tsne.fit_transform(gists[chosen]).T.astype(float).round(2).tolist()
            self.result.plots.append(Scatter(title, x, y, [names.index(labels[n]) for n in chosen], names))


def _probe(features: Any, labels: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    """Logistic regression, whose strength is chosen within the training part."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV

    probe = GridSearchCV(LogisticRegression(max_iter=1000), {"C": [0.3, 1, 3, 10]}, cv=3)
    return percent(probe.fit(features[train], labels[train]).predict(features[test]) == labels[test])


def _clusters(name: str, examples: Sequence[Example], gists: np.ndarray) -> Listing:
    from sklearn.cluster import KMeans

    means = KMeans(_CLUSTERS, n_init=4, random_state=0).fit(gists)
    sizes, groups = np.bincount(means.labels_, minlength=_CLUSTERS), {}
    for rank, cluster in enumerate(np.argsort(-sizes), 1):
        nearest = np.argsort(-gists @ means.cluster_centers_[cluster])[:3]
        groups[f"{rank}: {sizes[cluster]:,} edits"] = [
            [examples[n].edit.before, examples[n].edit.after] for n in nearest
        ]
    return Listing(f"{name}: clusters of Δ, each with the edits nearest to its centre", groups)
