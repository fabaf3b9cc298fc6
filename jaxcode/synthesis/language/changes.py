"""Further ways to rewrite a text."""

import functools
import re
import unicodedata
from typing import Any, Self

from jaxcode.synthesis.language import patterns
from jaxcode.synthesis.language.operation import (
    COUNT,
    DELIMITER,
    PATTERN,
    SIDE,
    TYPE,
    Dice,
    Domain,
    Operation,
    choices,
    is_literal,
    is_text,
    noun,
    quoted,
    text_price,
)
from jaxcode.synthesis.language.paper import ToCase
from jaxcode.synthesis.language.patterns import Kind, Pattern
from jaxcode.synthesis.language.selectors import Left

SEPARATOR = Domain("separator", ("", " ", ", ", ",", "-", "_", ".", ". ", "/", ";", "; ", "|"), text_price, is_text)
WORDS = Domain(
    "pattern",
    (patterns.CHUNK, patterns.NAME, patterns.WORD, patterns.ALPHANUM, patterns.NUMBER, patterns.HUMP),
    patterns.price,
    PATTERN.holds,
)
_INNER = Domain(
    "inner",
    (Left(1), Left(2), Left(3), ToCase("proper")),
    lambda operation: 1.5 * (operation != Left(1)),
    lambda value: isinstance(value, Operation) and value.role != "source",
)


def _joined(separator: str) -> str:
    return f"joined by {quoted(separator)}" if separator else "run together"


def items(pattern: Pattern, text: str) -> list[str]:
    """The tokens of a kind, or the parts between a literal."""
    if isinstance(pattern, Kind):
        return patterns.tokens(pattern, text)
    return list(filter(None, map(str.strip, text.split(pattern))))


def _item(pattern: Pattern) -> str:
    return pattern.noun if isinstance(pattern, Kind) else f"{quoted(pattern)}-separated part"


class Join(Operation):
    pattern: Pattern
    separator: str
    role, base_price, domains = "change", 2.4, ((WORDS,), (SEPARATOR,))

    def __call__(self, text: str) -> str | None:
        return self.separator.join(items(self.pattern, text)) or None

    def words(self, of: str) -> str:
        return f"every {_item(self.pattern)} of {of}, {_joined(self.separator)}"


class Each(Operation):
    pattern: Pattern
    operation: Operation
    separator: str
    role, base_price, domains = "change", 2.4, ((WORDS,), (_INNER,), (SEPARATOR,))

    def __call__(self, text: str) -> str | None:
        parts: list[Any] = list(map(self.operation, items(self.pattern, text)))
        return self.separator.join(parts) if parts and None not in parts else None

    def words(self, of: str) -> str:
        return f"{self.operation.words(f'each {_item(self.pattern)} of {of}')}, {_joined(self.separator)}"


_ORDERS: dict[str, tuple[Any, str]] = {
    "reversed": (reversed, "in reverse order"),
    "sorted": (lambda parts: sorted(parts, key=lambda x: (len(x) * x.isdigit(), x.casefold())), "in sorted order"),
    "distinct": (dict.fromkeys, "without repeats"),
}


class Reorder(Operation):
    """An empty separator parts the characters."""

    order: str
    separator: str
    role, base_price = "change", 3.8
    domains = ((choices("order", {"reversed": 0.0, "sorted": 1.5, "distinct": 1.5}),), (SEPARATOR,))

    def __call__(self, text: str) -> str:
        return self.separator.join(_ORDERS[self.order][0](text.split(self.separator) if self.separator else text))

    def words(self, of: str) -> str:
        parts = f"parts of {of} between {quoted(self.separator)}" if self.separator else f"characters of {of}"
        return f"the {parts}, {_ORDERS[self.order][1]}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self:
        return cls("reversed", dice.pick([each for each in SEPARATOR.values if each in text]))


class Delete(Operation):
    kind: Kind
    role, base_price, domains = "change", 2.4, ((TYPE,),)

    def __call__(self, text: str) -> str:
        return patterns.matcher(self.kind, text).sub("", text)

    def words(self, of: str) -> str:
        return f"{of}, with every {self.kind.noun} removed"


class Strip(Operation):
    """Takes a pattern off one end, as often as it stands there, and the spaces beside it."""

    pattern: Pattern
    side: str
    role, base_price, domains, sampled = "change", 2.0, ((PATTERN,), (SIDE,)), False

    def __call__(self, text: str) -> str:
        start, end = 0, len(text := text.strip())
        spans = patterns.spans(self.pattern, text)
        for first, last in spans if self.side == "start" else reversed(spans):
            if self.side == "start" and first == start:
                start = last
            elif self.side == "end" and last == end:
                end = first
        return text[start:end].strip()

    def words(self, of: str) -> str:
        return f"{of}, without any {noun(self.pattern)} at its {self.side}"


