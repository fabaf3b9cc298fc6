"""Ways to get given texts from the examples, and a limit on the work of finding them."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from jaxcode.synthesis.language import Piece
from jaxcode.synthesis.language.operation import Operation

type Values = tuple[str, ...]  # one for each example
type Found = dict[Values, list["Way"]]


class Way(NamedTuple):
    price: float
    piece: Piece

    def then(self, other: "Way") -> "Way":
        return Way(self.price + other.price, self.piece + other.piece)


@functools.lru_cache(1 << 15)
def way(kind: type[Operation], *arguments: Any) -> Way:
    operation = kind(*arguments)
    return Way(operation.price(), (operation,))


def dearer(old: Way, by: float) -> Way:
    return Way(old.price + by, old.piece)


def cheapest(ways: Iterable[Way], count: int) -> list[Way]:
    return sorted(ways, key=lambda each: each.price)[:count]


def chained(firsts: Sequence[Way], seconds: Sequence[Way], count: int) -> list[Way]:
    """Both are sorted by price. Pairs of two dear ones are left out."""
    pairs = (a.then(b) for rank, a in enumerate(firsts[:count], 1) for b in seconds[: 2 * count // rank])
    return cheapest(pairs, 2 * count)


def applied(piece: Piece, values: Iterable[Any]) -> Values | None:
    results = []
    for value in values:
        for operation in piece:
            if (value := operation(value)) is None:
                return None
        results.append(value)
    return tuple(results)


class Budget:
    """Work is counted and not timed, so that every run gives the same result. A unit is about a microsecond."""

    def __init__(self, units: float, within: "Budget | None" = None) -> None:
        self.left: float = min(units, within.left) if within else units
        self._within = within

    def spend(self, units: float) -> bool:
        self.left -= units
        if self._within:
            self._within.spend(units)
        return self.left > 0
