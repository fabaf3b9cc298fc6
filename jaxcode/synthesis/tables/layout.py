"""What a table is, where its header stands, and which column a name means."""

from collections.abc import Callable, Iterator, Sequence
from typing import IO, Protocol

from jaxcode.errors import InputError, unknown

LOOKED_AT, _MOST_TITLES = 200, 20  # rows

type Line = tuple[int, list[str]]  # its number as its user sees it, and its cells
type Filler = Callable[[int, list[str]], str | None]


class Table(Protocol):
    name: str
    header: list[str]  # empty texts, where there is none
    header_line: int

    def lines(self) -> Iterator[Line]:
        """Those under the header that aren't blank, each as wide as the header."""

    def refusals(self, column: int, examples: Sequence[Line]) -> Callable[[str], str]:
        """Gives a function that says why a text can't be written to the column, if it can't."""


class File(Table, Protocol):
    def write(self, out: IO[bytes], column: int, title: str, fill: Filler) -> None:
        """With the column's empty cells filled. A column one past the last is added, under that title."""


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def find_header(rows: Sequence[Sequence[str]], name: str | None) -> tuple[float, int] | None:
    """How many rows agree with the likeliest header, and its place. What stands above it is a title."""
    best = None
    for place, row in enumerate(rows[:_MOST_TITLES]):
        below = [each for each in rows[place:] if not is_blank(each)]
        alike = [each for each in below if len(each) == len(row)]
        used = [n for n in range(len(row)) if any(each[n].strip() for each in alike)]
        named = [n for n in used if row[n].strip()]
        is_named = bool(name and not name.isdecimal()) and any(_loose(cell) == _loose(name or "") for cell in row)
        # An index may have no name, and so may a column or two of a wide table.
        if len(row) < 2 or not (is_named or len(named) >= max(2, min(len(used) - (0 not in named), 0.75 * len(used)))):
            continue
        if is_named and len(named) < 2 < len(used):
            continue
        score = len(alike) + 0.45 * sum(len(each) == len(row) - 1 for each in below) + 3 * is_named
        best = max(best or (0.0, 0), (score, -place))
    return best and (best[0], -best[1])


def _loose(name: str) -> str:
    return " ".join(name.casefold().split())


def find_column(table: Table, name: str) -> int | None:
    """By its very name, or else in any letter case."""
    for same in (str, _loose):
        found = [place for place, own in enumerate(table.header) if same(own) == same(name)]
        if len(found) > 1:
            raise InputError(f"{table.name}: {len(found)} columns are named {name!r}; give the number of one")
        if found:
            return found[0]
    return None


def column_named(table: Table, name: str) -> int:
    """Failing a name, by its number."""
    if (place := find_column(table, name)) is not None:
        return place
    if name.isdecimal() and 0 < int(name) <= len(table.header):
        return int(name) - 1
    raise InputError(f"{table.name}: {unknown('column', name, filter(None, table.header))}")


def label(table: Table, column: int) -> str:
    return repr(table.header[column].strip()) if table.header[column].strip() else f"column {column + 1}"
