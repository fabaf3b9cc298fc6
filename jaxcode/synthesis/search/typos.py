"""Whether an example that a program misses could be a slip of the keys, and how unlikely that is."""

import math
import string
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from jaxcode.synthesis.language import Example, Program, Row
from jaxcode.synthesis.language.paper import Const
from jaxcode.synthesis.search.evidence import shape
from jaxcode.synthesis.search.ways import Budget

SLIP = 7.0  # one character wrong
_BLUNDER = 24.0  # an example that is simply wrong
_REAL_FORMAT = 6.0
_MOST_WORK = 60_000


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
        self.shapes, self._shapes_of_rows = [shape(row) for row, _ in examples], set(map(shape, rows))
        self.output_shapes = [shape([output]) for _, output in examples]
        self._symbols = "".join({char: None for row, _ in examples[:8] for char in "".join(row) if not char.isalnum()})
        self._repaired: dict[tuple, bool] = {}

    def is_real_format(self, number: int) -> bool:
        """Whether unfilled rows look like this example."""
        return self.shapes[number] in self._shapes_of_rows

    def _is_repairable(self, program: Program, number: int, results: list[str | None]) -> bool:
        """Programs with the same results on the examples share the answer."""
        if (key := (number, *results)) not in self._repaired:
            row, output = self._examples[number]
            size = sum(map(len, row))
            letters = string.ascii_lowercase + "ADFJMNOPS" if size < 25 else "a"  # the capitals of months, and of PM
            digits = string.digits if any(map(str.isdigit, "".join(row))) else ""
            alphabet = "".join(dict.fromkeys(self._symbols[:8] + output[:1] + digits + letters))
            work = 3 * size * len(alphabet) * sum(1 for _ in program.operations())
            affordable = work < _MOST_WORK and self._budget.spend(work)
            self._repaired[key] = affordable and any(program(each) == output for each in _repairs(row, alphabet))
        return self._repaired[key]

    def price(self, program: Program) -> tuple[float, tuple[int, ...]]:
        """And the examples that it misses. The price is infinite if they are too many, or too far off."""
        results = [program(row) for row, _ in self._examples]
        missed = tuple(number for number, (_, output) in enumerate(self._examples) if results[number] != output)
        fitted = len(results) - len(missed)
        if len(missed) > min(fitted, 2 + len(results) // 8):
            return math.inf, missed
        varied = any(not isinstance(operation, Const) for operation in program.operations())
        usual = {own for number, own in enumerate(self.shapes) if number not in missed}
        usual_outputs = {own for number, own in enumerate(self.output_shapes) if number not in missed}
        total = 0.0
        for number in missed:
            output, got = self._examples[number][1], results[number]
            distance = 99 if got is None else OSA.distance(got, output, score_cutoff=3)
            if fitted < 3 and not (varied and (fitted > 1 or (distance == 1 and len(output) > 4))):
                return math.inf, missed
            if distance == 1:
                own = SLIP
            elif total == math.inf:
                break
            elif self._is_repairable(program, number, results):
                own = SLIP + 1
            elif distance == 2 and len(output) > 5:
                own = SLIP * 1.8
            else:
                own = _BLUNDER if fitted >= 3 * len(missed) else math.inf
            # In a format of its own, the row is unusual while its output is not, and the program's result is.
            typed, found = (shape([text or ""]) in usual_outputs for text in (output, got))
            is_format = self.shapes[number] not in usual and self.is_real_format(number)
            total += own + _REAL_FORMAT * (is_format and (distance > 1 or (typed and not found)))
        return total, missed
