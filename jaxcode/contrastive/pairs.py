"""What an encoder is scored on: functions that it never saw, each with a variant."""

import contextlib
import dataclasses
import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from jaxcode import files, sources
from jaxcode.contrastive import corpus, transforms, views
from jaxcode.contrastive.augmenter.program import Program
from jaxcode.errors import InputError
from jaxcode.syntax import languages
from jaxcode.training import datasets
from jaxcode.training.export import Export

type Functions = Iterable[tuple[str, str]]  # the language and code of each


@dataclasses.dataclass
class Pairs:
    about: str
    by_language: dict[str, list[tuple[str, str]]]


def variants(code: str, language: str, count: int) -> list[str]:
    """Variants in which every variable has lost its name, the function's own included."""
    program = Program(code, languages.named(language), transforms.select(None, lossy=False), isolated=True)
    rng = random.Random(f"evaluation {code}")
    return [program.text(program.variant(rng, always="mangle"), rng) for _ in range(count)]


def find(exported: Export, data: str | None) -> Pairs:
    """From `data` if given; else the test split of the model's data set; else the standard library."""
    path, most = Path(data or ""), exported.config.eval_functions
    if data and sources.is_json_lines(path) and path.is_file() and _has_variants(path):
        return Pairs(f"the pairs in {path.name}", _read_pairs(path))
    if data and not datasets.is_dataset(path):
        return _augmented(f"{path.name or data}", _unseen(data, exported), most)
    dataset = datasets.Dataset(path) if data else next(iter(exported.datasets()), None)
    if dataset is None or not (records := dataset.records("test")):
        return _augmented("Python's standard library", _unseen("python:stdlib", exported), most)
    found = (
        function
        for record in map(records.__getitem__, range(len(records)))
        for function in zip(views.texts_of(record, "language"), views.texts_of(record, "code"), strict=True)
    )
    whole = dataset.facts["split_by"] == "project"
    return _augmented(
        "the test projects" if whole else "the test split, which shares its project with training", found, most
    )


def _unseen(source: str, exported: Export) -> Functions:
    trained = {project.removeprefix("stdlib/") for project in exported.card["data"]["projects"]["train"]}
    for file, functions in corpus.distinct_functions([source], corpus.Settings(), Counter(), set()):
        if source != "python:stdlib" or file.project.removeprefix("stdlib/") not in trained:
            yield from ((file.language, function.code) for function in functions)


def _augmented(where: str, functions: Functions, most: int) -> Pairs:
    codes = defaultdict(list)
    for language, code in functions:
        codes[language].append(code)
    pairs: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for language, group in sorted(codes.items()):
        for code in random.Random(0).sample(group, min(most, len(group))):
            with contextlib.suppress(InputError):  # it parses only in its place
                pairs[language].append((code, variants(code, language, 1)[0]))
    enough = {language: group for language, group in pairs.items() if len(group) > 1}
    if not enough:
        raise InputError(f"{where}: too few unseen functions to score on; name some with --data")
    return Pairs(f"functions of {where}, with variants by the augmenter that hide every name", enough)


def _has_variants(path: Path) -> bool:
    return any("variant" in record for _, record in itertools.islice(files.read_json_lines(path), 1))


def _read_pairs(path: Path) -> dict[str, list[tuple[str, str]]]:
    pairs: dict[str, dict[str, str]] = defaultdict(dict)
    for number, record in files.read_json_lines(path):
        code, variant, language = record.get("code"), record.get("variant"), record.get("language", "javascript")
        if not (isinstance(code, str) and isinstance(variant, str) and str(language).lower() in languages.LANGUAGES):
            names = ", ".join(languages.LANGUAGES)
            raise InputError(f'{path}:{number}: expected "code" and "variant" as text, and a "language" of {names}')
        pairs[language.lower()].setdefault(code, variant)
    if lonely := [language for language, group in pairs.items() if len(group) < 2]:
        raise InputError(f"{path}: only one {lonely[0]} function, so there is nothing to tell it from")
    return {language: list(group.items()) for language, group in sorted(pairs.items())}
