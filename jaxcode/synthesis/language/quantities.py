"""Numbers that are worked out: from several in one cell, or from two columns."""

import functools
import re
from collections.abc import Callable
from decimal import Decimal

from jaxcode.synthesis.language import moments
from jaxcode.synthesis.language.numbers import EXACT, ReadNumber, divide, plain, value_of
from jaxcode.synthesis.language.operation import Operation, choices
from jaxcode.synthesis.language.sources import COLUMN, TwoColumns, placeholder

_FIRST = ReadNumber("1,234.5", 1)
_NUMBER = re.compile(r"(?:^-)?[0-9]+(?:\.[0-9]+)?")
_SCALED = re.compile(
    r"[^0-9-]*(-?)\D{0,3}?([0-9]{1,20}(?:\.[0-9]{1,20})?) ?(?:E([+-]?[0-9]{1,2})|(K|M|BN?|T))?\b\D*", re.I
)
_POWERS = {"k": 3, "m": 6, "b": 9, "t": 12}
_MOST_NUMBERS = 200


def _in_smallest(*radices: int) -> Callable[[list[Decimal]], Decimal | None]:
    def total(numbers: list[Decimal]) -> Decimal | None:
        if len(numbers) != len(radices) + 1:
            return None
        pairs = zip(radices, numbers[1:], strict=True)
        size = functools.reduce(lambda so_far, pair: EXACT.fma(so_far, *pair), pairs, abs(numbers[0]))
        return size.copy_sign(numbers[0])

    return total


def _fraction(numbers: list[Decimal]) -> Decimal | None:
    if len(numbers) not in (2, 3) or not numbers[-1]:
        return None
    return EXACT.add(divide(*numbers[-2:]).copy_sign(numbers[0]), sum(numbers[:-2]))


_TOTALS: dict[str, Callable[[list[Decimal]], Decimal | None]] = {
    "sum": lambda numbers: functools.reduce(EXACT.add, numbers),
    "product": lambda numbers: functools.reduce(EXACT.multiply, numbers) if len(numbers) <= 4 else None,
    "mean": lambda numbers: divide(functools.reduce(EXACT.add, numbers), Decimal(len(numbers))),
    "largest": max,
    "smallest": min,
    "fraction": _fraction,
    "count of sixtieths, as in hours and minutes,": _in_smallest(60),
    "count of seconds, as in degrees or hours, minutes and seconds,": _in_smallest(60, 60),
    "count of twelfths, as in feet and inches,": _in_smallest(12),
    "count of sixteenths, as in pounds and ounces,": _in_smallest(16),
}
TOTAL = choices("total", dict.fromkeys(_TOTALS, 0.0))


class Total(Operation):
    way: str
    role, base_price, domains, sampled = "reader", 5.5, ((TOTAL,),), False

    def __call__(self, text: str) -> str | None:
        numbers: list = list(map(value_of, _NUMBER.findall(text)))
        total = _TOTALS[self.way](numbers) if 0 < len(numbers) <= _MOST_NUMBERS and None not in numbers else None
        return None if total is None else plain(total)

    def words(self, of: str) -> str:
        return f"the {self.way} of the numbers in {of}"


class ReadScaled(Operation):
    role, base_price, sampled = "reader", 4.0, False

    def __call__(self, text: str) -> str | None:
        if len(text) > 100 or not (match := _SCALED.fullmatch(text)):
            return None
        sign, digits, exponent, suffix = match.groups("")
        return plain(Decimal(sign + digits).scaleb(int(exponent or _POWERS.get(suffix[:1].lower(), 0)), EXACT))

    def words(self, of: str) -> str:
        return f"the number in {of}, written like 1.5E3 or 1.5K"


def _arithmetic(work: Callable[[Decimal, Decimal], Decimal]) -> Callable[[str, str], Decimal | None]:
    def calculate(*texts: str) -> Decimal | None:
        first, second = (value_of(_FIRST(text) or "") for text in texts)
        return None if first is None or second is None or (work is divide and not second) else work(first, second)

    return calculate


def _days(order: str) -> Callable[[str, str], Decimal | None]:
    def calculate(*texts: str) -> Decimal | None:
        later, earlier = (moment.when() if (moment := moments.read(text, order)) else None for text in texts)
        return Decimal((later.date() - earlier.date()).days) if later and earlier else None

    return calculate


CALCULATIONS = {
    "plus": _arithmetic(EXACT.add),
    "minus": _arithmetic(EXACT.subtract),
    "times": _arithmetic(EXACT.multiply),
    "divided by": _arithmetic(divide),
    "(month first) in days since": _days("mdy"),
    "(day first) in days since": _days("dmy"),
}


class Calculate(TwoColumns, Operation):
    number: int
    calculation: str
    other: int
    role, base_price, sampled = "source", 5.0, False
    domains = ((COLUMN,), (choices("calculation", dict.fromkeys(CALCULATIONS, 0.0)),), (COLUMN,))

    def combine(self, text: str, other: str) -> str | None:
        result = CALCULATIONS[self.calculation](text, other)
        return None if result is None else plain(result)

    def words(self, of: str) -> str:
        return f"{placeholder(self.number)} {self.calculation} {placeholder(self.other)}"
