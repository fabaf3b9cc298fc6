"""Conditions. Each adds nothing to the output where it holds, and makes its branch fail where it doesn't."""

from typing import Self

from jaxcode.synthesis.language import patterns
from jaxcode.synthesis.language.operation import (
    COUNT,
    PATTERN,
    Dice,
    Domain,
    Operation,
    is_count,
    is_text,
    noun,
    quoted,
)
from jaxcode.synthesis.language.patterns import Pattern


class IfHas(Operation):
    pattern: Pattern
    count: int
    role, base_price = "guard", 0.5
    domains = ((PATTERN,), (Domain("count", range(1, 6), COUNT.price, is_count),))

    def __call__(self, text: str) -> str | None:
        return "" if len(patterns.tokens(self.pattern, text)) >= self.count else None

    def words(self, of: str) -> str:
        return f"{of} has a {noun(self.pattern)}" + f" at least {self.count} times" * (self.count > 1)

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self | None:
        pattern = dice.pattern_at(dice.pick(text))
        count = len(patterns.tokens(pattern, text))
        return cls(pattern, dice.pick((1, count))) if count else None


class IfStarts(Operation):
    pattern: Pattern
    role, base_price, domains = "guard", 0.7, ((PATTERN,),)

    def __call__(self, text: str) -> str | None:
        return "" if patterns.matcher(self.pattern, text).match(text.lstrip()) else None

    def words(self, of: str) -> str:
        return f"{of} starts with a {noun(self.pattern)}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self:
        return cls(dice.pattern_at(text[0]))


class IfEnds(Operation):
    pattern: Pattern
    role, base_price, domains = "guard", 0.8, ((PATTERN,),)

    def __call__(self, text: str) -> str | None:
        return "" if patterns.position(text, self.pattern, -1, "end") == len(text.rstrip()) else None

    def words(self, of: str) -> str:
        return f"{of} ends with a {noun(self.pattern)}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self:
        return cls(dice.pattern_at(text[-1]))


class IfIs(Operation):
    """In any letter case, and between spaces."""

    text: str
    role, base_price, sampled = "guard", 0.2, False
    domains = ((Domain("text", (), lambda text: 2.5 * bool(text), is_text),),)

    def __call__(self, text: str) -> str | None:
        return "" if text.strip().casefold() == self.text.casefold() else None

    def words(self, of: str) -> str:
        return f"{of} is {quoted(self.text) if self.text else 'empty'}"


class IfLength(Operation):
    least: int
    role, base_price, sampled = "guard", 3.2, False
    domains = ((Domain("count", (), admits=is_count),),)

    def __call__(self, text: str) -> str | None:
        return "" if len(text) >= self.least else None

    def words(self, of: str) -> str:
        return f"{of} has at least {self.least} characters"
