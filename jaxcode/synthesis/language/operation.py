"""What an operation is: one class that holds its meaning, its tokens, its words, its price and how it is sampled."""

import dataclasses
import functools
import json
import math
import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Self, dataclass_transform

from jaxcode.synthesis.language import patterns
from jaxcode.synthesis.language.patterns import DELIMITERS, KINDS, Kind, Pattern

OPERATIONS: dict[str, type["Operation"]] = {}
_LARGEST = 100_000


@dataclasses.dataclass(frozen=True, eq=False)
class Domain:
    """What an argument may be. Only `values` have tokens; `admits` says what else a program may hold."""

    label: str
    values: Sequence[Any]
    price: Callable[[Any], float] = lambda _: 0.0
    admits: Callable[[Any], bool] = lambda _: False

    def holds(self, value: Any) -> bool:
        return any(type(value) is type(own) and value == own for own in self.values) or self.admits(value)


def choices(label: str, prices: dict[Any, float], admits: Callable[[Any], bool] = lambda _: False) -> Domain:
    return Domain(label, tuple(prices), lambda value: prices.get(value, max(prices.values()) + 1), admits)


def is_index(value: Any) -> bool:
    return type(value) is int and 0 < abs(value) <= _LARGEST


def is_count(value: Any) -> bool:
    return is_index(value) and value > 0


def is_text(value: Any) -> bool:
    return isinstance(value, str)


def is_literal(value: Any) -> bool:
    return isinstance(value, str) and value != ""


def index_price(index: int) -> float:
    return 1.1 * math.log(abs(index)) + 0.15 * (index < 0)


def text_price(text: str) -> float:
    """Long texts cost less by the character: whoever types ten fixed letters may well type twenty."""
    return sum(2.0 if char.isalnum() else 0.5 for char in text[:6]) + 0.7 * len(text[6:])


TYPE = Domain("pattern", tuple(KINDS.values()), patterns.price)
PATTERN = Domain("pattern", (*KINDS.values(), *DELIMITERS), patterns.price, is_literal)
DELIMITER = Domain("pattern", DELIMITERS, patterns.price, is_literal)
INDEX = Domain("index", (1, 2, 3, 4, 5, -1, -2, -3, -4, -5), index_price, is_index)
COUNT = Domain("count", range(1, 13), lambda count: 0.9 * math.log(count), is_count)
SIDE = choices("side", {"start": 0.0, "end": 0.0})


def by_price[T](values: Iterable[T], price: Callable[[T], float]) -> list[T]:
    """The values, each repeated so that a uniform pick favours the cheap ones and still meets the dear ones."""
    prices = [(value, price(value)) for value in values]
    least = min((each for _, each in prices), default=0)
    return [value for value, each in prices for _ in range(math.ceil(24 * math.exp(least - each)))]


class Dice(random.Random):
    """Random choices among what a language allows."""

    def __init__(self, seed: str, allows: Callable[[Any], bool]) -> None:
        super().__init__(seed)
        self._values = functools.cache(lambda domain: by_price(filter(allows, domain.values), domain.price))
        self._touching: Callable[[str], list[Any]] = functools.cache(
            lambda char: by_price(
                filter(allows, [kind for kind in KINDS.values() if patterns.sort_of(char) in kind.edges] + [char]),
                lambda pattern: patterns.price(pattern) if isinstance(pattern, Kind) or pattern in DELIMITERS else 99,
            )
        )

    def pick[T](self, items: Sequence[T]) -> T:
        return items[int(self.random() * len(items))]

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def value(self, domain: Domain) -> Any:
        return self.pick(self._values(domain))

    def pattern_at(self, char: str) -> Pattern:
        """One that could start or end with the character."""
        return self.pick(self._touching(char) or [char])

    def index(self, place: int, count: int) -> int:
        """Names item `place`, counted from 0, from either end but more often from the nearer."""
        ahead, behind = (place + 1) ** 2, (count - place) ** 2
        return place + 1 if self.random() * (ahead + behind) < behind else place - count

    def mark(self, text: str, position: int) -> tuple[Pattern, int, str] | None:
        """A pattern, index and side that lie at the position."""
        at_end = position == len(text) or (position > 0 and self.chance(0.5))
        pattern = self.pattern_at(text[position - at_end])
        edges = [span[at_end] for span in patterns.spans(pattern, text)]
        if position not in edges:
            return None
        return pattern, self.index(edges.index(position), len(edges)), "end" if at_end else "start"


@dataclass_transform(frozen_default=True)
class Operation:
    """Turns a text into another, or into None where it doesn't apply. It never raises. Its fields are its arguments.

    Roles: a `source` reads the row instead of a text; a `selector` takes a part of the text; a `change` rewrites it;
    a `guard` gives nothing or None; a `step` works on the plain numbers and dates that a `reader` gives.
    """

    role: ClassVar[str]
    base_price: ClassVar[float] = 0.0
    domains: ClassVar[tuple[tuple[Domain, ...], ...]] = ((),)  # of the arguments, grouped as they are into tokens
    sampled: ClassVar[bool] = True  # whether a network learns it

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, repr=False)(cls)
        if not cls.__name__.startswith("_"):
            OPERATIONS[cls.__name__] = cls

    def __call__(self, text: Any) -> str | None:
        raise NotImplementedError

    def words(self, of: str) -> str:
        """What it does to the thing that `of` names, for someone who doesn't program."""
        raise NotImplementedError

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self | None:
        """A random one for the text. A selector's result should hold `text[start:end]`, and little else."""
        return cls(*(dice.value(domain) for domain in cls.flat_domains()))

    @classmethod
    @functools.cache
    def flat_domains(cls) -> tuple[Domain, ...]:
        return tuple(domain for group in cls.domains for domain in group)

    def columns(self) -> tuple[int, ...]:
        """The numbers of those that a piece reads if it starts with this."""
        return () if self.role == "source" else (1,)

    @property
    def arguments(self) -> tuple[Any, ...]:
        return tuple(self.__dict__.values())

    def price(self) -> float:
        """How unlikely it is that someone means this operation."""
        return self.base_price + sum(
            domain.price(value) for domain, value in zip(self.flat_domains(), self.__dict__.values(), strict=True)
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.arguments))})"


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def noun(pattern: Pattern) -> str:
    return pattern.noun if isinstance(pattern, Kind) else quoted(pattern)


def ordinal(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def the(index: int, thing: str) -> str:
    place = {1: "first", -1: "last"}.get(index) or ordinal(abs(index)) + "-last" * (index < 0)
    return f"the {place} {thing}"
