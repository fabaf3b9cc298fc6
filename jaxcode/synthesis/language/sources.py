"""Where a piece gets its text. Their words hold a placeholder for each column, which is named later."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

from jaxcode.synthesis.language import patterns
from jaxcode.synthesis.language.changes import SEPARATOR
from jaxcode.synthesis.language.operation import Domain, Operation, choices, is_count, quoted
from jaxcode.synthesis.language.paper import GetToken, SubStr
from jaxcode.synthesis.language.selectors import Chop, Left, Right, Skip

COLUMN = Domain("column", range(1, 5), admits=is_count)


class NumberedRow(tuple[str, ...]):
    """A row that knows its place in its table, from 1."""

    number: int

    @classmethod
    def of(cls, cells: Sequence[str], number: int) -> "NumberedRow":
        row = cls(cells)
        row.number = number
        return row


def placeholder(column: int) -> str:
    return f"\0{column}\0"


class Column(Operation):
    """A piece that starts with no source reads the first column."""

    number: int
    role, domains = "source", ((COLUMN,),)

    def __call__(self, row: Sequence[str]) -> str | None:
        return row[self.number - 1] if self.number <= len(row) else None

    def words(self, of: str) -> str:
        return placeholder(self.number)

    def columns(self) -> tuple[int, ...]:
        return (self.number,)


def _are_columns(value: Any) -> bool:
    return isinstance(value, tuple) and len(value) > 1 and all(map(is_count, value))


class Columns(Operation):
    """Leaves out those that are empty."""

    numbers: tuple[int, ...]
    separator: str
    role, sampled = "source", False
    domains = ((Domain("columns", (), lambda numbers: 0.3 * len(numbers), _are_columns),), (SEPARATOR,))

    def __call__(self, row: Sequence[str]) -> str | None:
        if max(self.numbers) > len(row):
            return None
        return self.separator.join(filter(None, (row[number - 1] for number in self.numbers)))

    def words(self, of: str) -> str:
        return f"({', '.join(map(placeholder, self.numbers))}, where not empty, joined by {quoted(self.separator)})"

    def columns(self) -> tuple[int, ...]:
        return self.numbers


class TwoColumns:
    """For a source that makes one text of the columns `number` and `other`."""

    number: int
    other: int

    def combine(self, text: str, other: str) -> str | None:
        raise NotImplementedError

    def columns(self) -> tuple[int, ...]:
        return self.number, self.other

    def __call__(self, row: Sequence[str]) -> str | None:
        return self.combine(row[self.number - 1], row[self.other - 1]) if max(self.columns()) <= len(row) else None


class Without(TwoColumns, Operation):
    number: int
    other: int
    role, base_price, domains, sampled = "source", 3.5, ((COLUMN,), (COLUMN,)), False

    def combine(self, text: str, other: str) -> str:
        return text.replace(other, "")

    def words(self, of: str) -> str:
        return f"{placeholder(self.number)} without the text of {placeholder(self.other)}"


COUNTED: dict[str, Callable[[int], Operation]] = {
    "left": Left,
    "right": Right,
    "skip": Skip,
    "chop": Chop,
    "character": lambda index: SubStr(index, index),
    "word": functools.partial(GetToken, patterns.CHUNK),
}


class Counted(TwoColumns, Operation):
    """A part of one column, whose size or place is in another."""

    number: int
    part: str
    other: int
    role, base_price, sampled = "source", 3.5, False
    domains = ((COLUMN,), (choices("part", dict.fromkeys(COUNTED, 0.0)),), (COLUMN,))

    def combine(self, text: str, other: str) -> str | None:
        return COUNTED[self.part](int(other))(text) if re.fullmatch(" *[1-9][0-9]{0,4} *", other) else None

    def words(self, of: str) -> str:
        sample = COUNTED[self.part](4).words(placeholder(self.number))
        return f"{sample.replace(' 4th ', ' Nth ').replace(' 4 ', ' N ')}, where N is {placeholder(self.other)}"


class RowNumber(Operation):
    role, base_price, sampled = "source", 2.5, False

    def __call__(self, row: Sequence[str]) -> str | None:
        return str(row.number) if isinstance(row, NumberedRow) else None

    def words(self, of: str) -> str:
        return "the row's place in the table"
