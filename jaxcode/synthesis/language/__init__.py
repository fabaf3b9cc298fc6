"""The language of string programs, and its named subsets."""

import dataclasses
from typing import Any

from jaxcode.synthesis.language import (
    changes,
    conversions,
    dates,
    guards,
    numbers,
    paper,
    patterns,
    quantities,
    selectors,
    sources,
)
from jaxcode.synthesis.language.operation import OPERATIONS, Operation
from jaxcode.synthesis.language.program import Branch, Example, Piece, Program, Row, parse, run
from jaxcode.synthesis.language.wording import describe

__all__ = [
    "LANGUAGES",
    "Branch",
    "Example",
    "Language",
    "Piece",
    "Program",
    "Row",
    "changes",
    "conversions",
    "dates",
    "describe",
    "guards",
    "numbers",
    "paper",
    "parse",
    "quantities",
    "run",
    "selectors",
    "sources",
]


@dataclasses.dataclass(frozen=True)
class Language:
    name: str
    operations: tuple[type[Operation], ...]
    excluded: frozenset[Any]  # arguments
    depth: int  # the most operations in a piece
    innermost: tuple[type[Operation], ...]  # those that work on no other's result

    def allows(self, argument: Any) -> bool:
        return argument not in self.excluded

    def having(self, role: str) -> list[type[Operation]]:
        return [kind for kind in self.operations if kind.role == role and kind.sampled]


_BEYOND_THE_PAPER = {*patterns.KINDS.values(), *patterns.DELIMITERS, *paper.CASE.values, ""} - {
    *patterns.PAPER_KINDS,
    *patterns.PAPER_DELIMITERS,
    *("upper", "lower", "proper"),
}
LANGUAGES = {
    "paper": Language(
        "paper",
        tuple(kind for kind in OPERATIONS.values() if kind.__module__ == paper.__name__),
        frozenset(_BEYOND_THE_PAPER),
        depth=2,
        innermost=(paper.SubStr, paper.GetSpan),
    ),
    "wide": Language("wide", tuple(OPERATIONS.values()), frozenset(), depth=8, innermost=()),
}
