"""Scores of a network, alone and with the search, by the protocol of `suites`."""

import collections
import dataclasses
import itertools
import operator
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jaxcode import parallel, progress
from jaxcode.synthesis import learning, suites
from jaxcode.synthesis.data import records
from jaxcode.synthesis.data.sampler import MOST_SHOWN, Settings
from jaxcode.synthesis.language import Row
from jaxcode.synthesis.learned import Answer
from jaxcode.synthesis.suites import Problem
from jaxcode.synthesis.synthesiser import Synthesiser
from jaxcode.training import datasets
from jaxcode.training.export import Export
from jaxcode.training.scores import Evaluation

_ABOUT = (
    "Up to four examples are shown. Percentages of tasks whose shown examples are fitted (consistent) and whose other "
    "rows are all right (solved), and of those rows, averaged by task."
)
_SMALLEST_TAG = 20  # tasks that a tag needs for a table of its own


class Result(NamedTuple):
    consistent: bool
    solved: bool
    right: float
    wrong: float
    empty: float


def judge(problem: Problem, answer: Callable[[Row], str | None] | None) -> Result:
    answer = answer or (lambda row: None)
    answers = [answer(row) for row, _ in problem.hidden]
    right = sum(own == output for own, (_, output) in zip(answers, problem.hidden, strict=True)) / len(answers)
    empty = answers.count(None) / len(answers)
    consistent = all(answer(row) == output for row, output in problem.shown)
    return Result(consistent, right == 1, right, max(0.0, 1 - right - empty), empty)


def summary(results: Sequence[Result]) -> dict[str, float]:
    names = ("consistent", "solved", "rows right", "wrong", "empty")
    return {name: 100 * sum(own) / len(own) for name, own in zip(names, zip(*results, strict=True), strict=True)}


def by_network(synthesiser: Synthesiser, problems: Sequence[Problem], width: int, select: str) -> list[Result]:
    if not synthesiser.induces:
        programs = synthesiser.synthesise([problem.shown for problem in problems], width, select)
        return list(map(judge, problems, programs))
    asked = [(problem.shown, row) for problem in problems for row, _ in problem.shown + problem.hidden]
    answers = iter(synthesiser.induce(asked, min(width, 3)))
    return [judge(each, {row: next(answers) for row, _ in each.shown + each.hidden}.get) for each in problems]


def _answers(problem: Problem, folder: Path | None) -> dict[Row, Answer]:
    network = learning.network_of(folder) if folder else None
    learned = learning.learn(problem.shown, [row for row, _ in problem.hidden], network)
    return {row: learned.answer(row) if learned else Answer(None) for row, _ in problem.shown + problem.hidden}


def by_search(problems: Sequence[Problem], folder: Path) -> tuple[dict[str, list[Result]], float]:
    """Also gives the percentage of tasks where the network changed an answer."""
    alone, both = (list(parallel.map_in_order(_answers, problems, -1, own)) for own in (None, folder))
    texts = {
        name: [{row: x.text for row, x in answers.items() if guesses or not x.doubt} for answers in own]
        for name, own, guesses in (
            ("search alone", alone, True),
            ("both", both, True),
            ("both, where sure", both, False),
        )
    }
    decided = sum(map(operator.ne, texts["search alone"], texts["both"]))
    results = {name: [judge(x, each.get) for x, each in zip(problems, own, strict=True)] for name, own in texts.items()}
    return results, 100 * decided / len(problems)


def _suites(config: Any, data: str | None) -> tuple[dict[str, list[Problem]], dict[str, list[Problem]]]:
    """The synthetic ones, and the real ones."""
    if data and datasets.is_dataset(Path(data)):
        samples = records.samples_of(datasets.Dataset(Path(data)).records("test"))
        return {"synthetic": suites.of_samples(samples)}, {}
    if data:
        return {}, suites.read(Path(data))
    settings = Settings.of(config.data)
    samples = records.draw(("test", 0, config.evaluation.tasks), dataclasses.replace(settings, noise=0.0))
    real = suites.read(Path(config.evaluation.suites)) if config.evaluation.suites else {}
    return {"synthetic": suites.of_samples(samples)}, real


def _add(evaluation: Evaluation, group: str, methods: dict[str, list[Result]]) -> None:
    evaluation.scores[group] = {method: summary(results) for method, results in methods.items()}
    evaluation.counts[group] = len(next(iter(methods.values())))


def _add_curves(evaluation: Evaluation, synthesiser: Synthesiser, problems: list[Problem], name: str) -> None:
    settings = synthesiser.config.evaluation
    width, problems = max(settings.beams), problems[:: -(-len(problems) // settings.tasks)]
    curves = {
        "beam width": {} if synthesiser.induces else {each: (problems, each, "dp") for each in sorted(settings.beams)},
        "examples shown": {n: ([x.showing(n) for x in problems], width, "dp") for n in range(1, MOST_SHOWN + 1)},
        "noisy characters": {n: ([x.with_noise(n) for x in problems], width, "nearest") for n in (0, *settings.noise)},
    }
    for by, points in curves.items():
        if len(points) > 1:
            evaluation.curves[f"{name}, by {by}"] = by
            _add(evaluation, f"{name}, by {by}", {str(x): by_network(synthesiser, *own) for x, own in points.items()})


def evaluate(exported: Export, data: str | None = None, plots: bool = False) -> Evaluation:
    synthesiser, evaluation = Synthesiser.of(exported), Evaluation(_ABOUT)
    width, (synthetic, real) = max(exported.config.evaluation.beams), _suites(exported.config, data)
    for name, problems in progress.bar((synthetic | real).items(), "Scoring", "suites", leave=False):
        ways = {"induction": ""} if synthesiser.induces else {f"DP-beam {width}": "dp", f"beam {width}": "consistent"}
        methods = {way: by_network(synthesiser, problems, width, select) for way, select in ways.items()}
        if data and not synthesiser.induces:
            searched, decided = by_search(problems, exported.folder)
            methods |= searched
            evaluation.about += f" On {name}, the network changes an answer of the search in {decided:.1f}% of tasks."
        _add(evaluation, name, methods)
        for tag, count in collections.Counter(tag for problem in problems for tag in problem.tags).items():
            if count >= _SMALLEST_TAG:
                has = [tag in problem.tags for problem in problems]
                tagged = {method: list(itertools.compress(own, has)) for method, own in methods.items()}
                _add(evaluation, f"{name}, {tag}", tagged)
    pooled = real or synthetic
    _add_curves(evaluation, synthesiser, [each for own in pooled.values() for each in own], " and ".join(pooled))
    return evaluation
