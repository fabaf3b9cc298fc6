"""Where a piece gets its text. Their words hold a placeholder for each column, which is named later."""

from collections.abc import Sequence
from typing import Any

from jaxcode.synthesis.language.changes import SEPARATOR
from jaxcode.synthesis.language.operation import Domain, Operation, is_count, quoted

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


def _are_columns(value: Any) -> bool:
    return isinstance(value, tuple) and len(value) > 1 and all(map(is_count, value))


class Columns(Operation):
    """Leaves out those that are empty."""

    numbers: tuple[int, ...]
    separator: str
    role, base_price, sampled = "source", 2.0, False
    domains = ((Domain("columns", (), lambda numbers: 0.5 * len(numbers), _are_columns),), (SEPARATOR,))

    def __call__(self, row: Sequence[str]) -> str | None:
        if max(self.numbers) > len(row):
            return None
        return self.separator.join(filter(None, (row[number - 1] for number in self.numbers)))

    def words(self, of: str) -> str:
        return f"({', '.join(map(placeholder, self.numbers))}, where not empty, joined by {quoted(self.separator)})"


class Without(Operation):
    number: int
    other: int
    role, base_price, domains, sampled = "source", 3.5, ((COLUMN,), (COLUMN,)), False

    def __call__(self, row: Sequence[str]) -> str | None:
        return row[self.number - 1].replace(row[self.other - 1], "") if max(self.arguments) <= len(row) else None

    def words(self, of: str) -> str:
        return f"{placeholder(self.number)} without the text of {placeholder(self.other)}"


class RowNumber(Operation):
    role, base_price, sampled = "source", 2.5, False

    def __call__(self, row: Sequence[str]) -> str | None:
        return str(row.number) if isinstance(row, NumberedRow) else None

    def words(self, of: str) -> str:
        return "the row's place in the table"
