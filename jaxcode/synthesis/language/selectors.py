"""Further ways to take a part of a text. Those that cut at a pattern drop the spaces at the ends of their result."""

from typing import Self

import regex

from jaxcode.synthesis.language import patterns
from jaxcode.synthesis.language.operation import (
    COUNT,
    DELIMITER,
    INDEX,
    PATTERN,
    SIDE,
    Dice,
    Operation,
    noun,
    quoted,
    the,
)
from jaxcode.synthesis.language.patterns import Pattern


class From(Operation):
    pattern: Pattern
    index: int
    side: str
    role, base_price, domains = "selector", 0.6, ((PATTERN,), (INDEX, SIDE))

    def __call__(self, text: str) -> str | None:
        start = patterns.position(text, self.pattern, self.index, self.side)
        return None if start is None else text[start:].strip()

    def words(self, of: str) -> str:
        mark = the(self.index, noun(self.pattern))
        return f"{of} after {mark}" if self.side == "end" else f"{of} from {mark} on"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self | None:
        mark = dice.mark(text, len(text[:start].rstrip()) if dice.chance(0.6) else start) if start else None
        return cls(*mark) if mark and mark[0] != " " else None


class Upto(Operation):
    pattern: Pattern
    index: int
    side: str
    role, base_price, domains = "selector", 0.6, ((PATTERN,), (INDEX, SIDE))

    def __call__(self, text: str) -> str | None:
        end = patterns.position(text, self.pattern, self.index, self.side)
        return None if end is None else text[:end].strip()

    def words(self, of: str) -> str:
        return f"{of} {'up to and including' if self.side == 'end' else 'before'} {the(self.index, noun(self.pattern))}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self | None:
        position = len(text) - len(text[end:].lstrip()) if dice.chance(0.6) else end
        mark = dice.mark(text, position) if end < len(text) else None
        return cls(*mark) if mark and mark[0] != " " else None


class Split(Operation):
    """A text without the separator is its own first and last part."""

    separator: str
    index: int
    role, base_price, domains = "selector", 0.3, ((DELIMITER,), (INDEX,))

    def __call__(self, text: str) -> str | None:
        part = patterns.nth(text.split(self.separator), self.index)
        return part and part.strip()

    def words(self, of: str) -> str:
        return f"{the(self.index, 'part')} of {of} split at {quoted(self.separator)}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self | None:
        beside = [char for char in text[:start].rstrip()[-1:] + text[end:].lstrip()[:1] if not char.isalnum()]
        if not beside:
            return None
        separator = dice.pick(beside)
        return cls(separator, dice.index(text.count(separator, 0, start), text.count(separator) + 1))


class Containing(Operation):
    pattern: Pattern
    role, base_price, domains, sampled = "selector", 1.6, ((PATTERN,),), False

    def __call__(self, text: str) -> str | None:
        search = patterns.matcher(self.pattern, text).search
        return next(filter(search, text.split()), None)

    def words(self, of: str) -> str:
        return f"the first space-separated part of {of} that has a {noun(self.pattern)} in it"


def _cut(text: str, part: slice) -> str | None:
    """A letter and the accents that follow it count as one character."""
    return (text[part] if text.isascii() else "".join(regex.findall(r"\X", text)[part])) or None


def _characters(count: int) -> str:
    return "character" if count == 1 else f"{count} characters"


class Left(Operation):
    count: int
    role, base_price, domains = "selector", 1.5, ((COUNT,),)

    def __call__(self, text: str) -> str | None:
        return _cut(text, slice(self.count))

    def words(self, of: str) -> str:
        return f"the first {_characters(self.count)} of {of}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self:
        return cls(end)


class Right(Operation):
    count: int
    role, base_price, domains = "selector", 2.2, ((COUNT,),)

    def __call__(self, text: str) -> str | None:
        return _cut(text, slice(-self.count, None))

    def words(self, of: str) -> str:
        return f"the last {_characters(self.count)} of {of}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self:
        return cls(len(text) - start)


class Skip(Operation):
    count: int
    role, base_price, domains = "selector", 2.4, ((COUNT,),)

    def __call__(self, text: str) -> str | None:
        return _cut(text, slice(self.count, None))

    def words(self, of: str) -> str:
        return f"{of} without its first {_characters(self.count)}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self | None:
        return cls(start) if start else None


class Chop(Operation):
    count: int
    role, base_price, domains = "selector", 2.6, ((COUNT,),)

    def __call__(self, text: str) -> str | None:
        return _cut(text, slice(-self.count))

    def words(self, of: str) -> str:
        return f"{of} without its last {_characters(self.count)}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self | None:
        return cls(len(text) - end) if end < len(text) else None