class Count(Operation):
    pattern: Pattern
    role, base_price, domains, sampled = "change", 4.0, ((PATTERN,),), False

    def __call__(self, text: str) -> str:
        return str(len(patterns.tokens(self.pattern, text)))

    def words(self, of: str) -> str:
        return f"how often {of} has a {noun(self.pattern)}"


class Squeeze(Operation):
    role, base_price = "change", 2.2

    def __call__(self, text: str) -> str:
        return " ".join(text.split())

    def words(self, of: str) -> str:
        return f"{of}, with single spaces between its words and none at its ends"


# Letters that Unicode doesn't take apart into a plain one and a mark.
_UNMARKED = dict(zip("øØłŁđĐðÐıħĦ", "oOlLdDdDihH", strict=True))
_UNMARKED |= {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "þ": "th", "Þ": "Th"}
_PLAIN = str.maketrans(_UNMARKED | dict.fromkeys(map(chr, range(0x300, 0x370)), ""))


class StripAccents(Operation):
    role, base_price, sampled = "change", 2.0, False

    def __call__(self, text: str) -> str:
        return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).translate(_PLAIN))

    def words(self, of: str) -> str:
        return f"{of}, without accents"


class Pad(Operation):
    width: int
    character: str
    side: str
    role, base_price = "change", 2.6
    domains = (
        (Domain("count", COUNT.values, lambda width: 0.5, COUNT.admits),),
        (choices("filler", {"0": 0.0, " ": 1.0, "*": 2.0}, lambda value: is_text(value) and len(value) == 1), SIDE),
    )

    def __call__(self, text: str) -> str | None:
        return (text.rjust if self.side == "start" else text.ljust)(self.width, self.character) if text else None

    def words(self, of: str) -> str:
        return f"{of}, filled to {self.width} characters with {quoted(self.character)} at its {self.side}"

    @classmethod
    def draw(cls, dice: Dice, text: str, start: int, end: int) -> Self | None:
        if not text.isdigit():
            return None
        return cls(len(text) + dice.pick((1, 1, 2, 3)), dice.pick("0000 *"), dice.pick(("start",) * 4 + ("end",)))


class Mask(Operation):
    kind: Kind
    character: str
    role, base_price, domains, sampled = "change", 2.5, ((TYPE,), (DELIMITER,)), False

    def __call__(self, text: str) -> str:
        return patterns.matcher(self.kind, text).sub(lambda match: self.character * len(match[0]), text)

    def words(self, of: str) -> str:
        return f"{of}, with every {self.kind.noun} hidden by {quoted(self.character)}"


class Blocks(Operation):
    size: int
    separator: str
    role, base_price, domains, sampled = "change", 3.5, ((COUNT,), (SEPARATOR,)), False

    def __call__(self, text: str) -> str:
        return self.separator.join(text[start : start + self.size] for start in range(0, len(text), self.size))

    def words(self, of: str) -> str:
        return f"{of} in blocks of {self.size} characters, {_joined(self.separator)}"


def _is_table(value: Any) -> bool:
    return isinstance(value, tuple) and all(
        isinstance(pair, tuple) and len(pair) == 2 and all(map(is_text, pair)) for pair in value
    )


class ReplaceWord(Operation):
    """As `Replace`, but not inside a longer word."""

    old: str
    new: str
    role, base_price, sampled = "change", 2.0, False
    domains = ((Domain("word", (), lambda _: 1.5, is_literal),), (SEPARATOR,))

    def __call__(self, text: str) -> str:
        replaced = re.sub(rf"(?<![^\W_]){re.escape(self.old)}(?![^\W_])", lambda _: self.new, text)
        return replaced if self.new or replaced == text else " ".join(replaced.split())

    def words(self, of: str) -> str:
        change = f"replaced by {quoted(self.new)}" if self.new else "removed"
        return f"{of}, with the word {quoted(self.old)} {change}"


@functools.lru_cache(64)
def _loosely(table: tuple[tuple[str, str], ...]) -> dict[str, str]:
    return {key.strip().casefold(): value for key, value in table} | dict(table)


class Lookup(Operation):
    """A key is also found in another letter case, and between spaces."""

    table: tuple[tuple[str, str], ...]
    role, base_price, sampled = "change", 3.0, False
    domains = ((Domain("table", (), lambda table: sum(1 + text_price(value) for _, value in table), _is_table),),)

    def __call__(self, text: str) -> str | None:
        table = _loosely(self.table)
        return table.get(text, table.get(text.strip().casefold()))

    def words(self, of: str) -> str:
        return f"{of}, looked up in: {', '.join(f'{quoted(key)} is {quoted(value)}' for key, value in self.table)}"
