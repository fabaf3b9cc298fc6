"""Tasks to be scored on, and the protocol: the first examples are shown, and every other row must come out right."""

import dataclasses
import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from jaxcode import files
from jaxcode.errors import InputError
from jaxcode.synthesis.data.sampler import MOST_SHOWN, Sample, add_noise
from jaxcode.synthesis.language import Example


@dataclasses.dataclass(frozen=True)
class Problem:
    name: str
    shown: list[Example]
    hidden: list[Example]
    tags: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, examples: Iterable[Example], tags: Sequence[str] = ()) -> "Problem":
        distinct = list(dict.fromkeys(examples))
        count = min(MOST_SHOWN, len(distinct) - 1)
        return cls(name, distinct[:count], distinct[count:], tuple(tags))

    def showing(self, count: int) -> "Problem":
        return dataclasses.replace(self, shown=self.shown[:count])

    def with_noise(self, characters: int, seed: int = 0) -> "Problem":
        """Spread over as many examples as can be."""
        rng = random.Random(f"{self.name} {seed}")
        order = rng.sample(range(len(self.shown)), len(self.shown))
        places = list(itertools.islice(itertools.cycle(order), characters))
        return dataclasses.replace(self, shown=add_noise(self.shown, places, rng))


def of_samples(samples: Iterable[Sample]) -> list[Problem]:
    return [Problem.of(str(number), each.shown + each.assessed) for number, each in enumerate(samples)]


def _examples(records: Any, inputs: str, output: str, place: object) -> list[Example]:
    """A null input is empty, and an example with a null output is left out."""
    try:
        examples = [(record[inputs], record[output]) for record in records if record[output] is not None]
        if all(
            isinstance(row, list) and row and all(isinstance(x or "", str) for x in (*row, out))
            for row, out in examples
        ):
            return [(tuple(cell or "" for cell in row), out) for row, out in examples]
    except (KeyError, TypeError):
        pass
    raise InputError(f"{place}: each example needs {inputs!r}, a list of strings, and {output!r}, a string")


def _json_lines(path: Path) -> Iterator[Problem]:
    for number, record in files.read_json_lines(path):
        examples = _examples(record.get("examples"), "inputs", "output", f"{path}:{number}")
        yield Problem.of(str(record.get("name", number)), examples, list(map(str, record.get("tags") or ())))


def _specs(paths: Iterable[Path]) -> Iterator[Problem]:
    for path in paths:
        yield Problem.of(path.parent.name, _examples(files.read_json(path).get("Examples"), "Input", "Output", path))


def read(path: Path) -> dict[str, list[Problem]]:
    """Suites by name, from JSON Lines, a folder of them, or a folder of PROSE's `NAME/spec.json`."""
    sources = [path] if not path.is_dir() else sorted(path.glob("*.jsonl*"))
    suites = {source.name.partition(".")[0]: _json_lines(source) for source in sources}
    if path.is_dir():
        suites["prose"] = _specs(sorted(path.glob("**/spec.json")))
    found = {name: own for name, problems in suites.items() if (own := [each for each in problems if each.shown])}
    if not found:
        raise InputError(f"{path}: holds no task with two or more examples")
    return found
