"""Zero-shot clone detection: telling solutions of one problem from the rest, as they are and against an adversary."""

import contextlib
import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from jaxcode import files, sources
from jaxcode.contrastive import scoring
from jaxcode.contrastive.augmenter import augment
from jaxcode.contrastive.encoder import Encoder
from jaxcode.errors import InputError
from jaxcode.syntax import languages
from jaxcode.syntax.subwords import split_words
from jaxcode.training.scores import Evaluation

ABOUT = "Telling solutions of one task from those of others, in percent. The adversary keeps the worst of its variants."
DRAWS = (0, 1, 2, 4, 8, 16)
_MOST, _FOLDS = 2000, 4


def are_in(path: Path) -> bool:
    lines = files.read_json_lines(path) if sources.is_json_lines(path) and path.is_file() else iter(())
    return any("task" in record for _, record in itertools.islice(lines, 1))


def read(path: Path) -> tuple[list[str], np.ndarray, str]:
    """Each solution, its task, and their language."""
    records = []
    for number, record in itertools.islice(files.read_json_lines(path), _MOST):
        if not isinstance(record.get("code"), str) or "task" not in record:
            raise InputError(f'{path}:{number}: expected a "task" and its "code"')
        records.append(record)
    tasks = np.array([str(record["task"]) for record in records])
    if not 1 < len(set(tasks)) < len(tasks):
        raise InputError(f"{path}: needs several tasks, and several solutions of at least one")
    return [record["code"] for record in records], tasks, languages.named(records[0].get("language", "javascript")).name


def map_at_r(scores_NxN: np.ndarray, tasks: np.ndarray) -> float:
    """Of each solution's R nearest, where R is how many others its task has. Ties count against it."""
    same = (tasks[:, None] == tasks) & ~np.eye(len(tasks), dtype=bool)
    counts, order = same.sum(1), np.lexsort((same, -np.where(np.eye(len(tasks)), -np.inf, scores_NxN)))
    hits = np.take_along_axis(same, order, 1) & (np.arange(len(tasks)) < counts[:, None])
    sums = (hits * hits.cumsum(1) / np.arange(1, len(tasks) + 1)).sum(1)
    return round(100 * float((sums[counts > 0] / counts[counts > 0]).mean()), 1)


def methods(queries: Sequence[str], codes: Sequence[str], language: str, encoder: Any) -> dict[str, np.ndarray]:
    """The scores of each query with each solution, by the product's parts and by TF-IDF."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    parts = scoring.compare(queries, codes, language, encoder)
    found = {"network": parts.network, "lexical": scoring.lexical_alone(parts), "both": scoring.combine(parts)}
    words = [[" ".join(filter(str.isalnum, split_words(code))) for code in side] for side in (queries, codes)]
    kinds: dict[str, Any] = {"words": {}, "characters": {"analyzer": "char_wb", "ngram_range": (3, 5)}}
    for name, options in kinds.items():
        vectoriser = TfidfVectorizer(sublinear_tf=True, **options).fit(words[1])
        found[f"TF-IDF, {name}"] = (vectoriser.transform(words[0]) @ vectoriser.transform(words[1]).T).toarray()
    return found


def _draws(code: str, language: str) -> list[str]:
    """The code itself stands in where it doesn't parse, or has too few variants."""
    variants: list[str] = []
    with contextlib.suppress(InputError):
        variants = augment(code, language, DRAWS[-1])
    return [code, *variants, *[code] * DRAWS[-1]][: DRAWS[-1] + 1]


def _probe(vectors: np.ndarray, tasks: np.ndarray) -> Callable[[np.ndarray], np.ndarray] | None:
    """A linear layer on the product of two vectors. A query is scored by one that never saw its task."""
    from sklearn.linear_model import LogisticRegression

    folds, weights = np.unique(tasks, return_inverse=True)[1] % _FOLDS, np.zeros_like(vectors)
    biases, rng = np.zeros(len(vectors)), np.random.default_rng(0)
    for fold in range(_FOLDS):
        rest = np.flatnonzero(folds != fold)
        one, other = (rest[side] for side in np.triu_indices(len(rest), 1))
        same = tasks[one] == tasks[other]
        if same.all() or not same.any():
            return None
        chosen = same | (rng.random(len(same)) < 10 * same.mean())
        features = vectors[one[chosen]] * vectors[other[chosen]]
        # The cosine is a feature of its own, so that a probe with little to learn from falls back on it.
        fit = LogisticRegression(max_iter=500).fit(np.c_[features, features.sum(1)] * 10, same[chosen])
        weights[folds == fold], biases[folds == fold] = 10 * (fit.coef_[0, :-1] + fit.coef_[0, -1]), fit.intercept_[0]
    return lambda queries_NxDxE: (queries_NxDxE * weights[:, None]) @ vectors.T + biases[:, None, None]


def score(path: Path, encoders: Mapping[str, Encoder], result: Evaluation) -> Evaluation:
    from sklearn.metrics import average_precision_score, roc_auc_score

    codes, tasks, language = read(path)
    queries, shape = [each for code in codes for each in _draws(code, language)], (len(codes), DRAWS[-1] + 1, -1)
    model = _Remembering(encoders["model"])
    found = {name: each.reshape(shape) for name, each in methods(queries, codes, language, model).items()}
    if probe := _probe(model.embed(codes, language), tasks):
        found["network, linear probe"] = probe(model.embed(queries, language).reshape(shape))
    untrained = encoders["untrained encoder"].embed(queries, language).reshape(shape)
    found["untrained encoder"] = untrained @ untrained[:, 0].T
    sides = ([split_words(code) for code in side] for side in (queries, codes))
    found["edit distance"] = process.cdist(*sides, scorer=Levenshtein.normalized_similarity, workers=-1).reshape(shape)

    same, others = tasks[:, None] == tasks, ~np.eye(len(tasks), dtype=bool)
    tables: dict[int, dict[str, dict[str, float]]] = {}
    for draws in DRAWS:
        tables[draws] = {}
        for name, scores_NxDxN in found.items():
            tried = scores_NxDxN[:, min(draws, 1) : draws + 1]
            worst = np.where(same, tried.min(1), tried.max(1))
            pair = same[others], worst[others]
            measures = {"AUROC": roc_auc_score(*pair), "AP": average_precision_score(*pair)}
            tables[draws][name] = {key: round(100 * value, 1) for key, value in measures.items()}
            tables[draws][name]["MAP@R"] = map_at_r(worst, tasks)
    curve = {str(draws): {name: row["AUROC"] for name, row in table.items()} for draws, table in tables.items()}
    groups = {"solutions": tables[0], f"solutions, {DRAWS[-1]} draws": tables[DRAWS[-1]], "AUROC by draws": curve}
    result.scores |= groups
    result.counts |= dict.fromkeys(groups, len(codes))
    result.curves["AUROC by draws"] = "the adversary's draws"
    return result


class _Remembering:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder, self.known = encoder, dict[str, np.ndarray]()

    def embed(self, codes: Sequence[str], language: str) -> np.ndarray:
        new = list(dict.fromkeys(code for code in codes if code not in self.known))
        self.known.update(zip(new, self.encoder.embed(new, language), strict=True))
        return np.stack([self.known[code] for code in codes])
