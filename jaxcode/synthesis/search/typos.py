"""Whether an example that a program misses could be a slip of the keys, and how unlikely that is."""

import math
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from jaxcode.synthesis.language import Example, Program, Row
from jaxcode.synthesis.search.evidence import shape
from jaxcode.synthesis.search.ways import Budget

SLIP = 8.0  # one character wrong
_BLUNDER = 24.0  # an example that is simply wrong
_REAL_FORMAT = 6.0
_LONGEST_REPAIRED = 300


def _repairs(row: Row, alphabet: str) -> Iterator[Row]:
    """The rows that are one character away."""
    for column, text in enumerate(row):
        for at in range(len(text) + 1):
            for new in ("", *alphabet):
                for old in (1, 0) if new else (1,):
                    yield (*row[:column], text[:at] + new + text[at + old :], *row[column + 1 :])


class Typos:
    def __init__(self, examples: Sequence[Example], rows: Sequence[Row], budget: Budget) -> None:
        self._examples, self._budget = examples, budget
        self._shapes, self._shapes_of_rows = [shape(row) for row, _ in examples], set(map(shape, rows))
        self._symbols = "".join({char: None for row, _ in examples[:8] for char in "".join(row) if not char.isalnum()})
        self._repaired: dict[tuple[int, str | None], bool] = {}

    def _is_repairable(self, program: Program, number: int, got: str | None) -> bool:
        """Programs that go wrong on an example in the same way share the answer."""
        if (number, got) not in self._repaired:
            row, output = self._examples[number]
            others = {
                char for other, _ in self._examples[:4] if other != row for char in "".join(other) if char.isalpha()
            }
            digits = "0123456789" if any(map(str.isdigit, "".join(row))) else ""
            alphabet = "".join(dict.fromkeys(self._symbols[:8] + output[:1] + digits + "".join(sorted(others)[-1:])))
            size = sum(map(len, row))
            affordable = size <= _LONGEST_REPAIRED and self._budget.spend(6 * size * len(alphabet))
            self._repaired[number, got] = affordable and any(
                program(each) == output for each in _repairs(row, alphabet)
            )
        return self._repaired[number, got]

    def price(self, program: Program) -> tuple[float, tuple[int, ...]]:
        """And the examples that it misses. The price is infinite if they are too many, or too far off."""
        results = [program(row) for row, _ in self._examples]
        missed = tuple(number for number, (_, output) in enumerate(self._examples) if results[number] != output)
        fitted = len(results) - len(missed)
        if len(missed) > min(fitted, 2 + len(results) // 8):
            return math.inf, missed
        varied = any(type(operation).__name__ != "Const" for operation in program.operations())
        usual = {own for number, own in enumerate(self._shapes) if number not in missed}
        total = 0.0
        for number in missed:
            output, got = self._examples[number][1], results[number]
            distance = 99 if got is None else OSA.distance(got, output, score_cutoff=3)
            if fitted < 3 and not (varied and (fitted > 1 or (distance == 1 and len(output) > 4))):
                return math.inf, missed
            if distance == 1:
                own = SLIP
            elif self._is_repairable(program, number, got):
                own = SLIP + 1
            elif distance == 2 and len(output) > 5:
                own = SLIP * 1.8
            else:
                own = _BLUNDER if fitted >= 3 * len(missed) else math.inf
            is_format = self._shapes[number] not in usual and self._shapes[number] in self._shapes_of_rows
            total += own + _REAL_FORMAT * is_format
        return total, missed
