"""Precision, recall and F1 over the words of names, beside the name of the nearest function."""

from collections.abc import Sequence

from jaxcode.contrastive.names import labelling
from jaxcode.contrastive.names.suggesting import Suggester
from jaxcode.contrastive.tasks import base, data
from jaxcode.contrastive.tasks.data import Labelled
from jaxcode.training.export import Export
from jaxcode.training.scores import Evaluation

_NEIGHBOURS = 100_000


def overlap(names: Sequence[Sequence[str]], functions: Sequence[Labelled]) -> dict[str, float]:
    """Words are counted over all functions together."""
    pairs = [(set(name), set(function.labels)) for name, function in zip(names, functions, strict=True)]
    right, said, wanted = (
        sum(counts) for counts in zip(*((len(a & b), len(a), len(b)) for a, b in pairs), strict=True)
    )
    exact = sum(list(name) == function.labels for name, function in zip(names, functions, strict=True))
    shares = {"F1": 2 * right / (said + wanted), "precision": right / max(said, 1), "recall": right / wanted}
    return {key: round(100 * value, 1) for key, value in (shares | {"exact": exact / len(pairs)}).items()}


def best_names(suggester: Suggester, functions: Sequence[Labelled]) -> list[list[str]]:
    return [own[0][0] if own else [] for own in suggester.suggest([function.ids for function in functions], 1)]


def _nearest_names(known: Sequence[Labelled], functions: Sequence[Labelled]) -> list[list[str]]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectoriser = TfidfVectorizer(analyzer=lambda function: function.ids.tolist(), sublinear_tf=True)
    stored, queries = vectoriser.fit_transform(known), vectoriser.transform(functions)
    blocks = ((stored @ queries[start : start + 256].T.toarray()).argmax(0) for start in range(0, len(functions), 256))
    return [known[place].labels for block in blocks for place in block]


def evaluate(exported: Export, source: str | None = None, plots: bool = False) -> Evaluation:
    functions, dataset = base.to_score(exported, source, labelling.label)
    methods = {"model": best_names(Suggester.of(exported), functions)}
    if dataset and functions:
        methods["nearest neighbour"] = _nearest_names(data.read(dataset, "train", _NEIGHBOURS), functions)
    result = Evaluation("Naming functions that it never saw, by their words, in percent.")
    for language in sorted({function.language for function in functions}):
        own = [number for number, function in enumerate(functions) if function.language == language]
        result.counts[language] = len(own)
        result.scores[language] = {
            method: overlap([names[n] for n in own], [functions[n] for n in own]) for method, names in methods.items()
        }
    return result
